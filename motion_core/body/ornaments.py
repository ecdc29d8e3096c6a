"""Horns, buns and flowers, which the parser takes for hair. Masks are [H, W]."""

import numpy as np
from scipy.ndimage import binary_fill_holes

from ..common.arrays import Array, length, unit
from ..common.imaging import at, blur, grow, places_of, touching
from ..parsing.labels import Label
from ..pose.estimators import face
from .figure import TORSO, Figure, area_of
from .relabelling import coloured_like, off_hue, without_specks

_PERCHED = 0.3  # of a face's width from its middle: a hat reaches further on both sides
_FRONTAL = 0.3  # the sine of a head's turn, below which its two sides can be compared
# In torso lengths.
_LOPSIDED, _ROOT = 0.01, 0.045  # beyond the other side's outline; and how far a bun goes on inside that
_TRIMMING = 0.09  # from a perched hat, within which the parser takes it for hair
_THINNEST_BUN, _TALLEST_BUN = 0.035, 0.36  # half its width, and its height; a taller crescent is hair that is turned


def ornaments_in(figure: Figure, hair: Array, ear_level: float) -> Array:
    """What stands out from the round mass of the head, above the ears."""
    if figure.face is None:
        return np.zeros_like(hair)
    radius = 0.42 * float(length(figure.face[face.CHIN] - figure.face[face.FOREHEAD]))
    solid = binary_fill_holes(figure.person)  # a pinhole in the matte would leave no room for a skull
    jutting = hair & ~grow(grow(solid, -radius), radius + 1.5) & (figure.below_hips < ear_level)
    jutting &= grow(grow(jutting, -0.022 * TORSO), 0.06 * TORSO)
    skull = grow(grow(solid, -1.4 * radius), 1.4 * radius + 1.5)
    roots = hair & ~skull & grow(jutting, 0.08 * TORSO) & (figure.below_hips < ear_level)
    return np.asarray(roots | _side_bun(figure, hair) | _with_unlike_hair(figure, hair, jutting, ear_level))


def is_perched(figure: Figure, hat: Array) -> bool:
    """Whether a hat sits on one side of the crown, and covers little of it."""
    if figure.face is None or not hat.any():
        return False
    left, right = figure.face[[face.LEFT_EAR, face.RIGHT_EAR], :2]
    across = (places_of(hat) - (left + right) / 2) @ (left - right) / length(left - right) ** 2
    return bool(min(across.max(), -across.min()) < _PERCHED)


def fascinator(figure: Figure, hat: Array, hair: Array) -> Array:
    """A perched `hat`, with its trimming that the parser takes for hair or clothes."""
    assert figure.face is not None
    above = figure.person & (figure.below_hips < at(figure.below_hips, figure.face[face.NOSE_TIP]))
    rest = hair & ~grow(hat, _TRIMMING * TORSO)
    unlike = (
        ~hair & ~figure.showing(Label.FACE)
        | hair & ~rest & (blur(~coloured_like(figure, rest, hat), 1.5) > 0.6) & rest.any()
    )
    return touching(hat | unlike & above, hat)


def _with_unlike_hair(figure: Figure, hair: Array, jutting: Array, ear_level: float) -> Array:
    """`jutting`, and what goes on from there or has another hue, if it is unlike the rest of the `hair`."""
    if not (rest := hair & ~grow(jutting, 0.05 * TORSO)).any():
        return jutting
    above = hair & (figure.below_hips < ear_level)
    seeds = jutting | grow(above & (blur(off_hue(figure, rest, 0.32), 0.015 * TORSO) > 0.45), -0.015 * TORSO)
    rest &= ~grow(seeds, 0.1 * TORSO)
    if not seeds.any() or not rest.any():
        return jutting
    unlike = blur(coloured_like(figure, seeds, rest), 0.015 * TORSO) > 0.4
    found = without_specks(touching(above & unlike & grow(seeds, 0.15 * TORSO), seeds))
    return jutting | found & (area_of(found & ~jutting) < 0.3 * area_of(hair))  # more than that is hair in other light


def _side_bun(figure: Figure, hair: Array) -> Array:
    """What one side of the head has beyond the other's outline, if it ends above the chin."""
    assert figure.face is not None
    left, right, chin = figure.face[[face.LEFT_EAR, face.RIGHT_EAR, face.CHIN]]
    across = unit(left - right)
    if abs(across[2]) > _FRONTAL:
        return np.zeros_like(hair)
    aside = (figure.places - (left + right)[:2] / 2) @ across[:2]
    mirrored = at(figure.person, figure.places - 2 * aside[..., None] * across[:2])
    beyond = hair & ~grow(mirrored, _LOPSIDED * TORSO)
    falling = touching(beyond, figure.below_hips > at(figure.below_hips, chin))
    bun = touching(beyond & ~falling, grow(beyond, -_THINNEST_BUN * TORSO))
    return np.asarray(grow(bun, _ROOT * TORSO) & hair & (bun.any(1).sum() < _TALLEST_BUN * TORSO))
