"""The decoder: each block warps the source's features and generates new ones, both by cross-attention."""

from typing import NamedTuple

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..rendering.correction import warp
from .attention import Conv, FeedForward, SelfAttention, StripeAttention
from .config import MotionFormerConfig


class Branches(NamedTuple):
    """What the mutual learning loss compares, [B, h, w, C] each."""

    warped: Tensor
    generated: Tensor


class _Branch(nn.Module):
    def __init__(self, config: MotionFormerConfig, stage: int, outputs: int) -> None:
        super().__init__()
        width = config.width << stage
        stripe = None if stage == 2 else config.stripes[stage]
        self.attention = StripeAttention(width, config.heads[stage], stripe) if config.cross_attention else None
        self.concatenation = None if config.cross_attention else Conv(2 * width, width, 3, padding=1)
        self.out = Conv(width, outputs, 3, padding=1)

    def forward(self, features: Tensor, source: Tensor) -> Tensor:
        matched = self.concatenation(torch.cat([features, source], -1)) if self.concatenation else None
        output: Tensor = self.out(self.attention(features, source) if self.attention else matched)
        return output


class _Block(nn.Module):
    def __init__(self, config: MotionFormerConfig, stage: int) -> None:
        super().__init__()
        width = config.width << stage
        self.flow_unit = 0.03 if config.on_rig else 1.0
        self.self_attention = SelfAttention(width, config.heads[stage], config.stripes[stage])
        self.norm = nn.LayerNorm(width)
        self.warping = _Branch(config, stage, 2) if config.warping else None
        self.generation = _Branch(config, stage, width) if config.generation else None
        self.merge = nn.Linear((config.warping + config.generation) * width, width)
        self.feed_forward = FeedForward(width, config.mlp_ratio)
        if self.warping:
            for parameter in self.warping.out.parameters():
                nn.init.zeros_(parameter)

    def forward(self, features: Tensor, source: Tensor, flow: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        features = self.self_attention(features)
        queries, results = self.norm(features), []
        if self.warping:
            flow = flow + self.flow_unit * self.warping(queries, source).permute(0, 3, 1, 2).float()
            results.append(warp(source.permute(0, 3, 1, 2), flow).permute(0, 2, 3, 1).to(features.dtype))
        if self.generation:
            results.append(self.generation(queries, source))
        # The paper has no skip here, and without one the pose fades out over twelve blocks.
        return self.feed_forward(features + self.merge(torch.cat(results, -1))), flow, results


class Decoder(nn.Module):
    def __init__(self, config: MotionFormerConfig) -> None:
        super().__init__()
        widths = [config.width << stage for stage in range(3)]
        depths = [max(1, depth // 2) if config.half_decoder else depth for depth in config.decoder_depths]
        self.source_norms = nn.ModuleList(nn.LayerNorm(width) for width in widths)
        self.stages = nn.ModuleList(
            nn.ModuleList(_Block(config, stage) for _ in range(depth)) for stage, depth in enumerate(depths)
        )
        self.halve = nn.ModuleList(Conv(2 * width, width, 3, padding=1) for width in widths[:2])
        self.join = nn.ModuleList(nn.Linear(2 * width, width) for width in widths[:2])

    def forward(self, sources: list[Tensor], targets: list[Tensor]) -> tuple[Tensor, Tensor, list[Branches]]:
        """Features at stride 4, the flow [B, 2, h, w] there, and each stage's last pair of branches."""
        features, pairs = targets[2], []
        flow = features.new_zeros(len(features), 2, *features.shape[1:3], dtype=torch.float32)
        for stage in (2, 1, 0):
            if stage < 2:
                doubled = F.interpolate(features.permute(0, 3, 1, 2), scale_factor=2).permute(0, 2, 3, 1)
                features = self.join[stage](torch.cat([self.halve[stage](doubled), targets[stage]], -1))
                flow = F.interpolate(flow, scale_factor=2, mode="bilinear")
            source = self.source_norms[stage](sources[stage])
            for block in self.stages[stage].children():
                features, flow, results = block(features, source, flow)
            if len(results) == 2:
                pairs.append(Branches(*results))
        return features, flow, pairs
