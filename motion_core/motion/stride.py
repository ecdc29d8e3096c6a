"""Keeping the legs within what a skirt allows. Keypoints are [T, 25, 3], and `scales` [T] are pixels to a unit."""

import numpy as np

from ..body.armature import Armature
from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.rotations import dot
from ..pose import skeleton as sk
from .orientation import trunk_frames

_YIELD = 0.25  # the share of a wider spread that the cloth still gives
_KICK = (0.1, 1.2)  # heights of one ankle over the other, between which a long skirt comes to hold it down
_HELD = 0.6  # the share of the way to hanging straight


def within_skirt(body: Array, scales: Array, armature: Armature) -> Array:
    return _shins_held(_knees_forward(body, armature.stride * scales), scales, armature.covered_shins)


def _knees_forward(body: Array, stride: Array) -> Array:
    """Bent knees point forward where they are more than `stride` [T] apart sideways.

    Each swings about the line from its hip to its ankle, so those stay where they are.
    """
    pelvis, body = trunk_frames(body)[0], body.copy()
    across, forward = pelvis[:, :, 0], -pelvis[:, :, 2]
    excess = (1 - _YIELD) * np.maximum(dot(body[:, sk.L_KNEE] - body[:, sk.R_KNEE], across) - stride, 0)
    for side, sign in zip(sk.SIDES, (1, -1), strict=True):
        hip, knee, ankle = body[:, side.leg].swapaxes(0, 1)
        axis = unit(ankle - hip)
        outward = unit(sign * across - dot(sign * across, axis)[:, None] * axis)
        ahead = unit(np.cross(axis, outward))
        ahead *= np.sign(dot(ahead, forward))[:, None]
        out, on = dot(knee - hip, outward), dot(knee - hip, ahead)
        inward = np.minimum(excess / 2, out.clip(0))
        further = np.sqrt(np.maximum(out**2 + on**2 - (out - inward) ** 2, 0)) - abs(on)
        body[:, side.knee] += (inward > 0)[:, None] * further[:, None] * ahead - inward[:, None] * outward
    return body


def _shins_held(body: Array, scales: Array, covered: float) -> Array:
    """A lifted shin hangs straighter, as far as it is `covered`, or its foot would kick through the cloth."""
    down, body = trunk_frames(body)[0][:, :, 1], body.copy()
    for side, other in (sk.SIDES, sk.SIDES[::-1]):
        lift = dot(body[:, other.ankle] - body[:, side.ankle], down) / scales
        shin = body[:, side.ankle] - body[:, side.knee]
        held = unit(lerp(unit(shin), down, (covered * _HELD * ramp(lift, *_KICK))[:, None]))
        body[:, [side.ankle, *side.foot]] += (held * length(shin)[:, None] - shin)[:, None]
    return body
