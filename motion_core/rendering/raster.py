"""A z-buffer. The centre of the first pixel is at (0, 0)."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, Size
from ..common.kernels import inlined, kernel, pixel_kernel

Pattern = tuple[tuple[float, float], ...]
CENTRE: Pattern = ((0, 0),)
ROTATED_GRID: Pattern = ((-0.125, -0.375), (0.375, -0.125), (-0.375, 0.125), (0.125, 0.375))
"""Where a pixel's samples lie."""

FAR = np.float32(1e9)
FACE_BITS = 17
FACE_MASK, EMPTY = (1 << FACE_BITS) - 1, (1 << 31) - 1
_DEPTH_STEPS = (EMPTY >> FACE_BITS) - 2
_LANES = 8  # a row of samples is tested in whole vector instructions of this many
_SEAM = np.float32(-1e-4)  # faces overlap by this share of themselves, so that rounding opens no crack


class Stencil(NamedTuple):
    """The faces from `first` on are thin sheets: they have two sides, and holes where `alpha` is low."""

    first: int
    is_solid: Array  # bool [F]: it has no hole
    uv: Array  # float32 [F, 3, 2] in texels
    alpha: Array  # uint8 [H, W]
    lining_depth: float  # added to the depth of a sheet's inside


_NO_SHEETS = Stencil(
    1 << FACE_BITS, np.zeros(0, bool), np.zeros((0, 3, 2), np.float32), np.zeros((0, 0), np.uint8), 0.0
)


class ZBuffer(NamedTuple):
    """A sample's key is its depth in steps and then its face, so the nearest face has the least key."""

    keys: Array  # int32 [H, W or a little more, samples]
    width: int
    nearest: float
    step: float

    @property
    def face(self) -> Array:
        """int32 [H, W] at each pixel's first sample, or −1."""
        keys = self.keys[:, : self.width, 0]
        return np.where(keys == EMPTY, np.int32(-1), keys & FACE_MASK)

    @property
    def depth(self) -> Array:
        """float32 [H, W] there, or `FAR`."""
        keys = self.keys[:, : self.width, 0]
        steps = (keys >> FACE_BITS).astype(np.float32)
        return np.where(keys == EMPTY, FAR, steps * np.float32(self.step) + np.float32(self.nearest))


def rasterise(
    points: Array, faces: Array, size: Size, pattern: Pattern = CENTRE, stencil: Stencil = _NO_SHEETS
) -> ZBuffer:
    """The nearest face that is turned to the camera, for `points` [V, 3] in pixels."""
    assert len(faces) <= FACE_MASK
    points, faces = np.ascontiguousarray(points, np.float32), np.ascontiguousarray(faces, np.int32)
    nearest = float(points[:, 2].min()) - 1
    step = (float(points[:, 2].max()) + stencil.lining_depth + 1 - nearest) / _DEPTH_STEPS
    keys = np.full((size[1], size[0] + _LANES, len(pattern)), EMPTY, np.int32)
    # The places of a row's samples, from its first pixel.
    row = (np.arange(keys.shape[1])[:, None, None] * (1, 0) + pattern).reshape(-1, 2)
    row_x, row_y = np.ascontiguousarray(row.T, np.float32)
    _scan(
        points,
        faces,
        stencil,
        row_x,
        row_y,
        np.empty(len(row), np.int32),
        keys.reshape(-1),
        *size,
        len(pattern),
        nearest,
        step,
    )
    return ZBuffer(keys, size[0], nearest, step)


def interpolate(values: Array, points: Array, faces: Array, shown: Array) -> Array:
    """Values [F, 3, C] at the faces' corners -> float32 [H, W, C] at the pixel centres of the face buffer `shown`."""
    values, points = np.ascontiguousarray(values, np.float32), np.ascontiguousarray(points, np.float32)
    return _interpolate(values, points, np.ascontiguousarray(faces, np.int32), shown)


