"""OpenPose through controlnet-aux: the estimator of both papers. Its weights are non-commercial."""

import importlib
from pickle import UnpicklingError
from types import ModuleType
from typing import Any

from ...common.streams import Progress, ahead, reported, silent
from ...errors import MotionError, blame
from ...media.reading import Clip
from ...weights.store import hub_file
from ..cast import Cast
from ..formats.keypoints import from_keypoints

_REPOSITORY = "lllyasviel/Annotators"


def _flat(points: Any, width: int, height: int) -> list[float]:
    return [
        value for point in points or [] for value in ((point.x * width, point.y * height, 1) if point else (0, 0, 0))
    ]


def import_open_pose() -> ModuleType:
    from unittest.mock import patch  # it brings in asyncio, which every other driver does without

    # Importing controlnet-aux decorates its other detectors with `torch.jit.script`, which torch has dropped.
    try:
        with patch("torch.jit.script", lambda function: function, create=True):
            return importlib.import_module("controlnet_aux.open_pose")
    except ImportError as error:
        raise MotionError("OpenPose needs the controlnet-aux package: install the pack's 'openpose' extra") from error


def _loaded(estimator: Any, filename: str) -> Any:
    from ...common.devices import default_device  # torch, which following a driver otherwise does without

    path = hub_file(_REPOSITORY, filename)
    with blame(path, UnpicklingError):
        return estimator(path).to(default_device())


def openpose_people(clip: Clip, hands: bool = False, progress: Progress = silent) -> Cast:
    open_pose = import_open_pose()
    detector = open_pose.OpenposeDetector(
        _loaded(open_pose.Body, "body_pose_model.pth"),
        _loaded(open_pose.Hand, "hand_pose_model.pth") if hands else None,
    )
    frames = []
    for frame in reported(ahead(clip.frames(1024)), "poses", clip.frame_count, progress):
        people = [
            {
                "pose_keypoints_2d": _flat(pose.body.keypoints, *clip.size),
                "hand_left_keypoints_2d": _flat(pose.left_hand, *clip.size),
                "hand_right_keypoints_2d": _flat(pose.right_hand, *clip.size),
            }
            for pose in detector.detect_poses(frame, include_hand=hands)
        ]
        frames.append({"people": people})
    return from_keypoints(frames, clip.name, clip.rate, clip.size)
