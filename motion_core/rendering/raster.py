"""A z-buffer. The centre of the first pixel is at (0, 0)."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, Size
from ..common.kernels import inlined, kernel, pixel_kernel

CENTRE = np.float32([0])
ROTATED_GRID = np.float32([-0.125, 0.375, -0.375, 0.125])
"""Sampling patterns: a pixel has one row of samples for each of these x offsets."""

FAR = np.float32(1e9)


class Stencil(NamedTuple):
    """The faces from `first` on are thin sheets: they have two sides, and holes where `alpha` is low."""

    first: int
    uv: Array  # float32 [F, 3, 2] in texels
    alpha: Array  # uint8 [H, W]
    lining_depth: float  # added to the depth of a sheet's inside


class Buffers(NamedTuple):
    depth: Array  # float32 [H · samples, W]
    face: Array  # int32, the same shape; −1 where there is none


def rasterise(
    points: Array, faces: Array, size: Size, pattern: Array = CENTRE, stencil: Stencil | None = None
) -> Buffers:
    """The nearest face that is turned to the camera, for `points` [V, 3] in pixels."""
    shape = size[1] * len(pattern), size[0]
    buffers = Buffers(np.full(shape, FAR), np.full(shape, -1, np.int32))
    first, uv, alpha, lining = stencil or (len(faces), np.zeros((0, 3, 2), np.float32), np.zeros((0, 0), np.uint8), 0)
    points, faces = np.ascontiguousarray(points, np.float32), np.ascontiguousarray(faces, np.int32)
    _scan(points, faces, pattern, first, uv, alpha, float(lining), *buffers)
    return buffers


def interpolate(values: Array, points: Array, faces: Array, shown: Array) -> Array:
    """Values [F, 3, C] at the faces' corners -> float32 [H, W, C] at the pixel centres of the face buffer `shown`."""
    values, points = np.ascontiguousarray(values, np.float32), np.ascontiguousarray(points, np.float32)
    return _interpolate(values, points, np.ascontiguousarray(faces, np.int32), shown)


@inlined
def barycentric(points: Array, a: int, b: int, c: int, x: float, y: float) -> tuple[float, float]:
    """The shares of the corners `b` and `c` at a place in the picture."""
    bx, by = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
    cx, cy = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1]
    dx, dy = x - points[a, 0], y - points[a, 1]
    per_area = np.float32(1) / (bx * cy - cx * by)
    return (dx * cy - cx * dy) * per_area, (bx * dy - dx * by) * per_area


@inlined
def at_corners(values: Array, face: int, channel: int, second: float, third: float) -> float:
    first: float = values[face, 0, channel]
    return first + second * (values[face, 1, channel] - first) + third * (values[face, 2, channel] - first)  # type: ignore[no-any-return]


@pixel_kernel
def _scan(
    points: Array,
    faces: Array,
    pattern: Array,
    first_sheet: int,
    uv: Array,
    alpha: Array,
    lining_depth: float,
    depth: Array,
    shown: Array,
) -> None:
    samples, row_height = len(pattern), 1 / len(pattern)
    rows, columns = depth.shape
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        bx, by = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
        cx, cy = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1]
        area, is_sheet = bx * cy - cx * by, face >= first_sheet
        if abs(area) < 1e-6 or (area > 0 and not is_sheet):
            continue
        bz, cz = points[b, 2] - points[a, 2], points[c, 2] - points[a, 2]
        depth_per_x, depth_per_y = (bz * cy - cz * by) / area, (cz * bx - bz * cx) / area
        corner_depth = points[a, 2] + (lining_depth if area > 0 else 0.0)

        top, middle, bottom = a, b, c
        if points[middle, 1] < points[top, 1]:
            top, middle = middle, top
        if points[bottom, 1] < points[middle, 1]:
            middle, bottom = bottom, middle
        if points[middle, 1] < points[top, 1]:
            top, middle = middle, top
        long_slope = _slope(points, top, bottom)
        upper_slope, lower_slope = _slope(points, top, middle), _slope(points, middle, bottom)

        for row in range(_row_at(points[top, 1], samples, rows), _row_at(points[bottom, 1], samples, rows)):
            y, offset = (row + 0.5) * row_height - 0.5, pattern[row & (samples - 1)]
            long_x = points[top, 0] + (y - points[top, 1]) * long_slope
            short_x = points[middle, 0] + (y - points[middle, 1]) * (
                upper_slope if y < points[middle, 1] else lower_slope
            )
            start = int(np.ceil(max(min(long_x, short_x) - offset - 1e-3, 0.0)))
            end = int(np.ceil(min(max(long_x, short_x) - offset + 1e-3, columns)))
            row_depth = corner_depth + (y - points[a, 1]) * depth_per_y + (offset - points[a, 0]) * depth_per_x
            for column in range(np.uint32(start), np.uint32(max(end, 0))):
                z = row_depth + column * depth_per_x
                if z >= depth[row, column]:
                    continue
                if is_sheet:  # each of a pixel's samples has its own threshold, which turns alpha into coverage
                    second, third = barycentric(points, a, b, c, column + offset, y)
                    u, v = at_corners(uv, face, 0, second, third), at_corners(uv, face, 1, second, third)
                    if _alpha_at(alpha, u, v) < 255 * (offset + 0.5):
                        continue
                depth[row, column], shown[row, column] = z, face


@inlined
def _slope(points: Array, upper: int, lower: int) -> float:
    return (points[lower, 0] - points[upper, 0]) / max(points[lower, 1] - points[upper, 1], 1e-9)  # type: ignore[no-any-return]


@inlined
def _row_at(y: float, samples: int, rows: int) -> int:
    """The first row of samples at or below `y`."""
    return int(np.ceil(min(max((y + 0.5) * samples - 0.5, 0.0), rows)))


@inlined
def _alpha_at(alpha: Array, u: float, v: float) -> float:
    """Bilinear."""
    x, y = min(max(int(u), 0), alpha.shape[1] - 2), min(max(int(v), 0), alpha.shape[0] - 2)
    upper = alpha[y, x] + (u - x) * (np.float32(alpha[y, x + 1]) - alpha[y, x])
    lower = alpha[y + 1, x] + (u - x) * (np.float32(alpha[y + 1, x + 1]) - alpha[y + 1, x])
    return upper + (v - y) * (lower - upper)  # type: ignore[no-any-return]


@kernel
def _interpolate(values: Array, points: Array, faces: Array, shown: Array) -> Array:
    result = np.zeros((shown.shape[0], shown.shape[1], values.shape[2]), np.float32)
    for y in range(shown.shape[0]):
        for x in range(shown.shape[1]):
            face = shown[y, x]
            if face >= 0:
                second, third = barycentric(points, faces[face, 0], faces[face, 1], faces[face, 2], x, y)
                for channel in range(values.shape[2]):
                    result[y, x, channel] = at_corners(values, face, channel, second, third)
    return result
