"""Gloves, for which the parser has no label. Masks are [H, W]."""

import numpy as np

from ..common.arrays import Array, greatest, length
from ..common.imaging import blur, grow, touching
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose import skeleton as sk
from ..rendering.raster import FAR
from . import bones
from .figure import TORSO, area_of
from .mannequin import Mannequin
from .relabelling import off_hue

_BARE = 0.3  # the share of a hand that shows skin, from which it has no glove
_TONES = (0.1, 0.5)  # quantiles of a hand's brightness, at which a glove's colour is looked for
_SAME_COLOUR, _CONTRAST = 42, 55  # levels of 255: within a glove, and from what is round it
_FREE = 0.25  # the share of its edge that is against the background; with less, it may be a pocket's shadow
# In torso lengths, or their squares.
_AREAS = (0.008, 0.09)
_MISFIT, _REACH = 0.05, 0.42  # from the fitted hand, and from its knuckles


def glove_colour(body: Mannequin) -> Array | None:
    """[3], if one hand shows a glove and neither is bare."""
    figure, face = body.figure, body.figure.showing(Label.FACE)
    if figure.ink or body.garments.creature_head.any() or not face.any():
        return None
    is_skin = figure.showing(*lb.SKIN) & ~off_hue(figure, face)
    hands = [(body.depths(part)[0] < FAR) & figure.person & figure.in_picture for part in bones.HANDS]
    if any(area_of(hand & is_skin) > _BARE * area_of(hand) for hand in hands):
        return None
    forearms = np.any([figure.around(side.arm[1:], _MISFIT) for side in sk.SIDES], 0) & figure.person
    if area_of(forearms & is_skin) > _BARE * area_of(forearms):  # its hands are in pockets or behind it
        return None
    gloves = np.any([_glove(body, side, hand & ~is_skin) for side, hand in zip(bones.SIDES, hands, strict=True)], 0)
    return np.asarray(np.median(figure.colours[gloves], 0)) if gloves.any() else None


def _glove(body: Mannequin, side: bones.Side, hand: Array) -> Array:
    """A patch of one colour that has the size of a hand and ends there. A sleeve or a bag goes on."""
    if area_of(hand) <= _AREAS[0]:
        return np.zeros_like(hand)
    figure, colours = body.figure, blur(body.figure.colours, 1)
    near = grow(hand, _MISFIT * TORSO) & figure.person
    ranked = colours[near][colours[near].sum(1).argsort()]
    for tone in _TONES:
        colour = ranked[round(tone * len(ranked))]
        differences = greatest(abs(colours - colour))
        patch = touching((differences < _SAME_COLOUR) & figure.person, hand)
        if not _AREAS[0] < area_of(patch) < _AREAS[1]:
            continue
        reach = length(figure.places[patch] - body.fit.posture.joints[side.knuckle, :2]).max() / TORSO
        edge = grow(patch, 6) & ~grow(patch, 3)
        is_distinct = (edge & figure.person).any() and np.quantile(differences[edge & figure.person], 0.2) > _CONTRAST
        if reach < _REACH and is_distinct and (~figure.person[edge]).mean() > _FREE:
            return patch
    return np.zeros_like(hand)
