"""Sheets for judging the picture by eye: whole figures, full-size crops and consecutive frames."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from motion_core.common.arrays import Array, length, unit
from motion_core.common.files import files_in
from motion_core.common.imaging import Box
from motion_core.compositing.blending import over
from motion_core.defaults import DEFAULT_PARSER, DEFAULT_SHADOW
from motion_core.drivers import DriverOptions, open_driver
from motion_core.media.pictures import PICTURE_SUFFIXES, read_picture, write_picture
from motion_core.motion.retargeting import retarget
from motion_core.parsing.parser import load_parser
from motion_core.pipeline import Source, transfer
from motion_core.pose import skeleton as sk
from motion_core.pose.facing import torso_yaw
from motion_core.pose.proportions import bones, completed
from motion_core.pose.sequence import PoseSequence
from motion_core.rendering.maps import to_frames
from motion_core.rendering.renderer import Renderer
from motion_core.subject import study

from .evaluate import rounded
from .measures import psnr
from .options import Input, Output
from .sheets import contact_sheet

DRIVERS = (
    "clips/train/dance_white_tee_shorts.mp4",
    "clips/validation/turn_greenscreen_man.mp4",
    "clips/hard/squat_from_the_front.mp4",
    "bvh/twirl.bvh",
)
_BACKDROP = (196, 200, 204)
_MARGIN = 2.5  # torso lengths of canvas round the joints
_STRIP_FRAMES, _STRIP_RATE = 8, 30

# Each crop's centre, as joints to average, and its width and height in torso lengths.
_CROPS = {
    "head": [([sk.L_EAR, sk.R_EAR], 1.0, 1.2)],
    "armpits": [([sk.NECK] * 4 + [sk.MID_HIP], 1.5, 1.1)],
    "hands": [([sk.R_WRIST], 0.8, 0.9), ([sk.L_WRIST], 0.8, 0.9)],
    "hips": [([sk.MID_HIP] * 4 + [sk.L_KNEE, sk.R_KNEE], 1.5, 1.4)],
    "feet": [([sk.R_ANKLE, sk.R_BIG_TOE], 0.8, 0.8), ([sk.L_ANKLE, sk.L_BIG_TOE], 0.8, 0.8)],
}


@dataclass(frozen=True)
class Shot:
    """One drawn frame."""

    picture: Array  # uint8 [H, W, 3]
    box: Box  # of the figure
    joints: Array  # [25, 3]
    torso: float

    def figure(self) -> Array:
        return self.picture[self.box.grown(round(0.1 * self.torso)).inside(self.picture.shape[1::-1]).slices]

    def crop(self, joints: list[int], width: float, height: float) -> Array:
        size = round(width * self.torso), round(height * self.torso)
        left, top = (self.joints[joints, :2].mean(0) - np.divide(size, 2)).round()
        return cv2.warpAffine(self.picture, np.array([[1, 0, -left], [0, 1, -top]]), size, borderValue=_BACKDROP)


def varied_frames(poses: PoseSequence, count: int) -> list[int]:
    """The most usual pose, then each time the one that differs most from those chosen."""
    frames = np.flatnonzero(poses.present)
    directions = unit(bones(completed(poses))[frames][:, sk.LIMB_JOINTS]).reshape(len(frames), -1)
    chosen = [int(length(directions - np.median(directions, 0)).argmin())]
    while len(chosen) < count:
        distances = length(directions[:, None] - directions[chosen]).min(1)
        chosen.append(int(distances.argmax()))
    return sorted(frames[chosen].tolist())


def fastest_turn(poses: PoseSequence, yaw: float) -> list[int]:
    """Consecutive frames, at video rate, in which the body turns fastest while it faces `yaw`."""
    step = max(1, round(poses.rate / _STRIP_RATE))
    facing, span = np.exp(1j * torso_yaw(completed(poses))), step * (_STRIP_FRAMES - 1)
    middle = facing[span // 2 :][: len(facing) - span] * np.exp(-1j * yaw)
    start = int((abs(facing[span:] - facing[:-span]) * (1 + middle.real)).argmax())
    return list(range(start, start + span + 1, step))


def shots(source: Source, driver: PoseSequence, frames: list[int]) -> Iterator[Shot]:
    """At the picture's own scale, on a canvas that cuts nothing off but what the picture did."""
    pose = source.subject.pose
    poses, torso = retarget(driver, pose, keep_in_frame=False), float(pose.body_sizes()[0])
    box = Box.around(poses.points[:, sk.BODY][poses.seen[:, sk.BODY]], _MARGIN * torso)
    if not pose.seen[0, [sk.L_ANKLE, sk.R_ANKLE]].any():
        box = box._replace(bottom=pose.canvas[1])
    poses = poses.shifted(-box.left, -box.top, box.size)
    renderer, joints = Renderer(source.body, poses), completed(poses)
    backdrop = np.full((*box.size[::-1], 3), _BACKDROP, np.uint8)
    for index in frames:
        (frame,) = to_frames([renderer(index)], renderer.motion.floor[[index]])
        if not frame.box.empty:
            yield Shot(over(frame, backdrop, DEFAULT_SHADOW), frame.box, joints[index], torso)


def own_pose_scores(source: Source) -> dict[str, float]:
    """PSNR over the opaque pixels, and the outline's intersection over union with the matte."""
    subject = source.subject
    drawn = next(transfer(source, subject.pose).pictures())
    opaque, covered, matte = drawn[..., 3] == 255, drawn[..., 3] > 127, subject.matte > 0.5
    return {
        "psnr": psnr(drawn[opaque][:, :3], subject.picture[opaque]),
        "overlap": float((covered & matte).sum() / (covered | matte).sum()),
    }


@dataclass(frozen=True)
class Gallery:
    """Draw every front view under each driver, and score each picture in its own pose."""

    data: Input
    """A folder that holds the pictures and the drivers."""
    output: Output = Path("out/gallery")
    stills: str = "stills"
    drivers: tuple[str, ...] = DRIVERS
    frames: int = 4
    """From each driver."""
    only: str = ""
    """Draw only the pictures whose name holds this."""

    def run(self) -> dict[str, dict[str, float]]:
        parser, scores = load_parser(DEFAULT_PARSER), {}
        drivers = [open_driver(self.data / name, DriverOptions()).poses for name in self.drivers]
        for path in files_in(self.data / self.stills, PICTURE_SUFFIXES):
            if self.only not in path.name:
                continue
            source = Source(study(read_picture(path), parser, str(path)))
            if abs(torso_yaw(completed(source.subject.pose)[0])) < np.pi / 2:
                self._draw(source, drivers, self.output / path.stem)
                scores[path.stem] = own_pose_scores(source)
        return rounded(scores)

    def _draw(self, source: Source, drivers: list[PoseSequence], folder: Path) -> None:
        rows = [list(shots(source, driver, varied_frames(driver, self.frames))) for driver in drivers]
        figures = [[shot.figure() for shot in row] for row in rows]
        write_picture(contact_sheet(figures, None, _BACKDROP), folder / "figures.png")
        for name, windows in _CROPS.items():
            crops = [[shot.crop(*window) for shot in row for window in windows] for row in rows]
            write_picture(contact_sheet(crops, None), folder / f"{name}.png")
        turns = [fastest_turn(drivers[-1], yaw) for yaw in (0, np.pi)]
        strips = [[shot.figure() for shot in shots(source, drivers[-1], turn)] for turn in turns]
        write_picture(contact_sheet(strips, None, _BACKDROP), folder / "strip.png")
