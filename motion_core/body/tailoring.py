"""The folds, seams and hems that clothes have where the photo does not show them. Detail is in log colour."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import distance_to, noise, signed_distance, wrapped_blur
from ..parsing.labels import Label
from .armpits import bunched_folds, gusset_folds
from .bones import ARMS, LEGS, Part
from .folds import folds
from .materials import Worn
from .pockets import pocket
from .swatch import SKIN, TOPS, Swatch

_SEAM, _HEM_SHADOW, _EDGE = 0.2, 0.3, 0.22  # how much darker each is
_UNDER_POCKET = 0.7  # the share of the folds and seams that one hides
_PUCKER = 0.25  # by which a seam's depth varies
_GRAIN = 0.035  # the contrast of leather
_SKIRT_FOLDS = (0.2, 1)  # their strength on a straight skirt and on a full one
_SLEEVE_FOLDS = 1.3  # against the folds of the rest
# In torso lengths.
_THREAD, _HEM, _SHADOW_REACH = 0.004, 0.03, 0.022
_PUCKERS = 0.008
_BELT_STITCH = 0.018
_CUFF = (0.08, 0.22)
_COAT_FOLDS = 0.8  # below the waist, where they are full
# On the template.
_POCKET = (0.15, 0.02), (0.075, 0.075)  # its middle, and half its width and height
_ARMHOLE, _ARMPIT = ((-1.15, -1.0, -0.8), (0.46, 0.42, 0.41)), (-0.95, -0.78)  # heights, and its distance aside
_YOKE, _SHOULDERS = -0.98, -0.9  # heights
_WAIST, _ARMHOLES = -0.25, -0.7  # at which a skirt begins, and at which those end
_UNTUCKED, _RUNNING_OUT = -0.1, (0.12, 0.4)  # below which a top hangs over it; and over which the folds of each fade
_SIDE_SEAM = (-0.9, -0.4, 0.2, 0.6, 1.1), (-0.05, -0.06, -0.04, -0.02, 0.06)  # heights, and its depth there
_HOOD_RIM = 0.36  # of the way down its chart
_UNCREASED = (SKIN, Label.HAIR, Label.BELT)


class Fabrics(NamedTuple):
    """[256] each, by material."""

    contrasts: Array  # of its folds
    glosses: Array  # their lit side against their shaded one


def tailoring(swatch: Swatch, materials: Array, torso: float, fabrics: Fabrics, worn: Worn) -> Array:
    """[h, w, 1]. `torso` is in texels."""
    is_cloth = ~np.isin(materials, _UNCREASED)
    detail = wrapped_blur(_hems(materials, torso, swatch.name in ARMS), 2.5, 0.4)
    if swatch.name == Part.TRUNK:  # an armhole is no hem
        detail = np.where(swatch.surface[..., 1] > _ARMHOLES, detail, _bound_edges(materials, torso))
    if is_cloth.any():
        # An even line would look drawn with a pencil.
        seams = _seams(swatch, materials, torso, worn) * (
            0.8 + _PUCKER * noise(is_cloth.shape, _PUCKERS * torso, _PUCKERS * torso)
        )
        detail += is_cloth * (_folds(swatch, materials, torso, worn, fabrics) + seams)
    if swatch.name in LEGS and worn.pockets:
        shading, covered = pocket(swatch, *worn.pockets)
        detail = np.where(materials == Label.TROUSERS, (1 - _UNDER_POCKET * covered) * detail + shading, detail)
    if (is_belt := materials == Label.BELT).any():
        detail += is_belt * _leather(is_belt, torso)
    return detail[..., None]


def _leather(is_belt: Array, torso: float) -> Array:
    """[h, w]: a belt has a grain, and is stitched inside its rounded edges."""
    inside = distance_to(~is_belt) / torso
    grain = noise(inside.shape, 0.01 * torso, 0.003 * torso)
    edges = _EDGE * ramp(inside, _BELT_STITCH, 0)
    return np.asarray(_GRAIN * grain - edges + 0.7 * _seam(abs(inside - _BELT_STITCH)), np.float32)


def _folds(swatch: Swatch, materials: Array, torso: float, worn: Worn, fabrics: Fabrics) -> Array:
    """[h, w]: the light and shade of a part's folds, as strong as each fabric shows them."""
    gathered_at, fade = None, np.ones(1)
    if swatch.name == Part.TRUNK:
        is_top, heights = np.isin(materials[:, 0], TOPS), swatch.surface[:, :1, 1]
        if worn.skirt or worn.has_coat:  # folds must not end at its seam
            hangs_over = heights[is_top].max(initial=-1) > _UNTUCKED
            fade = ramp(heights, _WAIST, _WAIST - _RUNNING_OUT[int(hangs_over)])
            is_top &= (heights[:, 0] < _WAIST) & ~hangs_over
        if is_top.any() and heights[is_top].max() < 0 and not worn.has_coat:
            gathered_at = float(np.flatnonzero(is_top)[-1] / len(is_top))
        fade = fade * (materials != Label.TROUSERS)  # a top's folds end with it
    if swatch.name in (*ARMS, *LEGS):  # a cuff or an open hem lies flat
        fade = ramp(distance_to(materials == SKIN) / torso, *_CUFF) * (_SLEEVE_FOLDS if swatch.name in ARMS else 1)
    if swatch.name == "skirt":
        fade = lerp(*_SKIRT_FOLDS, worn.fullness)
        if worn.has_coat:  # which is not gathered at the waist
            fade = fade * ramp(np.arange(len(materials))[:, None] / torso, 0, _COAT_FOLDS)
    shading = folds(swatch, torso, gathered_at)
    if swatch.name in (Part.TRUNK, *ARMS) and not worn.is_sleeveless:
        shading = lerp(shading, *gusset_folds(swatch.surface)) + bunched_folds(swatch.surface)
    shading = fade * shading
    return np.asarray(fabrics.contrasts[materials] * np.minimum(shading, fabrics.glosses[materials] * shading))


