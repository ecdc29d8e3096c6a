"""Nodes for the background."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor, nn

from . import host, inputs, sockets
from .convert import to_clip, to_image, to_matte, to_picture
from .core import core
from .folders import model_file, model_names

_NO_LAMA = "none"


def _load_lama(name: str) -> nn.Module:
    return core.load_lama(model_file(name))


class BackgroundPlate(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "BackgroundPlate",
            "Background Plate",
            "compositing",
            "The scene without the person, from a picture or from a fixed camera's video.",
            [
                io.Combo.Input(
                    "lama",
                    options=[_NO_LAMA, *model_names(None, (".safetensors", ".pth", ".pt", ".ckpt"))],
                    tooltip="LaMa weights in models/motionformer. With none, the picture's own texture is continued.",
                ),
                io.Image.Input("image", optional=True, tooltip="A picture, or the frames of a video."),
                io.Mask.Input(
                    "mask",
                    optional=True,
                    tooltip="What to remove from a single picture. Without it the person is found.",
                ),
                io.Video.Input(
                    "video", optional=True, tooltip="A video from a fixed camera, used instead of the image."
                ),
                sockets.parser(),
            ],
            [io.Image.Output("plate", "plate", tooltip="For Composite.")],
        )

    @classmethod
    def execute(
        cls,
        lama: str,
        image: Tensor | None = None,
        mask: Tensor | None = None,
        video: Any = None,
        parser: host.Managed[nn.Module] | None = None,
    ) -> Any:
        inpainter = None if lama == _NO_LAMA else host.managed(_load_lama, lama).loaded()
        if video is None and image is not None and len(image) == 1 and (matte := to_matte(mask)) is not None:
            picture = core.flatten(to_picture(image))
            plate = core.picture_plate(picture, core.resize(matte, core.size_of(picture)), inpainter)
        else:
            plate = core.video_plate(to_clip(video, image), host.parser(parser), inpainter, host.progress())
        return io.NodeOutput(to_image(plate), ui=host.preview(plate))


class Composite(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "Composite",
            "Composite",
            "compositing",
            "Lays the person over a background.",
            [
                sockets.Frames.Input("frames", tooltip="The person on a transparent background."),
                sockets.shadow(),
                *sockets.backgrounds(),
            ],
            [sockets.Frames.Output("frames_out", "frames", tooltip="The finished frames, for Frames to Video.")],
        )

    @classmethod
    def execute(
        cls,
        frames: core.FrameStream,
        shadow: float,
        background: Tensor | None = None,
        background_video: Any = None,
    ) -> Any:
        scene = inputs.background(background, background_video, float(frames.rate))
        if scene is None:
            raise core.MotionError("wire a picture or video into Composite as the background")
        return io.NodeOutput(core.composite(frames, scene, shadow))


NODES = [BackgroundPlate, Composite]
