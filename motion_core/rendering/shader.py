"""From a z-buffer's faces to colour and the other maps."""

from typing import Any, NamedTuple

import numpy as np

from ..common.arrays import Array
from ..common.kernels import inlined, pixel_kernel
from .ramps import (
    ALL_PHOTO,
    ATLAS_LEVEL,
    ATLAS_LIGHT,
    ATLAS_RED,
    ATLAS_X,
    ATLAS_Y,
    CHART,
    CORNER_X,
    CORNER_Y,
    IS_PHOTO,
    IS_STEEP,
    PHOTO_LEVEL,
    PHOTO_LIGHT,
    PHOTO_RED,
    PHOTO_SHARE,
    PHOTO_X,
    PHOTO_Y,
    VALUES,
    value_at,
)
from .raster import EMPTY, FACE_BITS, FACE_MASK, ROTATED_GRID
from .textures import Lookup, Texture, look_up

# The planes beside colour.
ORIGIN, VISIBILITY, LABEL = slice(0, 2), 2, 3
PLANES = 4

_CUT = VALUES  # a further row of a batch's values: how far the photo's alpha counts
_CUT_FROM, _CUT_RATE = np.float32(1.85), np.float32(8)  # of the photo's share; sooner, a hem would be see-through
_BLUE_LOSS = np.float32(0.75)  # skin's shade loses more blue than green, or it would be pink and not tan
_PHOTO_BLUE = np.float32(0.7)  # the same on the photo, whose shaded skin would turn yellow in more light
_OFFSETS = np.array(ROTATED_GRID, np.float32)
_BATCH = 736  # samples, which stay in the processor's cache
_LANES, _ROUNDING = 0x00FF00FF00FF00FF, 0x0002000200020002
_ZERO, _ONE, _WHITE = np.float32(0), np.float32(1), np.float32(255)


class _Batch(NamedTuple):
    """Samples that wait to be shaded. A pixel's are next to each other."""

    samples: Array  # int32 [3, N]: the face, the pixel, and how many quarters of it the sample stands for
    offsets: Array  # float32 [2, N]: x and y from the face's first corner
    in_photo: Array  # float32 [3, N]: x, y and mip level
    in_atlas: Array
    values: Array  # float32 [VALUES + 1, N]
    results: Array  # uint32 [N]: premultiplied RGBA
    photo: Lookup
    atlas: Lookup

    @classmethod
    def empty(cls) -> _Batch:
        floats = (np.zeros((rows, _BATCH), np.float32) for rows in (2, 3, 3, VALUES + 1))
        lookups = Lookup.of(_BATCH), Lookup.of(_BATCH)
        return cls._make((np.zeros((3, _BATCH), np.int32), *floats, np.zeros(_BATCH, np.uint32), *lookups))


def shade(
    ramps: Array,
    keys: Array,
    atlas: Texture,
    photo: Texture,
    labels: Array,
    edge_step: int,
    pixels: Array,
    planes: Array,
) -> None:
    """Fill premultiplied `pixels` [h, w, 4] and, unless it is empty, `planes` [PLANES, h, w].

    The atlas's alpha says where the photo shows that surface, which a share of `ALL_PHOTO` overrules.
    With that share, the photo's alpha cuts the surface to its outline.
    If a pixel's samples lie in two charts or `edge_step` steps of depth apart, each of them is shaded.
    """
    (height, width), batch = pixels.shape[:2], _Batch.empty()
    flat = pixels.view(np.uint32).reshape(-1), planes.reshape(len(planes), height * width)
    _shade(ramps, keys, width, atlas, photo, labels, edge_step, batch, *flat)


