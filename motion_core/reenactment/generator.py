"""The generator that all four stages use: pix2pixHD's, with skips."""

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from .config import ActorConfig


class _InstanceNorm(nn.Module):
    """As batch norm on each sample, whose channels-last kernel is ten times faster on a CPU."""

    def forward(self, features: Tensor) -> Tensor:
        normed = [F.batch_norm(sample, None, None, training=True) for sample in features.split(1)]
        return torch.cat(normed) if len(normed) > 1 else normed[0]


def _normed(convolution: nn.Module, activated: bool = True) -> nn.Sequential:
    return nn.Sequential(convolution, _InstanceNorm(), *([nn.ReLU()] if activated else []))


class Generator(nn.Module):
    def __init__(self, inputs: int, outputs: int, blocks: int, config: ActorConfig) -> None:
        super().__init__()

        def convolution(source: int, target: int, kernel: int, stride: int = 1) -> nn.Conv2d:
            # A person crop has nothing at its edge to reflect.
            return nn.Conv2d(
                source, target, kernel, stride, kernel // 2, padding_mode="zeros" if config.on_rig else "reflect"
            )

        widths = [config.width << level for level in range(config.levels + 1)]
        deepest = widths[-1]
        self.stem = _normed(convolution(inputs, config.width, config.outer_kernel))
        self.down = nn.ModuleList(_normed(convolution(width, 2 * width, 3, 2)) for width in widths[:-1])
        self.blocks = nn.ModuleList(
            nn.Sequential(_normed(convolution(deepest, deepest, 3)), _normed(convolution(deepest, deepest, 3), False))
            for _ in range(blocks)
        )
        self.up = nn.ModuleList(
            _normed(nn.ConvTranspose2d(width if width == deepest else 2 * width, width // 2, 3, 2, 1, 1))
            for width in widths[:0:-1]
        )
        self.head = convolution(config.width, outputs, config.outer_kernel)
        if config.on_rig:
            for parameter in self.head.parameters():
                nn.init.zeros_(parameter)

    def forward(self, planes: list[Tensor]) -> Tensor:
        """Planes [B, C, H, W], which are concatenated -> [B, outputs, H, W]"""
        channels_last = torch.cat([each.permute(0, 2, 3, 1) for each in planes], 3).permute(0, 3, 1, 2)
        skips = [self.stem(channels_last)]
        for down in self.down:
            skips.append(down(skips[-1]))
        features = skips.pop()
        for block in self.blocks:
            features = features + block(features)
        for index, up in enumerate(self.up):
            features = up(torch.cat([features, skips.pop()], 1) if index else features)
        output: Tensor = self.head(features).float()
        return output
