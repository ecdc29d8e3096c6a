"""Triangle meshes: vertices [V, 3] and faces [F, 3]. Seen with x right, y down and z away, normals point outward."""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU, splu

from .arrays import Array, length
from .kernels import kernel

_COTANGENTS = (0.05, 3)  # a sliver's would be negative or huge


@kernel
def vertex_normals(vertices: Array, faces: Array) -> Array:
    """[V, 3] of unit length. Faces count less the longer their edges are (Max, 1999), which suits an uneven mesh."""
    normals = np.zeros_like(vertices)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        ab = bc = ca = 1e-9  # the edges' squares
        for axis in range(3):
            ab += (vertices[b, axis] - vertices[a, axis]) ** 2
            bc += (vertices[c, axis] - vertices[b, axis]) ** 2
            ca += (vertices[a, axis] - vertices[c, axis]) ** 2
        weight = 1 / (ab * bc * ca)
        for axis in range(3):
            one, two = (axis + 1) % 3, (axis + 2) % 3
            area = (vertices[b, one] - vertices[a, one]) * (vertices[c, two] - vertices[a, two])
            area -= (vertices[b, two] - vertices[a, two]) * (vertices[c, one] - vertices[a, one])
            normals[a, axis] += area * weight * bc
            normals[b, axis] += area * weight * ca
            normals[c, axis] += area * weight * ab
    for vertex in range(len(normals)):
        size = np.sqrt(normals[vertex, 0] ** 2 + normals[vertex, 1] ** 2 + normals[vertex, 2] ** 2) + 1e-20
        for axis in range(3):
            normals[vertex, axis] /= size
    return normals


def edges_of(faces: Array) -> Array:
    """[E, 2], each once."""
    pairs = np.sort(faces[:, [0, 1, 1, 2, 2, 0]].reshape(-1, 2), 1).astype(np.int64)
    count = int(faces.max()) + 1
    return np.stack(np.divmod(np.unique(pairs[:, 0] * count + pairs[:, 1]), count), 1)


def beside(edges: Array, chosen: Array) -> Array:
    """[V] bool: the `chosen` [V] vertices, and those that share an edge with one."""
    return np.isin(np.arange(len(chosen)), edges[chosen[edges].any(1)], kind="table")


def adjacency(edges: Array, weights: Array | float = 1.0) -> sparse.csr_array:
    """[V, V], symmetric."""
    count = int(edges.max()) + 1
    half = sparse.csr_array((np.broadcast_to(weights, len(edges)), tuple(edges.T)), (count, count))
    return half + half.T


def averaging(edges: Array) -> sparse.csr_array:
    """[V, V]: takes values to the mean of their neighbours'."""
    neighbours = adjacency(edges)
    return sparse.diags_array(1 / np.maximum(neighbours.sum(1), 1)) @ neighbours


def smoothed(edges: Array, values: Array, share: Array, steps: int) -> Array:
    """Values [V, C] that have moved `share` [V] of the way to their neighbours' mean, that many times."""
    chosen = np.flatnonzero(share[: edges.max() + 1])
    mean, values = averaging(edges)[chosen], values.copy()
    for _ in range(steps):
        values[chosen] += share[chosen, None] * (mean @ values[: mean.shape[1]] - values[chosen])
    return values


def diffuse(neighbours: sparse.csr_array, values: Array, hold: Array) -> Array:
    """The smoothest field over a mesh that keeps to `values` [V, ...] as firmly as `hold` [V] says."""
    return np.asarray(factorised(laplacian(neighbours) + sparse.diags_array(hold)).solve((values.T * hold).T))


def laplacian(neighbours: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(neighbours.sum(1)) - neighbours)


def factorised(system: sparse.csr_array) -> SuperLU:
    """For a symmetric, positive definite system."""
    return splu(system.tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True})


def cotangent_weights(vertices: Array, faces: Array) -> sparse.csr_array:
    """[V, V]: an adjacency under which an uneven mesh is evenly stiff."""
    starts, ends = np.roll(faces, 1, 1), np.roll(faces, 2, 1)
    first, second = vertices[starts] - vertices[faces], vertices[ends] - vertices[faces]
    cotangents = (first * second).sum(2) / length(np.cross(first, second)).clip(1e-9)
    half = sparse.csr_array((cotangents.ravel() / 2, (starts.ravel(), ends.ravel())), (len(vertices),) * 2)
    weights = half + half.T
    weights.data = weights.data.clip(*_COTANGENTS)
    return weights


def vertex_areas(vertices: Array, faces: Array) -> Array:
    """[V]: a third of each face round it."""
    first, second, third = vertices[faces.T]
    return np.bincount(faces.ravel(), np.repeat(length(np.cross(second - first, third - first)) / 6, 3), len(vertices))


def grid_faces(rows: int, columns: int) -> Array:
    """The faces of a tube of rings from top to bottom, whose vertices run from the front towards +x."""
    row, column = np.indices((rows - 1, columns)).reshape(2, -1)
    here, beside = row * columns + column, row * columns + (column + 1) % columns
    quads = np.stack([here, here + columns, beside, beside, here + columns, beside + columns], 1)
    return quads.reshape(-1, 3).astype(np.int32)
