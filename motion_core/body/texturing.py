"""Completing the charts: each material's smooth colour, times detail from where the photo shows it."""

import cv2
import numpy as np

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import blur, distance_to, wrapped_blur
from ..parsing.labels import Label
from .armpits import in_armpit
from .bands import squared_off
from .bones import ARMS, FEET, HANDS, LEGS, TWINS, Part
from .cheeks import beard
from .cloth import cloth_detail
from .collars import edging, like_its_points, rolled
from .ears import ear_folds
from .footwear import clear_of_ankle, in_register, stitching, strapped
from .hands import hand_markings
from .headwear import woven
from .limbs import feather_skin, limb_markings
from .markings import mottling
from .materials import Worn, carried_round
from .neckbands import with_neckband
from .necks import neck_markings
from .openings import down_the_opening
from .piece import Piece
from .prints import end_print_sharply, with_prints
from .rolled_sleeves import ROLLS, roll_colours
from .sandals import is_sandal, sandal
from .sleeves import hemmed
from .strands import clipped, strands, thinned, without_green
from .surface import Seam
from .swatch import SHOE, SKIN, SOLE, Swatch
from .tailoring import Fabrics, tailoring
from .tones import BLACK, Layout, base_colours, drop_sunlit_sleeve, is_other_cloth, level
from .typicality import keeps_hue, typical
from .wear import wear
from .weaving import with_repeat

_GLOSS_BY_TONE = (4.2, 5.1), (1, 0.5)  # dark cloth shows its folds by their light, and pale cloth by their shade
_TAILORED = (Part.TRUNK, *ARMS, *LEGS, "skirt", "hood")
_FOLDS = (0.065, 0.12)  # the least and the greatest contrast of made-up folds
_FOLDS_BY_TONE = (3.8, 4.5, 4.9, 5.5), (2, 1.1, 1, 0.7)  # the same ratio shows more on a lighter log colour
_EDGE, _MEETING = 0.015, 0.028  # torso lengths: inside the photo's edge, and over which its tone fades outside
_SOLE_BY_SHOE = (4.4, 4.9), (0.4, 0.85)  # log colours of the upper, and the quantiles of the sole's own
_WHITE_SHOE = (4.9, 5.1)
_WRIST = 0.25  # torso lengths over which an arm takes on its hand's tone instead
_MOTTLING = 0.45  # of a hand's mottling, on other skin
_STEP = 0.6  # in log colour; more is a mark
_PATCHED: dict[Part | str, float] = {Part.TRUNK: 0.014, "collar": 0.014, "hair": 0.028}  # torso lengths


def complete(
    swatches: list[Swatch], seams: list[Seam], torso: float, worn: Worn, shading: float
) -> list[tuple[Array, Array]]:
    """Each chart's colours [h, w, 3] and materials [h, w].

    `torso` is its length in texels, and `shading` is the strength of made-up folds and strands.
    """
    is_long = worn.has_long_hair
    layouts = [
        Layout(each, carried_round(each, torso, worn), np.log(each.colours.clip(0) + BLACK), each.trust)
        for each in swatches
    ]
    twins = [TWINS.get(index, index) for index in range(len(layouts))]  # type: ignore[call-overload]
    for layout, twin in zip(layouts, twins, strict=True):
        _borrow_materials(layout, layouts[twin])
    arms = [layouts[arm] for arm in ARMS]
    sleeves = hemmed([arm.swatch for arm in arms], [arm.materials for arm in arms], worn.sleeve_ends, torso)
    for arm, materials in zip(arms, sleeves, strict=True):
        arm.materials = materials
    for part in (Part.TRUNK, *ARMS):
        swatches[part].trust *= (1 - in_armpit(swatches[part].surface)) * (1 - swatches[part].shaded)
    drop_sunlit_sleeve(layouts)
    for layout in layouts:
        layout.typical = typical(layout.swatch, layout.log, layout.materials, torso).astype(np.float32)
    bases, means = base_colours(layouts, twins, torso, shading)
    details = _details(layouts, bases, twins, torso, worn, shading)
    cloths = {index: layout for index, layout in enumerate(layouts) if layout.swatch.name in _TAILORED}
    for index, clouds in wear(cloths, bases, torso).items():
        details[index] += shading * clouds
    level(layouts, bases, details, seams, torso)

    for index, colours in with_prints(cloths, {each: bases[each] + details[each] for each in cloths}, torso).items():
        details[index] = colours - bases[index]

    fabrics = _fabrics(layouts, bases, means, torso, shading)
    results = []
    for layout, base, detail in zip(layouts, bases, details, strict=True):
        for material, repeat in worn.repeats.items():
            detail = with_repeat(layout.swatch, base, detail, layout.materials == material, repeat, torso)
        if layout.swatch.name in _TAILORED:
            detail += tailoring(layout.swatch, layout.materials, torso, fabrics, worn)
        if layout.swatch.name in HANDS:
            base, detail = _hand(layout.swatch, base, torso, worn, shading)
        if layout.swatch.name in (Part.HEAD, Part.NECK) and not is_long:
            base, detail = clipped(swatches[Part.HEAD], layout.swatch, base, detail, layout.materials == Label.HAIR)
        if layout.swatch.name in ROLLS:
            roll = roll_colours(detail.shape[:2], worn.shades[layout.swatch.name], *_roll_tones(layouts, bases), torso)
            base, detail = 0 * base, detail + roll
        if layout.swatch.name in (*ARMS, *LEGS):
            feather_skin(layout.swatch, layout.materials, torso)
        made_up = _made_up(layout, base, detail, torso, worn, shading)
        if layout.swatch.name == Part.TRUNK:
            trimming = squared_off(layout.swatch, detail, torso)
            made_up = lerp(made_up, np.exp(base + detail) - BLACK, trimming)
            layout.swatch.keep(1 - trimming[..., 0])
        if layout.swatch.name in _TAILORED:
            end_print_sharply(layout.swatch, detail, torso)
        if layout.swatch.name in FEET:
            results.append((_foot(layout, made_up, layouts, bases, torso), layout.materials))
        else:
            results.append((_with_photo(layout, made_up), with_neckband(layout.swatch, layout.materials)))
    return results


