"""Laying a rendered person over a background."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction

import cv2
import numpy as np

from ..common.arrays import Array, Size, to_bytes
from ..common.imaging import Box, blur, cover, resize, size_of
from ..defaults import DEFAULT_SHADOW
from ..media.frames import Frame, FrameStream
from ..media.reading import Clip


def composite(stream: FrameStream, background: Array | Clip, shadow: float = DEFAULT_SHADOW) -> FrameStream:
    """`background` fills the frame without distortion; a clip plays at its own speed and loops."""
    if not stream.transparent:
        return stream

    def render() -> Iterator[Frame]:
        plates = (
            _looped(background, stream.size, stream.rate)
            if isinstance(background, Clip)
            else itertools.repeat(cover(background, stream.size))
        )
        for frame, plate in zip(stream.render(), plates, strict=False):
            yield Frame(Box(0, 0, *stream.size), over(frame, plate, shadow), maps=frame.maps)

    return replace(stream, transparent=False, render=render)


def _looped(clip: Clip, size: Size, rate: Fraction) -> Iterator[Array]:
    if clip.frame_count == 1:
        yield from itertools.repeat(cover(next(clip.frames()), size))
    shown = 0
    for index, frame in enumerate(frame for _ in itertools.count() for frame in clip.frames()):
        if shown < (index + 1) * rate / clip.rate:
            plate = cover(frame, size)
        while shown < (index + 1) * rate / clip.rate:
            shown += 1
            yield plate


def over(frame: Frame, plate: Array, shadow: float = 0) -> Array:
    """uint8 [H, W, 3]"""
    picture = plate.copy()
    if frame.box.empty:
        return picture
    if shadow and frame.floor is not None:
        _cast_shadow(picture, frame, frame.floor, shadow)
    window = picture[frame.box.slices]
    clear = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(frame.pixels, 3)), cv2.COLOR_GRAY2RGB)
    cv2.add(cv2.multiply(window, clear, clear, 1 / 255), cv2.cvtColor(frame.pixels, cv2.COLOR_RGBA2RGB), window)
    return picture


def _cast_shadow(picture: Array, frame: Frame, floor: float, strength: float) -> None:
    """Each column of the floor darkens by how near the body comes to it, so a lifted foot loses its shadow."""
    unit = 0.02 * max(frame.box.size[1], floor - frame.box.top)
    step = max(1, round(unit / 6))
    lift = np.maximum(floor - np.arange(frame.box.top, frame.box.bottom, step, dtype=np.float32), 0)[:, None] / unit
    nearness = (frame.pixels[::step, ::step, 3] * (0.75 * np.exp(-lift / 4) + 0.25 * np.exp(-lift / 40))).max(0) / 255
    reach = round(4 * unit / step) + 1
    darkness = blur(np.pad(nearness, reach)[None], 1.1 * unit / step)
    rows = step * (np.arange(-reach, reach, dtype=np.float32)[:, None] + 0.5)
    shade = 1 - np.minimum(1.6 * strength * darkness, 1) * np.exp(-((rows / (1.1 * unit) + 0.5) ** 2) / 2)
    box = Box(-reach, -reach, len(nearness) + reach, reach).times(step).shifted(frame.box.left, round(floor))
    shown = box.inside(size_of(picture))
    if not shown.empty:
        light = cv2.cvtColor(resize(to_bytes(255 * shade), box.size)[shown.within(box)], cv2.COLOR_GRAY2RGB)
        cv2.multiply(picture[shown.slices], light, picture[shown.slices], 1 / 255)
