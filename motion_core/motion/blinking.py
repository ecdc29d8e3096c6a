"""When the eyes blink. A face that never does looks like a mask."""

import numpy as np

from ..common.arrays import Array

# In seconds.
_INTERVALS = (1.8, 4.6)
_TIMES, _CLOSURES = (-0.07, -0.015, 0.03, 0.16), (0, 1, 1, 0)  # lids fall faster than they rise


def blinks(frames: int, rate: float) -> Array:
    """[T]: 1 where the eyes are shut. A longer motion begins with the same blinks."""
    times = np.arange(frames) / rate
    intervals = np.random.default_rng(0).uniform(*_INTERVALS, int(frames / rate / _INTERVALS[0]) + 1)
    starts = np.append(-np.inf, np.cumsum(intervals))
    latest = starts[np.searchsorted(starts, times - _TIMES[0]) - 1]
    return np.asarray(np.interp(times - latest, _TIMES, _CLOSURES))
