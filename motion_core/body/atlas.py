"""All charts in one picture."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..common.arrays import Array, to_bytes
from ..common.imaging import Box, at, resize, size_of
from ..parsing import labels as lb
from ..rendering.textures import Texture
from . import bones
from .surface import Chart
from .swatch import SHOE, SKIN, SOLE, Swatch

HEADROOM = 1.25
"""Colours are stored this much darker, since taking the light out of white makes it brighter than white."""

_BROAD_LEVEL, _DARKEST = 4, 16
GUTTER = 24  # texels round a chart, which hold its continuation for mip levels and faces that cross its seam


@dataclass(frozen=True)
class Atlas:
    colours: Texture  # its alpha says where the photo shows that surface
    stencil: Array  # uint8 [H, W]: the alpha of shells and overhangs
    labels: Array  # uint8 [H, W]
    owned: Array  # bool [H, W]: where the photo shows the surface
    mouth: Box  # of its inside

    def broad_colours(self, uv: Array) -> Array:
        """float32 [..., 3] at `uv` [..., 2], from a coarse mip level. None is quite black."""
        texels = self.colours.level(_BROAD_LEVEL)
        return np.asarray(HEADROOM * np.maximum(at(texels, uv / 2**_BROAD_LEVEL)[..., :3], _DARKEST), np.float32)


def share_within(mask: Array, uv: Array) -> Array:
    """[F]: how much of the box round each face at `uv` [F, 3, 2] lies in `mask` [H, W]."""
    sums = cv2.integral(mask.astype(np.uint8))
    (left, top), (right, bottom) = uv.min(1).astype(int).T, uv.max(1).astype(int).T + 2
    inside = sums[bottom, right] - sums[top, right] - sums[bottom, left] + sums[top, left]
    return np.asarray(inside / ((right - left) * (bottom - top)))


def atlas_uv(chart: Chart, box: Box) -> Array:
    """float32 [F, 3, 2] in the atlas's texels."""
    texels = np.clip(chart.uv * box.size - 0.5, -GUTTER / 2, np.add(box.size, GUTTER / 2))
    return np.asarray(texels + box[:2], np.float32)


def assemble(
    swatches: list[Swatch], completed: list[tuple[Array, Array]], alphas: list[Array], mouth: Array, boxes: list[Box]
) -> Atlas:
    """`completed` holds each swatch's colours and materials, and `alphas` its stencil at any size.

    The last of `boxes` is for `mouth`, the colours of its inside.
    """
    width, height = Box.union(boxes).grown(GUTTER)[2:]
    rgba, stencil, labels = (np.zeros((height, width, *depth), np.uint8) for depth in ((4,), (), ()))
    for swatch, (colours, materials), alpha, box in zip(swatches, completed, alphas, boxes[:-1], strict=True):
        window = box.grown(GUTTER).slices
        rgba[window] = _with_gutter(to_bytes(np.dstack([colours / HEADROOM, 255 * swatch.owned])))
        labels[window] = _with_gutter(_labels(swatch, materials))
        stencil[window] = _with_gutter(to_bytes(255 * resize(alpha, size_of(materials))))
    window = boxes[-1].grown(GUTTER).slices
    rgba[window][..., :3], labels[window] = _with_gutter(to_bytes(mouth / HEADROOM)), SKIN
    return Atlas(Texture.of(rgba), stencil, labels, rgba[..., 3] > 252, boxes[-1])


def _with_gutter(texels: Array) -> Array:
    rounded = cv2.copyMakeBorder(texels, 0, 0, GUTTER, GUTTER, cv2.BORDER_WRAP)
    return cv2.copyMakeBorder(rounded, GUTTER, GUTTER, 0, 0, cv2.BORDER_REPLICATE)


def _labels(swatch: Swatch, materials: Array) -> Array:
    """Skin and shoes get their limb and side back."""
    table = np.arange(256, dtype=np.uint8)
    for side, arm, leg, shoe in zip(bones.SIDES, lb.ARMS, lb.LEGS, lb.SHOES, strict=True):
        if swatch.name in (side.arm_part, side.hand_part):
            table[SKIN] = arm
        if swatch.name in (side.leg_part, side.foot_part):
            table[[SKIN, SHOE, SOLE]] = leg, shoe, shoe
    return np.asarray(table[materials])
