"""Where a pose's 25 keypoints sit on the body, and which bone carries each."""

import numpy as np

from ..common.arrays import Array
from ..pose import skeleton as sk
from ..pose.estimators import face
from . import bones

CARRIERS = np.full(sk.BODY_POINTS, bones.HEAD)
CARRIERS[[sk.NECK, sk.MID_HIP, sk.L_HIP, sk.R_HIP]] = bones.CHEST, bones.HIPS, bones.HIPS, bones.HIPS
for _side in bones.SIDES:
    CARRIERS[_side.joints.arm] = _side.clavicle, _side.upper_arm, _side.forearm
    CARRIERS[_side.joints.leg[1:]] = _side.thigh, _side.shin
    CARRIERS[_side.joints.foot] = _side.foot

# BlazePose's points against the left side's joints, in the template's units.
_SHOULDER, _HIP = np.array([-0.03, -0.04, 0]), np.array([-0.03, 0.03, 0])
_FINGERTIP = 0.8  # of the bone before the last
_TOE, _HEEL = np.array([0, 0.16, -0.4]), np.array([0, 0.12, 0.08])


def usual_markers(joints: Array, landmarks: Array) -> Array:
    """[..., 25, 3] for bind-pose joints [..., B, 3] and face landmarks [..., 468, 3]."""
    markers = np.zeros((*joints.shape[:-2], sk.BODY_POINTS, 3))
    for side in bones.SIDES:
        mirror, points = np.array([side.sign, 1, 1]), side.joints
        markers[..., points.arm, :] = joints[..., [side.upper_arm, side.forearm, side.hand], :]
        markers[..., points.leg, :] = joints[..., [side.thigh, side.shin, side.foot], :]
        markers[..., points.foot, :] = joints[..., [side.foot], :] + np.array([_TOE, _TOE, _HEEL]) * mirror
        markers[..., [points.shoulder, points.hip], :] += np.array([_SHOULDER, _HIP]) * mirror
    markers[..., [sk.NOSE, sk.L_EAR, sk.R_EAR], :] = landmarks[..., [face.NOSE_TIP, face.LEFT_EAR, face.RIGHT_EAR], :]
    markers[..., [sk.L_EYE, sk.R_EYE], :] = landmarks[..., [face.LEFT_EYE, face.RIGHT_EYE], :].mean(-2)
    markers[..., sk.NECK, :] = markers[..., [sk.L_SHOULDER, sk.R_SHOULDER], :].mean(-2)
    markers[..., sk.MID_HIP, :] = markers[..., [sk.L_HIP, sk.R_HIP], :].mean(-2)
    return markers


def hand_markers(joints: Array, side: bones.Side) -> tuple[Array, list[int]]:
    """[..., 21, 3] in the order of a hand's keypoints, and the bones that carry them."""
    fingers = joints[..., side.fingers, :].reshape(*joints.shape[:-2], 5, 3, 3)
    tips = fingers[..., 2:, :] + _FINGERTIP * (fingers[..., 2:, :] - fingers[..., 1:2, :])
    markers = np.concatenate([fingers, tips], -2).reshape(*joints.shape[:-2], 20, 3)
    carriers = [bone for first in side.fingers[::3] for bone in (side.hand, first, first + 1, first + 2)]
    return np.concatenate([joints[..., [side.hand], :], markers], -2), [side.hand, *carriers]
