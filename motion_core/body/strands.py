"""Strands for hair that the photo does not show."""

import cv2
import numpy as np

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import noise, wrapped_blur
from ..common.rotations import frame
from ..parsing.labels import Label
from .cords import cord_shading
from .ears import on_sideburn
from .materials import Worn
from .swatch import SKIN, Swatch
from .tones import BLACK
from .tresses import tresses

# Strands, wisps and locks: their width and length in torso lengths, and their share of the contrast.
_SHORT = np.array([(0.0014, 0.008, 0.8), (0.004, 0.016, 0.45), (0.014, 0.025, 0.3)])
_COILED = np.array([(0.0014, 0.002, 0.75), (0.003, 0.003, 0.35), (0.01, 0.01, 0.12)])
_CONTRAST = (0.5, 0.65)  # of the photo's, between its quartiles: for short and for long hair
_MOST_CONTRAST = 0.22  # in log colour; more than that is a parting, a flower or the light
_BY_TONE = (4.7, 5.3), (1, 0.35)  # the same ratio shows more on a lighter log colour
_WAVE = 0.005, 0.05  # its height and its length
_GREEN_SHARE = (4.5, 5.3), (0.5, 0.8)  # by log red: how far green lies from blue towards red, in brown and in blond
_DYED = (0.15, 0.05)  # log green over red, between which that comes to be a tint and no dye
_DOWNY = 0.6  # the fullness of the sideburns of long hair
_THINNING = (0.018, 0.008)  # torso lengths from the hairline, for short and for long hair
# On the template.
_SKULL, _COMB = np.array([0, -1.55, -0.1]), np.array([0, 1, 0.8])  # its centre, and the way from forehead to nape
_NAPE = (-0.03, 0.02)  # the depths between which it begins
_CROWN, _TEMPLE = -1.62, 0.1  # a height, and a distance from the middle
_CLIPPED, _STUBBLE = (0.1, 0.25), 0.3  # shares of the way to the skin's colour: at the temples, and in such hair
_UNLIT, _GRAIN = 0.2, 0.07  # the quantile of a crown's colours that has no sheen; and the contrast of stubble
_SHEEN = 0.3  # in log colour, from the crown to the nape


def strands(swatch: Swatch, torso: float, seen: Array, worn: Worn) -> Array:
    """[h, w, 1] of detail, with the contrast of the log colours `seen` [N, 3]."""
    if worn.has_long_hair:
        field = tresses(swatch.trust.shape, torso, worn.waves * (swatch.name == "hair"), worn.curls)
        if worn.corded and swatch.name == "hair":
            field = lerp(field, cord_shading(field.shape), worn.corded)
    else:
        shade = _SHEEN * (ramp(np.arange(len(swatch.trust))[:, None] / torso, 0.15, 0.6) - 0.5)
        field = _tufts(swatch, torso, worn.curls) - shade / _MOST_CONTRAST
    dark, light = np.quantile(seen.mean(1), [0.25, 0.75])
    contrast = min(_CONTRAST[worn.has_long_hair] * (light - dark), _MOST_CONTRAST) * np.interp(light, *_BY_TONE)
    return np.asarray(contrast * field, np.float32)[..., None]


def _tufts(swatch: Swatch, torso: float, curls: float) -> Array:
    """[h, w] of unit contrast, for short hair."""
    height, width = shape = swatch.trust.shape
    layers = enumerate(lerp(_SHORT, _COILED, curls))
    field = np.sum(
        [share * noise(shape, across * torso, along * torso, seed) for seed, (across, along, share) in layers], 0
    )
    y, x = np.indices((height, width), float)
    if swatch.surface.size:  # it is combed back from the forehead
        across, along, deep = np.moveaxis((swatch.surface - _SKULL) @ frame(np.eye(3)[0], _COMB), -1, 0)
        x = width * (np.arctan2(across, -deep) / (2 * np.pi) + 0.5)
        y = height * np.arctan2(np.hypot(across, deep), -along) / np.pi
    x = x + _WAVE[0] * torso * noise(shape, _WAVE[1] * torso, _WAVE[1] * torso, len(_SHORT))
    return cv2.remap(field, x.astype(np.float32), y.astype(np.float32), cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def without_green(log: Array, is_hair: Array) -> Array:
    """Log colours [h, w, 3]. Leaves and walls tint the hair that a photo sees at a slant, and turn brown to olive."""
    red, green, blue = np.moveaxis(log, -1, 0)
    natural = lerp(blue, red, np.interp(red, *_GREEN_SHARE))
    excess = (green - natural).clip(0) * ramp(green - red, *_DYED) * (red > blue)
    return np.asarray(log - (is_hair * excess)[..., None] * np.array([0, 1, 0], np.float32))


def clipped(head: Swatch, swatch: Swatch, base: Array, detail: Array, is_hair: Array) -> tuple[Array, Array]:
    """Where skin shows through the hair at the temples of the `head`, the sides and the back are as short."""
    x, y, _ = np.moveaxis(head.surface, -1, 0)
    log, seen = np.log(head.colours.clip(0) + BLACK), (head.owned > 0.5) & (head.materials == Label.HAIR)
    parts = seen & (y < _CROWN), seen & (y > _CROWN) & (abs(x) > _TEMPLE), (head.materials == SKIN) & (head.trust > 0.3)
    if not all(each.any() for each in parts):
        return base, detail
    crown, temple, skin = (np.median(log[each], 0) for each in parts)
    shortness = ramp((temple - crown).mean() / max((skin - crown).mean(), 0.5), *_CLIPPED)
    sides = (is_hair * ramp(swatch.surface[..., 1], _CROWN, _CROWN + 0.15))[..., None]
    graded = lerp(np.quantile(log[parts[0]], _UNLIT, 0), skin, _STUBBLE * sides)
    stubble = noise(is_hair.shape, 0.6, 0.6)[..., None]
    detail = lerp(detail, _GRAIN * stubble, shortness * np.maximum(sides, 0.5 * is_hair[..., None]))
    return lerp(base, graded, shortness * is_hair[..., None]), detail


def thinned(swatch: Swatch, base: Array, detail: Array, is_hair: Array, torso: float, is_long: bool) -> Array:
    """A head's log colours [h, w, 3], in which skin shows between the strands towards the hairline."""
    if not is_hair.any() or is_hair.all():
        return np.asarray(base + detail)
    reach = _THINNING[is_long] * torso
    grain = detail[..., 1] / (detail[is_hair, 1].std() + 1e-6)
    # At the nape the head's chart meets the neck's, and only the hairline is the same in both.
    at_nape = ramp(swatch.surface[..., 2], *_NAPE) * (not is_long)
    fullness = lerp(wrapped_blur(is_hair, reach, reach), ramp(swatch.scalp * torso, -2.5 * reach, 2.5 * reach), at_nape)
    if is_long:  # its sideburns are only down
        fullness = fullness * lerp(1, _DOWNY, on_sideburn(swatch.surface))
    bare = is_hair * ramp(fullness - 0.05 * grain, 1.05, 0.45)
    skin = wrapped_blur(np.dstack([base, np.ones_like(grain)]) * ~is_hair[..., None], reach, reach)
    bare = np.maximum(bare * ramp(skin[..., 3], 0, 0.05), ~is_hair)[..., None]
    skin = np.where(is_hair[..., None], skin[..., :3] / (skin[..., 3:] + 1e-9), base)
    return np.asarray(cv2.GaussianBlur(lerp(base, skin, bare), (0, 0), 0.003 * torso) + detail * (1 - bare))
