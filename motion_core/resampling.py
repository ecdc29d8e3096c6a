"""Resampling of whole frames on any device. On a CPU OpenCV does it, four to eight times faster than torch."""

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .arrays import Array, Size


def enlarge(planes: Tensor, size: Size) -> Tensor:
    """[C, h, w] -> [C, H, W], bilinear."""
    if planes.device.type != "cpu":
        return F.interpolate(planes[None], size[::-1], mode="bilinear")[0]
    result = torch.empty(len(planes), *size[::-1])
    for plane, target in zip(planes.numpy(), result.numpy(), strict=True):
        cv2.resize(plane, size, target)
    return result


def fetch(texture: Tensor, places: Tensor, cubic: bool = False) -> Tensor:
    """[H, W, C], uint8 or float, at pixel indices [2, h, w] -> float32 [C, h, w]; zero outside."""
    if texture.device.type != "cpu":
        return _fetch_with_torch(texture, places, cubic)
    x, y = places.numpy()
    fetched: Array = cv2.remap(texture.numpy(), x, y, cv2.INTER_CUBIC if cubic else cv2.INTER_LINEAR)
    result = np.empty((texture.shape[2], *x.shape), fetched.dtype)
    cv2.split(fetched, list(result))
    return torch.from_numpy(result).float()


def _fetch_with_torch(texture: Tensor, places: Tensor, cubic: bool) -> Tensor:
    height, width, _ = texture.shape
    grid = torch.stack([(places[0] + 0.5) * (2 / width) - 1, (places[1] + 0.5) * (2 / height) - 1], -1)
    planes = texture.permute(2, 0, 1)[None].float()
    return F.grid_sample(planes, grid[None], "bicubic" if cubic else "bilinear", align_corners=False)[0]


def as_texture(texels: Array, device: torch.device) -> Tensor:
    """uint8 [H, W, C] in the form that `fetch` reads fastest there."""
    texture = torch.from_numpy(np.ascontiguousarray(texels))
    return texture if device.type == "cpu" else texture.to(device).float()


def interleaved(planes: Tensor) -> Tensor:
    """[C, H, W] -> [H, W, C]"""
    return torch.from_numpy(cv2.merge([*planes.numpy()])) if planes.device.type == "cpu" else planes.permute(1, 2, 0)


def interleaved_bytes(pictures: list[Tensor]) -> list[Array]:
    """Each [C, H, W] in 0–1 -> uint8 [H, W, C] on the CPU, in one transfer."""
    if not pictures or pictures[0].device.type == "cpu":
        return [cv2.merge([cv2.convertScaleAbs(plane, alpha=255) for plane in each.numpy()]) for each in pictures]
    flat = torch.cat([interleaved(each).flatten() for each in pictures]).mul(255).round().clamp(0, 255).byte().cpu()
    parts = flat.split([each.numel() for each in pictures])
    return [part.view(*each.shape[1:], -1).numpy() for part, each in zip(parts, pictures, strict=True)]
