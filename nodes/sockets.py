"""Socket types, and the inputs that several nodes share."""

from typing import Any

from comfy_api.latest import io

from .core import core

Poses = io.Custom("POSE_KEYPOINT")
Frames = io.Custom("MOTIONFORMER_FRAMES")
Source = io.Custom("MOTIONFORMER_SOURCE")
Model = io.Custom("MOTIONFORMER_MODEL")
Parser = io.Custom("MOTIONFORMER_PARSER")
Labels = io.Custom("MOTIONFORMER_LABELS")  # uint8 [B, H, W]
Structure = io.Custom("MOTIONFORMER_STRUCTURE")  # float16 [B, 2, H, W]
Actor = io.Custom("MOTIONFORMER_ACTOR")


def schema(
    node: str, title: str, group: str, description: str, inputs: list[Any], outputs: list[Any], **options: Any
) -> Any:
    category = f"MotionFormer/{group}".rstrip("/")
    return io.Schema(
        f"MotionFormer{node}", f"{title} (MotionFormer)", category, inputs, outputs, description=description, **options
    )


def person(name: str = "person", whom: str = "Whose motion to take") -> Any:
    return io.Int.Input(
        name, default=0, min=0, max=64, tooltip=f"{whom}, counted from 1 at the left. 0 is the most prominent."
    )


def fps() -> Any:
    return io.Float.Input(
        "fps", default=30, min=0.1, max=240, step=0.01, tooltip="The frame rate of images or poses that state none."
    )


def poses(tooltip: str = "Poses from this pack or any other.", optional: bool = False) -> Any:
    return Poses.Input("poses", optional=optional, tooltip=tooltip)


def motion(tooltip: str = "The built-in motion that plays when no video or poses are wired in.") -> Any:
    return io.Combo.Input("motion", options=list(core.MOTION_NAMES), default="dance", tooltip=tooltip)


def parser() -> Any:
    return Parser.Input("parser", optional=True, tooltip="Another parser than the shipped one, from Load Parser.")


def scale() -> Any:
    return io.Float.Input(
        "scale",
        default=0,
        min=0,
        max=4,
        step=0.05,
        optional=True,
        tooltip="The person's size against the picture's. 0 is the largest, up to 1, at which the whole motion fits.",
    )


def shadow() -> Any:
    return io.Float.Input(
        "shadow",
        default=core.DEFAULT_SHADOW,
        min=0,
        max=1,
        step=0.05,
        tooltip="How dark the person's shadow is. 0 is none.",
    )


def repository() -> Any:
    return io.String.Input(
        "repository",
        default="",
        tooltip="A Hugging Face repository as owner/name, used instead of the file if filled in.",
    )


def camera_angle() -> Any:
    return io.Float.Input(
        "camera_angle",
        default=0,
        min=-180,
        max=180,
        step=5,
        tooltip="Degrees round the performer of a BVH file or built-in motion.",
    )


def filename_prefix(default: str) -> Any:
    return io.String.Input(
        "filename_prefix", default=default, tooltip="The name in the output folder, to which a number is added."
    )


def source_extras() -> list[Any]:
    return [
        io.Mask.Input(
            "mask", optional=True, tooltip="The person's matte, in place of the automatic one. Either polarity works."
        ),
        Poses.Input(
            "source_pose",
            optional=True,
            tooltip="The person's pose in the picture, for a character that is not detected.",
        ),
        io.Image.Input("back", optional=True, tooltip="The same person from behind. Without it the back is made up."),
    ]


def driver_sockets() -> list[Any]:
    return [
        io.Video.Input("video", optional=True, tooltip="The motion to copy. Its length, rate and sound carry over."),
        poses("The motion as poses. They take the place of the video's, whose rate and sound still carry over.", True),
    ]


def backgrounds() -> list[Any]:
    return [
        io.Image.Input(
            "background", optional=True, tooltip="A picture or frames to stand before, scaled to fill the frame."
        ),
        io.Video.Input("background_video", optional=True, tooltip="A video to stand before. It loops."),
    ]
