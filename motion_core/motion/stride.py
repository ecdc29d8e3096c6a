"""Keeping the knees within what a skirt allows."""

import numpy as np

from ..common.arrays import Array, unit
from ..common.rotations import dot
from ..pose import skeleton as sk
from .orientation import trunk_frames

_YIELD = 0.25  # the share of a wider spread that the cloth still gives


def within_skirt(body: Array, stride: Array) -> Array:
    """Keypoints [T, 25, 3] whose bent knees point forward where they are more than `stride` [T] apart sideways.

    Each knee swings about the line from its hip to its ankle, so those stay where they are.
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
        further = np.sqrt(out**2 + on**2 - (out - inward) ** 2) - abs(on)
        body[:, side.knee] += further[:, None] * ahead - inward[:, None] * outward
    return body
