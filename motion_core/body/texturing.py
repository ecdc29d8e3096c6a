"""Completing the charts: each material's smooth colour, times detail from where the photo shows it.

Colour is handled as its logarithm, in which light and shade are added.
"""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter, median_filter

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import at, blur, wrapped_blur
from ..parsing.labels import Label
from .bones import ARMS, FEET, HANDS, LEGS, TWINS, Part
from .cheeks import beard
from .cloth import Piece, cloth_detail
from .footwear import stitching, strapped
from .hair import strands, thinned
from .materials import carried_round
from .projection import SHOE, SKIN, SOLE, Swatch
from .surface import Seam
from .tailoring import tailoring
from .typicality import typical

_BLACK = 24.0  # added before the logarithm, so that noise in the darks is not taken for a pattern
_UNSEEN = (48, 48, 54)  # the colour of shoes or trousers of which nothing shows
_FOLDS = (0.03, 0.065)  # the least and the greatest contrast of made-up folds
_FEATURED = (Part.HEAD, Part.NECK, *HANDS)  # their detail is features and collars, which must not repeat
# In torso lengths.
_BASE_HEIGHT = 0.05
_PATCH = 0.014
_SEAM_REACH = 0.07


@dataclass
class _Work:
    swatch: Swatch
    materials: Array
    log: Array
    typical: Array  # [h, w]: how far a texel may stand for the unseen ones

    def piece(self, material: int, base: Array) -> Piece:
        own = self.materials == material
        shown = (
            own
            & (self.swatch.name not in (*HANDS, "collar"))
            & (self.swatch.trust > 0.5)
            & (self.swatch.materials == material)
        )
        return Piece(self.log - base, base, own, shown, shown & (self.typical > 0.5), self.swatch.name == Part.TRUNK)

    def present(self) -> list[int]:
        return np.flatnonzero(np.bincount(self.materials.ravel())).tolist()


def complete(swatches: list[Swatch], seams: list[Seam], torso: float, skirt: Label | None) -> list[tuple[Array, Array]]:
    """Each chart's colours [h, w, 3] and materials [h, w]. `torso` is its length in texels."""
    has_hair = any(((each.materials == Label.HAIR) & (each.trust > 0.3)).sum() > 0.001 * torso**2 for each in swatches)
    works = [
        _Work(each, carried_round(each, torso, has_hair, skirt), np.log(each.colours.clip(0) + _BLACK), each.trust)
        for each in swatches
    ]
    twins = [TWINS.get(index, index) for index in range(len(works))]  # type: ignore[call-overload]
    for work, twin in zip(works, twins, strict=True):
        _borrow_materials(work, works[twin])
        work.typical = typical(work.swatch, work.log, work.materials, torso).astype(np.float32)
    medians, spreads = _material_colours(works)
    sums = [_weighted_sums(work, medians, spreads) for work in works]
    means = _means(sums, medians)
    means[SHOE] -= 0.2 * min(spreads[SHOE], 1)  # its toe shines
    means[Label.BELT] = medians[Label.BELT]  # its buckle would tint a mean
    means[Label.HAIR] -= 0.1 + 0.45 * min(
        spreads[Label.HAIR], 0.8
    )  # the photo sees its lit top, and the back is darker
    # Hands take after the arms, and then after the face, more than after the legs.
    hand_means = lerp(means, _means([sums[Part.HEAD]], means), 0.7)
    hand_means = lerp(hand_means, _means([sums[part] for part in (*ARMS, *HANDS)], hand_means, 0.08 * torso**2), 0.8)
    hand_means = np.where(np.arange(len(means))[:, None] == SKIN, hand_means, means)
    bases = [
        _base(work, own, sums[twin], hand_means if work.swatch.name in (*HANDS, *ARMS) else means, torso)
        for work, own, twin in zip(works, sums, twins, strict=True)
    ]
    details = _details(works, bases, twins, torso)
    _level(works, bases, details, seams, torso)
    # The same ratio shows more on a light colour.
    contrasts = _fold_contrasts(works, bases, torso).clip(*_FOLDS) * lerp(1, 0.55, ramp(means[:, 1], 4.8, 5.5))
    for work, detail in zip(works, details, strict=True):
        if work.swatch.name in (Part.TRUNK, *ARMS, *LEGS, "skirt"):
            detail += tailoring(work.swatch, work.materials, torso, contrasts)

    results, is_long = [], any(each.name == "hair" for each in swatches)
    for work, base, detail in zip(works, bases, details, strict=True):
        if work.swatch.name in (Part.HEAD, Part.NECK):
            log = thinned(base, detail, work.materials == Label.HAIR, torso, is_long)
            if work.swatch.name == Part.HEAD and not is_long:  # long hair shades a jaw as darkly
                log += (beard(work.swatch, torso) * (work.materials == SKIN))[..., None]
        else:
            log = cv2.GaussianBlur(base, (0, 0), 0.8) + detail
        made_up = np.exp(log) - _BLACK
        if work.swatch.name in (Part.TRUNK, "collar", "hair"):
            made_up = _patched(work.swatch, made_up, torso)
        if work.swatch.name in FEET:
            made_up = strapped(work.swatch, made_up)
        trust = work.swatch.trust * (work.swatch.name not in HANDS)
        colours = lerp(made_up, work.swatch.colours, trust[..., None])
        if work.swatch.painted:
            mask, paint = work.swatch.painted
            colours = lerp(
                colours,
                paint,
                (mask * ((work.materials == work.swatch.materials) | (work.swatch.name == Part.HEAD)))[..., None],
            )
        results.append((colours, work.materials))
    return results


