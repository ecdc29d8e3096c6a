"""Frozen networks whose features stand in for the eye."""

from typing import Any

import timm
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from motion_core.errors import blame
from motion_core.parsing.dino import PATCH, TAPS, normalised, pretrained_dino
from motion_core.weights.store import hub_file

DINO = "dinov2"


class Features(nn.Module):
    """`name` is any timm model with weights on the hub, or dinov2. `levels` keeps only the first maps."""

    def __init__(self, name: str, levels: int = 5) -> None:
        super().__init__()
        self.name, self.levels = name, levels
        self.network: Any
        if name == DINO:
            self.network = pretrained_dino()
        else:
            weights = {"file": str(hub_file(f"timm/{name}", "model.safetensors"))}
            with blame(name, RuntimeError):
                self.network = timm.create_model(name, True, pretrained_cfg_overlay=weights)
        if name.startswith("vgg"):  # the papers use each stage's first ReLU, where timm would give its last
            self.network = self.network.features
        self.requires_grad_(False).eval()

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """RGB in 0–1 [B, 3, H, W] -> maps [B, C, h, w], shallow to deep."""
        pictures = normalised(pictures).contiguous(memory_format=torch.channels_last)
        if torch.is_autocast_enabled(kind := pictures.device.type):  # it would convert frozen weights at every call
            self.to(torch.get_autocast_dtype(kind))
        if self.name == DINO:
            rows, columns = (round(side / PATCH) for side in pictures.shape[2:])
            pictures = F.interpolate(pictures, (rows * PATCH, columns * PATCH), mode="bilinear")
            return list(self.network(pictures, TAPS[: self.levels]))
        if not self.name.startswith("vgg"):
            return list(
                self.network.forward_intermediates(
                    pictures,
                    list(range(min(self.levels, len(self.network.feature_info)))),
                    stop_early=True,
                    intermediates_only=True,
                )
            )
        maps: list[Tensor] = []
        fresh = True
        for layer in self.network:
            pictures = layer(pictures)
            if fresh and isinstance(layer, nn.ReLU):
                maps.append(pictures)
            fresh = isinstance(layer, nn.MaxPool2d) or (fresh and not isinstance(layer, nn.ReLU))
            if len(maps) == self.levels:
                break
        return maps
