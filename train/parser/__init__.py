"""The parser's data, augmentation, scores and recipe."""
