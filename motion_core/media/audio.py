"""Carrying sound from one file into another."""

import io
import itertools
from collections.abc import Iterator
from contextlib import ExitStack
from typing import Any

import av
import numpy as np
from av.container import OutputContainer
from av.filter import Graph

from ..common.arrays import Array
from ..errors import blame
from .reading import MediaFile

_SAMPLE_RATE = 48_000
_PLAYABLE = {"aac": {"aac", "mp3", "mp3float"}, "libopus": {"opus", "vorbis"}}


def wave_file(samples: Array, sample_rate: int) -> MediaFile:
    """float [channels, T] as a file in memory."""
    from scipy.io import wavfile

    buffer = io.BytesIO()
    wavfile.write(buffer, sample_rate, samples.T.astype(np.float32))
    return MediaFile(buffer.getvalue())


class AudioTrack:
    """The sound of `file` on the clock of its first picture: copied if the container takes it, else encoded."""

    def __init__(self, file: MediaFile, output: OutputContainer, codec: str, cleanup: ExitStack) -> None:
        self._file, self._output = file, output
        with blame(file, av.FFmpegError):
            self._input = cleanup.enter_context(file.open())
            self._source = self._input.streams.audio[0]
            video = next(iter(self._input.streams.video), None)
            self._start = file.start + (float((video.start_time or 0) * (video.time_base or 0)) if video else 0)
        self._stream: Any
        if (
            self._source.codec_context.name in _PLAYABLE[codec]
            and not file.start
            and self._input.format.name != "mpegts"
        ):
            self._stream = output.add_stream_from_template(self._source)
            self._packets = self._copied()
        else:
            mono = self._source.codec_context.channels == 1
            self._stream = output.add_stream(codec, _SAMPLE_RATE, layout="mono" if mono else "stereo")
            self._stream.codec_context.bit_rate = 96_000 if mono else 192_000
            self._packets = self._encoded()
        self._next: Any = None

    def write_until(self, seconds: float) -> None:
        while packet := self._next or self._read():
            self._next = packet
            if packet.pts * packet.time_base >= seconds:
                return
            self._output.mux(packet)
            self._next = None

    def _read(self) -> Any:
        with blame(self._file, av.FFmpegError):
            return next(self._packets, None)

    def _copied(self) -> Iterator[Any]:
        for packet in self._input.demux(self._source):
            if packet.pts is not None and packet.size:
                packet.pts = packet.dts = packet.pts - round(self._start / (packet.time_base or 1))
                packet.stream = self._stream
                yield packet

    def _encoded(self) -> Iterator[Any]:
        graph = Graph()
        graph.link_nodes(
            graph.add_abuffer(template=self._source),
            graph.add("asetpts", f"PTS-{self._start}/TB"),
            # Trims what comes before zero, and fills a late start or a dropout with silence.
            graph.add("aresample", f"{_SAMPLE_RATE}:async=1:first_pts=0"),
            graph.add("abuffersink"),
        ).configure()
        for frame in itertools.chain(self._input.decode(self._source), [None]):
            graph.push(frame)
            for filtered in drained(graph):
                yield from self._stream.encode(filtered)
        yield from self._stream.encode(None)


def drained(graph: Graph) -> Iterator[Any]:
    """The frames that a filter graph has ready."""
    try:
        while True:
            yield graph.pull()
    except av.error.BlockingIOError, av.error.EOFError:
        return
