"""Rasterising meshes onto a coarse lattice. Within a layer the warp is smooth, so the lattice can be enlarged."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array
from ..imaging import Box
from .skinning import PosedLayer

UNCOVERED = 1e6
"""The depth where a layer has no mesh; so large that it survives interpolation."""


@dataclass(frozen=True)
class Lattice:
    """Values at the pixels `box.left + cell·i`, `box.top + cell·j`, from the box's first pixel to its last."""

    posed: PosedLayer
    box: Box
    sources: Array  # complex [h, w], in source pixels
    depths: Array  # [h, w]


def rasterise(layers: list[PosedLayer], canvas: tuple[int, int], cell: int) -> list[Lattice]:
    """All layers in one pass. A box may overhang the canvas by less than a cell."""
    kept, boxes = [], []
    for posed in layers:
        outline = posed.vertices[posed.layer.outline]
        box = Box.around(np.stack([outline.real, outline.imag], -1)).inside(canvas)
        if not box.empty:
            width, height = (-(-max(side - 1, 1) // cell) * cell + 1 for side in box.size)
            kept.append(posed)
            boxes.append(Box(0, 0, width, height).shifted(box.left, box.top))
    if not kept:
        return []
    shapes = np.array([box.size for box in boxes]) // cell + (cell > 1)  # columns, rows
    starts = np.concatenate([[0], np.cumsum(shapes.prod(1))])
    corners = np.concatenate(
        [((posed.vertices - complex(box.left + 0.5, box.top + 0.5)) / cell)[posed.layer.triangles] for posed, box in zip(kept, boxes, strict=True)]
    )
    values = np.concatenate(
        [np.stack([p.layer.vertices.real, p.layer.vertices.imag, p.depths], -1)[p.layer.triangles] for p in kept]
    )  # [F, 3 corners, 3]
    owners = np.repeat(np.arange(len(kept)), [len(posed.layer.triangles) for posed in kept])
    triangle, x, y, first, second = _fragments(corners, shapes[owners])

    winner = np.full(starts[-1], -1)
    layer = owners[triangle]
    winner[starts[layer] + y * shapes[layer, 0] + x] = np.arange(len(x))  # later triangles are the opaque ones
    covered = winner >= 0
    chosen = winner[covered]
    ends = values[triangle[chosen]]
    flat = np.zeros((starts[-1], 3))
    flat[:, 2] = UNCOVERED
    flat[covered] = ends[:, 0] + first[chosen, None] * (ends[:, 1] - ends[:, 0]) + second[chosen, None] * (ends[:, 2] - ends[:, 0])
    grids = [grid.reshape(rows, columns, 3) for grid, (columns, rows) in zip(np.split(flat, starts[1:-1]), shapes, strict=True)]
    return [Lattice(posed, box, grid[..., 0] + 1j * grid[..., 1], grid[..., 2]) for posed, box, grid in zip(kept, boxes, grids, strict=True)]


def _fragments(corners: Array, shapes: Array) -> tuple[Array, ...]:
    """The lattice points inside triangles [F, 3]: their triangle, x, y and the weights of its second and third corner."""
    origin, first, second = corners[:, 0], corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]
    area = (first.conj() * second).imag
    xy = np.stack([corners.real.T, corners.imag.T], -1)
    low = np.maximum(np.ceil(xy.min(0)), 0).astype(int)
    extent = np.maximum(np.minimum(np.floor(xy.max(0)), shapes - 1).astype(int) - low + 1, 0)
    counts = extent[:, 0] * extent[:, 1] * (area > 1e-9)  # a folded triangle lies under its neighbours
    triangle = np.repeat(np.arange(len(corners)), counts)
    y, x = np.divmod(np.arange(len(triangle)) - np.repeat(np.cumsum(counts) - counts, counts), extent[:, 0][triangle])
    x += low[:, 0][triangle]
    y += low[:, 1][triangle]
    offset = (x + 1j * y - origin[triangle]).conj() / area[triangle]
    of_first, of_second = (offset * second[triangle]).imag, -(offset * first[triangle]).imag
    inside = np.flatnonzero((of_first >= -1e-6) & (of_second >= -1e-6) & (of_first + of_second <= 1 + 1e-6))
    return triangle[inside], x[inside], y[inside], of_first[inside], of_second[inside]
