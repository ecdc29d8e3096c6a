"""Mending the depth of keypoints [T, 25, 3], which one camera only hints at."""

import numpy as np

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.rotations import dot
from ..pose import skeleton as sk
from ..pose.signals import cheapest_path
from .shrugging import shrugs

_MOST_LEAN = 0.45  # depth per height: the steepest tilt that is put down to the camera or the estimator
_SHORTEST = 0.8  # of a forearm's length
_INWARD = 0.7  # the share by which a step towards the body costs more, and one away from it less
_FLIP = 0.3  # seconds of a wrong depth that are as bad as jumping from one side to the other
_SQUAT_LEAN = 0.55  # depth per height, of the trunk in a deep squat
_SQUATTING = (0.9, 0.2)  # how far the thighs point down, between which it comes to lean so
_KNEES_OVER_TOES = (0.1, 0.35)  # from the ankles forward, in the template's units; on a chair they are not
_HIDDEN_HIPS = 0.25  # of the lean that an estimator misses: it also finds the hips behind the belly too high
_HIPS = [sk.MID_HIP, sk.L_HIP, sk.R_HIP]
_ABOVE_HIPS = [sk.NECK, *sk.HEAD, *sk.LEFT.arm, *sk.RIGHT.arm]
_NARROWING = 0.9  # of their width, down to which shoulders may narrow without turning
_CLOSING_IN = 0.17  # the share by which raised arms narrow them further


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


def balanced(body: Array, scales: Array) -> Array:
    """Someone who squats leans forward, to stay over their feet. From the front, keypoints do not show that."""
    hips, knees, ankles = (body[:, joints] for joints in zip(*(side.leg for side in sk.SIDES), strict=True))
    across, spine = unit(hips[:, 0] - hips[:, 1]), body[:, sk.NECK] - body[:, sk.MID_HIP]
    forward = -across[:, :1]  # its depth
    is_low = ramp(unit(knees - hips)[..., 1].max(1), *_SQUATTING)
    is_on_feet = ramp((forward * (knees - ankles)[..., 2]).min(1) / scales, *_KNEES_OVER_TOES)
    wanted = _SQUAT_LEAN * -spine[:, 1] * abs(forward[:, 0])
    lack = is_low * is_on_feet * (wanted - np.sign(forward[:, 0]) * spine[:, 2]).clip(0)
    body = body.copy()
    body[:, _ABOVE_HIPS, 2] += np.sign(forward) * lack[:, None]
    body[:, _HIPS, 1] += _HIDDEN_HIPS * lack[:, None]
    return body


def at_length(vectors: Array, lengths: Array, likely: Array | float = 0) -> Array:
    """Bones [T, 3] whose depth makes up what their picture lacks of `lengths` [T], on the side that it hints at.

    `likely` [T] is −1 where a bone in doubt should point at the camera, and 1 where away from it.
    """
    flat, hint = length(vectors[:, :2]), vectors[:, 2]
    missing = np.sqrt(np.maximum(lengths**2 - flat**2, 0)) * np.tanh(hint / (0.2 * lengths) + 1.5 * likely)
    # Near full length a pixel of noise would be a great deal of depth.
    trust = ramp(flat / lengths, 0.95, 0.7)
    return np.column_stack([vectors[:, :2], lerp(0.6 * hint, missing, trust)])


def forearms_at_length(body: Array, scales: Array, markers: Array, rate: float) -> Array:
    """[T, 25] of depth to add. An arm that is moved clear of the body must not fold up its forearm."""
    shifts = np.zeros(body.shape[:2])
    for side in sk.SIDES:
        bone = (body[:, side.wrist] - body[:, side.elbow]) / scales[:, None]
        least = _SHORTEST * length(markers[side.wrist] - markers[side.elbow])
        missing = np.sqrt(np.maximum(least**2 - length(bone[:, :2]) ** 2, 0))
        options = np.stack([np.minimum(bone[:, 2], -missing), np.maximum(bone[:, 2], missing)], 1) - bone[:, 2:]
        # Going back towards the body counts for more than going away from it.
        outward = np.tanh(body[:, side.wrist, 2:] / scales[:, None] / least)
        costs = abs(options) - _INWARD * outward * options
        chosen = cheapest_path(costs, _FLIP * rate * missing)
        shifts[:, side.wrist] = scales * options[np.arange(len(body)), chosen]
    return shifts


def fully_turned(body: Array, scales: Array, markers: Array) -> Array:
    """Shoulders, hips and ears that look narrow have turned, by more than an estimator's depth admits."""
    body = body.copy()
    raised = shrugs(body, unit(body[:, sk.MID_HIP] - body[:, sk.NECK])).mean(0)
    for left, share in ((sk.L_SHOULDER, 1 - _CLOSING_IN * raised), (sk.L_HIP, 1), (sk.L_EAR, 1)):
        right = sk.MIRROR[left]
        span = body[:, left] - body[:, right]
        full = at_length(span, _NARROWING * share * scales * length(markers[left] - markers[right]))
        more = np.where(abs(full[:, 2]) > abs(span[:, 2]), full[:, 2] - span[:, 2], 0)
        for sign, side, joint in zip((1, -1), sk.SIDES, (left, right), strict=True):
            carried = side.arm if joint == side.shoulder else side.leg + side.foot if joint == side.hip else [joint]
            body[:, carried, 2] += sign * more[:, None] / 2
    # The nose is at right angles to the ears.
    ears, centre = unit(body[:, sk.L_EAR] - body[:, sk.R_EAR]), body[:, [sk.L_EAR, sk.R_EAR]].mean(1)
    askew = dot(body[:, sk.NOSE] - centre, ears) * ears[:, 2]
    body[:, [sk.NOSE, sk.L_EYE, sk.R_EYE], 2] -= askew[:, None]
    return body
