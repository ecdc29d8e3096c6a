"""A bent knee pushes the hem of shorts up the thigh, and presses it flat. Lengths are in the template's units."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, ramp, unit
from .bones import LEGS, SIDES
from .skinning import Posture
from .views import View

_LONGEST = 1.15  # the height of a hem that is still at the knee
_REACH, _RIDING, _EASE = 0.3, 0.1, 0.01  # on each side of the hem; how far it rises; and its distance from the leg
_BENT = (0.6, -0.3)  # cosines between the thigh and the shin


@dataclass(frozen=True)
class Shorts:
    vertices: Array  # [N]
    sides: Array  # [N]: 0 on the left leg and 1 on the right
    moves: Array  # float32 [N, 3] in the bind pose

    @classmethod
    def of(cls, view: View) -> Shorts | None:
        body, hem = view.mannequin, view.mannequin.trouser_hem
        if not hem or hem.height > _LONGEST:
            return None
        places, normals = body.template.vertices[0], body.template.normals
        own = np.flatnonzero(body.template.within(*LEGS) & (abs(places[:, 1] - hem.cut) < _REACH))
        near, behind = ramp(abs(places[own, 1] - hem.cut), _REACH, 0.05), ramp(normals[own, 2], -1.2, 0.3)
        clinging = body.fit.vertices[own] + _EASE * normals[own] * (places[own, 1:2] <= hem.cut)
        moves = (clinging - view.vertices[own]) * (1, 0, 1) - (0, _RIDING, 0)
        return cls(own, (places[own, 0] < 0).astype(int), ((near * behind)[:, None] * moves).astype(np.float32))

    def apply(self, vertices: Array, posture: Posture, share: float) -> None:
        """Move the bind-pose `vertices` [V, 3] by that share of the way."""
        legs = unit(np.diff(posture.joints[[[side.thigh, side.shin, side.foot] for side in SIDES]], axis=1))
        bends = ramp((legs[:, 0] * legs[:, 1]).sum(1), *_BENT)
        vertices[self.vertices] += share * bends[self.sides, None] * self.moves
