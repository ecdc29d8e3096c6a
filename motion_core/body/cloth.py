"""Detail for one material all over the body: its pattern, weave, folds and cuffs. Detail is in log colour."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import binary_closing, gaussian_filter1d, maximum_filter1d

from ..common.arrays import Array, length, lerp, ramp, runs
from ..common.imaging import blur, distance_to, grow, wrapped_blur
from ..parsing.labels import Label
from .bones import ARMS
from .quilting import Sample, quilt
from .swatch import SKIN
from .typicality import keeps_hue, opponent

# Contrast is mean squared detail.
_LOUDEST = (1.5, 3.0)  # times the usual contrast, to which plain and patterned cloth are calmed before they are copied
_MARKING = 7.0  # times that, from which something is a stripe, a logo or a buckle
_UNPATTERNED = 0.22  # and below which something is a plain garment within a patterned one
_CREASED = 2.5  # times a pattern's usual broad contrast, from which it has a crease in it
_TRIMMING = 2.0  # the same near the hem of plain cloth
_INTERRUPTION = 2.3  # times the usual strength of a pattern's broad changes
_STRONGEST_SKIN = 0.0012  # more is a knee, a tattoo or a watch
_EVENNESS = (4.2, 2.8)  # loud contrast over quiet, between which folds give way to an all-over pattern
_EVEN_WEAVE = (5.5, 3.8)  # the same for the fine detail alone
_FOLDS = 0.5  # the share of their strength with which folds are copied, since a repeated fold shows
_MOST_GAIN = 2.2  # on a weave that was copied
_LEVEL = 0.4  # the share of a band's contrast that must run along its rows, or it is only gathered cloth
_STRIPE, _SHADOW = 0.6, 0.15  # a band with nothing this much brighter may be a shadow, and keeps this share
_SQUARE = 0.72  # how squarely a pattern must face the camera to be sharp
_SHOULDERS = 0.25  # of the trunk's chart, which is distorted there
_ENOUGH = 0.06  # square torso lengths, of a chest, from which the back needs nothing of the sleeves
_GLIMPSE = 0.35  # torso lengths of a garment's height, within which a pattern cannot be told from creases
_PLACKET = 0.13  # torso lengths: the widest gap between two parts of a pattern that is one
_TONES, _MOST_TONE = 12, 0.4  # steps of a pattern's histogram, and how far each may move in log colour
_GATHERED = (0.35, 0.08)  # torso lengths below the waist
_GATHERS = 0.05  # torso lengths along which upright folds are smoothed
_FLANK = 0.07  # torso lengths inside the edge of what is seen
_HEM = 0.2  # torso lengths from a garment's lower edge


class Piece(NamedTuple):
    """One chart's share of a material. Masks are [h, w]."""

    detail: Array  # [h, w, 3]
    base: Array  # [h, w, 3]: what that is added to
    own: Array
    shown: Array
    typical: Array
    facing: Array
    is_trunk: bool
    is_skirt: bool


class _Character(NamedTuple):
    """Of one material."""

    contrast: float  # its usual one
    folds: float  # the share of their strength with which broad changes are copied
    odd_hue: float  # the distance from its local hue, from which something is a mark

    @property
    def is_patterned(self) -> float:
        return float(ramp(self.folds, 0.6, 0.85))


