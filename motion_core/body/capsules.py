"""The body as tapered capsules, for cloth and hair to rest on. Lengths are in the template's units."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, length, lerp
from ..common.rotations import apply, dot
from . import bones
from .skinning import Posture, Skin


@dataclass(frozen=True)
class Capsules:
    bones: Array  # [K]
    ends: Array  # [K, 2, 3] in the bind pose
    radii: Array  # [K, 2]
    bind_joints: Array  # [B, 3]

    @classmethod
    def of(cls, chosen: list[int], vertices: Array, skin: Skin, clearance: float) -> Capsules:
        """One round each chosen bone's share of the bind-pose `vertices` [V, 3]."""
        ends, radii = [], []
        for bone in chosen:
            start, end = skin.bind_joints[[bone, bones.CHILDREN[bone]]]
            own = vertices[skin.bones[: len(vertices), 0] == bone]
            along, offsets = from_axis(own, start, end)
            halves = offsets[along <= np.quantile(along, 0.4)], offsets[along >= np.quantile(along, 0.7)]
            # A bone does not run down the middle of its flesh.
            middles = [(half.min(0) + half.max(0)) / 2 for half in halves]
            ends.append([start + middles[0], end + middles[1]])
            radii.append(
                [np.quantile(length(half - middle), 0.85) for half, middle in zip(halves, middles, strict=True)]
            )
        return cls(np.array(chosen), np.array(ends), np.add(radii, clearance), skin.bind_joints)

    def posed(self, posture: Posture) -> Array:
        """float32 [K, 2, 4]: each end's place, over the posture's scale, and its radius."""
        matrices = posture.matrices(self.bind_joints)[self.bones, None] / posture.scale
        return np.dstack([apply(matrices[..., :3], self.ends) + matrices[..., 3], self.radii]).astype(np.float32)


def gaps_to(points: Array, capsules: Array) -> tuple[Array, Array]:
    """How far points [..., 3] lie outside each posed capsule [K, 2, 4], as [..., K]; and which way, as [..., K, 3]."""
    along, offsets = from_axis(points[..., None, :], capsules[:, 0, :3], capsules[:, 1, :3])
    distances = length(offsets) + 1e-9
    return distances - lerp(capsules[:, 0, 3], capsules[:, 1, 3], along), offsets / distances[..., None]


def from_axis(points: Array, start: Array, end: Array) -> tuple[Array, Array]:
    """The nearest place on a segment, as a share of it, and the step from there to each point."""
    along = (dot(points - start, end - start) / dot(end - start, end - start)).clip(0, 1)
    return along, points - lerp(start, end, along[..., None])
