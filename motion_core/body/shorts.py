"""A bent knee pushes the hem of shorts up the thigh, and presses it flat. Lengths are in the template's units."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, lerp, ramp, unit
from .bones import LEGS, SIDES
from .skinning import Posture
from .trouser_hems import rings_at_hem
from .views import View

_REACH, _BARE = 0.55, 0.12  # above the hem and below it
# In front and behind.
_RIDING = (0.13, 0.07)  # how far the hem rises
_PRESSED = (0.25, 0.2)  # the share of its ease that it loses, to its own weight and to the calf
_BENT = (0.9, -0.3)  # cosines between the thigh and the shin


@dataclass(frozen=True)
class Shorts:
    vertices: Array  # [N]
    sides: Array  # [N]: 0 on the left leg and 1 on the right
    moves: Array  # float32 [N, 3] in the bind pose

    @classmethod
    def of(cls, view: View) -> Shorts | None:
        body, hem = view.mannequin, view.mannequin.trouser_hem
        if not hem or not hem.is_above_knee:
            return None
        places, normals = body.template.vertices[0], body.template.normals
        above = hem.cut - places[:, 1]
        is_near = body.template.within(*LEGS) & (above > -_BARE) & (above < _REACH)
        inside = rings_at_hem(body.template, hem)[1]
        above[inside] = 0
        own = np.flatnonzero(is_near | inside)
        ease = (view.vertices[own] - body.fit.vertices[own]) * (1, 0, 1)
        behind = ramp(normals[own, 2:], -0.5, 0.6)
        moves = -lerp(*_PRESSED, behind) * ease - lerp(*_RIDING, behind) * (0, 1, 0)
        moves *= np.interp(above[own, None], (-_BARE, 0, _REACH), (0, 1, 0))
        return cls(own, (places[own, 0] < 0).astype(int), moves.astype(np.float32))

    def apply(self, vertices: Array, posture: Posture, share: float) -> None:
        """Move the bind-pose `vertices` [V, 3] by that share of the way."""
        legs = unit(np.diff(posture.joints[[[side.thigh, side.shin, side.foot] for side in SIDES]], axis=1))
        bends = ramp((legs[:, 0] * legs[:, 1]).sum(1), *_BENT)
        vertices[self.vertices] += share * bends[self.sides, None] * self.moves
