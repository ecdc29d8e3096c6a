"""Deciding what is on the surface that the photo does not show, before any colour is chosen."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array
from ..common.imaging import scaled, size_of
from ..parsing.labels import Label
from .bones import HANDS, LEGS, Part
from .projection import SKIN, Swatch

_LOOSE = (Label.HAIR, Label.BAG, Label.HAT)  # they lie on a garment and do not go round the body
_GLIMPSE = 0.004  # of a chart; less than that says nothing of the rest
_REACH = (0.06, 0.012)  # torso lengths round and along a part, over which a material continues from where it is seen


def wrapped_blur(planes: Array, across: float, along: float) -> Array:
    """A Gaussian blur of [h, w, ...] whose columns go round. A wide one runs on a shrunken copy."""
    size = size_of(planes)
    small_size = scaled(size, min(1, 3 / across))[0], scaled(size, min(1, 3 / along))[1]
    small = cv2.resize(planes.astype(np.float32), small_size, interpolation=cv2.INTER_AREA)
    across, along = np.multiply((across, along), np.divide(small_size, size))
    margin = int(3 * across) + 2
    padded = cv2.copyMakeBorder(small, 0, 0, margin, margin, cv2.BORDER_WRAP)
    return cv2.resize(cv2.GaussianBlur(padded, (0, 0), across, sigmaY=along)[:, margin:-margin], size)


def carried_round(swatch: Swatch, torso: float, has_hair: bool, skirt: Label | None) -> Array:
    """[h, w]: each texel's material. `torso` is its length in texels."""
    # A collar shows only at the very sides of the neck.
    known = swatch.owned > 0.9 if swatch.name == Part.NECK else swatch.trust > 0.3
    if swatch.name in HANDS or known.mean() < _GLIMPSE:
        materials = np.full(known.shape, swatch.default, np.uint8)
    else:
        materials = _by_rows(swatch, known, torso)
    if (
        swatch.name == Part.NECK and (known & (swatch.materials == SKIN)).sum() > 0.2 * known.sum()
    ):  # a collar is no higher behind than it is seen to be
        collar = np.flatnonzero((known & (swatch.materials != SKIN)).sum(1) > 0.01 * torso).min(initial=len(known))
        materials[: max(min(collar, round(0.7 * len(known))) - round(0.01 * torso), 0)] = SKIN
    if swatch.name in (Part.HEAD, Part.NECK):
        if swatch.name == Part.HEAD:
            materials[:] = SKIN
        if has_hair:
            seen_hair = wrapped_blur(
                known * np.where(swatch.materials == Label.HAIR, 1, -1), 0.012 * torso, 0.012 * torso
            )
            ragged = wrapped_blur(np.random.default_rng(0).normal(size=known.shape), 0.002 * torso, 0.012 * torso)
            materials[swatch.scalp + 0.15 * seen_hair + 0.008 * ragged / ragged.std() > 0] = Label.HAIR
    if swatch.name in LEGS:  # a shirt's hem on the thigh is not the trousers
        materials[np.flatnonzero(known.any(1)).max(initial=-1) + 1 :] = np.where(
            materials[-1] == Label.UPPER_CLOTHES, Label.TROUSERS, materials[-1]
        )
    if swatch.name in LEGS and skirt:  # what a lifted skirt shows is its own cloth
        rows_seen = np.flatnonzero(known.sum(1) > 0.05 * known.shape[1])
        hidden_to = rows_seen.min(initial=len(known)) - round(0.2 * torso)
        materials[: int(np.clip(hidden_to, 0.05 * len(known), 0.35 * len(known)))] = skirt
    return np.where(known & (swatch.name not in HANDS), swatch.materials, materials)


def _by_rows(swatch: Swatch, known: Array, torso: float) -> Array:
    """The strongest material of each row goes round, and meets what the photo shows at the sides."""
    present = [int(each) for each in np.flatnonzero(np.bincount(swatch.materials[known])) if each not in _LOOSE]
    if len(present) < 2:
        return np.full(known.shape, present[0] if present else swatch.default, np.uint8)
    shown = np.stack([known & (swatch.materials == each) for each in present])
    # The flanks say more about the back than the middle does, where garments open.
    rows = gaussian_filter1d((shown * (1.15 - swatch.facing**2)).sum(2), 0.006 * torso, axis=1)
    nearby = np.stack([wrapped_blur(each, *np.multiply(_REACH, torso)) for each in shown])
    if (
        swatch.name in (Part.TRUNK, Part.NECK) and Label.UPPER_CLOTHES in present
    ):  # a jacket hangs over the belt that it opens on
        rows[present.index(Label.UPPER_CLOTHES)] *= 2.5
    if swatch.name == Part.TRUNK and SKIN in present:  # clothed stays clothed
        skin = present.index(SKIN)
        clothed = rows.sum(0) - rows[skin] > 0.1 * rows[skin]
        rows[skin, clothed] = 0
        nearby[skin] *= ~clothed[:, None] | (swatch.facing > 0.3)
    totals = rows.sum(0)
    seen = np.flatnonzero(totals > 0.08 * totals.max())
    shares = np.stack(
        [np.interp(np.arange(len(totals)), seen, (each / np.maximum(totals, 1e-9))[seen]) for each in rows]
    )
    return np.asarray(np.array(present, np.uint8)[(nearby + 0.1 * shares[..., None]).argmax(0)])
