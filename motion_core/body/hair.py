"""Strands for hair that the photo does not show."""

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.imaging import wrapped_blur

# Strands, wisps and locks: their width and length in torso lengths, and their share of the contrast.
_SHORT = ((0.0018, 0.012, 0.75), (0.005, 0.018, 0.55), (0.016, 0.025, 0.3))
_LONG = ((0.0016, 0.06, 0.7), (0.005, 0.09, 0.5), (0.016, 0.1, 0.35), (0.06, 0.035, 0.35))
_MOST_CONTRAST = 0.26  # in log colour; more than that is a parting, a flower or the light
_WAVE = 0.006, 0.05  # its height and its length


def strands(shape: tuple[int, ...], torso: float, seen: Array, is_long: bool) -> Array:
    """[h, w, 1] of detail that runs down a chart, with the contrast of the log colours `seen` [N, 3]."""
    random = np.random.default_rng(0)

    def noise(across: float, along: float) -> Array:
        field = wrapped_blur(random.standard_normal(shape[:2], np.float32), across * torso, along * torso)
        return np.asarray(field / (field.std() + 1e-9))

    field = np.sum([share * noise(width, length) for width, length, share in (_LONG if is_long else _SHORT)], 0)
    y, x = np.indices(shape[:2], np.float32)
    x += _WAVE[0] * torso * noise(_WAVE[1], _WAVE[1])
    field = cv2.remap(field, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    dark, light = np.quantile(seen.mean(1), [0.25, 0.75])
    return np.asarray(field[..., None] * min(0.5 * (light - dark), _MOST_CONTRAST), np.float32)
