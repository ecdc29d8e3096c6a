"""Raised arms lift the shoulders, and the neck's keypoint with them, but not the chest."""

import numpy as np

from ..common.arrays import Array, ramp, unit
from ..common.rotations import dot
from ..pose import skeleton as sk

SHRUG = 0.15
"""How far an arm that is overhead lifts its shoulder, in torso lengths."""
SEEN_SHRUG = 0.7
"""The share of that which shows in the keypoints."""

_RISES = (-0.5, 1)  # how far an arm points up, between which it comes to do so


def shrugs(body: Array, down: Array) -> Array:
    """[2, ...] in 0–1, on the left and the right, for keypoints [..., 25, 3] whose chest is `down` [..., 3]."""
    arms = unit(np.stack([body[..., side.elbow, :] - body[..., side.shoulder, :] for side in sk.SIDES]))
    return ramp(dot(arms, -down), *_RISES)


def unshrugged(body: Array) -> Array:
    """Keypoints [..., 25, 3] whose neck and arms are as low as they would be if the arms hung."""
    spine = body[..., sk.MID_HIP, :] - body[..., sk.NECK, :]
    gain = SHRUG * SEEN_SHRUG * shrugs(body, unit(spine)).mean(0)
    body = body.copy()
    body[..., [sk.NECK, *sk.LEFT.arm, *sk.RIGHT.arm], :] += (spine * (gain / (1 + gain))[..., None])[..., None, :]
    return body
