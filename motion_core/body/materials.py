"""Deciding what is on the surface that the photo does not show, before any colour is chosen."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter, minimum_filter1d, uniform_filter1d
from scipy.spatial import KDTree

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import along_rows, distance_to, grow, noise, signed_distance, wrapped_blur
from ..parsing.labels import Label
from .bones import ARMS, FEET, HANDS, LEGS, Part
from .figure import area_of
from .footwear import shod
from .garments import Repeat
from .gloves import glove_colour
from .hems import above_the_seat, with_even_hem, with_waistband, without_notches
from .leg_rows import hemmed_leg, under_hem
from .lofting import ANGLES
from .mannequin import Mannequin
from .neckbands import neckband
from .neckline import round_the_neck
from .pockets import cargo_pockets
from .rolled_sleeves import sleeve_end
from .straps import ARMPITS, NECK, bare_shoulders, with_even_straps
from .surface import Shell
from .swatch import LOOSE, SHOE, SKIN, Swatch
from .trousers import TrouserHem

_GLIMPSE = 0.004  # of a chart; less than that says nothing of the rest
_TOP_SAY = 6  # against the other materials of a row, since a top hangs over them
_BOOT = 0.7  # of the way down a leg
_LOOPS = (0, 0.11, 0.22)  # of the way round from the spine
# On the template.
_BROWS, _HIPS, _SEAT = -1.52, -0.2, 0.05  # heights
_COAT_FRONT = 0.3  # the distance from the middle within which a coat may stand open
_COLLAR_FOOT = -0.1  # above the neckline
_UNDER_COLLAR, _COLLAR_RIM = (0.75, 0.8, 1.5, 2), 0.018  # angles round the neck; and how far under its top cloth ends
# In torso lengths.
_REACH, _SKIN_REACH = 0.35, 0.03  # over which an edge, and a patch of skin, go on from where they are seen
_DOUBTFUL = 0.015  # along a row, inside the edge of what is known
_FURTHEST_EDGE = 0.2  # by which an edge may shift on its way round
_SHORTEST_BELT = 0.3  # less is a buckle or a drawstring
_UNDER_BELT = 0.1  # within which trousers begin, if it holds them
_LOOP = 0.03  # the width of a belt loop
_STEADY = 0.16  # twice the height of the narrowest band that goes round
_HAIR = 0.002  # square torso lengths, from which a head is not bald
_CAP_SLEEVE = 0.22
_NECKLINE, _WIDENING = 0.1, 0.5  # at the top of the trunk's chart; and the slope at which it opens there
_TUCKED_IN = 0.12
_UNDER_HEM = 0.55  # for which a leg goes on inside a skirt as it is seen below


class Worn(NamedTuple):
    """What the other charts say of this one."""

    has_hair: bool
    has_long_hair: bool
    collar: Label | None
    collar_top: float  # behind, above the neckline
    skirt: Label | None
    fullness: float  # of the skirt
    has_coat: bool
    is_gown: bool
    has_human_head: bool
    is_sleeveless: bool
    waves: float  # of long hair
    curls: float
    corded: float
    trouser_hem: TrouserHem | None
    repeats: dict[Label, Repeat]
    gloves: Array | None  # their colour
    pockets: tuple[float, float] | None  # the heights of those on the thighs
    sleeve_ends: list[int | None]  # the rows of rolled ones
    shades: dict[Part | str, tuple[float, ...]]  # as `Shell.shades`, by name

    @classmethod
    def of(cls, swatches: list[Swatch], torso: float, body: Mannequin, made: list[Shell]) -> Worn:
        shells, garments = {each.name: each.label for each in made}, body.garments
        tops = np.s_[: round(_CAP_SLEEVE * torso)]
        shoulders = np.concatenate([swatches[arm].materials[tops][swatches[arm].trust[tops] > 0.3] for arm in ARMS])
        return cls(
            has_hair=area_of(garments.labels == Label.HAIR) > _HAIR or bool(garments.hat.any()),
            has_long_hair="hair" in shells,
            collar=shells.get("collar"),
            collar_top=next((_top_of(each, body) for each in made if each.name == "collar"), 0),
            skirt=None if garments.is_coat else shells.get("skirt"),
            fullness=garments.fullness,
            has_coat=garments.is_coat,
            is_gown=garments.is_gown,
            waves=garments.waves,
            curls=garments.curls,
            corded=garments.corded,
            trouser_hem=body.trouser_hem,
            sleeve_ends=[sleeve_end(swatches[arm], arm, body, made) for arm in ARMS],
            shades={each.name: each.shades for each in made},
            pockets=cargo_pockets(body),
            gloves=glove_colour(body),
            repeats=garments.repeats,
            has_human_head=not garments.creature_head.any(),
            is_sleeveless=(shoulders == SKIN).sum() > 0.7 * len(shoulders),
        )


def _top_of(collar: Shell, body: Mannequin) -> float:
    nearest = KDTree(body.vertices).query(collar.vertices[: len(ANGLES)][np.cos(ANGLES) < 0])[1]
    return float(np.median(round_the_neck(body.template.vertices[0, nearest])[1]))


def carried_round(swatch: Swatch, torso: float, worn: Worn) -> Array:
    """[h, w]: each texel's material. `torso` is its length in texels."""
    known = swatch.trust > 0.3
    if swatch.name in HANDS:
        return np.full(known.shape, SKIN, np.uint8)
    if swatch.name in (Part.HEAD, Part.NECK) or known.mean() < _GLIMPSE:
        materials = np.full(known.shape, swatch.default, np.uint8)
    else:
        glimpsed = swatch.owned * swatch.facing * (swatch.name == Part.TRUNK) > 0.1  # a hem must meet the photo's
        materials = _by_rows(swatch, known | glimpsed, torso)
    if swatch.name in (Part.HEAD, Part.NECK) and worn.has_hair:
        materials[_hair(swatch, known, torso)] = Label.HAIR
    if swatch.name == Part.TRUNK and known.any():
        if worn.is_sleeveless:
            bare_shoulders(materials, swatch, known, torso)
        elif worn.has_long_hair and not worn.collar:
            _open_at_neck(materials, swatch, torso)
        above_the_seat(materials, swatch)
        materials = with_even_hem(materials, swatch.trust > 0.85, torso)
        materials = without_notches(materials, swatch.trust > 0.85, torso)
        materials[_belt_loops(materials, torso)] = Label.TROUSERS
    if swatch.name in (Part.NECK, Part.TRUNK) and worn.collar:
        angles, heights = round_the_neck(swatch.surface)
        # A neck that bends may come through it.
        top = np.interp(abs(angles), _UNDER_COLLAR, (_COLLAR_FOOT, -0.03, *[worn.collar_top - _COLLAR_RIM] * 2))
        is_under = (heights < top) & (heights > _COLLAR_FOOT)
        is_bare = (swatch.owned > 0.5) & (swatch.materials == SKIN) & (swatch.facing > 0.3)
        materials[is_under & ~is_bare] = worn.collar
    if swatch.name == Part.NECK and not worn.collar and not worn.is_sleeveless:
        swatch.painted = neckband(swatch)
    if swatch.name in LEGS:
        _clothe_leg(materials, known, torso, worn)
        materials = hemmed_leg(swatch, materials, worn.trouser_hem)
        above_the_seat(materials, swatch)
    if swatch.name == Part.TRUNK:  # where the photo gives out, its labels would fray an edge
        swatch.trust *= (swatch.trust > 0.85) | (swatch.materials == materials)
    materials = np.where(swatch.trust > 0.3, swatch.materials, materials)
    if swatch.name == Part.TRUNK and worn.is_sleeveless:
        materials = with_even_straps(swatch, materials, torso)
    if swatch.name == Part.TRUNK and worn.skirt:
        materials = _tucked_in(swatch, materials, torso, worn.skirt)
        with_waistband(swatch, materials, torso)
    if swatch.name == Part.TRUNK and worn.has_coat:  # its shell hides the hips, or stands open over trousers
        x, y, z = np.moveaxis(swatch.surface, -1, 0)
        is_hidden = (y > np.where((abs(x) < _COAT_FRONT) & (z < 0), _HIPS, _SEAT)) & (materials == Label.UPPER_CLOTHES)
        materials[is_hidden], swatch.trust[is_hidden], swatch.owned[is_hidden] = Label.TROUSERS, 0, 0
    if swatch.name in FEET:
        return under_hem(swatch, shod(swatch, known, materials), worn.trouser_hem)
    return materials


