"""Long hair hangs straight from the head to the shoulders, however the head is turned."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array
from ..common.rotations import apply, inverse
from . import bones
from .skinning import Posture
from .views import View

_BONES = [bones.HEAD, bones.CHEST]


@dataclass(frozen=True)
class Locks:
    """The hanging vertices are skinned to the chest, then drawn after the place where their lock leaves the head."""

    vertices: Array  # [N]
    shares: Array  # [N, 1]: 1 at that place, and 0 at the shoulders
    roots: Array  # [2, N, 3]: that place from the head's joint and from the chest's, each in its own bind pose

    @classmethod
    def of(cls, view: View) -> "Locks | None":
        for number, shell in enumerate(view.shells, 1):
            if shell.hanging:
                posture, (roots, shares) = view.mannequin.fit.posture, shell.hanging
                offsets = (roots[shares > 0] - posture.joints[_BONES, None]) / posture.scale
                own = np.flatnonzero(view.pieces == number)[shares > 0]
                return cls(own, shares[shares > 0, None], apply(inverse(posture.rotations[_BONES, None]), offsets))
        return None

    def apply(self, points: Array, posture: Posture) -> None:
        """Move the posed `points` [V, 3]."""
        turned = posture.scale * self.roots @ inverse(posture.rotations[_BONES])
        on_head, on_chest = posture.joints[_BONES, None] + turned
        points[self.vertices] += self.shares * (on_head - on_chest)
