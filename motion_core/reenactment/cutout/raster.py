"""Cutting the posed meshes into small square tiles. Within a layer the warp is smooth, so corners describe a tile."""

from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array, Size
from ...common.imaging import Box
from .layers import Rig
from .profile import slid
from .skinning import Skin

SOFT_DEPTH = 0.04  # one layer passes through another over this depth, instead of popping
DEPTH, OUTLINE, COLOUR, BEHIND = 0, slice(1, 3), slice(3, 5), 5
"""A tile's fields: its depth, the texels that give its alpha and its colour, and the share of the back's colour."""


@dataclass(frozen=True)
class Tiles:
    """One frame's, in rounds: every cell's farthest tile, then the next of the cells that have one, and so on."""

    side: int  # in pixels
    cells: Box  # in sides
    places: Array  # [(row, column), rounds[0]] within `cells`; each round lies on the first so many
    rounds: list[int]
    corners: Array  # float32 [6 fields, N, 4]: top left, top right, bottom left, bottom right
    solid: Array  # [N] bool: opaque all over

    def turned(self) -> Array:
        """[N]: whether a tile's colours come from visibly other texels than its outline."""
        return np.asarray(np.einsum("ank->n", abs(self.corners[COLOUR] - self.corners[OUTLINE])) > 0.2)


