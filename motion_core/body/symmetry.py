"""Lending what the photo shows of one side to the other: a far cheek, or the inside of a shoe."""

from dataclasses import replace

import numpy as np

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import distance_to, from_nearest
from ..parsing.labels import Label
from .bones import FEET, SIDES, Part
from .cheeks import clear_the_nose, even_out, smooth_over
from .footwear import has_straps
from .swatch import SKIN, Swatch

_STRAPS, _BUST = (0.06, 0.12), (-0.6, -0.68)  # on the template: distances from the middle, and heights
_WAIST, _PANEL = -0.35, 0.2  # its height; and how far above its hem a jacket is drawn aside
_PUSHED_UP, _UNDER_HEM, _LEAST_BARED = 0.12, 0.07, 0.012  # torso lengths; the last is squared
_HALF_HIDDEN = 0.7  # of what the photo shows of the other foot
_TURNED = 0.2  # by which one shoulder faces the camera more than the other


def lend_to_twins(swatches: list[Swatch], torso: float) -> None:
    """The charts of the head and the feet are symmetric, and a shoe's two sides are nearly alike."""
    head, (left, right) = swatches[Part.HEAD], (swatches[foot] for foot in FEET)
    even_out(head, torso)
    worse, better = sorted((left, right), key=lambda foot: foot.trust.sum())
    if worse.trust.sum() < _HALF_HIDDEN * better.trust.sum():  # a scrap of its own would not line up with the loan
        worse.trust, worse.owned = 0 * worse.trust, 0 * worse.owned
    if has_straps(better):  # nor would two sets of straps
        worse.trust = 0 * worse.trust
    for borrower, lender in ((left, right), (right, left), (left, left), (right, right)):
        _lend(borrower, lender, 1)
    # A parting makes the hairline differ.
    is_hair = (head.materials == Label.HAIR) & (head.owned > 0.5) & (head.scalp > -0.05)
    own_trust = head.trust
    _lend(head, head, ~is_hair | is_hair[:, ::-1])
    smooth_over(head, np.where(own_trust < 0.05, own_trust[:, ::-1], own_trust), torso)
    clear_the_nose(head, torso)
    _mirror_straps(swatches[Part.TRUNK])
    for side in SIDES:
        if not swatches[side.hand_part].trust.any():
            _let_down(swatches[Part.TRUNK], side.sign, torso)
    for swatch in swatches[len(Part) :]:
        if swatch.default == Label.BAG:
            _lend_to_back(swatch)
    # A chest is not symmetric, so it borrows only for the side of a turned body that is turned away.
    for swatch in swatches:
        if swatch.name in (Part.TRUNK, "collar"):
            is_far = ramp(swatch.facing[:, ::-1] - swatch.facing, 0.25, 0.5) * ramp(swatch.facing, 0.65, 0.45)
            is_alike = from_nearest(swatch.materials, swatch.trust > 0.3) == swatch.materials[:, ::-1]
            _lend(swatch, swatch, is_far * is_alike)  # a jacket may be pushed up on one side


def _lend_to_back(shell: Swatch) -> None:
    """A bag is much the same from behind."""
    colours, trust = (np.roll(each, each.shape[1] // 2, 1) for each in (shell.colours, shell.trust))
    shell.take(replace(shell, colours=colours, trust=trust))


def _mirror_straps(trunk: Swatch) -> None:
    """On a turned body, the far strap is seen edge on and lies beside its place."""
    x, y, z = np.moveaxis(trunk.surface, -1, 0)
    shoulders = ramp(abs(x), *_STRAPS) * ramp(y, *_BUST) * (z < 0)
    is_bare = (shoulders * trunk.trust * (trunk.materials == SKIN)).sum() > 0.3 * (shoulders * trunk.trust).sum()
    turn = np.average((trunk.facing - trunk.facing[:, ::-1]) * np.sign(x), weights=shoulders + 1e-9)
    if is_bare and abs(turn) > _TURNED:
        far = shoulders * (x * turn < 0)
        trunk.owned, trunk.trust = (np.asarray(each * (1 - far), np.float32) for each in (trunk.owned, trunk.trust))
        trunk.take(trunk.mirrored(), far)


def _let_down(trunk: Swatch, sign: int, torso: float) -> None:
    """A hand in a pocket pushes a jacket up. Once the hand is out, that side hangs as the other does."""
    x, y, _ = np.moveaxis(trunk.surface, -1, 0)
    is_top, seen = trunk.materials == Label.UPPER_CLOTHES, trunk.trust > 0.3
    bared = (sign * x > 0) & (y > _WAIST) & seen & ~is_top & (seen & is_top)[:, ::-1]
    if (heights := bared.sum(0)).max() < _PUSHED_UP * torso or heights.sum() < _LEAST_BARED * torso**2:
        return
    top = np.quantile(y[bared], 0.05)
    share = (sign * x > 0) * ramp(y, top - _PANEL, top - _PANEL / 2)
    share *= ramp(distance_to((is_top | is_top[:, ::-1]) & seen[:, ::-1]), _UNDER_HEM * torso, 0)
    other = trunk.mirrored()
    trunk.colours = lerp(trunk.colours, other.colours, share[..., None]).astype(np.float32)
    trunk.materials = np.where(share > 0.5, other.materials, trunk.materials)
    trunk.trust = lerp(trunk.trust, other.trust, share).astype(np.float32)
    trunk.owned = (trunk.owned * (1 - share)).astype(np.float32)


def _lend(borrower: Swatch, lender: Swatch, wanted: Array | float) -> None:
    # Not where its own view is about as good, or a feature would show twice.
    borrower.take(lender.mirrored(), wanted * ramp(lender.trust[:, ::-1] - borrower.trust, 0.2, 0.6))
