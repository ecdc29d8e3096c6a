"""Finding polka dots, so that they can be printed afresh. Lengths are in the figure's pixels."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter
from scipy.spatial import KDTree

from ..common.arrays import Array, length, ramp, unit
from ..common.imaging import Box, at, blur, grow, noise
from .figure import TORSO

_SCALES = (1.0, 1.8, 3.2, 5.5)
_FEWEST = 40
_FAINTEST = 0.02  # of a dot's peak at its own scale, in log colour
_ROUND = 0.19  # a peak's curvatures' product over their sum squared, which is 0.25 for a circle
_REGULAR = 0.28  # the spread of the distances between neighbours, over their median
_COVERED = 0.5  # the share of the cloth that has them
_AROUND, _EDGE = 0.5, 1.2  # of the spacing, within which a dot is compared with a disc; and that disc's blur
_LIKE_DISC = (0.17, 0.21), (0.45, 0.8)  # their least correlation, by its radius over the spacing
_GAIN = 1.15  # makes up for a texture's blur
_GRAIN = 0.45  # the share of what a disc leaves unexplained that is not folds
_SCATTER = 0.4  # 0.5 would also make up for those that were missed
_APART = 3.6  # scales between two of them


class Dots(NamedTuple):
    colour: Array  # [3]: the cloth's mean log colour
    step: Array  # [3]: from the ground's log colour to a dot's
    radius: float  # in torso lengths
    spacing: float
    halo: float = 1  # how much wider a dot's hue is than its brightness, as compression leaves a small one
    grain: float = 0  # of the cloth between them, in log colour

    @classmethod
    def of(cls, log: Array, cloth: Array) -> Dots | None:
        """Those that a figure's `log` colours [H, W, 3] show all over `cloth` [H, W]."""
        box = Box.of_mask(cloth).slices
        log, cloth = log[box], cloth[box]
        return next(filter(None, (_at_scale(log, grow(cloth, -2 * each), each) for each in _SCALES)), None)

    def detail(self, across: Array, down: Array) -> Array:
        """[..., 3], at distances [...] in torso lengths. Every other row is set off by half a step."""
        rows = down / (self.spacing * np.sqrt(0.75))
        columns = across / self.spacing + np.rint(rows) / 2
        distances = self.spacing * np.hypot(columns - np.rint(columns), np.sqrt(0.75) * (rows - np.rint(rows)))
        light = self.step.mean()
        detail = self.grain * noise(distances.shape, 0.9, 0.9)[..., None] * np.ones(3)
        for step, width in ((light, 1), (self.step - light, self.halo)):
            shares = ramp(distances - width * self.radius, width * _EDGE / TORSO, -width * _EDGE / TORSO)
            detail += (shares - shares.mean())[..., None] * step
        return detail.astype(np.float32)


def _at_scale(log: Array, cloth: Array, scale: float) -> Dots | None:
    if cloth.sum() < _FEWEST * (_APART * scale) ** 2:
        return None
    detail = blur(log, scale) - blur(log, 2 * scale)
    seen = detail[cloth][::3]
    # Dots are the colour that is rare and far from the rest.
    direction = np.linalg.eigh((seen * length(seen)[:, None]).T @ seen)[1][:, -1]
    direction *= np.sign(((seen @ direction) ** 3).sum())
    heights = detail @ direction.astype(np.float32)
    is_peak = cloth & (heights == maximum_filter(heights, round(3 * scale) | 1))
    is_peak &= heights > max(0.45 * np.quantile(heights[cloth][::3], 0.98), _FAINTEST)
    places = np.argwhere(is_peak & (_roundness(heights) > _ROUND))
    if len(places) < _FEWEST:
        return None
    gaps = KDTree(places).query(places, [2, 3])[0].mean(1)
    low, spacing, high = np.quantile(gaps, [0.25, 0.5, 0.75])
    covered = len(places) * spacing**2 * np.sqrt(0.75) / cloth.sum()
    if high - low > _REGULAR * spacing or covered < _COVERED or spacing < _APART * scale:
        return None
    dots = _fitted(log, places, spacing, log[cloth].mean(0))
    # Scattered dots have nearer neighbours than the same number in rows.
    return dots and dots._replace(spacing=dots.spacing / min(covered, 1) ** _SCATTER)


def _fitted(log: Array, places: Array, spacing: float, colour: Array) -> Dots | None:
    """The disc that is most like what is round the `places` [N, (y, x)]. None for flowers, spots or squares."""
    reach = round(_AROUND * spacing)
    offsets = np.indices((2 * reach + 1,) * 2).reshape(2, -1).T - reach
    offsets = offsets[length(offsets) <= reach + 0.5]
    patches = at(log, (places[:, None] + offsets)[..., ::-1])  # [N, P, 3]
    patches -= patches.mean(1, keepdims=True)
    radii = np.linspace(0.08, 0.4, 12) * spacing
    discs = ramp(length(offsets) - radii[:, None], _EDGE, -_EDGE)
    discs -= discs.mean(1, keepdims=True)
    amounts = unit(discs) @ patches.mean(0)  # [R, 3]
    best = length(amounts).argmax()
    likeness = np.median(unit(patches.reshape(len(patches), -1)) @ unit(np.outer(discs[best], amounts[best]).ravel()))
    if likeness < np.interp(radii[best] / spacing, *_LIKE_DISC):
        return None
    # Those in shade, at a slant or not found at their middles are fainter than they are.
    steps = discs[best] @ patches / (discs[best] @ discs[best])
    step = steps[steps @ amounts[best] >= np.median(steps @ amounts[best])].mean(0)
    hues = amounts - amounts.mean(1, keepdims=True)
    widest = best + length(hues[best:]).argmax()
    hue = hues[widest] / length(discs[widest]) * length(step) / length(steps.mean(0))
    grain = np.median((patches.mean(2) - np.outer(steps.mean(1), discs[best])).std(1))
    step = _GAIN * (step.mean() + hue)
    return Dots(colour, step, radii[best] / TORSO, spacing / TORSO, radii[widest] / radii[best], _GRAIN * grain)


def _roundness(heights: Array) -> Array:
    (down, mixed), (_, across) = (np.gradient(each) for each in np.gradient(heights))
    return np.asarray((down * across - mixed**2) / ((down + across) ** 2 + 1e-12))
