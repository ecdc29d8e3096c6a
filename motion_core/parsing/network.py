"""The parser: DINOv2-small with its last blocks tuned, under a small convolutional decoder."""

from collections import OrderedDict
from dataclasses import asdict, dataclass

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..errors import MotionError
from ..weights.checkpoint import Checkpoint, halved
from .dino import DEPTH, TAPS, WIDTH, normalised, pretrained_dino
from .labels import Label

KIND = "parser"


def _convolution(inputs: int, outputs: int, kernel: int, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(inputs, outputs, kernel, stride, kernel // 2, bias=False)
    return nn.Sequential(OrderedDict(conv=convolution, bn=nn.BatchNorm2d(outputs), act=nn.ReLU(inplace=True)))


@dataclass(frozen=True)
class ParserConfig:
    tuned_blocks: int = 3
    """How many of the backbone's last blocks learn, and so are stored."""
    width: int = 96
    """Channels of the decoder's coarsest level."""

    def __post_init__(self) -> None:
        if not (0 <= self.tuned_blocks <= DEPTH and 8 <= self.width <= 512):
            raise MotionError(f"{self} asks for sizes that no parser has")


class ParserNetwork(nn.Module):
    def __init__(self, config: ParserConfig) -> None:
        super().__init__()
        self.config = config
        self.backbone = pretrained_dino()
        self.backbone.blocks[DEPTH - config.tuned_blocks :].requires_grad_(True)
        fine, middle, coarse = config.width // 4, config.width // 2, config.width
        self.detail = nn.ModuleList(
            _convolution(inputs, outputs, 3, stride=2)
            for inputs, outputs in ((3, fine), (fine, middle), (middle, coarse))
        )
        self.context = nn.Sequential(
            _convolution(WIDTH * len(TAPS), 2 * coarse, 1), _convolution(2 * coarse, coarse, 3)
        )
        self.merge = nn.ModuleList(
            nn.Sequential(_convolution(2 * inputs, inputs, 3), _convolution(inputs, outputs, 1))
            for inputs, outputs in ((coarse, middle), (middle, fine), (fine, fine))
        )
        self.coarse_head = nn.Conv2d(coarse, len(Label), 1)
        self.fine_head = nn.Conv2d(fine, len(Label), 1)

    def forward(self, pictures: Tensor) -> Tensor:
        """RGB in 0–1 [B, 3, H, W], sides multiples of 14 -> logits [B, 18, H/2, W/2]."""
        pictures = normalised(pictures).contiguous(memory_format=torch.channels_last)
        context = self.context(torch.cat(self.backbone(pictures), 1))
        details = [pictures]
        for stage in self.detail:
            details.append(stage(details[-1]))
        features = context
        for merge, detail in zip(self.merge, details[:0:-1], strict=True):
            features = merge(torch.cat([F.interpolate(features, detail.shape[2:], mode="bilinear"), detail], 1))
        coarse = F.interpolate(self.coarse_head(context), features.shape[2:], mode="bilinear")
        logits: Tensor = coarse + self.fine_head(features)
        return logits

    def checkpoint(self) -> Checkpoint:
        weights = self.state_dict()
        return Checkpoint(KIND, asdict(self.config), halved({name: weights[name] for name in self._own_names()}))

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> ParserNetwork:
        network = cls(ParserConfig(**checkpoint.config))
        if set(checkpoint.tensors) != set(network._own_names()):
            raise MotionError("its tensors do not match its config")
        network.load_state_dict(checkpoint.tensors, strict=False)
        return network.eval()

    def _own_names(self) -> list[str]:
        tuned = tuple(f"backbone.blocks.{DEPTH - 1 - index}." for index in range(self.config.tuned_blocks))
        return [name for name in self.state_dict() if name.startswith(tuned) or not name.startswith("backbone.")]
