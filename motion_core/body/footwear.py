"""What is on a foot where the photo does not show it. A foot's rows are rings, as a sock's are, so straps go round."""

import numpy as np
from scipy.ndimage import median_filter

from ..common.arrays import Array, length, lerp, ramp
from ..common.imaging import distance_to, grow, touching, wrapped_blur
from ..parsing.labels import Label, commonest
from .shoes import SOLE_HEIGHT, on_shoe, sole_rise
from .swatch import SHOE, SKIN, SOLE, Swatch

_SHOD = 0.1  # the share of what shows of a foot that must be shoe
_STRAPPED = 0.15  # the share of an instep that is bare in a shoe that may have straps
TOPMOST = (0.222, 0.216)  # heights between which a sandal ends, or the chart's uneven edge would cut it
_STRAP_CONTRAST = 30  # levels of 255 from the skin
_SLANTED = (0.8, 0.65)  # how squarely the side of an ankle faces the camera, where the photo gives out
_SQUARELY = (0.55, 0.8)  # how squarely a sandal faces the camera, where its straps come to be distinct
_ROWS_PER_STRAP = 25  # a chart's height over that of the thinnest strap that goes round
_SHADOW = 0.5  # of a shoe's brightness
_CLOSED = 0.8  # the share of its toes that a shoe covers, unless it is a sandal
# In the template's units.
_BESIDE_ANKLE, _TOES = 0.1, 0.3  # forward of the ankle
_ANKLE = (0.42, 0.32)  # heights, between which a photo comes to have a high heel beside the leg
_TOPLINE = [-0.12, -0.02, 0.1, 0.3], [0.165, 0.135, 0.1, 0.09]  # at distances forward, the height of the lowest shoe
CUP = [0, 0.1], [0.075, 0.045]
_TONGUES = (0.1, 0.22)  # the least and the greatest height of a closed shoe's
# At distances forward, the share of that height which its opening has.
_DIP = [-0.12, -0.08, -0.04, 0, 0.035, 0.07], [0.88, 0.81, 0.77, 0.79, 0.87, 1]
_SEAM, _SEAM_REACH = 0.235, (0.07, 0.012)  # the height at which a foot meets its leg, and distances from there
_TREAD = (-0.6 * SOLE_HEIGHT, -0.3 * SOLE_HEIGHT)
_STITCH = 0.0035


def shod(swatch: Swatch, known: Array, materials: Array) -> Array:
    """`materials` [h, w] with a sole, and with sides and a heel if the toe is closed."""
    is_shoe = swatch.materials == SHOE
    if known.any() and is_shoe[known].mean() < _SHOD and (swatch.materials[known] == SKIN).mean() > 0.5:
        return materials
    _, height, forward = on_shoe(swatch.surface)
    if has_closed_toe(swatch):
        materials = np.where(height < np.interp(forward, *_TOPLINE), SHOE, materials)
    else:  # a sandal still cups the heel
        materials = np.where(height < np.interp(forward, *CUP), SHOE, materials)
    # Beside the ankle the photo is too slanted to overrule that.
    materials = np.where(known & ~is_shoe & (forward > _BESIDE_ANKLE), swatch.materials, materials)
    swatch.owned *= _clear_of_heel(swatch)
    if not has_straps(swatch):
        materials = _with_even_opening(swatch, materials)
    else:
        below_seam = ramp(height, *TOPMOST)
        materials = np.where(below_seam < 0.5, SKIN, materials)
        swatch.owned *= below_seam
        swatch.trust *= below_seam
    # Skin beside a shoe has its edge and the ground's light on it.
    swatch.owned *= ramp(distance_to(materials != SKIN), 2, 0)
    is_sole = above_sole(swatch) < 0
    _without_floor_shadow(swatch)
    is_toe = is_sole & _like_skin(swatch)  # where the fitted sole is higher than the photo's
    swatch.trust *= ~is_toe
    swatch.owned *= ramp(wrapped_blur(is_toe, 1.5, 1.5), 0.3, 0)
    return np.where(is_sole, SOLE, materials).astype(np.uint8)


