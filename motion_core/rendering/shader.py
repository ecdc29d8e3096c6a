"""From a z-buffer's faces to colour and the other maps."""

import numpy as np

from ..common.arrays import Array
from ..common.kernels import inlined, kernel, pixel_kernel
from .raster import EMPTY, FACE_BITS, FACE_MASK, ROTATED_GRID
from .textures import Texture

# A vertex's values.
PHOTO_X, PHOTO_Y = 0, 1  # its place in the photo
PHOTO_SHARE = 2  # how far the photo serves here, in place of the atlas
PHOTO_LIGHT, PHOTO_RED, ATLAS_LIGHT, ATLAS_RED = range(3, 7)  # factors on their green and blue, and on their red
VALUES = 7
# The planes beside colour.
ORIGIN, VISIBILITY, LABEL = slice(0, 2), 2, 3
PLANES = 4

_U, _V = VALUES, VALUES + 1
# A face's row of the table of ramps: every value at its first corner, their slopes in x and in y, and then these.
_PER_X, _PER_Y = VALUES + 2, 2 * (VALUES + 2)
_CORNER_X, _CORNER_Y, _ATLAS_LEVEL, _PHOTO_LEVEL, _IS_STEEP, _IS_PHOTO, _CHART = range(27, 34)
_ROW = 34

_LINING_LIGHT = 0.5
_BLUE_LOSS = np.float32(0.4)  # skin's shade loses more blue than green, or it would be pink and not tan
_SHARPNESS = 0.5  # mip levels by which a lookup is finer than its pixel
_STEEP = 6.0  # texels to a pixel, from which a face's values are not extrapolated to the pixel's centre
_SLIVER = 8.0  # its length over its area in pixels, from which they are not either
_OFFSETS = np.array(ROTATED_GRID, np.float32)
_ZERO, _ONE = np.float32(0), np.float32(1)


@kernel
def ramps_of(
    points: Array,
    faces: Array,
    uv: Array,
    values: Array,
    is_shown: Array,
    charts: Array,
    keys: Array,
    photo_zoom: float,
) -> Array:
    """[F, _ROW]: how the values vary across each face that is in the z-buffer's `keys`, and its mip levels."""
    ramps, used = np.empty((len(faces), _ROW), np.float32), np.zeros(FACE_MASK + 1, np.bool_)
    for key in keys.ravel():
        if key != EMPTY:
            used[key & FACE_MASK] = True
    for face in range(len(faces)):
        if not used[face]:
            continue
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        bx, by = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
        cx, cy = points[c, 0] - points[a, 0], points[c, 1] - points[a, 1]
        per_area = _ONE / (bx * cy - cx * by)
        for value in range(_PER_X):
            if value < VALUES:
                first, second, third = values[a, value], values[b, value], values[c, value]
            else:
                first, second, third = uv[face, 0, value - _U], uv[face, 1, value - _U], uv[face, 2, value - _U]
            factor = np.float32(_LINING_LIGHT) if per_area > 0 and PHOTO_LIGHT <= value < VALUES else _ONE
            ramps[face, value] = factor * first
            ramps[face, _PER_X + value] = factor * ((second - first) * cy - (third - first) * by) * per_area
            ramps[face, _PER_Y + value] = factor * ((third - first) * bx - (second - first) * cx) * per_area
        ramps[face, _CORNER_X], ramps[face, _CORNER_Y] = points[a, 0], points[a, 1]
        atlas_step, photo_step = _footprint(ramps, face, _U), _footprint(ramps, face, PHOTO_X)
        ramps[face, _ATLAS_LEVEL] = np.log2(atlas_step) - _SHARPNESS
        # An enlarged level holds no finer detail than the next, so it serves until that one would.
        level = np.log2(photo_step * photo_zoom) - _SHARPNESS
        ramps[face, _PHOTO_LEVEL] = level if photo_zoom == 1 or level > 1 else 0
        is_sliver = (abs(bx) + abs(by) + abs(cx) + abs(cy)) * abs(per_area) > _SLIVER
        ramps[face, _IS_STEEP], ramps[face, _CHART] = atlas_step > _STEEP or is_sliver, charts[face]
        least_share = min(values[a, PHOTO_SHARE], values[b, PHOTO_SHARE], values[c, PHOTO_SHARE])
        ramps[face, _IS_PHOTO] = is_shown[face] and least_share > 0.995
    return ramps


@inlined
def _footprint(ramps: Array, face: int, x: int) -> float:
    """The texels that one pixel spans: between its long and its short side, since mip levels are square."""
    x_per_x, y_per_x = ramps[face, _PER_X + x], ramps[face, _PER_X + x + 1]
    x_per_y, y_per_y = ramps[face, _PER_Y + x], ramps[face, _PER_Y + x + 1]
    return np.sqrt(abs(x_per_x * y_per_y - x_per_y * y_per_x)) + 1e-6  # type: ignore[no-any-return]


