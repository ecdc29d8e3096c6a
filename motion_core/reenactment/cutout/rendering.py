"""Drawing the posed rig at the source's resolution, on any torch device."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ...common.arrays import Array
from ...common.imaging import Box
from ...common.resampling import as_pixels, as_planes, as_texture, fetch
from ...pose.sequence import PoseSequence
from ...rendering.maps import Rendering
from .layers import ALPHA, BACK, FRONT, LABELS, LAYER, SHOWN, Rig
from .motion import Motion
from .raster import BEHIND, COLOUR, DEPTH, OUTLINE, SOFT_DEPTH, Mesh, Tiles
from .skinning import Skin, skin

_TILE = 0.028  # torso lengths
_SKINNED = 16  # frames at a time


@dataclass(frozen=True)
class TileMaps:
    """What each tile of `box` shows, one pixel a tile."""

    box: Box
    origin: Tensor  # [2, h, w]: the x and y of the same place in the keyframe
    labels: Tensor  # [1, h, w]


class Renderer:
    """Frames are independent of each other, so they may be drawn in any order and on several threads.

    `nudges` gives, for frames [B], complex offsets [B, V] that are added to the posed vertices.
    """

    def __init__(
        self, rig: Rig, poses: PoseSequence, device: torch.device, nudges: Callable[[Array], Array] | None = None
    ) -> None:
        self.rig, self.canvas, self.device = rig, poses.canvas, device
        self.motion, self._mesh = Motion(rig, poses), Mesh(rig)
        self._lock, self._skins = threading.Lock(), lru_cache(maxsize=4)(partial(_skinned, self.motion, nudges))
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
        tiles = self.pose(frame)
        return self.draw(tiles) if tiles else None

    def pose(self, frame: int) -> Tiles | None:
        """None if the person is absent or off the canvas."""
        if not self.motion.present[frame]:
            return None
        with self._lock:
            skins = self._skins(frame // _SKINNED)
        side = int(np.clip(round(_TILE * self.rig.torso * self.motion.scale[frame]), 2, 64))
        return self._mesh.tiles(Skin(*(each[frame % _SKINNED] for each in skins)), self.canvas, side)

    @torch.inference_mode()
    def draw(self, tiles: Tiles) -> Rendering:
        whole = tiles.cells.times(tiles.side)
        box, pixels = whole.inside(self.canvas), as_pixels(self._composed(tiles, tiles.side, False), 1)
        packed = self._laid_out(tiles, pixels.view(torch.int32)[..., 0])[box.within(whole)]
        return Rendering(box, packed[..., None].view(torch.uint8))

    @torch.inference_mode()
    def maps(self, tiles: Tiles) -> TileMaps:
        composed = self._composed(tiles, 1, True)
        alpha, flow, behind = composed[3] / 255, composed[4:6], composed[6]
        x, y = (flow[axis].round().long().clamp(0, self._tables.shape[1 - axis] - 1) for axis in range(2))
        texels = self._tables[y, x].float()
        front, back, layer = (texels[..., channel - SHOWN] for channel in (LABELS.start, LABELS.start + 1, LAYER))
        origin = flow + 0.5 - self._to_atlas[layer.long()].permute(2, 0, 1)
        labels = torch.where(behind > 0.5, back, front) * (alpha > 0.5)
        planes = self._laid_out(tiles, torch.stack([*origin, labels]))
        return TileMaps(tiles.cells.times(tiles.side), *planes.split([2, 1]))

    def _uploaded(self, values: Array) -> Tensor:
        return torch.from_numpy(values).to(self.device, non_blocking=True)

    def _laid_out(self, tiles: Tiles, values: Tensor) -> Tensor:
        """[..., cells, side²] -> [..., h, w]"""
        side, (columns, rows), planes = round(values.shape[-1] ** 0.5), tiles.cells.size, values.shape[:-2]
        y, x = self._uploaded(tiles.places)
        canvas = values.new_zeros(*planes, rows, side, columns, side)
        canvas.transpose(-3, -2)[..., y, x, :, :] = values.unflatten(-1, (side, side))
        return canvas.view(*planes, rows * side, columns * side)

    def _composed(self, tiles: Tiles, side: int, with_places: bool) -> Tensor:
        """[C, cells, side²]: premultiplied RGBA in 0–255 and, `with_places`, the top layer's texel and back's share."""
        corners, spread = self._uploaded(tiles.corners), partial(_between_corners, side=side)
        place, cells = spread(corners[COLOUR]), tiles.rounds[0]
        texels = as_planes(fetch(self._front, place))
        texels[3].index_fill_(0, self._uploaded(np.flatnonzero(tiles.solid)), 255)
        if len(turned := self._uploaded(np.flatnonzero(tiles.turned() & ~tiles.solid))):
            outline = fetch(self._alpha, spread(corners[OUTLINE].index_select(1, turned)))
            texels[3].index_copy_(0, turned, as_planes(outline)[0])
        if len(away := self._uploaded(np.flatnonzero(np.einsum("nk->n", tiles.corners[BEHIND]) > 0.01))):
            back = as_planes(fetch(self._back, place.index_select(1, away)))[:3]
            mixed = texels[:3].index_select(1, away).lerp_(back, spread(corners[BEHIND, away]))
            texels[:3].index_copy_(1, away, mixed)
        texels[:3] *= texels[3] * (1 / 255)
        if with_places:
            texels = torch.cat([texels, place, spread(corners[BEHIND])[None]])
        shared = sum(tiles.rounds[1:2])
        canvas, depth = texels[:, :cells], spread(corners[DEPTH, :shared])
        rounds = tiles.rounds[1:]
        for layer, own in zip(
            texels[:, cells:].split(rounds, 1), spread(corners[DEPTH, cells:]).split(rounds), strict=False
        ):
            _blend(layer, own, canvas[:, : len(own)], depth[: len(own)])
        return canvas


@lru_cache(maxsize=64)
def _corner_shares(side: int, device: torch.device) -> Tensor:
    far = (torch.arange(side, device=device) + 0.5) / side
    return torch.kron(*[torch.stack([1 - far, far], 1)] * 2)


def _between_corners(corners: Tensor, side: int) -> Tensor:
    """Values [..., 4] at the corners of tiles -> at their pixels [..., side²]."""
    first = corners[..., :1]  # about it, so that a GPU's reduced-precision product loses nothing
    return F.linear(corners - first, _corner_shares(side, corners.device)).add_(first)


def _skinned(motion: Motion, nudges: Callable[[Array], Array] | None, part: int) -> Skin:
    frames = np.arange(part * _SKINNED, min((part + 1) * _SKINNED, len(motion.present)))
    posed = skin(motion, frames[:, None])
    return posed._replace(places=posed.places + nudges(frames)) if nudges else posed


def _blend(layer: Tensor, depth: Tensor, canvas: Tensor, canvas_depth: Tensor) -> None:
    """A layer into the canvas: over it where it is nearer, under it where it is not."""
    nearer = (canvas_depth - depth).mul_(1 / SOFT_DEPTH / 255).add_(0.75 / 255).clamp_(0, 1 / 255)
    kept = torch.rsub(nearer * layer[3], 1)
    added = nearer.sub_(1 / 255).mul_(canvas[3]).add_(1)
    canvas[:4].mul_(kept).addcmul_(layer[:4], added)
    share = added.mul_(layer[3]).div_(canvas[3] + 1e-4)
    canvas_depth.lerp_(depth, share)
    if len(canvas) > 4:
        canvas[4:] = torch.where(share > 0.5, layer[4:], canvas[4:])
