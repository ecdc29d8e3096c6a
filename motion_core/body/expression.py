"""What a face does."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array


class Expression(NamedTuple):
    """Against the photo's. Each field has the same shape: [T], or one frame's."""

    opening: Array  # between the lips, in spans of the eyes' outer corners
    smile: Array  # from −1 for a pucker to 1
    brows: Array  # from −1 to 1 for raised ones
    closure: Array  # of the eyes, from 0 to 1

    def at(self, frame: int) -> Expression:
        return Expression._make(each[frame] for each in self)


UNMOVED = Expression._make(np.zeros(len(Expression._fields)))
