"""Cargo pockets, of which a photo from the front shows only the edges. Lengths are in torso lengths."""

import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_opening

from ..common.arrays import Array, lerp, ramp, runs, unit
from ..common.imaging import at, blur
from ..parsing.labels import Label
from . import bones
from .figure import TORSO
from .mannequin import Mannequin
from .swatch import Swatch
from .tones import BLACK

_STATIONS = np.linspace(0.1, 1.25, 60)  # shares of the thigh
_ON_THIGH, _LONGEST = slice(10, 50), 40  # of those
_BULGE = 0.02  # its mean, on both thighs
_BAND, _LINED = (0.035, 0.13), 1.25  # inside the outline; and the factor by which that has more lines than the rest
_PLAIN = 0.025  # in log colour: the least that the rest counts as
_HALF_WIDTH, _FLAP, _LINE = 0.115, 0.11, 0.006


def cargo_pockets(body: Mannequin) -> tuple[float, float] | None:
    """The heights on the template between which both thighs bulge and have seams."""
    figure = body.figure
    trousers = figure.person & (body.garments.labels == Label.TROUSERS)
    if not trousers.any():
        return None
    log = np.log(figure.colours[..., 1] + np.float32(BLACK))
    lines, bulges, ratios = abs(blur(log, 0.7) - blur(log, 2.5)), [], []
    for side in bones.SIDES:
        hips, hip, knee = body.fit.posture.joints[[bones.HIPS, side.thigh, side.shin], :2]
        outward = unit(knee - hip)[::-1] * (1, -1)
        steps = np.arange(0.4 * TORSO)
        rays = lerp(hip, knee, _STATIONS[:, None, None]) + steps[:, None] * outward * np.sign(outward @ (hip - hips))
        radii = gaussian_filter1d(np.cumprod(at(trousers, rays), 1).sum(1) / TORSO, 1)
        if radii.min() < _BAND[1] / 2:
            return None
        depths, found = (radii[:, None] - steps / TORSO)[_ON_THIGH], at(lines, rays)[_ON_THIGH]
        inner, outer = found[depths > _BAND[1]], found[(depths > _BAND[0]) & (depths <= _BAND[1])]
        ratios.append(outer.mean() / max(inner.mean(), _PLAIN) if len(inner) else 0)
        radii -= np.polyval(np.polyfit(_STATIONS, radii, 1), _STATIONS)
        bulges.append(radii - grey_opening(radii, _LONGEST, mode="nearest"))
    bulge = np.min(bulges, 0)
    if bulge[_ON_THIGH].mean() < _BULGE or np.mean(ratios) < _LINED:
        return None
    hip, knee = body.template.joints[0, [bones.SIDES[0].thigh, bones.SIDES[0].shin], 1]
    start, end = max(runs(bulge > 0.4 * bulge.max()), key=np.ptp)
    top, bottom = lerp(hip, knee, _STATIONS[[start, end - 1]])
    return float(top), float(bottom)


def pocket(leg: Swatch, top: float, bottom: float) -> tuple[Array, Array]:
    """[h, w] each: its light and shade in log colour, and where it lies."""
    x, y, z = np.moveaxis(leg.surface, -1, 0)
    is_outside = abs(x) > np.median(abs(x), 1, keepdims=True)
    across = np.where(is_outside, abs(z - np.median(z, 1, keepdims=True)), 1)
    beyond = np.maximum(across - _HALF_WIDTH, np.maximum(top - y, y - bottom))
    inside, under_flap = ramp(beyond, 0, -_LINE), y - top - _FLAP + 0.2 * across
    shadow = 0.5 * np.exp(-beyond.clip(0) / (2.5 * _LINE)) * (1 - inside) * ramp(y, top - _LINE, top + _FLAP)
    flap = np.where(under_flap > 0, -0.6 * np.exp(-under_flap.clip(0) / (3 * _LINE)), 0.12)
    pleat = -0.3 * ramp(across, 2 * _LINE, 0) * (under_flap > 0)
    stitch = -0.2 * ramp(abs(beyond + 2.5 * _LINE), _LINE, 0)
    return np.asarray(inside * (0.06 + flap + pleat + stitch) - shadow, np.float32), inside
