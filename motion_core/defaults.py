"""Defaults that the command line and the nodes show before anything heavy is imported."""

RIG_ALONE = "none"
SHIPPED_MODEL = "small"
DEFAULT_MODEL = RIG_ALONE
DEFAULT_PARSER = "parser"
DEFAULT_SHADOW = 0.0
MOTION_NAMES = ("wave", "walk", "dance")
