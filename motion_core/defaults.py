"""Defaults that the command line and the nodes show before anything heavy is imported."""

BODY_ALONE = "none"
SHIPPED_MODEL = "small"
DEFAULT_MODEL = BODY_ALONE
DEFAULT_PARSER = "parser"
DEFAULT_SHADOW = 0.5
MOTION_NAMES = ("wave", "walk", "dance")
