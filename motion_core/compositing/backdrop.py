"""Plain studio backdrops, on which a person leaves more than their matte: a cast shadow, a wisp of hair or cape."""

import cv2
import numpy as np
from scipy.ndimage import median_filter

from ..common.arrays import Array, lerp, ramp, to_bytes
from ..common.imaging import blur, grow, resize, shrink, size_of, spread

_TOLERANCE = 3.0  # 8-bit levels
_GRAIN = (0.15, 0.5)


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
        # The median keeps a floor's edge, and drops the rows in which little but a leftover is seen.
        model = (
            median_filter(_row_means(picture - light, weight), (len(picture) // 5 * 2 + 1, 1, 1), mode="nearest")
            + light
        )
        error = picture - model
        weight = known / (1 + (abs(error).max(2) / np.where(error.mean(2) < 0, 1, 3)) ** 2)
    return np.asarray(model)


def plain_backdrop(picture: Array, hole: Array) -> Array | None:
    """A small picture of the backdrop alone, if most of the background is plain."""
    small = shrink(picture, 200).astype(np.float32)
    covered = resize(hole.astype(np.float32), size_of(small)) > 0
    if covered.mean() > 0.7 or not covered.any():
        return None
    model = _backdrop_model(small, ~covered).astype(np.float32)
    return model if np.quantile(abs(small - model).max(2)[~covered], 0.45) <= _TOLERANCE else None


def relit(filled: Array, hole: Array, backdrop: Array) -> Array:
    """Give a filled hole the backdrop's even light, wherever its edge is backdrop; patches leave blotches and lines."""
    small = resize(filled, size_of(backdrop)).astype(np.float32)
    covered = resize(hole.astype(np.float32), size_of(backdrop)) > 0
    offset = small - backdrop
    even = backdrop + spread(offset, ~covered)
    is_backdrop = (abs(offset).max(2) < 6 * _TOLERANCE) & (abs(small - blur(small, 1.0)).max(2) < _TOLERANCE)
    trust = ramp(spread(np.dstack([is_backdrop] * 3), ~covered & grow(covered, 4)), 0.6, 0.9)
    share, smooth, change = (resize(blur(each, 0.7), size_of(filled)) for each in (trust, even, trust * (even - small)))
    return to_bytes(lerp(filled + change, smooth, share * (1 - _is_grainy(filled, hole))))


def _is_grainy(picture: Array, hole: Array) -> Array:
    """0–1. On a backdrop without grain, what a patch has of fine detail is the steps of its compression."""
    return ramp(float(np.median(abs(picture[..., 1] - blur(picture[..., 1], 1.5))[~hole])), *_GRAIN)


def with_leftovers(picture: Array, hole: Array, backdrop: Array) -> Array:
    """`hole` and those leftovers."""
    small = resize(picture, size_of(backdrop)).astype(np.float32)
    covered, error = resize(hole.astype(np.float32), size_of(small)) > 0, abs(small - backdrop).max(2)
    edges = abs(small - blur(small, 1.0)).max(2) * ~grow(covered, 3)
    patches = cv2.connectedComponents(((error > _TOLERANCE) & ~covered).astype(np.uint8))[1]
    extra = np.zeros_like(covered)
    for patch in (patches == index for index in np.unique(patches[grow(covered, 1.5)]) if index):
        is_shadow = np.quantile(edges[patch], 0.97) < 2.5 and patch.sum() < 2 * covered.sum()
        is_wisp = patch.sum() < 0.08 * covered.sum() and grow(covered, 16)[patch].all()
        extra |= grow(patch, 5) if is_shadow and patch.sum() > 30 else grow(patch, 1) & is_wisp
    return np.asarray(hole | (resize(extra.astype(np.float32), size_of(hole)) > 0.3))
