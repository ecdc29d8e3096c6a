"""Pictures with mip levels, and looking up many places in them at once."""

from typing import Any, NamedTuple

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.kernels import inlined, pixel_kernel

LEVELS = 6
_STRETCH = 32  # places
_ZERO, _ONE = np.float32(0), np.float32(1)
_INSIDE = np.float32(1.01)  # texels from a level's far edge, so that the next texel exists


class Texture(NamedTuple):
    """Texel i of a level lies on texel 2i of the finer one. Each level starts in the row below the last."""

    texels: Array  # uint32 [2 H W] of RGBA, row after row, for a finest level of [H, W]
    width: int
    zoom: float  # texels of the finest level to one of the picture's pixels

    @classmethod
    def of(cls, picture: Array, enlarge: bool = False) -> Texture:
        """From uint8 [H, W, 4]. With `enlarge`, bilinear lookups are nearly as sharp as bicubic ones."""
        below, beside = (-side % 2**LEVELS for side in picture.shape[:2])
        pictures = [cv2.copyMakeBorder(picture, 0, below, 0, beside, cv2.BORDER_REPLICATE)]
        height, width = np.multiply(pictures[0].shape[:2], 1 + enlarge).tolist()
        if enlarge:
            doubling, size = 2 * np.eye(2, 3), (width, height)
            pictures.insert(0, cv2.warpAffine(picture, doubling, size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE))
        while len(pictures) < LEVELS:
            pictures.append(_halved(pictures[-1]))
        texture = cls(np.zeros(2 * height * width, np.uint32), width, 1.0 + enlarge)
        for level, each in enumerate(pictures):
            texture.level(level)[:] = each
        return texture

    def level(self, level: int) -> Array:
        """A view of it as uint8 [h, w, 4]."""
        rows = self.texels.view(np.uint8).reshape(-1, self.width, 4)
        height = len(rows) // 2 >> level
        return rows[-2 * height : -height, : self.width >> level]


def _halved(picture: Array) -> Array:
    tent = np.array([0.25, 0.5, 0.25])
    return cv2.sepFilter2D(picture, -1, tent, tent, borderType=cv2.BORDER_REPLICATE)[::2, ::2]


class Lookup(NamedTuple):
    """Room for looking up N places. Each step is a loop of its own, which the compiler can vectorise."""

    colours: Array  # float32 [4, N]: the result
    weights: Array  # float32 [3, N]: along x, along y, and of the level
    texels: Array  # uint32 [5, N]: the four round each place, and the index of the first

    @classmethod
    def of(cls, count: int) -> Lookup:
        return cls(np.zeros((4, count), np.float32), np.zeros((3, count), np.float32), np.zeros((5, count), np.uint32))


@pixel_kernel
def look_up(texture: Texture, places: Array, lookup: Lookup) -> None:
    """Trilinear, for `places` [3, N]: x and y in the picture's pixels, and a mip level."""
    count = places.shape[1]
    for channel in range(4):
        for index in range(count):
            lookup.colours[channel, index] = 0
    _add_level(texture, places, 0, np.uint64(0), np.uint64(count), lookup)
    # Most places lie right on a level, so the coarser one is read only for stretches that need it.
    for start in range(np.uint64(0), np.uint64(count), np.uint64(_STRETCH)):
        end, is_between = min(start + np.uint64(_STRETCH), np.uint64(count)), False
        for index in range(start, end):
            is_between |= places[2, index] != np.floor(places[2, index])
        if is_between:
            _add_level(texture, places, 1, start, end, lookup)


@inlined
def _add_level(texture: Texture, places: Array, coarser: int, start: Any, end: Any, lookup: Lookup) -> None:
    (colours, weights, found), (texels, width, zoom) = lookup, texture
    rows, columns = np.float32(len(texels) // width), np.float32(width)
    for index in range(start, end):
        finer = np.floor(places[2, index])
        scale = _ONE / np.float32(np.int32(1 << (np.int32(finer) + coarser & 7)))
        x = min(max(places[0, index] * np.float32(zoom) * scale, _ZERO), columns * scale - _INSIDE)
        y = min(max(places[1, index] * np.float32(zoom) * scale, _ZERO), np.float32(0.5) * rows * scale - _INSIDE)
        left, top = np.floor(x), np.floor(y)
        weights[0, index], weights[1, index] = x - left, y - top
        weights[2, index] = abs(np.float32(1 - coarser) - (places[2, index] - finer))
        found[4, index] = np.int32(top + rows - rows * scale) * np.int32(width) + np.int32(left)
    for index in range(start, end):
        upper, lower = np.uint64(found[4, index]), np.uint64(found[4, index]) + np.uint64(width)
        found[0, index], found[1, index] = texels[upper], texels[upper + np.uint64(1)]
        found[2, index], found[3, index] = texels[lower], texels[lower + np.uint64(1)]
    for channel in range(4):
        mask, unit = np.uint32(255 << 8 * channel), np.float32(1 / (1 << 8 * channel))
        for index in range(start, end):
            above = _mixed(found[0, index], found[1, index], mask, weights[0, index])
            below = _mixed(found[2, index], found[3, index], mask, weights[0, index])
            colours[channel, index] += unit * weights[2, index] * (above + weights[1, index] * (below - above))


@inlined
def _mixed(first: int, second: int, mask: np.uint32, share: float) -> float:
    """One channel of two texels, where it lies in their bits."""
    start, end = np.float32(np.uint32(first & mask)), np.float32(np.uint32(second & mask))
    return start + share * (end - start)  # type: ignore[return-value]
