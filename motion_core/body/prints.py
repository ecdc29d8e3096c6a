"""Bold prints and blocks of colour, which differ from one height to the next. Colours are logarithms.

One tone and one character for a whole garment turn them into a faint mixture. So the made-up cloth is compared with
the photo's, row by row, and where much of it is unlike, the photo's own rows are carried round instead.
"""

from collections.abc import Iterable
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_closing, grey_opening

from ..common.arrays import Array, length, lerp, ramp
from ..common.imaging import blur, distance_to, wrapped_blur
from ..pose.signals import interpolate
from .bones import ARMS, TWINS, Part
from .quilting import Sample, quilt
from .swatch import CLOTH, Swatch
from .tones import Layout
from .typicality import opponent

_BOLD = (15, 21)  # 8-bit levels of fine detail, between which it is a print and no longer creases
_FAINTER = (1.45, 1.8)  # times the strength of what it is compared with
_OTHER_COLOUR = (40, 60)  # 8-bit levels
_LIGHT_AND_HUES = (0.85, 1.3, 1.3)  # their weights in that, since shade changes no hue
_CLOSED = (0.6, 0.8)  # shares of a chest that are typical of it, between which it ceases to be an open jacket
# Shares of a garment that must be unlike. Less of a chest may be lettering, and of legs creases.
_SPOILT, _ALL_OVER = 0.25, 0.75
_BOLD_DETAIL = (0.14, 0.24)  # in log colour
_UNSTRETCHED = (0.7, 0.73)  # how squarely a bold print must face the camera to be kept
_PLAIN_FOLDS = 0.3  # the share of their strength with which the folds of plain cloth are copied
# In torso lengths.
_FINE, _ROWS, _EDGE = 0.025, 0.04, 0.008  # the size of that detail; the heights over which it and a colour are judged
_NARROWEST = (0.22, 0.09)  # of a row that is judged, on the body and on a sleeve
_LOWEST = 0.09  # of the rows that are judged, and of a gap in a fault
_GLIMPSE = 0.3  # squared: less than that does not stand for a garment
_BOLD_REACH = 0.06
_PLACKET, _FEATHER = 0.13, 0.008