def _without_floor_shadow(foot: Swatch) -> None:
    """A matte takes in the shadow under a toe. On the shoe, that looks like a sole that has come away."""
    above, brightness = above_sole(foot), foot.colours.mean(2)
    foot.owned *= ramp(above, *_TREAD)
    if (upper := (foot.trust > 0.3) & (foot.materials == SHOE) & (above > SOLE_HEIGHT)).any():
        is_dark = (above < SOLE_HEIGHT) & (brightness < _SHADOW * np.median(brightness[upper]))
        clear = ramp(wrapped_blur(is_dark, 3, 2), 0.2, 0.02)
        foot.owned *= clear
        foot.trust *= np.maximum(clear, above < 0)  # a dark sole keeps its colour


def has_closed_toe(swatch: Swatch) -> bool:
    _, height, forward = on_shoe(swatch.surface)
    toes = (swatch.trust > 0.3) & (forward > _TOES) & (height > SOLE_HEIGHT)
    return bool((swatch.materials[toes] == SKIN).sum() <= (1 - _CLOSED) * toes.sum())


def _clear_of_heel(swatch: Swatch) -> Array:
    """[h, w] in 0–1. Beside the ankle in a pump, a photo from the front has the heel's rim and the ground."""
    across, _, forward = on_shoe(swatch.surface)
    beside = ramp(forward, 1.3 * _BESIDE_ANKLE, _BESIDE_ANKLE) * ramp(abs(across), 0.03, 0.05)
    return np.asarray(1 - beside * ramp(swatch.facing, *_SLANTED) * (has_straps(swatch) and has_closed_toe(swatch)))


def _like_skin(swatch: Swatch) -> Array:
    """[h, w] bool: in a sandal, where the parser takes toes for the shoe."""
    is_skin = swatch.materials == SKIN
    if not has_straps(swatch):
        return np.asarray(is_skin)
    skin = np.median(swatch.colours[is_skin & (swatch.trust > 0.3)], 0)
    return np.asarray(is_skin | (abs(swatch.colours - skin).max(2) < 2 * _STRAP_CONTRAST))


