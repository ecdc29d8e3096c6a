"""Shade that deepens towards the bottom of a photo, as a vignette does. It stays behind when the feet move."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, ramp, to_bytes
from ..common.imaging import Box, grow, resize, scaled, size_of
from ..parsing.labels import SHOES, select
from ..subject import Subject

_WORKING_TORSO, _BLACK = 50, 4  # pixels; and levels that are added before the logarithm
_REACH, _SMOOTHING = 1.0, 0.03  # torso lengths: above the soles, and down the picture
# In log colour.
_GRAIN = 0.006  # the most by which neighbours in a row of the background usually differ
_DEPTHS = (0.4, 0.6)  # between which it comes to be taken out
_DEEPEST = 1.1
_STEEPEST = 0.15  # the share of it that one row may have; a floor's edge has more
_DOUBT = 0.05  # squared: with less spread than this, the shoes' rows say nothing
_HIGHLIGHTS = 0.8  # the quantile of a row of the shoes that shows their light
_FOLLOWED = (0.3, 0.5)  # the share of it that the shoes must be seen to follow


def fade(subject: Subject) -> Array:
    """[H]: the factor that it has on each row. 1 unless both a plain background and the shoes show it."""
    none = np.ones(len(subject.matte), np.float32)
    size = scaled(size_of(subject.matte), _WORKING_TORSO / float(subject.pose.body_sizes()[0]))
    log = np.log(resize(subject.picture, size).mean(2) + _BLACK)
    person, shoes = resize(subject.matte, size) > 0.1, resize(select(subject.labels, SHOES) * subject.matte, size) > 0.9
    if not shoes.any():
        return none
    soles = Box.of_mask(shoes).bottom
    rows = slice(max(soles - round(_REACH * _WORKING_TORSO), 0), soles)
    background = np.ma.array(log, mask=grow(person, 2))[rows]
    levels = np.ma.median(background, 1)
    if np.ma.is_masked(levels) or np.ma.median(abs(np.ma.diff(background))) > _GRAIN:
        return none
    depths = levels[0] - np.minimum.accumulate(levels.data)
    if np.diff(depths).max(initial=0) >= _STEEPEST * depths[-1]:
        return none
    depths = gaussian_filter1d(depths, _SMOOTHING * _WORKING_TORSO, mode="nearest")
    share = ramp(depths[-1], *_DEPTHS) * ramp(_followed(log[rows], shoes[rows], depths), *_FOLLOWED)
    places = (np.arange(rows.start, rows.stop) + 0.5) * len(subject.matte) / size[1] - 0.5
    depths = np.interp(np.arange(len(subject.matte)), places, (depths - depths[0]).clip(0, _DEEPEST))
    return np.asarray(np.exp(-share * depths), np.float32)


def without_fade(colours: Array, factors: Array) -> Array:
    """uint8 `colours` [H, W, 3], without the `fade`."""
    faded = factors < 1
    colours = colours.copy()
    colours[faded] = to_bytes(colours[faded] / factors[faded, None, None])
    return colours


def _followed(log: Array, shoes: Array, depths: Array) -> float:
    """The slope of the shoes' darkness against the background's `depths` [h]."""
    rows = np.flatnonzero(shoes.any(1))
    lights = np.array([np.quantile(log[row, shoes[row]], _HIGHLIGHTS) for row in rows])
    offsets = depths[rows] - depths[rows].mean()
    return float(-offsets @ lights / (offsets @ offsets + _DOUBT))
