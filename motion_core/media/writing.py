"""Encoding a frame stream as a video, a GIF or numbered PNGs."""

import shutil
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.filter import Graph
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter
from PIL import Image
from PIL.PngImagePlugin import PngInfo

from ..common.arrays import Array
from ..common.files import staged, staged_folder
from ..common.streams import Progress, ahead, reported, silent
from ..errors import MotionError
from .audio import AudioTrack, drained
from .frames import SYNTHETIC, FrameStream

_BT709 = 1  # FFmpeg's number for its matrix, primaries and transfer alike
_FASTEST_GIF = 50  # browsers slow shorter frames down


@dataclass(frozen=True)
class _Encoding:
    codec: str
    pixel_format: str
    audio_codec: str
    options: dict[str, str] = field(default_factory=dict)


_H264 = _Encoding("libx264", "yuv420p", "aac", {"crf": "17", "preset": "ultrafast"})
_VP9_OPTIONS = {"crf": "22", "b": "0", "deadline": "realtime", "cpu-used": "6", "row-mt": "1"}
_PRORES_OPTIONS = {"profile": "4444", "global_quality": str(4 * 118)}  # a fixed quantiser of 4, which needs no search
_ENCODINGS = {  # by suffix and transparency
    (".mp4", False): _H264,
    (".mov", False): _H264,
    (".mov", True): _Encoding("prores_ks", "yuva444p10le", "aac", _PRORES_OPTIONS),
    (".webm", False): _Encoding("libvpx-vp9", "yuv420p", "libopus", _VP9_OPTIONS),
    (".webm", True): _Encoding("libvpx-vp9", "yuva420p", "libopus", _VP9_OPTIONS),
}


def is_folder(output: str | Path) -> bool:
    return str(output).endswith(("/", "\\")) or Path(output).is_dir()


def check_output(output: str | Path, transparent: bool) -> None:
    """Refuse, before any work, an output that could not be written."""
    suffix = Path(output).suffix.lower()
    if is_folder(output) or suffix == ".gif" or (suffix, transparent) in _ENCODINGS:
        return
    if (suffix, False) in _ENCODINGS:
        raise MotionError(f"{output}: MP4 cannot hold transparency; use .webm, .mov, .gif or a folder")
    raise MotionError(f"{output}: the output must end in .mp4, .webm, .mov, .gif, or / for numbered PNGs")


def write_stream(stream: FrameStream, output: str | Path, progress: Progress = silent) -> None:
    check_output(output, stream.transparent)
    path = Path(output)
    pictures = reported(ahead(stream.pictures()), "frames", stream.count, progress)
    if is_folder(output):
        with staged_folder(path, r"\d{6,}\.png", SYNTHETIC.encode()) as draft:
            _write_pngs(stream, pictures, draft)
        return
    with staged(path) as draft:
        try:
            (_write_gif if path.suffix.lower() == ".gif" else _write_video)(stream, pictures, draft)
        except av.FFmpegError as error:
            raise MotionError(f"{path}: cannot be written: {error.strerror}") from error


def _write_pngs(stream: FrameStream, pictures: Iterable[Array], folder: Path) -> None:
    info = PngInfo()
    info.add_text("Comment", stream.provenance)
    for index, picture in enumerate(pictures):
        Image.fromarray(picture).save(folder / f"{index:06}.png", pnginfo=info, compress_level=1)


def _video_frame(picture: Array) -> av.VideoFrame:
    return av.VideoFrame.from_numpy_buffer(np.ascontiguousarray(picture), "rgba" if picture.shape[2] == 4 else "rgb24")


def _bleed(picture: Array) -> Array:
    """Give clear pixels their neighbours' colour, or chroma subsampling would darken the edge."""
    weighted = cv2.blur(cv2.cvtColor(picture, cv2.COLOR_RGBA2mRGBA), (7, 7))
    nearby = cv2.cvtColor(weighted, cv2.COLOR_mRGBA2RGBA)
    nearby[..., 3] = 0
    return cv2.copyTo(picture, np.ascontiguousarray(picture[..., 3]), nearby)


