"""Filters along time, with windows in seconds."""

from fractions import Fraction

import numpy as np
from scipy.ndimage import correlate1d, gaussian_filter1d

from ..common.arrays import Array, runs
from ..common.kernels import kernel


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


@kernel
def cheapest_path(costs: Array, switches: Array) -> Array:
    """[T] of 0 or 1, for their `costs` [T, 2] and the cost [T] of coming from the other (Viterbi)."""
    totals, path = costs.copy(), np.zeros(len(costs), np.int64)
    for frame in range(1, len(costs)):
        for state in range(2):
            totals[frame, state] += min(totals[frame - 1, state], totals[frame - 1, 1 - state] + switches[frame])
    path[-1] = totals[-1, 1] < totals[-1, 0]
    for frame in range(len(costs) - 1, 0, -1):
        state = path[frame]
        stays = totals[frame - 1, state] <= totals[frame - 1, 1 - state] + switches[frame]
        path[frame - 1] = state if stays else 1 - state
    return path
