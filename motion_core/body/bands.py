"""The stripes of a cuff or a hem, which go all the way round."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from ..common.arrays import Array, ramp, runs
from ..parsing.labels import Label
from .piece import Piece
from .swatch import Swatch
from .typicality import keeps_hue

_LEVEL = 0.4  # the share of a band's contrast that must run along its rows, or it is only gathered cloth
_STRIPE, _SHADOW = 0.6, 0.15  # a band with nothing this much brighter may be a shadow, and keeps this share
# In torso lengths.
_FLANK = 0.07  # inside the edge of what is seen
_WIDEST, _ASKEW = 0.15, (0.06, 0.035)  # of a hem's stripes together; and how far from them the photo may have its own


def bands_of(piece: Piece, marked: Array, material: int, torso: float) -> Array:
    """[h, 1, 3]: their log colours; NaN in other rows."""
    if not piece.is_trunk:
        return _bands_within(piece.shown, piece, marked, torso)
    bands, columns = _bands_within(piece.typical, piece, marked, torso), np.arange(marked.shape[1])
    # An open jacket shows only the ends of its hem's stripes. One patch there may be anything, but two are a trimming.
    for outward in (columns, columns[::-1]) if material == Label.UPPER_CLOTHES else ():
        flank = piece.shown & (outward > (piece.shown * outward).max(1, keepdims=True) - _FLANK * torso)
        found = _bands_within(flank, piece, marked, torso)
        is_stripe = found[:, 0, 1] > np.median(piece.base[piece.own][:, 1]) + _STRIPE
        if len(runs(is_stripe)) > 1:
            bands = np.where(np.isnan(bands), _evenly(found, is_stripe, piece.base[piece.own]), bands)
    return bands


def squared_off(trunk: Swatch, detail: Array, torso: float) -> Array:
    """[h, w, 1] in 0–1: where a hem's made-up stripes take the place of the photo's ends, which are not in line.

    `detail` [h, w, 3] is the made-up one.
    """
    is_stripe = np.quantile(detail[..., 1], 0.3, 1) > _STRIPE
    rows, columns = np.flatnonzero(is_stripe), np.arange(detail.shape[1])
    seen = np.flatnonzero((trunk.trust[rows] > 0.3).any(0))
    if not len(seen) or np.ptp(rows) > _WIDEST * torso:
        return np.zeros_like(detail[..., :1])
    outside = np.maximum(seen[0] - columns, columns - seen[-1]) + _FLANK * torso
    beside = abs(np.arange(len(detail))[:, None] - rows).min(1, keepdims=True)
    is_top = trunk.materials != Label.TROUSERS
    return np.asarray(is_top * ramp(outside, 0, 2) * ramp(beside, *np.multiply(_ASKEW, torso)))[..., None]


def _evenly(bands: Array, is_stripe: Array, cloth: Array) -> Array:
    """`bands` with stripes of one width and colour on the `cloth` [N, 3]. At a flank they are seen cut and aslant."""
    (first, _), *_, (_, last) = stripes = runs(is_stripe)
    phases = (np.arange(last - first) + 0.5) / (last - first) * (2 * len(stripes) - 1)
    stripe, ground = np.quantile(bands[is_stripe], 0.7, (0, 1)), np.median(cloth, 0)
    even = np.where(np.isnan(bands), bands, ground).astype(np.float32)
    even[first:last, 0] = np.where(phases[:, None] % 2 < 1, stripe, ground)
    return even


def _bands_within(seen: Array, piece: Piece, marked: Array, torso: float) -> Array:
    bands = np.full((len(marked), 1, 3), np.nan, np.float32)
    is_band = (marked & seen).sum(1) > 0.55 * np.maximum(seen.sum(1), 0.05 * torso)
    for start, end in runs(maximum_filter1d(is_band, round(0.04 * torso))):
        shown, detail = seen[start:end], piece.detail[start:end, :, 1]
        along_rows = (detail * shown).sum(1) ** 2 / np.maximum(shown.sum(1), 1)
        if along_rows.sum() < _LEVEL * (detail**2 * shown).sum():
            continue
        # From the one narrow strip that shows most of it, since across a wide one it is not level.
        column = gaussian_filter1d((marked & seen)[start:end].sum(0, float), 0.02 * torso).argmax()
        strip = np.s_[start:end, max(column - round(0.008 * torso), 0) : column + round(0.008 * torso) + 1]
        shown = piece.shown[strip][..., None]
        counts = np.where(shown.any(1), shown.sum(1), np.nan)
        detail, base = ((each[strip] * shown).sum(1) / counts for each in (piece.detail, piece.base))
        is_shadow = not (detail > _STRIPE).any()
        if is_shadow and np.nanmin(keeps_hue(detail), initial=1) > 0.5:
            continue
        bands[start:end, 0] = base + detail * (_SHADOW if is_shadow else 1)
    return bands
