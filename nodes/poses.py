"""Nodes that make, mend, move, draw and store poses."""

from typing import Any

from comfy_api.latest import io
from torch import Tensor

from . import host, sockets
from .convert import rate_of, to_clip, to_driver, to_image, to_images
from .core import core
from .folders import input_file, output_file, pose_file_names

_PEOPLE = io.Image.Output("people", "people", tooltip="Everyone who was found, with their numbers.")
_POSES = sockets.Poses.Output("poses_out", "poses", tooltip="One person's poses, frame by frame.")


def _with_preview(poses: core.PoseSequence) -> Any:
    drawing = core.draw_pose(poses, int(poses.present.argmax()))
    return io.NodeOutput(core.to_keypoints(poses), ui=host.preview(drawing))


def _with_people(driver: core.Driver, poses: core.PoseSequence, person: int) -> Any:
    host.report_notes(driver)
    people = driver.cast.preview(person)
    return io.NodeOutput(core.to_keypoints(poses), to_image(people), ui=host.preview(people))


class ExtractPoses(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "ExtractPoses",
            "Extract Poses",
            "poses",
            "Follows one person through a video or images.",
            [
                sockets.person(),
                io.Boolean.Input(
                    "hands",
                    default=True,
                    tooltip="Find the fingers of each hand that is large enough.",
                ),
                io.Combo.Input(
                    "estimator",
                    options=["blazepose", "openpose"],
                    tooltip="openpose needs controlnet-aux, is slow, and has non-commercial weights.",
                ),
                sockets.fps(),
                io.Video.Input("video", optional=True, tooltip="The footage."),
                io.Image.Input("images", optional=True, tooltip="The footage as frames, if no video is wired in."),
            ],
            [_POSES, _PEOPLE],
        )

    @classmethod
    def execute(
        cls, person: int, hands: bool, estimator: Any, fps: float, video: Any = None, images: Tensor | None = None
    ) -> Any:
        options = core.DriverOptions(person, hands, estimator)
        driver = core.clip_driver(to_clip(video, images, fps), options, host.progress())
        return _with_people(driver, driver.cast.person(person), person)


class BuiltinMotion(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "BuiltinMotion",
            "Built-in Motion",
            "poses",
            "A looping motion that needs no video.",
            [
                sockets.motion("Which motion."),
                io.Int.Input("loops", default=1, min=1, max=100, tooltip="How often it plays."),
                sockets.camera_angle(),
            ],
            [_POSES],
        )

    @classmethod
    def execute(cls, motion: str, loops: int, camera_angle: float) -> Any:
        poses = core.builtin_driver(motion, core.DriverOptions(camera_angle=camera_angle)).poses
        return _with_preview(poses[list(range(len(poses))) * loops])


class CleanPoses(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "CleanPoses",
            "Clean Poses",
            "poses",
            "Picks one person, repairs sides, fills gaps and smooths. Without it, later nodes use the defaults.",
            [
                sockets.poses(),
                sockets.person(),
                io.Float.Input(
                    "smoothing",
                    default=1,
                    min=0,
                    max=5,
                    step=0.1,
                    tooltip="Scales the smoothing, which never lags. 0 is none.",
                ),
                io.Float.Input(
                    "longest_gap",
                    default=0.4,
                    min=0,
                    max=10,
                    step=0.1,
                    tooltip="Gaps up to this many seconds are filled. Longer ones show nobody.",
                ),
                sockets.fps(),
            ],
            [_POSES, _PEOPLE],
        )

    @classmethod
    def execute(cls, poses: Any, person: int, smoothing: float, longest_gap: float, fps: float) -> Any:
        cast = core.from_keypoints(poses, "the poses", rate_of(fps))
        cleaned = core.clean(cast.person(person), smoothing, longest_gap)
        return _with_people(core.Driver(cast, cleaned), cleaned, person)


class RetargetPoses(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "RetargetPoses",
            "Retarget Poses",
            "poses",
            "Gives a motion to another body, with its own proportions and place.",
            [
                sockets.poses("The motion."),
                sockets.Poses.Input("source_pose", tooltip="The body that gets it, from Rig Photo or any estimator."),
                io.Boolean.Input(
                    "keep_in_frame",
                    default=True,
                    tooltip="Keep the body in the picture, by making it smaller and by holding back long travel.",
                ),
                sockets.scale(),
            ],
            [_POSES],
        )

    @classmethod
    def execute(cls, poses: Any, source_pose: Any, keep_in_frame: bool, scale: float = 0) -> Any:
        source = core.from_keypoints(source_pose, "the source pose").person()
        return _with_preview(core.retarget(to_driver(poses).poses, source, keep_in_frame, scale or None))


class DrawPoses(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "DrawPoses",
            "Draw Poses",
            "poses",
            "Draws poses as OpenPose does, for ControlNet or Wan Animate.",
            [
                sockets.poses(),
                io.Int.Input(
                    "height",
                    default=0,
                    min=0,
                    max=8192,
                    tooltip="Of the drawing; the width follows. 0 keeps the poses' own canvas.",
                ),
            ],
            [io.Image.Output("images", "images", tooltip="One drawing a frame.")],
        )

    @classmethod
    def execute(cls, poses: Any, height: int) -> Any:
        motion = to_driver(poses).poses
        motion = motion.on_canvas(core.scaled(motion.canvas, height / motion.canvas[1] or 1))
        drawings = (core.draw_pose(motion, frame) for frame in range(len(motion)))
        return io.NodeOutput(
            to_images(drawings, len(motion), motion.canvas), ui=_with_preview(motion[[int(motion.present.argmax())]]).ui
        )


class LoadPoses(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "LoadPoses",
            "Load Poses",
            "poses",
            "Reads POSE_KEYPOINT or OpenPose JSON, or BVH, from the input folder.",
            [
                io.Combo.Input(
                    "file",
                    options=pose_file_names(),
                    tooltip="A .json or .bvh file, or a folder of OpenPose's files, in ComfyUI's input folder.",
                ),
                sockets.person(),
                sockets.camera_angle(),
                sockets.fps(),
            ],
            [_POSES, _PEOPLE],
        )

    @classmethod
    def fingerprint_inputs(cls, file: str, **_: Any) -> int:
        return host.modified(input_file(file))

    @classmethod
    def execute(cls, file: str, person: int, camera_angle: float, fps: float) -> Any:
        cast = core.read_motion(input_file(file), rate_of(fps), camera_angle)
        return _with_people(core.Driver(cast, cast.person(person)), cast.person(person), person)


class SavePoses(io.ComfyNode):
    @classmethod
    def define_schema(cls) -> Any:
        return sockets.schema(
            "SavePoses",
            "Save Poses",
            "poses",
            "Writes poses into the output folder.",
            [
                sockets.poses(),
                sockets.filename_prefix("poses/MotionFormer"),
                io.Combo.Input(
                    "format",
                    options=["pose_keypoint", "openpose"],
                    tooltip="One POSE_KEYPOINT file, or a folder with OpenPose's file a frame.",
                ),
            ],
            [],
            is_output_node=True,
        )

    @classmethod
    def execute(cls, poses: Any, filename_prefix: str, format: str) -> Any:
        motion = core.from_keypoints(poses, "the poses").person()
        if format == "openpose":
            core.write_openpose_folder(motion, output_file(filename_prefix, ""))
        else:
            core.write_pose_file(motion, output_file(filename_prefix, ".json"))
        return io.NodeOutput()


NODES = [ExtractPoses, BuiltinMotion, CleanPoses, RetargetPoses, DrawPoses, LoadPoses, SavePoses]
