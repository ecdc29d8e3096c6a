"""From a z-buffer's faces to colour and the other maps."""

import numpy as np

from ..common.arrays import Array
from ..common.kernels import inlined, kernel
from .raster import ROTATED_GRID, at_corners, barycentric

# A vertex's values.
PHOTO_X, PHOTO_Y = 0, 1  # its place in the photo
PHOTO_SHARE = 2  # how far the photo serves here, in place of the atlas
PHOTO_LIGHT, ATLAS_LIGHT = 3, 4  # factors on their colours
VALUES = 5
# The planes beside colour.
ORIGIN, VISIBILITY, LABEL = slice(0, 2), 2, 3
PLANES = 4

_LINING_LIGHT = 0.55
_SHARPNESS = 0.35  # mip levels by which a lookup is finer than its pixel


@kernel
def shade(
    points: Array,
    faces: Array,
    uv: Array,
    values: Array,
    depth: Array,
    shown: Array,
    atlas: tuple[Array, Array, float],
    photo: tuple[Array, Array, float],
    labels: Array,
    likeness: float,
    step: float,
    pixels: Array,
    planes: Array,
) -> None:
    """Fill premultiplied `pixels` [h, w, 4] and, unless it is empty, `planes` [PLANES, h, w].

    The atlas's alpha says where the photo shows that surface; a `likeness` of 1 says that it does everywhere.
    A pixel whose samples are further than `step` apart in depth is on an edge, and each of them is shaded.
    """
    levels = np.full((len(faces), 3), np.nan, np.float32)
    known = np.zeros(len(faces), np.bool_)
    for y in range(pixels.shape[0]):
        for x in range(pixels.shape[1]):
            nearest = min(min(depth[4 * y, x], depth[4 * y + 1, x]), min(depth[4 * y + 2, x], depth[4 * y + 3, x]))
            if nearest > 1e8:
                continue
            farthest = max(max(depth[4 * y, x], depth[4 * y + 1, x]), max(depth[4 * y + 2, x], depth[4 * y + 3, x]))
            samples = 4 if farthest - nearest > step else 1
            red = green = blue = covered = np.float32(0)
            for sample in range(samples):
                face = shown[4 * y + (sample if samples > 1 else 1), x]
                if face < 0:
                    continue
                a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
                if not known[face]:
                    known[face] = True
                    _measure(levels, face, points, a, b, c, uv, values, atlas[2], photo[2])
                sample_x, sample_y = np.float32(x), np.float32(y)
                if samples > 1:
                    sample_x += ROTATED_GRID[sample]
                    sample_y += np.float32(0.25 * sample - 0.375)
                second, third = barycentric(points, a, b, c, sample_x, sample_y)
                second, third = min(max(second, _LOW), _HIGH), min(max(third, _LOW), _HIGH)
                u, v = at_corners(uv, face, 0, second, third), at_corners(uv, face, 1, second, third)
                own_red, own_green, own_blue, owned = _lookup(atlas, u, v, levels[face, 0])
                owned *= np.float32(1 / 255)
                share = _value(values, a, b, c, PHOTO_SHARE, second, third) * (
                    owned + np.float32(likeness) * (1 - owned)
                )
                share = min(max(share, np.float32(0)), np.float32(1))
                light = (1 - share) * _value(values, a, b, c, ATLAS_LIGHT, second, third) * levels[face, 2]
                red, green, blue = red + light * own_red, green + light * own_green, blue + light * own_blue
                photo_x = _value(values, a, b, c, PHOTO_X, second, third)
                photo_y = _value(values, a, b, c, PHOTO_Y, second, third)
                if share > 0.004:
                    own_red, own_green, own_blue, _ = _lookup(photo, photo_x, photo_y, levels[face, 1])
                    light = share * _value(values, a, b, c, PHOTO_LIGHT, second, third) * levels[face, 2]
                    red, green, blue = red + light * own_red, green + light * own_green, blue + light * own_blue
                covered += np.float32(1)
                if planes.size:
                    row, column = (
                        min(max(int(v + 0.5), 0), len(labels) - 1),
                        min(max(int(u + 0.5), 0), labels.shape[1] - 1),
                    )
                    planes[0, y, x], planes[1, y, x], planes[LABEL, y, x] = photo_x, photo_y, labels[row, column]
                    planes[VISIBILITY, y, x] += share / samples
            most, per_sample = 255 * covered, np.float32(1 / samples)
            pixels[y, x, 0] = min(max(red, 0), most) * per_sample + 0.5
            pixels[y, x, 1] = min(max(green, 0), most) * per_sample + 0.5
            pixels[y, x, 2] = min(max(blue, 0), most) * per_sample + 0.5
            pixels[y, x, 3] = most * per_sample + 0.5


