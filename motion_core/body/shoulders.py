"""What a raised arm does beyond skinning. Lengths are in the template's units."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import at
from ..parsing.labels import SKIN, select
from . import bones
from .bones import ARMS, LEGS, Part, Side
from .capsules import from_axis
from .creases import Crease
from .skinning import Posture
from .template import Template
from .views import View

_CAP, _CAP_REACH = np.array([0.04, -0.11, 0]), 0.24  # from the joint
# In a sleeve and bare.
_BUNCHING = np.array([(0.045, -0.065, 0), (-0.03, -0.05, 0)])  # of the cap
_HUNCH = (0, 0.1)  # of the muscle that fills the notch by the neck
_TRAPEZIUS, _TRAPEZIUS_REACH = np.array([-0.06, -0.15, 0]), 0.26
_ARMPIT, _ARMPIT_REACH = np.array([-0.03, 0.26, 0]), 0.24
_HOLLOWING = np.array([-0.012, -0.05, 0])
# Skinning makes a bare underarm bulge like a strongman's.
_UNDERARM, _UNDERARM_REACH, _LEAN = np.array([0.02, 0.17, 0]), 0.34, np.array([-0.075, 0, 0])
_DELTOID, _DELTOID_REACH = (1.28, 0.9), (0.55, 0.2)  # against the arm, in a sleeve and bare; and from the joint
_BARE = 0.75  # the share of an arm that is skin
_PAST_NECK, _BLEND = (0.12, 0.24), 0.012  # distances from the middle; and the softness of its edge
_SLOPE = 0.035  # how far the cap sinks with a lowered arm
_MOST_SWELL = 0.06  # more would stretch the photo's folds
_RIDING, _AT_NECK = 0.19, 0.005  # of a loose top on that side, at its hem and at its neckline
_NECK, _SLEEVE = (-1.27, -1.15), (0.58, 0.42)  # heights and distances from the middle, between which that begins
_CHEST, _SEAT = -0.8, 0.4  # the heights from the first of which it is drawn up, and below the hem


@dataclass(frozen=True)
class Shoulder:
    """Its cap bunches up beside the neck, its armpit is drawn taut, and a loose top rides up."""

    crease: Crease
    vertices: Array  # [N]
    moves: Array  # float32 [N, 3] in the bind pose, for an arm that is overhead

    side: Side
    cap: Array  # [M]: the vertices round the joint
    slopes: Array  # [M]: how far they sink with a lowered arm
    radii: Array  # [M]: how far they stay from the upper arm's bone

    @classmethod
    def of(cls, view: View, side: Side, hem: float | None) -> Shoulder:
        """`hem` is the height at which a loose top ends."""
        template, vertices, joints = view.mannequin.template, view.vertices, view.skin.bind_joints
        mirror, (x, y, _) = np.array([side.sign, 1, 1]), template.vertices[0].T
        offsets = (template.vertices[0] - template.joints[0, side.upper_arm]) * mirror
        near = template.within(Part.TRUNK, side.arm_part)
        shown = at(view.mannequin.garments.labels, view.mannequin.vertices[template.within(side.arm_part)])
        is_bare = bool(select(shown, SKIN).mean() > _BARE)
        moves = np.outer(near * ramp(length((offsets - _CAP) * (1, 1.2, 0.8)), _CAP_REACH, 0), _BUNCHING[int(is_bare)])
        moves += np.outer(near * ramp(length((offsets - _ARMPIT) * (1, 1, 0.5)), _ARMPIT_REACH, 0), _HOLLOWING)
        moves += np.outer(is_bare * near * ramp(length((offsets - _UNDERARM) * (1, 1, 0.4)), _UNDERARM_REACH, 0), _LEAN)
        trapezius = ramp(length((offsets - _TRAPEZIUS) * (1, 1.3, 0.9)), _TRAPEZIUS_REACH, 0)
        moves[:, 1] -= _HUNCH[is_bare] * near * trapezius * ramp(side.sign * x, *_PAST_NECK)
        if hem is not None:
            drawn_up = lerp(_AT_NECK, _RIDING, ramp(y, _CHEST, hem)) * ramp(y, hem + _SEAT, hem) * ramp(y, *_NECK)
            on_body = template.within(Part.TRUNK, Part.NECK, *ARMS, *LEGS)
            moves[:, 1] -= drawn_up * on_body * ramp(side.sign * x, -0.45, 0.3) * ramp(abs(x), *_SLEEVE)
        moves = view.bearing @ moves
        chosen = np.flatnonzero(moves.any(1))
        moves = (moves * mirror)[chosen].astype(np.float32)
        crease = Crease.at_shoulder(template, side)
        return cls(crease, chosen, moves, side, *_cap(template, vertices, joints, side, is_bare))

    def lower(self, points: Array, posture: Posture, share: float) -> None:
        """For an arm that hangs lower than the photo's, whose cap would stay as square as a pad."""
        if share:
            self.crease.apply(points, share)
            points[self.cap] += np.outer(self.slopes, share * posture.scale * posture.rotations[bones.CHEST, :, 1])

    def lift(self, points: Array, posture: Posture, share: float) -> None:
        """Move the posed `points` [V, 3] by that share of the way."""
        if share:
            points[self.vertices] += self.moves @ (share * posture.scale * posture.rotations[bones.CHEST].T)

    def fill(self, points: Array, posture: Posture, share: float) -> None:
        """Likewise, to round the cap."""
        if share:
            offsets = from_axis(points[self.cap], *posture.joints[[self.side.upper_arm, self.side.forearm]])[1]
            lack = np.logaddexp(0, (self.radii - length(offsets) / posture.scale) / _BLEND) * _BLEND
            swell = _MOST_SWELL * np.tanh(lack / _MOST_SWELL)
            points[self.cap] += share * posture.scale * swell[:, None] * unit(offsets)
            self.crease.apply(points, share)


def _cap(template: Template, vertices: Array, joints: Array, side: Side, is_bare: bool) -> tuple[Array, Array, Array]:
    """Skinning pinches a raised shoulder, which is really thicker than its arm."""
    along, offsets = from_axis(vertices[: len(template.parts)], *joints[[side.upper_arm, side.forearm]])
    radius = np.median(length(offsets)[template.within(side.arm_part) & (abs(along - 0.5) < 0.15)])
    places = template.vertices[0]
    share = ramp(length(places - template.joints[0, side.upper_arm]), *_DELTOID_REACH)
    share *= ramp(side.sign * places[:, 0], *_PAST_NECK) * template.within(Part.TRUNK, side.arm_part)
    slopes = _SLOPE * share * ramp(places[:, 1] - template.joints[0, side.upper_arm, 1], 0.1, -0.08)
    return np.flatnonzero(share), slopes[share > 0], _DELTOID[int(is_bare)] * radius * share[share > 0] ** 0.25
