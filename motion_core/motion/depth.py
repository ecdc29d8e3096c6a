"""Mending the depth of keypoints [T, 25, 3], which one camera only hints at. Their x and y are never changed."""

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ..body.armature import Armature
from ..common.arrays import Array, length, lerp, ramp, runs, unit
from ..common.rotations import apply, blend, dot, inverse
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.sequence import PoseSequence
from ..pose.signals import soften
from .orientation import HAND_DEPTH, trunk_frames

_MOST_LEAN = 0.45  # depth per height: the steepest tilt that is put down to the camera or the estimator
_NARROWING = 0.9  # of their width, down to which shoulders may narrow without turning
_LIMB_RADIUS = 0.08  # in torso lengths
_ON_FOREARM, _ON_HAND = np.linspace(0.4, 1, 4), np.linspace(0.12, 0.36, 3)  # shares of it, and torso lengths past it


def upright(body: Array) -> Array:
    """Take out the tilt that the torso has throughout: BlazePose leans everyone towards the camera."""
    spine = body[:, sk.MID_HIP] - body[:, sk.NECK]
    heights = np.maximum(spine[:, 1], 1e-6)
    standing = heights >= np.median(heights)
    lean = np.clip(np.median(spine[standing, 2] / heights[standing]), -_MOST_LEAN, _MOST_LEAN)
    result = body.copy()
    result[..., 2] -= body[:, [sk.MID_HIP], 2]
    result[..., 2] -= lean * (body[..., 1] - body[:, [sk.MID_HIP], 1])
    return result


def at_length(vectors: Array, lengths: Array, likely: Array | float = 0) -> Array:
    """Bones [T, 3] whose depth makes up what their picture lacks of `lengths` [T], on the side that it hints at.

    `likely` [T] is −1 where a bone in doubt should point at the camera, and 1 where away from it.
    """
    flat, hint = length(vectors[:, :2]), vectors[:, 2]
    missing = np.sqrt(np.maximum(lengths**2 - flat**2, 0)) * np.tanh(hint / (0.2 * lengths) + 1.5 * likely)
    # Near full length a pixel of noise would be a great deal of depth.
    trust = ramp(flat / lengths, 0.95, 0.7)
    return np.column_stack([vectors[:, :2], lerp(0.6 * hint, missing, trust)])


def fully_turned(body: Array, scales: Array, markers: Array) -> Array:
    """Shoulders, hips and ears that look narrow have turned, by more than an estimator's depth admits."""
    body = body.copy()
    for left, right in ((sk.L_SHOULDER, sk.R_SHOULDER), (sk.L_HIP, sk.R_HIP), (sk.L_EAR, sk.R_EAR)):
        span = body[:, left] - body[:, right]
        full = at_length(span, _NARROWING * scales * length(markers[left] - markers[right]))
        more = np.where(abs(full[:, 2]) > abs(span[:, 2]), full[:, 2] - span[:, 2], 0)
        for sign, side, joint in zip((1, -1), sk.SIDES, (left, right), strict=True):
            carried = side.arm if joint == side.shoulder else side.leg + side.foot if joint == side.hip else [joint]
            body[:, carried, 2] += sign * more[:, None] / 2
    # The nose is at right angles to the ears.
    ears, centre = unit(body[:, sk.L_EAR] - body[:, sk.R_EAR]), body[:, [sk.L_EAR, sk.R_EAR]].mean(1)
    askew = dot(body[:, sk.NOSE] - centre, ears) * ears[:, 2]
    body[:, [sk.NOSE, sk.L_EYE, sk.R_EYE], 2] -= askew[:, None]
    return body


