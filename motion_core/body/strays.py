"""Patches that a garment's label or fit takes in, though they are something else."""

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.imaging import distance_to, grow, patches_of
from ..parsing.snapping import colour_shares
from .figure import TORSO, Figure

_RARE = 0.06  # of how common the garment's median pixel's colour is
_FAR = 2.5  # times the distance from the garment's median colour that most of it keeps within
# In torso lengths, or their squares.
_CORE = 0.03
_LARGEST, _DEEPEST = 0.05, 0.13


def strays(figure: Figure, region: Array, edge: Array, largest: float = _LARGEST) -> Array:
    """[H, W]: small patches of a colour that is rare in `region`, which reach `edge`.

    Such are background between an arm and the waist, a shoe under a hem, and the fingers or book of the other hand.
    """
    core = grow(region, -_CORE * TORSO)
    if not core.any():
        return core
    shares = colour_shares(figure.colour_bins[core])[figure.colour_bins]
    distances = abs(figure.colours.astype(np.int16) - np.median(figure.colours[core], 0).astype(np.int16)).max(2)
    is_far = distances > _FAR * np.quantile(distances[core], 0.75) + 20
    is_rare = shares < _RARE * np.median(shares[core])
    far, rare = (_small_patches(region & each, edge, largest) for each in (is_far, is_rare))
    return np.asarray(grow(far | rare, 2) & region)


def _small_patches(mask: Array, edge: Array, largest: float) -> Array:
    opened = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2)))  # an ink line is no patch
    patches, areas = patches_of(opened)
    chosen = (np.bincount(patches[edge], minlength=len(areas)) > 0) & (areas > 0) & (areas < largest * TORSO**2)
    chosen[patches[distance_to(edge) > _DEEPEST * TORSO]] = False  # a pleat's shadow or a belt goes further in
    return np.asarray(chosen[patches])