class _Rows(NamedTuple):
    """One garment on one chart."""

    own: Array  # bool [h, w]
    seen: Array  # bool [h, w]: what may be copied
    bold: Array  # [h] in 0–1: the photo's rows have a print
    area: float  # of what is seen, in square torso lengths
    lost: float  # of that, where the made-up rows lack the print
    miscoloured: float  # and where they have another colour

    @classmethod
    def of(cls, layout: Layout, made_up: Array, material: int, torso: float) -> _Rows | None:
        """None if too little of it is seen."""
        own, is_trunk = layout.materials == material, layout.swatch.name == Part.TRUNK
        shown = own & (layout.swatch.trust > 0.5) & (layout.swatch.materials == material)
        if not shown.any():
            return None
        typical, placket = shown & (layout.typical > 0.5), np.ones((1, round(_PLACKET * torso) | 1))
        seen = shown & (cv2.morphologyEx(typical.astype(np.uint8), cv2.MORPH_CLOSE, placket) > 0)
        is_judged, window = seen.sum(1) > _NARROWEST[layout.swatch.name in ARMS] * torso, round(_LOWEST * torso)
        if is_judged.sum() < window:
            return None
        seen &= is_judged[:, None]
        bold, *faults = (interpolate(each, is_judged) for each in _verdict(layout, made_up, seen, own, torso))
        areas = seen.sum(1) / torso**2
        is_closed = ramp(seen.sum(1) / (shown.sum(1) + 1), *_CLOSED) if is_trunk else 1
        lost, miscoloured = (
            areas @ grey_closing(grey_opening(each * is_closed, window // 3), window) for each in faults
        )
        return cls(own, seen & (typical | (bold > 0.5)[:, None]), bold, areas.sum(), lost, miscoloured)


def with_prints(layouts: dict[int, Layout], made_up: dict[int, Array], torso: float) -> dict[int, Array]:
    """Those of the `made_up` colours [h, w, 3] that must be mended, by chart. `torso` is its length in texels."""
    mended: dict[int, Array] = {}
    for material in CLOTH:
        found = {index: _Rows.of(layout, made_up[index], material, torso) for index, layout in layouts.items()}
        garment = {index: rows for index, rows in found.items() if rows}
        sleeves = {arm: garment.pop(arm) for arm in ARMS if arm in garment}
        is_spoilt = _lacks_print(garment) or _is_miscoloured(garment.values(), _GLIMPSE)
        # Creases in a sleeve are as bold as a print, so only its colour speaks against it.
        if not is_spoilt and not _is_miscoloured(sleeves.values(), _GLIMPSE / 6):
            continue
        for index, rows in ((garment if is_spoilt else {}) | sleeves).items():
            copies = _carried_round(layouts[index].log, rows, torso)
            mended[index] = np.where(rows.own[..., None], copies, mended.get(index, made_up[index]))
            if index in ARMS and (twin := TWINS[Part(index)]) not in sleeves:
                is_worn = (layouts[twin].materials == material)[..., None]
                mended[twin] = np.where(is_worn, copies[:, ::-1], mended.get(twin, made_up[twin]))
    return mended


def _lacks_print(garment: dict[int, _Rows]) -> bool:
    area = max(sum(each.area for each in garment.values()), _GLIMPSE)
    lost = sum(each.lost for each in garment.values())
    on_skirt = sum(each.lost for index, each in garment.items() if index >= len(Part))
    return lost > _ALL_OVER * area or on_skirt > _SPOILT * area


def _is_miscoloured(charts: Iterable[_Rows], least_area: float) -> bool:
    return any(each.miscoloured > _SPOILT * max(each.area, least_area) for each in charts)


def _row_means(values: Array, chosen: Array, reach: float) -> Array:
    """[h, C], of the `chosen` [h, w] `values` [h, w, C] within about `reach` rows."""
    sums = np.column_stack([np.einsum("hwc,hw->hc", values, chosen.astype(np.float32)), chosen.sum(1)])
    sums = gaussian_filter1d(sums, reach, axis=0)
    return np.asarray(sums[:, :-1] / (sums[:, -1:] + 1e-6), np.float32)


def _fine_squares(colours: Array, chosen: Array, torso: float) -> Array:
    """[h, w, 1]"""
    sums = blur(np.dstack([colours, np.ones_like(colours[..., 0])]) * chosen[..., None], _FINE * torso)
    return np.asarray((colours - sums[..., :3] / (sums[..., 3:] + 1e-6)) ** 2 @ np.full((3, 1), 1 / 3, np.float32))


def _verdict(layout: Layout, made_up: Array, seen: Array, own: Array, torso: float) -> tuple[Array, ...]:
    """[h] each, in 0–1: the photo's row has a print; the made-up one lacks it; and it has another colour."""
    photo, made_up = np.exp(layout.log), np.exp(made_up)  # in log colour, creases in dark cloth would be as bold
    places = seen.cumsum(1) / (seen.sum(1, keepdims=True) + 1)
    left, middle, right = (seen & ((3 * places).astype(int) == third) for third in range(3))
    behind = own & (layout.swatch.facing < 0)

    squares = _fine_squares(photo, seen, torso)
    strengths = np.sqrt([_row_means(squares, third, _ROWS * torso)[:, 0] for third in (left, middle, right)])
    # What a chest has only in its middle is a logo or an opening.
    strength = strengths[::2].min(0) if layout.swatch.name == Part.TRUNK else np.median(strengths, 0)
    made = np.sqrt(_row_means(_fine_squares(made_up, own, torso), behind, _ROWS * torso)[:, 0])
    bold = ramp(strength, *_BOLD)
    is_lost = bold * ramp(strength / (made + 1e-3), *_FAINTER)

    colour = _row_means(made_up, behind, _EDGE * torso)
    steps = np.array([_row_means(photo, third, _EDGE * torso) - colour for third in (left, middle, right)])
    steps = opponent(steps) * _LIGHT_AND_HUES
    shared = length(np.maximum(steps.min(0), -steps.max(0)).clip(0))
    return bold, behind.any(1) * is_lost, behind.any(1) * ramp(shared, *_OTHER_COLOUR)


def _carried_round(log: Array, rows: _Rows, torso: float) -> Array:
    """[h, w, 3]: copies of what is seen, each at its own height. Rows that are not seen take them from any."""
    (own, seen, bold, *_), is_seen = rows, rows.seen.any(1)
    colour = interpolate(_row_means(log, seen, _EDGE * torso), is_seen)[:, None].astype(np.float32)
    detail = (log - colour) * seen[..., None]
    # Light from one side would be repeated as upright bands.
    light = wrapped_blur(np.dstack([detail.mean(2), seen.astype(np.float32)]), 2 * _FINE * torso, 0.3 * torso)
    detail -= light[..., :1] / (light[..., 1:] + 0.01)
    detail -= lerp(1 - _PLAIN_FOLDS, 0, bold)[:, None, None] * blur(detail, _EDGE * torso)
    level, contrast = Sample(detail, distance_to(~seen), True), float((detail[seen] ** 2).mean())
    copies = quilt(level, own & is_seen[:, None], [level], contrast, _FEATHER * torso)
    if (rest := own & ~is_seen[:, None]).any() and bold[rest.any(1)].max() > 0.5:
        prints = Sample(detail, distance_to(~seen | (bold < 0.5)[:, None]), False)
        copies += quilt(prints, rest, [prints], contrast, _FEATHER * torso) * (~is_seen * bold)[:, None, None]
    return np.asarray(colour + copies)


def end_print_sharply(swatch: Swatch, detail: Array, torso: float) -> None:
    """Where the made-up `detail` [h, w, 3] is bold, the photo ends as at a seam. Two prints that blend are a smear."""
    is_bold = ramp(wrapped_blur(abs(detail[..., 1]), _BOLD_REACH * torso, _BOLD_REACH * torso), *_BOLD_DETAIL)
    sharp = ramp(wrapped_blur(swatch.trust, 1, _BOLD_REACH * torso), 0.7, 0.8) * ramp(swatch.trust, 0, 0.3)
    sharp *= ramp(wrapped_blur(swatch.facing, 1, _BOLD_REACH * torso), *_UNSTRETCHED)
    is_flank = ramp(swatch.facing, 0.85, 0.75)
    swatch.trust = lerp(swatch.trust, sharp, is_bold * is_flank).astype(np.float32)
