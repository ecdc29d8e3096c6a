"""How nearly each part of a body is in the photo's pose. There the photo is drawn as it is, with all of its outline."""

from typing import NamedTuple

import numpy as np

from ..body import bones
from ..body.armature import Armature
from ..common.arrays import Array, length, ramp
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.sequence import PoseSequence
from ..pose.signals import soften

# In the template's units: the distances from their places of a part's furthest joint, and of a hand's fingers.
_SAME_POSE, _SAME_HAND = (0.13, 0.05), (0.27, 0.14)
_DEPTH_TRUST = 0.15
_STEADY = 0.1  # seconds
_TRUNK = [sk.L_SHOULDER, sk.R_SHOULDER, sk.L_HIP, sk.R_HIP]
_LEGS = [joint for side in sk.SIDES for joint in side.leg + side.foot]
_HEAD = [sk.NOSE, sk.L_EAR, sk.R_EAR, sk.L_SHOULDER, sk.R_SHOULDER]
_STRICTNESS = (1, 0.62, 2.5, 1, 1)  # the points on resting feet drift further, and a face shows a slighter change
_PARTS = (_TRUNK, _LEGS, _HEAD, *([*_TRUNK, side.elbow, side.wrist] for side in sk.SIDES))
_LAST_JOINTS = [3, 7, 11, 15, 19]  # of the fingers, among a hand's points


class Likeness(NamedTuple):
    """Each is 1 in the photo's pose, and fades to 0."""

    trunk: float
    legs: float
    head: float
    left_arm: float
    right_arm: float

    @property
    def overlying(self) -> Array:
        """[3]: of the parts that may lie on others."""
        return np.array([self.head, self.left_arm, self.right_arm], np.float32)


def likenesses(armature: Armature, poses: PoseSequence, steps: Array, scales: Array) -> Array:
    """[T, 5] as in `Likeness`. `steps` [T, 25, 3] lead from the photo's keypoints, in the template's units."""
    found = np.empty((len(steps), len(_PARTS)))
    for index, joints in enumerate(_PARTS):
        offsets = steps[:, joints] - steps[:, joints].mean(1, keepdims=True)
        found[:, index] = ramp(_STRICTNESS[index] * length(offsets * (1, 1, _DEPTH_TRUST)).max(1), *_SAME_POSE)
    found[:, -2:] *= np.column_stack([_same_hand(armature, poses, scales, side) for side in bones.SIDES])
    # A pose that only passes through the photo's would flash.
    return np.asarray(soften(found, _STEADY, poses.rate, shots(poses)) ** 2)


def _same_hand(armature: Armature, poses: PoseSequence, scales: Array, side: bones.Side) -> Array:
    """[T]: 1 also where the hand is not seen."""
    photo, points = armature.posture, poses.points[:, side.joints.hand, :2]
    then = (photo.joints[side.fingers[2::3], :2] - photo.joints[side.hand, :2]) / photo.scale
    now = (points[:, _LAST_JOINTS] - points[:, :1]) / scales[:, None, None]
    is_seen = poses.seen[:, side.joints.hand][:, [0, *_LAST_JOINTS]].all(1)
    return np.where(is_seen, ramp(length(now - then).mean(1), *_SAME_HAND), 1)


def at_photo_depth(steps: Array, likeness: Array) -> Array:
    """[T, 25] to add to the depth of the limbs' `steps`. Where a part is the photo's, the rest is noise."""
    shifts = np.zeros(steps.shape[:2])
    shifts[:, _LEGS] = -likeness[:, 1:2] * steps[:, _LEGS, 2]
    for side, own in zip(sk.SIDES, likeness[:, -2:].T, strict=True):
        shifts[:, side.arm[1:]] = -own[:, None] * (steps[:, side.arm[1:], 2] - steps[:, [side.shoulder], 2])
    return shifts
