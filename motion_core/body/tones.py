"""Each material's smooth colour over the charts. Colour is handled as its logarithm, in which light is added."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter, median_filter

from ..common.arrays import Array, greatest, length, lerp, ramp
from ..common.imaging import at, wrapped_blur
from ..parsing.labels import Label
from .bones import ARMS, HANDS, LEGS, Part
from .surface import Seam
from .swatch import SHOE, SKIN, SOLE, TOPS, Swatch
from .typicality import opponent

BLACK = 24.0
"""Added before the logarithm, so that noise in the darks is not taken for a pattern."""

_UNSEEN = (48, 48, 54)  # the colour of shoes or trousers of which nothing shows
_UNSEEN_HAIR = (56, 44, 36)
_UNSEEN_SOLE = 0.25  # in log colour, darker than its shoe
_FEATURED = (Part.HEAD, Part.NECK, *HANDS)  # their detail is features, which must not repeat
_ROWLESS = (Label.HAIR, Label.HAT, Label.BELT, SHOE, SOLE)  # their colour does not go round by rows
_OTHER_HUE, _SHEEN = (0.16, 0.08), (1.1, 0.7)  # in log colour: within these, it is the same cloth in other light
_COLOURFUL = 9  # log weight per log hue
_PALE_SHOE = (5.0, 4.4)  # log colours: one that is this light has no shine to speak of
_LONG_HAIR = 0.5  # the share of it that the photo sees from above
_DARK_HAIR, _HAIR_SHEEN = (4.9, 4.4), 0.14  # log colours: on hair that dark, sheen adds this much
_SKY = 0.15  # and the sky up to this much blue
_LIGHTER_SKIN = (4.7, 5.1), (0, 2.5)  # log colours of skin, and the log weight per log colour at each
_TATTOO = (0.24, 0.14)
_OTHER_TONE = (0.45, 0.8)  # in log colour
_OTHER_GARMENT = 0.75
_LIKE_FACE = 0.8  # how far the skin of a head and a neck takes after the face, and not the limbs
# In torso lengths, or their squares.
_BASE_HEIGHT, _PANEL = 0.05, 0.025
_SEAM_REACH, _WEAVE = 0.07, 0.012
_BARE_ARMS = 0.08  # of skin on the arms and hands, from which that says more of their colour than the face does


@dataclass
class Layout:
    """A chart whose materials are decided."""

    swatch: Swatch
    materials: Array  # [h, w]
    log: Array  # [h, w, 3]
    typical: Array  # [h, w]: how far a texel may stand for the unseen ones

    def present(self) -> list[int]:
        return np.flatnonzero(np.bincount(self.materials.ravel())).tolist()

    def seen(self, material: int) -> Array:
        """[N, 3]: its log colours that the photo shows."""
        return np.asarray(self.log[(self.materials == material) & (self.swatch.trust > 0.3)])


def base_colours(layouts: list[Layout], twins: list[int], torso: float, shading: float) -> tuple[list[Array], Array]:
    """[h, w, 3] for each chart, and each material's mean [256, 3]. `torso` is its length in texels."""
    medians, spreads = _material_colours(layouts)
    spreads *= shading  # a flat colour does not mix with its ink
    sums = [_weighted_sums(layout, medians, spreads) for layout in layouts]
    means = _means([_by_colourfulness(*each, medians) for each in zip(layouts, sums, strict=True)], medians)
    means[[Label.BELT, Label.HAT]] = medians[[Label.BELT, Label.HAT]]  # a buckle or a flower would tint a mean
    # The photo sees a shoe's shining toe, and the lit top of the hair.
    means[SHOE] -= shading * 0.2 * min(spreads[SHOE], 1) * ramp(means[SHOE, 1], *_PALE_SHOE)
    on_top = _LONG_HAIR if any(layout.swatch.name == "hair" for layout in layouts) else 1
    means[Label.HAIR] -= shading * on_top * (0.05 + 0.25 * min(spreads[Label.HAIR], 0.8))
    is_dark = shading * ramp(means[Label.HAIR, 1], *_DARK_HAIR)
    means[Label.HAIR] -= _HAIR_SHEEN * is_dark
    means[Label.HAIR, 2] -= is_dark * np.clip(means[Label.HAIR, 2] - means[Label.HAIR, 1], 0, _SKY)
    # Arms and hands take after each other, and then after the face, more than after the legs.
    like_face = lerp(means, _means([sums[Part.HEAD]], means), 0.5)
    like_arms = _means([sums[part] for part in (*ARMS, *HANDS)], like_face, _BARE_ARMS * torso**2)
    on_arms = _means([sums[part] for part in ARMS], means, _BARE_ARMS * torso**2 / 4)
    is_alike = ramp(length(opponent(on_arms - means)[:, 1:]), *_OTHER_HUE)[:, None]
    on_arms += 0.75 * is_alike * (means - on_arms).mean(1, keepdims=True)  # a sleeve may be seen only in shade
    is_alike[SKIN] = 0
    means += 0.5 * is_alike * (on_arms - means)  # and a chest may catch another light
    on_arms[SKIN] = lerp(like_face, like_arms, 0.75)[SKIN]
    on_head = means.copy()
    on_head[SKIN] = lerp(means, _means([sums[Part.HEAD], sums[Part.NECK]], means), _LIKE_FACE)[SKIN]
    by_part: dict[Part | str, Array] = dict.fromkeys((*ARMS, *HANDS), on_arms)
    by_part |= dict.fromkeys((Part.HEAD, Part.NECK), on_head)
    bases = [
        _base(layout, own, sums[twin], by_part.get(layout.swatch.name, means), torso)
        for layout, own, twin in zip(layouts, sums, twins, strict=True)
    ]
    return bases, means


