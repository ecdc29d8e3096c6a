"""The generator that all four stages use: pix2pixHD's, with skips."""

import torch
from torch import Tensor, nn

from .config import ActorConfig


def _normed(convolution: nn.Conv2d | nn.ConvTranspose2d, activated: bool = True) -> nn.Sequential:
    # One group a channel is instance norm, and unlike InstanceNorm2d it keeps the fast channels-last layout.
    norm = nn.GroupNorm(convolution.out_channels, convolution.out_channels, affine=False)
    return nn.Sequential(convolution, norm, *([nn.ReLU()] if activated else []))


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
        skips = [self.stem(torch.cat(planes, 1).contiguous(memory_format=torch.channels_last))]
        for down in self.down:
            skips.append(down(skips[-1]))
        features = skips.pop()
        for block in self.blocks:
            features = features + block(features)
        for index, up in enumerate(self.up):
            features = up(torch.cat([features, skips.pop()], 1) if index else features)
        output: Tensor = self.head(features).float()
        return output
