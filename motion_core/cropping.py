"""The window round the person in which the networks work, at their own size."""

from dataclasses import dataclass

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from .arrays import Array, Size, to_complex
from .imaging import Box
from .pose import skeleton as sk
from .pose.cuts import shots
from .pose.proportions import completed
from .pose.sequence import PoseSequence
from .pose.signals import interpolate, soften
from .resampling import enlarge

_HEIGHT = 4.4  # torso lengths: a person with both arms up


@dataclass(frozen=True)
class Crop:
    corner: complex  # in frame pixels
    step: float  # frame pixels to one of the crop's
    size: Size

    def local(self, points: Array) -> Array:
        """Frame pixels [..., 2+] -> the crop's [..., 2]."""
        return np.asarray((points[..., :2] - [self.corner.real, self.corner.imag]) / self.step)

    def take(self, planes: Tensor, box: Box, exact: bool = False) -> Tensor:
        """Planes [C, h, w] that cover `box` -> [C, H, W]. With `exact`, values are picked and never mixed."""
        pixel = box.size[0] / planes.shape[2]
        factor = 1 if exact else max(1, min(round(self.step / pixel), *planes.shape[1:]))
        pooled = F.avg_pool2d(planes[None], factor) if factor > 1 else planes[None]
        offset = self.corner - complex(box.left, box.top)
        axes = [
            (start + self.step * (torch.arange(count, device=planes.device) + 0.5)) * (2 / (pixel * factor * extent))
            - 1
            for start, count, extent in zip((offset.real, offset.imag), self.size, pooled.shape[:1:-1], strict=True)
        ]
        grid = torch.stack(torch.meshgrid(*axes, indexing="xy"), -1)[None]
        return F.grid_sample(pooled, grid, "nearest" if exact else "bilinear", align_corners=False)[0]

    def take_picture(self, picture: Array) -> Tensor:
        """A whole frame, uint8 [h, w, C] -> [C, H, W] in 0–1."""
        box = self.box().grown(round(self.step) + 1).inside((picture.shape[1], picture.shape[0]))
        if box.empty:
            return torch.zeros(picture.shape[2], *self.size[::-1])
        return self.take(torch.tensor(picture[box.slices]).permute(2, 0, 1) / 255, box)

    def take_labels(self, labels: Array) -> Array:
        """A whole frame's uint8 [h, w] -> [H, W]."""
        return (
            self.take(torch.tensor(labels)[None].float(), Box(0, 0, *labels.shape[::-1]), exact=True)[0].byte().numpy()
        )

    def box(self, cells: Box | None = None) -> Box:
        """The frame pixels that the crop, or some cells of it, cover."""
        edges = np.multiply(cells or (0, 0, *self.size), self.step) + [self.corner.real, self.corner.imag] * 2
        return Box(*edges.round().astype(int).tolist())

    def enlarged(self, planes: Tensor, within: Box) -> tuple[Tensor, Box]:
        """The part of [C, H, W] that covers `within`, at the frame's resolution, and where it lies."""
        cells = Box.around(self.local(np.reshape(within, (2, 2))), 1).inside(self.size)
        box = self.box(cells)
        if box.empty:
            return planes[:, :0, :0], Box(within.left, within.top, within.left, within.top)
        return enlarge(planes[(..., *cells.slices)], box.size), box


def crops_of(poses: PoseSequence, size: Size) -> list[Crop]:
    """One for each frame. They show the person at one scale, and glide."""
    parts, body = shots(poses), to_complex(completed(poses)[:, [sk.NOSE, *sk.LIMB_JOINTS]])
    torso = interpolate(soften(poses.body_sizes(), 0.5, poses.rate, parts)[:, None], poses.present)[:, 0]
    middle = sum(unit * (values.min(1) + values.max(1)) / 2 for unit, values in ((1, body.real), (1j, body.imag)))
    steps = _HEIGHT * torso / size[1]
    corners = soften(np.asarray(middle), 0.2, poses.rate, parts) - 0.08j * torso - steps * complex(*size) / 2
    return [Crop(complex(corner), float(step), size) for corner, step in zip(corners, steps, strict=True)]


def moved_to(planes: Tensor, box: Box, other: Box) -> Tensor:
    """Planes that lie at `box`, cut or padded with zeros to lie at `other`."""
    return F.pad(
        planes, (box.left - other.left, other.right - box.right, box.top - other.top, other.bottom - box.bottom)
    )
