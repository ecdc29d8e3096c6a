"""The one pose type that every stage speaks."""

import hashlib
from dataclasses import dataclass, replace
from fractions import Fraction

import numpy as np

from ..common.arrays import Array, Size, length, runs
from .skeleton import BODY, L_HIP, L_SHOULDER, MID_HIP, NECK, PARENTS, POINTS, R_HIP, R_SHOULDER, STANDING

SEEN = 0.3
"""A keypoint with a lower score counts as missing."""


@dataclass(frozen=True)
class PoseSequence:
    """One person through a clip, in the keypoint order of `skeleton`."""

    points: Array  # [T, 137, 3] float32: x and y in pixels; depth in pixels, growing away from the camera
    # A hand's depth is against its own wrist, and is zero if it is unknown.
    scores: Array  # [T, 137] float32 in 0–1
    canvas: Size
    rate: Fraction
    has_depth: bool
    steady: bool = False  # cleaned already, or exact from the start

    @classmethod
    def empty(cls, frames: int, canvas: Size, rate: Fraction, has_depth: bool = True) -> PoseSequence:
        points, scores = np.zeros((frames, POINTS, 3), np.float32), np.zeros((frames, POINTS), np.float32)
        return cls(points, scores, canvas, rate, has_depth)

    @classmethod
    def of_body(cls, body: Array, canvas: Size, rate: Fraction) -> PoseSequence:
        """From exact joint positions [T, 25, 3]."""
        poses = cls.empty(len(body), canvas, rate)
        poses.points[:, BODY], poses.scores[:, BODY] = body, 1
        return replace(poses, steady=True).with_centres()

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, frames: slice | Array | list[int]) -> PoseSequence:
        return replace(self, points=self.points[frames], scores=self.scores[frames])

    def copy(self) -> PoseSequence:
        return replace(self, points=self.points.copy(), scores=self.scores.copy())

    @property
    def seen(self) -> Array:
        """[T, 137]"""
        return self.scores >= SEEN

    @property
    def present(self) -> Array:
        """[T]: the frames that hold enough of a body to be drawn."""
        return np.asarray(self.seen[:, NECK] & (self.body_sizes() > 0))

    def absences(self) -> list[tuple[int, int]]:
        return runs(~self.present)

    def body_sizes(self) -> Array:
        """[T]: the torso length in pixels that the seen bones suggest, whichever of them are foreshortened."""
        children, parents = list(PARENTS), list(PARENTS.values())
        usual = length(STANDING[children, :2] - STANDING[parents, :2])
        seen = self.seen
        weight = (seen[:, children] & seen[:, parents]) * usual**2 * (usual > 0.3)
        ratio = length(self.points[:, children, :2] - self.points[:, parents, :2]) / usual
        # A mean of fourth powers leans to the bones that are seen at full length.
        return np.asarray(((ratio**4 * weight).sum(1) / np.maximum(weight.sum(1), 1e-9)) ** 0.25)

    def with_centres(self) -> PoseSequence:
        """Derive the mid-hip, and the neck where it is missing, and zero what is not seen.

        That leaves exactly what a pose file can hold.
        """
        poses, seen = self.copy(), self.seen
        poses.points[~seen], poses.scores[~seen] = 0, 0
        for centre, pair, frames in (
            (NECK, [L_SHOULDER, R_SHOULDER], ~seen[:, NECK]),
            (MID_HIP, [L_HIP, R_HIP], slice(None)),
        ):
            count = np.maximum(seen[frames][:, pair].sum(1, dtype=np.float32), 1)
            poses.points[frames, centre] = poses.points[:, pair][frames].sum(1) / count[:, None]
            poses.scores[frames, centre] = poses.scores[:, pair][frames].sum(1) / count
        return poses

    def at_rate(self, rate: Fraction) -> PoseSequence:
        """The same motion, for the same duration, from the nearest frames."""
        steps = np.arange(max(1, round(len(self) * rate / self.rate))) * float(self.rate / rate)
        return replace(self[np.minimum(steps.round().astype(int), len(self) - 1)], rate=rate)

    def on_canvas(self, canvas: Size) -> PoseSequence:
        """The same poses on the same picture at another resolution."""
        x, y = canvas[0] / self.canvas[0], canvas[1] / self.canvas[1]
        return replace(self, points=self.points * np.array([x, y, (x + y) / 2], np.float32), canvas=canvas)

    def shifted(self, x: float, y: float, canvas: Size) -> PoseSequence:
        return replace(self, points=self.points + np.array([x, y, 0], np.float32), canvas=canvas)

    def fingerprint(self) -> str:
        """A hash of the motion alone."""
        return hashlib.sha256(np.where(self.seen[..., None], self.points, np.float32(0)).tobytes()).hexdigest()
