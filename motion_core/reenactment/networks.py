"""The shape, structure, appearance and refinement stages. All state is passed in, and none is kept."""

import math
from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..parsing.labels import CLOTHING, Label
from ..rendering.correction import CHANNELS, Correction
from .conditioning import PARTS
from .config import ActorConfig
from .generator import Generator

STAGES = ("shape", "structure", "appearance", "refinement")
_LABELS = len(Label)
_RIG_TRUST = 4.0  # the logit that the rig's own label starts with


class Cue(NamedTuple):
    """What drives a batch of frames."""

    pose: Tensor  # [B, H, W, 55]
    rig: Tensor | None = None  # [B, 4, H, W] premultiplied
    rig_labels: Tensor | None = None  # [B, H, W]


class State(NamedTuple):
    """The previous frame's outputs, detached."""

    labels: Tensor  # [B, 18, H, W] one-hot
    structure: Tensor  # [B, 2, H, W]
    foreground: Tensor  # [B, 3, H, W]

    @classmethod
    def blank(cls, pose: Tensor) -> State:
        return cls(*(pose.new_zeros(*pose.shape[:3], channels).permute(0, 3, 1, 2) for channels in (_LABELS, 2, 3)))


def at_rest(pose: Tensor) -> Tensor:
    """Pose planes without their dynamics."""
    return F.pad(pose[..., :PARTS], (0, 4 * PARTS))


def one_hot(labels: Tensor) -> Tensor:
    """[B, H, W] -> [B, 18, H, W]"""
    return F.one_hot(labels.long(), _LABELS).permute(0, 3, 1, 2).float()


def clothing(labels: Tensor) -> Tensor:
    """One-hot -> [B, 1, H, W]"""
    return labels[:, list(CLOTHING)].sum(1, keepdim=True)


class ActorNetworks(nn.Module):
    def __init__(self, config: ActorConfig) -> None:
        super().__init__()
        self.config, rig = config, config.on_rig
        self.shape_net = Generator(5 * PARTS + _LABELS + rig * _LABELS, _LABELS, config.blocks, config)
        self.structure_net = Generator(5 * PARTS + _LABELS + 2 + rig * 4, 2, config.blocks, config)
        self.appearance_net = Generator(
            PARTS + _LABELS + 2 + 3 + rig * 4, CHANNELS if rig else 3, config.blocks, config
        )
        self.refinement_net = Generator(3 + _LABELS, 3, config.refinement_blocks, config)

    def _pose(self, cue: Cue) -> list[Tensor]:
        # A driver may move far faster than the actor ever did.
        pose = cue.pose.clamp(-8, 8) if self.config.dynamics else at_rest(cue.pose)
        return [pose.permute(0, 3, 1, 2)]

    def shape(self, cue: Cue, state: State) -> Tensor:
        """Logits [B, 18, H, W]"""
        planes = [*self._pose(cue), state.labels * self.config.recurrence]
        rig = None if cue.rig_labels is None else one_hot(cue.rig_labels)
        logits: Tensor = self.shape_net(planes if rig is None else [*planes, rig])
        return logits if rig is None else _RIG_TRUST * (rig + logits)

    def structure(self, cue: Cue, labels: Tensor, state: State) -> Tensor:
        """[B, 2, H, W], zero outside clothing."""
        planes = [*self._pose(cue), labels, state.structure * self.config.recurrence]
        raw = self.structure_net(planes if cue.rig is None else [*planes, cue.rig])
        return torch.sigmoid(raw) * clothing(labels) * self.config.structure

    def appearance(self, cue: Cue, labels: Tensor, structure: Tensor, state: State) -> tuple[Tensor, Correction | None]:
        """Premultiplied [B, 4, H, W] and, on the rig, the correction that made it."""
        if cue.rig is not None:  # as a vector, in which the two ends of the orientation's range meet
            angle = 2 * math.pi * structure[:, :1]
            structure = structure[:, 1:] * torch.cat([angle.cos(), angle.sin()], 1)
        planes = [
            cue.pose[..., :PARTS].permute(0, 3, 1, 2),
            labels,
            structure * self.config.structure,
            state.foreground * self.config.recurrence,
        ]
        if cue.rig is None:
            person = 1 - labels[:, :1]
            return torch.cat([self.appearance_net(planes).sigmoid() * person, person], 1), None
        correction = Correction.of_head(self.appearance_net([*planes, cue.rig]), cue.rig)
        return correction.applied(cue.rig), correction

    def refinement(self, composite: Tensor, labels: Tensor) -> Tensor:
        """[B, 3, H, W]: the finished frame or, on the rig, the light that the composite is multiplied by."""
        raw = self.refinement_net([composite, labels])
        return 1 + 0.5 * torch.tanh(0.3 * raw) if self.config.on_rig else torch.sigmoid(raw)
