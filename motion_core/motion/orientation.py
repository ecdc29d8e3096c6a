"""Bone rotations from keypoints, in closed form. All are in the camera's frame and against the bind pose."""

import numpy as np

from ..body import bones
from ..body.template import bone_axes
from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.rotations import apply, blend, dot, frame, from_vector, inverse, swing, to_vector
from ..pose import skeleton as sk

HAND_DEPTH = 0.6
"""The share of its forearm's slope in depth that a hand keeps."""

_FORWARD = np.array([0.0, 0, -1])
_UNTURNED = np.eye(3)
_HEAD_RANGE = np.radians(80)  # against the chest
_MORE_TILT, _PUSHED_TILT = 0.5, 0.6  # shares of the hips' tilt, and of the bend between the trunk and the thighs
_MOST_PUSH, _ONE_FOOT = 0.25, (0.6, 0.3)  # a sine; and torso lengths by which one foot is lifted
_CHEST_TILT = 0.7  # of the line of the shoulders, the rest of whose tilt is a shrug
_FOOT_RANGE = np.radians(48)  # against the shin
_PRONATION = np.radians(45)  # of a hand at ease, from thumb forward towards its back forward
_BAG_SWING = 0.3  # the tangent of its angle beside a raised forearm
_TOE_DIP = np.radians(8)  # of the line from the heel to the toe, in a flat foot
_ON_TIPTOE = np.radians([38, 14])  # the slope of a foot that has left the floor, and of one that has not
_STEEPEST, _HEEL_LIFT = np.radians(52), 0.15  # of a foot on its toes; and torso lengths in which it nearly gets there
_STEEPER = (0.03, 0.18)  # sines against the other foot, between which a higher one is not just further back
_INTO_FLOOR = np.array([0, np.cos(0.2), np.sin(0.2)])  # a camera looks down on the feet
_NOSE_DIP = np.radians(12)  # of the line from the ears to the nose, in a level head


def orient(body: Array, bind_joints: Array, looks: Array = _UNTURNED) -> Array:
    """Keypoints [T, 25, 3] -> [T, B, 3, 3]. `looks` [T, 3, 3] turn the head further."""
    rotations, axes = np.empty((len(body), bones.COUNT, 3, 3)), bone_axes(bind_joints)
    pelvis, chest = trunk_frames(body)
    for bone, share in ((bones.HIPS, 0), (bones.SPINE, 0.3), (bones.SPINE1, 0.7), (bones.CHEST, 1)):
        rotations[:, bone] = blend(pelvis, chest, share)
    rotations[:, bones.HEAD] = _limited(looks @ head_frame(body), chest, _HEAD_RANGE)
    rotations[:, bones.NECK] = blend(chest, rotations[:, bones.HEAD], 0.5)
    for side in bones.SIDES:
        _orient_arm(rotations, body, axes, side)
        _orient_leg(rotations, body, axes, side)
    return rotations


def resting_hand(body: Array, bind_joints: Array, side: bones.Side) -> Array:
    """[T, 3, 3]: that one bone of `orient`."""
    return _arm(body, trunk_frames(body)[1], bone_axes(bind_joints), side)[2]


def trunk_frames(body: Array) -> tuple[Array, Array]:
    """The pelvis and the chest, [T, 3, 3] each. Hips are found less surely than shoulders, so they borrow."""
    down = unit(body[:, sk.MID_HIP] - body[:, sk.NECK])
    hips = unit(body[:, sk.L_HIP] - body[:, sk.R_HIP])
    shoulders = unit(body[:, sk.L_SHOULDER] - body[:, sk.R_SHOULDER])
    pelvis_lean = dot(down, hips) + _hidden_tilt(body, down, hips)
    chest_lean = _CHEST_TILT * dot(down, shoulders)
    return (
        frame(hips + 0.6 * shoulders, down - pelvis_lean[:, None] * hips),
        frame(shoulders + 0.3 * hips, down - chest_lean[:, None] * shoulders),
    )


def _hidden_tilt(body: Array, down: Array, hips: Array) -> Array:
    """[T]: estimators find the hips too level. Over two planted feet, the hip that is pushed out is also raised."""
    thighs = unit(body[:, [sk.L_KNEE, sk.R_KNEE]].mean(1) - body[:, sk.MID_HIP])
    is_standing = ramp(sum(_raised(body, side) for side in bones.SIDES), *_ONE_FOOT) * ramp(dot(thighs, down), 0.5, 0.8)
    pushed_out = _MOST_PUSH * np.tanh(dot(thighs - down, hips) / _MOST_PUSH)
    seen = dot(lerp(down, thighs, is_standing[:, None] / 2), hips)
    return np.asarray(_MORE_TILT * seen + _PUSHED_TILT * is_standing * pushed_out)


def head_frame(body: Array) -> Array:
    forward = body[:, sk.NOSE] - body[:, [sk.L_EAR, sk.R_EAR]].mean(1)
    across = body[:, sk.L_EAR] - body[:, sk.R_EAR] + body[:, sk.L_EYE] - body[:, sk.R_EYE]
    return np.asarray(_facing(across, forward) @ from_vector(np.array([-_NOSE_DIP, 0, 0])))


def _facing(across: Array, forward: Array) -> Array:
    """The rotation that takes −z exactly to `forward`."""
    down = np.cross(across, forward)
    return frame(np.cross(forward, down), down)


def _limited(rotations: Array, parents: Array, most: float) -> Array:
    angles = length(to_vector(inverse(parents) @ rotations))
    return blend(parents, rotations, np.minimum(1, most / np.maximum(angles, 1e-9)))


