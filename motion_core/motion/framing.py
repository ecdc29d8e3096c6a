"""Where, and how large, a motion [T, 25, 3] is played within the source's picture."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, length, lerp, ramp, unit
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.proportions import bones, head_centre
from ..pose.sequence import PoseSequence
from ..pose.signals import soften

# In torso lengths.
_HAND, _HEAD, _LIMB, _SHOE = 0.3, 0.4, 0.16, 0.12  # a hand's length, and how far each stands out from its joint
_BORDER, _TRUNK_MARGIN = 0.1, 0.65  # from the picture's edge, to those and to the spine
_FLOOR_BORDER = 0.15  # which leaves room for a shadow
_TRAVEL = 0.7  # of the size at which every pose fits: for a longer walk, a person is made no smaller than that
_ANKLES, _TRUNK = [sk.L_ANKLE, sk.R_ANKLE], [sk.NECK, sk.MID_HIP]


class Placement(NamedTuple):
    scale: float
    shift: Array  # [3]

    def __call__(self, points: Array) -> Array:
        return np.asarray(self.scale * points + self.shift)

    @classmethod
    def on_the_spot(cls, rest: Array, scale: float, canvas_height: int) -> Placement:
        """At that scale where the source [25, 3] stands, or where the picture cuts it off."""
        floor = min(rest[sk.LEFT.foot + sk.RIGHT.foot, 1].max(), canvas_height)
        return cls(scale, (1 - scale) * np.array([rest[_ANKLES, 0].mean(), floor, 0]))


def extents(body: Array, torso: Array | float) -> Array:
    """[T, 2, 2]: the least and the greatest x and y of a dressed body whose torso is [T] long."""
    torso = np.reshape(torso, (-1, 1, 1))
    wrists, feet = [sk.L_WRIST, sk.R_WRIST], sk.LEFT.foot + sk.RIGHT.foot
    hands = body[:, wrists] + _HAND * torso * unit(bones(body)[:, wrists] * (1, 1, 0.5))
    groups = (
        (head_centre(body)[:, None], _HEAD),
        (body[:, sk.LIMB_JOINTS], _LIMB),
        (hands, _LIMB),
        (body[:, feet], _SHOE),
    )
    low = np.min([(points - radius * torso).min(1) for points, radius in groups], 0)
    high = np.max([(points + radius * torso).max(1) for points, radius in groups], 0)
    return np.stack([low, high], 1)[..., :2]


def in_view(moving: Array, driver: PoseSequence) -> Array:
    """[T] in 0–1: 0 where the driver has left its own picture, which the result then does too."""
    x = moving[:, _TRUNK, 0].mean(1)
    return ramp(np.minimum(x, driver.canvas[0] - x) / np.maximum(driver.body_sizes(), 1e-6), -0.5, 0.5)


def fitting(body: Array, rest: Array, source: PoseSequence) -> Placement:
    """The largest size, up to the photo's, at which every pose is as much in the picture as the source's own is."""
    if not len(body) or not source.seen[0, _ANKLES].any():  # a half body would show where it ends
        return Placement(1, np.zeros(3))
    torso = float(source.body_sizes()[0])
    own, each = extents(rest[None], torso)[0], extents(body, torso)
    low, high = np.minimum(own[0], _BORDER * torso), np.maximum(own[1], np.subtract(source.canvas, _BORDER * torso))
    whole = np.stack([each[:, 0].min(0), each[:, 1].max(0)])
    for_all, for_each = (
        min(*(high - low) / sizes, 1) for sizes in (np.ptp(whole, axis=0), np.ptp(each, axis=1).max(0))
    )
    placement = Placement.on_the_spot(rest, float(max(for_all, _TRAVEL * for_each)), source.canvas[1])
    whole = placement.scale * whole + placement.shift[:2]
    # A person who is made smaller anyway keeps off an edge that the photo's feet touch.
    high[1] = lerp(high[1], source.canvas[1] - _FLOOR_BORDER * torso, ramp(for_all, 1, 0.8))
    # Where both sides overhang, they do so alike.
    least, most = low - whole[0], high - whole[1]
    shift = np.where(least > most, (least + most) / 2, np.clip(0, least, most))
    return placement._replace(shift=placement.shift + np.append(shift, 0))


def overshoot(body: Array, rest: Array, width: int, moving: Array, driver: PoseSequence) -> Array:
    """[T]: how far the torso is beyond the sides of the picture, while the driver is within its own."""
    home, x = rest[_TRUNK, 0].mean(), body[:, _TRUNK, 0].mean(1)
    margin = min(_TRUNK_MARGIN * float(length(bones(rest)[sk.MID_HIP])), 0.4 * width)
    excess = x - np.clip(x, min(margin, home), max(width - margin, home))
    return soften(excess * in_view(moving, driver), 0.2, driver.rate, shots(driver))
