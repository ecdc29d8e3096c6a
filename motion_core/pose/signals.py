"""Filters along time, with windows in seconds."""

from fractions import Fraction

import numpy as np
from scipy.ndimage import correlate1d, gaussian_filter1d

from ..common.arrays import Array, runs


def fit_smoothly(values: Array, seconds: float, rate: Fraction) -> Array:
    """[T, ...] through a sliding parabola (Savitzky–Golay), which neither lags nor flattens a turning point."""
    half = min(round(seconds * rate / 2), (len(values) - 1) // 2)
    if half < 2:
        return values
    basis = np.vander(np.arange(-half, half + 1), 3)
    projection = basis @ np.linalg.pinv(basis)
    fitted: Array = correlate1d(values, projection[half], axis=0)
    fitted[:half] = np.tensordot(projection[:half], values[: 2 * half + 1], 1)
    fitted[-half:] = np.tensordot(projection[-half:], values[-2 * half - 1 :], 1)
    return fitted


def soften(values: Array, seconds: float, rate: Fraction, shots: list[slice]) -> Array:
    """[T, ...] through a Gaussian of that deviation, each shot by itself."""
    result = np.array(values, np.result_type(values, np.float64))
    for shot in shots:
        result[shot] = gaussian_filter1d(result[shot], seconds * float(rate), axis=0, mode="reflect")
    return result


def interpolate(values: Array, known: Array) -> Array:
    """[T, ...] with the frames that are not `known` bridged linearly, and held at the ends."""
    frames = np.arange(len(values))
    columns = values.reshape(len(values), -1).T
    return np.stack([np.interp(frames, frames[known], column[known]) for column in columns], -1).reshape(values.shape)


def short_gaps(known: Array, longest: int) -> Array:
    """[T]: the unknown stretches of at most `longest` frames that have known frames on both sides."""
    gaps = np.zeros_like(known)
    for start, end in runs(~known):
        gaps[start:end] = start > 0 and end < len(known) and end - start <= longest
    return gaps
