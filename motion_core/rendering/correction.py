"""How a network corrects the rig: smooth fields, predicted small and applied to the full-resolution picture."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from ..common.resampling import as_pixels, enlarge, fetch, graded
from .cropping import Crop
from .maps import Rendering

NO_CHANGE = (0, 0, 1, 1, 0, 0, 0, 0)  # as `Correction.fields`
CHANNELS = len(NO_CHANGE)
_KEEP = 6.0  # the blend mask's logit at the start: the rig shows through all but 0.25%


def identity_grid(like: Tensor) -> Tensor:
    """[2, H, W]: each pixel's own place in −1…1."""
    axes = [(torch.arange(count, device=like.device) + 0.5) * (2 / count) - 1 for count in like.shape[:-3:-1]]
    return torch.stack(torch.meshgrid(*axes, indexing="xy"))


def border_fade(like: Tensor) -> Tensor:
    """[H, W]: 1 but for the outer twentieth, so that a change to a crop ends without an edge."""
    return ((1 - identity_grid(like).abs().amax(0)) * 20).clamp(0, 1)


def warp(pictures: Tensor, flow: Tensor) -> Tensor:
    """[B, C, H, W] sampled at backward offsets [B, 2, H, W], in the units of `identity_grid`."""
    grid = (flow.float() + identity_grid(flow)).permute(0, 2, 3, 1)
    return F.grid_sample(pictures.float(), grid, align_corners=False)


@dataclass(frozen=True)
class Correction:
    """Each field is [B, C, H, W]."""

    flow: Tensor  # 2
    blend: Tensor  # 1: the share of the warped picture
    shade: Tensor  # 1: a factor on its colours
    colour: Tensor  # 3, generated
    mask: Tensor  # 1, generated

    @classmethod
    def of_head(cls, raw: Tensor, rig: Tensor | None, flow: Tensor | float = 0.0) -> Correction:
        """From a network's last 8 channels. On a rig, zeros change nothing.

        `rig` is premultiplied RGBA [B, 4+, H, W], whose last plane is 1 where it shows a photo's own pixels.
        """
        offset, blend, shade, colour, mask = raw.float().split([2, 1, 1, 3, 1], 1)
        if rig is None:
            return cls(flow + offset, blend.sigmoid(), torch.ones_like(shade), colour.sigmoid(), mask.sigmoid())
        # Generated colour starts from what lies near, so that mending a seam need not be learnt for every cloth.
        near = F.interpolate(F.avg_pool2d(rig, 4), scale_factor=4, mode="bilinear")
        colour = (near[:, :3] / (near[:, 3:4] + 1e-3) + 0.3 * colour).clamp(0, 1)
        # Well inside those pixels, they may move but are never painted over: faces and prints stay sharp.
        reach = rig.shape[2] // 64
        inside = (4 * F.avg_pool2d(rig[:, -1:], 2 * reach + 1, 1, reach) - 3).clamp(0, 1)
        blend, mask = (_KEEP - 4 * blend).sigmoid().maximum(inside), (4 * mask).sigmoid()
        return cls(flow + 0.03 * offset, blend, 1 + 0.3 * shade.tanh(), colour, mask)

    def fields(self) -> Tensor:
        """[B, 8, H, W]: the flow, the factors on warped colour and alpha, and the premultiplied RGBA to add."""
        added = (1 - self.blend) * self.mask
        return torch.cat([self.flow, self.blend * self.shade, self.blend, added * self.colour, added], 1)

    def applied(self, rgba: Tensor) -> Tensor:
        """To premultiplied [B, 4, H, W] of the same size."""
        return _blended(warp(rgba, self.flow), self.fields())


def applied_within(fields: Tensor, rgba: Tensor, places: Tensor) -> Tensor:
    """`fields` applied to [B, 4, ·, ·] of any fineness, at `places` [B, h, w, 2] in the units of `identity_grid`."""
    fields = F.grid_sample(fields, places, padding_mode="border", align_corners=False)
    warped = F.grid_sample(rgba, places + fields[:, :2].permute(0, 2, 3, 1), "bicubic", align_corners=False)
    return _blended(warped, fields)


def _blended(warped: Tensor, fields: Tensor) -> Tensor:
    colour = torch.addcmul(fields[:, 4:7], warped[:, :3], fields[:, 2:3])
    return torch.cat([colour, torch.addcmul(fields[:, 7:], warped[:, 3:], fields[:, 3:4])], 1)


def corrected(rendering: Rendering, fields: Tensor, crop: Crop, canvas: tuple[int, int]) -> Rendering:
    """`fields` [8, H, W] over `crop`, applied at the rendering's own resolution. Beyond the crop nothing changes."""
    box = rendering.box.grown(round(3 * crop.step)).inside(canvas)
    nothing = fields.new_tensor(NO_CHANGE)[:, None, None]
    change = (fields - nothing) * border_fade(fields)
    change[:2] *= fields.new_tensor(crop.size)[:, None, None] * (crop.step / 2)  # now in the frame's pixels
    change[4:] *= change[7] > 0.01  # a haze too faint to see would still fill the box
    change = crop.over(change, box) + nothing
    places = enlarge(change[:2], box.size)
    places[0] += torch.arange(box.left, box.right, device=places.device) - rendering.box.left
    places[1] += torch.arange(box.top, box.bottom, device=places.device)[:, None] - rendering.box.top
    # Bicubic, because a second bilinear resampling would soften faces and prints.
    warped = fetch(rendering.pixels, places, cubic=True)
    return Rendering(box, graded(warped, change[[2, 2, 2, 3]], change[4:]))


def placed(rgba: Tensor, crop: Crop, canvas: tuple[int, int]) -> Rendering | None:
    """A picture [4, H, W] that a network drew whole, on the canvas."""
    box = crop.box().inside(canvas)
    return None if box.empty else Rendering(box, as_pixels(enlarge(crop.over(rgba, box), box.size), 255))