@pixel_kernel
def _scan(
    points: Array,
    faces: Array,
    stencil: Stencil,
    row_x: Array,
    row_y: Array,
    row_keys: Array,
    keys: Array,
    width: int,
    height: int,
    samples: int,
    nearest: float,
    step: float,
) -> None:
    reach = 0.376 * (samples > 1) + 1e-3
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ax, ay = points[a, 0], points[a, 1]
        bx, by, cx, cy = points[b, 0] - ax, points[b, 1] - ay, points[c, 0] - ax, points[c, 1] - ay
        area, is_sheet = bx * cy - cx * by, face >= stencil.first
        if abs(area) < 1e-6 or (area > 0 and not is_sheet):
            continue
        # The barycentric shares of b and c, per pixel.
        b_per_x, b_per_y, c_per_x, c_per_y = cy / area, -cx / area, -by / area, bx / area
        a_depth = np.float32((points[a, 2] + (stencil.lining_depth if area > 0 else 0) - nearest) / step)
        b_depth, c_depth = (
            np.float32((points[b, 2] - points[a, 2]) / step),
            np.float32((points[c, 2] - points[a, 2]) / step),
        )
        left, right = _covered(ax + min(bx, cx, 0) - reach, ax + max(bx, cx, 0) + reach, width)
        top, bottom = _covered(ay + min(by, cy, 0) - reach, ay + max(by, cy, 0) + reach, height)
        has_holes = is_sheet and not stencil.is_solid[face]
        count = np.uint64(-(-max(right - left, 0) * samples // _LANES) * _LANES)
        for y in range(top, bottom):
            dx, dy = np.float32(left) - ax, np.float32(y) - ay
            b_start, c_start = dx * b_per_x + dy * b_per_y, dx * c_per_x + dy * c_per_y
            start = np.uint64((y * (width + _LANES) + left) * samples)
            if not has_holes:
                for index in range(count):
                    b_share = b_start + row_x[index] * b_per_x + row_y[index] * b_per_y
                    c_share = c_start + row_x[index] * c_per_x + row_y[index] * c_per_y
                    key = _key(face, b_share, c_share, a_depth, b_depth, c_depth)
                    keys[start + index] = min(keys[start + index], key)
                continue
            # Keys are found in vector instructions first, since few of them get as far as the stencil.
            for index in range(count):
                b_share = b_start + row_x[index] * b_per_x + row_y[index] * b_per_y
                c_share = c_start + row_x[index] * c_per_x + row_y[index] * c_per_y
                row_keys[index] = _key(face, b_share, c_share, a_depth, b_depth, c_depth)
            for index in range(count):
                if row_keys[index] < keys[start + index]:
                    b_share = b_start + row_x[index] * b_per_x + row_y[index] * b_per_y
                    c_share = c_start + row_x[index] * c_per_x + row_y[index] * c_per_y
                    # Each of a pixel's samples has its own threshold, which turns alpha into coverage.
                    if _alpha(stencil, face, b_share, c_share) > 255 * (row_y[index] + 0.5):
                        keys[start + index] = row_keys[index]


@inlined
def _covered(low: float, high: float, count: int) -> tuple[int, int]:
    """The range of pixels between two places."""
    return int(np.ceil(min(max(low, 0.0), count))), int(min(max(high + 1, 0.0), count))


@inlined
def _key(
    face: int, b_share: float, c_share: float, a_depth: np.float32, b_depth: np.float32, c_depth: np.float32
) -> np.int32:
    is_inside = (b_share >= _SEAM) & (c_share >= _SEAM) & (np.float32(1) - b_share - c_share >= _SEAM)
    key = np.int32(np.int32(a_depth + b_share * b_depth + c_share * c_depth) << FACE_BITS | face)
    return key if is_inside else np.int32(EMPTY)


@inlined
def _at_corners(values: Array, face: int, channel: int, b_share: float, c_share: float) -> float:
    a_value = values[face, 0, channel]
    value: float = (
        a_value + b_share * (values[face, 1, channel] - a_value) + c_share * (values[face, 2, channel] - a_value)
    )
    return value


@inlined
def _alpha(stencil: Stencil, face: int, b_share: float, c_share: float) -> float:
    """Bilinear."""
    u, v = _at_corners(stencil.uv, face, 0, b_share, c_share), _at_corners(stencil.uv, face, 1, b_share, c_share)
    alpha = stencil.alpha
    x, y = min(max(int(u), 0), alpha.shape[1] - 2), min(max(int(v), 0), alpha.shape[0] - 2)
    upper: float = alpha[y, x] + (u - x) * (np.float32(alpha[y, x + 1]) - alpha[y, x])
    lower: float = alpha[y + 1, x] + (u - x) * (np.float32(alpha[y + 1, x + 1]) - alpha[y + 1, x])
    return upper + (v - y) * (lower - upper)


@kernel
def _interpolate(values: Array, points: Array, faces: Array, shown: Array) -> Array:
    result = np.zeros((shown.shape[0], shown.shape[1], values.shape[2]), np.float32)
    for y in range(shown.shape[0]):
        for x in range(shown.shape[1]):
            face = shown[y, x]
            if face < 0:
                continue
            a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
            ax, ay = points[a, 0], points[a, 1]
            bx, by, cx, cy = points[b, 0] - ax, points[b, 1] - ay, points[c, 0] - ax, points[c, 1] - ay
            area = bx * cy - cx * by
            b_share, c_share = ((x - ax) * cy - cx * (y - ay)) / area, (bx * (y - ay) - (x - ax) * by) / area
            for channel in range(values.shape[2]):
                result[y, x, channel] = _at_corners(values, face, channel, b_share, c_share)
    return result
