"""A body's surface in one posture: skinning, and all that mends it."""

from typing import NamedTuple

import numpy as np

from ..body.bones import HIPS, SIDES
from ..body.building import Body
from ..body.expression import Expression
from ..body.skinning import Posture
from ..body.sway import Sway
from ..common.arrays import Array, lerp, ramp
from ..motion.likeness import Likeness

_UPPER_ARMS = [side.upper_arm for side in SIDES]
_LEGS = [HIPS, *(bone for side in SIDES for bone in (side.thigh, side.shin))]
_OVERHEAD = (-0.2, 0.6)  # how far an arm points up, between which its shoulder comes to be smoothed
_SLACKENING = (0.05, 0.7)  # how much further up than in the photo, between which loose cloth comes to hang from it
_PARTING = (0.3, 1.5)  # and between which it parts an open jacket
_LOWERED = (0.08, 0.35)  # and how much further down, between which its shoulder comes to slope


class AgainstPhoto(NamedTuple):
    """How a posture compares with the photo's. All but `raised` are 1 where the two are the same."""

    parts: Likeness
    vertices: Array  # [V]: the same, with each bone's turn
    bones: Array  # [B]: by their turns alone
    head: float  # by its turn against the chest
    raised: Array  # [2]: how much further up the left and the right arm point


def deformed(body: Body, posture: Posture, like: AgainstPhoto, sway: Sway, expression: Expression) -> Array:
    """float32 [V, 3] in the canvas's pixels."""
    shares = body.skin.spread(like.bones) * lerp(1, float(like.bones[_UPPER_ARMS].min()), body.by_arms)
    vertices = body.vertices + shares[:, None] * body.correctives
    if body.eyelids and expression.closure:
        vertices[body.eyelids.vertices] += expression.closure * body.eyelids.closing
    if body.features:
        body.features.apply(vertices, expression)
    if body.shorts:
        body.shorts.apply(vertices, posture, 1 - like.parts.legs)
    points = body.skin.pose(vertices + like.vertices[:, None] * body.kinks, posture)
    body.seat.apply(points, posture)
    body.inseams.apply(points, posture, 1 - like.parts.legs)
    for bend in body.bends:
        bend.apply(points, posture)
    body.throat.apply(points, 1 - max(like.parts.head, like.head))
    _follow_arms(body, points, posture, like)
    if body.fronts:
        body.fronts.apply(points, posture, ramp(like.raised, *_PARTING), sway, 1 - like.parts.trunk)
    if body.drape:
        body.drape.apply(points, posture, np.minimum(shares, like.bones[_LEGS].min(), dtype=np.float32), sway)
    if body.locks:
        body.locks.apply(points, posture, sway.hair)
    return points


def _follow_arms(body: Body, points: Array, posture: Posture, like: AgainstPhoto) -> None:
    """Mend the shoulders and the top in the skinned `points` [V, 3]."""
    moved = 1 - like.parts.overlying[1:]
    overhead, slackened = ramp(posture.arm_rises(), *_OVERHEAD), ramp(like.raised, *_SLACKENING)
    for shoulder, share in zip(body.shoulders, moved * overhead, strict=True):
        shoulder.lift(points, posture, float(share))
    if body.fabric:
        body.fabric.apply(points, posture.scale, slackened)
    for side, (shoulder, slack) in enumerate(zip(body.shoulders, body.slack, strict=True)):
        shoulder.fill(points, posture, float(moved[side] * overhead[side]))
        shoulder.lower(points, posture, float(ramp(-like.raised[side], *_LOWERED)))
        if slack:
            slack.apply(points, posture, float(slackened[side]))
            slack.armhole.apply(points, float(moved[side] * (1 - overhead[side])))
