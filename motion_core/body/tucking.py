"""Pressing what a skirt covers back inside it, wherever that has come through. Lengths are in the template's units."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..common.arrays import Array, ramp
from ..common.imaging import distance_to, resize
from ..common.kernels import kernel
from ..common.meshes import averaging, grid_faces, vertex_normals
from .bones import FEET, LEGS, Part
from .views import View

_MARGIN, _MOST = 0.016, 0.35  # inside the cloth; and the furthest that a vertex is pressed
_OVER_HEM = (0.05, 0.25)  # between which a leg comes to be surely covered


@dataclass(frozen=True)
class Tuck:
    covered: Array  # [N]: the body's vertices
    shares: Array  # float32 [N]
    smoothing: sparse.csr_array  # [N, N]: neighbours that are pressed unlike each other would make teeth
    cloth: Array  # [R C]: the skirt's vertices
    faces: Array  # int32 [F, 3] between those
    is_closed: Array  # float32 [R C]: 0 at the hem and at a slit, where a leg may come out

    @classmethod
    def of(cls, view: View, rings: Array) -> Tuck:
        assert view.skirt
        is_cloth = np.pad(resize(view.skirt.alpha, rings.shape[::-1]) > 0.5, ((0, 1), (0, 0)))
        heights = view.vertices[:, 1]
        waist, hem = heights[rings[0]].mean(), np.quantile(heights[rings[is_cloth[:-1]]], 0.99)
        shares = view.within(Part.TRUNK, *LEGS) * ramp(hem - heights, *_OVER_HEM) * ramp(heights - waist, 0.15, 0.3)
        shares = np.where(view.within(*LEGS, *FEET) & view.mannequin.garments.is_gown, 1, shares)
        is_closed = ramp(distance_to(~is_cloth)[:-1], 0.5, 2.5).astype(np.float32)
        covered = np.flatnonzero(shares)
        mean = averaging(view.mannequin.template.edges)[covered][:, covered].astype(np.float32)
        cloth = rings.ravel(), grid_faces(*rings.shape), is_closed.ravel()
        return cls(covered, shares[covered].astype(np.float32), mean @ mean @ mean, *cloth)

    def apply(self, points: Array, scale: float) -> None:
        """Move the posed `points` [V, 3]."""
        cloth = points[self.cloth]
        planes = np.ascontiguousarray(cloth.T), vertex_normals(cloth, self.faces)
        pushes = _pushes(points[self.covered], self.shares, *planes, self.is_closed, scale)
        points[self.covered] += self.smoothing @ pushes


@kernel
def _pushes(points: Array, shares: Array, cloth: Array, normals: Array, is_closed: Array, scale: float) -> Array:
    """[N, 3] for `points` [N, 3]. `cloth` is [3, M]. The nearest of its vertices stands for the surface."""
    pushes = np.empty_like(points)
    for vertex in range(len(points)):
        x, y, z = points[vertex, 0], points[vertex, 1], points[vertex, 2]
        # The distance and the vertex are one number, so that the least is found in vector instructions.
        least = np.int32(2**31 - 1)
        for other in range(cloth.shape[1]):
            square = (x - cloth[0, other]) ** 2 + (y - cloth[1, other]) ** 2 + (z - cloth[2, other]) ** 2
            steps = np.int32(min(square * np.float32(1e5 / scale**2), np.float32(2**18)))
            least = min(least, np.int32(steps << 12 | other))
        nearest, outside = least & 4095, _MARGIN * scale
        for axis in range(3):
            outside += (points[vertex, axis] - cloth[axis, nearest]) * normals[nearest, axis]
        push = shares[vertex] * is_closed[nearest] * min(max(outside, 0.0), _MOST * scale)
        for axis in range(3):
            pushes[vertex, axis] = -push * normals[nearest, axis]
    return pushes