@pixel_kernel
def _shade(
    ramps: Array,
    keys: Array,
    width: int,
    atlas: Texture,
    photo: Texture,
    labels: Array,
    edge_step: int,
    batch: _Batch,
    pixels: Array,
    planes: Array,
) -> None:
    start = 0
    while start < len(pixels):
        start, count = _collect(ramps, keys, width, edge_step, start, batch.samples, batch.offsets)
        if _interpolate(ramps, count, batch):
            look_up(atlas, batch.in_atlas, batch.atlas)
        look_up(photo, batch.in_photo, batch.photo)
        _blend(batch.values, batch.photo.colours, batch.atlas.colours, batch.results)
        _store(batch.samples, batch.results, count, pixels)
        if len(planes):
            _store_planes(ramps, batch, count, labels, planes)


@pixel_kernel
def _collect(
    ramps: Array, keys: Array, width: int, edge_step: int, start: int, samples: Array, offsets: Array
) -> tuple[int, int]:
    """Fill a batch from the pixel `start` on. Returns the next pixel, and the number of samples."""
    count, left = np.uint64(0), start % width
    for y in range(np.uint64(start // width), np.uint64(len(keys))):
        for x in range(np.uint64(left), np.uint64(width)):
            first, second, third, fourth = keys[y, x, 0], keys[y, x, 1], keys[y, x, 2], keys[y, x, 3]
            nearest, farthest = min(first, second, third, fourth), max(first, second, third, fourth)
            if nearest == EMPTY:
                continue
            pixel = np.int64(y) * width + np.int64(x)
            if count > _BATCH - 4:
                return pixel, np.int64(count)  # type: ignore[return-value]
            is_even = False
            if farthest != EMPTY and (farthest - nearest) >> FACE_BITS < edge_step:
                near, far = nearest & FACE_MASK, farthest & FACE_MASK
                is_even = ramps[near, CHART] == ramps[far, CHART] and not ramps[first & FACE_MASK, IS_STEEP]
            if is_even:
                samples[0, count], samples[1, count], samples[2, count] = first & FACE_MASK, pixel, 4
                offsets[0, count], offsets[1, count] = np.int32(x), np.int32(y)
                count += np.uint64(1)
                continue
            for sample in range(4):
                samples[0, count], samples[1, count], samples[2, count] = keys[y, x, sample] & FACE_MASK, pixel, 1
                offsets[0, count], offsets[1, count] = x + _OFFSETS[sample, 0], y + _OFFSETS[sample, 1]
                count += np.uint64(keys[y, x, sample] != EMPTY)
        left = 0
    return len(keys) * width, np.int64(count)  # type: ignore[return-value]


@pixel_kernel
def _interpolate(ramps: Array, count: int, batch: _Batch) -> bool:
    """The samples' values. Returns whether any needs the atlas."""
    samples, offsets, in_photo, in_atlas, values = batch[:5]
    needs_atlas = False
    for index in range(count):
        face = np.uint64(samples[0, index])
        dx, dy = offsets[0, index] - ramps[face, CORNER_X], offsets[1, index] - ramps[face, CORNER_Y]
        in_photo[0, index] = value_at(ramps, face, PHOTO_X, dx, dy)
        in_photo[1, index] = value_at(ramps, face, PHOTO_Y, dx, dy)
        in_photo[2, index] = ramps[face, PHOTO_LEVEL]
        # A pixel's centre may lie outside the face, where its light would overshoot into a speck.
        is_centre = np.float32(samples[2, index] == 4)
        inside_x, inside_y = dx + is_centre * _OFFSETS[0, 0], dy + is_centre * _OFFSETS[0, 1]
        values[PHOTO_LIGHT, index] = value_at(ramps, face, PHOTO_LIGHT, inside_x, inside_y)
        values[PHOTO_RED, index] = value_at(ramps, face, PHOTO_RED, inside_x, inside_y)
        share = value_at(ramps, face, PHOTO_SHARE, inside_x, inside_y)
        values[_CUT, index] = min(max((share - _CUT_FROM) * _CUT_RATE, _ZERO), _ONE)
        if ramps[face, IS_PHOTO]:
            values[PHOTO_SHARE, index], in_atlas[2, index] = ALL_PHOTO, 0
            continue
        needs_atlas = True
        in_atlas[0, index], in_atlas[1, index] = (
            value_at(ramps, face, ATLAS_X, dx, dy),
            value_at(ramps, face, ATLAS_Y, dx, dy),
        )
        in_atlas[2, index] = ramps[face, ATLAS_LEVEL]
        values[PHOTO_SHARE, index] = share
        values[ATLAS_LIGHT, index] = value_at(ramps, face, ATLAS_LIGHT, inside_x, inside_y)
        values[ATLAS_RED, index] = value_at(ramps, face, ATLAS_RED, inside_x, inside_y)
    return needs_atlas


@pixel_kernel
def _blend(values: Array, photo: Array, atlas: Array, results: Array) -> None:
    """Light and mix the two colours [4, N]. The photo's share in `values` becomes the one that it got."""
    for index in range(len(results)):
        share, owned = max(values[PHOTO_SHARE, index], _ZERO), atlas[3, index] * np.float32(1 / 255)
        values[PHOTO_SHARE, index] = min(min(share, _ONE) * owned + max(share - _ONE, _ZERO) * (_ONE - owned), _ONE)
    for index in range(len(results)):
        share = values[PHOTO_SHARE, index]
        on_photo, on_green = share * values[PHOTO_LIGHT, index], (_ONE - share) * values[ATLAS_LIGHT, index]
        on_red = (_ONE - share) * values[ATLAS_RED, index]
        on_photo_red = share * values[PHOTO_RED, index]
        red = on_photo_red * photo[0, index] + on_red * atlas[0, index]
        green = on_photo * photo[1, index] + on_green * atlas[1, index]
        blue = (on_photo + _PHOTO_BLUE * (on_photo - on_photo_red)) * photo[2, index]
        blue += (on_green + _BLUE_LOSS * (on_green - on_red)) * atlas[2, index]
        # If only its red were clipped, bright skin would turn yellow.
        alpha = _WHITE - values[_CUT, index] * (_WHITE - photo[3, index])
        dimming = alpha / max(max(red, green), _WHITE)
        blue = min(dimming * blue, alpha)
        results[index] = _byte(dimming * red) | _byte(dimming * green) << 8 | _byte(blue) << 16 | _byte(alpha) << 24


@inlined
def _byte(value: Any) -> np.int32:
    return np.int32(min(max(value + np.float32(0.5), _ZERO), _WHITE))


@pixel_kernel
def _store(samples: Array, results: Array, count: int, pixels: Array) -> None:
    """Each pixel is the mean of its four quarters. They are summed with 16 bits to a channel."""
    last, total = -1, 0
    for index in range(count):
        colour = np.int64(results[index])
        widened = (colour | colour << 24) & _LANES
        total = (total if samples[1, index] == last else _ROUNDING) + samples[2, index] * widened
        last, mean = samples[1, index], total >> 2 & _LANES
        pixels[np.uint64(last)] = mean | mean >> 24


@pixel_kernel
def _store_planes(ramps: Array, batch: _Batch, count: int, labels: Array, planes: Array) -> None:
    for index in range(count):
        face, pixel = batch.samples[0, index], batch.samples[1, index]
        dx, dy = batch.offsets[0, index] - ramps[face, CORNER_X], batch.offsets[1, index] - ramps[face, CORNER_Y]
        row = min(max(int(value_at(ramps, face, ATLAS_Y, dx, dy) + 0.5), 0), labels.shape[0] - 1)
        column = min(max(int(value_at(ramps, face, ATLAS_X, dx, dy) + 0.5), 0), labels.shape[1] - 1)
        planes[0, pixel], planes[1, pixel] = batch.in_photo[0, index], batch.in_photo[1, index]
        planes[LABEL, pixel] = labels[row, column]
        planes[VISIBILITY, pixel] += batch.values[PHOTO_SHARE, index] * batch.samples[2, index] / 4
