"""Drawing the posed rig at the source's resolution, on any torch device."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from ..arrays import Array
from ..imaging import Box
from ..media.frames import Frame
from ..pose.sequence import PoseSequence
from ..resampling import as_texture, enlarge, fetch, interleaved_bytes
from .layers import ALPHA, BACK, FRONT, LABELS, LAYER, SHOWN, Rig
from .motion import Motion
from .raster import UNCOVERED, Lattice, rasterise
from .skinning import posed_layers

_CELL = 0.022  # torso lengths between lattice points
_SOFT_DEPTH = 0.04  # one layer passes through another over this depth, instead of popping
_FAR = 100.0
_LEAST_SLIDE = 0.25  # pixels; a turn that moves no texel further is not drawn


@dataclass(frozen=True)
class Rendering:
    """The person's box of one frame."""

    box: Box
    rgba: Tensor  # [4, h, w] in 0–1, premultiplied


@dataclass(frozen=True)
class Maps:
    """What each pixel of `box` shows. Coarse maps are stretched over it."""

    box: Box
    flow: Tensor  # [2, h, w]: the x and y of its texel in the atlas
    origin: Tensor  # [2, h, w]: the same place in the source picture
    visibility: Tensor  # [1, h, w]: 1 where the photo really showed it
    labels: Tensor  # [1, h, w]


class Posed(NamedTuple):
    """One frame's layers from back to front, each with the planes of `Renderer._fields`."""

    cell: int
    lattices: list[Lattice]
    fields: list[Tensor]


def to_frames(renderings: Sequence[Rendering | None], floors: Array) -> list[Frame]:
    """A floor is NaN where it is not known."""
    pixels = iter(interleaved_bytes([each.rgba for each in renderings if each]))
    return [
        Frame(each.box, next(pixels), None if np.isnan(floor) else float(floor)) if each else Frame.blank()
        for each, floor in zip(renderings, floors, strict=True)
    ]


class Renderer:
    """Frames are independent of each other, so they may be drawn in any order and on several threads."""

    def __init__(self, rig: Rig, poses: PoseSequence, device: torch.device) -> None:
        self.rig, self.canvas, self.device = rig, poses.canvas, device
        self.motion = Motion(rig, poses)
        self._front, self._back, self._alpha, self._tables = (
            as_texture(rig.atlas[..., channels], device)
            for channels in (
                slice(FRONT.start, ALPHA + 1),
                slice(BACK.start, SHOWN + 1),
                [ALPHA],
                slice(SHOWN, LAYER + 1),
            )
        )
        offsets = [(layer.to_atlas.real, layer.to_atlas.imag) for layer in rig.layers]
        self._to_atlas = torch.tensor(offsets, device=device)

    def __call__(self, frame: int) -> Rendering | None:
        posed = self.pose(frame)
        return posed and self.draw(posed)

    def pose(self, frame: int) -> Posed | None:
        """None if the person is absent or off the canvas."""
        if not self.motion.present[frame]:
            return None
        cell = int(np.clip(round(_CELL * self.rig.torso * self.motion.scale[frame]), 2, 64))
        lattices = rasterise(posed_layers(self.motion, frame), self.canvas, cell)
        if not lattices:
            return None
        lattices.sort(key=lambda lattice: -lattice.posed.depths.mean())
        fields = [self._fields(lattice) for lattice in lattices]
        packed = torch.from_numpy(np.concatenate([field.ravel() for field in fields]))
        parts = packed.to(self.device, non_blocking=True).split([field.size for field in fields])
        return Posed(cell, lattices, [part.view(field.shape) for part, field in zip(parts, fields, strict=True)])

    def draw(self, posed: Posed) -> Rendering:
        box, canvas = self._composed(posed, False, False)
        return Rendering(box, canvas[:4])

    def maps(self, posed: Posed, coarse: bool = False) -> Maps:
        """At the source's resolution, or with `coarse` at the lattice's, which is as fine as a network's crop."""
        box, canvas = self._composed(posed, True, coarse)
        alpha, flow, behind = canvas[3], canvas[5:7], canvas[7]
        x, y = (flow[axis].round().long().clamp(0, self._tables.shape[1 - axis] - 1) for axis in range(2))
        texels = self._tables[y, x].float()
        shown, front, back, layer = (
            texels[..., channel - SHOWN] for channel in (SHOWN, LABELS.start, LABELS.start + 1, LAYER)
        )
        origin = flow + 0.5 - self._to_atlas[layer.long()].permute(2, 0, 1)
        labels = torch.where(behind > 0.5, back, front) * (alpha > 0.5)
        return Maps(box, flow, origin, (alpha * (1 - behind) * shown / 255)[None], labels[None])

    @torch.inference_mode()
    def _composed(self, posed: Posed, with_places: bool, coarse: bool) -> tuple[Box, Tensor]:
        """Planes of RGBA and depth and, `with_places`, the texel and the back's share of the layer on top."""
        boxes = [lattice.cells if coarse else lattice.box for lattice in posed.lattices]
        whole = Box.union(boxes)
        canvas = torch.zeros(8 if with_places else 5, *whole.size[::-1], device=self.device)
        canvas[4] = _FAR
        for lattice, box, fields in zip(posed.lattices, boxes, posed.fields, strict=True):
            if not coarse:
                covered = lattice.cells.times(posed.cell)
                fields = enlarge(fields, covered.size)[box.within(covered)]
            self._blend(fields, canvas[box.within(whole)])
        return whole.times(posed.cell) if coarse else whole, canvas

    def _fields(self, lattice: Lattice) -> Array:
        """[3, 5 or 6, h, w]: depth, the outline's texel and, once turned, the colour's and the back's share."""
        layer, yaws = lattice.posed.layer, lattice.posed.yaws
        to_texel = layer.to_atlas - (0.5 + 0.5j)
        texels = lattice.sources + to_texel
        fields = [lattice.depths, texels.real, texels.imag]
        if (turn := max(map(abs, yaws))) * layer.profile.radii.max() > _LEAST_SLIDE:
            slid, back = layer.profile.slid(lattice.sources, *yaws)
            fields += [slid.real + to_texel.real, slid.imag + to_texel.imag, *[back] * (layer.has_back and turn > 0.1)]
        return np.array(fields, np.float32)

    def _blend(self, fields: Tensor, canvas: Tensor) -> None:
        """One layer into the canvas: over it where it is nearer, under it where it is not."""
        depth, place, back = fields[0], fields[3:5] if len(fields) > 3 else fields[1:3], fields[5:]
        texels = fetch(self._front, place)
        colour, alpha = texels[:3], fetch(self._alpha, fields[1:3])[0] if len(fields) > 3 else texels[3]
        if len(back):
            colour.lerp_(fetch(self._back, place)[:3], back)
        alpha.mul_((UNCOVERED / 1e4 - depth).clamp_(0, 1 / 255))
        over = (canvas[4] - depth).mul_(1 / _SOFT_DEPTH).add_(0.75).clamp_(0, 1).mul_(alpha)
        gained = torch.addcmul(alpha, alpha, canvas[3], value=-1)
        weight = torch.addcmul(gained, over, canvas[3])
        canvas[:3].addcmul_(canvas[:3], over, value=-1).addcmul_(colour, weight, value=1 / 255)
        share = weight.div_(canvas[3].add_(gained) + 1e-6)
        canvas[4].lerp_(depth.clamp(max=_FAR), share)
        if len(canvas) > 5:
            places = torch.cat([place, back if len(back) else torch.zeros_like(place[:1])])
            canvas[5:] = torch.where(share > 0.5, places, canvas[5:])
