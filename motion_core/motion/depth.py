"""Mending the depth of keypoints [T, 25, 3], which one camera only hints at. Their x and y are never changed."""

import numpy as np

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.rotations import dot
from ..pose import skeleton as sk

_MOST_LEAN = 0.45  # depth per height: the steepest tilt that is put down to the camera or the estimator
_NARROWING = 0.9  # of their width, down to which shoulders may narrow without turning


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
