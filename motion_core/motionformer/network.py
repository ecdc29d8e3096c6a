"""The whole network, and loading one."""

from dataclasses import asdict
from pathlib import Path
from typing import Any, NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..body.building import BODY_VERSION
from ..common.devices import without_weights
from ..pose.drawing import STICKS
from ..rendering.correction import Correction, identity_grid, warp
from ..weights.checkpoint import Checkpoint, halved, load_named
from .config import MotionFormerConfig
from .decoder import Branches, Decoder
from .encoder import Encoder
from .fusion import RIG_CHANNELS, Fusion

KIND = "motionformer"


class Target(NamedTuple):
    """One batch of frames on the person crop, each [B, C, H, W]."""

    sticks: Tensor  # 26
    rig: Tensor | None = None  # 5: the rig's premultiplied RGBA and its visibility
    origin: Tensor | None = None  # 2: the rig's flow, as places in the source crop in −1…1


class Prediction(NamedTuple):
    rgba: Tensor  # [B, 4, H, W], premultiplied
    correction: Correction
    branches: list[Branches]


class MotionFormer(nn.Module):
    def __init__(self, config: MotionFormerConfig) -> None:
        super().__init__()
        self.config = config
        self.source_encoder = Encoder(3, config)
        self.target_encoder = Encoder(len(STICKS) + (RIG_CHANNELS + 2) * config.on_rig, config)
        self.decoder, self.fusion = Decoder(config), Fusion(config)
        for module in self.modules():
            if isinstance(module, nn.Linear):
                nn.init.trunc_normal_(module.weight, std=0.02)
                nn.init.zeros_(module.bias)

    def encode(self, source: Tensor) -> list[Tensor]:
        """The person on black, [B, 3+, H, W] in 0–1. Once for a clip."""
        features: list[Tensor] = self.source_encoder(2 * source[:, :3] - 1)
        return features

    def forward(self, source: Tensor, target: Target, encoded: list[Tensor] | None = None) -> Prediction:
        count = len(target.sticks)
        sources = [features.expand(count, -1, -1, -1) for features in encoded or self.encode(source)]
        planes = target.sticks
        if target.rig is not None and target.origin is not None:
            travelled = (target.origin - identity_grid(target.origin)) * target.rig[:, 3:4]
            planes = torch.cat([planes, 2 * target.rig, 4 * travelled], 1)
            sources = [_moved_by_rig(features, target.origin, target.rig[:, 3:4]) for features in sources]
        features, flow, branches = self.decoder(sources, self.target_encoder(planes))
        correction: Correction = self.fusion(features, flow, target.rig)
        if target.rig is not None:
            return Prediction(correction.applied(target.rig[:, :4]), correction, branches)
        warped = warp(source[:, :3].expand(count, -1, -1, -1), correction.flow)
        colour = torch.lerp(correction.colour, warped, correction.blend)
        return Prediction(torch.cat([colour, correction.mask], 1), correction, branches)

    def checkpoint(self) -> Checkpoint:
        return Checkpoint(
            KIND, asdict(self.config), halved(self.state_dict()), BODY_VERSION if self.config.on_rig else None
        )

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> MotionFormer:
        settings: dict[str, Any] = {
            key: tuple(value) if isinstance(value, list) else value for key, value in checkpoint.config.items()
        }
        with without_weights():
            network = cls(MotionFormerConfig(**settings))
        network.load_state_dict(checkpoint.tensors, assign=True)
        return network.float().eval()


def _moved_by_rig(features: Tensor, origin: Tensor, alpha: Tensor) -> Tensor:
    """Stage zero of the flow: source features [B, h, w, C] carried to where the rig puts them."""
    size = features.shape[1:3]
    grid = F.interpolate(origin, size, mode="nearest-exact").permute(0, 2, 3, 1)
    moved = F.grid_sample(features.permute(0, 3, 1, 2).float(), grid, align_corners=False)
    return (moved * F.interpolate(alpha, size, mode="nearest-exact")).permute(0, 2, 3, 1).to(features.dtype)


def load_motionformer(name: str | Path) -> MotionFormer:
    """By name, file or hub repository."""
    return load_named(name, KIND, MotionFormer.from_checkpoint)