def cloth_detail(material: int, pieces: dict[int, Piece], twins: list[int], torso: float) -> dict[int, Array]:
    """[h, w, 3] by chart. `torso` is its length in texels."""
    if not any(piece.typical.any() for piece in pieces.values()):
        return {}
    contrasts = {index: _local_contrast(piece, torso) for index, piece in pieces.items()}
    hues = {index: length(opponent(piece.detail)[..., 1:]) for index, piece in pieces.items()}
    character = _character(material, pieces, contrasts, hues, torso)

    marks, hems, bands = {}, {}, {}
    for index, piece in pieces.items():
        is_odd = blur(piece.shown & (hues[index] > character.odd_hue), 0.012 * torso) > 0.12
        hems[index] = np.arange(len(is_odd))[:, None] > np.flatnonzero(piece.own.any(1))[-1] - _HEM * torso
        marking = np.where(hems[index] & (character.folds < 0.75), _TRIMMING, _MARKING)
        marks[index] = is_odd | (contrasts[index] > marking * character.contrast + 0.01)
        bands[index] = _bands(piece, marks[index] & hems[index] & (material != SKIN), material, torso)
    # What only one of two cuffs has is light or shade.
    plain = [index for index in pieces if np.isnan(bands[index]).all() and (pieces[index].shown & hems[index]).any()]
    bands = {index: band + (np.nan if twins[index] in plain else 0) for index, band in bands.items()}

    level, movable = {}, {}
    for index, piece in pieces.items():
        copied = piece.typical & np.isnan(bands[index][..., 0]) & ~marks[index]
        if character.is_patterned > 0.5:
            copied = _clear_pattern(piece, copied, contrasts[index] / character.contrast, torso)
        copied[: round(_SHOULDERS * len(copied)) * piece.is_trunk] = False
        is_upright = piece.is_trunk or piece.is_skirt or material in (SKIN, Label.BAG)
        detail = _calmed(piece.detail, contrasts[index], copied, character, torso, is_upright)
        if piece.is_skirt or (piece.is_trunk and material == Label.TROUSERS):
            detail += (1 - character.is_patterned) * _gathers(piece, copied, torso)
        level[index] = Sample(detail, distance_to(~copied), True)
        movable[index] = Sample(detail, distance_to(~copied | hems[index] & (character.is_patterned <= 0.5)), False)

    # A pattern needs a sharp seam or it doubles; plain cloth is better off with a soft one.
    feather = float(np.clip(0.002 / np.sqrt(character.contrast), 0.008, 0.05) * torso)
    contrast, results = character.contrast * character.folds**2, {}
    is_enough = {index: (each.depth > 0).sum() > _ENOUGH * torso**2 for index, each in level.items()}
    weave = _even_weave(pieces, torso) if material != SKIN else 0
    chest = [movable[index] for index, each in pieces.items() if each.is_trunk and is_enough[index]]
    seen = np.vstack([each.detail[each.depth > 0] for each in level.values()])
    for index, piece in pieces.items():
        is_plain, sources = np.isnan(bands[index]), [level[each] for each in sorted({index, twins[index]} & set(level))]
        if piece.is_trunk and is_enough[index]:
            sources.append(movable[index])
        elif index in ARMS and chest and character.is_patterned > 0.5:  # a sleeve's own pattern is crumpled
            sources = chest
        else:
            sources += movable.values()
        detail = quilt(level[index], piece.own & is_plain[..., 0], sources, contrast, feather)
        detail = _with_full_weave(detail, weave, torso) if weave else detail
        if character.is_patterned > 0.5 and len(seen):
            detail = lerp(detail, _with_tones(piece, detail, seen), character.is_patterned).astype(np.float32)
        results[index] = np.where(is_plain, detail, bands[index] - piece.base)
    return results


def _character(
    material: int, pieces: dict[int, Piece], contrasts: dict[int, Array], hues: dict[int, Array], torso: float
) -> _Character:
    def gathered(planes: dict[int, Array]) -> Array:
        return np.concatenate([planes[index][piece.typical][::3] for index, piece in pieces.items()])

    quiet, usual, loud = np.quantile(gathered(contrasts), [0.25, 0.5, 0.75]) + 1e-5
    odd_hue = 3 * np.quantile(gathered(hues), 0.8) + 0.1
    seen_rows = max(piece.typical.any(1).sum() for piece in pieces.values())
    all_rows = max(piece.own.any(1).sum() for piece in pieces.values())
    if material == SKIN or seen_rows < min(_GLIMPSE * torso, all_rows / 2):
        return _Character(min(usual, _STRONGEST_SKIN), _FOLDS, odd_hue)
    return _Character(usual, float(lerp(_FOLDS, 1, ramp(loud / quiet, *_EVENNESS))), odd_hue)


