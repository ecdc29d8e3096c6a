"""Painting made-up skin. Results are [h, w, 1] shares, or [h, w, 3] changes of log colour."""

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.spatial import KDTree

from ..common.arrays import Array
from ..common.imaging import noise

type Curve = Array | list[tuple[float, float]]

CREASE, FLUSH, PALE = np.array([-0.2, -0.32, -0.33]), np.array([0, -0.075, -0.055]), np.array([0.035, 0.08, 0.1])
# Blotches and pores: their size in torso lengths, and their contrast.
_MOTTLING = ((0.012, np.array([0.008, 0.02, 0.017])), (0.003, np.array([0.012, 0.016, 0.016])))
_STEPS = 64  # along a curve


def spot(distances: Array, radius: float) -> Array:
    return np.asarray(np.exp(-((distances / radius) ** 2))[..., None])


def stroke(places: Array, curve: Curve, half_width: float) -> Array:
    """For `places` [h, w, 2]: a line through the points of `curve` that fades at its ends."""
    spline = make_interp_spline(np.linspace(0, 1, len(curve)), curve, min(len(curve) - 1, 2))
    points, result = spline(np.linspace(0, 1, _STEPS)), np.zeros((*places.shape[:2], 1), np.float32)
    (left, top), (right, bottom) = points.min(0) - 3 * half_width, points.max(0) + 3 * half_width
    x, y = np.moveaxis(places, -1, 0)
    near = (x > left) & (x < right) & (y > top) & (y < bottom)
    distances, nearest = KDTree(points).query(places[near])
    result[near] = spot(distances, half_width) * np.sqrt(np.sin(np.pi * nearest / _STEPS))[:, None]
    return result


def mottling(shape: tuple[int, ...], torso: float) -> Array:
    """`torso` is its length in texels. In one even tone, skin looks like wax."""
    fields = (
        noise(shape, size * torso, size * torso, seed)[..., None] * contrast
        for seed, (size, contrast) in enumerate(_MOTTLING)
    )
    return np.sum([*fields], 0, np.float32)
