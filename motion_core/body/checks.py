"""Finding a check, which is upright stripes plus level ones, so that it can be woven afresh."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import sparse
from scipy.ndimage import gaussian_filter1d, minimum_filter

from ..common.arrays import Array
from ..common.imaging import blur
from .figure import TORSO

_WINDOWS = (0.2, 0.36)  # torso lengths
_STEP = 4  # windows start this many times within their own width
_SLANTS = np.radians(np.arange(-18, 19, 3))
_SHORTEST, _LONGEST = 5, 0.55  # repeats: in pixels, and as a share of a window
_FAINTEST = 0.04  # in log colour, of the weaker set of stripes
_EXPLAINED, _REGULAR = 0.55, 0.45  # the share of a window's contrast that stripes explain, and their autocorrelation
SAME_REPEAT, _SQUARE = 0.15, 0.45  # log ratios: between two windows, and between the two sets of stripes
_QUORUM = [0, 12, 32, 180, 1800], [3, 3, 8, 8, 80]  # of so many windows, so many must agree
_SAMPLES = 48  # in one repeat


class Stripes(NamedTuple):
    colours: Array  # [N, 3]: log colours over one repeat, less their mean
    repeat: float  # torso lengths

    def at(self, distances: Array) -> Array:
        """[..., 3], for `distances` [...] across them."""
        return np.asarray(self.colours[np.floor(distances / self.repeat * _SAMPLES).astype(int) % _SAMPLES])


class Check(NamedTuple):
    colour: Array  # [3]: its mean log colour
    warp: Stripes  # the upright ones
    weft: Stripes

    @classmethod
    def of(cls, log: Array, cloth: Array) -> Check | None:
        """The one that a figure's `log` colours [H, W, 3] show in several places on `cloth` [H, W]."""
        brightness = log.mean(2)
        for size in (round(each * TORSO) for each in _WINDOWS):
            if found := _clearest(brightness, cloth, size):
                (top, left), repeats = found
                window = np.moveaxis(log[top : top + size, left : left + size], -1, 0)
                detail = window - np.stack([blur(each, size / 3) for each in window])
                warp, weft = (_profiles(each[None])[0] for each in (detail, detail.swapaxes(1, 2)))
                return cls(window.mean((1, 2)), folded(warp, repeats[0]), folded(weft, repeats[1]))
        return None

    def detail(self, across: Array, down: Array) -> Array:
        """[..., 3], at distances [...] in torso lengths."""
        return np.asarray(self.warp.at(across) + self.weft.at(down))


def _clearest(brightness: Array, cloth: Array, size: int) -> tuple[Array, Array] | None:
    """That window's corner (y, x), and its two repeats in pixels."""
    step = size // _STEP
    corners = step * np.argwhere(minimum_filter(cloth, size, mode="constant")[size // 2 :: step, size // 2 :: step])
    quorum = np.interp(len(corners), *_QUORUM)
    if len(corners) < quorum:
        return None
    windows = sliding_window_view(brightness - blur(brightness, size / 3), (size, size))[tuple(corners.T)]
    is_busy = windows.var((1, 2)) > 2 * _FAINTEST**2
    if is_busy.sum() < quorum:
        return None
    corners, windows = corners[is_busy], windows[is_busy]

    profiles = [_profiles(each[:, None])[:, 0] for each in (windows, windows.swapaxes(1, 2))]
    strengths = np.var(profiles, 2)
    explained = strengths.sum(0) / windows.var((1, 2))
    repeats, regularity = np.stack([repeats_of(each) for each in profiles], 1)
    is_check = (explained > _EXPLAINED) & (regularity.min(0) > _REGULAR) & (strengths.min(0) > _FAINTEST**2)
    is_check &= abs(np.log(repeats[0] / repeats[1])) < _SQUARE

    agrees = (abs(np.log(repeats[:, :, None] / repeats[:, None])) < SAME_REPEAT).all(0) & is_check
    votes = is_check * agrees.sum(1)
    best = (agrees[votes.argmax()] * explained * regularity.min(0)).argmax()
    return (corners[best], repeats[:, best]) if votes.max() >= quorum else None


def _profiles(windows: Array) -> Array:
    """Windows [N, C, S, S] -> their means [N, C, S] along the near-upright lines on which those vary most."""
    count, channels, size, _ = windows.shape
    profiles = (windows.reshape(-1, size * size) @ _along_lines(size)).reshape(count, channels, len(_SLANTS), size)
    return np.asarray(profiles[np.arange(count), :, profiles.mean(1).var(2).argmax(1)])


@cache
def _along_lines(size: int) -> sparse.csr_array:
    """[S S, A S]: takes a window to its means along lines at each slant."""
    rows, columns = np.indices((size, size)).reshape(2, -1)
    lines = np.rint(columns + np.tan(_SLANTS)[:, None] * (rows - size / 2)).astype(int)
    slants, pixels = np.nonzero((lines >= 0) & (lines < size))
    bins = slants * size + lines[slants, pixels]
    return sparse.csr_array((1 / np.bincount(bins)[bins].astype(np.float32), (pixels, bins)))


def repeats_of(profiles: Array) -> Array:
    """[N, S] -> [2, N]: each one's repeat in pixels, and its correlation with itself at that distance."""
    size = profiles.shape[1]
    profiles = profiles - gaussian_filter1d(profiles, size / 4)
    lags = np.arange(_SHORTEST - 1, round(_LONGEST * size) + 1)
    likeness = np.column_stack([correlation(profiles[:, lag:], profiles[:, :-lag]) for lag in lags])
    before, middle, after = likeness[:, :-2], likeness[:, 1:-1], likeness[:, 2:]
    peaks = np.where((middle >= before) & (middle >= after), middle, 0)
    first = (peaks >= 0.8 * peaks.max(1, keepdims=True)).argmax(1)  # two repeats correlate as well as one
    chosen = np.arange(len(peaks)), first
    fraction = ((after - before) / (4 * middle - 2 * before - 2 * after + 1e-9))[chosen].clip(-0.5, 0.5)
    return np.stack([lags[1 + first] + fraction, peaks[chosen]])


def correlation(first: Array, second: Array) -> Array:
    return np.asarray((first * second).sum(1) / np.sqrt((first**2).sum(1) * (second**2).sum(1) + 1e-12))


def folded(profile: Array, repeat: float) -> Stripes:
    """The mean of all the repeats in a `profile` [3, S]."""
    turns = 2 * np.pi * np.arange(1, int(repeat / 2.5) + 1)

    def waves(shares: Array) -> Array:
        return np.hstack([wave(np.outer(shares, turns)) for wave in (np.cos, np.sin)])

    amplitudes = np.linalg.lstsq(waves(np.arange(profile.shape[1]) / repeat), profile.T - profile.mean(1))[0]
    return Stripes((waves(np.arange(_SAMPLES) / _SAMPLES) @ amplitudes).astype(np.float32), repeat / TORSO)
