"""Patches that a garment's label or fit takes in, though they are something else."""

import cv2
import numpy as np

from ..common.arrays import Array, length
from ..common.imaging import distance_to, grow, patches_of
from ..parsing.snapping import colour_shares
from .figure import TORSO, Figure

_RARE = 0.06  # of how common the garment's median pixel's colour is
_FAR = 4.2  # spreads of the garment's own colours
_LEAST_SPREAD = 6  # levels of 255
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
    is_far = _spreads_from(figure.colours[core], figure.colours, region) > _FAR
    is_rare = shares < _RARE * np.median(shares[core])
    far, rare = (small_patches(region & each, edge, largest) for each in (is_far, is_rare))
    return np.asarray(grow(far | rare, 2) & region)


def _spreads_from(sample: Array, colours: Array, wanted: Array) -> Array:
    """[H, W]: the Mahalanobis distance of the `wanted` pixels from the colours `sample` [N, 3], less its outliers."""
    middle = np.median(sample, 0)
    offsets = sample - middle
    usual = offsets[length(offsets) <= np.quantile(length(offsets), 0.92)]
    whitening = np.linalg.cholesky(np.linalg.inv(usual.T @ usual / len(usual) + _LEAST_SPREAD**2 * np.eye(3)))
    distances = np.zeros(wanted.shape, np.float32)
    distances[wanted] = length((colours[wanted] - middle) @ whitening)
    return distances


def small_patches(mask: Array, edge: Array, largest: float) -> Array:
    """Those of `mask` [H, W] that reach `edge`, stay near it, and are under `largest` square torso lengths."""
    opened = cv2.morphologyEx(mask.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2)))  # an ink line is no patch
    patches, areas = patches_of(opened)
    chosen = (np.bincount(patches[edge], minlength=len(areas)) > 0) & (areas > 0) & (areas < largest * TORSO**2)
    chosen[patches[distance_to(edge) > _DEEPEST * TORSO]] = False  # a pleat's shadow or a belt goes further in
    return np.asarray(chosen[patches])
