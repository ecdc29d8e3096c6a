"""Rotation matrices [..., 3, 3], in batches of any shape."""

import numpy as np
from scipy.spatial.transform import Rotation

from .arrays import Array, length, unit
from .kernels import kernel

_POLAR_STEPS = 6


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


@kernel
def nearest_rotations(matrices: Array) -> Array:
    """For [N, 3, 3], several times quicker than by their singular values.

    Adding its cofactors evens out a matrix's stretches. It also mends one that is flat or slightly mirrored.
    """
    rotations, own = matrices.copy(), np.empty((3, 3), matrices.dtype)
    for each in rotations:
        for step in range(_POLAR_STEPS + 1):
            size = 1e-30
            for entry in each.flat:
                size += entry**2 / 3
            for row, column in np.ndindex(3, 3):
                own[row, column] = each[row, column] = each[row, column] / np.sqrt(size)
            for row, column in np.ndindex(3 * (step < _POLAR_STEPS), 3):
                one, two, left, right = (row + 1) % 3, (row + 2) % 3, (column + 1) % 3, (column + 2) % 3
                each[row, column] += own[one, left] * own[two, right] - own[one, right] * own[two, left]
    return rotations


def blend(first: Array, second: Array, share: Array | float) -> Array:
    """`share` [...] of the way from the first rotation to the second."""
    return np.asarray(first @ from_vector(to_vector(inverse(first) @ second) * np.asarray(share)[..., None]))
