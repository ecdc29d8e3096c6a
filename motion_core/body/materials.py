"""Deciding what is on the surface that the photo does not show, before any colour is chosen."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from ..common.arrays import Array
from ..common.imaging import wrapped_blur
from ..parsing.labels import Label
from .bones import FEET, HANDS, LEGS, Part
from .footwear import shod
from .projection import SHOE, SKIN, Swatch

_LOOSE = (Label.HAIR, Label.BAG, Label.HAT, Label.SCARF)  # they lie on a garment and do not go round the body
_GLIMPSE = 0.004  # of a chart; less than that says nothing of the rest
# A top hangs over the belt that it opens on.
_SAY: dict[int, float] = {Label.UPPER_CLOTHES: 2.5, Label.BELT: 0.5}
# In torso lengths.
_REACH = (0.06, 0.012)  # round and along a part, over which a material continues from where it is seen
_STEADY = 0.16  # twice the height of the narrowest band that goes round
_UNDER_HEM = 0.55  # for which a leg goes on inside a skirt as it is seen below


def carried_round(swatch: Swatch, torso: float, has_hair: bool, skirt: Label | None) -> Array:
    """[h, w]: each texel's material. `torso` is its length in texels."""
    known = swatch.trust > 0.3
    if swatch.name in HANDS:
        return np.full(known.shape, SKIN, np.uint8)
    if swatch.name in (Part.HEAD, Part.NECK) or known.mean() < _GLIMPSE:
        materials = np.full(known.shape, swatch.default, np.uint8)
    else:
        materials = _by_rows(swatch, known, torso)
    if swatch.name in (Part.HEAD, Part.NECK) and has_hair:
        materials[_hair(swatch, known, torso)] = Label.HAIR
    if swatch.name in LEGS:
        _clothe_leg(materials, known, torso, skirt)
    materials = np.where(known, swatch.materials, materials)
    return (
        np.where(known & (swatch.materials != SHOE), materials, shod(swatch, known, materials))
        if swatch.name in FEET
        else materials
    )


def _by_rows(swatch: Swatch, known: Array, torso: float) -> Array:
    """The strongest material of each row goes round, and meets what the photo shows at the sides."""
    present = [int(each) for each in np.flatnonzero(np.bincount(swatch.materials[known])) if each not in _LOOSE]
    if len(present) < 2:
        return np.full(known.shape, present[0] if present else swatch.default, np.uint8)
    shown = np.stack([known & (swatch.materials == each) for each in present])
    # The flanks say more about the back than the middle does, where garments open.
    rows = gaussian_filter1d((shown * (1.15 - swatch.facing**2)).sum(2), 0.006 * torso, axis=1)
    nearby = np.stack([wrapped_blur(each, *np.multiply(_REACH, torso)) for each in shown])
    rows *= np.array([_SAY.get(each, 1) if swatch.name == Part.TRUNK else 1 for each in present])[:, None]
    if swatch.name == Part.TRUNK and SKIN in present:  # clothed stays clothed
        skin = present.index(SKIN)
        clothed = rows.sum(0) - rows[skin] > 0.1 * rows[skin]
        rows[skin, clothed] = 0
        nearby[skin] *= ~clothed[:, None] | (swatch.surface[..., 2] < 0)
    totals = rows.sum(0)
    seen = np.flatnonzero(totals > 0.08 * totals.max())
    shares = np.stack([np.interp(np.arange(len(totals)), seen, each[seen] / totals[seen]) for each in rows])
    if Label.BELT not in present and swatch.name not in FEET:  # two garments side by side must not take turns
        shares = median_filter(shares, (1, round(_STEADY * torso)), mode="nearest")
    return np.asarray(np.array(present, np.uint8)[(nearby + 0.1 * shares[..., None]).argmax(0)])


def _hair(swatch: Swatch, known: Array, torso: float) -> Array:
    """[h, w] bool: within the template's hairline, which is drawn to the photo's where that shows."""
    seen = wrapped_blur(known * np.where(swatch.materials == Label.HAIR, 1, -1), 0.012 * torso, 0.012 * torso)
    wisps = wrapped_blur(np.random.default_rng(0).normal(size=known.shape), 0.002 * torso, 0.012 * torso)
    return np.asarray(swatch.scalp + 0.15 * seen + 0.003 * wisps / wisps.std() > 0)


def _clothe_leg(materials: Array, known: Array, torso: float, skirt: Label | None) -> None:
    rows = np.flatnonzero(known.mean(1) > 0.05)
    # Below a shirt's hem, where the picture ends, there are trousers.
    beyond = materials[rows.max(initial=-1) + 1 :]
    beyond[beyond == Label.UPPER_CLOTHES] = Label.TROUSERS
    if skirt:  # what a lifted skirt shows is its own cloth
        covered = rows.min(initial=2 * len(known)) - _UNDER_HEM * torso
        materials[: round(np.clip(covered, 0.05 * len(known), (0.35 if len(rows) else 1) * len(known)))] = skirt
