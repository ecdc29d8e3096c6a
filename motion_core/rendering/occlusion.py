"""Contact shadow: surface is darker where something nearer lies beside it, or above it."""

import numpy as np

from ..common.arrays import Array
from ..common.kernels import kernel
from .raster import FAR

# In the template's units.
_REACH = 0.075
_RISE = 0.025  # of the taps' centre, since light comes from above
_GAP = (0.015, 0.07, 0.9)  # in depth: where something begins to cast a shadow, casts it fully, and is too far to
_DARKEST = 0.5

_TURNS = np.arange(20)
_TAPS = np.float32(np.sqrt((_TURNS + 0.5) / len(_TURNS)) * [np.cos(2.39996 * _TURNS), np.sin(2.39996 * _TURNS)]).T


def occlusion(points: Array, normals: Array, depth: Array, samples: int, scale: float) -> Array:
    """[V]: a factor on light, for points [V, 3] in the pixels of a z-buffer with `samples` rows to each."""
    taps = np.ascontiguousarray((_TAPS * _REACH - (0, _RISE)) * scale, np.float32)
    return np.asarray(
        1 - _DARKEST * _covered(points, normals, depth, samples, taps, np.float32(_GAP) * np.float32(scale))
    )


@kernel
def _covered(points: Array, normals: Array, depth: Array, samples: int, taps: Array, gap: Array) -> Array:
    covered = np.zeros(len(points), np.float32)
    for vertex in range(len(points)):
        facing = -normals[vertex, 2]
        if facing < -0.2:
            continue
        # A tap is measured against the surface's own tangent plane, as far as that is not too steep.
        slope_x, slope_y = normals[vertex, 0] / max(facing, 0.35), normals[vertex, 1] / max(facing, 0.35)
        total = 0.0
        for tap in range(len(taps)):
            column, row = (
                int(points[vertex, 0] + taps[tap, 0] + 0.5),
                int((points[vertex, 1] + taps[tap, 1] + 0.5) * samples),
            )
            if 0 <= row < depth.shape[0] and 0 <= column < depth.shape[1] and depth[row, column] < FAR:
                plane = points[vertex, 2] + min(slope_x * taps[tap, 0] + slope_y * taps[tap, 1], 0.0)
                nearer = plane - depth[row, column]
                total += min(max((nearer - gap[0]) / (gap[1] - gap[0]), 0.0), 1.0) * max(1 - nearer / gap[2], 0.0)
        covered[vertex] = total / len(taps) * min(max(2.5 * facing + 0.25, 0.0), 1.0)
    return covered
