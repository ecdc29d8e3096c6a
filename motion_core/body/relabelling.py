"""Overruling the parser where its labels contradict the pose or the picture's colours."""

import cv2
import numpy as np

from ..common.arrays import Array, greatest, length, unit
from ..common.imaging import (
    at,
    between_ends,
    blur,
    from_nearest,
    grow,
    hull_of,
    patches_of,
    places_of,
    touching,
    wrapped_blur,
)
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..parsing.snapping import colour_shares
from ..pose import skeleton as sk
from .figure import TORSO, Figure, area_of
from .swatch import CLOTH

SMALLEST = 0.012
"""In square torso lengths. A smaller patch of a label is the parser's mistake."""

_RARE = 0.12  # of how common the median pixel's colour is
_BLACK = 24  # added before the logarithm
_TROUSER_LEG = 0.6  # torso lengths for which the background shows between two of them
_BY_CLOTHES, _BELT_EDGE = 0.04 * TORSO, 0.025 * TORSO
_BESIDE_FACE = 0.3  # torso lengths from the ears
_SAME_SKIN, _SAME_CLOTH = 25, 35  # levels of 255
_HAIR_CONTRAST = 50  # levels of 255 between hair and clothes
_MOST_THIN = 1.3  # times the area of the hair; more is cloth of its colour
_STREAKS, _UPRIGHT = 0.1, 1.15  # in log colour a pixel; and against the change down them
_OTHER_CLOTH = 60  # levels of 255
_HAIR_ODDS = 3  # how much commoner in hair than in the clothes a colour is, where hair lies on them


def plausible(figure: Figure, creature_head: Array) -> Array:
    """[H, W]: a label that cannot be where it is gives way to its neighbours."""
    labels = figure.labels.copy()
    labels[creature_head] = Label.HAIR
    _mend_legs(figure, labels)
    _mend_halves(figure, labels)
    _mend_carried(figure, labels)
    _mend_bodice(figure, labels)
    _mend_opening(figure, labels)
    _mend_belt(figure, labels)
    _mend_sandals(figure, labels)
    _mend_ankles(figure, labels)
    _mend_insteps(figure, labels)
    _mend_hat(figure, labels)
    _mend_neck(figure, labels)
    _mend_locks(figure, labels)
    return from_nearest(labels, figure.person & ~_misplaced_shoes(figure, labels))


def without_specks(mask: Array) -> Array:
    patches, areas = patches_of(mask)
    return np.asarray(areas[patches] > SMALLEST * TORSO**2)


def coloured_like(figure: Figure, sample: Array, others: Array, odds: float = 1) -> Array:
    """[H, W] bool: the colours that are common in the pixels `sample`, and `odds` times as common as in `others`."""
    in_sample, in_others = (colour_shares(figure.colour_bins[each])[figure.colour_bins] for each in (sample, others))
    usual = np.median(in_sample[sample]) if sample.any() else 0
    return np.asarray(in_sample > np.maximum(odds * in_others, _RARE * usual))


def colour_step(figure: Figure, first: Array, second: Array) -> float:
    """Between the usual colours of two masks, in levels of 255."""
    return float(abs(np.median(figure.colours[first], 0) - np.median(figure.colours[second], 0)).max())


def off_hue(figure: Figure, sample: Array, margin: float = 0.16) -> Array:
    """[H, W] bool: no light or shade would give the colour of the pixels `sample` that hue, within `margin` in log."""
    log = np.log(blur(figure.colours, 1) + _BLACK)
    hues = -np.diff(log, axis=2)
    usual = np.median(hues[sample], 0)
    along = (hues @ unit(usual)).clip(-0.05, 2 * length(usual) + 0.1)
    return np.asarray(length(hues - along[..., None] * unit(usual)) > margin)


