"""Laying a check, dots or stripes over a chart. Copies of a creased front would be wavy and broken."""

import numpy as np

from ..common.arrays import Array, length, lerp, ramp
from ..common.imaging import blur, noise, wrapped_blur
from .bones import Part
from .garments import Repeat
from .stripes import LevelStripes
from .swatch import Swatch
from .tones import BLACK

_OTHER_CLOTH = (0.75, 0.55)  # from the repeat's mean colour
_PATTERNED = (0.3, 0.5)  # of the repeat's strength, that the copied detail must have
_OTHER_GARMENT = 0.45  # from any mixture of the stripes' log colours
_FLANK, _PHASES = 0.9, 16  # how squarely an edge faces the camera at most; and places that are tried for stripes
_RIM = 0.05  # torso lengths
_WAVES, _WAVE_LENGTH = 0.006, 0.06  # torso lengths by which threads stray, and over which they do


def with_repeat(swatch: Swatch, base: Array, detail: Array, own: Array, repeat: Repeat, torso: float) -> Array:
    """Log `detail` [h, w, 3] with the `repeat` on its `own` texels, unless that is on a garment under this one."""
    behind = own & (swatch.facing < 0)
    if not behind.any():
        return detail
    if isinstance(repeat, LevelStripes):
        return _with_stripes(swatch, base, detail, own, repeat, torso)
    woven = repeat.detail(*_threads(swatch, torso))
    is_patterned = ramp(detail[behind].std() / woven.std(), *_PATTERNED)
    is_alike = ramp(abs(base - repeat.colour).max(2), *_OTHER_CLOTH)
    share = own * blur(is_alike, 1) * is_patterned
    # The photo's rim has its pattern squeezed and its light on it, which would be a scar where the two meet.
    inside = ramp(wrapped_blur(swatch.trust, _RIM * torso, _RIM * torso), 0.75, 0.97)
    swatch.trust = swatch.trust * lerp(1, inside, share * ramp(swatch.facing, _FLANK, _FLANK - 0.1))
    return lerp(detail, woven, share[..., None]).astype(np.float32)


def _with_stripes(swatch: Swatch, base: Array, detail: Array, own: Array, stripes: LevelStripes, torso: float) -> Array:
    """Broad stripes have no one ground, so they replace the `base` wherever that lies between their colours."""
    across, down = _threads(swatch, torso)
    colours, usual = stripes.colour + stripes.weft.colours, np.median(base[own], 0)
    if length(lerp(colours, colours[::-1, None], 0.5) - usual).min() > _OTHER_GARMENT:
        return detail
    # They meet the photo's at its edges.
    at_edge = own & (swatch.trust > 0.3) & (swatch.facing < _FLANK)
    shifts = stripes.weft.repeat * np.arange(_PHASES) / _PHASES
    shown = np.log(swatch.colours[at_edge, 1].clip(0) + BLACK) - stripes.colour[1]
    shift = shifts[(stripes.weft.at(down[at_edge] + shifts[:, None])[..., 1] @ shown).argmax()]
    knitted = blur(stripes.colour + stripes.detail(across, down + shift), 0.6)
    return np.where(own[..., None], knitted - base, detail).astype(np.float32)


def _threads(swatch: Swatch, torso: float) -> Array:
    """[2, h, w]: distances across and down the cloth. A trunk has two panels, which meet at its sides."""
    rows, columns = np.indices(swatch.trust.shape) / torso
    across, down = abs(columns - columns.mean()), rows
    if swatch.name == Part.TRUNK:  # whose columns run together towards the neck
        reached = np.cumsum(length(swatch.surface - np.roll(swatch.surface, 1, 1)), 1)
        girths, from_front = reached[:, -1:], abs(reached - reached[:, [reached.shape[1] // 2]])
        from_back = np.minimum(reached, girths - reached)
        across, down = np.minimum(from_front, from_back) * columns.max() / np.median(girths), swatch.surface[..., 1]
    strays = np.moveaxis(noise((*rows.shape, 2), _WAVE_LENGTH * torso, _WAVE_LENGTH * torso), -1, 0)
    return np.asarray(np.stack([across, down]) + _WAVES * strays)
