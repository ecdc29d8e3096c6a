"""Pictures with mip levels, in the form that the shader reads."""

from typing import NamedTuple

import cv2
import numpy as np

from ..common.arrays import Array

_LEVELS = 6


class Texture(NamedTuple):
    """Texel i of a level lies on texel 2i of the finer one."""

    texels: Array  # uint32 [N]: RGBA, level after level and row after row
    levels: Array  # int64 [L, 3]: each level's first texel, width and height
    zoom: float  # texels of the finest level to one of the picture's pixels

    @classmethod
    def of(cls, picture: Array, enlarge: bool = False) -> Texture:
        """From uint8 [H, W, 4]. With `enlarge`, bilinear lookups are nearly as sharp as bicubic ones."""
        pictures = [picture]
        for _ in range(_LEVELS - 1):
            pictures.append(_halved(pictures[-1]))
        if enlarge:
            size = 2 * picture.shape[1], 2 * picture.shape[0]
            doubled = cv2.warpAffine(picture, 2 * np.eye(2, 3), size, None, cv2.INTER_CUBIC, cv2.BORDER_REPLICATE)
            pictures.insert(0, doubled)
        starts = np.cumsum([0] + [each.size // 4 for each in pictures[:-1]])
        levels = np.array([(start, *each.shape[1::-1]) for start, each in zip(starts, pictures, strict=True)], np.int64)
        return cls(np.concatenate([each.ravel() for each in pictures]).view(np.uint32), levels, 2.0 if enlarge else 1.0)


def _halved(picture: Array) -> Array:
    tent = np.array([0.25, 0.5, 0.25])
    return cv2.sepFilter2D(picture, -1, tent, tent, borderType=cv2.BORDER_REPLICATE)[::2, ::2]
