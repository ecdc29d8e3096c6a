"""Skinning lets the crotch sag between thighs that are spread or raised, where real cloth is drawn taut.

It also flattens the buttocks in a squat, which makes one plank of both thighs.
"""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, length, ramp, unit
from ..common.rotations import inverse
from . import bones
from .bones import LEGS, Part
from .creases import Crease
from .skinning import Posture
from .template import Template

_THIGHS = [side.thigh for side in bones.SIDES]
_SPREADS = (0.6, -0.7)  # cosines between the thighs, over which the crotch rises
_APART = (0.9, 0.1)  # and over which they would take the buttocks with them
_SITTING = (0.8, 0)  # and between them and the spine, over which a hem rides up on the belly
_RAISED = (0.92, 0.6)  # and over which the top of a thigh would bulge like a shoulder
_FLEXED = (0.3, 0.75)  # how far both thighs point forward, over which the buttocks drop
# In the template's units.
_CROTCH_RISE, _CROTCH = 0.12, 0.09  # and half its width
_LAP_RISE, _LAP = 0.08, 0.16
_CLEFT = 0.01  # by which the seam between them rises
_GATHERING = 0.11  # by which they stay nearer to each other than spread thighs would take them
_BUTTOCK, _BUTTOCK_REACH, _BUTTOCK_DROP = np.array([0.15, 0.2, 0.14]), np.array([0.3, 0.45, 0.36]), 0.15
_THIGH_TOP, _THIGH_REACH, _FLATTENING = np.array([0.37, 0.3, -0.15]), np.array([0.3, 0.6, 0.27]), 0.042
_BETWEEN, _BETWEEN_REACH, _DEEPEST_SHADE = np.array([0, 0.24, 0.05]), np.array([0.36, 0.4, 0.4]), 0.3
_GROIN, _GROIN_WIDTH, _GROIN_SHADE = ((-0.05, 0.2), (0.2, 0.03)), 0.035, 0.14  # heights, and how far aside it runs


@dataclass(frozen=True)
class Seat:
    vertices: Array  # [N]
    rises: Array  # [N, 2]: for spread thighs, and for raised ones
    moves: Array  # [N, 3] against the hips, in a squat
    flattening: Array  # [N, 2, 3] against the left and the right thigh, when that is raised
    crease: Crease
    shade: Array  # float32 [N]: the share of its light that it loses there

    @classmethod
    def of(cls, template: Template, has_skirt: bool) -> Seat:
        x, y, z = template.vertices[0].T
        on_left = np.column_stack([abs(x), y, z])
        crotch = np.exp(-((x / _CROTCH) ** 2)) * ramp(y, -0.05, 0.2) * ramp(y, 0.45, 0.25)
        lap = np.exp(-((x / _LAP) ** 2)) * ramp(y, -0.5, 0.05) * ramp(y, 0.4, 0.2) * ramp(z, 0, -0.12)
        lap *= not has_skirt
        buttock = ramp(length((on_left - _BUTTOCK) / _BUTTOCK_REACH), 1, 0) * (not has_skirt)
        cleft = ramp(abs(x), 2 * _CROTCH, 0) * ramp(abs(y - _BUTTOCK[1]), 0.3, 0.1) * (not has_skirt)
        drops = _BUTTOCK_DROP * buttock - _CLEFT * cleft
        flattening = _FLATTENING * ramp(length((on_left - _THIGH_TOP) / _THIGH_REACH), 1, 0) * (not has_skirt)
        rises = np.column_stack([_CROTCH_RISE * crotch, _LAP_RISE * lap]) * (crotch + lap > 0.01)[:, None]
        between = ramp(length((on_left - _BETWEEN) / _BETWEEN_REACH), 1, 0.1)
        groin = (
            np.exp(-(((abs(x) - np.interp(y, *_GROIN)) / _GROIN_WIDTH) ** 2)) * ramp(y, -0.1, 0.05) * ramp(y, 0.4, 0.25)
        )
        shade = (_DEEPEST_SHADE * between + _GROIN_SHADE * groin).astype(np.float32)
        chosen = np.flatnonzero(
            (rises.any(1) | (drops != 0) | (flattening > 0) | (shade > 0.005)) & template.within(Part.TRUNK, *LEGS)
        )
        into_thigh = template.normals * (-1, 0, -1)
        inward = -_GATHERING * buttock * np.clip(x / _BUTTOCK[0], -1, 1)
        return cls(
            chosen,
            rises[chosen],
            np.column_stack([inward, drops, 0 * drops])[chosen],
            np.stack([(is_own * flattening)[:, None] * into_thigh for is_own in (x > 0, x < 0)], 1)[chosen],
            Crease.under_seat(template),
            shade[chosen],
        )

    def apply(self, points: Array, posture: Posture) -> None:
        """Move the posed `points` [V, 3]."""
        left, right = (unit(posture.joints[side.shin] - posture.joints[side.thigh]) for side in bones.SIDES)
        hips = posture.rotations[bones.HIPS]
        flexed = _flexed(posture)
        shares = ramp(left @ right, *_SPREADS) * (1 - flexed / 2), ramp(posture.thigh_drops().max(), *_SITTING)
        moves = flexed * self.moves * (float(ramp(left @ right, *_APART)), 1, 1)
        moves[:, 1] -= (self.rises * shares).max(1)
        points[self.vertices] += moves @ (posture.scale * hips.T)
        raised = posture.scale * ramp(posture.thigh_drops(), *_RAISED)[:, None, None] * posture.rotations[_THIGHS]
        points[self.vertices] += self.flattening.reshape(-1, 6) @ inverse(raised).reshape(6, 3)
        self.crease.apply(points, flexed)

    def darken(self, openness: Array, posture: Posture) -> None:
        """Little light gets between raised thighs. Without that shade they look like one. `openness` is [V]."""
        openness[self.vertices] *= 1 - _flexed(posture) * self.shade


def _flexed(posture: Posture) -> float:
    thighs = unit(posture.joints[bones.CHILDREN[_THIGHS]] - posture.joints[_THIGHS])
    return float(ramp((thighs @ -posture.rotations[bones.HIPS, :, 2]).min(), *_FLEXED))
