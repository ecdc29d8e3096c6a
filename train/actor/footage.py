"""Everything that is taken from an actor's videos before training. Each step is cached."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import nn

from motion_core.common.arrays import Array
from motion_core.common.imaging import grow, shrink
from motion_core.compositing.plate import video_plate
from motion_core.drivers import DriverOptions, clip_driver
from motion_core.errors import MotionError
from motion_core.media.reading import Clip, open_clip
from motion_core.motionformer.transfer import person_crop
from motion_core.parsing.labels import CLOTHING, select
from motion_core.parsing.parser import parse, parse_frames
from motion_core.parsing.structure import structure_map
from motion_core.pose.drawing import draw_pose
from motion_core.pose.sequence import PoseSequence
from motion_core.reenactment.actor import actor_crops, packed_subject, unpacked_keyframe, unpacked_subject
from motion_core.reenactment.conditioning import dynamics, typical_dynamics
from motion_core.reenactment.config import ActorConfig
from motion_core.reenactment.cutout.layers import RIG_VERSION
from motion_core.reenactment.keyframes import Barred, KeyframeRenderer, Keyframes, pose_features, representatives
from motion_core.reenactment.normalisation import Footing
from motion_core.subject import in_known_pose, pose_hint

from ..alignment import as_bytes
from ..cache import cached_records, load_record
from ..windows import FINE_HEIGHT
from .drift import measured_drifts

SEQUENCE = 4  # frames that follow each other in a training sample
_FEWEST_SECONDS, _ADVISED_SECONDS = 2, 30
_TALLEST = 1280
_TOO_NEAR = 1.5  # seconds: a keyframe this near a training frame would give its answer away


@dataclass(frozen=True)
class Footage:
    plate: Array
    footing: Footing
    typical: tuple[float, float]
    keyframes: Keyframes
    sequences: list[Path]
    notes: list[str]


def first_share(path: Path, share: float) -> Clip:
    clip = open_clip(path).at_most(_TALLEST)
    return clip.part(range(max(1, int(share * clip.frame_count))))


def cached_poses(path: Path, clip: Clip, cache: Path) -> PoseSequence:
    def make(_: Path) -> Iterator[dict[str, Array]]:
        poses = clip_driver(clip, DriverOptions(every_frame=True)).poses
        yield {"points": poses.points, "scores": poses.scores}

    record = load_record(cached_records([path], cache, make, ("poses", clip.frame_count, clip.size))[0])
    return PoseSequence(record["points"], record["scores"], clip.size, clip.rate, has_depth=True, steady=True)


def prepare_footage(
    videos: Sequence[Path],
    cache: Path,
    config: ActorConfig,
    parser: nn.Module,
    share: float,
    keyframe_count: int,
    sequence_count: int,
) -> Footage:
    clips = {path: first_share(path, share) for path in videos}
    first = clips[videos[0]]
    if odd := next((clip for clip in clips.values() if clip.size != first.size), None):
        raise MotionError(
            f"{odd.name}: its frames are {odd.size} pixels, those of {first.name} {first.size}; use one camera setting"
        )
    poses = {path: cached_poses(path, clip, cache) for path, clip in clips.items()}
    seconds = sum(float(each.present.sum() / each.rate) for each in poses.values())
    if seconds < _FEWEST_SECONDS:
        raise MotionError(
            f"{first.name}: the footage is too short: it shows the actor for {seconds:.1f} s; film a minute or more"
        )
    notes = [f"the footage is short ({seconds:.0f} s); a minute or more gives better cloth"] * (
        seconds < _ADVISED_SECONDS
    )
    notes += [
        f"{path}: the actor was found in only {each.present.mean():.0%} of the frames"
        for path, each in poses.items()
        if each.present.mean() < 0.75
    ]
    notes += [
        f"{clip.name}: the camera moves, so the background and shadows will be off"
        for path, clip in clips.items()
        if camera_moves(clip, poses[path])
    ]

    def make_plate(_: Path) -> list[dict[str, Array]]:
        return [{"plate": video_plate(first, parser, samples=max(15, min(keyframe_count, 96)))}]

    plate = load_record(cached_records(videos[:1], cache, make_plate, ("plate", share, keyframe_count))[0])["plate"]
    points, scores = map(np.concatenate, zip(*((each.points, each.scores) for each in poses.values()), strict=True))
    joined = replace(poses[videos[0]], points=points, scores=scores)
    starts = dict(zip(poses, itertools.accumulate(map(len, poses.values()), initial=0), strict=False))
    present = np.flatnonzero(joined.present)
    keys = present[representatives(pose_features(joined)[present], keyframe_count * config.on_rig)].tolist()

    def frames() -> Iterator[Array]:
        return (frame for clip in clips.values() for frame in clip.frames())

    def make_keyframes(_: Path) -> Iterator[dict[str, Array]]:
        packed = {}
        for index, frame in enumerate(frames()):
            if index in keys:
                pose = joined[[index]]
                parsing = parse(parser, frame, pose_hint(pose), careful=True)
                if parsing.labels.any():
                    packed[index] = packed_subject(in_known_pose(frame, pose, parsing))
        subjects = {index: unpacked_subject(each) for index, each in packed.items()}
        for index, drifts in zip(packed, measured_drifts(subjects, joined, frames(), plate), strict=True):
            yield packed[index] | drifts | {"frame": np.array(index)}

    settings = (joined.fingerprint(), keyframe_count, config.size, config.on_rig, RIG_VERSION)
    records = [load_record(path) for path in cached_records(videos[:1], cache, make_keyframes, ("keyframes", settings))]
    keyframes = Keyframes([unpacked_keyframe(record) for record in records])

    def barred(path: Path) -> Barred:
        own, reach = starts[path] + np.arange(len(poses[path])), _TOO_NEAR * float(joined.rate)
        filmed = (np.array([record[name] for record in records]) for name in ("frame", "frames"))
        return Barred(*(abs(np.subtract.outer(own, each)) < reach for each in filmed))

    def make_sequences(path: Path) -> Iterator[dict[str, Array]]:
        own = poses[path]
        renderer = KeyframeRenderer(keyframes, own, torch.device("cpu"), barred(path)) if records else None
        return _sequences(
            clips[path], own, plate, renderer, config, parser, -(-sequence_count * len(own) // len(joined))
        )

    sequences = cached_records(videos, cache, make_sequences, ("sequences", settings, sequence_count))
    if not sequences:
        raise MotionError(f"{first.name}: the actor is never seen for {SEQUENCE} frames on end")
    typical = typical_dynamics(np.concatenate([dynamics(each) for each in poses.values()]))
    return Footage(plate, Footing.of(joined), typical, keyframes, sequences, notes)


def camera_moves(clip: Clip, poses: PoseSequence) -> bool:
    """Whether the background's corners drift by more than 1% of the frame in a fair share of it."""
    step = -(-clip.frame_count // 12)
    greys = [
        cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in clip.part(range(0, clip.frame_count, step)).frames(480)
    ]
    person = shrink(np.max([draw_pose(poses, frame).max(2) for frame in range(0, len(poses), step)], 0), 480) > 0
    corners = cv2.goodFeaturesToTrack(greys[0], 200, 0.01, 8, mask=(~grow(person, 25)).astype(np.uint8))
    if corners is None:
        return False
    drifts = [
        np.median(np.linalg.norm(cv2.calcOpticalFlowPyrLK(greys[0], grey, corners, np.empty(0))[0] - corners, axis=-1))
        for grey in greys
    ]
    return bool(np.quantile(drifts, 0.8) > 0.01 * max(greys[0].shape))


def _sequences(
    clip: Clip,
    poses: PoseSequence,
    plate: Array,
    renderer: KeyframeRenderer | None,
    config: ActorConfig,
    parser: nn.Module,
    count: int,
) -> Iterator[dict[str, Array]]:
    crops, motion, present, seen = actor_crops(config, poses), dynamics(poses), poses.present, poses.seen
    slots = [
        start for start in range(0, len(poses) - SEQUENCE + 1, SEQUENCE) if present[start : start + SEQUENCE].all()
    ]
    starts = {slots[int(index)] for index in np.linspace(0, len(slots) - 1, count)} if slots else set()
    frames = clip.frames()
    for start in range(0, max(starts, default=-1) + 1, SEQUENCE):
        pictures, indices, records = list(itertools.islice(frames, SEQUENCE)), range(start, start + SEQUENCE), []
        if start not in starts:
            continue
        parsings = parse_frames(
            parser, [(picture, pose_hint(poses[[index]])) for picture, index in zip(pictures, indices, strict=True)]
        )
        for index, picture, parsing in zip(indices, pictures, parsings, strict=True):
            crop, drawn = crops[index], renderer(index, crops[index]) if renderer else None
            if not parsing.labels.any() or (renderer and not drawn):
                break
            scene = crop.take_picture(picture)
            labels = crop.take_labels(parsing.labels)
            record = {
                "scene": as_bytes(scene),
                "plate": as_bytes(crop.take_picture(plate)),
                "truth": as_bytes(person_crop(in_known_pose(picture, poses[[index]], parsing), crop)),
                "labels": labels,
                "structure": as_bytes(structure_map(scene[None])[0]) * select(labels, CLOTHING),
                "points": crop.local(poses.points[index]),
                "seen": seen[index],
                "motion": motion[index],
            }
            if drawn:
                fine, (rendering, rig_labels) = crop.at_height(FINE_HEIGHT), drawn
                record |= {
                    "rig": as_bytes(crop.take_pixels(rendering.pixels, rendering.box)),
                    "rig_labels": rig_labels.numpy(),
                    "fine_rig": as_bytes(fine.take_pixels(rendering.pixels, rendering.box)),
                    "fine_scene": as_bytes(fine.take_picture(picture)),
                    "fine_plate": as_bytes(fine.take_picture(plate)),
                }
            records.append(record)
        else:
            yield {key: np.stack([record[key] for record in records]) for key in records[0]}
