"""Driving an actor: the stages run frame by frame, each on its own last output."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..common.arrays import Array, Size, ramp
from ..common.devices import autocast, in_batches
from ..common.imaging import Box, resize
from ..common.resampling import graded
from ..compositing.blending import over
from ..errors import MotionError
from ..media.frames import Frame, FrameMaps, FrameStream
from ..pose import skeleton as sk
from ..pose.sequence import PoseSequence
from ..rendering.correction import Correction, border_fade, corrected, placed
from ..rendering.cropping import Crop
from ..rendering.maps import Rendering, to_frames
from .actor import Actor
from .conditioning import dynamics, pose_planes
from .keyframes import KeyframeRenderer
from .networks import Cue, State, at_rest, clothing, one_hot

_INERTIA = 0.3  # seconds
_BOX_MARGIN = 5  # crop pixels between the soles and the edge of a rendering
_LONGEST_WARM_UP = 50
_SETTLED = 5e-4  # mean change of the state from one repetition to the next


@dataclass(frozen=True)
class Direction:
    """What an artist may change. Supplied maps hold one entry a frame, or one for all, in the actor's frame."""

    wrinkles: float = 1.0
    labels: Array | None = None  # uint8 [T, H, W]
    structure: Array | None = None  # [T, 2, H, W]


class _Inertia:
    """A running mean of a correction, whose own tremor would show as flicker. Quick motion lets go of it."""

    def __init__(self, rate: Fraction) -> None:
        self._weight = 1 - math.exp(-1 / (_INERTIA * rate))
        self._last: tuple[Tensor, Array] | None = None

    def __call__(self, fields: Tensor, labels: Array) -> Tensor:
        if self._last:
            mean, last_labels = self._last
            moved = ((labels > 0) != (last_labels > 0)).sum() / (np.count_nonzero(labels) + 1)
            fields = mean.lerp(fields, max(self._weight, float(ramp(moved, 0.04, 0.2))))
        self._last = fields, labels
        return fields


class _Step(NamedTuple):
    state: State
    structure: Tensor  # as drawn, with the wrinkles scaled
    rgba: Tensor
    correction: Correction | None


def _step(
    actor: Actor, cue: Cue, state: State, labels: Tensor | None, structure: Tensor | None, wrinkles: float
) -> _Step:
    networks = actor.networks
    labels = one_hot(networks.shape(cue, state).max(1).indices if labels is None else labels)
    structure = networks.structure(cue, labels, state) if structure is None else structure * clothing(labels)
    rgba, correction = networks.appearance(cue, labels, structure, state)
    following = State(labels, structure, rgba[:, :3])
    if wrinkles != 1:  # drawn again, so that the scaled wrinkles reach no state and cannot build up
        structure = torch.cat([structure[:, :1], (wrinkles * structure[:, 1:]).clamp(0, 1)], 1)
        rgba, correction = networks.appearance(cue, labels, structure, state)
    return _Step(following, structure, rgba, correction)


def warmed_up(actor: Actor, cue: Cue, labels: Tensor | None, structure: Tensor | None) -> State:
    """Repeat a first pose, at rest, until the state stops changing."""
    resting = cue._replace(pose=at_rest(cue.pose))
    state = State.blank(cue.pose)
    for _ in range(_LONGEST_WARM_UP):
        last, state = state, _step(actor, resting, state, labels, structure, 1).state
        if max((new - old).abs().mean() for new, old in zip(state, last, strict=True)) < _SETTLED:
            break
    return state


def _supplied(direction: Direction, frame: int, crop: Crop, size: Size, device: torch.device) -> list[Tensor | None]:
    """The artist's labels [1, H, W] and structure [1, 2, H, W] on the crop, where there are any."""

    def on_crop(planes: Array) -> Tensor:
        whole = np.stack([resize(plane.astype(np.float32), size, nearest=True) for plane in planes])
        return crop.take(torch.from_numpy(whole).to(device), Box(0, 0, *size), exact=True)

    labels, structure = direction.labels, direction.structure
    return [
        None if labels is None else on_crop(labels[[frame % len(labels)]]),
        None if structure is None else on_crop(structure[frame % len(structure)])[None],
    ]


