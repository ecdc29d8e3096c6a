"""Finding the cuts in a motion: the places where the whole body jumps."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from ..common.arrays import Array, length, runs
from . import skeleton as sk
from .sequence import PoseSequence


def joint_shift(first: PoseSequence, second: PoseSequence, joints: list[int], twins: list[int] | None = None) -> Array:
    """[T]: the mean distance in pixels between `joints` of the first and `twins` (or the same) of the second."""
    twins = twins or joints
    both = first.seen[:, joints] & second.seen[:, twins]
    distance = length(first.points[:, joints, :2] - second.points[:, twins, :2])
    return np.asarray((distance * both).sum(1) / np.maximum(both.sum(1), 1))


def cuts(poses: PoseSequence) -> list[int]:
    """The frames that begin a new shot."""
    frames = np.flatnonzero(poses.present)
    if len(frames) < 2:
        return []
    before, after = poses[frames[:-1]], poses[frames[1:]]
    sizes = np.minimum(before.body_sizes(), after.body_sizes())
    # The torso shows a change of camera, the limbs an edit in the same place.
    jump = joint_shift(before, after, [sk.NECK, sk.NOSE, *sk.LIMB_JOINTS]) / sizes
    steps = np.diff(frames)
    usual = median_filter(jump / steps, 7, mode="mirror") if len(jump) > 2 else np.zeros(len(jump))
    allowed = 0.25 + steps * (2 * usual + 2 / float(poses.rate))
    return [int(frame) for frame in frames[1:][jump > allowed]]


def split_at(starts: list[int], count: int) -> list[slice]:
    return [slice(start, end) for start, end in pairwise([0, *starts, count])]


def shots(poses: PoseSequence) -> list[slice]:
    """The stretches in which the person is present and moves continuously."""
    present = poses.present
    return [
        slice(shot.start + start, shot.start + end)
        for shot in split_at(cuts(poses), len(poses))
        for start, end in runs(present[shot])
    ]