def _borrow_materials(work: _Work, twin: _Work) -> None:
    """Rows of a limb that the photo hides are dressed as those of the other one."""
    own, other = ((each.swatch.trust > 0.3).mean(1) for each in (work, twin))
    hidden = (own < 0.02) & ((other > 0.05) | (own.sum() < 0.2 * other.sum()))
    work.materials[hidden] = np.where(work.swatch.trust > 0.3, work.materials, twin.materials[:, ::-1])[hidden]


def _material_colours(works: list[_Work]) -> tuple[Array, Array]:
    """Each material's median [256, 3], and the distance [256] from it that most of its texels keep within."""
    seen = [work.swatch.trust[::2, ::2] > 0.3 for work in works]
    logs, materials, is_typical = (
        np.concatenate([getattr(work, name)[::2, ::2][chosen] for work, chosen in zip(works, seen, strict=True)])
        for name in ("log", "materials", "typical")
    )
    medians = np.tile(np.median(logs, 0) if len(logs) else np.full(3, 4.5), (256, 1)).astype(np.float32)
    medians[[SHOE, SOLE, Label.TROUSERS]], spreads = np.log(np.add(_UNSEEN, _BLACK)), np.ones(256, np.float32)
    for material in np.unique(materials):
        own = materials == material
        chosen = logs[own & (is_typical >= min(0.3, is_typical[own].max()))]
        medians[material] = np.median(chosen, 0)
        spreads[material] = np.quantile(abs(chosen - medians[material]).max(1), 0.75)
    # What is labelled as a leg may be tights or a shoe.
    faces = [
        work.log[(work.materials == SKIN) & (work.swatch.trust > 0.3)]
        for work in works
        if work.swatch.name in _FEATURED
    ]
    if len(skin := np.vstack(faces)):
        medians[SKIN] = np.median(skin, 0)
    spreads[SKIN] = min(spreads[SKIN], 0.25)
    return medians, spreads


def _weighted_sums(work: _Work, medians: Array, spreads: Array) -> dict[int, Array]:
    """By material, [h, w, 4]: colour times weight, and weight. Colours far from the material's own have none."""
    distances = abs(work.log - medians[work.materials]).max(2) / (spreads[work.materials] + 0.03)
    usual = ramp(distances, 3.0, 1.8)
    if work.swatch.name in (*ARMS, *LEGS):  # unless they go right across a limb, as a sock or a cuff does
        across = (work.typical * usual).sum(1) / (work.typical.sum(1) + 1e-6)
        usual = np.maximum(
            usual, ramp(across, 0.35, 0.15)[:, None] * ((work.materials != SKIN) | (work.swatch.name in LEGS))
        )
    # Skin in shade is taken for darker skin, so the lighter counts for more.
    lightness = (work.log[..., 1] - medians[SKIN, 1]).clip(-0.4, 0.25)
    weight = work.typical * usual * np.where(work.materials == SKIN, np.exp(2.5 * lightness), 1)
    sums = np.dstack([work.log * weight[..., None], weight]).astype(np.float32)
    return {material: sums * (work.materials == material)[..., None] for material in work.present()}


def _refined(coarse: Array, sums: Array, doubt: float) -> Array:
    """The mean of `sums` [..., 4] where they have weight, and else `coarse`."""
    return np.asarray((sums[..., :3] + np.float32(doubt) * coarse) / (sums[..., 3:] + np.float32(doubt)))


def _means(sums: list[dict[int, Array]], medians: Array, doubt: float = 1) -> Array:
    totals = np.zeros((256, 4), np.float32)
    for chart in sums:
        for material, each in chart.items():
            totals[material] += cv2.sumElems(each)
    return _refined(medians, totals, doubt)


def _base(work: _Work, sums: dict[int, Array], twin_sums: dict[int, Array], means: Array, torso: float) -> Array:
    """[h, w, 3]: the local mean where the photo shows a material, fading to its row's and then to its whole mean.

    A row's mean takes in the other limb, which cancels light from one side.
    """
    base, (height, width) = np.empty_like(work.log), work.materials.shape
    along, is_featured = min(_BASE_HEIGHT * torso, height / 24), work.swatch.name in _FEATURED
    near = 0.025 * torso if is_featured else min(width / 20, 0.08 * torso)
    for material, own in sums.items():
        colour = means[material]
        if (
            material not in (Label.HAIR, Label.BELT, SHOE, SOLE)
            and work.swatch.name != "collar"
            and not (is_featured and material == SKIN)
        ):
            rows = sum(cv2.reduce(each, 1, cv2.REDUCE_AVG) for each in (own, twin_sums.get(material, own))) / 2
            doubt = 0.25 if material == SKIN else 0.005 if is_featured else 0.06
            colour = _refined(colour, gaussian_filter(rows, (0.4 * along, 0, 0), mode="nearest"), doubt)
            colour = median_filter(colour, (round(6 * along) | 1, 1, 1), mode="nearest")  # two tones keep their edge
            colour = gaussian_filter(colour, (0.3 * along, 0, 0), mode="nearest")
        if work.swatch.name not in HANDS:
            colour = _refined(colour, wrapped_blur(own, 2 * near, 2 * min(along, near)), 0.25)
            colour = _refined(colour, wrapped_blur(own, near, min(along, near)), 0.1)
        np.copyto(base, colour, where=(work.materials == material)[..., None])
    return base


