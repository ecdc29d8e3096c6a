"""Small image operations shared by the stages."""

from collections.abc import Iterable
from types import EllipsisType
from typing import NamedTuple

import cv2
import numpy as np

from .arrays import Array, Size


class Box(NamedTuple):
    """A pixel rectangle; `right` and `bottom` are exclusive."""

    left: int
    top: int
    right: int
    bottom: int

    @classmethod
    def around(cls, points: Array, margin: float = 0) -> Box:
        """The box that holds points [N, 2+]."""
        low, high = np.floor(points[:, :2].min(0) - margin), np.ceil(points[:, :2].max(0) + margin)
        return cls(int(low[0]), int(low[1]), int(high[0]) + 1, int(high[1]) + 1)

    @classmethod
    def union(cls, boxes: Iterable[Box]) -> Box:
        left, top, right, bottom = zip(*boxes, strict=True)
        return cls(min(left), min(top), max(right), max(bottom))

    @classmethod
    def of_mask(cls, mask: Array) -> Box:
        left, top, width, height = cv2.boundingRect(mask.astype(np.uint8))
        return cls(left, top, left + width, top + height)

    @property
    def size(self) -> Size:
        return self.right - self.left, self.bottom - self.top

    @property
    def empty(self) -> bool:
        return min(self.size) <= 0

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    def grown(self, margin: int) -> Box:
        return Box(self.left - margin, self.top - margin, self.right + margin, self.bottom + margin)

    def shifted(self, x: int, y: int) -> Box:
        return Box(self.left + x, self.top + y, self.right + x, self.bottom + y)

    def within(self, outer: Box) -> tuple[EllipsisType, slice, slice]:
        """The index of this box in planes [..., h, w] that lie at `outer`."""
        return (..., *self.shifted(-outer.left, -outer.top).slices)

    def times(self, factor: int) -> Box:
        return Box(*(factor * edge for edge in self))

    def inside(self, size: Size) -> Box:
        """The part of this box on a canvas; it may be empty."""
        left, right = (min(max(x, 0), size[0]) for x in (self.left, self.right))
        top, bottom = (min(max(y, 0), size[1]) for y in (self.top, self.bottom))
        return Box(left, top, right, bottom)


def size_of(picture: Array) -> Size:
    return picture.shape[1], picture.shape[0]


def resize(picture: Array, size: Size, nearest: bool = False) -> Array:
    if size == size_of(picture):
        return picture
    averages = size[0] < picture.shape[1] and picture[0, 0].size <= 4  # OpenCV cannot for more channels
    smooth = cv2.INTER_AREA if averages else cv2.INTER_LINEAR
    return cv2.resize(picture, size, interpolation=cv2.INTER_NEAREST_EXACT if nearest else smooth)


def scaled(size: Size, factor: float) -> Size:
    return max(1, round(size[0] * factor)), max(1, round(size[1] * factor))


def shrink(picture: Array, longest_side: int) -> Array:
    return resize(picture, scaled(size_of(picture), min(1, longest_side / max(size_of(picture)))))