def _clear_pattern(piece: Piece, copied: Array, contrasts: Array, torso: float) -> Array:
    """[h, w] bool: what of `copied` shows a pattern well. `contrasts` are against its usual one."""
    if piece.is_trunk:
        # A pattern hides a placket, and copies that are cut there would be too narrow to show it.
        copied = copied | binary_closing(copied, np.ones((1, round(_PLACKET * torso)))) & piece.shown
        copied &= ~grow(piece.shown & (contrasts < _UNPATTERNED), _FLANK * torso / 2)
        copied[_interrupted(piece.detail, copied, torso)] = False
    if copied.any():
        broad = blur(blur(piece.detail[..., 1] * piece.shown, 0.012 * torso) ** 2, 0.035 * torso)
        copied = copied & (broad < _CREASED * np.median(broad[copied]))
    square = copied & (piece.facing > _SQUARE)
    return np.asarray(square if square.sum() > copied.sum() / 3 else copied)


def _interrupted(detail: Array, copied: Array, torso: float) -> Array:
    """[h] bool: rows in which a flap or a crease is far brighter or darker than the pattern is elsewhere."""
    broad = abs(blur(detail[..., 1] * copied, 0.018 * torso))
    is_strong = copied & (broad > _INTERRUPTION * np.quantile(broad[copied], 0.7)) if copied.any() else copied
    return np.asarray(maximum_filter1d(is_strong.sum(1) > 0.3 * copied.sum(1) + 2, round(0.12 * torso)))


def _calmed(detail: Array, contrast: Array, copied: Array, of: _Character, torso: float, is_upright: bool) -> Array:
    """Detail that bears repeating."""
    detail = detail - (1 - of.folds) * blur(detail * copied[..., None], 0.006 * torso)
    loudest = lerp(*_LOUDEST, of.is_patterned) * of.contrast
    detail *= np.minimum(1, np.sqrt(loudest / (contrast + 1e-9)))[..., None]
    if of.is_patterned == 1 or not copied.any():
        return np.asarray(detail)
    return lerp(_without_marks(detail, copied, torso, is_upright), detail, of.is_patterned).astype(np.float32)


def _without_marks(detail: Array, copied: Array, torso: float, is_upright: bool) -> Array:
    """The weave and the folds of plain cloth, without its pockets, seams and buttons. A back has other folds."""
    detail = detail * copied[..., None]
    weave, loudness = _weave(detail, torso)
    usual = (1.1 if is_upright else 1.8) * np.median(loudness[copied])
    folds = 0 if is_upright else blur(detail - weave, 0.004 * torso)
    return np.asarray(folds + weave * np.minimum(usual / loudness, 1)[..., None])


def _gathers(piece: Piece, copied: Array, torso: float) -> Array:
    """[h, w, 3]: upright folds, which go all round as pockets do not. In trousers they die away below the waist."""
    folds = wrapped_blur(piece.detail * copied[..., None], 1, _GATHERS * torso)
    below_waist = (np.arange(len(folds)) - piece.own.any(1).argmax()) / torso
    return np.asarray(folds * (_FOLDS if piece.is_skirt else ramp(below_waist, *_GATHERED)[:, None, None]), np.float32)


def _weave(detail: Array, torso: float) -> tuple[Array, Array]:
    """Its fine part [h, w, 3], and the local contrast [h, w] of that."""
    weave = detail - blur(detail, 0.012 * torso)
    return weave, blur(weave[..., 1] ** 2, 0.012 * torso) + 1e-9


def _even_weave(pieces: dict[int, Piece], torso: float) -> float:
    """The usual contrast of the fine detail, as far as it is alike all over. Wrinkles are not."""
    loudness = np.hstack([_weave(each.detail, torso)[1][each.typical] for each in pieces.values()])
    quiet, usual, loud = np.quantile(loudness, [0.25, 0.5, 0.75])
    return float(usual * ramp(loud / quiet, *_EVEN_WEAVE))


