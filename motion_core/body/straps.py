"""The straps and armholes of a sleeveless top, on the trunk's chart."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import at, distance_to, from_nearest, grow, hull_of, signed_distance, touching, wrapped_blur
from ..parsing.labels import commonest
from .swatch import LOOSE, SKIN, Swatch

ARMPITS, NECK = -0.8, 0.19
"""On the template: the height of the first, and half the width of the second."""

_SHOULDER = 0.25  # from the middle
_COLLARBONE = -0.93  # cloth that reaches this high on a bare shoulder is a strap
_ARMHOLE = (-0.94, 0.22, 0.18)  # its height, and half its height and depth
_TRAPEZIUS, _CORD = -1.17, 0.011  # its height; and half the width of a halter's cord
_SCOOP, _HULL_SIDE = (-1.1, -0.6), 400  # the heights of a neckline; and pixels in which its hull is drawn
# In torso lengths.
_BY_STRAP, _NOTCH = 0.06, 0.04
_EVEN, _GROWTH, _BINDING = 0.022, 0.007, 0.018  # over which an edge is smoothed; how far it moves; and half its width


def bare_shoulders(materials: Array, swatch: Swatch, known: Array, torso: float) -> None:
    """Without sleeves, cloth reaches no further out on a shoulder than it is seen to on either."""
    x, y, z = np.moveaxis(swatch.surface, -1, 0)
    levels, cloth = np.linspace(-1.2, ARMPITS, 12), known & ~np.isin(swatch.materials, (SKIN, *LOOSE))
    reach = [abs(x[cloth & (abs(y - level) < 0.02)]).max(initial=0.6 * NECK) for level in levels]
    reach = gaussian_filter1d(np.maximum.accumulate(median_filter(reach, 3, mode="nearest")), 1.8, mode="nearest")
    in_armhole = np.hypot((y - _ARMHOLE[0]) / _ARMHOLE[1], (z + 0.02) / _ARMHOLE[2]) < 1
    bare = (abs(x) > np.interp(y, levels, reach)) & (y < ARMPITS) | in_armhole & (abs(x) > _SHOULDER)
    bare = wrapped_blur(bare, 0.03 * torso, 0.03 * torso) > 0.5
    materials[bare] = SKIN
    # Under a lock of hair, a neckline runs as on the other side.
    is_skin = (swatch.owned > 0.3) & (swatch.materials == SKIN)
    materials[grow(is_skin[:, ::-1], 2) & (swatch.owned < 0.3) & (z < 0) & (y < _COLLARBONE)] = SKIN
    # Under the arm the photo is too slanted to say where an armhole ends.
    doubt = wrapped_blur((abs(x) > _SHOULDER) & (abs(y - ARMPITS) < 0.12) & (bare != (swatch.materials == SKIN)), 2, 2)
    swatch.trust *= ramp(doubt, 0.3, 0.05)
    # Beside a strap, what is labelled skin is partly cloth.
    by_strap = ramp(distance_to(swatch.materials != SKIN), _BY_STRAP * torso, 0) * (abs(x) > _SHOULDER)
    swatch.trust *= 1 - np.sqrt(by_strap) * (swatch.materials == SKIN)
    swatch.owned *= ramp(doubt, 0.3, 0.05)
    # Straps go on over the shoulders, though a parser loses them there.
    if (cloth & (y < _COLLARBONE)).any():
        tops = cloth & (y < y[cloth].min() + 0.06)
        inner, outer = np.quantile(abs(x[tops]), [0.05, 0.95])
        if inner > 0.7 * NECK:
            materials[(abs(x) > inner) & (abs(x) < outer) & (y < _COLLARBONE)] = commonest(swatch.materials[tops])
            # Behind, they run into the back without a notch.
            is_notch = (z > 0) & (wrapped_blur(materials != SKIN, _NOTCH * torso, _NOTCH * torso) > 0.5)
            materials[is_notch & (materials == SKIN)] = commonest(swatch.materials[tops])
        elif outer < _SHOULDER:  # a halter hangs by a cord that no parser sees
            apex = y[cloth].min() + 0.03
            from_cord = abs(abs(x) - lerp(outer - _CORD, NECK + _CORD, ramp(y, apex, _TRAPEZIUS))) + (y - apex).clip(0)
            materials[from_cord < _CORD] = commonest(swatch.materials[tops])
            swatch.keep(ramp(from_cord, 1.5 * _CORD, 3 * _CORD))


def _scoop(trunk: Swatch, is_skin: Array) -> Array:
    """[h, w] bool: the hull of a neckline, which has no bump seen from the front."""
    x, y, z = np.moveaxis(trunk.surface, -1, 0)
    in_front = (z < 0) & (abs(x) < _SHOULDER) & (y > _SCOOP[0]) & (y < _SCOOP[1])
    bare = touching(is_skin & in_front, abs(x) < NECK / 4)
    if min(bare.any(0).sum(), bare.any(1).sum()) < 3 or abs(x[bare]).max() > 0.98 * _SHOULDER:  # or it has no straps
        return bare
    places = (_HULL_SIDE * np.dstack([x + 0.5, y + 1.5])).astype(np.float32)
    return np.asarray(at(hull_of(places[bare], (_HULL_SIDE, _HULL_SIDE)), places) & in_front)


def with_even_straps(trunk: Swatch, materials: Array, torso: float) -> Array:
    """`materials` [h, w] whose neckline and armholes are curves. Where the photo gives out, its labels are chewed."""
    is_skin = materials == SKIN
    if is_skin.all() or not is_skin.any():
        return materials
    reach, is_skin = _EVEN * torso, is_skin | _scoop(trunk, is_skin)
    once = wrapped_blur(signed_distance(~is_skin), reach, reach)
    outside = 2 * once - wrapped_blur(once, reach, reach) - _GROWTH * torso  # one blur alone would wear a strap away
    shown = wrapped_blur(trunk.owned * trunk.trust, reach, reach)
    is_doubtful, weights = ramp(shown, 0.9, 0.7), wrapped_blur(shown, 2 * reach, 2 * reach) ** 2 + 1e-4
    # The side that is seen better speaks for both.
    outside = lerp(outside[:, ::-1], outside, weights / (weights + weights[:, ::-1]))
    trunk.trust = trunk.trust * (1 - is_doubtful * ramp(abs(outside), 2 * _BINDING * torso, _BINDING * torso))
    even = np.where(outside > 0, SKIN, from_nearest(materials, ~is_skin))
    return np.asarray(np.where(is_doubtful > 0.3, even, materials), np.uint8)