def _mend_legs(figure: Figure, labels: Array) -> None:
    """Trousers are taken for a bag, and a leg in a slit for an arm."""
    legs, trousers = (np.any([figure.around(side.leg, reach) for side in sk.SIDES], 0) for reach in (0.08, 0.3))
    (patches, areas), worn = patches_of(figure.showing(Label.BAG)), figure.showing(Label.TROUSERS)
    for patch in (patches == index for index in np.flatnonzero(areas)):
        # A bag that is held before the legs stands out beside them, or has trousers of another colour below it.
        is_within = area_of(patch & legs) > 0.3 * area_of(legs) and area_of(patch & ~trousers) < 0.05 * area_of(patch)
        if is_within and (area_of(worn) < area_of(patch) / 2 or colour_step(figure, patch, worn) < _SAME_CLOTH):
            labels[patch] = Label.TROUSERS
    within_reach = np.any([figure.around(side.arm, 0.4) for side in sk.SIDES], 0)
    for side, leg in zip(sk.SIDES, lb.LEGS, strict=True):
        labels[lb.select(labels, lb.ARMS) & ~within_reach & figure.around(side.leg, 0.25)] = leg


def _mend_sandals(figure: Figure, labels: Array) -> None:
    """A foot in a sandal is taken for the sandal."""
    skin = figure.showing(*lb.SKIN)
    for shoe, leg in zip(lb.SHOES, lb.LEGS, strict=True):
        if area_of(skin) > SMALLEST and (grow(figure.showing(shoe), 3) & skin).any():
            shares = colour_shares(figure.colour_bins[skin])[figure.colour_bins]
            bare = figure.showing(shoe) & (blur(shares > 0.35 * np.median(shares[skin]), 1) > 0.5)
            labels[bare & (area_of(bare) < 0.65 * area_of(figure.showing(shoe)))] = leg  # or it is a tan shoe


def _mend_ankles(figure: Figure, labels: Array) -> None:
    """Bare ankles are taken for the trousers above them."""
    skin, trousers = figure.showing(*lb.SKIN), figure.showing(Label.TROUSERS)
    ankles = [figure.around([side.ankle] * 2, 0.3) for side in sk.SIDES]
    cloth = trousers & ~ankles[0] & ~ankles[1]
    if min(area_of(skin), area_of(cloth)) > SMALLEST:
        bare = trousers & (blur(coloured_like(figure, skin, cloth, 2), 0.015 * TORSO) > 0.5)
        for ankle, leg in zip(ankles, lb.LEGS, strict=True):
            labels[bare & ankle & (area_of(bare & ankle) > SMALLEST / 2)] = leg


def _mend_insteps(figure: Figure, labels: Array) -> None:
    """A bare ankle goes on into a low shoe for as long as its colour does."""
    for shoe_label, leg in zip(lb.SHOES, lb.LEGS, strict=True):
        shoe = (labels == shoe_label) & figure.person
        ankle = lb.select(labels, lb.LEGS) & figure.person & grow(shoe, 0.1 * TORSO)
        if area_of(ankle) > SMALLEST / 2:
            colours = blur(figure.colours, 1)
            to_skin, to_shoe = (abs(colours - np.median(colours[each], 0)).max(2) for each in (ankle, shoe))
            is_like = to_skin < np.maximum(_SAME_SKIN, 0.45 * to_shoe)
            instep = touching(shoe & is_like, grow(ankle, 2))
            labels[instep & (area_of(instep) < 0.4 * area_of(shoe))] = leg


def _mend_hat(figure: Figure, labels: Array) -> None:
    """Without a brim, and with no hair beside it, a hat is as good as hair, and drawn hair is often taken for one."""
    hat, ears = figure.showing(Label.HAT), length(np.subtract(*figure.keypoints[[sk.L_EAR, sk.R_EAR]]))
    if area_of(figure.showing(Label.HAIR)) < 0.15 * area_of(hat) and hat.any(0).sum() < 1.7 * ears:
        labels[hat] = Label.HAIR