def perform(actor: Actor, poses: PoseSequence, direction: Direction, device: torch.device) -> FrameStream:
    """The actor alone, with labels and structure, in `poses` as they lie in the actor's frame."""
    poses = replace(poses, canvas=actor.size)
    for name, maps in (("labels", direction.labels), ("structure", direction.structure)):
        if maps is not None and len(maps) not in (1, len(poses)):
            raise MotionError(f"the {name} have {len(maps)} frames and the poses {len(poses)}")

    def render() -> Iterator[Frame]:
        actor.networks.to(device)
        state, fields = None, _Inertia(poses.rate)
        crops = actor.crops(poses)
        for frame, cued in enumerate(_cues(actor, poses, crops, device)):
            if cued is None:
                state, fields = None, _Inertia(poses.rate)
                yield Frame.blank()
                continue
            (cue, rendering), crop = cued, crops[frame]
            with torch.inference_mode():
                labels, structure = _supplied(direction, frame, crop, actor.size, device)
                with autocast(device):
                    state = state or warmed_up(actor, cue, labels, structure)
                    step = _step(actor, cue, state, labels, structure, direction.wrinkles)
                state, drawn = step.state, _drawn(step, fields, rendering, crop, actor.size)
            yield drawn

    return FrameStream(actor.size, poses.rate, len(poses), True, render, motion_hash=poses.fingerprint())


def _cues(
    actor: Actor, poses: PoseSequence, crops: list[Crop], device: torch.device
) -> Iterator[tuple[Cue, Rendering | None] | None]:
    """These depend on no state, so they are made ahead, side by side."""
    motion, seen, present = dynamics(poses) / np.repeat(actor.typical, 2).astype(np.float32), poses.seen, poses.present
    seen[:, sk.BODY_POINTS :] = False  # footage is tracked without hands and face, so their planes are untrained
    keyframes = KeyframeRenderer(actor.keyframes, poses, device) if actor.networks.config.on_rig else None

    def cue(frame: int) -> tuple[Cue, Rendering | None] | None:
        crop = crops[frame]
        planes = pose_planes(crop.local(poses.points[frame]), seen[frame], motion[frame], crop.size)
        pose = torch.from_numpy(planes).to(device)[None]
        if keyframes is None:
            return (Cue(pose), None) if present[frame] else None
        if (drawn := keyframes(frame, crop)) is None:
            return None
        return Cue(pose, crop.take_pixels(drawn[0].pixels, drawn[0].box)[None], drawn[1][None]), drawn[0]

    return in_batches(lambda frames: [*map(cue, frames)], len(poses), device)


def _drawn(step: _Step, inertia: _Inertia, rendering: Rendering | None, crop: Crop, size: Size) -> Frame:
    labels = step.state.labels[0].max(0).indices.byte().cpu().numpy()
    if rendering and step.correction:
        rendering = corrected(rendering, inertia(step.correction.fields()[0], labels), crop, size)
    else:
        rendering = placed(step.rgba[0], crop, size)
    maps = FrameMaps(crop.box(), labels, step.structure[0].cpu().numpy())
    floor = rendering.box.bottom - _BOX_MARGIN * crop.step if rendering else np.nan
    return replace(to_frames([rendering], np.array([floor]))[0], maps=maps)


def refined(actor: Actor, stream: FrameStream, device: torch.device) -> FrameStream:
    """A performance over the actor's own background, with the seams and shadows that were learnt for it."""
    if stream.size != actor.size:
        raise MotionError(f"the frames are {stream.size} pixels and the actor's background is {actor.size}")

    @torch.inference_mode()
    def finished(frame: Frame, inertia: _Inertia) -> Frame:
        picture = over(frame, actor.plate)
        if frame.maps:
            box, size = frame.maps.box, frame.maps.labels.shape[::-1]
            crop = Crop(complex(box.left, box.top), box.size[1] / size[1], size)
            labels = one_hot(torch.from_numpy(frame.maps.labels).to(device)[None])
            with autocast(device):
                output = actor.networks.refinement(crop.take_picture(picture).to(device)[None], labels)[0]
            shown = box.inside(actor.size)
            if actor.networks.config.on_rig:
                light, drawn = (inertia(output, frame.maps.labels) - 1) * border_fade(output), torch.zeros_like(output)
            else:
                light, drawn = -torch.ones_like(output), output
            if not shown.empty:
                light, drawn = crop.over(torch.cat([light, drawn]), shown).cpu().chunk(2)
                picture[shown.slices] = graded(torch.from_numpy(picture[shown.slices]), 1 + light, drawn).numpy()
        return Frame(Box(0, 0, *actor.size), picture, maps=frame.maps)

    def render() -> Iterator[Frame]:
        actor.networks.to(device)
        inertia = _Inertia(stream.rate)
        return (finished(frame, inertia) for frame in stream.render())

    return replace(stream, transparent=False, render=render)
