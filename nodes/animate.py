"""The whole job in one node."""

from functools import partial
from typing import Any

from comfy_api.latest import io
from torch import Tensor

from . import host, inputs, sockets
from .convert import to_image, to_video
from .core import core
from .folders import model_names


class Animate(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        models = [core.BODY_ALONE, core.SHIPPED_MODEL, *model_names("motionformer")]
        return sockets.schema(
            "Animate",
            "Animate Photo",
            "",
            "Makes the person in a picture do the motion of a video.",
            [
                io.Image.Input(
                    "image", tooltip="A picture of the person, best from the front with the arms clear of the body."
                ),
                sockets.motion(),
                io.Combo.Input(
                    "model",
                    options=models,
                    default=core.DEFAULT_MODEL,
                    tooltip="The network that corrects the body's picture. none is the body alone, which is fastest.",
                ),
                io.Boolean.Input(
                    "retarget",
                    default=True,
                    tooltip="Keep the person's own proportions and place. Off, the driver's pixel positions are used.",
                ),
                sockets.person(),
                sockets.person("source_person", "Who in the picture moves"),
                io.Boolean.Input("widen", default=False, tooltip="Grow the canvas until the whole motion fits."),
                sockets.shadow(),
                *sockets.driver_sockets(),
                *sockets.source_extras(),
                *sockets.backgrounds(),
                sockets.scale(),
            ],
            [
                io.Video.Output("video_out", "video", tooltip="The result, with the driver's rate and sound."),
                io.Image.Output("people", "people", tooltip="The driver's people with their numbers."),
            ],
        )

    @classmethod
    def execute(
        cls,
        image: Tensor,
        motion: str,
        model: str,
        retarget: bool,
        person: int,
        source_person: int,
        widen: bool,
        shadow: float,
        video: Any = None,
        poses: Any = None,
        background: Tensor | None = None,
        background_video: Any = None,
        scale: float = 0,
        **source_extras: Any,
    ) -> Any:
        with core.meanwhile(partial(inputs.driver, video, poses, person, motion), host.progress()) as following:
            source = inputs.source(image, source_person, **source_extras)
            source.prepare(plate=background is None and background_video is None)
            driver = following.result()
        scene = inputs.background(background, background_video, float(driver.poses.rate))
        staging = core.Staging(retarget, widen, scene, shadow=shadow, scale=scale or None)
        name = host.checkpoint_name(model, "")
        network = None if model == core.BODY_ALONE else host.managed(core.load_motionformer, name).loaded()
        result, shown = to_video(core.animate(source, driver.poses, staging, network, driver.audio, host.device()))
        return io.NodeOutput(result, to_image(driver.cast.preview(person)), ui=shown)


NODES = [Animate]
