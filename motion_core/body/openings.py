"""What is worn inside an open coat shares its label, so a gap in that would be filled with the coat."""

import numpy as np

from ..common.arrays import Array, greatest, lerp, ramp
from ..common.imaging import along_rows, wrapped_blur
from ..parsing.labels import Label
from .swatch import Swatch
from .tones import BLACK

_OTHER_CLOTH = 0.6  # in log colour
_MIDDLE = (0.24, 0.18)  # on the template: distances from the middle, between which an opening may be
_LEAST_SHARE = 0.5  # of what is seen down the very middle, which a logo does not fill
_REACH, _SOFTNESS = 0.03, 0.012  # torso lengths: over which colours are compared, and those of a gap are blurred


def down_the_opening(trunk: Swatch, materials: Array, made_up: Array, torso: float) -> Array:
    """Colours [h, w, 3] in which the other garment goes on up and down through what hair or a hand hides."""
    x, _, z = np.moveaxis(trunk.surface, -1, 0)
    is_top = materials == Label.UPPER_CLOTHES
    seen = is_top & (trunk.trust > 0.9)
    steps = np.log((trunk.colours.clip(0) + BLACK) / (made_up.clip(0) + BLACK))
    sums = wrapped_blur(np.dstack([steps, np.ones_like(x)]) * seen[..., None], _SOFTNESS * torso, _REACH * torso)
    is_other = greatest(abs(sums[..., :3])) > _OTHER_CLOTH * sums[..., 3]
    middle = seen & (abs(x) < _MIDDLE[1] / 3) & (z < 0)
    if (is_other & middle).sum() <= _LEAST_SHARE * middle.sum():
        return made_up
    known = np.dstack([np.exp(sums[..., :3] / (sums[..., 3:] + 1e-6)) * (made_up + BLACK) - BLACK, is_other])
    continued = np.stack([along_rows(plane.T, seen.T).T for plane in np.moveaxis(known, -1, 0)], -1)
    continued = wrapped_blur(continued.astype(np.float32), _SOFTNESS * torso, _SOFTNESS * torso)
    share = ramp(continued[..., 3], 0.4, 0.6) * ramp(abs(x), *_MIDDLE) * is_top * (z < 0) * seen.any(0)
    return lerp(made_up, continued[..., :3], share[..., None])
