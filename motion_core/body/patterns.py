"""Choosing what to copy of an all-over pattern, and keeping its tones. Contrast is mean squared detail."""

import numpy as np
from scipy.ndimage import binary_closing, maximum_filter1d

from ..common.arrays import Array
from ..common.imaging import blur, grow
from .piece import Piece

_UNPATTERNED = 0.22  # of its usual contrast, below which something is a plain garment within it
_CREASED = 2.5  # times a pattern's usual broad contrast, from which it has a crease in it
_INTERRUPTION = 2.3  # times the usual strength of a pattern's broad changes
_SQUARE = 0.72  # how squarely a pattern must face the camera to be sharp
_PLACKET = 0.13  # torso lengths: the widest gap between two parts of a pattern that is one
_TONES, _MOST_TONE = 12, 0.4  # steps of a pattern's histogram, and how far each may move in log colour


def clear_pattern(piece: Piece, copied: Array, contrasts: Array, torso: float) -> Array:
    """[h, w] bool: what of `copied` shows a pattern well. `contrasts` are against its usual one."""
    if piece.is_trunk:
        # A pattern hides a placket, and copies that are cut there would be too narrow to show it.
        copied = copied | binary_closing(copied, np.ones((1, round(_PLACKET * torso)))) & piece.shown
        copied &= ~grow(piece.shown & (contrasts < _UNPATTERNED), 0.035 * torso)
        copied[_interrupted(piece.detail, copied, torso)] = False
    if copied.any():
        broad = blur(blur(piece.detail[..., 1] * piece.shown, 0.012 * torso) ** 2, 0.035 * torso)
        copied = copied & (broad < _CREASED * np.median(broad[copied]))
    square = copied & (piece.facing > _SQUARE)
    return np.asarray(square if square.sum() > copied.sum() / 3 else copied)


def _interrupted(detail: Array, copied: Array, torso: float) -> Array:
    """[h] bool: rows in which a flap or a crease is far brighter or darker than the pattern is elsewhere."""
    broad = abs(blur(detail[..., 1] * copied, 0.018 * torso))
    is_strong = copied & (broad > _INTERRUPTION * np.quantile(broad[copied], 0.7)) if copied.any() else copied
    return np.asarray(maximum_filter1d(is_strong.sum(1) > 0.3 * copied.sum(1) + 2, round(0.12 * torso)))


def with_tones(piece: Piece, detail: Array, seen: Array) -> Array:
    """`detail` with the histogram of what is `seen` [N, 3], since blending copies dims a pattern's lights."""
    found, wanted = (_tones(each) for each in (detail[piece.own][::7], seen))
    steps = (wanted - found).clip(-_MOST_TONE, _MOST_TONE)
    return np.asarray(detail + np.dstack([np.interp(detail[..., 1], found[:, 1], each) for each in steps.T]))


def _tones(colours: Array) -> Array:
    """[N, 3] -> [K, 3]: their means from dark to light."""
    ranked = colours[colours[:, 1].argsort()].repeat(-(-_TONES // len(colours)), 0)
    return np.array([each.mean(0) for each in np.array_split(ranked, _TONES)])