def _mend_locks(figure: Figure, labels: Array) -> None:
    """Pale hair beside the face is taken for a collar."""
    hair, top = ((labels == each) & figure.person for each in (Label.HAIR, Label.UPPER_CLOTHES))
    if figure.face is None or area_of(hair) < SMALLEST:
        return
    beside = top & (figure.below_hips < at(figure.below_hips, figure.face).max())
    beside &= figure.around([sk.L_EAR, sk.R_EAR], _BESIDE_FACE)
    locks = touching(beside & (blur(coloured_like(figure, hair, top), 0.015 * TORSO) > 0.4), grow(hair, 2))
    labels[locks & (area_of(locks) > SMALLEST)] = Label.HAIR


def thin_locks(figure: Figure) -> Array:
    """[H, W] bool: hair that is taken for the clothes that show through it."""
    hair, clothes = figure.showing(Label.HAIR), figure.showing(*CLOTH)
    lying = hair & grow(clothes, 3) & (figure.below_hips > at(figure.below_hips, figure.keypoints[sk.NOSE]))
    if area_of(lying) < 0.1 * SMALLEST:
        return np.zeros_like(hair)
    is_like = blur(coloured_like(figure, hair, clothes, _HAIR_ODDS), 0.025 * TORSO) > 0.35
    # The thinnest only darken or lighten the cloth.
    grey = figure.colours.mean(2)
    of_hair, of_clothes = grey[hair].mean(), grey[clothes].mean()
    if abs(of_hair - of_clothes) > _HAIR_CONTRAST and area_of(is_like & clothes) > 2 * SMALLEST:
        veiled = blur((grey - of_clothes) / (of_hair - of_clothes) * clothes, 0.05 * TORSO) > 0.35
        is_like |= veiled & grow(touching(is_like & clothes, grow(lying, 2)), 0.25 * TORSO)
    below = np.maximum.accumulate(grow(lying, 0.05 * TORSO), 0) & (figure.below_hips < -0.3)
    locks = touching(is_like & clothes & below, grow(lying, 2))
    is_hair = area_of(locks) < 2 * SMALLEST or _is_streaked(figure, locks)
    return np.asarray(locks & (is_hair and area_of(locks) < _MOST_THIN * area_of(hair)))


def _is_streaked(figure: Figure, mask: Array) -> bool:
    """Clothes show through hair in upright streaks. Without those, it is cloth of the hair's colour."""
    log = np.log(blur(figure.colours[..., 1], 0.7) + _BLACK)
    down, across = (abs(each[mask]).mean() for each in np.gradient(log))
    return bool(across > max(_STREAKS, _UPRIGHT * down))


def _mend_halves(figure: Figure, labels: Array) -> None:
    """A denim jacket is taken for trousers, and a jumpsuit for a dress."""
    below, lower = figure.below_hips, lb.select(labels, (Label.TROUSERS, Label.SKIRT)) & figure.person
    on_chest = lower & (below < 0.7 * at(below, figure.keypoints[sk.NECK]))
    is_jacket = area_of(on_chest) > 4 * SMALLEST
    arms = np.any([figure.around(side.arm, 0.14) for side in sk.SIDES], 0)
    labels[touching(lower & ((below < -0.15) | arms), on_chest) if is_jacket else on_chest] = Label.UPPER_CLOTHES

    dress = figure.showing(Label.DRESS, Label.SKIRT)
    gap = between_ends(dress) & ~figure.person & ~grow(arms, 0.2 * TORSO) & (below > 0.3)
    if gap.any(1).sum() > _TROUSER_LEG * TORSO:
        labels[dress & (below > -0.2)] = Label.TROUSERS


def _mend_carried(figure: Figure, labels: Array) -> None:
    """A jacket that hangs over a bag is taken for the top, which would then be a coat."""
    top, bag = ((labels == each) & figure.person for each in (Label.UPPER_CLOTHES, Label.BAG))
    worn = touching(top, figure.below_hips < 0)
    carried = touching(top & ~worn, grow(bag, 2))
    if worn.any() and carried.any() and colour_step(figure, worn, carried) > _OTHER_CLOTH:
        labels[carried] = Label.BAG


