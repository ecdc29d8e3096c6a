"""An actor's keyframes: choosing them from footage, and posing the nearest ones as a first picture."""

import threading
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import torch
from scipy.spatial.distance import cdist
from torch import Tensor

from ..arrays import Array, runs
from ..cropping import Crop, moved_to
from ..imaging import Box
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.facing import torso_yaw
from ..pose.proportions import completed
from ..pose.sequence import PoseSequence
from ..pose.signals import soften
from ..rig.layers import Rig, build_rig
from ..rig.rendering import Renderer, Rendering
from ..subject import Subject

_SWITCH_COST = 0.02  # pose distance × seconds
_FADE = 0.2  # seconds
_FAINTEST = 0.04


def pose_features(poses: PoseSequence) -> Array:
    """[T, D]: near each other for poses that look alike, wherever they stand."""
    body = completed(poses)
    sizes = np.maximum(poses.body_sizes(), 1e-6)
    joints = (body[:, [sk.NOSE, *sk.LIMB_JOINTS], :2] - body[:, [sk.MID_HIP], :2]) / sizes[:, None, None]
    yaw = torso_yaw(body)
    features = np.column_stack([joints.reshape(len(body), -1), np.cos(yaw), np.sin(yaw)]) / np.sqrt(joints.shape[1])
    return np.asarray(features * poses.present[:, None])


def representatives(features: Array, count: int) -> list[int]:
    """Rows that leave every other row near one of them: each is the one that helps most (greedy k-medoids)."""
    thinned = np.arange(0, len(features), -(-len(features) // 1500))
    distances = cdist(features[thinned], features[thinned])
    nearest, chosen = np.full(len(thinned), np.inf), []
    for _ in range(min(count, len(thinned))):
        best = int(np.argmin(np.minimum(distances, nearest).sum(1)))
        nearest = np.minimum(nearest, distances[best])
        chosen.append(int(thinned[best]))
    return sorted(set(chosen))


def keyframe_weights(poses: PoseSequence, keys: Array, forbidden: Array | None = None) -> Array:
    """[T, K] for keyframes with the features `keys`: one at a time (Viterbi), with a short fade between them."""
    costs = (cdist(pose_features(poses), keys) + (0 if forbidden is None else 10 * forbidden)) / float(poses.rate)
    for frame in range(1, len(costs)):
        costs[frame] += np.minimum(costs[frame - 1], costs[frame - 1].min() + _SWITCH_COST)
    path = [int(np.argmin(costs[-1]))]
    for totals in costs[-2::-1]:
        path.append(path[-1] if totals[path[-1]] <= totals.min() + _SWITCH_COST else int(np.argmin(totals)))
    weights = soften(np.eye(len(keys))[path[::-1]], _FADE, poses.rate, shots(poses))
    weights = np.maximum(weights - np.minimum(_FAINTEST, weights.max(1, keepdims=True) / 2), 0)
    return np.asarray(weights / weights.sum(1, keepdims=True))


class Keyframes:
    """Each is rigged when it is first needed."""

    def __init__(self, subjects: Sequence[Subject]) -> None:
        self.subjects = subjects
        self.features = np.array([pose_features(subject.pose)[0] for subject in subjects])
        self._rigs: dict[int, Rig] = {}

    def rig(self, index: int) -> Rig:
        if index not in self._rigs:
            self._rigs[index] = build_rig(self.subjects[index])
        return self._rigs[index]


class KeyframeRenderer:
    def __init__(
        self, keyframes: Keyframes, poses: PoseSequence, device: torch.device, forbidden: Array | None = None
    ) -> None:
        self._weights = keyframe_weights(poses, keyframes.features, forbidden)
        self._stretches = [runs(column > 0) for column in self._weights.T]
        self._lock, margin = threading.Lock(), round(poses.rate)

        @lru_cache(maxsize=6)
        def renderer(key: int, start: int, end: int) -> tuple[Renderer, int]:
            """For one stretch of a keyframe's use, with enough motion around it for smoothing and swing."""
            first = max(0, start - margin)
            return Renderer(keyframes.rig(key), poses[first : end + margin], device), first

        self._renderer, self._present = renderer, poses.present

    def __call__(self, frame: int, crop: Crop) -> tuple[Rendering, Tensor] | None:
        """The blended picture, and the labels [H, W] on `crop` of the keyframe that counts most."""
        drawn, labels = [], None
        for key in np.argsort(-self._weights[frame])[: np.count_nonzero(self._weights[frame]) * self._present[frame]]:
            with self._lock:
                renderer, first = self._renderer(
                    key, *next(run for run in self._stretches[key] if run[0] <= frame < run[1])
                )
            if posed := renderer.pose(frame - first):
                drawn.append((float(self._weights[frame, key]), renderer.draw(posed)))
                if labels is None:
                    maps = renderer.maps(posed, coarse=True)
                    labels = crop.take(maps.labels, maps.box, exact=True)[0].byte()
        if labels is None:
            return None
        box = Box.union(rendering.box for _, rendering in drawn)
        return Rendering(
            box, torch.stack([weight * moved_to(each.rgba, each.box, box) for weight, each in drawn]).sum(0)
        ), labels
