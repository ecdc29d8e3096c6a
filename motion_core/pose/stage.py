"""A camera for motion that exists only in 3D."""

from fractions import Fraction

import numpy as np
from scipy.spatial.transform import Rotation

from ..common.arrays import Array
from . import skeleton as sk
from .sequence import PoseSequence

_TORSO_PIXELS = 180
_MARGIN = 0.8  # torso lengths


def filmed(body: Array, rate: Fraction, camera_angle: float) -> PoseSequence:
    """Joints [T, 25, 3] in torso lengths, on a canvas that holds the whole motion.

    The camera stands `camera_angle` degrees from the front that the body shows in its first second.
    """
    opening = body[: max(1, round(rate))]
    x, _, z = np.median(opening[:, sk.L_HIP] - opening[:, sk.R_HIP], 0)
    turn = Rotation.from_euler("y", np.arctan2(z, x) + np.radians(camera_angle)).as_matrix()
    body = body @ turn.T
    body = (body - body.min((0, 1)) + _MARGIN) * _TORSO_PIXELS
    body[..., 2] -= body[:, [sk.MID_HIP], 2]
    width, height = (2 * int((extent + _MARGIN * _TORSO_PIXELS) / 2) for extent in body.max((0, 1))[:2])
    return PoseSequence.of_body(body, (width, height), rate)
