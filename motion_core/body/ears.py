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
_RADII, _ASIDE = np.array([0.035, 0.057]), (0.08, 0.11)  # of the ear; and distances from the middle of the head
_TEMPLE = (-0.075, -0.015)


def _from_ear(surface: Array) -> Array:
    """The template's points [..., 3] as such places [..., 2]."""
    template = load_template()
    ears = template.vertices[0, template.ears > 0.5, :0:-1]
    return np.asarray(surface[..., :0:-1] - (ears.min(0) + ears.max(0)) / 2)


def on_ear(surface: Array) -> Array:
    """0–1 for the template's points [..., 3]."""
    return np.asarray(ramp(length(_from_ear(surface) / _RADII), 1.2, 1) * ramp(abs(surface[..., 0]), *_ASIDE))


def on_sideburn(surface: Array) -> Array:
    """The same, before the ear."""
    back, down = np.moveaxis(_from_ear(surface), -1, 0)
    return np.asarray(ramp(back, 0, -_RADII[0]) * ramp(down, *_TEMPLE))


def ear_folds(head: Swatch) -> Array:
    """[h, w, 3] to add to the head's log colour."""
    places = _from_ear(head.surface)
    light = stroke(places, _RIM, _HALF_WIDTH) + stroke(places, _RIDGE, _HALF_WIDTH)
    dark = stroke(places, _UNDER_RIM, _HALF_WIDTH) + 0.8 * stroke(places, _BOWL, _HALF_WIDTH)
    dark += 1.3 * spot(length(places - _CANAL), _CANAL_RADIUS)
    return np.asarray((light * PALE + dark * CREASE) * ramp(abs(head.surface[..., :1]), *_ASIDE), np.float32)
