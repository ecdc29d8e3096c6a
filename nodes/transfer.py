"""Nodes that rig a picture and move it."""

from typing import Any

import torch
from comfy_api.latest import io
from torch import Tensor

from . import host, inputs, sockets
from .convert import to_driver, to_image
from .core import core
from .folders import model_names


class RigPhoto(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "RigPhoto",
            "Rig Photo",
            "transfer",
            "Finds the person in a picture and dresses a 3D body in it.",
            [
                io.Image.Input("image", tooltip="A picture of the person."),
                sockets.person("person", "Who in the picture moves"),
                *sockets.source_extras(),
                sockets.Labels.Input(
                    "labels",
                    optional=True,
                    tooltip="Labels in place of the parser's; they decide what is sleeve, skirt or hair.",
                ),
                sockets.parser(),
            ],
            [
                sockets.Source.Output("source", "source", tooltip="For Transfer Motion."),
                sockets.Poses.Output("pose", "pose", tooltip="The person's pose, for Retarget Poses."),
                io.Mask.Output("matte", "matte", tooltip="The person's soft matte, for Background Plate."),
                io.Image.Output("people", "people", tooltip="The picture's people with their numbers."),
            ],
        )

    @classmethod
    def execute(cls, image: Tensor, person: int, **extras: Any) -> Any:
        source = inputs.source(image, person, **extras)
        subject = source.subject
        pose, matte = core.to_keypoints(subject.pose), torch.tensor(subject.matte)[None]
        shown = host.preview(core.tinted(subject.picture, subject.labels))
        return io.NodeOutput(source, pose, matte, to_image(subject.preview), ui=shown)


class LoadModel(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "LoadModel",
            "Load Model",
            "transfer",
            "Loads a MotionFormer network.",
            [
                io.Combo.Input(
                    "model",
                    options=[core.SHIPPED_MODEL, *model_names("motionformer")],
                    tooltip="The shipped network, or a file in models/motionformer.",
                ),
                sockets.repository(),
            ],
            [sockets.Model.Output("model_out", "model", tooltip="For Transfer Motion.")],
        )

    @classmethod
    def fingerprint_inputs(cls, model: str, repository: str) -> int:
        return host.modified(host.checkpoint_name(model, repository))

    @classmethod
    def execute(cls, model: str, repository: str) -> Any:
        return io.NodeOutput(host.managed(core.load_motionformer, host.checkpoint_name(model, repository)))


class TransferMotion(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "TransferMotion",
            "Transfer Motion",
            "transfer",
            "Draws the rigged person in each pose. Frames are rendered when a later node reads them.",
            [
                sockets.Source.Input("source", tooltip="From Rig Photo."),
                sockets.poses(
                    "The poses as they should lie in the frame, usually from Retarget Poses. Their canvas is the frame."
                ),
                io.Int.Input(
                    "preview_frame",
                    default=0,
                    min=0,
                    max=10**6,
                    tooltip="The frame that the preview, flow and blend show, counted from 0.",
                ),
                sockets.Model.Input(
                    "model",
                    optional=True,
                    tooltip="A network that corrects the picture. Without one the body is drawn as it is.",
                ),
            ],
            [
                sockets.Frames.Output("frames", "frames", tooltip="The person on a transparent background."),
                io.Image.Output(
                    "flow",
                    "flow",
                    tooltip="The network's residual flow on the person crop: direction as hue, size as saturation.",
                ),
                io.Mask.Output(
                    "blend",
                    "blend",
                    tooltip="White where the source's pixels are kept, black where the network paints.",
                ),
            ],
        )

    @classmethod
    def execute(
        cls,
        source: core.Source,
        poses: Any,
        preview_frame: int,
        model: host.Managed[core.MotionFormer] | None = None,
    ) -> Any:
        motion = to_driver(poses, canvas=source.subject.pose.canvas).poses
        network = model.loaded() if model else None
        picture, flow, blend = core.inspect(source, motion, min(preview_frame, len(motion) - 1), network, host.device())
        stream = core.transfer(source, motion, network, host.device())
        return io.NodeOutput(
            model.backing(stream) if model else stream,
            to_image(flow),
            torch.from_numpy(blend)[None],
            ui=host.preview(picture),
        )


NODES = [RigPhoto, LoadModel, TransferMotion]
