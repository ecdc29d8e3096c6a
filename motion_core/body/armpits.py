"""A top with sleeves is wider at the armpits than the ribs in it, where hanging arms hide its outline."""

import numpy as np

from ..common.arrays import Array, ramp
from ..common.imaging import at
from ..common.meshes import smoothed
from ..parsing.labels import Label, select
from . import bones
from .bones import ARMS, Part
from .figure import TORSO, Figure
from .fitting import Fit
from .template import Template

# In the template's units.
_HEIGHTS = (-1.0, -0.8, -0.65, -0.2)  # where the ease begins, is whole, and has ended
_FLANK, _SLEEVE = (0.1, 0.3), 0.62  # from the middle: where it grows, and where the upper sleeve ends
_CREASE, _CREASE_REACH, _CHEST = (0.42, -0.87), (0.24, 0.13), (0.29, 0.35)
_EASE = 0.05
_WIDTHS = (0.8, 0.68)  # of a chest, between which it comes to need that


def with_roomy_armpits(template: Template, fit: Fit, figure: Figure, vertices: Array, labels: Array) -> Array:
    """The posed `vertices` [V, 3] in the figure's pixels.

    On too narrow a chest, its prints and drawstrings would lie on the flanks and swell in a turn.
    """
    x, y, _ = template.vertices[0].T
    is_top = select(at(labels, vertices), (Label.UPPER_CLOTHES, Label.DRESS))
    sleeved = ramp(is_top[template.within(*ARMS) & (abs(x) < _SLEEVE)].mean(), 0.4, 0.7)
    band = ramp(y, *_HEIGHTS[:2]) * ramp(y, _HEIGHTS[3], _HEIGHTS[2]) * template.within(Part.TRUNK)
    is_hidden = ramp(at(figure.depth_inside, vertices), 0.5 * _EASE * TORSO, 2 * _EASE * TORSO)
    outward = (np.sign(x) * ramp(abs(x), *_FLANK) * band * is_hidden)[:, None]
    outward = smoothed(template.edges, outward, 0.5 * template.within(Part.TRUNK, *ARMS), 3)
    across = fit.posture.rotations[bones.CHEST, :, 0]
    is_narrow = ramp(np.ptp(vertices[band > 0.9] @ across) / TORSO, *_WIDTHS)
    return np.asarray(vertices + _EASE * TORSO * sleeved * is_narrow * outward * across)


def in_armpit(places: Array) -> Array:
    """0–1 for places [..., 3] on the template: where a hanging sleeve has a crease that a raised one has not."""
    x, y, _ = np.moveaxis(places, -1, 0)
    return np.asarray(ramp(np.hypot(abs(x) - _CREASE[0], y - _CREASE[1]), *_CREASE_REACH) * ramp(abs(x), *_CHEST))