def _write_video(stream: FrameStream, pictures: Iterable[Array], path: Path) -> None:
    encoding = _ENCODINGS[path.suffix.lower(), stream.transparent]
    # Players take only 4:2:0 H.264, which has no odd sizes: the last row or column is repeated.
    pad_x, pad_y = (side % 2 if encoding is _H264 else 0 for side in stream.size)
    with ExitStack() as cleanup:
        options = {} if path.suffix.lower() == ".webm" else {"movflags": "+faststart"}
        container = cleanup.enter_context(av.open(str(path.absolute()), "w", options=options))
        container.metadata["comment"] = stream.provenance
        video = container.add_stream(encoding.codec, stream.rate, encoding.options)
        assert isinstance(video, av.VideoStream)
        codec = video.codec_context
        codec.width, codec.height, codec.pix_fmt = stream.size[0] + pad_x, stream.size[1] + pad_y, encoding.pixel_format
        codec.colorspace = codec.color_primaries = codec.color_trc = _BT709
        codec.color_range, codec.thread_type = ColorRange.MPEG, "FRAME"
        audio = stream.audio and AudioTrack(stream.audio, container, encoding.audio_codec, cleanup)
        reformatter = VideoReformatter()
        for index, picture in enumerate(pictures):
            if pad_x or pad_y:
                picture = cv2.copyMakeBorder(picture, 0, pad_y, 0, pad_x, cv2.BORDER_REPLICATE)
            frame = reformatter.reformat(
                _video_frame(_bleed(picture) if stream.transparent else picture),
                format=encoding.pixel_format,
                interpolation="AREA",  # of the chroma; three times as fast as the default
                dst_colorspace=Colorspace.ITU709,
                dst_color_range=ColorRange.MPEG,
            )
            frame.pts, frame.time_base = index, 1 / stream.rate
            container.mux(video.encode(frame))
            if audio:
                audio.write_until(float((index + 1) / stream.rate))
        container.mux(video.encode(None))


def _write_gif(stream: FrameStream, pictures: Iterable[Array], path: Path) -> None:
    """With a palette for each frame, so that nothing has to be held back."""
    rate = min(stream.rate, Fraction(_FASTEST_GIF))
    graph = Graph()
    source = graph.add_buffer(
        None, *stream.size, av.VideoFormat("rgba" if stream.transparent else "rgb24"), time_base=1 / rate
    )
    split, palette = graph.add("split"), graph.add("palettegen", "stats_mode=single")
    quantise = graph.add("paletteuse", "new=1:dither=bayer:bayer_scale=4")
    graph.link_nodes(source, split, quantise, graph.add("buffersink"))
    split.link_to(palette, 1)
    palette.link_to(quantise, 0, 1)
    graph.configure()
    plain = path.with_stem("plain")
    with av.open(str(plain.absolute()), "w") as container:
        video = container.add_stream("gif", rate)
        assert isinstance(video, av.VideoStream)
        codec = video.codec_context
        codec.width, codec.height, codec.pix_fmt = *stream.size, "pal8"

        def encode(frame: av.VideoFrame | None) -> None:
            graph.push(frame)
            for ready in drained(graph):
                container.mux(video.encode(ready))

        written = 0
        for index, picture in enumerate(pictures):
            if index * rate >= written * stream.rate:
                frame = _video_frame(picture)
                frame.pts, frame.time_base, written = written, 1 / rate, written + 1
                encode(frame)
        encode(None)
        container.mux(video.encode(None))
    with (
        plain.open("rb") as written_file,
        path.open("wb") as target,
    ):  # FFmpeg writes no comment; one follows its loop block
        head, comment = written_file.read(1024), stream.provenance.encode()
        split_at = head.index(b"NETSCAPE2.0") + 16
        target.write(head[:split_at] + b"\x21\xfe" + bytes([len(comment)]) + comment + b"\x00" + head[split_at:])
        shutil.copyfileobj(written_file, target)
