"""Where models are found, and the format of our own checkpoints."""
