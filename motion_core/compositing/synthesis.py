"""Filling a hole with texture from the rest of the picture, by matching patches from coarse to fine.

After Wexler et al. (2007), with the search of Barnes et al. (2009).
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..common.arrays import Array, lerp, ramp, to_bytes
from ..common.imaging import Box, blur, displaced, distance_to, grow, resize, scaled, size_of, spread

_PATCH, _STRIDE = 8, 4
_COARSEST_HOLE = 9  # pixels from the hole's edge to its middle at the first level
_FINEST_SEARCH = 700  # longest side; above it matches are only enlarged
_WINDOW = np.outer(*[np.hanning(_PATCH + 2)[1:-1] ** 2] * 2).astype(np.float32)


def synthesise(picture: Array, hole: Array) -> Array:
    """uint8 [H, W, 3] with `hole` [H, W] filled. The same input always gives the same result."""
    if not hole.any():
        return picture
    depth = float(distance_to(~hole).max())
    if hole.all():
        return np.full_like(picture, 128)
    box = Box.of_mask(hole).grown(round(3 * depth) + 4 * _PATCH).inside(size_of(picture))
    result = picture.copy()
    result[box.slices] = _filled(picture[box.slices], hole[box.slices], depth)
    return result


def _filled(picture: Array, hole: Array, depth: float) -> Array:
    random = np.random.default_rng(0)
    finest = min(1.0, _FINEST_SEARCH / max(hole.shape))
    levels = max(0, round(np.log2(depth * finest / _COARSEST_HOLE)))
    offsets, guess = None, None
    for level in range(levels, -1, -1):
        size = scaled(size_of(hole), finest / 2**level)
        known, missing = resize(picture, size).astype(np.float32), resize(hole.astype(np.float32), size) > 0
        usable = _patches(missing[..., None]).any((2, 3, 4)) == 0 if min(size) >= 2 * _PATCH else np.zeros(1, bool)
        if not usable.any():
            continue
        start = _bridged(known, missing) if guess is None else resize(guess, size)
        guess = np.where(missing[..., None], start, known)
        field = _Field(missing, usable, offsets, random)
        for iteration in range(4 if offsets is None else 2):
            if iteration == 0 and offsets is not None:
                guess = field.vote(guess)
            field.search(guess)
            guess = field.vote(guess)
        offsets = field.offsets()
    if guess is None or offsets is None:
        return to_bytes(_bridged(picture.astype(np.float32), hole))
    guess = _calmed(guess, known, missing)
    if size_of(guess) != size_of(picture):
        guess = resize(guess, size_of(picture)) + _fine_detail(picture, hole, offsets, size_of(guess))
    return np.where(hole[..., None], to_bytes(guess), picture)


def _calmed(filled: Array, picture: Array, hole: Array) -> Array:
    """Where nothing around the hole has texture, patches would only put steps into a gradient."""
    rim = grow(hole, 10) & ~grow(hole, 2)
    if not rim.any():
        return filled
    grain = abs(picture - cv2.medianBlur(picture, 5)).max(2) + abs(blur(picture, 1.0) - blur(picture, 2.0)).max(2)
    plain = ramp(spread(np.dstack([grain, grain]), rim)[..., :1], 2.2, 1.2) * hole[..., None]
    smooth = blur(filled, 0.025 * max(hole.shape))
    smooth += spread(picture - smooth, ~hole) + (filled - blur(filled, 1.5)).clip(-2, 2)
    return np.asarray(lerp(filled, smooth, plain), np.float32)


def _patches(picture: Array) -> Array:
    """A view [H − 7, W − 7, 8, 8, C], indexed by a patch's top left corner."""
    return sliding_window_view(picture, (_PATCH, _PATCH), (0, 1)).transpose(0, 1, 3, 4, 2)


def _bridged(picture: Array, hole: Array) -> Array:
    """A smooth first guess that joins the two sides of each row: scenes are mostly layered like a horizon."""
    rows = spread(picture, ~hole)
    columns = np.arange(hole.shape[1])
    for y in np.flatnonzero(hole.any(1) & ~hole.all(1)):
        for channel in range(3):
            rows[y, :, channel] = np.interp(columns, columns[~hole[y]], picture[y, ~hole[y], channel])
    return np.where(hole[..., None], 0.75 * blur(rows, 0.6) + 0.25 * spread(picture, ~hole), picture)


