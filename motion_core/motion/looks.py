"""Which way a head is turned, from its face's points. The body's five points on it miss that by up to 20°."""

from typing import NamedTuple

import numpy as np

from ..body.bones import CHEST, HEAD
from ..body.template import load_template
from ..common.arrays import Array, length, ramp
from ..common.rotations import dot, from_vector, inverse, to_vector
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.estimators import face
from ..pose.sequence import PoseSequence
from ..pose.signals import soften
from .orientation import head_frame

# In OpenPose's numbering of a face: the temples, the nose and the eyes' corners, which no expression moves.
_RIGID = [0, 1, 2, 14, 15, 16, 27, 28, 29, 30, 31, 33, 35, 36, 39, 42, 45]
_TURNED = (0.75, 0.55)  # cosines of a turn from the camera, between which the face model comes to miss it
_DISAGREEMENT = (0.55, 0.85)  # radians against the body's points, between which it comes to be wrong
_BOWED, _HELD = (0.16, 0.24), 0.7  # radians, between which a head comes to be so; and the share of a rise that is lost
_EASING = 0.08  # seconds


class Looks(NamedTuple):
    turns: Array  # [T, 3, 3]: from the head that the body's keypoints give, to the face's
    trust: Array  # [T]: how much of the way that is

    def part(self, frames: slice) -> Looks:
        return Looks(self.turns[frames], self.trust[frames])


def kept_bowed(rotations: Array, photo: Array) -> Array:
    """The head [T, 3, 3] of `rotations` [T, B, 3, 3], which hardly rises if it is bowed in the `photo` [B, 3, 3].

    Such a photo has lowered lids and nothing under the nose or the jaw, so level it looks like someone else.
    """
    bows, photo_bow = _bow(rotations), _bow(photo)
    held = _HELD * ramp(photo_bow, *_BOWED) * (photo_bow - bows).clip(0)
    return np.asarray(rotations[:, HEAD] @ from_vector(held[:, None] * (1, 0, 0)))


def _bow(rotations: Array) -> Array:
    """Against the chest."""
    return np.asarray(np.arcsin(dot(-rotations[..., HEAD, :, 2], rotations[..., CHEST, :, 1]).clip(-1, 1)))


def looks_of(poses: PoseSequence, keypoints: Array) -> Looks:
    """`keypoints` [T, 25, 3] are the body's, complete."""
    model = load_template().landmarks[0, face.OPENPOSE][_RIGID]
    # The face's points are flat, so they give the first two rows of a rotation.
    rows = (np.linalg.pinv(model - model.mean(0)) @ poses.points[:, sk.FACE][:, _RIGID, :2]).swapaxes(1, 2)
    left, _, right = np.linalg.svd(rows.astype(np.float64), full_matrices=False)
    rows = left @ right
    found = np.concatenate([rows, np.cross(rows[:, :1], rows[:, 1:])], 1)
    head = head_frame(keypoints)
    steps = to_vector(found @ inverse(head))
    weight = poses.seen[:, sk.FACE][:, _RIGID].all(1) * ramp(length(steps), *_DISAGREEMENT[::-1])
    weight = weight * ramp(np.minimum(found[:, 2, 2], head[:, 2, 2] + 0.2), *_TURNED[::-1])
    steps, trust = (soften(each, _EASING, poses.rate, shots(poses)) for each in (weight[:, None] * steps, weight))
    return Looks(from_vector(steps), trust)
