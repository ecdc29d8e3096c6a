"""What is above and below a trouser hem on a leg's chart. Lengths are in the template's units."""

import numpy as np

from ..common.arrays import Array, ramp
from ..common.imaging import distance_to
from ..parsing.labels import Label, commonest
from .shoes import on_shoe
from .swatch import SHOE, SKIN, Swatch
from .trouser_hems import UNDERSIDE
from .trousers import TrouserHem

_NEAR = 0.25  # from the hem, within which the photo's labels are overruled
_TOPLINE = 0.165  # of a shoe, over the floor
_RAGGED = (0.04, 0.07)  # from the hem, within which the photo's own would double it


def keep_to_hem(leg: Swatch, hem: TrouserHem | None) -> None:
    """The photo's hem is seen aslant, so it has the shoe or the leg on some of the cloth, and cloth on those."""
    if not hem or hem.is_gathered:
        return
    past_cut, is_cloth = leg.surface[..., 1] - hem.cut, leg.materials == Label.TROUSERS
    kept = np.where(past_cut < 0, is_cloth | (past_cut < -_NEAR), ramp(past_cut, *_RAGGED))
    has_sock = is_cloth[past_cut > 0].sum() > 0.7 * (past_cut > 0).sum()  # which may share their label
    kept *= (past_cut < 0) | ~is_cloth | has_sock
    leg.owned *= kept
    leg.trust *= kept


def under_hem(foot: Swatch, materials: Array, hem: TrouserHem | None) -> Array:
    """A foot's `materials` [h, w], with an even top to its shoe. The photo's long hem would be a tab on that."""
    if not hem or not hem.reaches_shoe or SHOE not in materials:
        return materials
    foot.keep(ramp(distance_to(foot.materials == Label.TROUSERS), 2, 8))
    is_low = on_shoe(foot.surface)[1] < _TOPLINE
    return np.where((materials == Label.TROUSERS) & is_low, SHOE, materials).astype(np.uint8)


def hemmed_leg(leg: Swatch, materials: Array, hem: TrouserHem | None) -> Array:
    """A leg's `materials` [h, w], which change at the hem and nowhere near it."""
    if not hem or hem.is_gathered:
        return materials
    past_cut = leg.surface[..., 1] - hem.cut
    is_below = past_cut > _RAGGED[1]
    below = leg.materials[seen] if (seen := is_below & (leg.owned > 0)).any() else materials[is_below]
    under = commonest(below) if len(below) and not hem.reaches_shoe else Label.TROUSERS
    at_hem = np.where(past_cut < 0.8 * UNDERSIDE, Label.TROUSERS, under)
    # One leg's hem may be higher in the photo, which would leave a bare band above the one that both are given.
    is_near = ((past_cut > -_NEAR / 2) | (materials == SKIN)) & (past_cut < _NEAR)
    return np.asarray(np.where(is_near, at_hem, materials), np.uint8)
