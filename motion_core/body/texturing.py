"""Completing the charts: each material's smooth colour, times detail from where the photo shows it.

Colour is handled as its logarithm, in which light and shade are added.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import Box, blur, grow
from ..parsing.labels import Label
from .bones import ARMS, HANDS, LEGS, TWINS, Part
from .hair import strands
from .materials import carried_round, wrapped_blur
from .projection import SHOE, SKIN, Swatch
from .quilting import Cloth, quilt

_BLACK = 12.0  # added before the logarithm, so that noise in the darks is not taken for a pattern
_UNSEEN_SHOE = (45, 42, 42)
_SMOOTH = (Part.HEAD, Part.NECK, *HANDS)  # their skin's detail is features, which must not repeat
# In torso lengths.
_PLACKET = 0.045  # half the width of the strip down the front that holds buttons and zips
_BASE_HEIGHT = 0.05
_PATCH_HEIGHT = 0.32


@dataclass
class _Work:
    swatch: Swatch
    box: Box
    materials: Array
    log: Array
    typical: Array  # [h, w]: how far a texel may stand for the unseen ones


def complete(swatches: list[Swatch], boxes: list[Box], torso: float, skirt: Label | None) -> list[tuple[Array, Array]]:
    """Each chart's colours [h, w, 3] and materials [h, w]. `boxes` are their places, and `torso` is in texels."""
    has_hair = any(((each.materials == Label.HAIR) & (each.trust > 0.3)).sum() > 0.001 * torso**2 for each in swatches)
    works = [
        _Work(each, box, carried_round(each, torso, has_hair, skirt), np.log(each.colours + _BLACK), each.trust)
        for each, box in zip(swatches, boxes, strict=True)
    ]
    by_name = {work.swatch.name: work for work in works}
    for work in works:
        twin = by_name[TWINS.get(work.swatch.name, work.swatch.name)]  # type: ignore[arg-type]
        _borrow_materials(work, twin)
        work.typical = _typical(work, torso)
    means = _material_means(works)
    bases = [_base(work, means, torso) for work in works]
    cloth, contrast = _cloth(works, bases, torso)
    hair = np.vstack([work.log[(work.materials == Label.HAIR) & (work.swatch.trust > 0.3)] for work in works])

    results = []
    for work, base in zip(works, bases, strict=True):
        name, trust = work.swatch.name, work.swatch.trust * (work.swatch.name not in HANDS)
        detail = np.zeros_like(base)
        if name not in _SMOOTH and name != "hair":
            twin = by_name[TWINS.get(name, name)]  # type: ignore[arg-type]
            patch = max(4, round(min(work.box.size[0] / 7, 0.25 * torso))), round(_PATCH_HEIGHT * torso)
            detail = quilt(cloth, work.box, twin.box, np.minimum(trust, work.typical), patch, contrast)
        if (is_hair := work.materials == Label.HAIR).any() and len(hair):
            detail = np.where(is_hair[..., None], strands(base.shape, torso, hair, "hair" in by_name), detail)
        made_up = cv2.GaussianBlur(np.exp(base), (0, 0), 0.8) * np.exp(detail) - _BLACK
        results.append((lerp(made_up, work.swatch.colours, trust[..., None]), work.materials))
    return results


def _borrow_materials(work: _Work, twin: _Work) -> None:
    """Rows of a limb that the photo hides are dressed as those of the other one."""
    own, other = ((each.swatch.trust > 0.3).mean(1) for each in (work, twin))
    hidden = (own < 0.02) & ((other > 0.05) | (own.sum() < 0.2 * other.sum()))
    work.materials[hidden] = np.where(work.swatch.trust > 0.3, work.materials, twin.materials[:, ::-1])[hidden]


