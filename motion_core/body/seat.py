"""Skinning lets the crotch sag between thighs that are spread wide, where real cloth is drawn taut."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, ramp, unit
from . import bones
from .bones import LEGS, Part
from .skinning import Posture
from .template import Template

_SPREADS = (0.6, -0.7)  # cosines between the thighs, over which it rises
_RISE, _HALF_WIDTH = 0.12, 0.09  # in the template's units


@dataclass(frozen=True)
class Seat:
    vertices: Array  # [N]
    rises: Array  # [N, 1]

    @classmethod
    def of(cls, template: Template) -> Seat:
        x, y, _ = template.vertices[0].T
        shares = np.exp(-((x / _HALF_WIDTH) ** 2)) * ramp(y, -0.05, 0.2) * ramp(y, 0.45, 0.25)
        chosen = np.flatnonzero(shares * template.within(Part.TRUNK, *LEGS) > 0.01)
        return cls(chosen, _RISE * shares[chosen, None])

    def apply(self, points: Array, posture: Posture) -> None:
        """Move the posed `points` [V, 3]."""
        left, right = (unit(posture.joints[side.shin] - posture.joints[side.thigh]) for side in bones.SIDES)
        down = posture.rotations[bones.HIPS, :, 1]
        points[self.vertices] -= ramp(left @ right, *_SPREADS) * posture.scale * self.rises * down
