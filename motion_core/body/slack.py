"""Loose cloth does not follow the body into its hollows. Lengths are in the template's units.

A top's side seam runs from its hem through the armpit to the elbow. Under a raised arm it is drawn straight, and what
a sleeve has to spare hangs below the arm.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, length, ramp, unit
from ..common.meshes import smoothed
from ..common.rotations import dot
from ..parsing.labels import select
from .bones import Part, Side
from .creases import Crease
from .skinning import Posture
from .swatch import TOPS
from .template import Template, bone_axes
from .views import View

_LOOSE = (0.012, 0.042)  # from the fitted arm, between which a sleeve comes to have all of its slack
_ARMPIT, _PAST_JOINT = -0.8, 0.2  # its height, and its distance down the arm
_SPACING = 0.1
_STATIONS = _SPACING * np.arange(-8, 6)  # along the seam, from the armpit
_NARROWNESS = 12  # of the strip that stands for the seam
_STIFFNESS = 3.6  # stations, over which the seam is smoothed
_MOST_PULL = 0.06
_FLANK = (0.12, 0.4)  # from the middle, between which the trunk's cloth comes to follow the seam
_OVER_SKIRT = (-0.6, -0.85)  # heights
_SAG = 0.02  # of a sleeve's underside
_FROM_SHOULDER, _TO_CUFF = (0.0, 0.25), (0.04, 0.3)  # distances between which it comes to sag
_DOWN = np.array([0.0, 1, 0])


@dataclass(frozen=True)
class Slack:
    """Of one side of a top."""

    side: Side
    crease: Crease
    armhole: Crease  # in front, where a hanging sleeve would cut into the chest
    seam: Array  # float32 [2, K, N]: takes the pulled vertices to its stations, and to the body's middle there
    pulled: Array  # [N]: the vertices that follow it
    pulls: Array  # float32 [N, K]
    sleeve: Array  # [M]
    normals: Array  # float32 [M, 3] in the bind pose
    sags: Array  # float32 [M, 2]: with the upper arm and with the forearm

    @classmethod
    def of(cls, view: View, labels: Array, side: Side) -> Slack | None:
        """None for a bare arm. `labels` [V] are the vertices'."""
        template, fit = view.mannequin.template, view.mannequin.fit
        count, on_arm = len(template.parts), template.within(side.arm_part)
        is_cloth = select(labels[:count], TOPS)
        if not (on_sleeve := on_arm & is_cloth).any():
            return None
        along, outward = _along_seam(template, side)
        ease = dot(view.vertices[:count] - fit.vertices, template.normals)
        looseness = ramp(np.median(ease[on_sleeve]), *_LOOSE) * ramp(along[on_sleeve].max(), 0, _STATIONS[-1] / 2)

        near = template.within(Part.TRUNK, side.arm_part)
        rings = np.exp(-(((along[:, None] - _STATIONS) / _SPACING) ** 2)) * near[:, None]  # [V, K]
        seam = rings * np.exp(_NARROWNESS * outward)[:, None]
        follows = np.where(on_arm, ramp(outward, -1, 1), _under_arm(template, side))
        # It ends above a skirt or a belt, or it would come through them.
        follows *= is_cloth * np.where(on_arm, 1, ramp(template.vertices[0, :, 1], *_OVER_SKIRT) if view.skirt else 1)
        pulls = smoothed(template.edges, looseness * follows[:, None] * rings / np.sqrt(np.pi), 0.7 * near, 8)
        pulled = np.flatnonzero((rings > 0.01).any(1))

        to_cuff = along[on_sleeve].max() - along
        sags = _SAG * looseness * ramp(along + _PAST_JOINT, *_FROM_SHOULDER) * ramp(to_cuff, *_TO_CUFF)
        sags = (sags[:, None] * template.weights[:, [side.upper_arm, side.forearm]])[on_sleeve].astype(np.float32)
        return cls(
            side,
            Crease.under_sleeve(template, side),
            Crease.before_armpit(template, side),
            np.stack([each[pulled].T / each[pulled].sum(0)[:, None] for each in (seam, rings)]).astype(np.float32),
            pulled,
            pulls[pulled].astype(np.float32),
            np.flatnonzero(on_sleeve),
            template.normals[on_sleeve],
            sags,
        )

    def apply(self, points: Array, posture: Posture, share: float) -> None:
        """Move the posed `points` [V, 3] by that share of the way."""
        if not share:
            return
        seam, middles = self.seam @ points[self.pulled]
        steps = _straightening() @ seam
        in_hollow = ramp(dot(unit(steps), unit(seam - middles)), -0.2, 0.6)
        sizes = _MOST_PULL * np.tanh(length(steps) / (_MOST_PULL * posture.scale))
        points[self.pulled] += self.pulls @ (share * posture.scale * (in_hollow * sizes)[:, None] * unit(steps))

        for bone, sags in zip((self.side.upper_arm, self.side.forearm), self.sags.T, strict=True):
            axis = unit(posture.joints[bone + 1] - posture.joints[bone])
            down = _DOWN - axis[1] * axis
            underneath = (1 + self.normals @ (unit(down) @ posture.rotations[bone])) / 2
            points[self.sleeve] += np.outer(sags * underneath, share * posture.scale * down)
        self.crease.apply(points, share)


def _along_seam(template: Template, side: Side) -> tuple[Array, Array]:
    """[V] each: the distance from the armpit, negative down the trunk; and the cosine of its angle to the seam."""
    places, axis = template.vertices[0], bone_axes(template.joints[0])[side.upper_arm]
    offsets, on_arm = places - template.joints[0, side.upper_arm], template.within(side.arm_part)
    underside = np.array([-side.sign * axis[1], side.sign * axis[0], 0])
    round_arm = unit(offsets - np.outer(offsets @ axis, axis)) @ underside
    round_trunk = side.sign * unit(places * (1, 0, 1))[:, 0]
    along = np.where(on_arm, offsets @ axis - _PAST_JOINT, np.minimum(_ARMPIT - places[:, 1], 0))
    return along, np.where(on_arm, round_arm, round_trunk - ramp(places[:, 1], _ARMPIT, _ARMPIT - 0.1))


def _under_arm(template: Template, side: Side) -> Array:
    """[V] in 0–1. It does not depend on the part, so that the sleeve and the trunk stay joined."""
    x, y, _ = template.vertices[0].T
    return np.asarray(ramp(side.sign * x, *_FLANK) * ramp(y, _ARMPIT - 0.3, _ARMPIT))


@cache
def _straightening() -> Array:
    """[K, K]. Mirrored through its ends, a line keeps them where they are."""
    count, identity = len(_STATIONS), np.eye(len(_STATIONS))
    continued = np.pad(identity, ((count, count), (0, 0)), "reflect", reflect_type="odd")
    return np.asarray(gaussian_filter1d(continued, _STIFFNESS, axis=0)[count:-count] - identity)