class Mesh:
    """All layers of a rig as one mesh, so that a frame takes a few large operations and not many small ones."""

    def __init__(self, rig: Rig) -> None:
        layers = rig.layers
        self.counts = np.array([len(layer.vertices) for layer in layers])
        self.starts = np.cumsum(self.counts) - self.counts
        self.triangles = np.concatenate([layer.triangles + at for layer, at in zip(layers, self.starts, strict=True)]).T
        self.owners = np.repeat(np.arange(len(layers)), [len(layer.triangles) for layer in layers])
        texels = np.concatenate([layer.vertices + layer.to_atlas - (0.5 + 0.5j) for layer in layers])
        rings = np.hstack([layer.profile.offsets(layer.vertices) for layer in layers])
        self.fixed = np.vstack([texels.real, texels.imag, rings]).astype(np.float32)  # [4, V]
        sideways = np.array([1j * layer.profile.direction for layer in layers])
        self.of_layers = np.array([sideways.real, sideways.imag, [layer.has_back for layer in layers]], np.float32)
        self.clearance = rig.clearance

    def tiles(self, skin: Skin, canvas: Size, side: int) -> Tiles | None:
        """`skin` is one frame's. None if nothing of it is on the canvas."""
        points = np.array([skin.places.real, skin.places.imag]) / side
        cells = Box.around(points.T).inside((-(-canvas[0] // side), -(-canvas[1] // side)))
        columns, rows = np.add(cells.size, 2)  # corners, and a gap so that no tile wraps round
        points = (points - np.array(cells[:2])[:, None]).astype(np.float32)
        triangle, x, y, first, second = _fragments(points.take(self.triangles, 1), cells.size)
        layer = self.owners[triangle]
        known = np.vstack([self.fixed, skin.depths, skin.yaws], dtype=np.float32)
        origin, one, other = (known.take(vertices.take(triangle), 1) for vertices in self.triangles)
        u, v, offset, radius, depth, yaw = origin + first * (one - origin) + second * (other - origin)
        shown, behind = slid(offset / radius, yaw)
        sideways, has_back = np.split(self.of_layers.take(layer, 1), [2])
        fields = np.vstack([depth, u, v, [u, v] + sideways * (shown * radius - offset), behind * has_back])

        lattice, fragments = np.full(len(self.counts) * rows * columns, -1, np.int32), np.arange(len(x))
        at = (layer * rows + y) * columns + x
        lattice[at] = fragments  # where a layer overlaps itself, later triangles are the opaque ones
        corners = lattice.take(at + np.array([[0], [1], [columns], [columns + 1]]))
        corners = corners[:, (corners[0] == fragments) & (corners.min(0) >= 0)]
        empty, solid = self._coverage(u, v, corners)
        depths, cell = depth.take(corners), at[corners[0]] % (rows * columns)
        wall = np.full(rows * columns, np.inf, np.float32)
        np.minimum.at(wall, cell[solid], depths.max(0)[solid])
        needed = ~empty & (depths.min(0) < wall[cell] + SOFT_DEPTH)
        corners, solid = corners[:, needed], solid[needed]
        if not corners.size:
            return None
        nearness = np.add.reduceat(-skin.depths, self.starts) / self.counts
        x, y = x[corners[0]], y[corners[0]]
        order, rounds = _in_rounds(y * columns + x, nearness.argsort().argsort()[layer[corners[0]]])
        used = Box(int(x.min()), int(y.min()), int(x.max()) + 1, int(y.max()) + 1)
        places = np.array([y - used.top, x - used.left]).take(order[: rounds[0]], 1)
        return Tiles(side, used.shifted(*cells[:2]), places, rounds, fields.take(corners.T[order], 1), solid[order])

    def _coverage(self, u: Array, v: Array, corners: Array) -> tuple[Array, Array]:
        """[N] each: whether a tile is sure to be clear all over, and opaque all over."""
        clearance = self.clearance.take((v + 0.5).astype(int) * self.clearance.shape[1] + (u + 0.5).astype(int))
        u, v = u.take(corners), v.take(corners)
        diagonals = np.sqrt(((u[:2] - u[:1:-1]) ** 2 + (v[:2] - v[:1:-1]) ** 2).max(0))
        clearance, reach = clearance.take(corners), diagonals / 2 + 1.5
        return clearance.min(0) > reach, clearance.max(0) < -reach


def _fragments(corners: Array, size: Size) -> tuple[Array, ...]:
    """The whole points up to `size` in triangles [(x, y), 3, F]: triangle, x, y and the weights of corners 1 and 2."""
    low = np.maximum(np.ceil(corners.min(1)), 0)
    extent = np.maximum(np.minimum(np.floor(corners.max(1)), np.array(size, np.float32)[:, None]) - low + 1, 0)
    (x1, x2), (y1, y2) = corners[:, 1:] - corners[:, :1]
    area = x1 * y2 - x2 * y1
    counts = (extent[0] * extent[1] * (area > 1e-6)).astype(int)  # a folded triangle lies under its neighbours
    table = np.vstack([extent[0], low - corners[:, 0], np.array([y2, -x2, -y1, x1]) / np.maximum(area, 1e-6)])
    width, left, top, *inverse = table.repeat(counts, 1)
    triangle = np.arange(len(counts)).repeat(counts)
    number = (np.arange(len(triangle)) - (np.cumsum(counts) - counts).repeat(counts)).astype(np.float32)
    y = np.floor((number + 0.5) / width)
    x = number - y * width
    left, top = left + x, top + y
    first, second = left * inverse[0] + top * inverse[1], left * inverse[2] + top * inverse[3]
    inside = np.flatnonzero((first >= -1e-4) & (second >= -1e-4) & (first + second <= 1 + 1e-4))
    triangle = triangle[inside]
    x, y = ((each[inside] + start.take(triangle)).astype(int) for each, start in zip((x, y), low, strict=True))
    return triangle, x, y, first[inside], second[inside]


def _in_rounds(cells: Array, ranks: Array) -> tuple[Array, list[int]]:
    """The order of `Tiles`, and the length of each round."""
    order = np.argsort(cells * (ranks.max() + 1) + ranks)
    starts = np.flatnonzero(np.diff(cells[order], prepend=-1))
    heights = np.diff(starts, append=len(cells))
    starts = starts[np.argsort(-heights.astype(np.int8), kind="stable")]
    rounds = np.cumsum(np.bincount(heights)[:0:-1])[::-1].tolist()
    return order[np.concatenate([starts[:count] + level for level, count in enumerate(rounds)])], rounds
