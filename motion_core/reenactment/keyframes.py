"""An actor's keyframes: choosing them from footage, and posing the nearest ones as a first picture."""

import threading
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
import torch
from scipy.spatial.distance import cdist
from scipy.special import softmax
from torch import Tensor

from ..common.arrays import Array, length, lerp, ramp, runs
from ..common.imaging import Box, size_of
from ..common.resampling import as_pixels, as_planes
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.proportions import completed
from ..pose.sequence import PoseSequence
from ..pose.signals import soften
from ..rendering.cropping import Crop
from ..rendering.maps import Rendering
from ..subject import Subject
from .cutout.layers import build_rig
from .cutout.rendering import Renderer
from .drift import Drifts

_BLENDED = 4  # keyframes at once; averaging them cancels the pose estimator's errors
_SOFTNESS = 0.04  # torso lengths by which a keyframe may be further off than the nearest and still count
_FADES = (0.3, 0.05)  # seconds from one keyframe to the next: at rest, and in quick motion, which hides the change


class Keyframe(NamedTuple):
    subject: Subject  # cut to the person's box
    corner: tuple[int, int]  # of that box in the actor's frame
    drifts: Drifts

    def pose(self) -> PoseSequence:
        return self.subject.pose.shifted(*self.corner, self.subject.pose.canvas)


class Barred(NamedTuple):
    """What each frame of a motion must not use: in training, whatever was filmed at nearly the same time."""

    keyframes: Array  # [T, K] bool
    examples: Array  # [T, K, N] bool


def pose_features(poses: PoseSequence) -> Array:
    """[T, D] in pixels: near each other for poses that look alike. Where they stand counts a little."""
    joints = completed(poses)[:, [sk.NOSE, sk.L_EAR, sk.R_EAR, *sk.LIMB_JOINTS], :2]
    return np.asarray(
        (joints - 0.8 * joints[:, 3:].mean(1, keepdims=True)).reshape(len(poses), -1) / np.sqrt(joints.shape[1])
    )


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


class Keyframes:
    """Each is rigged when it is needed, and the last few rigs are kept."""

    def __init__(self, frames: Sequence[Keyframe]) -> None:
        self.frames = frames
        self.rig = lru_cache(maxsize=48)(lambda index: build_rig(frames[index].subject))

    def weights(self, poses: PoseSequence, barred: Array | None = None) -> Array:
        """[T, K], changing smoothly, with at most four above zero in a frame."""
        keys = [frame.pose() for frame in self.frames]
        torso = np.median([pose.body_sizes() for pose in keys])
        features = pose_features(poses)
        distances = cdist(features, np.concatenate([pose_features(pose) for pose in keys])) / torso
        distances += 0 if barred is None else 10 * barred
        over_time = partial(soften, rate=poses.rate, shots=shots(poses))
        # Keyframes that are far from the pose are far from each other, and would ghost: then one serves for a while.
        far = ramp(over_time(distances.min(1, keepdims=True), 0.3), 0.1, 0.22)
        distances = lerp(distances, over_time(distances, 0.5), far)
        weights = softmax(-distances / lerp(_SOFTNESS, _SOFTNESS / 30, far), 1)
        speed = length(np.diff(features, axis=0, prepend=features[:1]))[:, None] * float(poses.rate) / torso
        calm, quick = (over_time(weights, seconds) for seconds in _FADES)
        weights = lerp(calm, quick, ramp(over_time(speed, 0.3), 0.3, 0.9))
        runner_up = np.sort(weights, 1)[:, [-_BLENDED - 1]] if len(keys) > _BLENDED else 0
        weights = np.maximum(weights - np.maximum(runner_up, 0.05 * weights.max(1, keepdims=True)), 0)
        weights[np.arange(len(weights)), distances.argmin(1)] += 1e-6 * (weights.sum(1) == 0)
        return np.asarray(weights / weights.sum(1, keepdims=True))

    def renderer(self, index: int, poses: PoseSequence, device: torch.device, barred: Array | None) -> Renderer:
        rig, (subject, _, drifts) = self.rig(index), self.frames[index]
        barred = np.zeros((len(poses), len(drifts.joints)), bool) if barred is None else barred
        return Renderer(rig, poses, device, drifts.nudges(rig, size_of(subject.matte), poses, barred))


class KeyframeRenderer:
    def __init__(
        self, keyframes: Keyframes, poses: PoseSequence, device: torch.device, barred: Barred | None = None
    ) -> None:
        self._weights = keyframes.weights(poses, barred.keyframes if barred else None)
        self._stretches = [runs(column > 0) for column in self._weights.T]
        self._lock, margin = threading.Lock(), round(poses.rate)

        @lru_cache(maxsize=8)
        def renderer(key: int, start: int, end: int) -> tuple[Renderer, int]:
            """For one stretch of a keyframe's use, with enough motion around it for smoothing and swing."""
            part = slice(max(0, start - margin), end + margin)
            return keyframes.renderer(
                key, poses[part], device, barred.examples[part, key] if barred else None
            ), part.start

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
                    maps = renderer.maps(posed)
                    labels = crop.take(maps.labels, maps.box, exact=True)[0].byte()
        if labels is None:
            return None
        box = Box.union(rendering.box for _, rendering in drawn)
        blended = torch.zeros(4, *box.size[::-1], device=labels.device)
        for weight, each in drawn:
            blended[each.box.within(box)].add_(as_planes(each.pixels), alpha=weight)
        return Rendering(box, as_pixels(blended, 1)), labels
