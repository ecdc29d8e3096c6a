"""A coat hangs straight from the chest to the hips, though the arms hide that in a photo."""

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import from_nearest
from .bones import LEGS, Part
from .template import Template

_CHEST, _WAIST, _HIPS = -0.75, -0.3, 0.55  # heights on the template
_SEAT, _ANKLES = 0.05, (1.7, 1.4)
_THIGHS, _OVER_HEM = (0.2, 0.5), (0.1, 0.4)
_TROUSER_EASE = 0.015
_MOST_TRIM = 0.06  # from hips that bulge where an arm hid them
_ROWS, _COLUMNS = 16, 24
_OPENING = (0.3, 0.9)  # radians from the front, between which the cloth comes to stand off


def slim_under_coat(vertices: Array, template: Template, fitted: Array) -> Array:
    """Bind-pose vertices [V, 3], the template's first. The outline that its hips and legs swelled to is the coat's."""
    share = template.within(Part.TRUNK, *LEGS) * ramp(template.vertices[0, :, 1], _WAIST, _SEAT)
    share *= ramp(template.vertices[0, :, 1], *_ANKLES)
    return _towards(vertices, fitted + _TROUSER_EASE * template.normals, share)


def slim_under_skirt(vertices: Array, template: Template, fitted: Array, skirt_count: int) -> Array:
    """The same for the legs in a skirt, whose `skirt_count` vertices come next. They would make lumps in it."""
    heights = template.vertices[0, :, 1]
    hem = vertices[len(fitted) :][:skirt_count, 1].max()
    share = template.within(*LEGS) * ramp(heights, *_THIGHS) * ramp(hem - fitted[:, 1], *_OVER_HEM)
    return _towards(vertices, fitted - _TROUSER_EASE * template.normals, share)


def _towards(vertices: Array, body: Array, shares: Array) -> Array:
    """The first of the `vertices` go by `shares` [N] of the way to the `body` [N, 3]."""
    own, shells = np.split(vertices, [len(body)])
    return np.vstack([lerp(own, body, shares[:, None]), shells], dtype=vertices.dtype)


def without_waist(vertices: Array, template: Template, coat_count: int) -> Array:
    """Bind-pose vertices [V, 3]: the template's, then `coat_count` of the coat's shell, then any others."""
    past_body = np.arange(len(vertices)) - len(template.parts)
    is_coat = (past_body >= 0) & (past_body < coat_count)
    is_trunk = np.pad(template.within(Part.TRUNK), (0, past_body[-1] + 1))
    heights = vertices[:, 1]
    moved = (is_coat | is_trunk) & (heights > _CHEST) & (heights < _HIPS)
    offsets = (vertices[moved] - vertices[moved & is_trunk].mean(0)) * (1, 0, 1)
    angles = np.arctan2(offsets[:, 0], -offsets[:, 2])
    rows, columns = (heights[moved] - _CHEST) / (_HIPS - _CHEST) * (_ROWS - 1), angles / (2 * np.pi) * _COLUMNS

    radii = np.zeros((_ROWS, _COLUMNS), np.float32)
    np.maximum.at(radii, (rows.round().astype(int), columns.round().astype(int)), length(offsets))
    radii = gaussian_filter(from_nearest(radii, radii > 0), 0.7, mode=("nearest", "wrap"))
    hollow = lerp(radii[0], radii[-1], np.linspace(0, 1, _ROWS)[:, None]) - radii
    lift = map_coordinates(hollow, [rows, columns], order=1, mode="grid-wrap") * ramp(abs(angles), *_OPENING)
    lift = np.maximum(lift, -_MOST_TRIM * ramp(heights[moved], _CHEST, _WAIST))
    lift *= np.where(is_coat[moved], 1, ramp(heights[moved], _SEAT, _WAIST + 0.12))  # the trousers stay where they are
    vertices = vertices.copy()
    vertices[moved] += lift[:, None] * unit(offsets)
    return vertices