_LOW, _HIGH = np.float32(-1), np.float32(2)  # a pixel's centre may lie outside its face, but not far


@inlined
def _value(values: Array, a: int, b: int, c: int, column: int, second: float, third: float) -> float:
    first: float = values[a, column]
    return first + second * (values[b, column] - first) + third * (values[c, column] - first)  # type: ignore[no-any-return]


@inlined
def _measure(
    levels: Array,
    face: int,
    points: Array,
    a: int,
    b: int,
    c: int,
    uv: Array,
    values: Array,
    atlas_zoom: float,
    photo_zoom: float,
) -> None:
    """A face's mip level in the atlas and in the photo, from the texels that a pixel covers; and its side's light."""
    area = _area(points, a, b, c)
    levels[face, 0] = 0.5 * np.log2(abs(_area(uv[face], 0, 1, 2) / area) * atlas_zoom**2 + 1e-9) - _SHARPNESS
    level = 0.5 * np.log2(abs(_area(values, a, b, c) / area) * photo_zoom**2 + 1e-9) - _SHARPNESS
    # An enlarged level holds no finer detail than the next, so it serves until that one would.
    levels[face, 1] = level if photo_zoom == 1 or level > 1 else 0.0
    levels[face, 2] = _LINING_LIGHT if area > 0 else 1.0


@inlined
def _area(points: Array, a: int, b: int, c: int) -> float:
    bx, by = points[b, 0] - points[a, 0], points[b, 1] - points[a, 1]
    return bx * (points[c, 1] - points[a, 1]) - (points[c, 0] - points[a, 0]) * by  # type: ignore[no-any-return]


@inlined
def _lookup(texture: tuple[Array, Array, float], x: float, y: float, level: float) -> tuple[float, float, float, float]:
    """Trilinear RGBA."""
    texels, levels, zoom = texture
    level = min(max(level, np.float32(0)), np.float32(len(levels) - 1))
    finer = int(level)
    scale = np.float32(zoom) / np.float32(1 << finer)
    packed = _bilinear(texels, levels, finer, x * scale, y * scale)
    coarser_share = int((level - finer) * 256)
    if coarser_share > 16:
        half = np.float32(0.5) * scale
        packed = _mixed(packed, _bilinear(texels, levels, finer + 1, x * half, y * half), coarser_share)
    return (
        np.float32(packed & 255),
        np.float32(packed >> 32 & 255),
        np.float32(packed >> 16 & 255),
        np.float32(packed >> 48 & 255),
    )  # type: ignore[return-value]


@inlined
def _bilinear(texels: Array, levels: Array, level: int, x: float, y: float) -> int:
    start, width, height = levels[level, 0], levels[level, 1], levels[level, 2]
    # In 256ths of a texel.
    fixed_x, fixed_y = min(max(int(x * 256), 0), 256 * width - 257), min(max(int(y * 256), 0), 256 * height - 257)
    first = start + (fixed_y >> 8) * width + (fixed_x >> 8)
    upper = _mixed(_widened(texels[first]), _widened(texels[first + 1]), fixed_x & 255)
    lower = _mixed(_widened(texels[first + width]), _widened(texels[first + width + 1]), fixed_x & 255)
    return _mixed(upper, lower, fixed_y & 255)


_LANES, _HALF = 0x00FF00FF00FF00FF, 0x0080008000800080


@inlined
def _widened(texel: int) -> int:
    """Red, blue, green and alpha in 16 bits each, so that one multiplication weighs them all."""
    return (np.int64(texel) | np.int64(texel) << 24) & _LANES


@inlined
def _mixed(first: int, second: int, share: int) -> int:
    """`share` of the second, in 256ths."""
    return (first * (256 - share) + second * share + _HALF) >> 8 & _LANES