def _typical(work: _Work, torso: float) -> Array:
    """Trust, less what only the front has: an opening, the shirt within it, a print or a row of buttons."""
    swatch = work.swatch
    typical = swatch.trust * (swatch.materials == work.materials)
    if swatch.name in _SMOOTH:
        return np.asarray(typical * _near_median(work.log, work.materials, typical > 0.3))
    if swatch.name not in (Part.TRUNK, "skirt", *ARMS, *LEGS):
        return np.asarray(typical)
    seen, (height, width) = typical > 0.3, typical.shape
    offsets = abs(np.arange(width) + 0.5 - width / 2)
    # The flanks are the outer parts of what each row shows.
    extents = gaussian_filter((seen * offsets).max(1), 0.05 * torso)
    flanks = seen & (offsets > 0.6 * extents[:, None])
    levels = ((work.log - np.log(_BLACK)) * 2.6).astype(np.intp).clip(0, 8)
    bins = (np.arange(height)[:, None] * 12 // round(torso), *np.moveaxis(levels, -1, 0))
    shape = (int(bins[0].max()) + 1, 9, 9, 9)
    cells = np.ravel_multi_index(np.broadcast_arrays(*bins), shape)

    def shares(chosen: Array) -> Array:
        counts = np.bincount(cells[chosen], minlength=np.prod(shape)).reshape(shape).astype(np.float32)
        counts = gaussian_filter(counts, (1.2, 0.45, 0.45, 0.45), mode="nearest")
        return np.asarray((counts / (counts.sum((1, 2, 3), keepdims=True) + 1e-6)).ravel()[cells])

    rare = seen * (1 - np.minimum(2.2 * (shares(flanks) + 1e-3) / (shares(seen) + 1e-3), 1))
    marked = grow(blur(rare, 0.015 * torso) > 0.13, 0.025 * torso)
    if swatch.name == Part.TRUNK:
        marked |= offsets < _PLACKET * torso
    return np.asarray(typical * ~marked)


def _near_median(log: Array, materials: Array, seen: Array) -> Array:
    """[h, w]: 0 for eyes, lips, glasses and deep shadow."""
    skin = seen & (materials == SKIN)
    if not skin.any():
        return np.ones(seen.shape)
    distance = abs(log - np.quantile(log[skin], 0.55, axis=0)).max(2)
    return np.where(materials == SKIN, ramp(distance, 0.5, 0.25), 1)


def _material_means(works: list[_Work]) -> Array:
    """[256, 3]. A material that is nowhere seen takes the mean of all."""
    sums, weights = np.zeros((256, 3)), np.zeros(256)
    for work in works:
        materials, weight = work.materials.ravel(), (work.typical + 0.02 * work.swatch.trust).ravel()
        weights += np.bincount(materials, weight, 256)
        sums += np.stack([np.bincount(materials, weight * work.log[..., each].ravel(), 256) for each in range(3)], 1)
    fallback = np.tile(sums.sum(0) / max(weights.sum(), 1e-6), (256, 1))
    fallback[SHOE] = np.log(np.add(_UNSEEN_SHOE, _BLACK))
    return np.asarray((sums + 1e-3 * fallback) / (weights[:, None] + 1e-3), np.float32)


def _base(work: _Work, means: Array, torso: float) -> Array:
    """[h, w, 3]: the local mean where the photo shows a material, fading to the row's and then the whole's."""
    base, width = np.empty_like(work.log), work.log.shape[1]
    along, is_smooth = _BASE_HEIGHT * torso, work.swatch.name in _SMOOTH
    for material in np.flatnonzero(np.bincount(work.materials.ravel())):
        own = work.materials == material
        weight = (work.typical * own).astype(np.float32)
        sums = np.dstack([work.log * weight[..., None], weight])

        def refined(coarse: Array, sums: Array, doubt: float) -> Array:
            return np.asarray((sums[..., :3] + doubt * coarse) / (sums[..., 3:] + doubt))

        colour = refined(means[material], sums.mean((0, 1), keepdims=True), 0.01)
        if work.swatch.name not in HANDS:
            if not is_smooth:
                rows = gaussian_filter(sums.mean(1, keepdims=True), (1.5 * along, 0, 0), mode="nearest")
                colour = refined(colour, rows, 0.03)
            near = 0.025 * torso if is_smooth else min(width / 18, 0.1 * torso)
            colour = refined(colour, wrapped_blur(sums, 2 * near, 2 * min(along, near)), 0.15)
            colour = refined(colour, wrapped_blur(sums, near, min(along, near)), 0.08)
        np.copyto(base, colour, where=own[..., None])
    return base


def _cloth(works: list[_Work], bases: list[Array], torso: float) -> tuple[Cloth, Array]:
    """The detail of all charts, and each material's usual contrast [256]."""
    width, height = Box.union(work.box for work in works)[2:]
    shape = height, width
    cloth = Cloth(np.zeros((*shape, 3), np.float32), np.zeros(shape, np.uint8), np.zeros(shape, bool))
    for work, base in zip(works, bases, strict=True):
        window = work.box.slices
        cloth.detail[window], cloth.materials[window] = work.log - base, work.materials
        cloth.usable[window] = (work.typical > 0.5) & (work.swatch.name not in _SMOOTH)
    energy = blur((cloth.detail**2).mean(2) * cloth.usable, 0.012 * torso)
    contrast = np.zeros(256, np.float32)
    for material in np.flatnonzero(np.bincount(cloth.materials[cloth.usable])):
        own = cloth.materials == material
        contrast[material] = np.quantile(energy[own & cloth.usable], 0.55)
        cloth.usable[own & (energy > 9 * contrast[material] + 0.004)] = False
    return cloth, contrast
