"""Resampling of whole frames on any device. On a CPU OpenCV does it, four to eight times faster than torch.

Pixels are [H, W, C], as a rule uint8; planes are float32 [C, H, W].
"""

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .arrays import Array, Size

_LONGEST_ROW = 32_000  # OpenCV remaps long rows fastest, and none much longer


def _on_cpu(values: Tensor) -> bool:
    return values.device.type == "cpu"


def as_texture(texels: Array, device: torch.device) -> Tensor:
    """uint8 pixels in the form that `fetch` reads fastest there."""
    texture = torch.from_numpy(np.ascontiguousarray(texels))
    return texture if device.type == "cpu" else texture.to(device).float()


def as_planes(pixels: Tensor) -> Tensor:
    if not _on_cpu(pixels):
        return pixels.permute(2, 0, 1).float()
    planes = torch.empty(pixels.shape[2], *pixels.shape[:2], dtype=pixels.dtype)
    cv2.split(pixels.numpy(), list(planes.numpy()))
    return planes.float()


def as_pixels(planes: Tensor, scale: float) -> Tensor:
    """Planes that are not negative, times `scale`, as uint8."""
    if not _on_cpu(planes):
        return (planes * scale).round().clamp(0, 255).byte().permute(1, 2, 0).contiguous()
    return torch.from_numpy(cv2.merge([cv2.convertScaleAbs(plane, alpha=scale) for plane in planes.numpy()]))


def downloaded(pictures: list[Tensor]) -> list[Array]:
    """In one transfer."""
    if pictures and not _on_cpu(pictures[0]):
        parts = torch.cat([each.flatten() for each in pictures]).cpu().split([each.numel() for each in pictures])
        pictures = [part.view(each.shape) for part, each in zip(parts, pictures, strict=True)]
    return [each.numpy() for each in pictures]


def enlarge(planes: Tensor, size: Size) -> Tensor:
    """Bilinear."""
    if not _on_cpu(planes):
        return F.interpolate(planes[None], size[::-1], mode="bilinear")[0]
    result = torch.empty(len(planes), *size[::-1])
    for plane, target in zip(planes.numpy(), result.numpy(), strict=True):
        cv2.resize(plane, size, target)
    return result


def pooled(pixels: Tensor, factor: int) -> Tensor:
    """Planes of the means of whole squares of that side."""
    if not _on_cpu(pixels):
        return F.avg_pool2d(as_planes(pixels), factor)
    rows, columns = (side // factor for side in pixels.shape[:2])
    small = cv2.resize(
        pixels.numpy()[: rows * factor, : columns * factor], (columns, rows), interpolation=cv2.INTER_AREA
    )
    return as_planes(torch.from_numpy(small).view(rows, columns, -1))


def graded(pixels: Tensor, gain: Tensor, lift: Tensor) -> Tensor:
    """Pixels times `gain` (0–2) plus `lift` (0–1), two sets of coarse planes that are stretched over them."""
    size = pixels.shape[1], pixels.shape[0]
    if not _on_cpu(pixels):
        return as_pixels(as_planes(pixels) * enlarge(gain, size) + enlarge(255 * lift, size), 1)
    factors, added = (cv2.resize(as_pixels(*each).numpy(), size) for each in ((gain, 128), (lift, 255)))
    return torch.from_numpy(cv2.add(cv2.multiply(pixels.numpy(), factors, factors, 1 / 128), added, added))


def fetch(texture: Tensor, places: Tensor, cubic: bool = False) -> Tensor:
    """Pixels at the indices [(x, y), h, w]; zero outside."""
    if not _on_cpu(texture):
        return _fetch_with_torch(texture, places, cubic)
    result = texture.new_empty(*places.shape[1:], texture.shape[2])
    (x, y), row = places.reshape(2, 1, -1).numpy(), result.view(1, -1, texture.shape[2]).numpy()
    for start in range(0, x.size, _LONGEST_ROW):
        part = np.s_[:, start : start + _LONGEST_ROW]
        cv2.remap(texture.numpy(), x[part], y[part], cv2.INTER_CUBIC if cubic else cv2.INTER_LINEAR, row[part])
    return result


def _fetch_with_torch(texture: Tensor, places: Tensor, cubic: bool) -> Tensor:
    height, width, _ = texture.shape
    grid = torch.stack([(places[0] + 0.5) * (2 / width) - 1, (places[1] + 0.5) * (2 / height) - 1], -1)
    planes = texture.permute(2, 0, 1)[None].float()
    return F.grid_sample(planes, grid[None], "bicubic" if cubic else "bilinear", align_corners=False)[0].permute(
        1, 2, 0
    )