def _by_rows(swatch: Swatch, known: Array, torso: float) -> Array:
    """Each row's strongest material goes round, and its edges bend to meet those that the photo shows at the sides."""
    known = known & ~np.isin(swatch.materials, LOOSE)
    present = np.flatnonzero(np.bincount(swatch.materials[known])).astype(np.uint8)
    if len(present) < 2:
        return np.full(known.shape, present[0] if len(present) else swatch.default, np.uint8)
    behind = np.broadcast_to(_strongest(swatch, known, present, torso)[:, None], known.shape)
    # The very edge of what is known is often wrong.
    inner = minimum_filter1d(known, round(min(_DOUBTFUL * torso, known.shape[1] / 20)) * 2 + 1, 1)
    beside = np.where(inner.any(1, keepdims=True), along_rows(swatch.materials, inner), behind)
    if swatch.name == Part.TRUNK:  # clothed stays clothed, and a belt goes on under a jacket
        is_inside = (beside == SKIN) | (beside == Label.DRESS) & (behind == Label.UPPER_CLOTHES)  # or in a coat
        ends = is_inside & ~grow(known, _SKIN_REACH * torso)
        ends |= (beside == Label.BELT) & (behind[:, 0] != Label.BELT).all()
        beside = np.where(ends, behind, beside)
    share, limit = ramp(distance_to(known), 0, min(_REACH * torso, known.shape[1] / 6)), _FURTHEST_EDGE * torso
    distances = []
    for material in present:
        near, far = (signed_distance(layout == material).clip(-limit, limit) for layout in (beside, behind))
        distances.append(wrapped_blur(lerp(near, far, share), 0.015 * torso, 1))
    return np.asarray(present[np.argmin(distances, 0)])


