"""The shadows that arms cast on the rest of a body. Lengths are in the template's units."""

import numpy as np

from ..body.bones import SIDES
from ..body.skinning import Posture
from ..common.arrays import Array
from ..common.kernels import kernel
from ..common.rotations import frame

_ENDS = [
    ends
    for side in SIDES
    for ends in ((side.upper_arm, side.forearm), (side.forearm, side.hand), (side.hand, side.fingers[8]))
]
_RADII = np.tile([0.11, 0.085, 0.06], 2).astype(np.float32)
_PENUMBRA, _SPREAD = np.float32(0.03), np.float32(0.16)  # half its width, and what that gains for each unit behind
_OWN = np.float32(1.6)  # radii behind its bone, from which a surface ceases to be the arm's own
_DARKEST = np.float32(0.36)  # the share of the light that the key gives
_ZERO, _ONE = np.float32(0), np.float32(1)


def arm_shadows(points: Array, posture: Posture, towards_key: Array) -> Array:
    """[V]: a factor on light, for the posed `points` [V, 3]."""
    # In these axes, y points at the light.
    axes = (frame(np.eye(3)[0], towards_key) / posture.scale).astype(np.float32)
    bones = (posture.joints[_ENDS] @ axes).astype(np.float32)
    return np.asarray(1 - _DARKEST * _covered(axes.T @ points.T, bones))


@kernel
def _covered(points: Array, bones: Array) -> Array:
    """[V] in 0–1 for `points` [3, V], by the `bones` [K, 2, 3]."""
    covered = np.zeros(points.shape[1], np.float32)
    for bone in range(len(bones)):
        (x, y, z), (dx, dy, dz), radius = bones[bone, 0], bones[bone, 1] - bones[bone, 0], _RADII[bone]
        per_length = _ONE / (dx * dx + dz * dz + np.float32(1e-6))
        for vertex in range(len(covered)):
            across, down = points[0, vertex] - x, points[2, vertex] - z
            along = min(max((across * dx + down * dz) * per_length, _ZERO), _ONE)
            behind = max(y + along * dy - points[1, vertex], _ZERO)
            is_other = min(max(behind / radius - _OWN, _ZERO), _ONE)
            penumbra = _PENUMBRA + _SPREAD * behind
            across, down = across - along * dx, down - along * dz
            inside = (radius + penumbra - np.sqrt(across * across + down * down)) / (penumbra + penumbra)
            # A wide light reaches round a thin arm.
            covered[vertex] = max(covered[vertex], is_other * min(inside, radius / penumbra, _ONE))
    return covered
