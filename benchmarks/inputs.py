"""The benchmark's inputs, made from one photo and one video."""

import itertools
from dataclasses import dataclass
from pathlib import Path

import av
import numpy as np

from motion_core.common.arrays import Size
from motion_core.common.imaging import cover, resize, scaled, size_of
from motion_core.media.pictures import flatten, read_picture, write_picture
from motion_core.media.reading import open_clip


@dataclass(frozen=True)
class Inputs:
    photo: Path
    video: Path
    folder: Path

    def picture(self, size: Size) -> Path:
        """The whole photo at `size`, its sides continued as far as needed."""
        path = self.folder / f"photo_{size[0]}x{size[1]}.png"
        if not path.exists():
            picture = flatten(read_picture(self.photo))
            picture = resize(picture, scaled(size_of(picture), size[1] / len(picture)))
            write_picture(cover(np.pad(picture, ((0, 0), (size[0], size[0]), (0, 0)), "edge"), size), path)
        return path

    def driver(self, frames: int, video: Path | None = None) -> Path:
        """The video at 720×1280, looped to that length."""
        clip = open_clip(video or self.video)
        path = self.folder / f"{Path(clip.name).stem}_{frames}.mp4"
        if not path.exists():
            looped = (cover(frame, (720, 1280)) for _ in itertools.count() for frame in clip.frames(1280))
            # Not with our own writer, whose files are quicker to decode than a camera's.
            with av.open(str(path), "w") as container:
                stream = container.add_stream("libx264", clip.rate, {"preset": "veryfast"})
                assert isinstance(stream, av.VideoStream)
                stream.codec_context.width, stream.codec_context.height = 720, 1280
                for picture in itertools.islice(looped, frames):
                    container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
                container.mux(stream.encode(None))
        return path
