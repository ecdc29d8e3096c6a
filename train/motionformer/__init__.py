"""MotionFormer's training pairs, losses and recipe."""
