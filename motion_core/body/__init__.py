"""A skinned 3D body, fitted to a photo and dressed in it."""
