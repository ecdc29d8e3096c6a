"""Drawing the posed rig at the source's resolution, on any torch device."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..arrays import Array
from ..imaging import Box
from ..media.frames import Frame
from ..pose.sequence import PoseSequence
from .layers import ALPHA, BACK, FRONT, LABELS, LAYER, SHOWN, Rig
from .raster import UNCOVERED, Lattice, rasterise
from .skinning import Skinning

_CELL = 0.02  # torso lengths between lattice points
_SOFT_DEPTH = 0.04  # one layer passes through another over this depth, instead of popping
_NO_TURN = 0.004  # radians that move no texel visibly


@dataclass(frozen=True)
class Rendering:
    """The person's box of one frame."""

    box: Box
    rgba: Tensor  # [4, h, w] in 0–1, premultiplied
    flow: Tensor | None = None  # [2, h, w]: the atlas x and y that each pixel shows, in −1…1 as for grid_sample
    visibility: Tensor | None = None  # [1, h, w]: 1 where the photo really showed that pixel
    behind: Tensor | None = None  # [1, h, w]: the back texture's share


def to_frames(renderings: Sequence[Rendering | None], floors: Array) -> list[Frame]:
    """As bytes on the CPU, with one transfer for the batch. A floor is NaN where it is not known."""
    drawn = [each.rgba.mul(255).add_(0.5).clamp_(0, 255).byte().flatten() for each in renderings if each]
    planes = iter(torch.cat(drawn).cpu().split([len(each) for each in drawn]) if drawn else ())
    return [
        Frame(each.box, cv2.merge([*next(planes).view(each.rgba.shape).numpy()]), None if np.isnan(floor) else float(floor)) if each else Frame.blank()
        for each, floor in zip(renderings, floors, strict=True)
    ]


class Renderer:
    """Frames are independent of each other, so they may be drawn in any order and on several threads."""

    def __init__(self, rig: Rig, poses: PoseSequence, device: torch.device) -> None:
        self.rig, self.canvas, self.device = rig, poses.canvas, device
        self.skinning = Skinning(rig, poses)
        atlas = torch.from_numpy(rig.atlas).to(device).permute(2, 0, 1)[None]
        self._textures = atlas[:, : LABELS.start].contiguous() / 255
        self._tables = atlas[0, LABELS.start :]
        self._to_atlas = torch.tensor([(layer.to_atlas.real, layer.to_atlas.imag) for layer in rig.layers], device=device)
        self._atlas_size = np.array(rig.atlas.shape[1::-1], np.float32)

    @torch.no_grad()
    def __call__(self, frame: int, maps: bool = False) -> Rendering | None:
        """None if the person is absent or off the canvas. With `maps`, also the flow and visibility."""
        if not self.skinning.present[frame]:
            return None
        cell = int(np.clip(round(_CELL * self.rig.torso * self.skinning.scale[frame]), 2, 64))
        lattices = rasterise(self.skinning.pose(frame), self.canvas, cell)
        if not lattices:
            return None
        lattices.sort(key=lambda lattice: -lattice.posed.depths.mean())
        box = Box.around(np.array([corner for each in lattices for corner in (each.box[:2], each.box[2:])]))
        fields = [self._fields(lattice) for lattice in lattices]
        packed = torch.from_numpy(np.concatenate([field.ravel() for field in fields])).to(self.device, non_blocking=True)

        width, height = box.size
        canvas = torch.zeros(5 if maps else 4, height, width, device=self.device)
        depth = torch.full((1, height, width), 100.0, device=self.device)
        places = torch.zeros(3, height, width, device=self.device) if maps else None
        for lattice, field, values in zip(lattices, fields, packed.split([field.size for field in fields]), strict=True):
            window = (slice(None), *lattice.box.shifted(-box.left, -box.top).slices)
            dense = F.interpolate(values.view(1, *field.shape), lattice.box.size[::-1], mode="bilinear", align_corners=True)[0]
            self._draw(dense, canvas[window], depth[window], None if places is None else places[window])

        visible = box.inside(self.canvas)
        window = (slice(None), *visible.shifted(-box.left, -box.top).slices)
        if places is None:
            return Rendering(visible, canvas[window])
        return Rendering(visible, canvas[:4][window], places[:2][window], canvas[4:][window], places[2:][window])

    def look_up(self, flow: Tensor, behind: Tensor) -> tuple[Tensor, Tensor]:
        """For a rendering's maps at any size: the label [h, w] and the source-picture position [2, h, w] of each pixel."""
        size = flow.new_tensor(self._atlas_size)[:, None, None]
        texels = (flow + 1) * size / 2
        x, y = texels.minimum(size - 1).clamp(min=0).long()
        labels = self._tables[(behind[0] > 0.5).long(), y, x]
        return labels, texels - self._to_atlas[self._tables[LAYER - LABELS.start, y, x].long()].permute(2, 0, 1)

    def _fields(self, lattice: Lattice) -> Array:
        """[3, 5 or 6, h, w]: depth and the outline's atlas position; once turned, the colour's, and the back's share."""
        layer, yaws = lattice.posed.layer, lattice.posed.yaws

        def in_atlas(points: Array) -> list[Array]:
            points = points + layer.to_atlas
            return [points.real * (2 / self._atlas_size[0]) - 1, points.imag * (2 / self._atlas_size[1]) - 1]

        fields = [lattice.depths, *in_atlas(lattice.sources)]
        if max(map(abs, yaws)) > _NO_TURN:
            slid, back = layer.profile.slid(lattice.sources, *yaws)
            fields += [*in_atlas(slid), back] if layer.has_back and max(map(abs, yaws)) > 0.1 else in_atlas(slid)
        return np.array(fields, np.float32)

    def _sample(self, channels: slice, grid: Tensor) -> Tensor:
        return F.grid_sample(self._textures[:, channels], grid.permute(1, 2, 0)[None], align_corners=False)[0]

    def _draw(self, fields: Tensor, canvas: Tensor, depth: Tensor, places: Tensor | None) -> None:
        """Blend one layer into the canvas: over it where it is nearer, under it where it is not."""
        own_depth, grid, back = fields[:1], fields[1:3], fields[5:]
        if len(fields) == 3:
            colour, alpha = self._sample(slice(0, ALPHA + 1), grid).split([3, 1])
        else:
            alpha, grid = self._sample(slice(ALPHA, ALPHA + 1), grid), fields[3:5]
            colour = self._sample(FRONT, grid)
            if len(back):
                colour.lerp_(self._sample(BACK, grid), back)
        alpha.mul_((UNCOVERED / 1e4 - own_depth).clamp_(0, 1))
        over = (depth - own_depth).mul_(1 / _SOFT_DEPTH).add_(0.75).clamp_(0, 1).mul_(alpha)
        gained = torch.addcmul(alpha, alpha, canvas[3:4], value=-1)
        weight = torch.addcmul(gained, over, canvas[3:4])
        kept = 1 - over
        canvas[:3].mul_(kept).addcmul_(colour, weight)
        canvas[3:4].add_(gained)
        share = weight / (canvas[3:4] + 1e-6)
        depth.lerp_(own_depth.clamp(max=100), share)
        if places is not None:
            back = back if len(back) else torch.zeros_like(alpha)
            canvas[4:].mul_(kept).addcmul_(self._sample(slice(SHOWN, SHOWN + 1), grid) * (1 - back), weight)
            places.copy_(torch.where(share > 0.5, torch.cat([grid, back]), places))
