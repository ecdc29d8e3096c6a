"""Rasterising meshes onto a coarse lattice. Within a layer the warp is smooth, so the lattice can be enlarged."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Array, to_complex
from ..imaging import Box
from .skinning import PosedLayer

UNCOVERED = 1e6
"""The depth where a layer has no mesh; so large that it survives interpolation."""


@dataclass(frozen=True)
class Lattice:
    """Values at the centres of square cells, on a grid that all layers of a frame share."""

    posed: PosedLayer
    box: Box  # the pixels that the layer can touch
    cells: Box  # those and half a cell more, which interpolation needs
    sources: Array  # complex [h, w], in source pixels
    depths: Array  # [h, w]


def rasterise(layers: list[PosedLayer], canvas: tuple[int, int], cell: int) -> list[Lattice]:
    """All layers in one pass."""
    kept, boxes, spans = [], [], []
    for posed in layers:
        outline = posed.vertices[posed.layer.outline]
        box = Box.around(np.stack([outline.real, outline.imag], -1)).inside(canvas)
        if not box.empty:
            kept.append(posed)
            boxes.append(box)
            spans.append(Box.around(np.reshape(box, (2, 2)) / cell - 0.5))
    if not kept:
        return []
    shapes = np.array([cells.size for cells in spans])  # columns, rows
    starts = np.concatenate([[0], np.cumsum(shapes.prod(1))])
    corners = np.concatenate(
        [
            (posed.vertices / cell - complex(cells.left + 0.5, cells.top + 0.5))[posed.layer.triangles]
            for posed, cells in zip(kept, spans, strict=True)
        ]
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
    flat[covered] = (
        ends[:, 0] + first[chosen, None] * (ends[:, 1] - ends[:, 0]) + second[chosen, None] * (ends[:, 2] - ends[:, 0])
    )
    grids = [
        grid.reshape(rows, columns, 3)
        for grid, (columns, rows) in zip(np.split(flat, starts[1:-1]), shapes, strict=True)
    ]
    return [
        Lattice(posed, box, cells, to_complex(grid).astype(np.complex64), grid[..., 2])
        for posed, box, cells, grid in zip(kept, boxes, spans, grids, strict=True)
    ]


def _fragments(corners: Array, shapes: Array) -> tuple[Array, ...]:
    """The lattice points inside triangles [F, 3]: triangle, x, y and the weights of its corners 1 and 2."""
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
