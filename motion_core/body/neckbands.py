"""The rib of a crew neck, where it lies on the neck's chart and is too low for a collar's shell."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, lerp, ramp
from ..parsing.labels import Label, select
from .bones import Part
from .swatch import SKIN, TOPS, Swatch

_LEAST = 0.02  # of each half of the chart, that the photo must show of it
_FACING, _LIT = 0.25, 0.65  # how squarely it must be seen; and the quantile of its colours, some of which are shaded
_SIDES = (0.08, 0.16)  # turns from the throat
_EDGE = 0.15  # how much darker its rolled edge is


def neckband(neck: Swatch) -> tuple[Array, Array] | None:
    """As `Swatch.painted`. It goes round the back as high as it is at the sides."""
    seen = (neck.owned > 0.5) & (neck.facing > _FACING)
    cloth = seen & select(neck.materials, TOPS)
    if min(half.mean() for half in np.array_split(cloth, 2, 1)) < _LEAST or not seen[-1].any():
        return None
    rows, columns = (np.arange(count) for count in cloth.shape)
    heights = np.interp(columns, columns[seen[-1]], cloth.sum(0)[seen[-1]])
    # At the sides it is seen at a slant, and would rise in a tab.
    even = gaussian_filter1d(np.minimum(heights, heights[::-1]), len(columns) / 16, mode="wrap")
    heights = lerp(heights, even, ramp(abs(columns / len(columns) - 0.5), *_SIDES))
    heights = gaussian_filter1d(heights, len(columns) / 60, mode="wrap")
    inside = heights - rows[::-1, None] - 1
    shade = 1 - _EDGE * ramp(inside, len(rows) / 12, 0)
    return ramp(inside, -1, 1), np.quantile(neck.colours[cloth], _LIT, axis=0) * shade[..., None]


def with_neckband(swatch: Swatch, materials: Array) -> Array:
    """`materials` [h, w] in which a painted band is cloth, or it would be shaded as skin is."""
    if swatch.name != Part.NECK or not swatch.painted:
        return materials
    return np.where((swatch.painted[0] > 0.5) & (materials == SKIN), np.uint8(Label.UPPER_CLOTHES), materials)
