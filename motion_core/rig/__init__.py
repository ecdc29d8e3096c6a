"""A person in one picture as skinned, textured meshes that can be posed."""
