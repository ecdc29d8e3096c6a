"""The folds of an ear, which are finer than its mesh. Places are (back, down) from its middle, on the template."""

import numpy as np

from ..common.arrays import Array, length, ramp
from .markings import CREASE, PALE, spot, stroke
from .swatch import Swatch
from .template import load_template

_RIM = [(-0.027, -0.027), (-0.016, -0.044), (0, -0.051), (0.018, -0.044), (0.028, -0.024), (0.026, 0.004)]
_UNDER_RIM = [(-0.023, -0.014), (-0.013, -0.035), (0, -0.041), (0.014, -0.036), (0.023, -0.02), (0.016, 0.016)]
_RIDGE = [(-0.006, -0.029), (0.01, -0.02), (0.015, -0.004), (0.007, 0.014), (-0.01, 0.027)]
_BOWL = [(-0.02, -0.012), (-0.003, -0.014), (0.006, -0.003), (-0.004, 0.011), (-0.018, 0.027)]
_CANAL, _CANAL_RADIUS = (-0.014, 0.005), 0.01
_HALF_WIDTH = 0.0045


def ear_folds(head: Swatch) -> Array:
    """[h, w, 3] to add to the head's log colour."""
    template = load_template()
    ears = template.vertices[0, template.ears > 0.5, :0:-1]
    places = head.surface[..., :0:-1] - (ears.min(0) + ears.max(0)) / 2
    light = stroke(places, _RIM, _HALF_WIDTH) + stroke(places, _RIDGE, _HALF_WIDTH)
    dark = stroke(places, _UNDER_RIM, _HALF_WIDTH) + 0.8 * stroke(places, _BOWL, _HALF_WIDTH)
    dark += 1.3 * spot(length(places - _CANAL), _CANAL_RADIUS)
    return np.asarray((light * PALE + dark * CREASE) * ramp(abs(head.surface[..., :1]), 0.08, 0.11), np.float32)
