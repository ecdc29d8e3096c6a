"""ATR-18 labels and the soft matte of a person."""
