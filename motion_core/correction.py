"""How a network corrects the rig: smooth fields, predicted small and applied to the full-resolution picture."""

from dataclasses import dataclass

import torch
import torch.nn.functional as F
from torch import Tensor

from .cropping import Crop, moved_to
from .resampling import fetch, interleaved
from .rig.rendering import Rendering

CHANNELS = 8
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
    def of_head(cls, raw: Tensor, flow: Tensor | float = 0.0, on_rig: bool = True) -> "Correction":
        """From a network's last 8 channels. On the rig, zeros change nothing."""
        offset, blend, shade, colour, mask = raw.float().split([2, 1, 1, 3, 1], 1)
        if on_rig:
            offset, blend, mask = 0.03 * offset, _KEEP - 4 * blend, 4 * mask
        return cls(
            flow + offset, blend.sigmoid(), 1 + 0.3 * on_rig * shade.tanh(), 0.5 + 0.5 * colour.tanh(), mask.sigmoid()
        )

    def fields(self) -> Tensor:
        """[B, 8, H, W]: the flow, the factors on warped colour and alpha, and the premultiplied RGBA to add."""
        added = (1 - self.blend) * self.mask
        return torch.cat([self.flow, self.blend * self.shade, self.blend, added * self.colour, added], 1)

    def applied(self, rgba: Tensor, with_flow: bool = True) -> Tensor:
        """To premultiplied [B, 4, H, W] of the same size."""
        return _blended(warp(rgba, self.flow) if with_flow else rgba, self.fields())


def _blended(warped: Tensor, fields: Tensor) -> Tensor:
    colour = torch.addcmul(fields[:, 4:7], warped[:, :3], fields[:, 2:3])
    return torch.cat([colour, torch.addcmul(fields[:, 7:], warped[:, 3:], fields[:, 3:4])], 1)


def corrected(rendering: Rendering, fields: Tensor, crop: Crop, canvas: tuple[int, int]) -> Rendering:
    """`fields` [8, H, W] over `crop`, applied at the rendering's own resolution. Beyond the crop nothing changes."""
    box = rendering.box.grown(round(3 * crop.step)).inside(canvas)
    nothing = fields.new_tensor([0, 0, 1, 1, 0, 0, 0, 0])[:, None, None]
    change = (fields - nothing) * border_fade(fields)
    change[:2] *= fields.new_tensor(crop.size)[:, None, None] * (crop.step / 2)  # now in the frame's pixels
    change[4:] *= change[7] > 0.01  # a haze too faint to see would still fill the box
    full = moved_to(*crop.enlarged(change, box), box)[None]
    full[0, 0] += torch.arange(box.left, box.right, device=full.device) - rendering.box.left
    full[0, 1] += torch.arange(box.top, box.bottom, device=full.device)[:, None] - rendering.box.top
    full[0, 2:4] += 1
    # Bicubic, because a second bilinear resampling would soften faces and prints.
    warped = fetch(interleaved(rendering.rgba), full[0, :2], cubic=True)[None]
    rgba = _blended(warped, full)[0].clamp_(0, 1)
    rgba[:3].clamp_(max=rgba[3:])
    return Rendering(box, rgba)


def placed(rgba: Tensor, crop: Crop, canvas: tuple[int, int]) -> Rendering | None:
    """A picture [4, H, W] that a network drew whole, on the canvas."""
    box = crop.box().inside(canvas)
    return None if box.empty else Rendering(box, moved_to(*crop.enlarged(rgba, box), box))
