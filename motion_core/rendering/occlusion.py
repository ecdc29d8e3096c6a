"""Surface is darker where something nearer lies beside it or above it, and in a hollow."""

import cv2
import numpy as np

from ..common.arrays import Array, ramp
from ..common.kernels import kernel
from .raster import EMPTY, FACE_BITS, ZBuffer

# In the template's units.
_REACH = 0.075
_RISE = 0.025  # of the taps' centre, since light comes from above
_GAP = (0.015, 0.07, 0.9)  # in depth: where something begins to cast a shadow, casts it fully, and is too far to
_DARKEST = 0.5
_SURROUNDINGS, _CELL = 0.2, 0.04  # the reach of a hollow's shade, and the step at which depth is read for it
_HOLLOW_RISE = 0.075
_HOLLOW = (-0.02, 0.3)  # depths behind the surroundings, between which it grows
_DEEPEST = 0.33

_TAP_COUNT, _GOLDEN_ANGLE = 12, 2.39996
_SPIRAL = np.sqrt((np.arange(_TAP_COUNT) + 0.5) / _TAP_COUNT) * np.exp(1j * _GOLDEN_ANGLE * np.arange(_TAP_COUNT))
_TAPS = np.column_stack([_SPIRAL.real, _SPIRAL.imag])  # evenly over the unit disc


def occlusion(points: Array, normals: Array, buffer: ZBuffer, scale: float) -> Array:
    """[V]: a factor on light, for the points [V, 3] that were drawn into `buffer`."""
    if not len(buffer.keys):
        return np.ones(len(points), np.float32)
    taps = np.ascontiguousarray((_TAPS * _REACH - (0, _RISE)) * scale, np.float32)
    start, full, end = (each * scale for each in _GAP)
    contact = 1 - _DARKEST * _covered(points, normals, buffer, taps, start, full, end)
    stride = max(1, round(_CELL * scale))
    surroundings = _surroundings(buffer, stride, _SURROUNDINGS * scale)
    behind = _behind(points, surroundings, stride, _HOLLOW_RISE * scale, buffer.nearest)
    return np.asarray(contact * (1 - _DEEPEST * ramp(behind / np.float32(scale), *_HOLLOW)))


def _surroundings(buffer: ZBuffer, stride: int, reach: float) -> Array:
    """[h, w, 2] for every `stride`th pixel: the blurred depth of what is drawn, and how much is drawn there."""
    keys = buffer.keys[::stride, ::stride, 0]
    covered = (keys != EMPTY).astype(np.float32)
    depths = (keys >> FACE_BITS).astype(np.float32) * np.float32(buffer.step) * covered
    planes = np.pad(np.dstack([depths, covered]), ((0, 1), (0, 1), (0, 0)))
    return cv2.GaussianBlur(planes, (0, 0), reach / stride, borderType=cv2.BORDER_CONSTANT)


@kernel
def _behind(points: Array, surroundings: Array, stride: int, rise: float, nearest: float) -> Array:
    """[V]: how far each lies behind its `surroundings`, as a lap does between the knees."""
    behind = np.zeros(len(points), np.float32)
    for vertex in range(len(points)):
        x = min(max(points[vertex, 0] / stride, 0.0), surroundings.shape[1] - 1.001)
        y = min(max((points[vertex, 1] - rise) / stride, 0.0), surroundings.shape[0] - 1.001)
        for row in range(int(y), int(y) + 2):
            for column in range(int(x), int(x) + 2):
                step = (points[vertex, 2] - nearest) * surroundings[row, column, 1] - surroundings[row, column, 0]
                behind[vertex] += (1 - abs(x - column)) * (1 - abs(y - row)) * step
    return behind


@kernel
def _covered(
    points: Array, normals: Array, buffer: ZBuffer, taps: Array, start: float, full: float, end: float
) -> Array:
    covered, keys = np.zeros(len(points), np.float32), buffer.keys
    for vertex in range(len(points)):
        facing = -normals[vertex, 2]
        if facing < -0.1:
            continue
        # A tap is measured against the surface's own tangent plane, as far as that is not too steep.
        slope_x, slope_y = normals[vertex, 0] / max(facing, 0.35), normals[vertex, 1] / max(facing, 0.35)
        depth, total = points[vertex, 2] - buffer.nearest, 0.0
        for tap in range(len(taps)):
            x = min(max(int(points[vertex, 0] + taps[tap, 0] + 0.5), 0), keys.shape[1] - 1)
            y = min(max(int(points[vertex, 1] + taps[tap, 1] + 0.5), 0), keys.shape[0] - 1)
            plane = depth + min(slope_x * taps[tap, 0] + slope_y * taps[tap, 1], 0.0)
            nearer = plane - (keys[y, x, 0] >> FACE_BITS) * buffer.step
            total += min(max((nearer - start) / (full - start), 0.0), 1.0) * max(1 - nearer / end, 0.0)
        covered[vertex] = total / len(taps) * min(2.5 * facing + 0.25, 1.0)
    return covered
