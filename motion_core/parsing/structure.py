"""The structure map of Kappel et al. (2021): which way cloth folds run, and how clearly."""

import math
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..common.arrays import Array, to_bytes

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
    """[32, 1, 25, 25]: the odd Gabor filters."""
    offsets = torch.arange(-_RADIUS, _RADIUS + 1.0)
    angles = torch.arange(ORIENTATIONS)[:, None, None] * math.pi / ORIENTATIONS
    across = offsets * angles.cos() + offsets[:, None] * angles.sin()
    along = offsets[:, None] * angles.cos() - offsets * angles.sin()
    envelope = torch.exp(-(across**2 + (config.aspect * along) ** 2) / (2 * config.sigma**2))
    return (envelope * torch.sin(2 * math.pi * across / config.wavelength))[:, None]


def _reflected(maps: Tensor, radius: int) -> Tensor:
    return F.pad(maps, [radius] * 4, "reflect" if min(maps.shape[2:]) > radius else "replicate")


def _blur(maps: Tensor, sigma: float) -> Tensor:
    """A 7×7 Gaussian on [B, C, H, W]."""
    taps = torch.softmax(-(torch.arange(-3.0, 4) ** 2) / (2 * max(sigma, 1e-3) ** 2), 0).tolist()
    maps = _reflected(maps, 3)
    for axis in (2, 3):  # as shifted sums, which beat a convolution with so few channels
        shifted = [maps.narrow(axis, start, maps.shape[axis] - 6) for start in range(7)]
        maps = shifted[0] * taps[0]
        for part, tap in zip(shifted[1:], taps[1:], strict=True):
            maps.add_(part, alpha=tap)
    return maps


@lru_cache(maxsize=4)
def _factored(config: GaborConfig) -> tuple[Tensor, Tensor]:
    """The filters as a few basis filters [R, 1, K, K] and their mix [32, R]: neighbouring angles are nearly alike."""
    kernels = _kernels(config)
    energy = kernels.square().sum()
    while kernels[..., 1:-1, 1:-1].square().sum() > 0.9999 * energy > 0:  # the rim is half the work and adds nothing
        kernels = kernels[..., 1:-1, 1:-1]
    mix, strengths, basis = torch.linalg.svd(kernels.flatten(1).double(), full_matrices=False)
    rank = int((strengths > 0.015 * strengths[0]).sum())
    return basis[:rank].view(rank, *kernels.shape[1:]).float(), (mix * strengths)[:, :rank].float()


def _strongest(grey: Tensor, config: GaborConfig) -> tuple[Tensor, Tensor]:
    """For [B, 1, H, W]: the largest absolute response, and the number of the filter that gave it."""
    basis, mix = (each.to(grey.device) for each in _factored(config))
    size, numbers = basis.shape[-1], torch.arange(ORIENTATIONS, dtype=torch.int32, device=grey.device)[:, None]
    padded, strips = _reflected(grey, size // 2), []
    # In strips, so that 32 responses a pixel never exist for a whole large picture.
    rows = max(1, (2**14 if grey.device.type == "cpu" else 2**22) // (len(grey) * grey.shape[3]))
    for top in range(0, grey.shape[2], rows):
        responses = mix @ F.conv2d(padded[:, :, top : top + rows + size - 1], basis).flatten(2)
        # Without its sign a float orders as its bits do. With the number in the last five, one fast maximum finds both.
        strips.append(responses.view(torch.int32).bitwise_and_(0x7FFFFFE0).bitwise_or_(numbers).amax(1))
    winners = torch.cat(strips, 1).view(grey.shape)
    return (winners & ~31).view(torch.float32), winners & 31


def structure_map(pictures: Tensor, config: GaborConfig | None = None) -> Tensor:
    """RGB in 0–1 [B, 3, H, W] -> [B, 2, H, W]: orientation as a fraction of π (0 for vertical edges), confidence."""
    config = config or GaborConfig()
    red, green, blue = pictures.float().split(1, 1)
    grey = (red * 0.299).add_(green, alpha=0.587).add_(blue, alpha=0.114).mul_(255)
    response, best = _strongest(grey, config)
    doubled = best * (2 * math.pi / ORIENTATIONS)
    confidence = response / (_blur(grey, 2.0) + 1e-6)
    x, y = _blur(confidence * torch.cat([doubled.cos(), doubled.sin()], 1), config.smoothing).unbind(1)
    return torch.stack(
        [torch.atan2(y, x) / (2 * math.pi) % 1, ((x * x + y * y).sqrt() / config.full_confidence).clamp(max=1)], 1
    )


def structure_preview(structure: Array) -> Array:
    """[2, H, W] -> uint8 RGB with orientation as hue and confidence as saturation."""
    hsv = np.dstack([structure[0] * 360, structure[1], np.ones_like(structure[1])]).astype(np.float32)
    return to_bytes(255 * cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB))
