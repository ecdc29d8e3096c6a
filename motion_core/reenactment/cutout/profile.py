"""A layer as a stack of rings round its bone, which is what lets a flat picture turn."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d, minimum_filter1d

from ...common.arrays import Array, ramp
from ...pose.signals import interpolate

_ROUNDNESS = 0.8  # 1 would be a true cylinder, and would stretch the photo's rim across the whole side view
_EDGE_ANGLE = float(np.arcsin(_ROUNDNESS))


@dataclass(frozen=True)
class Profile:
    start: complex
    direction: complex  # unit
    length: float
    rows: Array  # [N] distances along the bone
    centres: Array  # [N] how far each ring's middle lies across it
    radii: Array  # [N]

    @classmethod
    def of(cls, points: Array, ends: Array, step: float, smoothing: float) -> Profile:
        """From the complex positions of a layer's opaque pixels and its bone's two ends. `smoothing` is in steps."""
        start, end = ends
        direction = complex(np.exp(1j * np.angle(end - start)))
        local = (points - start) / direction
        row = ((local.real - local.real.min()) / step).astype(int)
        edges = np.tile([np.inf, -np.inf], (row.max() + 1, 1))
        np.minimum.at(edges[:, 0], row, local.imag)
        np.maximum.at(edges[:, 1], row, local.imag)
        low, high = interpolate(edges, np.isfinite(edges[:, 0])).T
        window = 2 * round(smoothing) + 1
        low = gaussian_filter1d(minimum_filter1d(low, window), smoothing, mode="nearest")
        high = gaussian_filter1d(maximum_filter1d(high, window), smoothing, mode="nearest")
        rows = local.real.min() + (np.arange(len(low)) + 0.5) * step
        return cls(
            complex(start), direction, max(abs(end - start), step), rows, (low + high) / 2, (high - low) / 2 + step / 2
        )

    def local(self, points: Array) -> Array:
        return np.asarray((points - self.start) / self.direction)

    def ring(self, along: Array) -> tuple[Array, Array]:
        return np.interp(along, self.rows, self.centres), np.interp(along, self.rows, self.radii)

    def offsets(self, points: Array) -> tuple[Array, Array]:
        """How far each point lies to the side of its ring's middle, and that ring's radius."""
        local = self.local(points)
        centre, radius = self.ring(local.real)
        return local.imag - centre, radius

    def unwrapped(self, points: Array) -> tuple[Array, Array]:
        """Distance along the bone, and position across the ring from −1 to 1."""
        return self.local(points).real, np.divide(*self.offsets(points))

    def wrapped(self, along: Array, across: Array) -> Array:
        centre, radius = self.ring(along)
        return np.asarray(self.start + self.direction * (along + 1j * (centre + radius * across)))


def slid(across: Array, yaw: Array) -> tuple[Array, Array]:
    """After a turn about the bone: the position across its ring that each one shows, and how much from the back."""
    inside = across.clip(-1, 1)
    angle = np.arcsin(_ROUNDNESS * inside) / _EDGE_ANGLE + yaw * (2 / np.pi)  # ±1 at the seams
    angle -= 4 * np.floor((angle + 1) / 4)
    turned = ramp(abs(np.sin(yaw / 2)), 0, 0.15)
    shown = np.sin((1 - abs(angle - 1)) * _EDGE_ANGLE) / _ROUNDNESS
    # The photo's rim is lit and blurred unlike the rest, so the seam is closed a little inside it.
    shown = shown * (1 - 0.2 * turned * np.square(shown * shown)) + (across - inside) * (1 - turned)
    return shown, turned * ramp(np.minimum(abs(angle - 2), angle + 2), 1.12, 0.88)
