"""Measuring how the filmed actor drifts from each keyframe's rig."""

from collections.abc import Iterable, Iterator

import cv2
import numpy as np
import torch
from scipy.spatial.distance import cdist

from motion_core.common.arrays import Array, Size
from motion_core.common.imaging import dense_flow, scaled, size_of, spread
from motion_core.compositing.blending import over
from motion_core.pose.sequence import PoseSequence
from motion_core.reenactment.cutout.layers import build_rig
from motion_core.reenactment.cutout.rendering import Renderer
from motion_core.reenactment.drift import drift_joints
from motion_core.reenactment.keyframes import pose_features
from motion_core.rendering.maps import to_frames
from motion_core.subject import Subject

_CELL = 0.08  # torso lengths between stored offsets
_EXAMPLES, _MOST_CANDIDATES = 48, 400
_APART = 0.2  # seconds


def measured_drifts(
    keyframes: dict[int, Subject], poses: PoseSequence, frames: Iterable[Array], plate: Array
) -> Iterator[dict[str, Array]]:
    """For each keyframe, by its frame number: the fields of `Drifts`, and the `frames` that are its examples."""
    present = np.flatnonzero(poses.present)
    candidates = present[:: max(round(_APART * poses.rate), -(-len(present) // _MOST_CANDIDATES))]
    greys = {index: _grey(frame) for index, frame in enumerate(frames) if index in candidates}
    features, joints = pose_features(poses), drift_joints(poses)
    for index, subject in keyframes.items():
        examples = np.sort(candidates[np.argsort(cdist(features[[index]], features[candidates])[0])[:_EXAMPLES]])
        renderer = Renderer(build_rig(subject), poses, torch.device("cpu"))
        offsets = [_drift(renderer, frame, greys[frame], plate, size_of(subject.matte)) for frame in examples]
        yield {"joints": joints[examples], "offsets": np.array(offsets, np.float16), "frames": examples}


def _grey(picture: Array) -> Array:
    return cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)


def _drift(renderer: Renderer, frame: int, truth: Array, plate: Array, size: Size) -> Array:
    """[2, h, w] over the keyframe's picture of that `size`: from where its pixels are drawn to where they truly are."""
    grid = scaled(size, 1 / (_CELL * renderer.rig.torso))
    sums = np.zeros((*grid[::-1], 3), np.float32)
    if tiles := renderer.pose(frame):
        drawn, maps = to_frames([renderer.draw(tiles)], np.zeros(1))[0], renderer.maps(tiles)
        box = maps.box.grown(32).inside(size_of(plate))
        flow = dense_flow(_grey(over(drawn, plate)[box.slices]), truth[box.slices].copy())
        rows, columns = np.nonzero(maps.labels[0].numpy())
        centres = (np.column_stack([columns, rows]) + 0.5) * tiles.side + np.subtract(maps.box[:2], box[:2])
        x, y = centres.astype(int).clip(0, np.subtract(box.size, 1)).T
        cells = (maps.origin.numpy()[:, rows, columns].T / size * grid).astype(int).clip(0, np.subtract(grid, 1))
        np.add.at(sums, (cells[:, 1], cells[:, 0]), np.column_stack([flow[y, x], np.ones(len(x))]))
    return spread(sums[..., :2] / np.maximum(sums[..., 2:], 1), sums[..., 2] > 0).transpose(2, 0, 1)