def _mend_bodice(figure: Figure, labels: Array) -> None:
    """One cloth is taken for a top in some places and for a dress in others, whose borders would become hems."""
    above_waist = figure.person & (figure.below_hips < -0.3)
    top, dress = ((labels == each) & above_waist for each in (Label.UPPER_CLOTHES, Label.DRESS))
    if not (border := top & grow(dress, 1)).any():
        return
    edges = cv2.morphologyEx(figure.colours, cv2.MORPH_GRADIENT, np.ones((5, 5)))
    if np.median(greatest(edges[border])) < _SAME_CLOTH:
        labels[top | dress] = lb.commonest(labels[top | dress])


def _mend_belt(figure: Figure, labels: Array) -> None:
    """A belt is taken to be wider than it is. Its edges go back to the clothes whose colour they have."""
    belt, clothes = (lb.select(labels, each) & figure.person for each in ((Label.BELT,), CLOTH))
    if not (core := grow(belt, -_BELT_EDGE)).any() or not (near := clothes & grow(belt, 3 * _BELT_EDGE)).any():
        return
    to_belt = length(figure.colours - np.median(figure.colours[core], 0))
    to_clothes = length(figure.colours - from_nearest(blur(figure.colours, 1), near & ~grow(belt, 2)).astype(float))
    edge = belt & (wrapped_blur(belt & (to_belt < to_clothes), 2 * _BELT_EDGE, 1) < 0.4)
    labels[edge] = from_nearest(labels, near)[edge]


def _mend_opening(figure: Figure, labels: Array) -> None:
    """Trousers and a bag are taken for the coat that stands open round them."""
    top, trousers = ((labels == each) & figure.person for each in (Label.UPPER_CLOTHES, Label.TROUSERS))
    coat = top & (figure.below_hips > 0.3)
    if min(area_of(coat), area_of(trousers)) < 8 * SMALLEST:
        return
    is_like = blur(coloured_like(figure, trousers, coat, 4), 1) > 0.5
    trousers |= top & is_like & (abs(figure.below_hips) < 0.4)
    labels[trousers] = Label.TROUSERS
    opening = grow(hull_of(places_of(trousers), figure.size), 0.05 * TORSO)
    others = (
        (top | (labels == Label.BAG)) & opening & ~trousers & (blur(coloured_like(figure, coat, trousers), 2) < 0.3)
    )
    others &= figure.below_hips > figure.below_hips[trousers].min()
    core = grow(others, -0.06 * TORSO)
    # The hem of something that is worn under the coat goes on above.
    if core.any() and area_of(touching(top & coloured_like(figure, core, coat), core)) < 1.5 * area_of(others):
        others &= grow(core, 0.09 * TORSO)
        is_bag = others & ~off_hue(figure, core)
        labels[others], labels[blur(is_bag, 0.015 * TORSO) > 0.55] = Label.TROUSERS, Label.BAG


def _misplaced_shoes(figure: Figure, labels: Array) -> Array:
    feet = np.any([figure.around([side.knee, side.ankle, side.toe], 0.4) for side in sk.SIDES], 0)
    return np.asarray(lb.select(labels, lb.SHOES) & ~feet)


def _mend_neck(figure: Figure, labels: Array) -> None:
    """A collar or a strap is taken for the neck that it lies on. It gets the label of the nearest clothes."""
    skin, clothes = (lb.select(labels, each) & figure.person for each in ((Label.FACE,), CLOTH))
    if area_of(skin) > SMALLEST and clothes.any():
        below_face = figure.below_hips > at(figure.below_hips, figure.keypoints[sk.NOSE]) + 0.15
        cloth = skin & below_face & grow(grow(off_hue(figure, skin) & skin, -1), 3)
        cloth = touching(cloth, grow(clothes, _BY_CLOTHES))  # or it is a shadow on the throat
        labels[cloth] = from_nearest(labels, clothes)[cloth]
