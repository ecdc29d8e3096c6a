"""Clips: re-iterable streams of upright RGB frames at a constant rate."""

import io
import itertools
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import Colorspace, VideoReformatter

from ..common.arrays import Array, Size
from ..common.files import files_in
from ..common.imaging import resize, scaled, size_of
from ..errors import MotionError, blame
from .pictures import PICTURE_SUFFIXES, check_size, flatten, read_picture

DEFAULT_RATE = Fraction(30)

VIDEO_SUFFIXES = frozenset({".mp4", ".mov", ".m4v", ".webm", ".mkv", ".avi", ".gif", ".mpg", ".mts", ".ts", ".wmv"})
# Before version 19, PyAV must be told to open a file whose tags are not UTF-8. Since then it refuses the option.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if int(av.__version__.split(".")[0]) < 19 else {}


@dataclass(frozen=True)
class MediaFile:
    """A video or audio file, or a stretch of one."""

    source: Path | bytes
    start: float = 0.0  # seconds
    duration: float = 0.0  # 0 runs to the end

    def __str__(self) -> str:
        return str(self.source) if isinstance(self.source, Path) else "the video"

    def open(self) -> InputContainer:
        # An absolute path, so that FFmpeg never takes a name with a colon for a protocol.
        source = str(self.source.absolute()) if isinstance(self.source, Path) else io.BytesIO(self.source)
        container: InputContainer = av.open(source, "r", **_ANY_TAGS)
        return container


@dataclass(frozen=True)
class Clip:
    name: str
    size: Size
    rate: Fraction
    frame_count: int
    read: Callable[[Size], Iterator[Array]]
    audio: MediaFile | None = None
    file: MediaFile | None = None
    stored_pixels: int = 0  # before any stretch for non-square pixels

    def frames(self, longest_side: int | None = None) -> Iterator[Array]:
        """uint8 [H, W, 3], shrunk while decoding if they are larger than `longest_side`."""
        return self.read(scaled(self.size, min(1, longest_side / max(self.size))) if longest_side else self.size)

    def part(self, frames: range) -> Clip:
        """Some of the frames, without sound."""

        def read(size: Size) -> Iterator[Array]:
            return itertools.islice(self.read(size), frames.start, frames.stop, frames.step)

        return Clip(self.name, self.size, self.rate / frames.step, len(frames), read)

    def at_most(self, height: int) -> Clip:
        return replace(self, size=scaled(self.size, min(1, height / self.size[1])))


def open_clip(path: Path) -> Clip:
    """A video, a folder of frames or a single picture."""
    if not path.is_dir() and path.suffix.lower() not in PICTURE_SUFFIXES:
        return video_clip(MediaFile(path))
    paths = files_in(path, PICTURE_SUFFIXES) if path.is_dir() else [path]
    if not paths:
        raise MotionError(f"{path}: the folder holds no pictures")
    return picture_clip(str(path), lambda index: read_picture(paths[index]), len(paths))


def picture_clip(name: str, picture_at: Callable[[int], Array], count: int, rate: Fraction = DEFAULT_RATE) -> Clip:
    full_size = size_of(picture_at(0))

    def read(size: Size) -> Iterator[Array]:
        for index in range(count):
            picture = picture_at(index)
            if size_of(picture) != full_size:
                raise MotionError(f"{name}: frame {index + 1} is {size_of(picture)} pixels, the first is {full_size}")
            yield resize(flatten(picture), size)

    return Clip(name, full_size, rate, count, read)


def video_clip(file: MediaFile) -> Clip:
    with blame(file, av.FFmpegError), file.open() as container:
        if not container.streams.video:
            raise MotionError("there is no video in this file")
        stream = container.streams.video[0]
        check_size((stream.codec_context.width, stream.codec_context.height))
        first = next(container.decode(stream), None)
        if first is None:
            raise MotionError("the video has no frames")
        width = round(first.width * (stream.sample_aspect_ratio or 1))
        size = (first.height, width) if _quarter_turns(first) % 2 else (width, first.height)
        has_audio = bool(container.streams.audio)
        rate, count = _timing(file)
    window = count - round(file.start * rate)
    count = min(window, round(file.duration * rate)) if file.duration else window
    if count < 1:
        raise MotionError(f"{file}: the trimmed video has no frames")
    return Clip(
        str(file),
        size,
        rate,
        count,
        lambda size: _decode(file, rate, count, size),
        file if has_audio else None,
        file,
        first.width * first.height,
    )


def _quarter_turns(frame: av.VideoFrame) -> int:
    return round(frame.rotation / 90) % 4


def _timing(file: MediaFile) -> tuple[Fraction, int]:
    """The rate and count of frames, from the packets: headers misstate both for variable-rate video."""
    with file.open() as container:
        stream = container.streams.video[0]
        starts, last_duration = [], 0
        for packet in container.demux(stream):
            if packet.is_corrupt:
                raise MotionError("the video is truncated or damaged")
            if packet.size and not packet.is_discard:
                starts.append(packet.pts)
                last_duration = packet.duration or 0
        stated = Fraction(1) * (stream.guessed_rate or stream.average_rate or DEFAULT_RATE)  # not PyAV's own type
        times = sorted(start for start in starts if start is not None)
        if len(times) < max(2, len(starts)) or not stream.time_base:
            return stated, len(starts)
        seconds = (times[-1] - times[0]) * stream.time_base
        ends_at = float((times[-1] + last_duration) * stream.time_base)
        if ends_at < _stated_end(container, stream) - 0.5:
            raise MotionError("the video is truncated")
        steady = abs(seconds * stated - (len(times) - 1)) < 0.5
        return stated if steady else ((len(times) - 1) / seconds).limit_denominator(1001), len(times)


def _stated_end(container: InputContainer, stream: av.VideoStream) -> float:
    """In seconds, or 0. Not the frame count: a phone's trim hides frames that the header still counts."""
    if stream.duration and stream.time_base:
        return float(((stream.start_time or 0) + stream.duration) * stream.time_base)
    if tag := stream.metadata.get("DURATION"):  # Matroska's
        return sum(float(field) * 60.0**power for power, field in enumerate(reversed(tag.split(":"))))
    return (container.duration or 0) / av.time_base if len(container.streams) == 1 else 0  # sound may run longer


def _decode(file: MediaFile, rate: Fraction, count: int, size: Size) -> Iterator[Array]:
    """`count` frames on a steady clock, each the frame that the file shows at that time."""
    with blame(file, av.FFmpegError), file.open() as container:
        stream = container.streams.video[0]
        stream.codec_context.thread_type = "AUTO"
        reformatter = VideoReformatter()
        decoded = enumerate(container.decode(stream))
        _, shown = next(decoded)
        origin = shown.time or 0.0
        coming = next(decoded, None)
        for index in range(count):
            now = file.start + (index + 0.5) / rate
            while coming and (coming[0] / rate if coming[1].time is None else coming[1].time - origin) <= now:
                shown, coming = coming[1], next(decoded, None)
            turns = _quarter_turns(shown)
            width, height = size[::-1] if turns % 2 else size
            # Older PyAV heeds the frame's colour tags only if the target's differ from them.
            colours: dict[str, Any] = {"dst_colorspace": Colorspace.DEFAULT, "src_color_range": shown.color_range}
            picture = reformatter.reformat(shown, width, height, "rgb24", interpolation="AREA", **colours).to_ndarray()
            yield np.ascontiguousarray(np.rot90(picture, turns))