class _Field:
    """For each patch of a lattice that touches the hole, the corner of the whole patch that stands in for it."""

    def __init__(self, hole: Array, usable: Array, coarser: Array | None, random: np.random.Generator) -> None:
        self.hole, self.usable, self.random = hole, usable, random
        ys, xs = (np.union1d(np.arange(0, side, _STRIDE), [side - 1]) for side in usable.shape)
        self.active = ~usable[np.ix_(ys, xs)]
        self.lattice = np.stack(np.meshgrid(ys, xs, indexing="ij"), -1)
        self.targets = self.lattice[self.active]  # [N, (y, x)]
        self.pool = np.argwhere(usable)
        self.sources = self.pool[random.integers(len(self.pool), size=len(self.targets))]
        if coarser is not None:
            y, x = ((self.targets + _PATCH // 2) // 2).clip(0, np.subtract(coarser.shape[:2], 1)).T
            enlarged, valid = self._checked(self.targets + 2 * coarser[y, x])
            self.sources[valid] = enlarged[valid]
        self.first = coarser is None

    def _checked(self, corners: Array) -> tuple[Array, Array]:
        corners = corners.clip(0, np.subtract(self.usable.shape, 1))
        return corners, self.usable[corners[:, 0], corners[:, 1]]

    def search(self, picture: Array) -> None:
        # Matching local contrast too keeps a textured hole from settling on flat patches.
        grain = blur(abs(picture - blur(picture, 1.0)).mean(2), 1.5)
        grain = spread(np.dstack([grain, grain]), ~grow(self.hole, 2))[..., 0] * self.hole + grain * ~self.hole
        patches = _patches(np.dstack([picture, 4 * grain]).astype(np.float32))[
            :, :, :: 2 - self.first, :: 2 - self.first
        ]
        wanted = patches[self.targets[:, 0], self.targets[:, 1]].reshape(len(self.targets), -1)
        reach = np.array([0.12, 0.5]) * max(self.hole.shape)  # a patch from the same height fits best

        def cost(corners: Array) -> Array:
            difference = patches[corners[:, 0], corners[:, 1]].reshape(wanted.shape) - wanted
            travel = (((corners - self.targets) / reach) ** 2).sum(1)
            return np.asarray((np.einsum("nd,nd->n", difference, difference) + 4 * wanted.shape[1]) * (1 + travel))

        best = cost(self.sources)

        def consider(corners: Array) -> None:
            corners, valid = self._checked(corners)
            costs = cost(corners)
            better = valid & (costs < best)
            self.sources[better], best[better] = corners[better], costs[better]

        for _ in range(4 if self.first else 1):
            for spread_y, spread_x in ((0.03, 0.4), (0.0, 0.3), (0.2, 0.2)):
                jump = self.random.normal(
                    0, np.multiply((spread_y, spread_x), max(self.hole.shape)), self.targets.shape
                )
                consider(self.targets + jump.astype(int))
            for radius in (3, 1):
                consider(self.sources + self.random.integers(-radius, radius + 1, self.targets.shape))
            for axis, step in ((0, 2), (0, -2), (1, 1), (1, -1), (0, 1), (0, -1)):
                consider(self.targets + np.roll(self._lattice_offsets(), step, axis)[self.active])

    def _lattice_offsets(self) -> Array:
        offsets = np.zeros_like(self.lattice)
        offsets[self.active] = self.sources - self.targets
        return offsets

    def offsets(self) -> Array:
        """[H, W, (y, x)]: each pixel's offset to its source."""
        y, x = (
            ((np.arange(side) - 2) // _STRIDE).clip(0, count - 1)
            for side, count in zip(self.hole.shape, self.active.shape, strict=True)
        )
        return np.asarray(self._lattice_offsets()[np.ix_(y, x)])

    def vote(self, picture: Array) -> Array:
        """Blend the chosen patches, and shift their shade so that they meet the hole's edge."""
        height, width = self.hole.shape
        within = (np.arange(_PATCH)[:, None] * width + np.arange(_PATCH)).ravel()
        places = ((self.targets @ [width, 1])[:, None] + within).ravel()
        colours = _patches(picture)[self.sources[:, 0], self.sources[:, 1]] * _WINDOW[..., None]
        weights = np.bincount(places, np.tile(_WINDOW.ravel(), len(self.targets)), height * width).reshape(
            height, width
        )
        total = np.stack(
            [np.bincount(places, colours[..., channel].ravel(), height * width) for channel in range(3)], -1
        )
        voted = (total.reshape(height, width, 3) / np.maximum(weights, 1e-9)[..., None]).astype(np.float32)
        rim = (weights > 0) & ~self.hole & grow(self.hole, 2)
        voted += blur(spread(picture - voted, rim), 1.5)
        return np.where(self.hole[..., None], voted, picture)


def _fine_detail(picture: Array, hole: Array, offsets: Array, searched: tuple[int, int]) -> Array:
    """What the search's resolution could not hold, copied from where the matches lie."""
    size = size_of(picture)
    detail = (picture - resize(resize(picture, searched), size).astype(np.float32)) * ~hole[..., None]
    moved = resize(offsets[..., ::-1].astype(np.float32), size, nearest=True) * np.float32(size[0] / searched[0])
    return displaced(detail, moved, nearest=True)