def _material_colours(layouts: list[Layout]) -> tuple[Array, Array]:
    """Each material's median [256, 3], and the distance [256] from it that most of its texels keep within."""
    seen = [layout.swatch.trust[::2, ::2] > 0.3 for layout in layouts]
    logs, materials, is_typical = (
        np.concatenate([getattr(layout, name)[::2, ::2][chosen] for layout, chosen in zip(layouts, seen, strict=True)])
        for name in ("log", "materials", "typical")
    )
    medians = np.tile(np.median(logs, 0) if len(logs) else np.full(3, 4.5), (256, 1)).astype(np.float32)
    medians[[SHOE, SOLE, Label.TROUSERS]], spreads = np.log(np.add(_UNSEEN, BLACK)), np.ones(256, np.float32)
    medians[Label.HAIR], spreads[Label.HAIR] = np.log(np.add(_UNSEEN_HAIR, BLACK)), 0
    for material in np.unique(materials):
        own = materials == material
        chosen = logs[own & (is_typical >= min(0.3, is_typical[own].max()))]
        medians[material] = np.median(chosen, 0)
        spreads[material] = np.quantile(abs(chosen - medians[material]).max(1), 0.75)
    if SOLE not in materials:
        medians[SOLE] = medians[SHOE] - _UNSEEN_SOLE
    # What is labelled as a leg may be tights or a shoe.
    if len(skin := np.vstack([layouts[part].seen(SKIN) for part in _FEATURED])):
        medians[SKIN] = np.median(skin, 0)
    spreads[SKIN] = min(spreads[SKIN], 0.25)
    return medians, spreads


def _weighted_sums(layout: Layout, medians: Array, spreads: Array) -> dict[int, Array]:
    """By material, [h, w, 4]: colour times weight, and weight. Colours far from the material's own have none."""
    distances = greatest(abs(layout.log - medians[layout.materials])) / (spreads[layout.materials] + 0.03)
    usual = ramp(distances, 3.0, 1.8)
    if layout.swatch.name in (*ARMS, *LEGS):  # unless they go right across a limb, as a sock or a cuff does
        across = (layout.typical * usual).sum(1) / (layout.typical.sum(1) + 1e-6)
        may_differ = (layout.materials != SKIN) | (layout.swatch.name in LEGS)
        usual = np.maximum(usual, ramp(across, 0.35, 0.15)[:, None] * may_differ)
    lighter, *hues = np.moveaxis(opponent(layout.log - medians[layout.materials]), -1, 0)
    off_hue = np.hypot(*hues)
    if layout.swatch.name in ARMS:  # a tattoo is no shade of the skin
        usual = usual * np.where(layout.materials == SKIN, ramp(off_hue, *_TATTOO), 1)
    # Skin in shade is taken for darker skin, so the lighter counts for more. On dark skin, that is its sheen.
    preference = np.interp(medians[SKIN, 1], *_LIGHTER_SKIN)
    weight = (
        layout.typical * usual * np.where(layout.materials == SKIN, np.exp(preference * lighter.clip(-0.4, 0.25)), 1)
    )
    if layout.swatch.name == Part.TRUNK:  # the flanks are in shade, so the same cloth in the light counts too
        is_lit = ramp(off_hue, *_OTHER_HUE) * ramp(abs(lighter), *_SHEEN)
        weight = np.maximum(weight, is_lit * layout.swatch.trust * (layout.materials != SKIN))
    sums = np.dstack([layout.log * weight[..., None], weight]).astype(np.float32)
    return {material: sums * (layout.materials == material)[..., None] for material in layout.present()}


def _by_colourfulness(layout: Layout, sums: dict[int, Array], medians: Array) -> dict[int, Array]:
    """Every other texel of `sums`. Glare and fading take colour from cloth, so the more colourful counts for more."""
    colourfulness, usual = (length(opponent(each)[..., 1:]) for each in (layout.log[::2, ::2], medians))
    weighted = {}
    for material, own in sums.items():
        excess = (colourfulness - usual[material]).clip(-0.15, 0.08) * (material not in (SKIN, Label.HAIR, Label.HAT))
        weighted[material] = own[::2, ::2] * np.exp(_COLOURFUL * excess)[..., None]
    return weighted


