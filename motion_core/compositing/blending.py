"""Laying a rendered person over a background."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

import cv2

from ..common.arrays import Array, Size
from ..common.imaging import Box, cover, size_of
from ..defaults import DEFAULT_SHADOW
from ..media.frames import Frame, FrameStream
from ..media.reading import Clip
from .shadow import SHEAR, cast_shadow
from .wall import WallShadow

_OVER_REAL = 0.6  # of the shade round the shoes, on a floor that has the photo's already
_KEPT, _SAME_LEVEL = 0.7, 1  # the share of a photo's background that its plate has, within so many 8-bit levels


@dataclass(frozen=True)
class OwnScene:
    """The background is the photo's own. It keeps the person's real shadow, unless that fell on a plain wall."""

    wall: WallShadow | None

    @classmethod
    def of(cls, stream: FrameStream, background: Array | Clip) -> OwnScene | None:
        """None unless `background` is a plate of the stream's photo."""
        if stream.photo is None or stream.size != size_of(stream.photo[0]):
            return None
        if isinstance(background, Clip) and background.frame_count > 1:
            return None
        picture, matte = stream.photo
        plate = cover(next(background.frames()) if isinstance(background, Clip) else background, stream.size)
        is_kept = (cv2.absdiff(plate, picture).max(2) <= _SAME_LEVEL) & (matte == 0)
        return cls(WallShadow.of(picture, plate, matte)) if is_kept.sum() > _KEPT * (matte == 0).sum() else None


def composite(
    stream: FrameStream, background: Array | Clip, shadow: float = DEFAULT_SHADOW, scene: OwnScene | None = None
) -> FrameStream:
    """`background` fills the frame without distortion; a clip plays at its own speed and loops."""
    if not stream.transparent:
        return stream
    scene = scene or OwnScene.of(stream, background)

    def render() -> Iterator[Frame]:
        plates = (
            _looped(background, stream.size, stream.rate)
            if isinstance(background, Clip)
            else itertools.repeat(cover(background, stream.size))
        )
        for frame, plate in zip(stream.render(), plates, strict=False):
            yield Frame(Box(0, 0, *stream.size), over(frame, plate, shadow, scene), maps=frame.maps)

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


def over(frame: Frame, plate: Array, shadow: float = 0, scene: OwnScene | None = None) -> Array:
    """uint8 [H, W, 3]"""
    picture = plate.copy()
    if frame.box.empty:
        return picture
    alpha = cv2.extractChannel(frame.pixels, 3)
    wall = scene and scene.wall
    if shadow and frame.floor is not None:
        if scene and not wall:
            cast_shadow(picture, alpha, frame.box, frame.floor, _OVER_REAL * shadow, None)
        else:
            cast_shadow(picture, alpha, frame.box, frame.floor, shadow, wall.offset[0] if wall else SHEAR)
    if shadow and wall:
        wall.cast(picture, alpha, frame.box, frame.floor, shadow / DEFAULT_SHADOW)
    window = picture[frame.box.slices]
    clear = cv2.cvtColor(cv2.bitwise_not(alpha), cv2.COLOR_GRAY2RGB)
    cv2.add(cv2.multiply(window, clear, clear, 1 / 255), cv2.cvtColor(frame.pixels, cv2.COLOR_RGBA2RGB), window)
    return picture