def clear_of_trunk(body: Array, scales: Array, armature: Armature) -> Array:
    """[T, 25]: the depth to add so that elbows and hands pass before or behind the trunk and not through it."""
    pelvis, chest = trunk_frames(body)
    to_bind, shifts = inverse(blend(pelvis, chest, 0.5)), np.zeros(body.shape[:2])
    sight = to_bind[:, :, 2]

    def shift(points: Array, radius: float, sign: int) -> Array:
        local = apply(to_bind, points - body[:, sk.MID_HIP]) / scales[:, None] + armature.markers[sk.MID_HIP]
        levels, *sizes = armature.girths.T
        half_width, front, back = (np.interp(local[:, 1], levels, each, 0, 0) for each in sizes)
        radii = np.stack([half_width, (back - front) / 2], 1) + radius
        # In units of the trunk's ellipse, the line of sight crosses the unit circle at `middle` ± `half`.
        place = np.stack([local[:, 0], local[:, 2] - (front + back) / 2], 1) / radii
        step = sight[:, [0, 2]] / radii
        speed = np.maximum(dot(step, step), 1e-3)
        middle = -dot(place, step) / speed
        half = np.sqrt(np.maximum(middle**2 + (1 - dot(place, place)) / speed, 0))
        # In doubt, an arm is on the side that the person faces, and on that of its own shoulder.
        side = np.where(middle + half * (0.6 * sight[:, 2] - 1.3 * sign * sight[:, 0]) > 0, -1, 1)
        inside = (abs(middle) < half) & (half_width > 0)
        return np.asarray(inside * (middle + side * half).clip(-0.9, 0.9) * scales)

    for side, sign in zip(sk.SIDES, (1, -1), strict=True):
        elbow, wrist = body[:, side.elbow], body[:, side.wrist]
        along = np.stack([shift(lerp(elbow, wrist, share), _LIMB_RADIUS, sign) for share in (0.6, 1, 1.35)])
        shifts[:, side.wrist] = np.take_along_axis(along, abs(along).argmax(0)[None], 0)[0]
        shifts[:, side.elbow] = shift(elbow, 0.5 * _LIMB_RADIUS, sign)
    return shifts


def over_forearms(body: Array, scales: Array, poses: PoseSequence) -> Array:
    """[T, 25]: the depth to add so that one forearm and hand pass before the other, and not through it."""
    left, right = (_along_arm(body, scales, side) for side in sk.SIDES)
    steps = left[:, :, None] - right[:, None]  # [T, N, N, 3]
    collides = ramp(length(steps).min((1, 2)), 3 * _LIMB_RADIUS, 2.2 * _LIMB_RADIUS)
    overlaps = ramp(length(steps[..., :2]), 2.6 * _LIMB_RADIUS, 1.9 * _LIMB_RADIUS)
    leverage = np.append(_ON_FOREARM, 1 + _ON_HAND)  # how far each place moves with the wrist
    forward = [
        (overlaps * (sign * steps[..., 2] + 2.6 * _LIMB_RADIUS) / each).max((1, 2)).clip(0, 0.7)
        for sign, each in ((1, leverage[:, None]), (-1, leverage))
    ]
    # The one that has less far to go does, for as long as they touch.
    is_left, window = np.zeros(len(body), bool), 2 * round(0.1 * poses.rate) + 1
    further_on_left = collides * (forward[0] - forward[1])
    for start, end in runs(maximum_filter1d(collides, window) > 0):
        is_left[start:end] = further_on_left[start:end].sum() <= 0
    shifts = np.zeros(body.shape[:2])
    for side, own, goes in zip(sk.SIDES, forward, (is_left, ~is_left), strict=True):
        shifts[:, side.wrist] = -collides * goes * own * scales
    # A hand crosses the other arm within a few frames, which smoothing alone would wipe out.
    return soften(minimum_filter1d(shifts, window, 0), 0.05, poses.rate, shots(poses))


def _along_arm(body: Array, scales: Array, side: sk.Side) -> Array:
    """[T, N, 3]: places on a forearm and its hand, in the template's units."""
    elbow, wrist = (body[:, None, joint] / scales[:, None, None] for joint in (side.elbow, side.wrist))
    hand = unit((wrist - elbow) * (1, 1, HAND_DEPTH))
    return np.concatenate([lerp(elbow, wrist, _ON_FOREARM[:, None]), wrist + hand * _ON_HAND[:, None]], 1)