def _roll_tones(layouts: list[Layout], bases: list[Array]) -> tuple[Array, Array]:
    """Log colours [3] of the sleeves, and [N, 3] of what the photo shows of both rolls."""
    sleeves = np.vstack([bases[arm][: len(bases[arm]) // 3] for arm in ARMS])
    rolls = [each.log[each.swatch.trust > 0.3] for each in layouts if each.swatch.name in ROLLS]
    return np.median(sleeves, (0, 1)), np.vstack(rolls)


def _foot(foot: Layout, made_up: Array, layouts: list[Layout], bases: list[Array], torso: float) -> Array:
    """Its colours [h, w, 3]."""
    leg = Part.LEFT_LEG if foot.swatch.name == Part.LEFT_FOOT else Part.RIGHT_LEG
    ankle = bases[leg][-1][layouts[leg].materials[-1] == SKIN]
    if is_sandal(foot.swatch) and (colours := sandal(foot.swatch, made_up, ankle, torso)) is not None:
        foot.swatch.owned *= 0
        return colours
    return _with_photo(foot, strapped(foot.swatch, [layouts[each].swatch for each in FEET], made_up))


def _hand(swatch: Swatch, base: Array, torso: float, worn: Worn, shading: float) -> tuple[Array, Array]:
    """Its base and its detail. A glove is creased as the hand in it is."""
    if not worn.has_human_head:
        return base, np.zeros_like(base)
    markings = shading * hand_markings(swatch, torso)
    if worn.gloves is None:
        return base, markings
    swatch.owned *= 0
    return np.zeros_like(base) + np.log(worn.gloves + BLACK), markings[..., :1].repeat(3, 2)


def _made_up(layout: Layout, base: Array, detail: Array, torso: float, worn: Worn, shading: float) -> Array:
    """Colours [h, w, 3] from their logarithm's `base` and `detail`."""
    swatch, is_long, is_skin = layout.swatch, worn.has_long_hair, (layout.materials == SKIN)[..., None]
    if swatch.name in (Part.HEAD, Part.NECK):
        log = thinned(swatch, base, detail, layout.materials == Label.HAIR, torso, is_long)
        log += shading * is_skin * (neck_markings(swatch) + _MOTTLING * mottling(layout.materials.shape, torso))
    elif swatch.name in FEET:  # a sole runs slantwise over the texels
        log = cv2.GaussianBlur(base + detail, (0, 0), 0.8)
    else:
        log = cv2.GaussianBlur(base, (0, 0), 1.6, sigmaY=0.8) + detail
    if swatch.name in (*ARMS, *LEGS) and is_skin.any():
        log += shading * is_skin * (limb_markings(swatch) + _MOTTLING * mottling(layout.materials.shape, torso))
    if swatch.name == "collar":
        log = log + shading * edging(swatch) + like_its_points(swatch, layout.log - log, torso)
    if swatch.name == "hat" and (swatch.trust > 0.3).any():
        log = woven(swatch, layout.log, torso)
    if swatch.name in (Part.TRUNK, *ARMS, *LEGS, "skirt", "hair"):
        log = log + _meeting(layout, log, torso)
    if swatch.name == Part.HEAD and not is_long:  # long hair shades a jaw as darkly as a beard does
        log += is_skin * beard(swatch, torso)[..., None]
    if swatch.name == Part.HEAD and worn.has_human_head:
        log += is_skin * ear_folds(swatch)
    if swatch.name in (Part.HEAD, Part.NECK, "hair"):
        log = without_green(log, layout.materials == Label.HAIR)
    colours = np.asarray(np.exp(log) - BLACK)
    if swatch.name == "collar":
        colours = rolled(swatch, colours)
    if swatch.name == Part.TRUNK:
        colours = down_the_opening(swatch, layout.materials, colours, torso)
    if swatch.name in _PATCHED:
        return _patched(layout, colours, _PATCHED[swatch.name] * torso)
    return colours


def _gathered(layout: Layout, values: Array, weights: Array, across: float, along: float) -> tuple[Array, Array]:
    """Weighted sums of the `values` [h, w, 3] near each texel that are of its material, and the sums of `weights`."""
    weights = weights * (layout.swatch.materials == layout.materials)
    weighted = np.dstack([values, np.ones_like(weights)]) * weights[..., None]
    sums = np.zeros_like(weighted)
    for material in layout.present():
        own = (layout.materials == material)[..., None]
        np.copyto(sums, wrapped_blur(weighted * own, across, along), where=own)
    return sums[..., :3], sums[..., 3:]


def _meeting(layout: Layout, made_up: Array, torso: float) -> Array:
    """[h, w, 3] to add to made-up log colours, so that they meet the photo's at its edge without a step."""
    trust, steps = layout.swatch.trust, (layout.log - made_up).clip(-_STEP, _STEP)
    at_edge = trust * (distance_to(trust < 0.5) < _EDGE * torso)
    at_edge *= keeps_hue(steps)  # or it is another garment under the same label
    sums, weights = _gathered(layout, steps, at_edge, _MEETING * torso, 0.6 * _MEETING * torso)
    to_wrist = np.arange(len(trust), 0, -1)[:, None, None] / torso if layout.swatch.name in ARMS else np.inf
    share = ramp(to_wrist, 0, _WRIST)
    if layout.swatch.name in (Part.TRUNK, *ARMS):  # those two charts must meet each other there
        share = share * (1 - in_armpit(layout.swatch.surface))[..., None]
    return np.asarray(sums / (weights + 0.04) * share)


def _patched(layout: Layout, made_up: Array, reach: float) -> Array:
    """Narrow gaps in what faces the camera, as beside a lock of hair, go on in the colours round them."""
    swatch = layout.swatch
    sums, weights = _gathered(layout, swatch.colours, swatch.trust, reach, reach)
    share = ramp(weights, 0.02, 0.25) * (ramp(swatch.facing, 0.3, 0.6) * (1 - swatch.trust))[..., None]
    around = sums / (weights + 1e-6)
    # At a slant, a colour of another hue is the edge of another garment.
    is_alike = keeps_hue(np.log(around.clip(0) + BLACK) - np.log(made_up.clip(0) + BLACK))
    return lerp(made_up, around, share * np.maximum(is_alike, ramp(swatch.facing, 0.7, 0.85))[..., None])


def _with_photo(layout: Layout, made_up: Array) -> Array:
    swatch = layout.swatch
    if swatch.name in (*HANDS, *ROLLS):  # the photo's fingers and creases are not where the mesh has its own
        return made_up
    share = swatch.trust + swatch.continued * (layout.materials == swatch.materials)
    if swatch.name in FEET:
        share = share * in_register(swatch, layout.materials)
    if swatch.name in (*LEGS, *FEET):
        share = share * clear_of_ankle(swatch, layout.materials)
    colours = lerp(made_up, swatch.colours, share.clip(0, 1)[..., None])
    if swatch.tattoo is not None:
        colours = colours * np.exp(swatch.tattoo)
    if swatch.painted:
        mask, paint = swatch.painted
        return lerp(colours, paint, mask[..., None])
    return colours


def _details(
    layouts: list[Layout], bases: list[Array], twins: list[int], torso: float, worn: Worn, shading: float
) -> list[Array]:
    """[h, w, 3] for each chart."""
    details, present = [np.zeros_like(base) for base in bases], [layout.present() for layout in layouts]
    for material in sorted(set().union(*present)):
        users = {index: layout for index, layout in enumerate(layouts) if material in present[index]}
        if material == Label.HAIR:
            seen = np.vstack([layout.seen(material) for layout in layouts])
            made = {
                index: shading * strands(each.swatch, torso, seen, worn) for index, each in users.items() if len(seen)
            }
        elif material in (SHOE, SOLE):
            plain = _soles(layouts, users, bases) if material == SOLE else {}
            feet = {index: each for index, each in users.items() if index in FEET}
            made = {
                index: stitching(each.swatch, each.materials, torso) + plain.get(index, 0)
                for index, each in feet.items()
            }
        elif material == Label.BELT:
            made = _plain(material, users, bases)
        else:
            clothed = [index for index in users if index not in (Part.HEAD, Part.NECK)]
            pieces = {index: _piece(layouts[index], material, bases[index]) for index in clothed}
            made = {}
            for garment in _garments(pieces):
                made |= cloth_detail(material, garment, twins, torso)
        for index, detail in made.items():
            np.copyto(details[index], detail, where=(layouts[index].materials == material)[..., None])
    return details


def _plain(material: int, users: dict[int, Layout], bases: list[Array], quantile: float = 0.5) -> dict[int, Array]:
    """The detail that gives a material one colour, without a belt's buckle or a sole's toe cap."""
    seen = np.vstack([layout.seen(material) for layout in users.values()])
    return {index: np.quantile(seen, quantile, 0) - bases[index] for index in users if len(seen)}


def _garments(pieces: dict[int, Piece]) -> list[dict[int, Piece]]:
    """One material's pieces, with the sleeves apart if they are of another cloth than the rest."""
    sleeves, rest = (
        {index: pieces[index] for index in pieces if (index in ARMS) == is_arm} for is_arm in (True, False)
    )
    seen = [
        np.vstack([np.zeros((0, 3)), *(each.base[each.typical] for each in group.values())])
        for group in (sleeves, rest)
    ]
    return [sleeves, rest] if is_other_cloth(*seen) else [pieces]


def _soles(layouts: list[Layout], users: dict[int, Layout], bases: list[Array]) -> dict[int, Array]:
    """A sole's pixels are partly the floor: its shadow under a pale shoe, and its light beside a dark one."""
    if not len(upper := np.vstack([layouts[foot].seen(SHOE) for foot in FEET])):
        return _plain(SOLE, users, bases)
    soles = _plain(SOLE, users, bases, float(np.interp(np.median(upper), *_SOLE_BY_SHOE)))
    # A white shoe has a white sole, unless that is much darker.
    white = np.quantile(upper, 0.8, 0)
    is_white = ramp(white.min(), *_WHITE_SHOE) * ramp(np.ptp(white), 0.15, 0.08)
    lacks = {index: white - bases[index] - sole for index, sole in soles.items()}
    return {index: soles[index] + is_white * lack * (abs(lack) < _STEP) for index, lack in lacks.items()}


def _piece(layout: Layout, material: int, base: Array) -> Piece:
    swatch, own = layout.swatch, layout.materials == material
    shown = own & (swatch.trust > 0.5) & (swatch.materials == material) & (swatch.name not in (*HANDS, "collar"))
    is_trunk, is_skirt = swatch.name == Part.TRUNK, swatch.name == "skirt"
    return Piece(layout.log - base, base, own, shown, shown & (layout.typical > 0.5), swatch.facing, is_trunk, is_skirt)


def _borrow_materials(layout: Layout, twin: Layout) -> None:
    """Rows of a limb that the photo hides are dressed as those of the other one."""
    own, other = ((each.swatch.trust > 0.3).mean(1) for each in (layout, twin))
    hidden = (own < 0.02) & ((other > 0.05) | (own.sum() < 0.2 * other.sum()))
    last_own, last_other = (np.flatnonzero(each > 0.02).max(initial=0) for each in (own, other))
    hidden[last_own + 1 :] |= hidden[last_own + 1 : last_other + 1].any()  # to its end, or a band would be left
    layout.materials[hidden] = np.where(layout.swatch.trust > 0.3, layout.materials, twin.materials[:, ::-1])[hidden]


def _fabrics(layouts: list[Layout], bases: list[Array], means: Array, torso: float, shading: float) -> Fabrics:
    """From how far each material's brightness usually is from its local mean, without its weave."""
    sums, counts = np.zeros(256), np.full(256, 1e-6)
    for layout, base in zip(layouts, bases, strict=True):
        if layout.swatch.name in _TAILORED:
            seen = layout.swatch.trust > 0.5
            shades = blur((layout.log[..., 1] - base[..., 1]) * seen, 0.006 * torso)[seen]
            sums += np.bincount(layout.materials[seen], abs(shades) * (abs(shades) < _STEP), 256)
            counts += np.bincount(layout.materials[seen], minlength=256)
    contrasts = shading * (sums / counts).clip(*_FOLDS) * np.interp(means[:, 1], *_FOLDS_BY_TONE)
    return Fabrics(contrasts.astype(np.float32), np.interp(means[:, 1], *_GLOSS_BY_TONE).astype(np.float32))
