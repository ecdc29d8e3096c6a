"""What the thickness of the legs, and a skirt, leave of a motion's keypoints [T, 25, 3]."""

import numpy as np

from ..body.armature import Armature
from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.rotations import dot
from ..pose import skeleton as sk
from .orientation import trunk_frames

_YIELD = 0.25  # the share of a wider spread that the cloth still gives
_SEATED_STRIDE = 0.7  # between the knees, in the template's units
_SITTING = (0.85, 0.3)  # how far the thighs point down
_KICK = (0.1, 1.2)  # heights of one ankle over the other, between which a long skirt comes to hold it down
_HELD = 0.6  # the share of the way to hanging straight
_UNCROSSED = (-0.02, 0.15)  # from the right knee to the left, in the template's units
_THICKEST = 0.135  # half the width of a knee; the rest is cloth, which gives
_DEPTH_TRUST = 0.4


def within_skirt(body: Array, scales: Array, armature: Armature) -> Array:
    if np.isinf(armature.stride):
        return body
    # A long skirt has less to spare between the knees once it goes over them.
    thighs = unit(body[:, [sk.L_KNEE, sk.R_KNEE]] - body[:, [sk.L_HIP, sk.R_HIP]])
    sitting = ramp(dot(thighs, trunk_frames(body)[0][:, None, :, 1]).max(1), *_SITTING)
    stride = lerp(armature.stride, min(armature.stride, _SEATED_STRIDE), armature.covered_shins * sitting)
    return _shins_held(_knees_forward(body, stride * scales), scales, armature.covered_shins)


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


def knees_apart(body: Array, scales: Array, armature: Armature) -> Array:
    """A slim driver's knees come closer than thicker ones can. Legs that cross are left to their depth."""
    across = unit(body[:, sk.L_HIP] - body[:, sk.R_HIP])
    gap = (body[:, sk.L_KNEE] - body[:, sk.R_KNEE]) / scales[:, None]
    lack = (2 * min(armature.knee_radius, _THICKEST) - length(gap * (1, 1, _DEPTH_TRUST))).clip(0)
    lack *= ramp(dot(gap, across), *_UNCROSSED)
    body, step = body.copy(), (lack * scales / 2)[:, None] * across
    body[:, sk.L_KNEE] += step
    body[:, sk.R_KNEE] -= step
    return body
