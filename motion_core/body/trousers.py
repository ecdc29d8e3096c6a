"""Trousers hang across the hollows of a leg, which a picture from the front cannot show. In the template's units."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, lerp, ramp
from ..common.meshes import smoothed
from ..common.rotations import dot
from .bones import LEGS, Part
from .template import Template

_LEVELS = np.arange(-0.1, 1.85, 0.05)  # heights, from the hips to the ankles
_LOOSE = (-0.005, 0.015)  # from the fitted leg, between which leggings give way to trousers
_SHARE = 0.7  # of a hollow, that they fill


def hung(template: Template, fitted: Array, vertices: Array, is_trousers: Array) -> Array:
    """Bind-pose `vertices` [V, 3] that have swollen from the `fitted` ones, changed in depth only."""
    is_worn = is_trousers & template.within(*LEGS)
    if not is_worn.any():
        return vertices
    loose = ramp(np.median(dot(vertices - fitted, template.normals)[is_worn]), *_LOOSE)
    (x, y, _), lifts = template.vertices[0].T, np.zeros(len(vertices))
    hem = np.quantile(y[is_worn], 0.99)
    for side in (x > 0, x <= 0):
        own = side & template.within(Part.TRUNK, *LEGS) & (y > _LEVELS[0])
        levels = _LEVELS[hem + 0.05 > _LEVELS]
        near = abs(y[own] - levels[:, None]) < 0.05
        for sign in (-1, 1):  # the front and the back
            reach = np.where(near, sign * vertices[own, 2], -np.inf).max(1)
            hollow = gaussian_filter1d(_bridged(reach) - reach, 1, mode="nearest")
            lifts[own] += (
                sign * np.interp(y[own], levels, hollow, 0, 0) * ramp(sign * template.normals[own, 2], -0.1, 0.9)
            )
    lifts = smoothed(template.edges, lifts[:, None], 0.5 * template.within(Part.TRUNK, *LEGS), 4)
    return np.asarray(vertices + _SHARE * loose * lifts * (0, 0, 1))


def _bridged(values: Array) -> Array:
    """[N]: the highest straight line over each, between any two of them."""
    start, place, end = np.ogrid[: len(values), : len(values), : len(values)]
    lines = lerp(values[start], values[end], (place - start) / np.maximum(end - start, 1))
    return np.asarray(np.where((start <= place) & (place <= end), lines, -np.inf).max((0, 2)))
