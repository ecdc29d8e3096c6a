"""Finding level stripes, so that they can be knitted afresh. Copies of them would be broken and askew."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, runs
from ..common.imaging import wrapped_blur
from .checks import SAME_REPEAT, Stripes, correlation, folded, repeats_of
from .figure import TORSO

_FAINTEST = 0.18  # in log colour
_REGULAR, _LEVEL = 0.5, 0.6  # a column's correlation with itself a repeat further down, and with its neighbour
_FEWEST, _MOST_OF = 5, 0.55  # columns that must agree, and their share of all; less is a top inside a jacket
# In torso lengths.
_SPACING, _BESIDE, _HEIGHT = 0.04, 0.02, 0.55  # between columns, to that neighbour, and of a column


class LevelStripes(NamedTuple):
    colour: Array  # [3]: their mean log colour
    weft: Stripes

    @classmethod
    def of(cls, log: Array, cloth: Array) -> LevelStripes | None:
        """Those that a figure's `log` colours [H, W, 3] show right across `cloth` [H, W]."""
        height, beside = round(_HEIGHT * TORSO), round(_BESIDE * TORSO)
        starts = [
            ((top + bottom - height) // 2, x)
            for x in range(0, cloth.shape[1] - beside, round(_SPACING * TORSO))
            for top, bottom in runs(cloth[:, x] & cloth[:, x + beside])
            if bottom - top > height
        ]
        if len(starts) < _FEWEST:
            return None
        tops, columns = np.transpose(starts)[..., None]
        rows, even = tops + np.arange(height), wrapped_blur(log, 1, 0.1)
        colours = even[rows, columns]  # [N, height, 3]
        own, other = (
            each - each.mean(1, keepdims=True) for each in (colours.mean(2), even[rows, columns + beside].mean(2))
        )
        repeats, regularity = repeats_of(own)
        is_striped = (regularity > _REGULAR) & (correlation(own, other) > _LEVEL) & (own.std(1) > _FAINTEST)
        agrees = (abs(np.log(repeats[:, None] / repeats)) < SAME_REPEAT) & is_striped
        votes = is_striped * agrees.sum(1)
        if votes.max() < _FEWEST or is_striped.mean() < _MOST_OF:
            return None
        best = (agrees[votes.argmax()] * regularity * own.std(1)).argmax()
        # Over more than two repeats they drift, which would blur them.
        reach = min(round(repeats[best]), height // 2)
        middle = colours[best, height // 2 - reach : height // 2 + reach]
        return cls(middle.mean(0), folded(middle.T, repeats[best]))

    def detail(self, across: Array, down: Array) -> Array:
        """[..., 3], at distances [...] in torso lengths."""
        return self.weft.at(down)
