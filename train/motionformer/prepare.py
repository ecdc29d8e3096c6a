"""Turning videos and pictures into training pairs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from torch import nn

from motion_core.body.building import BODY_VERSION, build_body
from motion_core.common.arrays import Array, Size
from motion_core.common.files import files_in
from motion_core.common.imaging import grow, resize, scaled, size_of, spread
from motion_core.drivers import DriverOptions, clip_driver
from motion_core.errors import MotionError, blame
from motion_core.media.pictures import PICTURE_SUFFIXES, flatten, read_picture
from motion_core.media.reading import VIDEO_SUFFIXES, open_clip
from motion_core.motion.builtin import builtin_motion
from motion_core.motion.retargeting import retarget
from motion_core.motionformer.config import PRESETS
from motion_core.motionformer.transfer import person_crop, rig_inputs
from motion_core.parsing.parser import Parsing, load_parser, parse
from motion_core.pose import skeleton as sk
from motion_core.pose.sequence import PoseSequence
from motion_core.rendering.cropping import Crop, crops_of
from motion_core.rendering.maps import to_frames
from motion_core.rendering.renderer import Renderer
from motion_core.subject import Subject, in_known_pose, pose_hint, study

from ..alignment import as_bytes, optical_flow
from ..cache import cached_records
from ..options import Input, Output
from ..windows import FINE_HEIGHT

_TRACKED_FRAMES = 600  # a longer clip is thinned to this many
_CPU = torch.device("cpu")


@dataclass(frozen=True)
class Prepare:
    """Turn a folder of videos and pictures into a data set for MotionFormer. Run it again to resume or to add files."""

    folder: Input
    """Or a single file."""
    output: Output = Path("runs/pairs")
    preset: Literal["small", "paper"] = "small"
    frames: int = 40
    """Target frames taken from each video."""
    sources: int = 8
    """Of those, how many are also rigged as source pictures."""
    pairs: int = 24
    """Targets for each source."""
    share: float = 1.0
    """Use only this first share of each video."""
    parser: str = "parser"

    def run(self) -> dict[str, Any]:
        files = files_in(self.folder, VIDEO_SUFFIXES | PICTURE_SUFFIXES) if self.folder.is_dir() else [self.folder]
        parser, size = load_parser(self.parser), PRESETS[self.preset].size
        skipped: list[str] = []

        def make(path: Path) -> Iterator[dict[str, Array]]:
            with blame(path):
                yield from (_round_trips if path.suffix.lower() in PICTURE_SUFFIXES else self._clip_pairs)(
                    path, parser, size
                )

        records = cached_records(
            files,
            self.output,
            make,
            (size, FINE_HEIGHT, self.frames, self.sources, self.pairs, self.share, BODY_VERSION),
            skipped,
        )
        if not records:
            raise MotionError(skipped[0] if skipped else f"{self.folder}: it holds no videos or pictures")
        return {"pairs": len(records), "skipped": skipped}

    def _clip_pairs(self, path: Path, parser: nn.Module, size: Size) -> Iterator[dict[str, Array]]:
        clip = open_clip(path).at_most(720)
        count = max(1, int(self.share * clip.frame_count))
        clip = clip.part(range(0, count, -(-count // _TRACKED_FRAMES)))
        poses = clip_driver(clip, DriverOptions()).poses
        usable = np.flatnonzero(poses.present & poses.seen[:, sk.MID_HIP])
        if len(usable) < 2:
            raise MotionError("it does not show a person's torso in two frames")
        step = np.median([crop.step for crop in crops_of(poses, size)])
        clip = clip.at_most(round(clip.size[1] * 1.3 * FINE_HEIGHT / (step * size[1])))  # a pair could use no more
        poses, random = poses.on_canvas(clip.size), np.random.default_rng(0)
        chosen, subjects = set(_varied(poses, usable, self.frames)), {}
        for index, frame in enumerate(clip.frames()):
            if index in chosen and (parsing := parse(parser, frame, pose_hint(poses[[index]]))).labels.any():
                subjects[index] = in_known_pose(frame, poses[[index]], parsing)
        crops = crops_of(poses, size)
        truths = {index: _truth(subject, crops[index]) for index, subject in subjects.items()}
        # Artists choose clear pictures, so the best-seen half supplies the sources.
        clear = sorted(subjects, key=lambda index: -poses.scores[index, sk.BODY].sum())[
            : max(self.sources, len(subjects) // 2)
        ]
        for source in random.permutation(clear)[: self.sources]:
            targets = random.permutation([index for index in subjects if index != source])[: self.pairs]
            yield from _pairs(subjects[source], poses, {index: (crops[index], truths[index]) for index in targets})


def _varied(poses: PoseSequence, usable: Array, count: int) -> list[int]:
    """Frames spread evenly over the distance that the joints travel, so that a pause is not sampled for long."""
    joints = poses.points[usable][:, sk.LIMB_JOINTS, :2]
    steps = abs(np.diff(joints, axis=0, prepend=joints[:1])).mean((1, 2))
    travelled = np.cumsum(np.minimum(steps, 4 * np.median(steps)) + 0.2 * steps.mean() + 1e-6)
    return sorted(
        {int(usable[np.searchsorted(travelled, mark)]) for mark in np.linspace(travelled[0], travelled[-1], count)}
    )


def _truth(subject: Subject, crop: Crop) -> dict[str, Array]:
    fine = crop.at_height(FINE_HEIGHT)
    truth = as_bytes(person_crop(subject, fine))
    scene = as_bytes(fine.take_picture(np.dstack([subject.picture, np.full(subject.matte.shape, 255, np.uint8)])))
    backdrop = spread(scene[:3].transpose(1, 2, 0), ~grow(truth[3] > 20, 2) & (scene[3] == 255))
    return {
        "truth": as_bytes(person_crop(subject, crop)),
        "fine_truth": truth,
        "fine_backdrop": backdrop.transpose(2, 0, 1).clip(0, 255).astype(np.uint8),
        "joints": crop.local(subject.pose.points[0, sk.BODY]).astype(np.float32),
        "seen": subject.pose.seen[0, sk.BODY],
    }


def _pairs(
    source: Subject, poses: PoseSequence, targets: dict[int, tuple[Crop, dict[str, Array]]]
) -> Iterator[dict[str, Array]]:
    renderer = Renderer(build_body(source), poses)
    for index, (crop, truth) in targets.items():
        if drawn := renderer.maps(index, _CPU):
            source_crop = crops_of(source.pose, crop.size)[0]
            planes, origin = rig_inputs(drawn, crop, source_crop)
            rig = as_bytes(planes)
            yield truth | {
                "source": as_bytes(person_crop(source, source_crop)),
                "rig": rig,
                "fine_rig": as_bytes(crop.at_height(FINE_HEIGHT).take_pixels(drawn.pixels, drawn.box)),
                "origin": origin.half().numpy(),
                "flow": optical_flow(truth["truth"], rig[:4]),
                "return_flow": optical_flow(rig[:4], truth["truth"]),
            }


def _round_trips(path: Path, parser: nn.Module, size: Size) -> Iterator[dict[str, Array]]:
    """The picture is posed away, rigged again and posed back, so the truth lines up exactly."""
    picture = read_picture(path)
    subject = study(resize(picture, scaled(size_of(picture), min(1, 2 * size[1] / len(picture)))), parser, str(path))
    width, height = subject.pose.canvas
    margin = height // 3
    away = retarget(builtin_motion("dance"), subject.pose, scale=1).shifted(
        margin, margin, (width + 2 * margin, height + 2 * margin)
    )
    renderer, crop = Renderer(build_body(subject), away), crops_of(subject.pose, size)[0]
    for index in np.random.default_rng(int(picture.sum())).choice(len(away), 2, replace=False):
        if maps := renderer.maps(index, _CPU):
            posed = to_frames([maps], np.zeros(1))[0].picture(away.canvas)
            labels = np.zeros(posed.shape[:2], np.uint8)
            labels[maps.box.slices] = maps.labels[0]
            again = in_known_pose(flatten(posed), away[[index]], Parsing(labels, posed[..., 3] / np.float32(255)))
            yield from _pairs(
                replace(again, colours=posed[..., :3].copy()), subject.pose, {0: (crop, _truth(subject, crop))}
            )
