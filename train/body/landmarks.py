"""Where the face model's points lie on the mannequin, found by showing it a render."""

import numpy as np
from scipy.spatial import KDTree

from motion_core.common.arrays import Array, to_bytes
from motion_core.common.imaging import spread
from motion_core.common.meshes import vertex_normals
from motion_core.pose.estimators import face
from motion_core.pose.estimators.lite import Region
from motion_core.rendering.raster import interpolate, rasterise

_SIDE, _PIXELS_PER_TORSO = 768, 1100
_SKIN = np.array([225, 175, 150])
_OUTLINE_DEPTH = 0.02  # torso lengths: a point that is this far behind where it should be has missed the face


def face_landmarks(vertices: Array, faces: Array, tone: Array, head: Array) -> Array:
    """[468, 3] on the surface. `head` [V] marks its vertices, and `tone` [V] draws its eyes and mouth."""
    centre = (vertices[head].min(0) + vertices[head].max(0)) / 2
    points = (vertices - centre) * _PIXELS_PER_TORSO + _SIDE / 2
    light = 0.35 + 0.65 * (vertex_normals(vertices, faces) @ [0, -0.35, -0.94]).clip(0)
    buffer = rasterise(points, faces, (_SIDE, _SIDE))
    depth, shown = buffer.depth, buffer.face
    picture = to_bytes(interpolate((light * tone)[faces, None], points, faces, shown) * _SKIN)
    model = face.FaceModel()
    looks = [
        model.look(picture, Region(complex(_SIDE / 2, 0.57 * _SIDE), -1j * _SIDE * zoom * np.exp(1j * tilt)))[0]
        for zoom in (0.7, 0.75, 0.8)
        for tilt in (-0.05, 0, 0.05)
    ]
    found = np.mean(looks, 0) - (0.5, 0.5, 0)
    x, y = found[:, :2].round().astype(int).T
    surface = spread(np.dstack([depth, depth]) * (shown >= 0)[..., None], shown >= 0)[y, x, 0]
    # At the outline a ray grazes the cheek or misses it, so the model's own depth is used there.
    predicted = found[:, 2] + np.median(surface - found[:, 2])
    found[:, 2] = np.where(abs(surface - predicted) < _OUTLINE_DEPTH * _PIXELS_PER_TORSO, surface, predicted)
    landmarks = (found - _SIDE / 2) / _PIXELS_PER_TORSO + centre
    mirrored = landmarks * (-1, 1, 1)
    twins = KDTree(mirrored).query(landmarks)[1]
    mutual = twins[twins] == np.arange(len(twins))
    return np.asarray(np.where(mutual[:, None], (landmarks + mirrored[twins]) / 2, landmarks))
