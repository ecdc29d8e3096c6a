"""Strands for hair that the photo does not show."""

import cv2
import numpy as np
from scipy.special import ndtr

from ..common.arrays import Array
from .materials import wrapped_blur

# The width in torso lengths and the share of the contrast of strands, wisps and locks.
_LAYERS = ((0.0025, 0.6), (0.007, 0.6), (0.02, 0.45))
_SHORT, _LONG = 4.0, 22.0  # a strand's length over its width


def strands(shape: tuple[int, ...], torso: float, seen: Array, is_long: bool) -> Array:
    """[h, w, 3] of detail that runs down a chart, with the lights and darks of the log colours `seen` [N, 3]."""
    random = np.random.default_rng(0)

    def noise(across: float, along: float) -> Array:
        field = wrapped_blur(random.standard_normal(shape[:2], np.float32), across, along)
        return np.asarray(field / (field.std() + 1e-9))

    slenderness = _LONG if is_long else _SHORT
    field = sum(share * noise(width * torso, width**0.6 * 0.14 * torso * slenderness) for width, share in _LAYERS)
    y, x = np.indices(shape[:2], np.float32)
    waves = 0.009 * torso * noise(0.06 * torso, 0.06 * torso)
    field = cv2.remap(np.float32(field), x + np.float32(waves), y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)  # type: ignore[call-overload]
    ordered = seen[np.argsort(seen.sum(1))]
    palette = np.stack([each.mean(0) for each in np.array_split(ordered, min(32, len(ordered)))])
    ranks = (0.1 + 0.78 * ndtr(field)) * (len(palette) - 1)
    colours = np.stack([np.interp(ranks, np.arange(len(palette)), channel) for channel in palette.T], -1)
    return np.asarray(colours - colours.mean((0, 1)), np.float32)