def _patched(swatch: Swatch, made_up: Array, torso: float) -> Array:
    """Narrow gaps in what faces the camera, as beside a lock of hair, go on in the colours round them."""
    reach = _PATCH * torso * (2 if swatch.name == "hair" else 1)
    near = wrapped_blur(np.dstack([swatch.colours * swatch.trust[..., None], swatch.trust]), reach, reach)
    share = ramp(near[..., 3], 0.02, 0.25) * ramp(swatch.facing, 0.3, 0.6) * (1 - swatch.trust)
    return lerp(made_up, near[..., :3] / (near[..., 3:] + 1e-6), share[..., None])


def _details(works: list[_Work], bases: list[Array], twins: list[int], torso: float) -> list[Array]:
    """[h, w, 3] for each chart."""
    details = [np.zeros_like(base) for base in bases]
    for material in sorted({material for work in works for material in work.present()}):
        users = [index for index, work in enumerate(works) if material in work.present()]
        if material == Label.HAIR:
            seen = np.vstack([work.log[(work.materials == material) & (work.swatch.trust > 0.3)] for work in works])
            is_long = any(work.swatch.name == "hair" for work in works)
            made = {index: strands(works[index].swatch, torso, seen, is_long) for index in users if len(seen)}
        elif material in (SHOE, SOLE):
            users = [index for index in users if index in FEET]
            made = {index: stitching(works[index].swatch, works[index].materials, torso) for index in users}
        else:
            users = [index for index in users if works[index].swatch.name not in (Part.HEAD, Part.NECK)]
            made = cloth_detail(
                material, {index: works[index].piece(material, bases[index]) for index in users}, twins, torso
            )
        for index, detail in made.items():
            np.copyto(details[index], detail, where=(works[index].materials == material)[..., None])
    return details


def _fold_contrasts(works: list[_Work], bases: list[Array], torso: float) -> Array:
    """[256]: how far each material's brightness usually is from its local mean, without its weave."""
    sums, counts = np.zeros(256), np.full(256, 1e-6)
    for work, base in zip(works, bases, strict=True):
        seen = work.typical > 0.5
        folds = blur((work.log[..., 1] - base[..., 1]) * seen, 0.006 * torso)
        sums += np.bincount(work.materials[seen], abs(folds[seen]), 256)
        counts += np.bincount(work.materials[seen], minlength=256)
    return np.asarray(sums / counts, np.float32)


def _level(works: list[_Work], bases: list[Array], details: list[Array], seams: list[Seam], torso: float) -> None:
    """Shift the smooth colours until they meet, wherever one material goes on from one chart into another."""
    pulls = [np.zeros((*base.shape[:2], 4), np.float32) for base in bases]
    for seam in seams:
        places = [
            (uv % (1, 2) * bases[chart].shape[1::-1] - 0.5) for chart, uv in zip(seam.charts, seam.uv, strict=True)
        ]
        sides = list(zip(seam.charts, places, strict=True))
        colours = [at(bases[chart], place) for chart, place in sides]
        trusts = [at(works[chart].swatch.trust, place)[:, None] + 0.1 for chart, place in sides]
        same = np.equal(*(at(works[chart].materials, place) for chart, place in sides))
        meeting = (trusts[0] * colours[0] + trusts[1] * colours[1]) / (trusts[0] + trusts[1])
        for (chart, place), colour in zip(sides, colours, strict=True):
            x, y = np.rint(place[same]).astype(int).clip(0, np.subtract(bases[chart].shape[1::-1], 1)).T
            np.add.at(pulls[chart], (y, x), np.column_stack([meeting - colour, np.ones(len(same))])[same])
    reach = _SEAM_REACH * torso
    for base, detail, pull in zip(bases, details, pulls, strict=True):
        if pull.any():
            wide = _refined(np.zeros(3, np.float32), wrapped_blur(pull, reach, reach), 0.5 / reach**2 / 6)
            base += _refined(wide, wrapped_blur(pull, reach / 3, reach / 3), 0.5 / reach**2)
            # Folds would end abruptly at the seam, so they fade out before it. A pattern may end there.
            near = ramp(wrapped_blur(pull[..., 3], 0.5 * reach, 0.4 * reach) * reach**2, 0.1, 1.2)
            is_plain = ramp(wrapped_blur(abs(detail[..., 1]), reach, reach), 0.25, 0.12)
            detail *= (1 - 0.6 * near * is_plain)[..., None]
