"""The stages joined as streams. The command line and the nodes both call this."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch
from torch import nn

from .body.building import Body, build_body
from .common.arrays import Array
from .common.devices import default_device, in_batches
from .common.imaging import Box, size_of
from .compositing.blending import OwnScene, composite
from .compositing.plate import picture_plate
from .compositing.wall import WallShadow
from .defaults import DEFAULT_SHADOW
from .errors import blame
from .media.frames import Frame, FrameStream
from .media.pictures import check_size
from .media.reading import Clip, MediaFile
from .motion.framing import extents
from .motion.retargeting import retarget
from .motionformer.network import MotionFormer
from .motionformer.transfer import Transfer
from .parsing.structure import structure_preview
from .pose import skeleton as sk
from .pose.proportions import completed
from .pose.sequence import PoseSequence
from .reenactment.actor import Actor
from .reenactment.normalisation import normalise
from .reenactment.performance import Direction, perform, refined
from .rendering.maps import to_frames
from .rendering.renderer import Renderer
from .subject import Subject

_HEMS = 1.3  # times the usual room round the joints


@dataclass(frozen=True)
class Source:
    """A studied picture and what is built from it, each part once and only if needed."""

    subject: Subject
    back: Subject | None = None
    lama: nn.Module | None = None

    @cached_property
    def body(self) -> Body:
        return build_body(self.subject, self.back)

    @cached_property
    def plate(self) -> Array:
        return picture_plate(self.subject.picture, self.subject.matte, self.lama)

    @cached_property
    def wall_shadow(self) -> WallShadow | None:
        return WallShadow.of(self.subject.picture, self.plate, self.subject.matte)

    def prepare(self, plate: bool) -> None:
        """Build now what `animate` would build later."""
        _ = self.body, plate and (self.plate, self.wall_shadow)


@dataclass(frozen=True)
class Staging:
    retarget: bool = True
    widen: bool = False  # grow the canvas until the whole motion fits
    background: Array | Clip | None = None  # by default the source's own
    transparent: bool = False
    shadow: float = DEFAULT_SHADOW
    scale: float | None = None  # against the source's size; by default the whole motion fits


def transfer(
    source: Source, poses: PoseSequence, network: MotionFormer | None = None, device: torch.device | None = None
) -> FrameStream:
    """The person alone, in `poses` as they lie on their canvas. Without a network the body is drawn as it is."""
    device = (device or default_device()) if network else torch.device("cpu")

    def render() -> Iterator[Frame]:
        renderer = Renderer(source.body, poses)
        draw = (
            Transfer(network.to(device), source.subject, renderer, poses, device)
            if network
            else lambda frames: [*map(renderer, frames)]
        )
        return in_batches(lambda frames: to_frames(draw(frames), renderer.motion.floor[frames]), len(poses), device)

    photo = source.subject.picture, source.subject.matte
    return FrameStream(poses.canvas, poses.rate, len(poses), True, render, motion_hash=poses.fingerprint(), photo=photo)


def inspect(
    source: Source, poses: PoseSequence, frame: int, network: MotionFormer | None, device: torch.device
) -> tuple[Array, Array, Array]:
    """One frame of `transfer` as RGBA, the network's residual flow as a picture, and its blend mask."""
    renderer = Renderer(source.body, poses)
    corrector = Transfer(network.to(device), source.subject, renderer, poses, device) if network else None
    renderings = corrector([frame]) if corrector else [renderer(frame)]
    picture = to_frames(renderings, renderer.motion.floor[[frame]])[0].picture(poses.canvas)
    flow, blend = (corrector and corrector.inspect(frame)) or (torch.zeros(2, 64, 64), torch.ones(64, 64))
    x, y = flow.cpu().numpy()
    return (
        picture,
        structure_preview(np.stack([np.arctan2(y, x) / (2 * np.pi) % 1, np.tanh(np.hypot(x, y) / 2)])),
        blend.cpu().numpy(),
    )


def widened(poses: PoseSequence) -> Box:
    """The canvas, grown to hold every pose with room for hands, hair and hems."""
    present = poses[poses.present]
    points = extents(completed(poses)[poses.present], _HEMS * present.body_sizes()).reshape(-1, 2)
    if not present.seen[:, [sk.L_ANKLE, sk.R_ANKLE]].any():  # a half body ends at the picture's edge
        points[:, 1] = points[:, 1].clip(None, poses.canvas[1] - 1)
    box = Box.around(np.concatenate([points, [(0, 0), np.subtract(poses.canvas, 1)]]))
    box = Box(box.left, box.top, box.right + box.size[0] % 2, box.bottom + box.size[1] % 2)
    with blame("the widened canvas"):
        check_size(box.size)
    return box


def animate(
    source: Source,
    driver: PoseSequence,
    staging: Staging,
    network: MotionFormer | None = None,
    audio: MediaFile | None = None,
    device: torch.device | None = None,
) -> FrameStream:
    """The whole job. Nothing is rendered until the stream is read."""
    size = size_of(source.subject.picture)
    poses = replace(driver, canvas=size)
    if staging.retarget:
        poses = retarget(driver, source.subject.pose, not staging.widen, staging.scale)
    box = widened(poses) if staging.widen else Box(0, 0, *size)
    stream = transfer(source, poses.shifted(-box.left, -box.top, box.size), network, device)
    stream = replace(stream, audio=audio, motion_hash=driver.fingerprint())
    if staging.transparent:
        return stream
    if staging.background is not None:
        return composite(stream, staging.background, staging.shadow)
    margins = (-box.top, box.bottom - size[1]), (-box.left, box.right - size[0]), (0, 0)
    return composite(stream, np.pad(source.plate, margins, "symmetric"), staging.shadow, OwnScene(source.wall_shadow))


def reenact(
    actor: Actor,
    driver: PoseSequence,
    direction: Direction,
    staging: Staging,
    audio: MediaFile | None = None,
    device: torch.device | None = None,
) -> FrameStream:
    """The whole job for a trained actor, in the actor's frame."""
    device = device or default_device()
    poses = normalise(driver, actor.footing, actor.size) if staging.retarget else driver
    stream = replace(perform(actor, poses, direction, device), audio=audio, motion_hash=driver.fingerprint())
    if staging.transparent:
        return stream
    return (
        refined(actor, stream, device)
        if staging.background is None
        else composite(stream, staging.background, staging.shadow)
    )