@pixel_kernel
def shade(
    ramps: Array,
    keys: Array,
    atlas: Texture,
    photo: Texture,
    labels: Array,
    likeness: float,
    edge_step: int,
    pixels: Array,
    planes: Array,
) -> None:
    """Fill premultiplied `pixels` [h, w, 4] and, unless it is empty, `planes` [PLANES, h, w].

    The atlas's alpha says where the photo shows that surface; a `likeness` of 1 says that it does everywhere.
    If a pixel's samples lie in two charts or `edge_step` steps of depth apart, each of them is shaded.
    """
    least_owned = np.float32(likeness)
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            first, second, third, fourth = keys[y, x, 0], keys[y, x, 1], keys[y, x, 2], keys[y, x, 3]
            nearest, farthest = min(first, second, third, fourth), max(first, second, third, fourth)
            if nearest == EMPTY:
                continue
            samples = 4
            if farthest != EMPTY and (farthest - nearest) >> FACE_BITS < edge_step:
                near, far = nearest & FACE_MASK, farthest & FACE_MASK
                if ramps[near, _CHART] == ramps[far, _CHART] and not ramps[near, _IS_STEEP]:
                    samples = 1
            red = green = blue = covered = _ZERO
            for sample in range(samples):
                if keys[y, x, sample] == EMPTY:
                    continue
                face = keys[y, x, sample] & FACE_MASK
                dx, dy = np.float32(x) - ramps[face, _CORNER_X], np.float32(y) - ramps[face, _CORNER_Y]
                if samples > 1:
                    dx += _OFFSETS[sample, 0]
                    dy += _OFFSETS[sample, 1]
                u, v = _value(ramps, face, _U, dx, dy), _value(ramps, face, _V, dx, dy)
                photo_x, photo_y = _value(ramps, face, PHOTO_X, dx, dy), _value(ramps, face, PHOTO_Y, dx, dy)
                share = _ONE
                if not ramps[face, _IS_PHOTO]:
                    texel = _lookup(atlas, u, v, ramps[face, _ATLAS_LEVEL])
                    owned = least_owned + (_ONE - least_owned) * _channel(texel, _ALPHA) * np.float32(1 / 255)
                    share = min(max(_value(ramps, face, PHOTO_SHARE, dx, dy) * owned, _ZERO), _ONE)
                    on_green = (_ONE - share) * _value(ramps, face, ATLAS_LIGHT, dx, dy)
                    on_red = (_ONE - share) * _value(ramps, face, ATLAS_RED, dx, dy)
                    red += on_red * _channel(texel, _RED)
                    green += on_green * _channel(texel, _GREEN)
                    blue += (on_green + _BLUE_LOSS * (on_green - on_red)) * _channel(texel, _BLUE)
                if share > 0.004:
                    texel = _lookup(photo, photo_x, photo_y, ramps[face, _PHOTO_LEVEL])
                    light = share * _value(ramps, face, PHOTO_LIGHT, dx, dy)
                    red += share * _value(ramps, face, PHOTO_RED, dx, dy) * _channel(texel, _RED)
                    green, blue = green + light * _channel(texel, _GREEN), blue + light * _channel(texel, _BLUE)
                covered += _ONE
                if len(planes):
                    row = min(max(int(v + 0.5), 0), labels.shape[0] - 1)
                    column = min(max(int(u + 0.5), 0), labels.shape[1] - 1)
                    planes[0, y, x], planes[1, y, x], planes[LABEL, y, x] = photo_x, photo_y, labels[row, column]
                    planes[VISIBILITY, y, x] += share / samples
            most, per_sample = np.float32(255) * covered, _ONE if samples == 1 else np.float32(0.25)
            pixels[y, x, 0] = min(max(red, _ZERO), most) * per_sample + np.float32(0.5)
            pixels[y, x, 1] = min(max(green, _ZERO), most) * per_sample + np.float32(0.5)
            pixels[y, x, 2] = min(max(blue, _ZERO), most) * per_sample + np.float32(0.5)
            pixels[y, x, 3] = most * per_sample + np.float32(0.5)


@inlined
def _value(ramps: Array, face: int, value: int, dx: float, dy: float) -> float:
    return ramps[face, value] + dx * ramps[face, _PER_X + value] + dy * ramps[face, _PER_Y + value]  # type: ignore[no-any-return]


# A texel is widened to 16 bits a channel, so that one multiplication weighs all four.
_RED, _BLUE, _GREEN, _ALPHA = 0, 16, 32, 48
# They are unsigned, since a product reaches the top bit, and the compiler takes signed ones never to.
_LANES, _HALF, _BYTE = np.uint64(0x00FF00FF00FF00FF), np.uint64(0x0080008000800080), np.uint64(8)


@inlined
def _widened(texels: Array, index: int) -> int:
    texel = np.uint64(texels[np.uint64(index)])
    return (texel | texel << np.uint64(24)) & _LANES  # type: ignore[return-value]


@inlined
def _channel(texel: int, lane: int) -> float:
    return np.float32(np.int64(texel) >> lane & 255)  # type: ignore[return-value]


@inlined
def _mixed(first: int, second: int, share: int) -> int:
    """`share` of the second, in 256ths."""
    return (first * np.uint64(256 - share) + second * np.uint64(share) + _HALF) >> _BYTE & _LANES  # type: ignore[return-value]


@inlined
def _lookup(texture: Texture, x: float, y: float, level: float) -> int:
    """Trilinear."""
    texels, levels, zoom = texture
    fixed_x, fixed_y = int(x * np.float32(256 * zoom)), int(y * np.float32(256 * zoom))
    if level < 0.06:
        return _bilinear(texels, levels, 0, fixed_x, fixed_y)
    finer, coarser_share = divmod(min(int(256 * level), 256 * len(levels) - 257), 256)
    first, second = (
        _bilinear(texels, levels, finer, fixed_x, fixed_y),
        _bilinear(texels, levels, finer + 1, fixed_x, fixed_y),
    )
    return _mixed(first, second, coarser_share)


@inlined
def _bilinear(texels: Array, levels: Array, level: int, fixed_x: int, fixed_y: int) -> int:
    """The place is in 256ths of the finest level's texels."""
    start, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    x, y = min(max(fixed_x >> level, 0), 256 * width - 257), min(max(fixed_y >> level, 0), 256 * height - 257)
    first = start + (y >> 8) * width + (x >> 8)
    upper = _mixed(_widened(texels, first), _widened(texels, first + 1), x & 255)
    lower = _mixed(_widened(texels, first + width), _widened(texels, first + width + 1), x & 255)
    return _mixed(upper, lower, y & 255)
