"""The muscles of a neck, without which it is a tube. Lengths are in the template's units."""

import numpy as np

from ..common.arrays import Array, lerp
from ..pose.estimators import face
from .markings import CREASE, PALE, spot
from .swatch import Swatch
from .template import load_template

_AXIS = -0.06  # the depth of the neck's middle
_TOP, _BOTTOM = 0.05, 0.36  # below the ears: where the muscle begins, and the pit of the throat
_ROUND_NECK = (1.65, 0.2)  # radians from the front, at those two heights
# Its ridge and the grooves before and behind it: radians from its middle, half their width, and their colour.
_BANDS = ((0, 0.17, 0.7 * PALE), (-0.36, 0.16, 0.42 * CREASE), (0.42, 0.2, 0.22 * CREASE))


def neck_markings(swatch: Swatch) -> Array:
    """[h, w, 3] to add to the log colour of the head's or the neck's chart."""
    x, y, z = np.moveaxis(swatch.surface, -1, 0)
    along = ((y - load_template().landmarks[0, face.LEFT_EAR, 1] - _TOP) / (_BOTTOM - _TOP)).clip(0, 1)
    aside = np.arctan2(abs(x), _AXIS - z) - lerp(*_ROUND_NECK, along**1.3)
    bands = sum(spot(aside - middle, width) * colour for middle, width, colour in _BANDS)
    return np.asarray(bands * np.sin(np.pi * along)[..., None] * spot(np.hypot(x, z - _AXIS).clip(0.13) - 0.13, 0.04))
