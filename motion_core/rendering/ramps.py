"""How the values at a face's corners vary across its pixels."""

from typing import Any

import numpy as np

from ..common.arrays import Array
from ..common.kernels import inlined, kernel
from .textures import LEVELS

# A vertex's values.
PHOTO_X, PHOTO_Y = 0, 1  # its place in the photo
PHOTO_SHARE = 2  # how far the photo serves here, in place of the atlas: 1 where it shows that surface
ALL_PHOTO = np.float32(2)  # and this share, even where it does not
PHOTO_LIGHT, PHOTO_RED, ATLAS_LIGHT, ATLAS_RED = range(3, 7)  # factors on their green and blue, and on their red
VALUES = 7

ATLAS_X, ATLAS_Y = VALUES, VALUES + 1
# A face's row of the table of ramps: every value at its first corner, their slopes in x and in y, and then these.
_PER_X, _PER_Y = VALUES + 2, 2 * (VALUES + 2)
CORNER_X, CORNER_Y, ATLAS_LEVEL, PHOTO_LEVEL, IS_STEEP, IS_PHOTO, CHART = range(27, 34)
_ROW = 34

OVERHANGS, MOUTH = 255, 254  # their charts' numbers
_LINING_LIGHT, _HEM_LIGHT = np.float32(0.6), np.float32(0.85)  # inside a shell, and inside an overhang
_LINING_WARMTH = np.float32(1.07)  # light in there has passed cloth and skin
_SHARPNESS = 0.5  # mip levels by which a lookup is finer than its pixel
_STEEP = 6.0  # texels to a pixel, from which a face's values are not extrapolated to the pixel's centre
_SLIVER = 8.0  # its length over its area in pixels, from which they are not either
_ONE = np.float32(1)


@kernel
def ramps_of(
    points: Array,
    faces: Array,
    uv: Array,
    values: Array,
    is_shown: Array,
    charts: Array,
    first_sheet: int,
    photo_zoom: float,
) -> Array:
    """[F, _ROW]: how the values vary across each face that can be seen, and its mip levels."""
    ramps = np.empty((len(faces), _ROW), np.float32)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        bx, by = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
        cx, cy = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1]
        area = bx * cy - cx * by
        if area == 0 or (area > 0 and face < first_sheet):
            continue
        per_area, lining = _ONE / area, _HEM_LIGHT if charts[face] == OVERHANGS else _LINING_LIGHT
        for value in range(_PER_X):
            if value < VALUES:
                first, second, third = values[a, value], values[b, value], values[c, value]
            else:
                first, second, third = (
                    uv[face, 0, value - ATLAS_X],
                    uv[face, 1, value - ATLAS_X],
                    uv[face, 2, value - ATLAS_X],
                )
            factor = lining if per_area > 0 and PHOTO_LIGHT <= value < VALUES else _ONE
            if per_area > 0 and value == ATLAS_RED:
                factor *= _LINING_WARMTH
            ramps[face, value] = factor * first
            ramps[face, _PER_X + value] = factor * ((second - first) * cy - (third - first) * by) * per_area
            ramps[face, _PER_Y + value] = factor * ((third - first) * bx - (second - first) * cx) * per_area
        ramps[face, CORNER_X], ramps[face, CORNER_Y] = points[a, 0], points[a, 1]
        atlas_step, photo_step = _footprint(ramps, face, ATLAS_X), _footprint(ramps, face, PHOTO_X)
        ramps[face, ATLAS_LEVEL] = _usable(np.log2(atlas_step) - _SHARPNESS)
        # An enlarged level holds no finer detail than the next, so it serves until that one would.
        level = np.log2(photo_step * photo_zoom) - _SHARPNESS
        ramps[face, PHOTO_LEVEL] = _usable(level) if photo_zoom == 1 or level > 1 else 0
        is_sliver = (abs(bx) + abs(by) + abs(cx) + abs(cy)) * abs(per_area) > _SLIVER
        ramps[face, IS_STEEP], ramps[face, CHART] = atlas_step > _STEEP or is_sliver, charts[face]
        least_share = min(values[a, PHOTO_SHARE], values[b, PHOTO_SHARE], values[c, PHOTO_SHARE])
        ramps[face, IS_PHOTO] = least_share > (1 if is_shown[face] else ALL_PHOTO) - 0.005
    return ramps


@inlined
def _usable(level: float) -> float:
    """A mip level that exists. One that is nearly the finest is that, which saves a lookup."""
    return 0.0 if level < 0.06 else min(level, LEVELS - 1.01)


@inlined
def _footprint(ramps: Array, face: int, x: int) -> float:
    """The texels that one pixel spans: between its long and its short side, since mip levels are square."""
    x_per_x, y_per_x = ramps[face, _PER_X + x], ramps[face, _PER_X + x + 1]
    x_per_y, y_per_y = ramps[face, _PER_Y + x], ramps[face, _PER_Y + x + 1]
    return np.sqrt(abs(x_per_x * y_per_y - x_per_y * y_per_x)) + 1e-6  # type: ignore[no-any-return]


@inlined
def value_at(ramps: Array, face: Any, value: int, dx: float, dy: float) -> float:
    return ramps[face, value] + dx * ramps[face, _PER_X + value] + dy * ramps[face, _PER_Y + value]  # type: ignore[no-any-return]
