"""Where a top that is the body's own surface ends, on the side that the photo does not show."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, ramp
from ..common.imaging import blur, distance_to
from ..parsing.labels import Label
from .bones import Part
from .swatch import Swatch
from .template import Template
from .tones import BLACK

_FLANK = 0.25  # of a turn from the front
# On the template.
_USUAL = 0.11  # its height
_LOWEST = (-0.22, -0.05, 0.1), (0.3, 0.14, 0.09)  # depths from front to back, and its heights there
# In torso lengths.
_EVEN, _MEETING = 0.2, 0.22  # along which it is smoothed, and over which it leaves the photo's
_WIDE_ROW, _CREASE = 0.25, 0.008  # the narrowest row that is judged, and a blur
_BAND_HEIGHTS, _SMOOTHER = (0.09, 0.3), 3  # of a waistband; and the factor by which it is smoother than the top
_NOTCH = 0.09  # a deeper one is a slit, or a jacket that is pushed up
_BELOW = 0.3  # above the hem, from which the rows move with it


def top_hem(template: Template, labels: Array) -> float:
    """The height at which a top ends on the trunk, by the photo's `labels` [V]; −1 if there is none."""
    heights = template.vertices[0, (labels == Label.UPPER_CLOTHES) & template.within(Part.TRUNK), 1]
    return float(np.quantile(heights, 0.97)) if len(heights) else -1


def above_the_seat(materials: Array, swatch: Swatch) -> None:
    """Behind, a top must end before the body turns under, or it is a leotard."""
    _, y, z = np.moveaxis(swatch.surface, -1, 0)
    is_cut_off = not (swatch.trust[y > _USUAL] > 0.3).any() and (y < 0).any()
    if is_cut_off or (materials == Label.TROUSERS).any():
        hem = _USUAL if is_cut_off else np.interp(z, *_LOWEST)
        materials[(y > hem) & (materials == Label.UPPER_CLOTHES)] = Label.TROUSERS


def with_waistband(trunk: Swatch, materials: Array, torso: float) -> None:
    """A smooth band under a top's folds is a belt, though a parser misses one that has the top's colour."""
    is_seen = (trunk.materials == Label.UPPER_CLOTHES) & (trunk.trust > 0.5)
    rows = np.flatnonzero(is_seen.sum(1) > _WIDE_ROW * torso)
    if not len(rows) or (materials == Label.BELT).any():
        return
    log = np.log(trunk.colours[..., 1].clip(0) + BLACK)
    creases = abs(np.gradient(blur(log, _CREASE * torso), axis=1))
    profile = ((creases * is_seen).sum(1) / (is_seen.sum(1) + 1))[: rows[-1]][::-1]  # upwards from the skirt
    heights = np.arange(*(round(each * torso) for each in _BAND_HEIGHTS))
    above = round(_BAND_HEIGHTS[0] * torso)
    if len(profile) < heights[-1] + above:
        return
    ratios = [profile[height : height + above].mean() / (profile[:height].mean() + 1e-4) for height in heights]
    if max(ratios) > _SMOOTHER:
        for each in (materials, trunk.materials):
            band = each[rows[-1] - heights[np.argmax(ratios)] :]
            band[band == Label.UPPER_CLOTHES] = Label.BELT


def without_notches(materials: Array, known: Array, torso: float) -> Array:
    """A photo's hem curves up round the flanks. A back that is a little lower would leave a notch there."""
    rows, columns = np.arange(len(materials))[:, None], np.arange(materials.shape[1])
    hem = _last_rows(materials)
    seen = np.flatnonzero(known[hem, columns])
    if hem.min() == 0 or not len(seen) or (materials == Label.BELT).any():
        return materials
    front, reach = len(columns) // 2, round(_FLANK * len(columns))
    left, right = front - reach + hem[front - reach : front].argmin(), front + hem[front : front + reach].argmin()
    level = np.interp(columns, [left, right], hem[[left, right]], period=len(columns))
    excess = (hem - level).clip(0) * ((columns < min(left, seen[0])) | (columns > max(right, seen[-1])))
    if excess.max() > _NOTCH * torso:
        return materials
    under_hem = materials[np.minimum(hem + 1, len(rows) - 1), columns]
    return np.where((rows > hem - excess) & (rows <= hem), under_hem, materials)


def with_even_hem(materials: Array, known: Array, torso: float) -> Array:
    """The trunk's `materials` [h, w], whose hem and belt run smoothly where they are not `known` [h, w]."""
    rows, columns = np.arange(len(materials))[:, None], np.arange(materials.shape[1])
    hem = _last_rows(materials)
    if hem.min() == 0 or not known.any():
        return materials
    unknown = ramp(distance_to(known)[hem, columns], 0, _MEETING * torso)
    rise = unknown * (hem - gaussian_filter1d(hem.astype(float), _EVEN * torso, mode="wrap"))
    moved = rows + rise * ramp(rows, hem - _BELOW * torso, hem - _BELOW * torso / 2)
    return np.asarray(materials[moved.round().astype(int).clip(0, len(materials) - 1), columns])


def _last_rows(materials: Array) -> Array:
    """[w]: where a top ends in each column, or 0."""
    return np.asarray(((materials == Label.UPPER_CLOTHES) * np.arange(len(materials))[:, None]).max(0))
