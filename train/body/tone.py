"""The markings that make one flat colour read as skin on hands, cheeks and ears."""

from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from motion_core.body import bones
from motion_core.common.arrays import Array, length, ramp, unit
from motion_core.common.meshes import edges_of, smoothed, vertex_normals
from motion_core.pose.estimators import face

from .mannequin import openness

# Factors on red, and on green and blue.
_HOLLOW, _SHADE = (0.95, 0.93), (0.73, 0.67)
_CONTOUR = (0.92, 0.89)
_JAWLINE = (0.86, 0.82)
_HAND = (1.01, 1.01)  # makes up for the creases
_CREASE, _KNUCKLE, _NAIL, _PALM = (0.8, 0.64), (0.95, 0.89), (1.1, 1.14), (1.06, 1.02)
_LOBE, _JAW_ANGLE = (0.06, 0.045), (0.145, 0.02)  # down and back from the face's outline at the ear
_JAW_SHADOW = (0.17, 0.05)  # torso lengths from the jaw, where it begins and where it is full


def skin_tone(vertices: Array, joints: Array, faces: Array, weights: Array, ears: Array, landmarks: Array) -> Array:
    """[V, 2]. `landmarks` are the face's [468, 3]."""
    tone, normals = np.ones((len(vertices), 2)), vertex_normals(vertices, faces)

    def mark(share: Array, factors: tuple[float, float]) -> None:
        tone[:] *= 1 + share[:, None] * (np.array(factors) - 1)

    creased = ears.copy()
    for side in bones.SIDES:
        hand = ramp(weights[:, [side.hand, *side.fingers]].sum(1), 0.5, 1)
        mark(hand, _HAND)
        back = back_of_hand(joints, side)
        backward = normals @ back
        palm = hand * ramp(backward, 0, -0.6)
        creased += 0.75 * hand - 0.3 * palm  # more would look like dirt
        mark(palm, _PALM)
        nearest = length(vertices[:, None] - joints[side.fingers[1:]]).min(1)
        mark(hand * ramp(backward, -0.2, 0.5) * ramp(nearest, 0.04, 0.018), _KNUCKLE)
        for first, second in pairwise(side.fingers[3::3]):  # the hollows between the tendons
            hollow = np.linspace(joints[side.hand], (joints[first] + joints[second]) / 2, 12)[6:]
            offsets = vertices[:, None] - hollow
            sideways = length(offsets - (offsets @ back)[..., None] * back).min(1)
            mark(hand * ramp(backward, 0, 0.5) * ramp(sideways, 0.018, 0.004), _HOLLOW)
        for last in side.fingers[2::3]:
            past = (vertices - joints[last]) @ unit(joints[last] - joints[last - 1])
            mark(ramp(weights[:, last], 0.5, 0.9) * ramp(past, 0.015, 0.03) * ramp(backward, 0, 0.4), _NAIL)
    sky = openness(vertices, faces)
    mark(creased * (1 - smoothed(edges_of(faces), sky[:, None], 0.5 * creased, 3)[:, 0]).clip(0) ** 1.3, _CREASE)
    mark(ears, _KNUCKLE)
    mark(_under_cheekbone(vertices, landmarks) * weights[:, bones.HEAD] * (1 - ears), _CONTOUR)
    mark(ears * ramp(sky, 0.9, 0.4), _CREASE)
    # The jaw and the ears shade the neck.
    on_head = ramp(weights[:, [bones.NECK, bones.HEAD]].sum(1), 0.2, 0.6) * (1 - ears)
    jaw = vertices[(weights[:, bones.HEAD] > 0.8) & (normals[:, 1] > 0.6) & (ears == 0)]
    below_jaw = ramp(KDTree(jaw).query(vertices)[0], *_JAW_SHADOW) * ramp(weights[:, bones.HEAD], 0.9, 0.6)
    shade = np.minimum(1.5 * (1 - sky) + np.maximum(0.7 * ramp(normals[:, 1], 0.25, 0.8), 0.75 * below_jaw), 1)
    mark(on_head * smoothed(edges_of(faces), shade[:, None], 0.7 * on_head, 5)[:, 0], _SHADE)
    behind = behind_jaw(vertices, landmarks)
    mark(on_head * ramp(behind, -0.008, 0.016) * ramp(behind, 0.13, 0.025), _JAWLINE)
    return tone


def behind_jaw(vertices: Array, landmarks: Array) -> Array:
    """[V]: the distance, seen from the side, behind and below the jaw's edge. It is large above the ear's lobe."""
    ear, chin = landmarks[[face.LEFT_EAR, face.CHIN], 1:]
    corners = np.array([ear + _LOBE, ear + _JAW_ANGLE, chin])
    edge = np.vstack([np.linspace(*pair, 20, endpoint=False) for pair in pairwise(corners)])
    edge = gaussian_filter1d(edge, 3, axis=0, mode="nearest")
    distances, nearest = KDTree(edge).query(vertices[:, 1:])
    outward = np.gradient(edge, axis=0)[:, ::-1] * (-1, 1)
    is_behind = ((vertices[:, 1:] - edge[nearest]) * outward[nearest]).sum(1) > 0
    return np.asarray(np.where(is_behind, distances + 2 * (edge[0, 0] - vertices[:, 1]).clip(0), -distances))


def back_of_hand(joints: Array, side: bones.Side) -> Array:
    """[3]: its normal."""
    index, little = joints[[side.fingers[3], side.fingers[12]]] - joints[side.hand]
    return unit(side.sign * np.cross(index, little))


def _under_cheekbone(vertices: Array, landmarks: Array) -> Array:
    """[V] in 0–1: the side of the face darkens from the cheekbone to the jaw. In one tone it looks swollen."""
    (_, ear_height, ear), (_, mouth_height, mouth) = landmarks[[face.LEFT_EAR, face.LIPS]]
    x, y, z = vertices.T
    below = y - np.interp(z, [mouth + 0.03, ear], [mouth_height - 0.02, ear_height + 0.005])
    hollow = np.exp(-(((below - 0.02) / 0.028) ** 2))
    behind_eye = ramp(z, ear - 0.12, ear - 0.02) * ramp(abs(x), 0.05, 0.1) * ramp(z, ear + 0.12, ear + 0.06)
    return np.asarray(behind_eye * (0.3 + 0.4 * ramp(below, -0.03, 0.05) + 0.3 * hollow))
