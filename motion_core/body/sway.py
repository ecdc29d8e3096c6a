"""How far what hangs from a body is from hanging straight."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, unit


@dataclass(frozen=True)
class Sway:
    """Slopes from the vertical, in the camera's frame. Each array may have a leading axis of time."""

    cloth: Array  # [..., 3]: from the hips
    twist: Array  # [...]: of that cloth, round the body
    flare: Array  # [...]: and outward
    hair: Array  # [..., 3]
    bags: Array  # [..., 2, 3]: in the left and the right hand

    def __getitem__(self, frames: int | slice) -> Sway:
        return Sway(self.cloth[frames], self.twist[frames], self.flare[frames], self.hair[frames], self.bags[frames])

    def of_cloth(self, outward: Array) -> Array:
        """In one frame, the slopes [..., 3] of cloth that faces those ways [..., 3]."""
        level = unit(outward * (1, 0, 1))
        return np.asarray(self.cloth + self.flare * level + self.twist * np.cross(level, (0, 1, 0)), np.float32)


AT_REST = Sway(np.zeros(3), np.zeros(()), np.zeros(()), np.zeros(3), np.zeros((2, 3)))
