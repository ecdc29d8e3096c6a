"""Giving the mannequin's feet the shape of shoes.

A shoe is described from the floor under its ankle, in torso lengths: sideways, up and forward.
"""

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import distance_transform_edt, gaussian_filter, map_coordinates

from motion_core.body import bones
from motion_core.body.shoes import ANKLE_HEIGHT, SOLE_HEIGHT, sole_rise
from motion_core.common.arrays import Array, ramp, unit
from motion_core.common.meshes import adjacency, edges_of, vertex_normals

# At each distance forward: half the width, and the height of the upper.
_LAST = [
    (-0.118, 0.0, 0.3),
    (-0.11, 0.032, 0.36),
    (-0.085, 0.058, 0.36),
    (-0.04, 0.072, 0.36),
    (0.04, 0.076, 0.34),
    (0.085, 0.079, 0.205),
    (0.15, 0.086, 0.15),
    (0.24, 0.094, 0.116),
    (0.32, 0.086, 0.104),
    (0.375, 0.064, 0.096),
    (0.405, 0.036, 0.084),
    (0.415, 0.0, 0.068),
]
_FULLNESS = 2.3  # of the upper's section; an ellipse has 2
_HEEL_LEAN = 0.04  # towards the ankle, at the top
_WELT = 0.004  # by which the sole stands out
_AXES, _VOXEL = np.array([1, -1, -1]), 0.003
_CORNER, _FAR_CORNER = np.array([-0.16, -0.06, -0.2]), np.array([0.16, 0.36, 0.5])


def shod(vertices: Array, joints: Array, faces: Array) -> Array:
    """Each foot is blown up to the shoe's surface, while its vertices spread over that."""
    neighbours, distances = adjacency(edges_of(faces)), _distances()
    creases = abs(gaussian_filter(distances, 2) - distances)
    grids = [distances, 1 + 4 * creases / creases.max(), *np.gradient(distances, _VOXEL)]
    left, right = (joints[side.foot] for side in bones.SIDES)
    floor = np.where(vertices[:, :1] > 0, left, right) + np.array([0, ANKLE_HEIGHT, 0])
    share = ramp((floor - vertices)[:, 1:2], ANKLE_HEIGHT + 0.055, ANKLE_HEIGHT - 0.04) ** 2
    for step in range(100):
        places = ((vertices - floor) * _AXES - _CORNER) / _VOXEL
        outside, pull, *slope = (map_coordinates(grid, places.T, order=1, mode="nearest")[:, None] for grid in grids)
        # At first it only shrinks into the shoe, which undoes the toes' folds.
        outside = outside if step > 15 else outside.clip(0)
        towards_creases = neighbours @ (pull * vertices) / (neighbours @ pull) - vertices
        normals = vertex_normals(vertices, faces)
        outward = unit(np.hstack(slope) * _AXES + normals * (outside < -0.004))
        vertices = vertices + share * (0.3 * towards_creases - outside.clip(-0.008, 0.008) * outward)
    return vertices


def _distances() -> Array:
    """A grid of the distance outside the shoe."""
    axes = (np.arange(start, end, _VOXEL) for start, end in zip(_CORNER, _FAR_CORNER, strict=True))
    across, height, forward = np.meshgrid(*axes, indexing="ij", sparse=True)
    forward = forward - _HEEL_LEAN * ramp(height, 0.06, 0.26) * ramp(forward, 0.04, -0.1)
    places, *profiles = np.transpose(_LAST)
    half_width, top = (np.nan_to_num(PchipInterpolator(places, each, extrapolate=False)(forward)) for each in profiles)
    bottom = sole_rise(forward)
    up = np.maximum(height - SOLE_HEIGHT, 0) / np.maximum(top - SOLE_HEIGHT, 1e-3)
    upper = (abs(across) / (half_width + 1e-6)) ** _FULLNESS + up**_FULLNESS < 1
    sole = (abs(across) < half_width + _WELT) & (half_width > 0) & (height < SOLE_HEIGHT)
    inside = (upper | sole) & (height > bottom)
    return np.asarray(_VOXEL * gaussian_filter(distance_transform_edt(~inside) - distance_transform_edt(inside), 1.6))
