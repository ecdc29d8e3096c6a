"""What the shape of long hair and its edges are both measured from."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, lerp, ramp, unit
from .bones import Part
from .figure import TORSO
from .lofting import Upright
from .mannequin import Mannequin

PARTED_AT = 0.15  # how far behind the middle of a ring hair parts over a shoulder, as a cosine
# In torso lengths.
LOCK = 0.07  # the thickness of a lock that lies on the chest
RESTS = 0.25  # below the chin, where hair lies still on the body


@dataclass(frozen=True)
class Head:
    """In the plane in which the hair falls straight down."""

    upright: Upright
    points: Array  # [N, 3], without the ears
    crown: float
    brow: float
    chin: float
    middle: float
    centre: float  # in depth
    half_width: float

    @classmethod
    def of(cls, body: Mannequin) -> Head:
        upright = Upright(unit(body.head_down + 2 * body.figure.down))
        points = upright.local(body.vertices[body.template.within(Part.HEAD) & (body.template.ears < 0.1)])
        (left, crown, near), (right, chin, far) = points.min(0), points.max(0)
        brow = crown + 0.4 * (chin - crown)
        return cls(upright, points, crown, brow, chin, (left + right) / 2, (near + far) / 2, (right - left) / 2)

    def dome(self, levels: Array, fullness: float) -> Array:
        """[R]: a width that grows from 0 at the first level to 1 at the brow. A circle has a `fullness` of 2."""
        return np.asarray(np.sqrt(1 - ((self.brow - levels).clip(0) / (self.brow - levels[0])) ** fullness))


def parting(head: Head, heights: Array) -> Array:
    """Half the width of the gap over a shoulder, as a cosine round the rings."""
    return 0.62 * ramp(heights, head.chin + 0.2 * TORSO, head.chin + 0.5 * TORSO)


def swept_back(body: Mannequin, angles: Array) -> Array:
    """For each angle: 1 behind a bare ear, where hair falls behind the neck."""
    left, right = body.garments.covered_ears
    return lerp(1 - right, 1 - left, ramp(np.sin(angles), -0.3, 0.3))
