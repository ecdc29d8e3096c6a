"""What a bare arm or leg has where the photo does not show it. Lengths are in the template's units."""

import numpy as np

from ..common.arrays import Array, length, ramp
from ..common.imaging import wrapped_blur
from . import bones
from .markings import CREASE, FLUSH, PALE, spot
from .swatch import SKIN, Swatch
from .template import load_template

_KNEE_LINES, _LINE = (-0.012, 0.012), 0.005  # the heights of the creases behind a knee, and half their width
_HOLLOW, _TENDON = np.array([0.045, 0.08]), 0.06  # half its width and height; and how far aside the tendons run
_ELBOW = 0.055
_FEATHER = (0.035, 0.025)  # torso lengths, across and along


def feather_skin(limb: Swatch, materials: Array, torso: float) -> None:
    """The photo's skin runs out gradually, since an edge on a bare limb looks like a scar. `torso` is in texels."""
    inside = ramp(wrapped_blur(limb.owned, *np.multiply(_FEATHER, torso)), 0.5, 1)
    limb.owned = np.where(materials == SKIN, limb.owned * inside, limb.owned)


def limb_markings(swatch: Swatch) -> Array:
    """[h, w, 3] to add to its log colour: the hollow of a knee, or the point of an elbow."""
    side, is_leg = bones.SIDES[0], swatch.name in bones.LEGS
    places = np.dstack([abs(swatch.surface[..., 0]), swatch.surface[..., 1:]])
    offsets = (places - load_template().joints[0, side.shin if is_leg else side.forearm]).astype(np.float32)
    x, y, z = np.moveaxis(offsets, -1, 0)
    behind = ramp(z, 0, 0.05)[..., None]
    if not is_leg:
        return np.asarray(behind * spot(np.hypot(x, y), _ELBOW) * 0.3 * (CREASE + FLUSH))
    lines = sum(spot(y - height, _LINE) for height in _KNEE_LINES) * spot(x, _TENDON)
    hollow = spot(length(offsets[..., :2] / _HOLLOW), 1)
    tendons = spot(abs(x) - _TENDON, _TENDON / 4) * spot(y + _TENDON, 2 * _TENDON)
    return np.asarray(behind * ((0.2 * lines + 0.25 * hollow) * CREASE + 0.6 * tendons * PALE))
