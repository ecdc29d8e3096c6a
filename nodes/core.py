"""The nodes' one way into `motion_core`. A module is imported when it is first used, so that ComfyUI starts fast."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from motion_core import defaults, drivers, errors, imaging, pipeline, streams, structure, subject
    from motion_core.compositing import blending, plate
    from motion_core.media import audio, frames, pictures, reading, writing
    from motion_core.motionformer import network
    from motion_core.parsing import labels, parser
    from motion_core.pose import blazepose, cleaning, drawing, formats, retargeting, sequence
    from motion_core.reenactment import actor, normalisation, performance
    from motion_core.weights import store
else:
    _PACKAGES = {
        "": "defaults drivers errors imaging pipeline streams structure subject",
        "compositing.": "blending plate",
        "media.": "audio frames pictures reading writing",
        "motionformer.": "network",
        "parsing.": "labels parser",
        "pose.": "blazepose cleaning drawing formats retargeting sequence",
        "reenactment.": "actor normalisation performance",
        "weights.": "store",
    }

    def __getattr__(name):
        for package, modules in _PACKAGES.items():
            if name in modules.split():
                return importlib.import_module(f"..motion_core.{package}{name}", __package__)
        raise AttributeError(name)
