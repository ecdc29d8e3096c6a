"""A skirt hangs from a waist, even where sleeves hide it and the outline runs straight past."""

import numpy as np

from ..common.arrays import Array, ramp
from ..common.imaging import at
from ..common.meshes import smoothed
from ..common.rotations import dot
from .bones import Part
from .figure import TORSO, Figure
from .template import Template

# In the template's units.
_WAIST, _REACH = -0.33, (0.5, 0.08)  # its height, and the distances from it between which it is drawn in
_EASE = 0.025  # from the fitted body
_HIDDEN = (0.03, 0.08)  # inside the outline


def with_waist(template: Template, figure: Figure, fitted: Array, vertices: Array, posed: Array) -> Array:
    """Bind-pose `vertices` [V, 3] that have swollen from the `fitted` ones. They are `posed` in the figure's pixels."""
    trunk, heights = template.within(Part.TRUNK), template.vertices[0, :, 1]
    flanks = trunk & (abs(heights - _WAIST) < _REACH[1]) & (abs(template.normals[:, 0]) > 0.9)
    x = template.vertices[0, :, 0]
    depths = [np.quantile(at(figure.depth_inside, posed[flanks & side]), 0.2) for side in (x < 0, x > 0)]
    is_hidden = ramp(max(depths) / TORSO, *_HIDDEN)  # a chink beside one arm shows little of a waist
    excess = (dot(vertices - fitted, template.normals) - _EASE).clip(0) * trunk * ramp(abs(heights - _WAIST), *_REACH)
    return np.asarray(
        vertices - is_hidden * smoothed(template.edges, excess[:, None], 0.5 * trunk, 4) * template.normals
    )
