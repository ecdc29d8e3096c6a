"""Giving the fitted head its own face, or its own shape if it is no human's. All in the figure's pixels."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import places_of
from ..common.meshes import smoothed
from ..pose.estimators import face
from . import bones
from .bones import Part
from .figure import TORSO, Figure
from .fitting import Fit
from .garments import Garments
from .template import Template

_WARP_WIDTH = 0.035  # torso lengths
_SIDEBURN = (0.022, 0.04, -0.006)  # on the template: half its width, and its end and its middle against the ear's front
_DIRECTIONS, _MUZZLE = 72, 0.22


def shaped_head(template: Template, fit: Fit, figure: Figure, garments: Garments, vertices: Array) -> Array:
    """The posed `vertices` [V, 3] with the head changed."""
    if garments.creature_head.any():
        return _inflated(template, garments.creature_head, vertices)
    if figure.face is not None:
        vertices = _warped(template, fit, figure.face, vertices)
    return smoothed(template.edges, vertices, template.ears * _by_covered_ear(template, garments), 60)


def scalp_of(template: Template, garments: Garments) -> Array:
    """[V]: the distance inside this head's hairline."""
    if garments.creature_head.any():
        return np.asarray(template.scalp + template.within(Part.HEAD, Part.NECK))
    # Hair that covers an ear covers the cheek behind it too.
    _, y, z = template.vertices[0].T
    _, ear_height, ear = template.landmarks[0, face.LEFT_EAR]
    curtain = np.minimum(z - ear + 0.04 - 3 * (y - ear_height + 0.02) ** 2, ear_height + 0.2 - y)
    covered = _by_covered_ear(template, garments) & template.within(Part.HEAD)
    falls = garments.long_hair.any()
    scalp = template.scalp
    if falls:  # it is combed back over the ear, and leaves a short sideburn
        scalp = np.minimum(scalp, np.maximum(ear_height - 0.015 - y, z - ear - 0.04))
    else:
        sideburn = np.minimum(_SIDEBURN[0] - abs(z - ear - _SIDEBURN[2]), ear_height + _SIDEBURN[1] - y)
        sideburn = np.minimum(sideburn, 0.2 * (0.5 - template.ears))  # it stays off the ear
        scalp = np.where(template.within(Part.HEAD), np.maximum(scalp, sideburn), scalp)
    return np.where(covered, np.maximum(scalp, curtain if falls else 0.1 * template.ears - 0.01), scalp)


def behind_ears(template: Template) -> Array:
    """[V] in 0–1, on the skull."""
    x, y, z = template.vertices[0].T
    side, ear_height, ear = template.landmarks[0, face.LEFT_EAR]
    is_skull = template.within(Part.HEAD) * ramp(abs(x) - side, 0.012, 0)
    return np.asarray(is_skull * ramp(z - ear, 0.06, 0.09) * ramp(y - ear_height, 0.14, 0.07))


def _by_covered_ear(template: Template, garments: Garments) -> Array:
    """[V] bool: on the same side of the body as one."""
    return np.where(template.vertices[0, :, 0] > 0, *garments.covered_ears)


def _warped(template: Template, fit: Fit, found: Array, vertices: Array) -> Array:
    """Smoothly, so that the photo's eyes, nose, mouth and jaw lie on their own geometry."""
    matrix = fit.posture.matrices(fit.joints)[bones.HEAD]
    landmarks = fit.landmarks @ matrix[:, :3].T + matrix[:, 3]
    size = np.ptp(fit.landmarks[:, 1]) / np.ptp(template.landmarks[0, :, 1])
    head, width = template.weights[:, bones.HEAD] > 0.05, _WARP_WIDTH * TORSO * size

    def closeness(points: Array) -> Array:
        squares = cdist(points, landmarks, "sqeuclidean") / width**2
        return np.asarray(np.exp(-squares / 2) + 2 * np.exp(-squares / 18))

    pulls = np.linalg.solve(closeness(landmarks) + 0.5 * np.eye(len(landmarks)), (found - landmarks)[:, :2])
    vertices = vertices.copy()
    vertices[head, :2] += template.weights[head, bones.HEAD, None] * (closeness(vertices[head]) @ pulls)
    return vertices


def _inflated(template: Template, pixels: Array, vertices: Array) -> Array:
    """A ball with the outline of `pixels` [H, W]."""
    places = places_of(pixels)
    centre, radii = places.mean(0), np.zeros(_DIRECTIONS)
    angles = np.arctan2(*(places - centre).T[::-1])
    np.maximum.at(radii, np.rint(angles * _DIRECTIONS / (2 * np.pi)).astype(int), length(places - centre))
    radii = gaussian_filter1d(radii, 0.8, mode="wrap")

    head = template.within(Part.HEAD)
    vertices = smoothed(template.edges, vertices, head, 300)
    low, high = vertices[head].min(0), vertices[head].max(0)
    rays = unit((vertices[head] - (low + high) / 2) / (high - low))
    known = np.arange(_DIRECTIONS) * 2 * np.pi / _DIRECTIONS
    outline = np.interp(np.arctan2(rays[:, 1], rays[:, 0]), known, radii, period=2 * np.pi)
    reach = lerp(outline, 0.85 * radii.mean(), ramp(abs(rays[:, 2]), 0, 1) ** 2)
    # A muzzle, a little below the middle.
    reach *= 1 + _MUZZLE * ramp(rays @ unit(np.array([0, 0.45, -1])), 0.8, 1)
    neck_depth = vertices[template.within(Part.NECK), 2].mean()
    vertices[head] = np.append(centre, neck_depth - 0.15 * radii.mean()) + rays * reach[:, None]
    return vertices
