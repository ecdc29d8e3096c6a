"""Detail for one material all over the body: its pattern, weave, folds and cuffs. Detail is in log colour."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, length, lerp, ramp
from ..common.imaging import blur, distance_to, wrapped_blur
from ..parsing.labels import Label
from .bands import bands_of
from .bones import ARMS
from .panels import reflected_panels
from .patterns import clear_pattern, with_tones
from .piece import Piece
from .quilting import Sample, quilt
from .swatch import SKIN
from .typicality import opponent

# Contrast is mean squared detail.
_LOUDEST = (1.5, 3.0)  # times the usual contrast, to which plain and patterned cloth are calmed before they are copied
_MARKING = 7.0  # times that, from which something is a stripe, a logo or a buckle
_TRIMMING = 2.0  # the same near the hem of plain cloth
_FAINT = 0.02  # a contrast below which level lines on a skirt are no stripes
_BOLD = (0.012, 0.03)  # contrasts between which a pattern comes to show that it is mirrored
_STRONGEST_SKIN = 0.0012  # more is a knee, a tattoo or a watch
_EVENNESS = (4.2, 2.8)  # loud contrast over quiet, between which folds give way to an all-over pattern
_EVEN_WEAVE = (5.5, 3.8)  # the same for the fine detail alone
_FOLDS = 0.5  # the share of their strength with which folds are copied, since a repeated fold shows
_MOST_GAIN = 2.2  # on a weave that was copied
_SHOULDERS = 0.25  # of the trunk's chart, which is distorted there
_ENOUGH = 0.06  # square torso lengths, of a chest, from which the back needs nothing of the sleeves
_GLIMPSE = 0.35  # torso lengths of a garment's height, within which a pattern cannot be told from creases
_GATHERED = (0.75, 0.1)  # shares of the way from the waist to the legs' charts
_DEEPEST = 0.3  # of a gather, in log colour
_GATHERS = 0.05  # torso lengths along which upright folds are smoothed
_HEM = 0.2  # torso lengths from a garment's lower edge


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
    weave = _even_weave(pieces, torso)
    character = _character(material, pieces, contrasts, hues, torso)
    if character.contrast < _FAINT and not weave:  # fading and creases may be even too, but are no pattern
        character = character._replace(folds=_FOLDS)

    marks, hems, bands = {}, {}, {}
    for index, piece in pieces.items():
        is_odd = blur(piece.shown & (hues[index] > character.odd_hue), 0.012 * torso) > 0.12
        hems[index] = np.arange(len(is_odd))[:, None] > np.flatnonzero(piece.own.any(1))[-1] - _HEM * torso
        marking = np.where(hems[index] & (character.folds < 0.75), _TRIMMING, _MARKING)
        trimmed, marked = (
            is_odd | (contrasts[index] > each * character.contrast + 0.01) for each in (marking, _MARKING)
        )
        marks[index] = marked if piece.is_skirt else trimmed  # a skirt's folds are deepest at its hem
        if piece.is_trunk and material == Label.TROUSERS:  # and so are gathers at a waist
            marks[index] = is_odd
        bands[index] = bands_of(piece, trimmed & hems[index] & (material != SKIN), material, torso)
    # What only one of two cuffs has is light or shade.
    plain = [index for index in pieces if np.isnan(bands[index]).all() and (pieces[index].shown & hems[index]).any()]
    bands = {index: band + (np.nan if twins[index] in plain else 0) for index, band in bands.items()}

    level, movable = {}, {}
    for index, piece in pieces.items():
        copied = piece.typical & np.isnan(bands[index][..., 0]) & ~marks[index]
        if character.is_patterned > 0.5:
            copied = clear_pattern(piece, copied, contrasts[index] / character.contrast, torso)
        copied[: round(_SHOULDERS * len(copied)) * piece.is_trunk] = False
        is_upright = piece.is_trunk or piece.is_skirt or material in (SKIN, Label.BAG)
        detail = _calmed(piece.detail, contrasts[index], copied, character, torso, is_upright)
        if piece.is_skirt or (piece.is_trunk and material == Label.TROUSERS):
            detail += (1 - character.is_patterned) * _gathers(piece, copied, torso)
        if piece.is_skirt and character.contrast < _FAINT:  # the level creases of a lap would become ribs
            detail -= wrapped_blur(detail.mean(2) * copied, 0.025 * torso, 0.1)[..., None]
        level[index] = Sample(detail, distance_to(~copied), True)
        movable[index] = Sample(detail, distance_to(~copied | hems[index] & (character.is_patterned <= 0.5)), False)

    # A pattern needs a sharp seam or it doubles; plain cloth is better off with a soft one.
    feather = float(np.clip(0.002 / np.sqrt(character.contrast), 0.008, 0.05) * torso)
    contrast, results = character.contrast * character.folds**2, {}
    is_bold = character.is_patterned * ramp(character.contrast, *_BOLD)
    is_enough = {index: (each.depth > 0).sum() > _ENOUGH * torso**2 for index, each in level.items()}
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
        detail = quilt(level[index], piece.own & is_plain[..., 0], sources, contrast, feather, float(is_bold))
        detail = _with_full_weave(detail, weave, torso) if weave else detail
        if character.is_patterned > 0.5 and len(seen):
            detail = lerp(detail, with_tones(piece, detail, seen), character.is_patterned).astype(np.float32)
        if piece.is_trunk and material == Label.TROUSERS:  # the legs' charts have other detail
            to_legs = np.arange(len(detail), 0, -1)[:, None, None] / torso
            detail *= lerp(ramp(to_legs, 0, _HEM), 1, character.is_patterned)
        if piece.is_skirt and material in (Label.SKIRT, Label.DRESS) and is_bold < 1:
            panels, share = reflected_panels(piece, character.is_patterned, torso)
            panels = _with_weave_of(detail, panels, torso) if weave else panels
            detail = lerp(detail, panels, share * (1 - is_bold)).astype(np.float32)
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
    folds = wrapped_blur(piece.detail.clip(-_DEEPEST, _DEEPEST) * copied[..., None], 1, _GATHERS * torso)
    waist, rows = piece.own.any(1).argmax(), np.arange(len(folds))[:, None, None]
    share = _FOLDS if piece.is_skirt else ramp((rows - waist) / (len(folds) - waist), *_GATHERED)
    return np.asarray(folds * share, np.float32)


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


def _with_weave_of(other: Array, detail: Array, torso: float) -> Array:
    """`detail` with what it lacks of the `other`'s weave. Cloth that was seen at a slant has lost its own."""
    (weave, wanted), (_, loudness) = (_weave(each, torso) for each in (other, detail))
    return np.asarray(detail + np.sqrt((1 - loudness / wanted).clip(0))[..., None] * weave, np.float32)


def _local_contrast(piece: Piece, torso: float) -> Array:
    squares = (piece.detail**2) @ np.full(3, 1 / 3, np.float32)
    return np.asarray(blur(squares * piece.shown, 0.02 * torso) / (blur(piece.shown, 0.02 * torso) + 0.01))