def cover(picture: Array, size: Size) -> Array:
    """Scale to fill `size` without distortion, and crop what overhangs."""
    width, height = size_of(picture)
    kept = scaled(size, min(width / size[0], height / size[1]))
    return resize(picture[Box(0, 0, *kept).shifted((width - kept[0]) // 2, (height - kept[1]) // 2).slices], size)


def blur(picture: Array, sigma: float) -> Array:
    """A Gaussian blur in float32; wide ones run on a shrunken copy."""
    picture = picture.astype(np.float32, copy=False)
    factor = min(1.0, 3 / sigma)
    small = resize(picture, scaled(size_of(picture), factor))
    return resize(cv2.GaussianBlur(small, (0, 0), sigma * factor), size_of(picture))


def wrapped_blur(planes: Array, across: float, along: float) -> Array:
    """A Gaussian blur of [h, w, ...] whose columns go round. A wide one runs on a shrunken copy."""
    size = size_of(planes)
    small_size = scaled(size, min(1, 3 / across))[0], scaled(size, min(1, 3 / along))[1]
    small = cv2.resize(planes.astype(np.float32, copy=False), small_size, interpolation=cv2.INTER_AREA)
    across, along = np.multiply((across, along), np.divide(small_size, size))
    margin = int(3 * across) + 2
    padded = cv2.copyMakeBorder(small, 0, 0, margin, margin, cv2.BORDER_WRAP)
    return cv2.resize(cv2.GaussianBlur(padded, (0, 0), across, sigmaY=along)[:, margin:-margin], size)


def noise(shape: tuple[int, ...], across: float, along: float, seed: int = 0) -> Array:
    """float32 of unit deviation, blurred as by `wrapped_blur`."""
    field = wrapped_blur(np.random.default_rng(seed).standard_normal(shape, np.float32), across, along)
    return np.asarray(field / (field.std() + 1e-9))


def displaced(picture: Array, offsets: Array, nearest: bool = False) -> Array:
    """Each pixel taken from `offsets` [H, W, (x, y)] away."""
    y, x = np.indices(offsets.shape[:2], np.float32)
    mode = cv2.INTER_NEAREST if nearest else cv2.INTER_LINEAR
    return cv2.remap(picture, x + offsets[..., 0], y + offsets[..., 1], mode, borderMode=cv2.BORDER_REPLICATE)


def dense_flow(start: Array, end: Array, finest: int = 1) -> Array:
    """For grey uint8 [H, W]: the offsets by which `end` is `displaced` onto `start`, found at 1 / 2^`finest` size."""
    matcher = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_MEDIUM)
    matcher.setFinestScale(finest)
    return matcher.calc(start, end, np.empty(0))


def distance_to(mask: Array) -> Array:
    """Each pixel's distance to the nearest True of [H, W]."""
    return cv2.distanceTransform((~mask).astype(np.uint8), cv2.DIST_L2, 5)


def grow(mask: Array, radius: float) -> Array:
    """Dilate a boolean mask by a disc, or erode it when the radius is negative."""
    return distance_to(mask) <= radius if radius >= 0 else distance_to(~mask) > -radius


def hull_of(points: Array, size: Size) -> Array:
    """[H, W] bool: the convex hull of points [N, 2+]."""
    corners = cv2.convexHull(points[:, :2].round().astype(np.int32))
    return np.asarray(cv2.fillConvexPoly(np.zeros(size[::-1], np.uint8), corners, (1,)) > 0)


def along_rows(values: Array, known: Array) -> Array:
    """[H, W]: the `known` value that is nearest in the same row."""
    columns = np.arange(known.shape[1])
    before = np.maximum.accumulate(np.where(known, columns, -2 * len(columns)), 1)
    after = np.minimum.accumulate(np.where(known, columns, 3 * len(columns))[:, ::-1], 1)[:, ::-1]
    nearest = np.where(columns - before < after - columns, before, after)
    return np.take_along_axis(values, nearest.clip(0, len(columns) - 1), 1)


def between_ends(mask: Array) -> Array:
    """[H, W] bool: in each row, from the first of a mask's pixels to the last."""
    return np.asarray(np.maximum.accumulate(mask, 1) & np.maximum.accumulate(mask[:, ::-1], 1)[:, ::-1])


def patches_of(mask: Array) -> tuple[Array, Array]:
    """Each pixel's connected patch [H, W], numbered from 1; and the area of each, with none for the rest."""
    _, patches, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return patches, np.append(0, stats[1:, cv2.CC_STAT_AREA])


def large_patches(mask: Array, share: float) -> Array:
    """The connected patches of `mask` that have more than that share of the largest one's area."""
    patches, areas = patches_of(mask)
    return np.asarray((areas > share * areas.max())[patches])


def touching(mask: Array, seed: Array) -> Array:
    """The connected patches of `mask` that meet `seed`."""
    patches = cv2.connectedComponents(mask.astype(np.uint8))[1]
    return np.isin(patches, patches[seed & mask])


def spread(values: Array, weight: Array) -> Array:
    """Fill [H, W, C] smoothly from where `weight` [H, W] is 1 into where it is 0 (push-pull)."""
    weight = weight.astype(np.float32)
    levels = [np.dstack([values.astype(np.float32) * weight[..., None], weight])]
    while max(size_of(levels[-1])) > 1:
        levels.append(cv2.pyrDown(levels[-1]))
    filled = levels[-1][..., :-1] / np.maximum(levels[-1][..., -1:], 1e-12)
    for level in reversed(levels[:-1]):
        coarse = cv2.pyrUp(filled, dstsize=size_of(level)).reshape(*level.shape[:2], -1)
        known = level[..., -1:]
        trust = known if level is levels[0] else np.minimum(known * 4, 1)
        filled = coarse + trust * (level[..., :-1] / np.maximum(known, 1e-12) - coarse)
    return np.asarray(filled)


def from_nearest(values: Array, known: Array) -> Array:
    """[H, W, ...] with each pixel outside `known` [H, W] given the value of the nearest one inside."""
    _, owners = cv2.distanceTransformWithLabels(
        (~known).astype(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return np.asarray(values[known][np.asarray(owners, np.intp) - 1]) if known.any() else values


def signed_distance(mask: Array) -> Array:
    """Each pixel's distance outside the edge of `mask`, negative inside."""
    return np.asarray(np.where(mask, 0.5 - distance_to(~mask), distance_to(mask) - 0.5))


def at(plane: Array, points: Array) -> Array:
    """The values of the pixels nearest to points [..., 2+]."""
    x = np.rint(points[..., 0]).astype(np.intp).clip(0, plane.shape[1] - 1)
    y = np.rint(points[..., 1]).astype(np.intp).clip(0, plane.shape[0] - 1)
    return np.asarray(plane[y, x])


def between(plane: Array, points: Array) -> Array:
    """The values of a float plane at points [h, w, 2+], between its pixels."""
    x, y = (points[..., axis].astype(np.float32) for axis in range(2))
    return cv2.remap(plane, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def places_of(mask: Array) -> Array:
    """[N, 2]: the x and y of a mask's pixels."""
    return np.argwhere(mask)[:, ::-1]


def gradient_at(plane: Array, points: Array) -> Array:
    """[N, 2]: the Sobel gradient of float [H, W] at points [N, 2+]."""
    return np.stack([at(cv2.Sobel(plane, -1, *axis), points) for axis in ((1, 0), (0, 1))], 1)


def shelved(sizes: list[Size], gutter: int = 0) -> list[Box]:
    """Places for rectangles of those sizes, on shelves from the tallest down, each with a `gutter` round it."""
    padded = np.add(sizes, 2 * gutter)
    width = max(padded[:, 0].max(), 1.15 * np.sqrt(padded.prod(1).sum()))
    boxes, left, top, bottom = {}, 0, 0, 0
    for index in np.argsort(-padded[:, 1], kind="stable").tolist():
        if left + padded[index, 0] > width:
            left, top = 0, bottom
        boxes[index] = Box(0, 0, *sizes[index]).shifted(left + gutter, top + gutter)
        left, bottom = left + int(padded[index, 0]), max(bottom, top + int(padded[index, 1]))
    return [boxes[index] for index in range(len(sizes))]


def disc_kernel(width: float) -> Array:
    """A round structuring element [n, n]. `width` is rounded, then made odd so that it has a centre."""
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (round(width) | 1,) * 2)
