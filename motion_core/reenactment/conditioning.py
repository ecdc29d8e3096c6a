"""A pose as the networks see it: 11 planes of bones, and 44 of their velocity and acceleration."""

from itertools import pairwise

import numpy as np

from ..common.arrays import Array, Size, length
from ..pose import skeleton as sk
from ..pose.cuts import cuts
from ..pose.drawing import FINGERS
from ..pose.sequence import PoseSequence

PARTS = 11
_BODY_CHAINS: list[list[tuple[int, ...]]] = [
    [(0, 1, 8)],
    [(0, 15, 17), (0, 16, 18)],
    [(1, 5, 6, 7)],
    [(1, 2, 3, 4)],
    [(8, 12, 13, 14)],
    [(8, 9, 10, 11)],
    [(14, 21), (14, 19, 20)],
    [(11, 24), (11, 22, 23)],
]
_FACE_LINES = [(0, 17), (17, 22), (22, 27), (27, 31), (31, 36)]  # jaw, brows, nose
_FACE_LOOPS = [(36, 42), (42, 48), (48, 60), (60, 68)]  # eyes, lips
_FACE = [
    *(bone for span in _FACE_LINES for bone in pairwise(range(*span))),
    *(bone for span in _FACE_LOOPS for bone in pairwise([*range(*span), span[0]])),
    *[(30, 33), (68, 68), (69, 69)],  # the nose's tip to its base; the pupils
]
BONES: Array = np.array(
    [(part, *bone) for part, chains in enumerate(_BODY_CHAINS) for chain in chains for bone in pairwise(chain)]
    + [
        (part, points.start + start, points.start + end)
        for part, points, bones in ((8, sk.LEFT_HAND, FINGERS), (9, sk.RIGHT_HAND, FINGERS), (10, sk.FACE, _FACE))
        for start, end in bones
    ]
)
"""[130, (part, start, end)]"""


def dynamics(poses: PoseSequence) -> Array:
    """[T, 137, (vx, vy, ax, ay)] per second; zero unless a point is seen before, now and next within one shot."""
    points, seen, rate = poses.points[..., :2], poses.seen, np.float32(float(poses.rate))
    motion = np.zeros((*seen.shape, 4), np.float32)
    motion[1:-1, :, :2] = (points[1:-1] - points[:-2]) * rate
    motion[1:-1, :, 2:] = (points[2:] - 2 * points[1:-1] + points[:-2]) * rate**2
    motion[1:-1] *= (seen[:-2] & seen[1:-1] & seen[2:])[..., None]
    for cut in cuts(poses):
        motion[cut - 1 : cut + 1] = 0
    return motion


def typical_dynamics(motion: Array) -> tuple[float, float]:
    """Speed and acceleration: the mean over frames of the mean magnitude of the points that move."""

    def typical(magnitudes: Array) -> float:
        counts = (magnitudes > 0).sum(1)
        return float((magnitudes.sum(1)[counts > 0] / counts[counts > 0]).mean()) if counts.any() else 1.0

    return typical(length(motion[..., :2])), typical(length(motion[..., 2:]))


def pose_planes(points: Array, seen: Array, motion: Array, size: Size) -> Array:
    """float32 [H, W, 55] from one frame's points [137, 2] and its `dynamics` [137, 4] over their typical size."""
    width, height = size
    parts, starts, ends = BONES[seen[BONES[:, 1]] & seen[BONES[:, 2]]].T
    pixels = np.floor(points).clip(-4096, 4096)
    counts = abs(pixels[ends] - pixels[starts]).max(1, initial=0).astype(int) + 1
    bone = np.repeat(np.arange(len(counts)), counts)
    along = ((np.arange(len(bone)) - np.repeat(np.cumsum(counts) - counts, counts)) / np.maximum(counts - 1, 1)[bone])[
        :, None
    ]
    values = np.column_stack([pixels, motion])
    line = values[starts[bone]] * (1 - along) + values[ends[bone]] * along
    x, y = line[:, :2].round().astype(int).T
    inside = (x >= 0) & (x < width) & (y >= 0) & (y < height)
    places, inverse, overlaps = np.unique(
        ((y * width + x) * PARTS + parts[bone])[inside], return_inverse=True, return_counts=True
    )
    pixel, part = np.divmod(places, PARTS)
    planes = np.zeros((height * width, 5 * PARTS), np.float32)
    planes[pixel, part] = 1
    for component in range(4):
        planes[pixel, PARTS + 4 * part + component] = (
            np.bincount(inverse, line[inside, 2 + component], len(places)) / overlaps
        )
    return planes.reshape(height, width, -1)