def _with_full_weave(detail: Array, wanted: float, torso: float) -> Array:
    """Calming and blending copies leave less of a weave than the contrast that is `wanted`."""
    weave, loudness = _weave(detail, torso)
    gain = np.sqrt(wanted / blur(loudness, 0.02 * torso)).clip(1, _MOST_GAIN)
    return np.asarray(detail + (gain - 1)[..., None] * weave, np.float32)


def _with_tones(piece: Piece, detail: Array, seen: Array) -> Array:
    """`detail` with the histogram of what is `seen` [N, 3], since blending copies dims a pattern's lights."""
    found, wanted = (_tones(each) for each in (detail[piece.own][::7], seen))
    steps = (wanted - found).clip(-_MOST_TONE, _MOST_TONE)
    return np.asarray(detail + np.dstack([np.interp(detail[..., 1], found[:, 1], each) for each in steps.T]))


def _tones(colours: Array) -> Array:
    """[N, 3] -> [K, 3]: their means from dark to light."""
    ranked = colours[colours[:, 1].argsort()].repeat(-(-_TONES // len(colours)), 0)
    return np.array([each.mean(0) for each in np.array_split(ranked, _TONES)])


def _local_contrast(piece: Piece, torso: float) -> Array:
    squares = (piece.detail**2) @ np.full(3, 1 / 3, np.float32)
    return np.asarray(blur(squares * piece.shown, 0.02 * torso) / (blur(piece.shown, 0.02 * torso) + 0.01))


def _bands(piece: Piece, marked: Array, material: int, torso: float) -> Array:
    """[h, 1, 3]: the log colours of a cuff's or a hem's stripes, which go all the way round; NaN in other rows."""
    if not piece.is_trunk:
        return _bands_within(piece.shown, piece, marked, torso)
    bands, columns = _bands_within(piece.typical, piece, marked, torso), np.arange(marked.shape[1])
    # An open jacket shows only the ends of its hem's stripes. One patch there may be anything, but two are a trimming.
    for outward in (columns, columns[::-1]) if material == Label.UPPER_CLOTHES else ():
        flank = piece.shown & (outward > (piece.shown * outward).max(1, keepdims=True) - _FLANK * torso)
        found = _bands_within(flank, piece, marked, torso)
        if len(runs(found[:, 0, 1] > np.median(piece.base[piece.own][:, 1]) + _STRIPE)) > 1:
            bands = np.where(np.isnan(bands), found, bands)
    return bands


def _bands_within(seen: Array, piece: Piece, marked: Array, torso: float) -> Array:
    bands = np.full((len(marked), 1, 3), np.nan, np.float32)
    is_band = (marked & seen).sum(1) > 0.55 * np.maximum(seen.sum(1), 0.05 * torso)
    for start, end in runs(maximum_filter1d(is_band, round(0.04 * torso))):
        shown, detail = seen[start:end], piece.detail[start:end, :, 1]
        along_rows = (detail * shown).sum(1) ** 2 / np.maximum(shown.sum(1), 1)
        if along_rows.sum() < _LEVEL * (detail**2 * shown).sum():
            continue
        # From the one narrow strip that shows most of it, since across a wide one it is not level.
        column = gaussian_filter1d((marked & seen)[start:end].sum(0, float), 0.02 * torso).argmax()
        strip = np.s_[start:end, max(column - round(0.008 * torso), 0) : column + round(0.008 * torso) + 1]
        shown = piece.shown[strip][..., None]
        counts = np.where(shown.any(1), shown.sum(1), np.nan)
        detail, base = ((each[strip] * shown).sum(1) / counts for each in (piece.detail, piece.base))
        is_shadow = not (detail > _STRIPE).any()
        if is_shadow and np.nanmin(keeps_hue(detail), initial=1) > 0.5:
            continue
        bands[start:end, 0] = base + detail * (_SHADOW if is_shadow else 1)
    return bands
