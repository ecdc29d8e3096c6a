"""Putting a driver where the actor stood, at the actor's size there (after Chan et al., Everybody Dance Now)."""

from dataclasses import dataclass, replace

import numpy as np

from ..common.arrays import Array, Size, length, lerp
from ..pose import skeleton as sk
from ..pose.facing import with_depth
from ..pose.proportions import completed
from ..pose.sequence import PoseSequence

_LEAST_TRAVEL = 0.15  # heights between close and far; less is the estimator's noise, or a jump


def _feet_and_heights(poses: PoseSequence) -> tuple[Array, Array]:
    """[T, 2] and [T]. A missing ankle is bridged, so that it causes no jump."""
    body = completed(poses)
    ankles = body[:, [sk.L_ANKLE, sk.R_ANKLE]]
    feet = np.stack([ankles[..., 0].mean(1), ankles[..., 1].max(1)], -1)
    return feet, length(body[:, sk.NOSE, :2] - feet)


@dataclass(frozen=True)
class Footing:
    """Where a person's feet were through a clip, and how tall they stood there."""

    x: float
    close: float
    far: float
    close_height: float
    far_height: float

    @classmethod
    def of(cls, poses: PoseSequence) -> Footing:
        feet, heights = (each[poses.present] for each in _feet_and_heights(poses))
        closest = np.argmax(feet[:, 1])
        close, close_height = float(feet[closest, 1]), float(heights[closest])
        far, far_height = 2 * float(np.median(feet[:, 1])) - close, 2 * float(np.median(heights)) - close_height
        return cls(float(feet[:, 0].mean()), close, far, close_height, far_height)

    @property
    def height(self) -> float:
        return (self.close_height + self.far_height) / 2

    @property
    def has_depth(self) -> bool:
        return self.close - self.far > _LEAST_TRAVEL * self.height and self.close_height > self.far_height > 0


def normalise(driver: PoseSequence, actor: Footing, canvas: Size) -> PoseSequence:
    """With one constant scale where either of the two stayed at one distance."""
    driver = with_depth(driver)
    own, y = Footing.of(driver), _feet_and_heights(driver)[0][:, 1]
    if own.has_depth and actor.has_depth:
        nearness = (y - own.far) / (own.close - own.far)
        scale = np.maximum(
            lerp(actor.far_height / own.far_height, actor.close_height / own.close_height, nearness), 0.05
        )
        ground = lerp(actor.far, actor.close, nearness)
    else:
        scale = np.full(len(y), actor.height / own.height)
        ground = (actor.close + actor.far) / 2 + scale * (y - (own.close + own.far) / 2)
    origin, target = (
        np.stack(np.broadcast_arrays(x, height, 0), -1)[:, None] for x, height in ((own.x, y), (actor.x, ground))
    )
    points = scale[:, None, None] * (driver.points - origin) + target
    return replace(driver, points=points.astype(np.float32), canvas=canvas).with_centres()
