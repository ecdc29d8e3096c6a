"""Long hair hangs straight from the head to the shoulders, however the head is turned, and gives way to the arms."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, ramp
from ..common.rotations import apply, inverse
from . import bones
from .skinning import Posture
from .views import View

_BONES = [bones.HEAD, bones.CHEST]
_RAISED = (-0.75, 0)  # how far an upper arm points up, between which it comes to push the hair aside
_ARM_RADIUS = 0.1  # in the template's units


@dataclass(frozen=True)
class Locks:
    """The hanging vertices are skinned to the chest, then drawn after the place where their lock leaves the head."""

    vertices: Array  # [N]
    shares: Array  # [N, 1]: 1 at that place, and 0 from the shoulders down
    roots: Array  # [2, N, 3]: that place from the head's joint and from the chest's, each in its own bind pose
    raised: list[float]  # how far each arm pushes the hair aside in the photo

    @classmethod
    def of(cls, view: View) -> Locks | None:
        for number, shell in enumerate(view.shells, 1):
            if shell.hanging:
                posture, (hangs, roots, shares) = view.mannequin.fit.posture, shell.hanging
                offsets = (roots[hangs] - posture.joints[_BONES, None]) / posture.scale
                roots = apply(inverse(posture.rotations[_BONES, None]), offsets)
                return cls(np.flatnonzero(view.pieces == number)[hangs], shares[hangs, None], roots, _raised(posture))
        return None

    def apply(self, points: Array, posture: Posture) -> None:
        """Move the posed `points` [V, 3]."""
        turned = posture.scale * self.roots @ inverse(posture.rotations[_BONES])
        on_head, on_chest = posture.joints[_BONES, None] + turned
        hair = points[self.vertices] + self.shares * (on_head - on_chest)
        for side, now, then in zip(bones.SIDES, _raised(posture), self.raised, strict=True):
            outward, neck = side.sign * posture.rotations[bones.CHEST, :, 0], posture.joints[bones.NECK]
            room = max((posture.joints[side.upper_arm] - neck) @ outward, 0) + 1e-6
            beyond = np.maximum((hair - neck) @ outward - room + 1.1 * _ARM_RADIUS * posture.scale, 0)
            squeezed = beyond - _ARM_RADIUS * posture.scale * np.tanh(beyond / (_ARM_RADIUS * posture.scale))
            hair -= max(now - then, 0) * ramp(self.shares, 1, 0.5) * np.outer(squeezed, outward)
        points[self.vertices] = hair


def _raised(posture: Posture) -> list[float]:
    return ramp(posture.arm_rises(), *_RAISED).tolist()  # type: ignore[no-any-return]
