"""Giving a drawn outline the softness that the photo's own has, so that the figure sits in its background."""

import cv2
import numpy as np

from ..common.arrays import Array, unit
from ..common.imaging import Box, at, blur, disc_kernel, gradient_at, places_of, size_of
from ..common.kernels import kernel
from .raster import EMPTY, FACE_MASK, ZBuffer

_LEAST, _MOST = 0.4, 1.5  # pixels of Gaussian deviation
_SAMPLING = 0.55  # the deviation that an outline has by being drawn in pixels and measured in them


def edge_softness(picture: Array, matte: Array) -> float:
    """The blur that a drawn outline needs, from how a step's height compares with its steepest slope."""
    window = Box.of_mask(matte > 0.5).grown(8).inside(size_of(matte)).slices
    grey, matte = cv2.cvtColor(picture[window], cv2.COLOR_RGB2GRAY), blur(matte[window], 1.5)
    places = places_of(abs(matte - 0.5) < 0.1)
    normals = unit(gradient_at(matte, places))
    profiles = at(grey, places[:, None] + np.arange(-5, 6)[:, None] * normals[:, None]).astype(np.float32)
    steps = abs(profiles[:, -1] - profiles[:, 0])
    clear = steps > 30
    if not clear.any():
        return _LEAST
    widths = steps[clear] / abs(np.diff(profiles[clear])).max(1) / np.sqrt(2 * np.pi)
    return float(np.sqrt(np.clip(np.median(widths) ** 2 - _SAMPLING**2, _LEAST**2, _MOST**2)))


def feathered(pixels: Array, deviation: float) -> Array:
    """Premultiplied uint8 [h, w, 4] with its outline blurred, in place."""
    soft = cv2.GaussianBlur(pixels, (2 * round(1.6 * deviation) + 1,) * 2, deviation)
    return cv2.copyTo(soft, cv2.compare(cv2.extractChannel(soft, 3), np.array([255.0]), cv2.CMP_LT), pixels)


def soften_hair(pixels: Array, buffer: ZBuffer, faces: range, box: Box, deviation: float) -> None:
    """Blur `pixels` [h, w, 4] along the edges of those `faces`, which lie in `box`. Strands finer than a pixel do."""
    if box.empty or deviation < _LEAST / 2:
        return
    cover = _cover(buffer.keys, faces.start, faces.stop, *box)
    edges = cv2.morphologyEx(cover, cv2.MORPH_GRADIENT, disc_kernel(2.5 * deviation + 1))
    cv2.copyTo(cv2.GaussianBlur(pixels[box.slices], (0, 0), deviation), edges, pixels[box.slices])


@kernel
def _cover(keys: Array, first: int, end: int, left: int, top: int, right: int, bottom: int) -> Array:
    """uint8 [h, w]: how many of each pixel's samples show those faces."""
    cover = np.zeros((bottom - top, right - left), np.uint8)
    for y in range(top, bottom):
        for x in range(left, right):
            for key in keys[y, x]:
                cover[y - top, x - left] += key != EMPTY and first <= key & FACE_MASK < end
    return cover
