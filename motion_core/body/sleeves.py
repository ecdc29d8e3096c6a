"""Where a sleeve ends on an arm's chart."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, ramp
from ..common.imaging import grow, signed_distance
from ..parsing import labels as lb
from .bones import HANDS, SIDES, Side
from .figure import TORSO, area_of
from .mannequin import Mannequin
from .swatch import SKIN, TOPS, Swatch
from .tattoos import tattoo

_KNOWN = 0.35  # the trust at which a texel says what is there, and little of its colour
_END_ON = 0.85  # the foreshortening of a forearm
_DELTOID = (0.5, -1.0, 0.06)  # on the template: its place and its radius
# In torso lengths.
_CUFF_SLANT = 0.07
_GLIMPSE = 0.04  # squared: of a bare arm
_BESIDE_HAND, _BARE_ELBOW = 0.03, 0.006  # the second is squared
_RAGGED = (0.012, 0.035)  # from a hem, within which the photo's own would double it
_WRIST = (0.06, 0.09)  # from the end of a long sleeve
_BARE_WRIST = (0, 0.16)  # and from the hand
_ROLL = (0.16, 0.24)  # from the middle of a roll, within which the photo has its edges
_SHORTEST = 0.12  # of a sleeve, and of the bare arm below it


def keep_to_sleeve_and_skin(arms: list[Swatch], torso: float) -> None:
    """An arm is sleeve down to one cuff and skin from there; anything else on it belongs to what it lies against.

    The two cuffs are at about one height. `torso` is in texels.
    """
    slant, rows = _CUFF_SLANT * torso, np.arange(len(arms[0].trust))
    kinds = [(lb.select(arm.materials, TOPS), arm.materials == SKIN) for arm in arms]
    gains = [
        np.cumsum((arm.trust * np.maximum(arm.facing, 0) ** 4 * (cloth - 1.5 * skin)).sum(1) + 1e-3)
        for arm, (cloth, skin) in zip(arms, kinds, strict=True)
    ]
    near_both = abs(rows - np.sum(gains, 0).argmax()) < 2 * slant
    is_sleeveless = all(map(_has_bare_shoulder, arms))
    for arm, gain, (cloth, skin) in zip(arms, gains, kinds, strict=True):
        past_cuff = rows[:, None] - np.where(near_both, gain, -np.inf).argmax()
        fits = (cloth & (past_cuff < slant)) | (skin & (past_cuff > -slant))
        fits = skin if is_sleeveless else fits
        fitting = ramp(signed_distance(fits), -0.1 * slant, -0.3 * slant)
        # A hand's skin is made up, so the photo's fades out before it.
        fitting *= np.where(skin, ramp((len(rows) - rows[:, None]) / torso, *_BARE_WRIST), 1)
        if is_glimpse := (arm.trust * fitting * skin).sum() < _GLIMPSE * torso**2:
            arm.tattoo = tattoo(arm, torso)
        arm.keep(fitting)
        if is_glimpse:  # it would be a patch of another tone
            arm.owned *= ~skin
            if (seen := skin & (arm.trust > 0)).any():
                arm.colours[skin] = np.quantile(arm.colours[seen], 0.75, 0)
            arm.trust = np.where(skin, np.minimum(2 * arm.trust, _KNOWN), arm.trust)


def bare_if_end_on(arm: Swatch, body: Mannequin, side: Side) -> None:
    """A forearm that points at the camera shows on no texel, but skin beside its hand says that it is bare."""
    figure, parts = body.figure, body.view[1]
    if body.fit.foreshortening[side.forearm] < _END_ON or figure.hands[SIDES.index(side)] is None:
        return
    skin = figure.showing(*lb.ARMS) & (parts == side.arm_part) & ~grow(np.isin(parts, HANDS), _BESIDE_HAND * TORSO)
    if area_of(skin) > _BARE_ELBOW:
        forearm = abs(arm.surface[..., 0]) > body.template.joints[0, SIDES[0].forearm, 0]
        arm.materials[forearm], arm.trust[forearm] = SKIN, _KNOWN
        arm.colours[forearm] = np.quantile(figure.colours[figure.showing(*lb.SKIN)], 0.8, 0)  # that skin is in shade


def _has_bare_shoulder(arm: Swatch) -> bool:
    """By its outside, since a broad strap covers its inside."""
    x, y, _ = np.moveaxis(arm.surface, -1, 0)
    outside = (np.hypot(abs(x) - _DELTOID[0], y - _DELTOID[1]) < _DELTOID[2]) & (arm.facing > 0.2)
    return bool((arm.materials[outside] == SKIN).sum() > 0.8 * outside.sum())


def hemmed(arms: list[Swatch], materials: list[Array], ends: list[int | None], torso: float) -> list[Array]:
    """Each arm's `materials` [h, w] with one even hem in place of the photo's, at the rows `ends` if known."""
    hems = [_hem(each, end, torso) for each, end in zip(materials, ends, strict=True)]
    rows = np.arange(len(materials[0]))[:, None]
    results = []
    for arm, own, hem, other, end in zip(arms, materials, hems, hems[::-1], ends, strict=True):
        is_cloth = arm.materials != SKIN
        # An arm that hardly shows below the other's hem ends its sleeve there too.
        if hem is None and other is not None and (own != SKIN).any():
            is_longer = (arm.trust * is_cloth * (rows > other + _CUFF_SLANT * torso)).sum() > 0.1 * _GLIMPSE * torso**2
            hem = None if is_longer else other[::-1]
        if hem is None:
            results.append(_to_the_wrist(arm, own, torso) if (own != SKIN).mean() > 0.5 else own)
            continue
        arm.keep(ramp(abs(rows - hem) / torso, *(_RAGGED if end is None else _ROLL)) * ((rows < hem) == is_cloth))
        results.append(np.where(rows < hem, lb.commonest(own[own != SKIN]), SKIN).astype(np.uint8))
    return results


def _to_the_wrist(arm: Swatch, materials: Array, torso: float) -> Array:
    """`materials` that are all sleeve. At its end the photo has a watch, a shirt's cuff or the hand."""
    to_wrist = np.arange(len(materials), 0, -1)[:, None] / torso
    arm.keep(ramp(to_wrist, *_WRIST) * (materials != SKIN))
    return np.where(materials == SKIN, lb.commonest(materials[materials != SKIN]), materials).astype(np.uint8)


def _hem(materials: Array, end: int | None, torso: float) -> Array | None:
    """[w]: its rows. None if the arm is all sleeve or all skin."""
    hem = gaussian_filter1d((materials != SKIN).sum(0, float), materials.shape[1] / 8, mode="wrap")
    if end is not None and hem.any():
        hem[:] = end
    return hem if _SHORTEST * torso < hem.min() and hem.max() < len(materials) - _SHORTEST * torso else None
