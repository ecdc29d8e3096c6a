"""Contact sheets."""

from collections.abc import Sequence

import numpy as np

from motion_core.common.arrays import Array
from motion_core.common.imaging import resize, scaled, size_of


def contact_sheet(rows: Sequence[Sequence[Array]], height: int = 256) -> Array:
    """Rows of RGB pictures, each scaled to `height`."""
    strips = [np.hstack([resize(cell, scaled(size_of(cell), height / len(cell))) for cell in row]) for row in rows]
    width = max(strip.shape[1] for strip in strips)
    return np.vstack([np.pad(strip, ((0, 0), (0, width - strip.shape[1]), (0, 0))) for strip in strips])
