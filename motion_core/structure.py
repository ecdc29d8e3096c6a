"""The structure map of Kappel et al. (2021): which way cloth folds run, and how clearly."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .arrays import Array, to_bytes

ORIENTATIONS, _RADIUS = 32, 12


@dataclass(frozen=True)
class GaborConfig:
    sigma: float = 1.0
    wavelength: float = 40.0
    aspect: float = 0.3
    smoothing: float = 0.5
    """Deviation of the blur on the orientation vectors."""
    full_confidence: float = 0.4
    """The response, relative to the brightness, that counts as certain."""


def _kernels(config: GaborConfig) -> Tensor:
    """[32, 1, K, K]: the 25×25 odd Gabor filters, less the rim in which all of them vanish."""
    radius = min(_RADIUS, math.ceil(4 * config.sigma / min(config.aspect, 1)))
    offsets = torch.arange(-radius, radius + 1.0)
    angles = torch.arange(ORIENTATIONS)[:, None, None] * math.pi / ORIENTATIONS
    across = offsets * angles.cos() + offsets[:, None] * angles.sin()
    along = offsets[:, None] * angles.cos() - offsets * angles.sin()
    envelope = torch.exp(-(across**2 + (config.aspect * along) ** 2) / (2 * config.sigma**2))
    return (envelope * torch.sin(2 * math.pi * across / config.wavelength))[:, None]


def _reflected(maps: Tensor, radius: int) -> Tensor:
    return F.pad(maps, [radius] * 4, "reflect" if min(maps.shape[2:]) > radius else "replicate")


def _blur(maps: Tensor, sigma: float) -> Tensor:
    """A 7×7 Gaussian on [B, C, H, W]."""
    taps = torch.softmax(-(torch.arange(-3.0, 4) ** 2) / (2 * max(sigma, 1e-3) ** 2), 0).to(maps)
    kernel = torch.outer(taps, taps).expand(maps.shape[1], 1, 7, 7)
    return F.conv2d(_reflected(maps, 3), kernel, groups=maps.shape[1])


def structure_map(pictures: Tensor, config: GaborConfig | None = None) -> Tensor:
    """RGB in 0–1 [B, 3, H, W] -> [B, 2, H, W]: orientation as a fraction of π (0 for vertical edges), confidence."""
    config = config or GaborConfig()
    grey = (pictures.float() * pictures.new_tensor([0.299, 0.587, 0.114], dtype=torch.float32)[:, None, None]).sum(
        1, True
    ) * 255
    kernels = _kernels(config).to(grey.device).contiguous(memory_format=torch.channels_last)
    size = kernels.shape[-1]
    padded = _reflected(grey, size // 2)
    # In strips, so that 32 responses a pixel never exist for a whole large picture.
    rows = max(1, (2**16 if grey.device.type == "cpu" else 2**22) // (len(grey) * grey.shape[3]))
    strips = [
        F.conv2d(padded[:, :, top : top + rows + size - 1], kernels).abs_().permute(0, 2, 3, 1).max(3)
        for top in range(0, grey.shape[2], rows)
    ]
    response, best = (torch.cat(parts, 1)[:, None] for parts in zip(*strips, strict=True))
    doubled = best * (2 * math.pi / ORIENTATIONS)
    confidence = response / (_blur(grey, 2.0) + 1e-6)
    x, y = _blur(confidence * torch.cat([doubled.cos(), doubled.sin()], 1), config.smoothing).unbind(1)
    return torch.stack(
        [torch.atan2(y, x) / (2 * math.pi) % 1, (torch.hypot(x, y) / config.full_confidence).clamp(max=1)], 1
    )


def structure_preview(structure: Array) -> Array:
    """[2, H, W] -> uint8 RGB with orientation as hue and confidence as saturation."""
    hsv = np.dstack([structure[0] * 360, structure[1], np.ones_like(structure[1])]).astype(np.float32)
    return to_bytes(255 * cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB))
