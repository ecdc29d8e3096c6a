"""Nodes that drive a trained actor, whole or stage by stage."""

from typing import Any

import torch
from comfy_api.latest import io
from torch import Tensor

from . import host, inputs, sockets
from .convert import check_memory, to_driver, to_video
from .core import core
from .folders import model_names

_ACTOR = sockets.Actor.Input("actor", tooltip="From Load Actor.")
_PLACED_POSES = sockets.poses("Poses in the actor's frame, from Actor Poses.")
_WRINKLES = io.Float.Input(
    "wrinkles", default=1, min=0, max=10, step=0.1, tooltip="Scales the folds of the cloth. 1 is as filmed."
)
_LABELS = sockets.Labels.Input(
    "labels", optional=True, tooltip="Labels in place of the actor's own: edited ones, or another outfit's."
)
_PERSON = sockets.Frames.Output(
    "frames", "frames", tooltip="The actor on a transparent background, with matte, labels and structure."
)


class LoadActor(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "LoadActor",
            "Load Actor",
            "actor",
            "Loads an actor that was trained with: python -m train actor",
            [
                io.Combo.Input(
                    "actor", options=model_names("actor") or ["none"], tooltip="A file in models/motionformer."
                ),
                sockets.repository(),
            ],
            [sockets.Actor.Output("actor_out", "actor", tooltip="For Reenact or the actor's stages.")],
        )

    @classmethod
    def fingerprint_inputs(cls, actor: str, repository: str) -> int:
        return host.modified(host.checkpoint_name(actor, repository))

    @classmethod
    def execute(cls, actor: str, repository: str) -> Any:
        if actor == "none" and not repository.strip():
            raise core.MotionError("train an actor and put its file in models/motionformer, or name a repository")
        loaded = core.load_actor(host.checkpoint_name(actor, repository))
        return io.NodeOutput(host.Managed.of(loaded, loaded.networks), ui=host.preview(loaded.plate))


class Reenact(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "Reenact",
            "Reenact",
            "actor",
            "Makes a trained actor do the motion of a video.",
            [
                _ACTOR,
                sockets.motion(),
                io.Boolean.Input(
                    "retarget",
                    default=True,
                    tooltip="Bring the driver to the actor's place and size. Off, its pixel positions are used.",
                ),
                sockets.person(),
                _WRINKLES,
                *sockets.driver_sockets(),
                *sockets.backgrounds(),
            ],
            [io.Video.Output("video_out", "video", tooltip="The result, with the driver's rate and sound."), _PERSON],
        )

    @classmethod
    def execute(
        cls,
        actor: host.Managed[core.Actor],
        motion: str,
        retarget: bool,
        person: int,
        wrinkles: float,
        video: Any = None,
        poses: Any = None,
        background: Tensor | None = None,
        background_video: Any = None,
    ) -> Any:
        driver, direction = (
            inputs.driver(video, poses, person, motion, host.progress(), every_frame=True),
            core.Direction(wrinkles),
        )
        scene = inputs.background(background, background_video, float(driver.poses.rate))
        finished, alone = (
            actor.backing(core.reenact(actor.model, driver.poses, direction, staging, driver.audio, host.device()))
            for staging in (
                core.Staging(retarget, background=scene),
                core.Staging(retarget, transparent=True),
            )
        )
        result, shown = to_video(finished)
        return io.NodeOutput(result, alone, ui=shown)


class ActorPoses(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "ActorPoses",
            "Actor Poses",
            "actor",
            "Brings a motion to where the actor stood, at the actor's size there.",
            [_ACTOR, sockets.poses("The motion.")],
            [sockets.Poses.Output("poses_out", "poses", tooltip="For Actor Perform.")],
        )

    @classmethod
    def execute(cls, actor: host.Managed[core.Actor], poses: Any) -> Any:
        placed = core.normalise(to_driver(poses).poses, actor.model.footing, actor.model.size)
        return io.NodeOutput(core.to_keypoints(placed))


class ActorPerform(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "ActorPerform",
            "Actor Perform",
            "actor",
            "Runs the shape, structure and appearance stages. A stage whose result is wired in is skipped.",
            [
                _ACTOR,
                _PLACED_POSES,
                _WRINKLES,
                _LABELS,
                sockets.Structure.Input(
                    "structure", optional=True, tooltip="A structure map in place of the actor's own."
                ),
            ],
            [_PERSON],
        )

    @classmethod
    def execute(
        cls,
        actor: host.Managed[core.Actor],
        poses: Any,
        wrinkles: float,
        labels: Tensor | None = None,
        structure: Tensor | None = None,
    ) -> Any:
        direction = core.Direction(wrinkles, *(None if maps is None else maps.numpy() for maps in (labels, structure)))
        motion = to_driver(poses).poses.on_canvas(actor.model.size)
        return io.NodeOutput(actor.backing(core.perform(actor.model, motion, direction, host.device())))


class ActorMaps(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "ActorMaps",
            "Actor Maps",
            "actor",
            "Takes the labels and structure out of an actor's frames, to view, edit or give to another actor.",
            [sockets.Frames.Input("frames", tooltip="From Reenact or Actor Perform.")],
            [
                sockets.Labels.Output("labels", "labels", tooltip="The 18 ATR labels."),
                sockets.Structure.Output("structure", "structure", tooltip="Orientation and confidence of the folds."),
            ],
        )

    @classmethod
    def execute(cls, frames: core.FrameStream) -> Any:
        check_memory(frames.count, frames.size, 5)
        labels = torch.zeros(frames.count, *frames.size[::-1], dtype=torch.uint8)
        structure = torch.zeros(frames.count, 2, *frames.size[::-1], dtype=torch.float16)
        for index, frame in enumerate(core.reported(frames.render(), "maps", frames.count, host.progress())):
            if frame.maps:
                labels[index], structure[index] = map(torch.from_numpy, frame.maps.on_canvas(frames.size))
            elif not frame.box.empty:
                raise core.MotionError("these frames are not an actor's; use Parse Person and Structure Map on them")
        return io.NodeOutput(labels, structure, ui=host.preview(core.PALETTE[labels[0].numpy()]))


class ActorRefine(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "ActorRefine",
            "Actor Refine",
            "actor",
            "Adds the actor's own background and learnt shadows. For another background use Composite.",
            [_ACTOR, sockets.Frames.Input("frames", tooltip="From Actor Perform.")],
            [sockets.Frames.Output("frames_out", "frames", tooltip="The finished frames, for Frames to Video.")],
        )

    @classmethod
    def execute(cls, actor: host.Managed[core.Actor], frames: core.FrameStream) -> Any:
        return io.NodeOutput(actor.backing(core.refined(actor.model, frames, host.device())))


NODES = [LoadActor, Reenact, ActorPoses, ActorPerform, ActorMaps, ActorRefine]