def _swung(parents: Array, axis: Array, middle: Array, direction: Array) -> Array:
    """A limb from `axis` to `direction` [T, 3] by way of the `middle` of its range, so that no pose is singular."""
    return np.asarray(parents @ swing(middle, apply(inverse(parents), direction)) @ swing(axis, middle))


def _arm(body: Array, chest: Array, axes: Array, side: bones.Side) -> tuple[Array, Array, Array]:
    """The upper arm, the forearm and a hand at rest."""
    shoulder, elbow, wrist = body[:, side.joints.arm].swapaxes(0, 1)
    axis, lower = axes[side.upper_arm], unit(wrist - elbow)
    upper = _swung(chest, axis, np.array([side.sign, 0.45, -0.35]), elbow - shoulder)
    # An elbow bends forward only, so a forearm that goes sideways has twisted the arm.
    forearm = _swung(upper, axis, _FORWARD, lower)
    twist = 1.5 * dot(apply(inverse(upper), lower), np.cross(axis, _FORWARD))
    pronation = np.full(len(body), side.sign * _PRONATION)

    def about_itself(angles: Array) -> Array:
        return from_vector(angles[:, None] * axis)

    # A hand that points at the camera is hard to read, and its depth is only a guess.
    hand = swing(lower, lower * (1, 1, HAND_DEPTH)) @ forearm @ about_itself(pronation)
    # Cloth twists less than the bone within it, which also keeps the photo's side of a sleeve in view.
    return upper @ about_itself(0.3 * twist), forearm @ about_itself(0.6 * pronation - 0.35 * twist), hand


def _orient_arm(rotations: Array, body: Array, axes: Array, side: bones.Side) -> None:
    rotations[:, side.clavicle] = rotations[:, bones.CHEST]
    rotations[:, side.upper_arm], rotations[:, side.forearm], hand = _arm(body, rotations[:, bones.CHEST], axes, side)
    rotations[:, [side.hand, *side.fingers]] = hand[:, None]
    # A bag hangs plumb, unless the forearm is under it.
    across, lower = rotations[:, bones.HIPS, :, 0], unit(body[:, side.joints.wrist] - body[:, side.joints.elbow])
    aside = side.sign * _BAG_SWING * ramp(-lower[:, 1:2], 0.3, 0.9) * across
    rotations[:, side.hold] = frame(across, unit(np.array([0.0, 1, 0]) + aside))


def _raised(body: Array, side: bones.Side) -> Array:
    """[T]: an ankle's height over the lower one, in torso lengths."""
    lower = body[:, [sk.L_ANKLE, sk.R_ANKLE], 1].max(1)
    return np.asarray((lower - body[:, side.joints.ankle, 1]) / length(body[:, sk.MID_HIP] - body[:, sk.NECK]))


def _toe_dip(foot: Array) -> Array:
    return np.asarray(np.arcsin(np.clip(-foot[:, :, 2] @ _INTO_FLOOR, -1, 1)))


def _planted(foot: Array, body: Array, side: bones.Side) -> Array:
    """A foot [T, 3, 3] that is low and nearly flat lies flat. Its keypoints are too close together to say so."""
    turn = to_vector(swing(foot[:, :, 1], _INTO_FLOOR))
    share = ramp(_raised(body, side), 0.4, 0.15) * ramp(_toe_dip(foot), *_ON_TIPTOE) * ramp(length(turn), 1.0, 0.6)
    return np.asarray(from_vector(share[:, None] * turn) @ foot)


def _on_toes(foot: Array, body: Array, side: bones.Side) -> Array:
    """A foot [T, 3, 3] whose heel is lifted reaches for the floor. From the front its keypoints hardly show that."""
    slopes = {each: unit(body[:, each.toe] - body[:, each.heel])[:, 1] for each in sk.SIDES}
    is_steeper = ramp(slopes[side.joints] - np.minimum(*slopes.values()), *_STEEPER)
    lack = (_STEEPEST * np.tanh(_raised(body, side) / _HEEL_LIFT) - _toe_dip(foot)).clip(0)
    is_end_on = ramp(abs(foot[:, 0, 0]), 0.3, 0.7)
    return np.asarray(foot @ from_vector(np.outer(is_steeper * is_end_on * lack, (1, 0, 0))))


def _orient_leg(rotations: Array, body: Array, axes: Array, side: bones.Side) -> None:
    hip, knee, ankle = body[:, side.joints.leg].swapaxes(0, 1)
    thigh = _swung(rotations[:, bones.HIPS], axes[side.thigh], np.array([0.15 * side.sign, 1, -0.3]), knee - hip)
    shin = _swung(thigh, axes[side.shin], np.array([0, 1, 0.5]), ankle - knee)
    forward = unit(body[:, side.joints.toe] - body[:, side.joints.heel]) + 0.25 * apply(shin, _FORWARD) * (1, 0, 1)
    sole = unit(ankle - knee) + np.array([0, 0.8, 0])  # a foot stays flatter than its shin leans
    foot = _limited(
        _facing(np.cross(forward, sole), forward) @ from_vector(np.array([-_TOE_DIP, 0, 0])), shin, _FOOT_RANGE
    )
    foot = _on_toes(_planted(foot, body, side), body, side)
    twist = dot(to_vector(inverse(shin) @ foot), axes[side.shin])[:, None]
    rotations[:, side.thigh] = thigh @ from_vector(0.25 * twist * axes[side.thigh])
    rotations[:, side.shin] = shin @ from_vector(0.5 * twist * axes[side.shin])
    rotations[:, [side.foot, side.toes]] = foot[:, None]
