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
_PENUMBRA = (0.03, 0.16)  # half its width, and what that gains for each unit behind the arm
_OWN = (1.6, 2.6)  # radii behind its bone, between which a surface ceases to be the arm's own
_DARKEST = np.float32(0.36)  # the share of the light that the key gives


def arm_shadows(points: Array, posture: Posture, towards_key: Array) -> Array:
    """[V]: a factor on light, for the posed `points` [V, 3]."""
    # In these axes, y points at the light.
    axes = (frame(np.eye(3)[0], towards_key) / posture.scale).astype(np.float32)
    return np.asarray(1 - _DARKEST * _covered(points @ axes, (posture.joints[_ENDS] @ axes).astype(np.float32)))


@kernel
def _covered(points: Array, bones: Array) -> Array:
    """[V] in 0–1, by the `bones` [K, 2, 3]."""
    covered = np.zeros(len(points), np.float32)
    for bone in range(len(bones)):
        (x, y, z), (dx, dy, dz), radius = bones[bone, 0], bones[bone, 1] - bones[bone, 0], _RADII[bone]
        for vertex in range(len(points)):
            across, down = points[vertex, 0] - x, points[vertex, 2] - z
            along = min(max((across * dx + down * dz) / (dx * dx + dz * dz + 1e-6), 0.0), 1.0)
            behind = y + along * dy - points[vertex, 1]
            is_other = min(max((behind / radius - _OWN[0]) / (_OWN[1] - _OWN[0]), 0.0), 1.0)
            penumbra = _PENUMBRA[0] + _PENUMBRA[1] * max(behind, 0.0)
            aside = np.sqrt((across - along * dx) ** 2 + (down - along * dz) ** 2)
            # A wide light reaches round a thin arm.
            inside = min(max((radius + penumbra - aside) / (2 * penumbra), 0.0), min(radius / penumbra, 1.0))
            covered[vertex] = max(covered[vertex], is_other * inside)
    return covered
