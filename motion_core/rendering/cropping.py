"""The window round the person in which the networks work, at their own size."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..common.arrays import Array, Size, to_complex
from ..common.imaging import Box, scaled
from ..common.resampling import pooled
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.proportions import completed
from ..pose.sequence import PoseSequence
from ..pose.signals import interpolate, soften

_HEIGHT = 4.4  # torso lengths: a person with both arms up


@dataclass(frozen=True)
class Crop:
    corner: complex  # in frame pixels
    step: float  # frame pixels to one of the crop's
    size: Size

    def local(self, points: Array) -> Array:
        """Frame pixels [..., 2+] -> the crop's [..., 2]."""
        return np.asarray((points[..., :2] - [self.corner.real, self.corner.imag]) / self.step)

    def at_height(self, height: int) -> Crop:
        """The same window at another resolution."""
        return Crop(self.corner, self.step * self.size[1] / height, scaled(self.size, height / self.size[1]))

    def take(self, planes: Tensor, box: Box, exact: bool = False) -> Tensor:
        """Planes [C, h, w] that are stretched over `box` -> [C, H, W]. With `exact`, values are never mixed."""
        start = np.subtract((self.corner.real, self.corner.imag), box[:2]) / box.size
        return _sampled(planes, start, self.step * np.divide(self.size, box.size), self.size, exact)

    def take_pixels(self, pixels: Tensor, box: Box) -> Tensor:
        """uint8 [h, w, C] at `box` -> [C, H, W] in 0–1."""
        factor = max(1, min(round(self.step), *box.size))
        planes = pooled(pixels, factor) / 255
        return self.take(planes, Box(0, 0, *planes.shape[:0:-1]).times(factor).shifted(*box[:2]))

    def take_picture(self, picture: Array) -> Tensor:
        """The same from a whole frame."""
        box = self.box().grown(round(self.step) + 1).inside((picture.shape[1], picture.shape[0]))
        if box.empty:
            return torch.zeros(picture.shape[2], *self.size[::-1])
        return self.take_pixels(torch.tensor(picture[box.slices]), box)

    def take_labels(self, labels: Array) -> Array:
        """A whole frame's uint8 [h, w] -> [H, W]."""
        return (
            self.take(torch.tensor(labels)[None].float(), Box(0, 0, *labels.shape[::-1]), exact=True)[0].byte().numpy()
        )

    def box(self) -> Box:
        """The frame pixels that the crop covers."""
        edges = np.multiply((0, 0, *self.size), self.step) + [self.corner.real, self.corner.imag] * 2
        return Box(*edges.round().astype(int).tolist())

    def over(self, planes: Tensor, box: Box) -> Tensor:
        """The inverse of `take`: [C, H, W] as planes of about that fineness, to be stretched over `box`."""
        counts = [max(1, round(1.5 * side / max(self.step, 1.5))) for side in box.size]
        starts = self.local(np.array(box[:2]))
        return _sampled(planes, starts / self.size, np.divide(box.size, self.size) / self.step, counts)


def _sampled(planes: Tensor, start: Array, extent: Array, counts: Sequence[int], exact: bool = False) -> Tensor:
    """A rectangle of [C, H, W], given as shares of its width and height, at `counts` pixels. Zero outside."""
    axes = [
        (torch.arange(count, device=planes.device) + 0.5) * float(2 * span / count) + float(2 * first - 1)
        for first, span, count in zip(start, extent, counts, strict=True)
    ]
    grid = torch.stack(torch.meshgrid(*axes, indexing="xy"), -1)[None]
    return F.grid_sample(planes[None], grid, "nearest" if exact else "bilinear", align_corners=False)[0]


def crops_of(poses: PoseSequence, size: Size) -> list[Crop]:
    """One for each frame. They show the person at one scale, and glide."""
    parts, body = shots(poses), to_complex(completed(poses)[:, [sk.NOSE, *sk.LIMB_JOINTS]])
    torso = interpolate(soften(poses.body_sizes(), 0.5, poses.rate, parts)[:, None], poses.present)[:, 0]
    middle = sum(unit * (values.min(1) + values.max(1)) / 2 for unit, values in ((1, body.real), (1j, body.imag)))
    steps = _HEIGHT * torso / size[1]
    corners = soften(np.asarray(middle), 0.2, poses.rate, parts) - 0.08j * torso - steps * complex(*size) / 2
    return [Crop(complex(corner), float(step), size) for corner, step in zip(corners, steps, strict=True)]
