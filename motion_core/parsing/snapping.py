"""Moving the borders between labels onto the picture's own edges."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from ..common.arrays import Array
from ..common.imaging import Box, blur, from_nearest, size_of

_BINS = 24
_CHROMA_RANGE = 48  # Lab units on either side of grey that the bins cover


def colour_bins(colours: Array) -> Array:
    """uint8 RGB [H, W, 3] -> [H, W]: each pixel's cell in a Lab histogram."""
    lab = cv2.cvtColor(colours, cv2.COLOR_RGB2Lab).astype(np.int32)
    chroma = ((lab[..., 1:] - 128 + _CHROMA_RANGE) * _BINS // (2 * _CHROMA_RANGE)).clip(0, _BINS - 1)
    return np.asarray((lab[..., 0] * _BINS // 256 * _BINS + chroma[..., 0]) * _BINS + chroma[..., 1])


def colour_shares(bins: Array) -> Array:
    """A smoothed histogram of `colour_bins`, which sums to 1."""
    counts = np.bincount(bins.ravel(), minlength=_BINS**3).reshape(_BINS, _BINS, _BINS).astype(np.float32)
    return np.asarray(gaussian_filter(counts, (1.0, 0.6, 0.6), mode="nearest").ravel() / max(bins.size, 1))


def snapped(labels: Array, colours: Array, reach: float) -> Array:
    """Each pixel takes that one of the labels within about `reach` whose colours it shares best.

    The background takes the nearest label.
    """
    person, bins = labels > 0, colour_bins(colours)
    best, result = np.zeros(labels.shape, np.float32), labels.copy()
    for label in np.flatnonzero(np.bincount(labels[person])):
        window = Box.of_mask(labels == label).grown(round(3 * reach)).inside(size_of(labels)).slices
        own = labels[window] == label
        nearness = blur(own, reach)
        core = own & (nearness >= np.quantile(nearness[own], 0.3))
        likelihood = np.log(colour_shares(bins[window][core]) + 2e-5)[bins[window]]
        score = (nearness + own / 2) ** 2 * np.exp(0.9 * blur(likelihood, 0.12 * reach))
        wins = (score > best[window]) & person[window]
        best[window][wins], result[window][wins] = score[wins], label
    return from_nearest(result, person)
