"""Array types, and the few numeric helpers that every stage uses."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Size = tuple[int, int]  # width, height


def length(vectors: Array) -> Array:
    """[..., D] -> [...]"""
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", vectors, vectors, dtype=np.result_type(vectors, np.float32))))


def greatest(colours: Array) -> Array:
    """[..., 3] -> [...]. NumPy's own `max` is many times slower along so short an axis."""
    return np.maximum(np.maximum(colours[..., 0], colours[..., 1]), colours[..., 2])


def unit(vectors: Array) -> Array:
    """[..., D] scaled to length 1; zero vectors stay zero."""
    return np.asarray(vectors / np.maximum(length(vectors), 1e-9)[..., None])


def ramp(values: Array | float, start: Array | float, end: Array | float) -> Array:
    """A smooth step from 0 at `start` to 1 at `end`, which may lie on either side of it."""
    position = np.clip((values - start) / (end - start), 0, 1)
    return np.asarray(position * position * (3 - 2 * position))


def lerp(first: Array | float, second: Array | float, weight: Array | float) -> Array:
    return np.asarray(first + (second - first) * weight)


def wrap_angle(radians: Array | float) -> Array:
    return np.asarray((radians + np.pi) % (2 * np.pi) - np.pi)


def to_complex(points: Array) -> Array:
    """[..., 2+] -> [...] as x + iy, in which rotating and scaling is one multiplication."""
    return np.asarray(points[..., 0] + 1j * points[..., 1])


def to_bytes(values: Array) -> Array:
    """Values on the 0–255 scale, rounded to uint8."""
    return np.asarray(np.clip(values + 0.5, 0, 255).astype(np.uint8))


def runs(flags: Array) -> list[tuple[int, int]]:
    """The start and end (exclusive) of every stretch of True in [T]."""
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [(int(start), int(end)) for start, end in edges.reshape(-1, 2)]
