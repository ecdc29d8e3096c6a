"""Contact sheets."""

from collections.abc import Sequence

import numpy as np

from motion_core.common.arrays import Array
from motion_core.common.imaging import resize, scaled, size_of


def contact_sheet(rows: Sequence[Sequence[Array]], height: int | None = 256, fill: Sequence[int] = (0, 0, 0)) -> Array:
    """Rows of RGB pictures on `fill`, each scaled to `height`, or at full size if that is None."""
    if height:
        rows = [[resize(cell, scaled(size_of(cell), height / len(cell))) for cell in row] for row in rows]
    bottoms = np.cumsum([max(map(len, row)) for row in rows])
    width = max(sum(cell.shape[1] for cell in row) for row in rows)
    sheet = np.full((bottoms[-1], width, 3), fill, np.uint8)
    for row, bottom in zip(rows, bottoms, strict=True):
        left = 0
        for cell in row:
            sheet[bottom - len(cell) : bottom, left : left + cell.shape[1]] = cell
            left += cell.shape[1]
    return sheet
