"""The lazy, re-iterable stream of frames that the rendering stages pass to each other."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import cv2
import numpy as np

from ..common.arrays import Array, Size
from ..common.imaging import Box, size_of
from .reading import MediaFile

SYNTHETIC = "Synthetic media: motion transfer by MotionFormer"


@dataclass(frozen=True)
class FrameMaps:
    """Labels and structure at a network's resolution, stretched over `box`."""

    box: Box
    labels: Array  # uint8 [h, w]
    structure: Array  # [2, h, w]

    def on_canvas(self, size: Size) -> tuple[Array, Array]:
        """uint8 [H, W] and float32 [2, H, W]"""
        x, y = np.divide(self.box.size, self.labels.shape[::-1])
        matrix = np.array([[x, 0, self.box.left + (x - 1) / 2], [0, y, self.box.top + (y - 1) / 2]])
        labels, *structure = (
            cv2.warpAffine(plane, matrix, size, flags=cv2.INTER_NEAREST) for plane in (self.labels, *self.structure)
        )
        return labels, np.stack(structure)


@dataclass(frozen=True)
class Frame:
    """The part of a frame that is not empty."""

    box: Box
    pixels: Array  # uint8 [h, w, 3] if opaque, else [h, w, 4] with premultiplied alpha
    floor: float | None = None  # the y at which the person would stand, if they are known to have feet
    maps: FrameMaps | None = None

    @classmethod
    def blank(cls) -> Frame:
        return cls(Box(0, 0, 0, 0), np.zeros((0, 0, 4), np.uint8))

    @classmethod
    def of_picture(cls, picture: Array) -> Frame:
        """From RGB, or RGBA with straight alpha."""
        if picture.shape[2] == 3:
            return cls(Box(0, 0, *size_of(picture)), picture)
        box = Box.of_mask(picture[..., 3] > 0)
        return (
            cls.blank() if box.empty else cls(box, cv2.cvtColor(picture[box.slices], cv2.COLOR_RGBA2mRGBA), box.bottom)
        )

    def picture(self, size: Size) -> Array:
        """The whole frame: RGB, or RGBA with straight alpha."""
        if self.pixels.shape[2] == 3:
            return self.pixels
        whole = np.zeros((*size[::-1], 4), np.uint8)
        if not self.box.empty:
            whole[self.box.slices] = cv2.cvtColor(self.pixels, cv2.COLOR_mRGBA2RGBA)
        return whole


@dataclass(frozen=True)
class FrameStream:
    size: Size
    rate: Fraction
    count: int
    transparent: bool
    render: Callable[[], Iterator[Frame]]
    audio: MediaFile | None = None
    motion_hash: str = ""
    photo: tuple[Array, Array] | None = None  # the picture and the matte that a person was taken from

    def pictures(self) -> Iterator[Array]:
        return (frame.picture(self.size) for frame in self.render())

    @property
    def provenance(self) -> str:
        motion = f"; motion sha256:{self.motion_hash}" if self.motion_hash else ""
        return SYNTHETIC + motion
