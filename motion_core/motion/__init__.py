"""Motion: built-in loops, retargeting, and joint rotations solved from keypoints."""
