"""Pose files and motion capture, as other tools write them."""
