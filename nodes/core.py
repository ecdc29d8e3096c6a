"""The nodes' one way into the core, whose parent package ComfyUI names after the pack's path."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import motion_core as core
else:
    core = importlib.import_module("..motion_core", __package__)

__all__ = ["core"]
