"""Contact shadow: surface is darker where something nearer lies beside it, or above it."""

import cv2
import numpy as np

from ..common.arrays import Array, ramp
from ..common.imaging import between
from ..common.kernels import kernel
from .raster import EMPTY, FACE_BITS, ZBuffer

# In the template's units.
_REACH = 0.075
_RISE = 0.025  # of the taps' centre, since light comes from above
_GAP = (0.015, 0.07, 0.9)  # in depth: where something begins to cast a shadow, casts it fully, and is too far to
_DARKEST = 0.5
_SURROUNDINGS, _CELL = 0.2, 0.04  # the reach of a hollow's shade, and the step at which depth is read for it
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
    return np.asarray(contact * (1 - _DEEPEST * _sunken(points, buffer, scale)))


def _sunken(points: Array, buffer: ZBuffer, scale: float) -> Array:
    """[V] in 0–1: how far each lies behind its surroundings, as a lap does between the knees."""
    stride = max(1, round(_CELL * scale))
    keys = buffer.keys[::stride, ::stride, 0]
    covered = (keys != EMPTY).astype(np.float32)
    depths = (keys >> FACE_BITS).astype(np.float32) * np.float32(buffer.step) * covered
    reach = _SURROUNDINGS * scale / stride
    sums = cv2.GaussianBlur(np.dstack([depths, covered]), (0, 0), reach, borderType=cv2.BORDER_CONSTANT)
    depth_sums, shares = between(sums, (points[None, :, :2] - np.float32([0, _RISE * 3 * scale])) / stride)[0].T
    behind = (points[:, 2] - np.float32(buffer.nearest)) * shares - depth_sums
    return ramp(behind / np.float32(scale), *_HOLLOW)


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
