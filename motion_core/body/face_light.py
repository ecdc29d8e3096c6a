"""The light on a face that turns: its dark cheek comes into the light, and its side must not look flat."""

import numpy as np
from scipy.spatial import KDTree

from ..common.arrays import Array, length, lerp, ramp
from ..common.imaging import at, blur, grow
from ..parsing.labels import Label
from ..pose.estimators import face
from .bones import HEAD, Part
from .capsules import from_axis
from .figure import TORSO
from .mannequin import Mannequin
from .template import Template

_BLACK = 12  # added before the logarithm
_REACH = 0.022 * TORSO
_TOWARDS_LIT = 0.8  # of the way from the darker cheek to the lighter, where they meet
_MOST = 0.38  # in log colour
# In log colour; and heights and depths in the template's units.
_HOLLOW, _UNDER_BONE, _HOLLOW_WIDTH = 0.16, np.array([0.025, 0]), 0.036
_TEMPLE, _TO_TEMPLE, _TEMPLE_WIDTH = 0.08, np.array([-0.02, 0.06]), 0.04


def _contours(template: Template) -> Array:
    """float32 [V]: the log brightness that a face loses under its cheekbones and at its temples."""
    marks = template.landmarks[0]
    _, y, z = template.vertices[0].T
    ear, mouth, eye = marks[[face.LEFT_EAR, face.LEFT_MOUTH_CORNER, face.LEFT_EYE[0]], 1:]
    from_side = np.column_stack([y, z])
    hollow = length(from_axis(from_side, lerp(ear, mouth, 0.2) + _UNDER_BONE, lerp(ear, mouth, 0.6) + _UNDER_BONE)[1])
    temple = length(from_side - eye - _TO_TEMPLE)
    shades = _HOLLOW * np.exp(-((hollow / _HOLLOW_WIDTH) ** 2)) + _TEMPLE * np.exp(-((temple / _TEMPLE_WIDTH) ** 2))
    is_side = ramp(abs(template.normals[:, 0]), 0.35, 0.75) * (1 - template.ears)
    return np.asarray(shades * is_side * template.weights[:, HEAD], np.float32)


def evening_gains(body: Mannequin) -> Array:
    """float32 [V]: log factors on the photo that make both cheeks alike, and hollow them as made-up ones are."""
    template, figure = body.template, body.figure
    gains = np.zeros(len(body.vertices), np.float32)
    skin = grow(figure.showing(Label.FACE), -1)
    if figure.face is None or figure.ink or not skin.any():
        return gains
    log = np.log(figure.colours[..., 1] + np.float32(_BLACK))
    sums = blur(np.dstack([log * skin, skin]).astype(np.float32), _REACH)
    own = np.flatnonzero(template.within(Part.HEAD, Part.NECK))
    places = template.vertices[0, own]
    twins, found = KDTree(places).query(places * (-1, 1, 1))[1], at(sums, body.vertices[own])
    tones, is_seen = found[:, 0] / (found[:, 1] + 1e-6), ramp(found[:, 1], 0.02, 0.15)
    steps = (tones[twins] - tones).clip(-_MOST, _MOST)
    shares = np.where(steps > 0, _TOWARDS_LIT, 1 - _TOWARDS_LIT) * is_seen * is_seen[twins]
    gains[own] = template.weights[own, HEAD] * shares * ramp(template.scalp[own], 0.01, -0.01) * steps
    return gains - _contours(template)
