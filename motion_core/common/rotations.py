"""Rotation matrices [..., 3, 3], in batches of any shape."""

import numpy as np
from scipy.spatial.transform import Rotation

from .arrays import Array, length, unit


def from_vector(vectors: Array) -> Array:
    """From axes [..., 3] whose length is the angle."""
    return np.asarray(Rotation.from_rotvec(vectors.reshape(-1, 3)).as_matrix().reshape(*vectors.shape, 3))


def to_vector(matrices: Array) -> Array:
    return np.asarray(Rotation.from_matrix(matrices.reshape(-1, 3, 3)).as_rotvec().reshape(matrices.shape[:-1]))


def inverse(matrices: Array) -> Array:
    return matrices.swapaxes(-1, -2)


def apply(matrices: Array, vectors: Array) -> Array:
    return np.asarray((matrices @ vectors[..., None])[..., 0])


def dot(first: Array, second: Array) -> Array:
    return np.asarray((first * second).sum(-1))


def swing(start: Array, end: Array) -> Array:
    """The shortest rotation from one direction [..., 3] to another."""
    start, end = unit(start), unit(end)
    axis = np.cross(start, end)
    return from_vector(unit(axis) * np.arctan2(length(axis), dot(start, end))[..., None])


def frame(across: Array, down: Array) -> Array:
    """The rotation that takes y exactly to `down`, and x as near to `across` as it then can."""
    down = unit(down)
    across = unit(across - dot(across, down)[..., None] * down)
    return np.stack([across, down, np.cross(across, down)], -1)


def nearest_rotation(matrices: Array) -> Array:
    left, _, right = np.linalg.svd(matrices)
    left[..., 2] *= np.linalg.det(left @ right)[..., None]  # or it could be a reflection
    return np.asarray(left @ right)


def blend(first: Array, second: Array, share: Array | float) -> Array:
    """`share` [...] of the way from the first rotation to the second."""
    return np.asarray(first @ from_vector(to_vector(inverse(first) @ second) * np.asarray(share)[..., None]))
