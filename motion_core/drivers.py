"""Whatever can drive a picture, opened as one thing."""

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path
from typing import Literal

from .common.files import files_in
from .common.streams import Progress, silent
from .defaults import MOTION_NAMES
from .errors import MotionError
from .media.pictures import PICTURE_SUFFIXES
from .media.reading import DEFAULT_RATE, Clip, MediaFile, open_clip
from .motion.builtin import builtin_motion
from .pose.cast import MOST_PROMINENT, Cast
from .pose.cleaning import clean
from .pose.estimators.openpose import openpose_people
from .pose.estimators.tracking import track_people
from .pose.formats.bvh import read_bvh
from .pose.formats.keypoints import read_pose_file
from .pose.sequence import PoseSequence

Estimator = Literal["blazepose", "openpose"]


@dataclass(frozen=True)
class DriverOptions:
    person: int = MOST_PROMINENT
    hands: bool | None = None  # by default they are found with BlazePose, except for an actor
    estimator: Estimator = "blazepose"
    camera_angle: float = 0
    rate: Fraction | None = None  # of input that states none; other input is resampled to it
    every_frame: bool = False  # steadier by a pixel, which an actor can use, in two to three times as long


@dataclass(frozen=True)
class Driver:
    cast: Cast
    poses: PoseSequence  # of the chosen person, cleaned
    audio: MediaFile | None = None

    @classmethod
    def of(cls, cast: Cast, options: DriverOptions, audio: MediaFile | None = None) -> Driver:
        poses = cast.person(options.person)
        poses = poses if poses.steady else clean(poses)
        return cls(cast, poses.at_rate(options.rate) if options.rate else poses, audio)

    def notes(self) -> list[str]:
        """What the user should know about this motion."""
        notes = []
        if len(self.cast.people) > 1:
            notes.append(f"{self.cast.name} shows {len(self.cast.people)} people, numbered from the left")
        if gaps := self.poses.absences():
            listed = ", ".join(f"{start + 1}–{end}" for start, end in gaps[:8]) + (", …" if len(gaps) > 8 else "")
            notes.append(f"the person is absent from {self.cast.name} in frames {listed}, which show nobody")
        return notes


def clip_cast(clip: Clip, options: DriverOptions, progress: Progress = silent) -> Cast:
    if options.estimator == "openpose":
        return openpose_people(clip, bool(options.hands), progress)
    hands = not options.every_frame if options.hands is None else options.hands
    return track_people(clip, hands, progress, options.every_frame)


def clip_driver(clip: Clip, options: DriverOptions, progress: Progress = silent) -> Driver:
    return Driver.of(clip_cast(clip, options, progress), options, clip.audio)


def builtin_driver(name: str, options: DriverOptions) -> Driver:
    return Driver.of(Cast.of(name, [builtin_motion(name, options.camera_angle)]), options)


def read_motion(path: Path, rate: Fraction, camera_angle: float) -> Cast:
    """A BVH file, or a pose file or folder."""
    return (
        Cast.of(str(path), [read_bvh(path, camera_angle)])
        if path.suffix.lower() == ".bvh"
        else read_pose_file(path, rate)
    )


def open_driver(name: str | Path, options: DriverOptions, progress: Progress = silent) -> Driver:
    """A video, a folder of frames, a pose file or folder, a BVH file or the name of a built-in motion."""
    path, rate = Path(name), options.rate or DEFAULT_RATE
    if name in MOTION_NAMES and not path.is_file():
        return builtin_driver(str(name), options)
    if not path.exists():
        raise MotionError(f"{name}: there is no such file, folder or built-in motion ({', '.join(MOTION_NAMES)})")
    if _holds_poses(path):
        return Driver.of(read_motion(path, rate, options.camera_angle), options)
    clip = open_clip(path)
    return clip_driver(replace(clip, rate=rate) if path.is_dir() else clip, options, progress)


def _holds_poses(path: Path) -> bool:
    """In a folder, the kind of file that there is most of counts; the others are strays."""
    if not path.is_dir():
        return path.suffix.lower() in (".json", ".bvh")
    return len(files_in(path, {".json"})) >= max(1, len(files_in(path, PICTURE_SUFFIXES)))
