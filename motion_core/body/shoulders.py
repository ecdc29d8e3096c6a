"""What a raised arm does beyond skinning. Lengths are in the template's units."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, length, ramp
from . import bones
from .bones import LEGS, Part, Side
from .creases import Crease
from .skinning import Posture
from .template import Template

_CAP, _CAP_REACH = np.array([0.04, -0.11, 0]), 0.24  # from the joint
_BUNCHING = np.array([-0.05, -0.06, 0])  # of the cap, towards the ear
_ARMPIT, _ARMPIT_REACH = np.array([-0.03, 0.26, 0]), 0.24
_HOLLOWING = np.array([-0.025, -0.04, 0])
_RIDING = 0.08  # of a top's hem, on that side
_CHEST, _SEAT = -0.8, 0.4  # the heights from the first of which it is drawn up, and below the hem


@dataclass(frozen=True)
class Shoulder:
    """Its cap bunches up beside the neck, its armpit is drawn taut, and a loose top rides up."""

    crease: Crease
    vertices: Array  # [N]
    moves: Array  # float32 [N, 3] in the bind pose, for an arm that is overhead

    @classmethod
    def of(cls, template: Template, side: Side, hem: float | None) -> Shoulder:
        """`hem` is the height at which a loose top ends."""
        mirror, (x, y, _) = np.array([side.sign, 1, 1]), template.vertices[0].T
        offsets = (template.vertices[0] - template.joints[0, side.upper_arm]) * mirror
        near = template.within(Part.TRUNK, side.arm_part)
        moves = np.outer(near * ramp(length((offsets - _CAP) * (1, 1.2, 0.8)), _CAP_REACH, 0), _BUNCHING)
        moves += np.outer(near * ramp(length((offsets - _ARMPIT) * (1, 1, 0.5)), _ARMPIT_REACH, 0), _HOLLOWING)
        if hem is not None:
            drawn_up = ramp(y, _CHEST, hem) * ramp(y, hem + _SEAT, hem) * template.within(Part.TRUNK, *LEGS)
            moves[:, 1] -= _RIDING * drawn_up * ramp(side.sign * x, -0.45, 0.3)
        chosen = np.flatnonzero(moves.any(1))
        return cls(Crease.at_shoulder(template, side), chosen, (moves * mirror)[chosen].astype(np.float32))

    def apply(self, points: Array, posture: Posture, share: float) -> None:
        """Move the posed `points` [V, 3] by that share of the way."""
        if share:
            self.crease.apply(points, share)
            points[self.vertices] += self.moves @ (share * posture.scale * posture.rotations[bones.CHEST].T)
