"""Which of the texels that the photo shows may stand for those that it does not."""

import numpy as np
from scipy.ndimage import gaussian_filter

from ..common.arrays import Array, length, ramp
from ..common.imaging import blur, grow
from ..parsing.labels import Label
from .bones import Part
from .swatch import MATERIALS, SKIN, Swatch

_PLACKET = 0.045  # torso lengths: half the width of the strip down the front that holds buttons and zips
_FLY = (0.1, 0.65)  # torso lengths: half its width, and its end below the waist
_COLLAR = 0.16  # torso lengths at the top of the trunk's chart
_OTHER_HUE = (0.4, 0.2)
_LEAST_STEPS = (0.35, 0.05, 0.05)  # between the histograms' levels of lightness and hue
_LEVELS, _BANDS_PER_TORSO = 9, 12  # of the histograms: per colour channel, and along the chart


def opponent(log: Array) -> Array:
    """Log RGB [..., 3] as lightness and two hues, which shade does not change."""
    return np.asarray(log @ np.array([[1 / 3, 1, 0], [1 / 3, -1, -1], [1 / 3, 0, 1]], np.float32))


def keeps_hue(steps: Array) -> Array:
    """[...] in 0–1: how far steps [..., 3] in log colour may be light on one cloth."""
    return ramp(length(opponent(steps)[..., 1:]), *_OTHER_HUE)


def typical(swatch: Swatch, log: Array, materials: Array, torso: float) -> Array:
    """[h, w]: trust, less what only the front has: an opening, the shirt within it, a print or a row of buttons."""
    trust = swatch.trust * (swatch.materials == MATERIALS[materials])
    seen, (height, width) = trust > 0.3, trust.shape
    offsets = abs(np.arange(width) + 0.5 - width / 2)
    if swatch.name == "skirt" and swatch.default == Label.SKIRT:
        trust[: round(_FLY[1] * torso), offsets < _FLY[0] * torso] = 0
    if swatch.name == "cape" and swatch.default == Label.HAIR:  # it is in the body's shade
        trust *= 0.05
    if swatch.name != Part.TRUNK:
        return np.asarray(trust)
    # The flanks are the outer parts of what each row shows.
    extents = gaussian_filter((seen * offsets).max(1), 0.05 * torso)
    flanks = seen & (offsets > 0.6 * extents[:, None])
    if not flanks.any():
        return np.asarray(trust)
    shades = opponent(log)
    middle = np.median(shades[flanks], 0)
    steps = np.maximum(_LEAST_STEPS, np.quantile(abs(shades[flanks] - middle), 0.9, axis=0) / 3)
    levels = ((shades - middle) / steps + _LEVELS / 2).astype(np.intp).clip(0, _LEVELS - 1)
    bands = np.arange(height)[:, None] * _BANDS_PER_TORSO // round(torso)
    cells = ((bands * _LEVELS + levels[..., 0]) * _LEVELS + levels[..., 1]) * _LEVELS + levels[..., 2]
    shape = (int(bands.max()) + 1, _LEVELS, _LEVELS, _LEVELS)

    def shares(chosen: Array) -> Array:
        """[h, w]: how common each texel's colour is among the `chosen` ones at about its height."""
        counts = np.bincount(cells[chosen], minlength=np.prod(shape)).reshape(shape).astype(np.float32)
        counts = gaussian_filter(counts, (1.2, 0.45, 0.45, 0.45), mode="nearest")
        return np.asarray((counts / (counts.sum((1, 2, 3), keepdims=True) + 1e-6)).ravel()[cells] + 1e-3)

    rare = seen * ~np.isin(materials, (SKIN, Label.TROUSERS)) * (1 - np.minimum(2.2 * shares(flanks) / shares(seen), 1))
    marked = grow(blur(rare, 0.015 * torso) > 0.2, 0.025 * torso)
    marked |= offsets < _PLACKET * torso
    marked[: round(_COLLAR * torso)] = True
    return np.asarray(trust * ~marked)
