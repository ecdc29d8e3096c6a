"""Making a shell from a stack of rings [R, C, 3] that follow an outline. All in the figure's pixels."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d

from ..common.arrays import Array, length, lerp, ramp
from ..common.imaging import at, places_of
from ..common.meshes import grid_faces
from ..parsing.labels import Label
from . import bones
from .figure import TORSO
from .surface import Chart, Shell


def ring_angles(columns: int) -> Array:
    """From the camera's side towards +x."""
    return (np.arange(columns) / columns - 0.5) * 2 * np.pi


_COLUMNS = 56
ANGLES = ring_angles(_COLUMNS)
FINE = 8  # texels of alpha between two vertices
_CLEARANCE = 0.008 * TORSO


@dataclass(frozen=True)
class Upright:
    """The picture's plane, turned so that a shell's axis points down."""

    down: Array  # [2]

    @property
    def _matrix(self) -> Array:
        x, y = self.down
        return np.array([[y, x, 0], [-x, y, 0], [0, 0, 1]])

    def local(self, points: Array) -> Array:
        return np.asarray(points @ self._matrix)

    def in_figure(self, points: Array) -> Array:
        return np.asarray(points @ self._matrix.T)

    def pixels(self, mask: Array) -> Array:
        """[N, 3]: the local places of a mask's pixels."""
        return self.local(np.pad(places_of(mask), ((0, 0), (0, 1))))


def spans(points: Array, levels: Array, axis: int = 0) -> tuple[Array, Array]:
    """The least and the greatest `axis` of points [N, 3] at each level of y. An empty level takes its neighbours'."""
    nearest = np.interp(points[:, 1], levels, np.arange(len(levels)), -1, -1).round().astype(int)
    low, high = np.full(len(levels) + 1, np.inf), np.full(len(levels) + 1, -np.inf)
    np.minimum.at(low, nearest, points[:, axis])
    np.maximum.at(high, nearest, points[:, axis])
    found = np.isfinite(low[:-1])
    if not found.any():
        return np.full(len(levels), points[:, axis].min()), np.full(len(levels), points[:, axis].max())
    return np.interp(levels, levels[found], low[:-1][found]), np.interp(levels, levels[found], high[:-1][found])


def mesh_spans(points: Array, levels: Array, axis: int = 0) -> tuple[Array, Array]:
    """`spans` of a mesh's vertices, which are too sparse to be cut into thin slices."""
    reach = 0.025 * TORSO
    distances = abs(points[:, 1] - levels[:, None])
    near = distances <= distances.min(1, keepdims=True) + reach
    return np.where(near, points[:, axis], np.inf).min(1), np.where(near, points[:, axis], -np.inf).max(1)


def soft(values: Array, rings: float = 1.0) -> Array:
    return np.asarray(gaussian_filter1d(values, rings, axis=0, mode="nearest"))


def ellipses(levels: Array, left: Array, right: Array, near: Array, far: Array, squareness: Array | float = 1) -> Array:
    """A ring at each level. It is fuller than an ellipse for a `squareness` [R] above 1."""
    power = 1 / np.broadcast_to(squareness, levels.shape)[:, None]
    across, behind = (np.sign(each) * abs(each) ** power for each in (np.sin(ANGLES), -np.cos(ANGLES)))
    x, z = lerp(left[:, None], right[:, None], (1 + across) / 2), lerp(near[:, None], far[:, None], (1 + behind) / 2)
    return np.stack([x, np.broadcast_to(levels[:, None], x.shape), z], -1)


def clear_of(rings: Array, front: Array, back: Array, shown: Array | float = 1) -> Array:
    """Move rings in depth until they lie outside the body's depth maps: behind it, and before it where `shown`."""
    in_front = np.cos(ANGLES) > 0
    limit = np.where(in_front, at(front, rings) - _CLEARANCE, at(back, rings) + _CLEARANCE)
    outward = np.where(in_front, -1, 1)
    lift = np.maximum(outward * (limit - rings[..., 2]), 0) * np.where(in_front, shown, 1)
    lift *= ramp(abs(np.cos(ANGLES)), 0, 0.3)
    for _ in range(3):
        lift = np.maximum(lift, gaussian_filter(lift, 1.2, mode=("nearest", "wrap")))
    rings = rings.copy()
    rings[..., 2] += outward * gaussian_filter(lift, 0.6, mode=("nearest", "wrap"))
    return rings


def ring_girths(rings: Array) -> Array:
    """[R]"""
    return np.asarray(length(rings - np.roll(rings, 1, 1)).sum(1))


def symmetric_radii(offsets: Array) -> Array:
    """[R, C]: the mean of each radius and its mirror image, for rings' `offsets` [R, C, 3] from an upright axis."""
    angles, radii = np.arctan2(offsets[..., 0], offsets[..., 2]), length(offsets[..., ::2])
    mirrored = [np.interp(-own, own, radius, period=2 * np.pi) for own, radius in zip(angles, radii, strict=True)]
    return np.asarray((np.stack(mirrored) + radii) / 2)


def finely(rings: Array) -> tuple[Array, Array]:
    """Places [h, w, 3] of the chart's texels of alpha, and their angles [w]."""
    rows = (np.arange(FINE * (len(rings) - 1), dtype=np.float32) + 0.5) / FINE
    columns = (np.arange(FINE * _COLUMNS, dtype=np.float32) + 0.5) / FINE
    x, y = np.meshgrid(columns, rows)
    places = cv2.remap(rings.astype(np.float32), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return places, (columns / _COLUMNS - 0.5) * 2 * np.pi


def lofted(
    name: str, label: Label, rings: Array, weights: Array, alpha: Array, pixels: Array, tucked: Array | float = 0
) -> Shell:
    """`weights` are [R, C, B], and `tucked` is [R, C]."""
    faces = grid_faces(*rings.shape[:2])
    girth = float(np.quantile(ring_girths(rings), 0.6))
    step = float(length(np.diff(rings, axis=0)).mean())
    heights, angles = np.meshgrid(step * np.arange(len(rings)), ring_angles(rings.shape[1]), indexing="ij")
    chart = Chart.around(angles.ravel(), heights.ravel(), faces, girth)
    weights = np.broadcast_to(weights, (*rings.shape[:2], bones.COUNT)).reshape(-1, bones.COUNT)
    tucked = np.broadcast_to(tucked, rings.shape[:2]).ravel()
    return Shell(name, label, rings.reshape(-1, 3), faces, weights, chart, alpha.astype(np.float32), pixels, tucked)
