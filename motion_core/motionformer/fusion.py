"""The fusion block and mask head: from stride 4 back to pixels."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..rendering.correction import CHANNELS, Correction
from .config import MotionFormerConfig

RIG_CHANNELS = 5  # premultiplied RGBA and visibility


class Fusion(nn.Module):
    def __init__(self, config: MotionFormerConfig) -> None:
        super().__init__()
        width = config.width
        self.norm = nn.LayerNorm(width)
        # Seams are thinner than a token, so the rig's pixels join in again here.
        self.rig_detail = nn.Conv2d(RIG_CHANNELS, width, 4, 2, 1) if config.on_rig else None
        self.body = nn.Sequential(nn.GELU(), nn.Conv2d(width, width, 3, padding=1), nn.GELU())
        self.head = nn.Conv2d(width, 4 * CHANNELS, 3, padding=1)
        with torch.no_grad():
            for parameter in self.head.parameters():
                parameter[: None if config.on_rig else 4 * 2] = 0

    def forward(self, features: Tensor, flow: Tensor, rig: Tensor | None) -> Correction:
        features = F.interpolate(self.norm(features).permute(0, 3, 1, 2), scale_factor=2, mode="bilinear")
        if self.rig_detail and rig is not None:
            features = features + self.rig_detail(4 * rig - 1)
        raw = F.pixel_shuffle(self.head(self.body(features)), 2)
        # A shuffle alone leaves a chequerboard, which would show when the fields are enlarged.
        raw = F.avg_pool2d(F.pad(raw, (1, 0, 1, 0), "replicate"), 2, 1)
        return Correction.of_head(raw, rig, F.interpolate(flow, scale_factor=4, mode="bilinear"))
