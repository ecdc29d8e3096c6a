"""How trousers hang, and where they end. Lengths are in the template's units."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import make_interp_spline
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from ..common.arrays import Array, length, lerp, ramp
from ..common.imaging import at, grow, places_of
from ..common.meshes import smoothed
from ..common.rotations import dot
from ..parsing.labels import SKIN, Label, select
from .bones import LEGS, SIDES, Part
from .figure import TORSO, Figure
from .fitting import Fit
from .template import Template

_LEVELS = np.arange(-0.1, 1.85, 0.05)  # heights, from the hips to the ankles
_LOOSE = (-0.005, 0.015)  # from the fitted leg, between which leggings give way to trousers
_SHARE = 0.7  # of a hollow, that they fill
_SHORTEST, _SLICE = 0.45, 0.02  # the height from which their width is measured, and the step at which it is
_END_ON = 0.25  # the least share of its length that a leg is taken to show
_NARROWEST = 0.08  # less is a scrap of the label
_TAPER = (0.3, 0.85)  # a hem is gathered if, against the cloth this far above it, it is narrower than that
_SOCK, _STEP = 0.24, 0.78  # the longest that shows, and its greatest width against the cloth above it
_KNEE = 0.95  # the height of its lower edge
_ON_SHOE = 1.79  # the height from which a hem lies on a shoe
_LOWEST_CUT = 1.71  # the ankle's own vertices lie below
_CROPPED, _CLINGING = 1.68, 0.18  # what reaches below the first and is narrower there than the second is tights
_BARE, _UNEVEN = 0.25, 0.12  # of leg below shorts and cropped trousers, and between their two hems
_WIDE, _LOPSIDED = 0.17, 1.2  # a radius beyond the first is at most that many times the other leg's
_SLANT = 0.2  # above its end, within which a hem that is seen aslant has its whole width


class TrouserHem(NamedTuple):
    height: float  # on the template
    radius: float
    is_gathered: bool  # it turns in to a cuff or a sock

    @property
    def is_above_knee(self) -> bool:
        return self.height < _KNEE and not self.is_gathered

    @property
    def reaches_shoe(self) -> bool:
        return self.height > _ON_SHOE and not self.is_gathered

    @property
    def cut(self) -> float:
        """The height on the template down to which a leg's surface is cloth. A longer leg is drawn out from there."""
        return min(self.height, _LOWEST_CUT)


def hung(template: Template, fitted: Array, vertices: Array, is_trousers: Array) -> Array:
    """Bind-pose `vertices` [V, 3] that have swollen from the `fitted` ones, with the hollows of the legs bridged.

    They change in depth only, which a picture from the front cannot show.
    """
    is_worn = is_trousers & template.within(*LEGS)
    if not is_worn.any():
        return vertices
    loose = ramp(np.median(dot(vertices - fitted, template.normals)[is_worn]), *_LOOSE)
    (x, y, _), lifts = template.vertices[0].T, np.zeros(len(vertices))
    hem = np.quantile(y[is_worn], 0.99)
    for side in (x > 0, x <= 0):
        own = side & template.within(Part.TRUNK, *LEGS) & (y > _LEVELS[0])
        levels = _LEVELS[hem + 0.05 > _LEVELS]
        near = abs(y[own] - levels[:, None]) < 0.05
        for sign in (-1, 1):  # the front and the back
            reach = np.where(near, sign * vertices[own, 2], -np.inf).max(1)
            hollow = gaussian_filter1d(_bridged(reach) - reach, 1, mode="nearest")
            lifts[own] += (
                sign * np.interp(y[own], levels, hollow, 0, 0) * ramp(sign * template.normals[own, 2], -0.1, 0.9)
            )
    lifts = smoothed(template.edges, lifts[:, None], 0.5 * template.within(Part.TRUNK, *LEGS), 4)
    return np.asarray(vertices + _SHARE * loose * lifts * (0, 0, 1))


def _bridged(values: Array) -> Array:
    """[N]: the highest straight line over each, between any two of them."""
    start, place, end = np.ogrid[: len(values), : len(values), : len(values)]
    lines = lerp(values[start], values[end], (place - start) / np.maximum(end - start, 1))
    return np.asarray(np.where((start <= place) & (place <= end), lines, -np.inf).max((0, 2)))


def trouser_hem(figure: Figure, labels: Array, fit: Fit, template: Template) -> TrouserHem | None:
    """From the photo's pixels. None if it shows neither leg's, or if they cling."""
    pixels = places_of((labels == Label.TROUSERS) & figure.person & figure.in_picture)
    chains = np.array([[side.thigh, side.shin, side.foot] for side in SIDES])
    joints, heights = fit.posture.joints[chains, :2], template.joints[0, chains[0], 1]
    levels = np.arange(_SHORTEST, heights[-1] + 0.1, _SLICE)
    axes = make_interp_spline(heights, joints, 1, axis=1)(levels)  # [2, L, 2]
    leg, level = np.divmod(KDTree(axes.reshape(-1, 2)).query(pixels)[1], len(levels))
    hems = []
    for index, axis in enumerate(axes):
        steps = length(np.gradient(axis, axis=0)).clip(_END_ON * _SLICE * fit.posture.scale)
        areas = np.bincount(level[leg == index], minlength=len(levels)) / steps
        widths = gaussian_filter1d(areas[1:-1] / fit.posture.scale, 0.7, mode="nearest")
        last = int(np.flatnonzero(widths > _NARROWEST).max(initial=0))
        is_cut_off = figure.is_cut_off and not at(grow(figure.in_picture, -_SLANT * TORSO), axis[last + 1])
        if last > 1 and not is_cut_off:
            end = _end(widths, last)
            width, above = widths[max(end - 4, 0) : end].max(), widths[max(end - round(_TAPER[0] / _SLICE), 0)]
            is_bare_below = select(at(labels, axis[last + 1 :]), SKIN).sum() > _BARE / _SLICE
            is_gathered = not is_bare_below and (end < last or width < _TAPER[1] * above)
            lowest = widths[max(end - round(_SLANT / _SLICE), 0) : end]
            usual = width if is_gathered else np.quantile(lowest, 0.7)
            hems.append((levels[1 + end], usual / 2, is_gathered, np.median(lowest), is_bare_below))
    if not hems:
        return None
    if all(is_bare_below for *_, is_bare_below in hems) and np.ptp([end for end, *_ in hems]) > _UNEVEN:
        hems = [min(hems)]  # the other has slipped over a bent knee
    ends, radii, are_gathered, at_ankles, _ = zip(*hems, strict=True)
    if max(ends) > _CROPPED and max(at_ankles) < _CLINGING:
        return None
    # A coat may hide some of one leg, and a shadow on the ground may join the other.
    radius = min(max(radii), max(_WIDE, _LOPSIDED * min(radii)))
    return TrouserHem(float(max(ends)), float(radius), all(are_gathered))


def _end(widths: Array, last: int) -> int:
    """The slice at which a leg's cloth narrows at once to a sock or a cuff that shares its label, or its `last`."""
    slices = np.arange(max(last - round(_SOCK / _SLICE), 2), last - 3)
    steps = widths[slices + 2] / np.maximum(widths[slices - 2], 1e-6)
    return int(slices[steps.argmin()] if steps.min(initial=1) < _STEP else last)
