"""How far each bone moves across the picture while a camera's shutter is open."""

from fractions import Fraction

import numpy as np

from ..body import bones
from ..body.skinning import Posture
from ..common.arrays import Array, length, ramp, unit
from ..common.rotations import dot

_SHUTTER = 1 / 125  # seconds
_SHARP = 0.0045  # of the template's units, taken off each trail so that slow parts keep all of their detail
_LONGEST = 0.06
_LEAP = (0.35, 0.2)  # the trunk and limbs' mean step, between which frames cease to be one motion
_ENDS = np.where(bones.CHILDREN < 0, np.arange(bones.COUNT), bones.CHILDREN)
_LIMBS = slice(bones.SIDES[1].toes + 1)


def trails(before: Posture, now: Posture, after: Posture, rate: Fraction) -> Array:
    """float32 [B, 2] in pixels, for half of that time. Jitter, a reversal and a cut leave none."""
    first, second, third = ((each.joints + each.joints[_ENDS])[:, :2] / 2 / now.scale for each in (before, now, after))
    arriving, leaving = second - first, third - second
    heading = unit(arriving + leaving)
    steps = np.minimum(dot(arriving, heading), dot(leaving, heading))
    is_continuous = ramp(max(length(each[_LIMBS]).mean() for each in (arriving, leaving)), *_LEAP)
    sizes = np.clip(steps * float(rate) * _SHUTTER / 2 - _SHARP, 0, _LONGEST) * is_continuous
    return np.asarray(now.scale * sizes[:, None] * heading, np.float32)