def _seams(swatch: Swatch, materials: Array, torso: float, worn: Worn) -> Array:
    """[h, w]: down both sides, round the armholes and pockets, across a shirt's yoke, and down a hood."""
    if swatch.name == "hood":
        rows, columns = np.indices(materials.shape, np.float32) + 0.5
        from_back = np.minimum(columns, materials.shape[1] - columns)
        return 2 * _seam(np.minimum(from_back, abs(rows - _HOOD_RIM * len(rows))) / torso)
    if swatch.name in ARMS:
        return _seam(_to_armhole(swatch.surface))
    if swatch.name not in (Part.TRUNK, *LEGS):
        return np.zeros(materials.shape, np.float32)
    x, y, z = np.moveaxis(swatch.surface, -1, 0)
    distance = abs(z - np.interp(y, *_SIDE_SEAM))
    if swatch.name == Part.TRUNK:
        distance += worn.has_coat | (y < _SHOULDERS)  # a coat's would end at the waist
        patch = np.maximum(
            *(abs(place - middle) - reach for place, middle, reach in zip((abs(x), y), *_POCKET, strict=True))
        )
        patch += (materials[:, len(materials[0]) // 16] != Label.BELT).all()  # trousers without a belt may be leggings
        behind = np.where(
            materials == Label.TROUSERS, np.minimum(abs(x), abs(patch)), abs(y - _YOKE) + (not worn.collar)
        )
        distance = np.minimum(np.where(z > 0, np.minimum(distance, behind), distance), _to_armhole(swatch.surface))
    return _seam(distance)


def _to_armhole(places: Array) -> Array:
    """[h, w] for places on the template. It runs out above the armpit, which a raised arm stretches."""
    x, y, _ = np.moveaxis(places, -1, 0)
    return np.asarray(abs(abs(x) - np.interp(y, *_ARMHOLE)) + 8 * _THREAD * ramp(y, *_ARMPIT) ** 3)


def _seam(distance: Array) -> Array:
    return np.asarray(_SEAM * (0.15 * ramp(distance, 6 * _THREAD, _THREAD) - ramp(distance, 1.5 * _THREAD, 0)))


def _bound_edges(materials: Array, torso: float) -> Array:
    """[h, w]: a neckline or an armhole has a thickness, without which pale cloth looks like paint on the skin."""
    outside = signed_distance(materials != SKIN) / torso
    return np.asarray(-_EDGE * np.exp(-abs(outside) / np.where(outside > 0, 2.5 * _THREAD, _THREAD)), np.float32)


def _hems(materials: Array, torso: float, is_sleeve: bool) -> Array:
    """[h, w]: a garment's lower edge is stitched, and shades what is below it."""
    rows = np.arange(len(materials), dtype=np.float32)[:, None]
    is_edge = (materials != np.roll(materials, 1, 0)) & ~np.isin(np.roll(materials, 1, 0), (SKIN, Label.HAIR))
    is_edge[0] = False
    is_edge[-1] |= is_sleeve & (materials[-2] != SKIN)
    below = (rows - np.maximum.accumulate(np.where(is_edge, rows, -torso), 0)) / torso
    above = (np.minimum.accumulate(np.where(is_edge, rows, len(rows) + torso)[::-1], 0)[::-1] - rows) / torso
    stitch = ramp(abs(above - _HEM * (1 + 2 * is_sleeve * is_edge[-1])), 1.5 * _THREAD, 0)
    stitch *= (materials != Label.BELT).all(0)  # over a belt a top is tucked in
    shadow = _HEM_SHADOW * np.exp(-below / _SHADOW_REACH)
    return np.asarray(-shadow - _EDGE * ramp(above, 2 * _THREAD, 0) - 0.5 * _SEAM * stitch, np.float32)
