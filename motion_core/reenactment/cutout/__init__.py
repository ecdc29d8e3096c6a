"""An actor's keyframe as flat, skinned layers that can be posed."""
