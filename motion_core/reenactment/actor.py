"""An actor: the four networks and all that they need, as one checkpoint."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from fractions import Fraction
from pathlib import Path

import numpy as np
import torch

from ..common.arrays import Array, Size, to_bytes
from ..common.devices import without_weights
from ..common.imaging import Box, size_of
from ..errors import MotionError
from ..pose.sequence import PoseSequence
from ..rendering.cropping import Crop, crops_of
from ..subject import Subject
from ..weights.checkpoint import Checkpoint, halved, load_named
from .config import ActorConfig
from .cutout.layers import RIG_VERSION
from .drift import Drifts
from .keyframes import Keyframe, Keyframes
from .networks import ActorNetworks
from .normalisation import Footing

KIND = "actor"
_KEYFRAME_PARTS = ("texels", "pose", "corner", *Drifts._fields)


@dataclass(frozen=True)
class Actor:
    networks: ActorNetworks
    plate: Array  # uint8 [H, W, 3]
    footing: Footing
    typical: tuple[float, float]  # speed and acceleration in the footage, in pixels and seconds
    keyframes: Keyframes

    @property
    def size(self) -> Size:
        return size_of(self.plate)

    def crops(self, poses: PoseSequence) -> list[Crop]:
        return actor_crops(self.networks.config, poses)

    def checkpoint(self) -> Checkpoint:
        tensors = halved(self.networks.state_dict()) | {"plate": torch.from_numpy(self.plate.copy())}
        for index, frame in enumerate(self.keyframes.frames):
            tensors |= {
                f"keyframe.{index}.{name}": torch.from_numpy(array) for name, array in _packed_keyframe(frame).items()
            }
        config = {
            "network": asdict(self.networks.config),
            "footing": asdict(self.footing),
            "typical": self.typical,
            "keyframes": len(self.keyframes.frames),
        }
        return Checkpoint(KIND, config, tensors, RIG_VERSION if self.networks.config.on_rig else None)

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> Actor:
        config, tensors = checkpoint.config, dict(checkpoint.tensors)
        plate = tensors.pop("plate").numpy()
        frames = [
            unpacked_keyframe({name: tensors.pop(f"keyframe.{index}.{name}").numpy() for name in _KEYFRAME_PARTS})
            for index in range(config["keyframes"])
        ]
        with without_weights():
            networks = ActorNetworks(ActorConfig(**config["network"] | {"size": tuple(config["network"]["size"])}))
        networks.load_state_dict(tensors, assign=True)
        if networks.config.on_rig and not frames:
            raise MotionError("it has no keyframes")
        speed, acceleration = config["typical"]
        return cls(
            networks.float().eval(), plate, Footing(**config["footing"]), (speed, acceleration), Keyframes(frames)
        )


def actor_crops(config: ActorConfig, poses: PoseSequence) -> list[Crop]:
    """On the rig the networks follow the person; without it they see the whole frame."""
    if config.on_rig:
        return crops_of(poses, config.size)
    step = max(np.divide(poses.canvas, config.size))
    return [Crop((complex(*poses.canvas) - step * complex(*config.size)) / 2, float(step), config.size)] * len(poses)


def packed_subject(subject: Subject) -> dict[str, Array]:
    """The person's box as uint8 [h, w, (R, G, B, matte, label)], the pose in it as [137, (x, y, z, score)]."""
    box = Box.of_mask(subject.matte > 0).grown(4).inside(size_of(subject.matte))
    pose = subject.pose.shifted(-box.left, -box.top, box.size)
    return {
        "texels": np.dstack([subject.colours, to_bytes(255 * subject.matte), subject.labels])[box.slices].copy(),
        "pose": np.column_stack([pose.points[0], pose.scores[0]]),
        "corner": np.array(box[:2]),
    }


def unpacked_subject(packed: Mapping[str, Array]) -> Subject:
    texels, pose = packed["texels"], packed["pose"]
    colours, labels = np.ascontiguousarray(texels[..., :3]), np.ascontiguousarray(texels[..., 4])
    poses = PoseSequence(pose[None, :, :3], pose[None, :, 3], size_of(texels), Fraction(1), has_depth=True)
    return Subject(colours, colours, poses, labels, texels[..., 3] / np.float32(255), colours)


def _packed_keyframe(frame: Keyframe) -> dict[str, Array]:
    packed = packed_subject(frame.subject)
    return packed | {"corner": packed["corner"] + frame.corner} | frame.drifts._asdict()


def unpacked_keyframe(packed: Mapping[str, Array]) -> Keyframe:
    left, top = packed["corner"].tolist()
    return Keyframe(unpacked_subject(packed), (left, top), Drifts(packed["joints"], packed["offsets"]))


def load_actor(name: str | Path) -> Actor:
    """By file, name in the model folders or hub repository."""
    return load_named(name, KIND, Actor.from_checkpoint)
