"""Nodes between the lazy frame stream and IMAGE, MASK, VIDEO and files."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from comfy_api.latest import io
from torch import Tensor

from . import host, sockets
from .convert import to_clip, to_images, to_matte, to_picture, to_sound, to_video
from .core import core
from .folders import output_file

_FRAMES = sockets.Frames.Input("frames", tooltip="From Transfer Motion, Composite or an actor.")
_SOUND = [
    io.Video.Input("sound_from", optional=True, tooltip="A video whose sound to use, usually the driver."),
    io.Audio.Input("audio", optional=True, tooltip="Sound to use instead."),
]


def _with_sound(frames: core.FrameStream, sound_from: Any = None, audio: Any = None) -> core.FrameStream:
    return replace(frames, audio=to_sound(audio) or (frames.audio if sound_from is None else to_clip(sound_from).audio))


class FramesToVideo(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "FramesToVideo",
            "Frames to Video",
            "frames",
            "Renders frames of any length into a video. Transparency shows as grey.",
            [_FRAMES, *_SOUND],
            [io.Video.Output("video", "video", tooltip="For Save Video.")],
        )

    @classmethod
    def execute(cls, frames: core.FrameStream, **sound: Any) -> Any:
        video, shown = to_video(_with_sound(frames, **sound))
        return io.NodeOutput(video, ui=shown)


class FramesToImages(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "FramesToImages",
            "Frames to Images",
            "frames",
            "Renders frames into memory, for other packs. Refused if they would not fit.",
            [
                _FRAMES,
                io.Int.Input("start", default=0, min=0, max=10**6, tooltip="The first frame, counted from 0."),
                io.Int.Input("count", default=0, min=0, max=10**6, tooltip="How many frames. 0 is all the rest."),
            ],
            [
                io.Image.Output("images", "images", tooltip="The colours, with straight alpha."),
                io.Mask.Output("masks", "masks", tooltip="White on the person; all white for composited frames."),
                io.Float.Output("fps", "fps", tooltip="The frame rate."),
            ],
        )

    @classmethod
    def execute(cls, frames: core.FrameStream, start: int, count: int) -> Any:
        count = min(count or frames.count, frames.count - start)
        if count < 1:
            raise core.MotionError(f"start is {start}, and there are only {frames.count} frames")
        rgba = to_images(itertools.islice(frames.pictures(), start, start + count), count, frames.size, 4)
        return io.NodeOutput(rgba[..., :3], rgba[..., 3], float(frames.rate), ui=host.preview(to_picture(rgba)))


class ImagesToFrames(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "ImagesToFrames",
            "Images to Frames",
            "frames",
            "Brings images and masks, or a video, into the frame stream.",
            [
                sockets.fps(),
                io.Image.Input("images", optional=True, tooltip="The frames."),
                io.Video.Input("video", optional=True, tooltip="A video, used instead of the images."),
                io.Mask.Input(
                    "masks", optional=True, tooltip="The person's matte: one for all frames, or one for each."
                ),
            ],
            [sockets.Frames.Output("frames", "frames", tooltip="For Composite, Frames to Video or Save Frames.")],
        )

    @classmethod
    def execute(cls, fps: float, images: Tensor | None = None, video: Any = None, masks: Tensor | None = None) -> Any:
        clip = to_clip(video, images, fps)
        if video is None and images is not None and images.shape[3] == 4 and to_matte(masks) is None:
            clip, masks = to_clip(None, images[..., :3], fps), images[..., 3]

        def render() -> Iterator[core.Frame]:
            for index, picture in enumerate(clip.frames()):
                if (matte := to_matte(masks, index)) is not None:
                    picture = np.dstack(
                        [picture, (255 * core.resize(matte, clip.size)).round().clip(0, 255).astype(np.uint8)]
                    )
                yield core.Frame.of_picture(picture)

        return io.NodeOutput(
            core.FrameStream(clip.size, clip.rate, clip.frame_count, to_matte(masks) is not None, render, clip.audio)
        )


class SaveFrames(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "SaveFrames",
            "Save Frames",
            "frames",
            "Writes frames into the output folder, with their transparency.",
            [
                _FRAMES,
                sockets.filename_prefix("video/MotionFormer"),
                io.Combo.Input(
                    "format",
                    options=["webm", "mov", "gif", "png", "mp4"],
                    tooltip="png writes a folder of numbered pictures. mp4 cannot hold transparency.",
                ),
                *_SOUND,
            ],
            [],
            is_output_node=True,
        )

    @classmethod
    def execute(cls, frames: core.FrameStream, filename_prefix: str, format: str, **sound: Any) -> Any:
        path = output_file(filename_prefix, "" if format == "png" else f".{format}")
        core.write_stream(_with_sound(frames, **sound), f"{path}/" if format == "png" else path, host.progress())
        return io.NodeOutput(ui=host.saved(path / "000000.png" if format == "png" else path))


NODES = [FramesToVideo, FramesToImages, ImagesToFrames, SaveFrames]
