"""Drawing an open sandal afresh, as straps on a bare foot. The photo's pixels would smear from any other side.

Its chart's rows are rings, so a strap goes on round along its row. Lengths are in the template's units.
"""

import numpy as np
from scipy.ndimage import grey_closing

from ..common.arrays import Array, length, lerp, ramp, runs
from ..common.imaging import along_rows, blur, grow, wrapped_blur
from .footwear import CUP, TOPMOST, above_sole, has_closed_toe, has_straps
from .markings import CREASE, FLUSH, PALE, mottling, spot
from .shoes import on_shoe
from .swatch import SKIN, Swatch
from .tones import BLACK
from .typicality import keeps_hue

_LEAST_CONTRAST = 0.25  # in log colour, between a strap and the skin
_LIKE_SKIN = (0.3, 0.2)  # in log colour
_STRAP = (0.4, 0.6)  # shares of the way from the skin's colour to the strap's
_RING, _ANKLE = (0.3, 0.45), 0.15  # shares of a row, between which it comes to be all strap; and from which height
_SHEEN = 0.7  # the share of the photo's light and shade that a strap keeps
_GLINT = 0.09  # of the way round: a narrower gap in a strap is a highlight
_SHADOW, _SHADOW_REACH = 0.35, 0.007  # beside a strap, in log colour; and in torso lengths
_GAP_SHADE = np.array([-0.4, -0.47, -0.47])
_BALL, _TOE_TIPS = 0.2, 0.345  # forward of the ankle: what is bare from the first stays so, and the second always is
# For the gaps between the toes: shares of the foot's width from its inside, and where each begins.
_GAPS = [0.33, 0.52, 0.69, 0.85], [0.325, 0.32, 0.31, 0.295]
_GAP_WIDTH, _NAIL = 0.024, (0.02, 0.008)  # a share of that width; a nail's height over the sole, and half its length


def is_sandal(foot: Swatch) -> bool:
    return has_straps(foot) and not has_closed_toe(foot)


def sandal(foot: Swatch, made_up: Array, ankle: Array, torso: float) -> Array | None:
    """Colours [h, w, 3] on the sole of `made_up`, or None if no strap shows. `ankle` [N, 3] is the leg's bare end."""
    log, upper = np.log(foot.colours.clip(0) + BLACK), above_sole(foot) > 0
    seen = grow(foot.trust > 0.4, -2) & upper
    if not (seen & (foot.materials == SKIN)).any() or not (seen & (foot.materials != SKIN)).any():
        return None
    bare = np.quantile(log[seen & (foot.materials == SKIN)], 0.6, 0)
    # A thin strap's pixels are partly skin, so those that are least like it count most.
    contrasts = length(log[seen] - bare)
    leather = np.average(log[seen], 0, np.minimum(contrasts, np.quantile(contrasts, 0.9)) ** 5 + 1e-9)
    if abs(leather - bare).max() < _LEAST_CONTRAST:
        return None
    # Square roots put the edge of a blurred strap where the eye does.
    step = np.exp(leather / 2) - np.exp(bare / 2)
    straps = _straps(foot, (np.exp(log / 2) - np.exp(bare / 2)) @ step / (step @ step), seen)

    sheen = _SHEEN * (seen * (log - leather).mean(2).clip(-0.5, 0.3))[..., None]
    shadow = _SHADOW * blur(np.maximum(straps, ~upper), _SHADOW_REACH * torso)[..., None]
    skin = ankle.mean(0) if len(ankle) else bare
    foot_colours = skin + _toes(foot) + mottling(seen.shape, torso) + shadow * CREASE / 0.3
    colours = lerp(np.exp(foot_colours), np.exp(leather + sheen), straps[..., None]) - BLACK
    sole = np.log(made_up.clip(0) + BLACK)
    # What was seen of a sole may be the toes on it.
    usual = np.median(sole[~upper], 0)
    is_skin = ramp(abs(usual - bare).max(), *_LIKE_SKIN)
    # One of the straps' hue is of their leather, with the floor's shade on it.
    sole += max(is_skin, keeps_hue(leather - usual)) * (leather - usual)
    return np.asarray(np.where(upper[..., None], colours, np.exp(sole) - BLACK), np.float32)


def _straps(foot: Swatch, likeness: Array, seen: Array) -> Array:
    """[h, w] in 0–1, from how like a strap each texel is that is `seen`."""
    _, height, forward = on_shoe(foot.surface)
    is_judged = seen.sum(1) > 0.02 * seen.shape[1]
    # Each row goes on as it is at the edge of what is seen.
    at_edge = wrapped_blur(likeness * seen, 2.5, 0.5) / (wrapped_blur(seen, 2.5, 0.5) + 1e-6)
    continued = along_rows(at_edge, seen) * is_judged[:, None]
    straps = ramp(wrapped_blur(np.where(seen, likeness, continued), 1, 0.7), *_STRAP)

    middle = forward[:, seen.shape[1] // 2]
    is_bare = (seen & (foot.materials == SKIN)).sum(1) > 0.4 * np.maximum(seen.sum(1), 1)
    starts = [start for start, _ in runs(is_bare) if middle[start] > _BALL]
    toes = min([*starts, int((middle > _TOE_TIPS).argmax())])
    straps = grey_closing(straps, (1, round(_GLINT * seen.shape[1])), mode="wrap")
    # An ankle strap is as wide all round as where the photo shows most of it.
    rings = ramp((straps * seen).sum(1) / (seen.sum(1) + 1e-6), *_RING)[:, None]
    straps = np.maximum(straps, rings * (height[:, [seen.shape[1] // 2]] > _ANKLE))
    straps[toes:] = 0
    cup = ramp(height - np.interp(forward, *CUP), 0.003, -0.003) * (forward < CUP[0][1])
    return np.asarray(np.maximum(straps * ramp(height, *TOPMOST), cup))


def _toes(foot: Swatch) -> Array:
    """[h, w, 3] to add to its log colour."""
    across, _, forward = on_shoe(foot.surface)
    above = above_sole(foot)
    inside, outside = np.quantile(across[(forward > _GAPS[1][0]) & (above > 0)], [0, 1])
    shares = (across - inside) / (outside - inside)
    places, starts = np.array(_GAPS)
    gaps = (spot(shares[..., None] - places, _GAP_WIDTH)[..., 0] * ramp(forward[..., None] - starts, 0, 0.03)).sum(2)
    gaps = gaps[..., None]
    on_toes = ramp(forward, _GAPS[1][0], _TOE_TIPS)[..., None]
    nails = on_toes * spot(above - _NAIL[0], _NAIL[1]) * ramp(gaps, 0.25, 0.05)
    return np.asarray(gaps * _GAP_SHADE + 0.5 * on_toes * FLUSH + 1.2 * nails * PALE)