def _strongest(swatch: Swatch, known: Array, present: Array, torso: float) -> Array:
    """[h]: one of the materials `present` for each row."""
    shown = known & (swatch.materials == present[:, None, None])
    # The flanks say more about the back than the middle does, where garments open and hems dip.
    halves = np.array_split(shown * (1.1 - swatch.facing**2) ** 2, 2, 2)
    sides = gaussian_filter1d(np.stack([half.sum(2) for half in halves]), 0.006 * torso, axis=2)
    rows = sides.sum(0)
    if swatch.name in (Part.TRUNK, "skirt"):  # a top that is pushed up on one side hangs behind as on the other
        rows[present == Label.UPPER_CLOTHES] = _TOP_SAY * sides.max(0)[present == Label.UPPER_CLOTHES]
    if swatch.name == Part.TRUNK:
        rows[present == SKIN] *= rows[present != SKIN].sum(0) <= 0.1 * rows[present == SKIN]
        x, y, _ = np.moveaxis(swatch.surface, -1, 0)
        shoulders = swatch.materials[known & (y < ARMPITS) & (abs(x) > NECK)]
        if (shoulders != SKIN).sum() > 0.8 * len(shoulders):  # a neckline is open in front only
            rows[present == SKIN] *= y.mean(1) > ARMPITS
    totals = rows.sum(0)
    seen = np.flatnonzero(totals >= 0.04 * totals.max())
    shares = np.stack([np.interp(np.arange(len(totals)), seen, each[seen] / (totals[seen] + 1e-9)) for each in rows])
    if swatch.name in FEET:
        return np.asarray(present[shares.argmax(0)])
    # Two garments side by side must not take turns.
    at_ends = "mirror" if swatch.name in LEGS else "nearest"  # a shoe's tongue is no boot, but a wrist is bare
    steady = median_filter(shares, (1, round(_STEADY * torso)), mode=at_ends) * (present != Label.BELT)[:, None]
    strongest = present[steady.argmax(0)]
    if Label.BELT in present:  # it crosses more rows than it is wide
        belt, widths = shares[present == Label.BELT][0], shown[present == Label.BELT][0].sum(0)
        width = max(int(np.quantile(widths[widths > 0], 0.6) - 0.015 * torso), 1)
        # A shirt that blouses over it at the hips must not outvote it.
        across = shown[present == Label.BELT][0].sum(1) / (known.sum(1) + 1)
        middle = uniform_filter1d(belt + across, width).argmax()
        if max(belt[middle], across[middle]) > 0.4 and np.count_nonzero(widths) > _SHORTEST_BELT * torso:
            strongest[max(middle - width // 2, 0) : middle + width // 2 + 1] = Label.BELT
            under = strongest[middle + width // 2 + 1 :][: round(_UNDER_BELT * torso)]
            if Label.TROUSERS in under:  # the top is tucked in
                under[under == Label.UPPER_CLOTHES] = Label.TROUSERS
            if swatch.name == "skirt":  # which has only its lower part
                strongest[: np.flatnonzero(belt > 0.4).max(initial=middle) + 1] = Label.BELT
    return np.asarray(strongest)


def _open_at_neck(materials: Array, trunk: Swatch, torso: float) -> None:
    """A neckline does not narrow again at the neck. Beside a lock of hair, that would be a fleck of cloth on skin."""
    heights = np.arange(len(materials))[:, None] / torso
    if (materials[round(_NECKLINE * torso)] == SKIN).any():
        opened = distance_to(materials == SKIN) / torso < _WIDENING * (_NECKLINE - heights)
        trunk.keep(~grow(opened & (materials != SKIN), 2))
        materials[opened] = SKIN


def _tucked_in(swatch: Swatch, materials: Array, torso: float, skirt: Label) -> Array:
    """Where the photo does not say, a top goes on into a skirt's shell, whose own waistline may lie lower."""
    above = materials[(np.arange(len(materials)) - round(_TUCKED_IN * torso)).clip(0)]
    is_top = (materials == skirt) & (above == Label.UPPER_CLOTHES) & (swatch.owned * swatch.facing < 0.3)
    swatch.trust *= ~is_top
    return np.where(is_top, above, materials)


def _belt_loops(materials: Array, torso: float) -> Array:
    """[h, w] bool: on the trunk, where a belt holds trousers up."""
    is_belt, width = materials == Label.BELT, materials.shape[1]
    over_trousers = (is_belt[:-1] & (materials[1:] == Label.TROUSERS)).any(0)
    from_back = np.minimum(np.arange(width) + 0.5, width - np.arange(width) - 0.5)
    is_loop = abs(from_back[:, None] - width * np.array(_LOOPS)).min(1) < _LOOP * torso / 2
    return np.asarray(is_belt & over_trousers & is_loop)


def _hair(swatch: Swatch, known: Array, torso: float) -> Array:
    """[h, w] bool: within the template's hairline, which is drawn to the photo's where that shows."""
    is_hair = swatch.materials == Label.HAIR
    at_temples = (swatch.owned * swatch.facing > 0.2) & (swatch.scalp > -0.06) & (swatch.surface[..., 1] < _BROWS)
    votes = np.where(is_hair, 1.0 * (known | at_temples), -1.0 * known)  # a fringe is seen there at a slant
    # A fringe hangs from the crown, and goes on under a hat.
    on_forehead = (swatch.facing > 0.2) & (swatch.surface[..., 1] < _BROWS)
    fringe = on_forehead & ((swatch.materials == Label.HAT) | is_hair & known)
    votes[np.logical_or.accumulate(fringe[::-1])[::-1] & ~known] = 1
    seen = wrapped_blur(votes, 0.012 * torso, 0.012 * torso)
    wisps = noise(known.shape, 0.002 * torso, 0.012 * torso)
    return np.asarray(swatch.scalp + 0.15 * seen + 0.003 * wisps > 0)


def _clothe_leg(materials: Array, known: Array, torso: float, worn: Worn) -> None:
    rows = np.flatnonzero(known.mean(1) > 0.05)
    # Below a shirt's hem, where the picture ends, there are trousers.
    beyond = materials[rows.max(initial=-1) + 1 :]
    beyond[beyond == Label.UPPER_CLOTHES] = Label.TROUSERS
    if worn.skirt and worn.is_gown:  # what a lifted one shows is its own cloth, and boots
        materials[:], materials[round(_BOOT * len(known)) :] = worn.skirt, SHOE
    elif worn.skirt:
        covered = np.clip((rows.min(initial=len(known)) - _UNDER_HEM * torso) / len(known), 0.05, 0.2)
        materials[: round(covered * len(known))] = worn.skirt
