"""Evening out a mesh's triangles. Each vertex is a row of values that starts with its position."""

from collections.abc import Callable

import numpy as np

from motion_core.common.arrays import Array, length, unit
from motion_core.common.meshes import edges_of
from motion_core.common.rotations import dot

_FLAT = -0.7  # the cosine of a corner that makes its face a sliver


def _edges_by_length(values: Array, faces: Array, limit: Array) -> tuple[Array, Array]:
    """The edges from shortest to longest, and their lengths over the `limit` [V] of their ends."""
    edges = edges_of(faces)
    ratios = length(values[edges[:, 0], :3] - values[edges[:, 1], :3]) / limit[edges].mean(1)
    order = np.argsort(ratios, kind="stable")
    return edges[order], ratios[order]


def _faces_at(faces: Array) -> list[set[int]]:
    around: list[set[int]] = [set() for _ in range(faces.max() + 1)]
    for face, corners in enumerate(faces.tolist()):
        for corner in corners:
            around[corner].add(face)
    return around


def split_long_edges(values: Array, faces: Array, longest: Callable[[Array], Array]) -> tuple[Array, Array]:
    while True:
        edges, ratios = _edges_by_length(values, faces, longest(values))
        around, busy = _faces_at(faces), set[int]()
        middles: list[Array] = []
        added = []
        faces = faces.copy()
        for first, second in edges[ratios > 1][::-1].tolist():
            shared = around[first] & around[second]
            if shared & busy:
                continue
            busy |= shared
            middle = len(values) + len(middles)
            middles.append((values[first] + values[second]) / 2)
            for face in sorted(shared):
                added.append(np.where(faces[face] == first, middle, faces[face]))
                faces[face, faces[face] == second] = middle
        if not middles:
            return values, faces
        values, faces = np.vstack([values, middles]), np.vstack([faces, added])


def collapse_short_edges(values: Array, faces: Array, shortest: Callable[[Array], Array]) -> tuple[Array, Array]:
    """An edge stays if joining its ends would pinch the surface or turn a face over."""
    while True:
        edges, ratios = _edges_by_length(values, faces, shortest(values))
        around, busy, dropped = _faces_at(faces), set[int](), set[int]()
        values, faces = values.copy(), faces.copy()
        for first, second in edges[ratios < 1].tolist():
            if first in busy or second in busy:
                continue
            rings = [set(faces[list(around[end])].ravel().tolist()) for end in (first, second)]
            moved = sorted(around[first] ^ around[second])
            middle = (values[first] + values[second]) / 2
            ends, before = np.isin(faces[moved], (first, second)), values[faces[moved], :3]
            after = np.where(ends[..., None], middle[:3], before)
            if len(rings[0] & rings[1]) != 4 or (_normals(before) * _normals(after)).sum(1).min() < 0.5:
                continue
            busy |= rings[0] | rings[1]
            dropped |= around[first] & around[second]
            values[first], faces[moved] = middle, np.where(ends, first, faces[moved])
        if not dropped:
            return values, faces
        used, corners = np.unique(np.delete(faces, sorted(dropped), 0), return_inverse=True)
        values, faces = values[used], corners.reshape(-1, 3)


def _normals(triangles: Array) -> Array:
    return unit(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))


def flip_slivers(vertices: Array, faces: Array, face_parts: Array) -> Array:
    """Faces [F, 3] with the long edge of each nearly flat one turned, where that leaves the parts' borders alone.

    Values that are smooth over the vertices would jump across such a face.
    """
    faces = faces.copy()
    face_of = {(face[at], face[at - 2]): index for index, face in enumerate(faces.tolist()) for at in range(3)}
    for index in [*range(len(faces))] * 3:
        cosines = _corner_cosines(vertices[faces[index]])
        if cosines.min() > _FLAT:
            continue
        tip, first, second = np.roll(faces[index], -cosines.argmin()).tolist()
        other = face_of[second, first]
        (far,) = set(faces[other].tolist()) - {first, second}
        flipped = [[tip, first, far], [tip, far, second]]
        is_better = _corner_cosines(vertices[flipped]).min() > cosines.min()
        if is_better and face_parts[other] == face_parts[index] and (tip, far) not in face_of:
            faces[[index, other]] = flipped
            del face_of[first, second], face_of[second, first]
            for number, face in zip((index, other), flipped, strict=True):
                face_of |= {(face[at], face[at - 2]): number for at in range(3)}
    return faces


def _corner_cosines(corners: Array) -> Array:
    """[..., 3, 3] -> [..., 3]"""
    return dot(unit(np.roll(corners, 1, -2) - corners), unit(np.roll(corners, -1, -2) - corners))
