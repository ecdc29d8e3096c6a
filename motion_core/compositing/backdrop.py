"""What a person leaves on a plain backdrop beyond their matte: a cast shadow, a wisp of hair or cape."""

import cv2
import numpy as np

from ..arrays import Array
from ..imaging import blur, grow, resize, shrink, size_of

_TOLERANCE = 3.0  # 8-bit levels


def _row_means(values: Array, weight: Array) -> Array:
    return np.asarray((values * weight[..., None]).sum(1, keepdims=True) / (weight.sum(1)[:, None, None] + 1e-6))


def _backdrop_model(picture: Array, known: Array) -> Array:
    """A colour for each row, as a wall meets a floor, under light that varies slowly. Dark outliers do not count."""
    y, x = np.indices(known.shape) / max(known.shape)
    terms = np.dstack([x, x * x, x * y, x * x * y, x * y * y])
    weight = known.astype(np.float32)
    for _ in range(8):
        centred = terms - _row_means(terms, weight)
        root = np.sqrt(weight).reshape(-1, 1)
        light = terms @ np.linalg.lstsq(centred.reshape(-1, 5) * root, picture.reshape(-1, 3) * root, rcond=None)[0]
        model = _row_means(picture - light, weight) + light
        error = picture - model
        weight = known / (1 + (abs(error).max(2) / np.where(error.mean(2) < 0, 1, 3)) ** 2)
    return np.asarray(model)


def with_leftovers(picture: Array, hole: Array) -> Array:
    """`hole` and those leftovers; unchanged unless most of the background is plain."""
    small = shrink(picture, 200).astype(np.float32)
    covered = resize(hole.astype(np.float32), size_of(small)) > 0
    if covered.mean() > 0.7 or not covered.any():
        return hole
    error = abs(small - _backdrop_model(small, ~covered)).max(2)
    if np.quantile(error[~covered], 0.45) > _TOLERANCE:
        return hole
    edges = abs(small - blur(small, 1.0)).max(2) * ~grow(covered, 3)
    patches = cv2.connectedComponents(((error > _TOLERANCE) & ~covered).astype(np.uint8))[1]
    extra = np.zeros_like(covered)
    for patch in (patches == index for index in np.unique(patches[grow(covered, 1.5)]) if index):
        is_shadow = np.quantile(edges[patch], 0.97) < 2.5 and patch.sum() < 2 * covered.sum()
        is_wisp = patch.sum() < 0.08 * covered.sum() and grow(covered, 16)[patch].all()
        extra |= grow(patch, 5) if is_shadow and patch.sum() > 30 else grow(patch, 1) & is_wisp
    return np.asarray(hole | (resize(extra.astype(np.float32), size_of(hole)) > 0.3))
