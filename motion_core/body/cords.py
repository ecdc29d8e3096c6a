"""Hair through which much of the clothes shows hangs in separate cords, as braids and locks do."""

import numpy as np
from scipy.ndimage import gaussian_filter, map_coordinates

from ..common.arrays import Array, ramp
from .figure import area_of

_SEE_THROUGH = (0.065, 0.085)  # square torso lengths, between which hair comes to be corded
_COUNT, _PLAITS = 64, 80  # round the chart, and down it
_WANDERING = 0.55  # of a cord's width
_TONES, _PLAITING = 0.5, 0.7  # in deviations of brightness
_GAPS = 0.55  # the share of their width that is open where they are thinnest


def cordedness(thin_locks: Array) -> float:
    """0–1"""
    return float(ramp(area_of(thin_locks), *_SEE_THROUGH))


def cord_shading(shape: tuple[int, ...]) -> Array:
    """[h, w] of unit contrast, on the hair's chart."""
    numbers, across = _cords(shape)
    tones, phases = np.random.default_rng(1).standard_normal((2, _COUNT))[:, numbers]
    down = np.linspace(0, _PLAITS, shape[0])[:, None]
    plaits = np.cos(2 * np.pi * (down + phases + 0.5 * abs(across)))
    field = -3 * across**2 + _TONES * tones + _PLAITING * plaits * (1 - across**2)
    return np.asarray((field - field.mean()) / field.std())


def cord_alpha(thinness: Array) -> Array:
    """[h, w]: gaps open between the cords as `thinness` [h, w] goes from 0 to 1, and beyond that they end."""
    numbers, across = _cords(thinness.shape)
    thinness = thinness * np.random.default_rng(2).uniform(0.5, 1.5, _COUNT)[numbers]
    half_width = 1.15 - _GAPS * thinness.clip(0, 1) - 3 * (thinness - 1.2).clip(0)
    return ramp(half_width - abs(across), -0.15, 0.15)


def _cords(shape: tuple[int, ...]) -> tuple[Array, Array]:
    """[h, w] each: the cord's number, and the place across it in −1…1. They are the same at any size."""
    coarse = gaussian_filter(np.random.default_rng(0).standard_normal((_COUNT, _COUNT)), (6, 1.5), mode="wrap")
    rows, columns = ((np.arange(count) + 0.5) / count * _COUNT for count in shape)
    places = columns + _WANDERING * map_coordinates(
        coarse / coarse.std(), np.meshgrid(rows, columns, indexing="ij"), order=1, mode="grid-wrap"
    )
    return np.floor(places).astype(int) % _COUNT, 2 * (places % 1) - 1