def _refined(coarse: Array, sums: Array, doubt: float) -> Array:
    """The mean of `sums` [..., 4] where they have weight, and else `coarse`."""
    return np.asarray((sums[..., :3] + np.float32(doubt) * coarse) / (sums[..., 3:] + np.float32(doubt)))


def _means(sums: list[dict[int, Array]], medians: Array, doubt: float = 1) -> Array:
    totals = np.zeros((256, 4), np.float32)
    for chart in sums:
        for material, each in chart.items():
            totals[material] += cv2.sumElems(each)
    return _refined(medians, totals, doubt)


def _base(layout: Layout, sums: dict[int, Array], twin_sums: dict[int, Array], means: Array, torso: float) -> Array:
    """[h, w, 3]: the local mean where the photo shows a material, fading to its row's and then to its whole mean.

    A row's mean takes in the other limb, which cancels light from one side.
    """
    base, (height, width) = np.empty_like(layout.log), layout.materials.shape
    along, is_featured = min(_BASE_HEIGHT * torso, height / 24), layout.swatch.name in _FEATURED
    near = 0.025 * torso if is_featured else min(width / 20, 0.08 * torso)
    for material, own in sums.items():
        colour = means[material]
        if material not in _ROWLESS and layout.swatch.name != "collar" and not (is_featured and material == SKIN):
            rows = sum(cv2.reduce(each, 1, cv2.REDUCE_AVG) for each in (own, twin_sums.get(material, own))) / 2
            doubt = 0.25 if material == SKIN else 0.005 if is_featured else 0.06
            colour = _refined(colour, gaussian_filter(rows, (0.4 * along, 0, 0), mode="nearest"), doubt)
            colour = median_filter(colour, (round(6 * along) | 1, 1, 1), mode="nearest")  # two tones keep their edge
            # A slight difference between rows is the front's light.
            kept = lerp(0.35, 1, ramp(abs(colour - means[material]).max(2, keepdims=True), *_OTHER_TONE))
            colour = lerp(means[material], colour, kept).astype(np.float32)
            colour = gaussian_filter(colour, ((2 if material == SKIN else 0.3) * along, 0, 0), mode="nearest")
        if material == SHOE:  # its panels do not spread
            colour = _refined(colour, wrapped_blur(own, _PANEL * torso, _PANEL * torso), 0.1)
        elif layout.swatch.name not in HANDS:
            colour = _refined(colour, wrapped_blur(own, 2 * near, 2 * min(along, near)), 0.25)
            colour = _refined(colour, wrapped_blur(own, near, min(along, near)), 0.1)
        np.copyto(base, colour, where=(layout.materials == material)[..., None])
    return base


def is_other_cloth(first: Array, second: Array) -> bool:
    """Whether two sets of log colours [N, 3] are two garments under one label, as a waistcoat and its shirt are."""
    return bool(len(first) and len(second) and abs(np.median(first, 0) - np.median(second, 0)).max() > _OTHER_GARMENT)


def drop_sunlit_sleeve(layouts: list[Layout]) -> None:
    """One sleeve that is far paler than the trunk and the other sleeve has the sun on it, which says nothing."""
    for material in TOPS:
        trunk, *sleeves = (layouts[part].seen(material) for part in (Part.TRUNK, *ARMS))
        for arm, own, other in zip(ARMS, sleeves, sleeves[::-1], strict=True):
            is_odd = is_other_cloth(own, trunk) and is_other_cloth(own, other) and not is_other_cloth(other, trunk)
            if is_odd and own.mean() > trunk.mean():
                layouts[arm].swatch.keep(layouts[arm].materials != material)


def level(layouts: list[Layout], bases: list[Array], details: list[Array], seams: list[Seam], torso: float) -> None:
    """Shift the smooth colours until they meet, wherever one material goes on from one chart into another."""
    pulls = [np.zeros((*base.shape[:2], 4), np.float32) for base in bases]
    for seam in seams:
        places = [
            (uv % (1, 2) * bases[chart].shape[1::-1] - 0.5) for chart, uv in zip(seam.charts, seam.uv, strict=True)
        ]
        sides = list(zip(seam.charts, places, strict=True))
        colours = [at(bases[chart], place) for chart, place in sides]
        trusts = [at(layouts[chart].swatch.trust, place)[:, None] + 0.1 for chart, place in sides]
        same = np.equal(*(at(layouts[chart].materials, place) for chart, place in sides))
        same &= not is_other_cloth(*(each[same] for each in colours))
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
            detail -= (0.7 * near * is_plain)[..., None] * wrapped_blur(detail, _WEAVE * torso, _WEAVE * torso)
