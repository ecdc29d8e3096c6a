"""The first three stages of a CSWin Transformer."""

from torch import Tensor, nn

from .attention import Conv, FeedForward, SelfAttention
from .config import MotionFormerConfig


class Encoder(nn.Module):
    def __init__(self, channels: int, config: MotionFormerConfig) -> None:
        super().__init__()
        self.stages = nn.ModuleList()
        for stage, depth in enumerate(config.encoder_depths):
            width = config.width << stage
            layers = [
                Conv(width // 2, width, 3, 2, 1) if stage else Conv(channels, width, 7, 4, 2),
                nn.LayerNorm(width),
            ]
            for _ in range(depth):
                layers += [
                    SelfAttention(width, config.heads[stage], config.stripes[stage]),
                    FeedForward(width, config.mlp_ratio),
                ]
            self.stages.append(nn.Sequential(*layers))

    def forward(self, planes: Tensor) -> list[Tensor]:
        """[B, C, H, W] -> features [B, h, w, c] at strides 4, 8 and 16."""
        features = [planes.permute(0, 2, 3, 1)]
        for stage in self.stages:
            features.append(stage(features[-1]))
        return features[1:]