def _with_even_opening(swatch: Swatch, materials: Array) -> Array:
    """Round the ankle, the photo has a shoe's heel tab and lining where the fitted foot has its sides."""
    across, height, forward = on_shoe(swatch.surface)
    seen, above = swatch.trust > 0.3, commonest(materials[: len(materials) // 20].ravel())
    samples = [swatch.colours[seen & (swatch.materials == each)] for each in (SHOE, above)]
    if above == SHOE or not all(map(len, samples)):
        return materials
    to_shoe, to_above = (length(swatch.colours - np.median(each, 0)) for each in samples)
    is_shoe = (swatch.materials == SHOE) & (to_above > np.minimum(to_shoe / 0.7, 2 * _STRAP_CONTRAST))
    tongue = height[seen & is_shoe & (abs(across) < 0.03) & (forward > 0)]
    if not len(tongue):
        return materials
    topline = np.clip(np.quantile(tongue, 0.97), *_TONGUES) * np.interp(forward, *_DIP)
    beside = ramp(forward, 0.14, 0.11) * ramp(abs(across) - forward.clip(None, 0), 0.02, 0.035)
    beside = beside * ramp(height - topline + 0.04 * (above != SKIN), -0.045, -0.02)
    if above == Label.TROUSERS:  # and what shows under it is a sock or an ankle
        beside = np.maximum(beside, grow((swatch.materials == above) & (height < topline), 2))
    is_like_ankle = (swatch.materials == SHOE) & (to_above < np.minimum(0.6 * to_shoe, 2 * _STRAP_CONTRAST))
    is_ankle = touching(is_like_ankle & (swatch.owned > 0), grow(swatch.materials == above, 2))
    beside = np.maximum(beside, grow(swatch.materials == SHOE, 2) & (height > topline))
    beside = np.maximum(beside, grow(is_ankle, 2))  # which the parser takes for the shoe
    swatch.trust *= 1 - beside
    swatch.owned *= 1 - beside
    return np.where(beside > 0.05, np.where(height < topline, SHOE, above), materials)


def keep_straps_apart(foot: Swatch) -> None:
    """At a slant, a sandal's straps and the skin between them run together, and would be lent to the other foot so."""
    if has_straps(foot):
        foot.trust *= ramp(foot.facing, *_SQUARELY)


def keep_off_leg(leg: Swatch, foot: Swatch) -> None:
    """A shoe is on a leg only where it goes right across it, as a boot does."""
    is_shoe = leg.materials == SHOE
    is_boot = (leg.owned * is_shoe).sum(1, keepdims=True) > 0.5 * leg.owned.sum(1, keepdims=True)
    is_beside_heel = ramp(on_shoe(leg.surface)[1], *_ANKLE) * ramp(leg.facing, *_SLANTED) * (leg.materials == SKIN)
    kept = ~grow(is_shoe & ~is_boot, 3) * (1 - is_beside_heel)
    if has_straps(foot):  # its topmost one would leave specks
        kept *= clear_of_ankle(leg, np.where(is_shoe, SKIN, leg.materials)) ** 4
    leg.keep(kept)
    leg.owned *= clear_of_ankle(leg, leg.materials) ** 4  # and so would the edge of any shoe


def has_straps(swatch: Swatch) -> bool:
    _, height, forward = on_shoe(swatch.surface)
    instep = (swatch.trust > 0.3) & (forward > 0.05) & (height > 2 * SOLE_HEIGHT)
    return bool((swatch.materials[instep] == SKIN).sum() > _STRAPPED * instep.sum())


def in_register(swatch: Swatch, materials: Array) -> Array:
    """[h, w]: how far the photo fits a foot's `materials`. Its sole never lies just on the template's."""
    return np.asarray(
        ((materials == swatch.materials) & ((materials != SKIN) | (SOLE not in materials)))
        * _clear_of_heel(swatch)
        * ramp(above_sole(swatch), 0, SOLE_HEIGHT / 3)
    )


def clear_of_ankle(swatch: Swatch, materials: Array) -> Array:
    """[h, w] in 0–1. A leg and its foot are lit unlike each other, so a bare ankle is made up where they meet."""
    from_seam = abs(on_shoe(swatch.surface)[1] - _SEAM)
    return np.asarray(1 - (materials == SKIN) * ramp(from_seam, *_SEAM_REACH))


def strapped(swatch: Swatch, feet: list[Swatch], made_up: Array) -> Array:
    """Colours [h, w, 3] in which a strap that is seen right across both `feet` goes round this one."""
    seen = np.hstack([grow(each.trust > 0.5, -2) for each in feet])
    skin = seen & np.hstack([each.materials == SKIN for each in feet])
    shown = np.hstack([each.colours for each in feet])
    if not has_straps(swatch) or not skin.any():
        return made_up
    _, height, forward = on_shoe(swatch.surface)
    contrasts = abs(shown - np.median(shown[skin], 0)).max(2)
    is_strap = seen & (contrasts > _STRAP_CONTRAST)
    counts = is_strap.sum(1, keepdims=True)
    # A thin strap's pixels are partly skin, so those that are least like it count most.
    weights = (is_strap * contrasts**4)[..., None]
    colours = (shown * weights).sum(1, keepdims=True) / weights.sum(1, keepdims=True).clip(1)
    across = counts / np.maximum(seen.sum(1, keepdims=True), 0.04 * seen.shape[1])
    goes_round = ramp(median_filter(across, (len(across) // _ROWS_PER_STRAP | 1, 1)), 0.5, 0.6)
    goes_round = goes_round * ramp(height - np.interp(forward, *CUP), 0, 0.015) * ramp(height, *TOPMOST)
    goes_round = goes_round * (forward < _TOES)
    return lerp(made_up, colours, goes_round[..., None])


def stitching(swatch: Swatch, materials: Array, torso: float) -> Array:
    """[h, w, 1] of detail: the welt, a dark tread, the edge of the opening and the seams round the heel."""
    across, height, forward = on_shoe(swatch.surface)
    above = above_sole(swatch)

    def line(distance: Array) -> Array:
        return np.asarray(ramp(abs(distance), 2 * _STITCH, 0))

    counter = np.hypot((forward + 0.12) / 1.15, height - 0.02) - 0.115
    heel = line(counter) + line(across) * (forward < 0)
    opening = distance_to(~np.isin(materials, (SHOE, SOLE))) / torso
    upper = -0.2 * heel - 0.3 * line(opening) + 0.1 * line(opening - 0.012) - 0.12 * ramp(above, 0.04, 0)
    tread = -0.3 * ramp(above, -0.7 * SOLE_HEIGHT, -0.9 * SOLE_HEIGHT)
    return np.asarray(np.where(above > 0, upper, tread) - 0.35 * line(above), np.float32)[..., None]


def above_sole(swatch: Swatch) -> Array:
    _, height, forward = on_shoe(swatch.surface)
    return np.asarray(height - SOLE_HEIGHT - sole_rise(forward) * (forward > 0.2))
