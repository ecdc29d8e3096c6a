"""How a person is cropped and sized for the parser, in training and in use alike."""

import numpy as np

from ..common.arrays import Array, Size
from ..common.imaging import Box
from .dino import PATCH

PATCHES = 560


def person_box(silhouette: Array) -> Box:
    """A box with room for the hair, hems and bags that a coarse silhouette [H, W] leaves out."""
    box = Box.of_mask(silhouette)
    width, height = box.size
    x, y = round(0.14 * max(width, height)), round(0.07 * max(width, height))
    return Box(box.left - x, box.top - y, box.right + x, box.bottom + y).inside(silhouette.shape[::-1])


def network_size(size: Size, patches: int = PATCHES) -> Size:
    """The input size with the shape of `size` and about that many patches."""
    columns = int(np.clip(round(np.sqrt(patches * size[0] / size[1])), 6, patches // 6))
    return columns * PATCH, patches // columns * PATCH
