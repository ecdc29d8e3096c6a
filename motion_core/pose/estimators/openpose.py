"""OpenPose through controlnet-aux: the estimator of both papers. Its weights are non-commercial."""

from typing import Any

from ...common.streams import Progress, ahead, reported, silent
from ...errors import MotionError
from ...media.reading import Clip
from ...weights.store import hub_file
from ..cast import Cast
from ..formats.keypoints import from_keypoints

_REPOSITORY = "lllyasviel/Annotators"


def _flat(points: Any, width: int, height: int) -> list[float]:
    return [
        value for point in points or [] for value in ((point.x * width, point.y * height, 1) if point else (0, 0, 0))
    ]


def openpose_people(clip: Clip, hands: bool = False, progress: Progress = silent) -> Cast:
    try:
        from controlnet_aux.open_pose import Body, Hand, OpenposeDetector
    except ImportError as error:
        raise MotionError("OpenPose needs the controlnet-aux package: install the pack's 'openpose' extra") from error
    from ...common.devices import default_device  # torch, which following a driver otherwise does without

    device = default_device()
    body = Body(hub_file(_REPOSITORY, "body_pose_model.pth")).to(device)
    detector = OpenposeDetector(body, Hand(hub_file(_REPOSITORY, "hand_pose_model.pth")).to(device) if hands else None)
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
