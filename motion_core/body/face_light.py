"""A face that is lit from one side turns its other cheek into the light, and must not stay dark there."""

import numpy as np
from scipy.spatial import KDTree

from ..common.arrays import Array, ramp
from ..common.imaging import at, blur, grow
from ..parsing.labels import Label
from .bones import HEAD, Part
from .figure import TORSO
from .mannequin import Mannequin

_BLACK = 12  # added before the logarithm
_REACH = 0.022 * TORSO
_TOWARDS_LIT = 0.55  # of the way from the darker cheek to the lighter, where they meet
_MOST = 0.38  # in log colour


def evening_gains(body: Mannequin) -> Array:
    """float32 [V]: log factors on the photo that make both cheeks alike."""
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
    return gains
