"""A skirt's back is made as its front is, with the same folds, fading and hem. Detail is in log colour."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_opening

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import blur, distance_to, wrapped_blur
from ..pose.signals import interpolate
from .piece import Piece

_SQUARE = (0.35, 0.72)  # how squarely plain and patterned cloth must face the camera to be copied
_DEEPEST = 30  # 8-bit levels; more is a cast shadow or a glare
_BROAD, _PLEATED = 0.45, (1.6, 0.45)  # times that: for broad folds, and for the shade and the light of a pleat
_STRONGEST = (0.3, 2)  # and the same for fine detail, among pockets and below them
_MOST_ROWS = 0.75  # the share of the rows in which all that is mirrored is seen
_CALMING = 0.75  # the share of its folds that a pattern does without
# In torso lengths.
_LIGHT = (0.13, 0.5)  # across and along: broader changes are the photo's light
_FOLD = 0.012  # and finer ones are the cloth's own
_PLEAT = (0.06, 0.08)  # the widest, and the shortest
_INSET = 0.02  # from the edge of what is seen
_NARROWEST, _FEATHER = 0.25, 0.03
_LEVELLING = 0.2  # past the edge of what is seen, over which a hem comes level
_POCKETS = (0.6, 0.8)  # from the top of the chart, between which they and a fly end
_WAISTBAND = (0.15, 0.4)  # and buttons and buckles


def reflected_panels(piece: Piece, is_patterned: float, torso: float) -> tuple[Array, Array]:
    """The detail [h, w, 3] of what is seen, mirrored in both of its edges; and where [h, w, 1] it is."""
    seen = piece.shown & (piece.facing > lerp(*_SQUARE, is_patterned))
    is_wide, width = seen.sum(1) > _NARROWEST * torso, seen.shape[1]
    if not is_wide.any():
        return piece.detail, np.zeros((*seen.shape, 1), np.float32)
    rows, columns = np.unstack(np.indices(seen.shape, np.float32))
    # Upright edges keep the folds upright.
    left = np.quantile(seen[is_wide].argmax(1), _MOST_ROWS) + _INSET * torso
    right = width - np.quantile(seen[is_wide, ::-1].argmax(1), _MOST_ROWS) - _INSET * torso
    detail = _unlit(piece, seen, is_patterned, torso)
    shares = ramp(distance_to(~piece.shown), 0, _FEATHER * torso) * ramp(rows / torso, *_WAISTBAND)
    planes = np.dstack([detail, shares]).astype(np.float32)
    hem = 1 + interpolate((rows * piece.shown).max(0), seen.sum(0) > seen.sum(0).max() / 2)
    hem = gaussian_filter1d(grey_opening(hem, round(2 * _LEVELLING * torso)), _LEVELLING * torso / 2)

    def mirrored(columns: Array) -> Array:
        sources = left + (right - left) * abs(((columns - left) / max(right - left, 1) + 1) % 2 - 1)
        # The hem curves up at the sides of the photo, and must run level behind.
        behind = ramp(np.maximum(left - columns, columns - right) / torso, 0, _LEVELLING)
        heights = rows * lerp(1, np.interp(sources, np.arange(width), hem / hem.max()), behind)
        return cv2.remap(planes, sources.astype(np.float32), heights.astype(np.float32), cv2.INTER_LINEAR)

    # The two halves meet in the middle of the back, where each goes on a little into the other.
    from_back = np.minimum(columns + 0.5, width - columns - 0.5)[..., None]
    beyond = mirrored(columns - width * np.sign(columns - width / 2))
    panels = lerp(mirrored(columns), beyond, ramp(from_back / torso, _FEATHER, -_FEATHER))
    return panels[..., :3], panels[..., 3:]


def _unlit(piece: Piece, seen: Array, is_patterned: float, torso: float) -> Array:
    """Detail [h, w, 3] with all of its fading and its pleats, and no hard shadow."""
    log = piece.base + piece.detail
    sums = wrapped_blur(np.dstack([log, np.ones_like(piece.facing)]) * seen[..., None], *np.multiply(_LIGHT, torso))
    detail = log - sums[..., :3] / (sums[..., 3:] + 1e-6)
    folds = blur(detail * seen[..., None], _FOLD * torso).mean(2, keepdims=True)
    deepest = _DEEPEST / np.exp(np.median(log[seen].max(1)))
    # Pleats are upright and narrow, and would be flat bands if they were cut to that depth.
    upright = wrapped_blur(folds[..., 0], 1, _PLEAT[1] * torso)
    pleats = (upright - wrapped_blur(upright, _PLEAT[0] * torso, 1))[..., None]
    calmed = _limited(folds - pleats, _BROAD * deepest) + _limited(pleats, np.where(pleats < 0, *_PLEATED) * deepest)
    calmed *= 1 - is_patterned * _CALMING
    below_pockets = np.maximum(ramp(np.arange(len(log)) / torso, *_POCKETS), is_patterned)[:, None, None]
    return np.asarray(calmed + _limited(detail - folds, deepest * lerp(*_STRONGEST, below_pockets)))


def _limited(values: Array, limit: Array | float) -> Array:
    return np.asarray(limit * np.tanh(values / limit))
