"""Long hair that the photo does not show, painted lock over lock. Lengths are in torso lengths."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, length, lerp, ramp
from ..common.imaging import at, blur, grow
from ..common.kernels import kernel
from ..pose import skeleton as sk
from .figure import TORSO, Figure

WAVELENGTH = 0.26
_SWAY = (0.003, 0.022)  # of a lock in straight hair, and in wavy hair
_SMOOTH_CROWN = (0.12, 0.4)  # from the crown, between which waves grow
_RINGLET = 0.075  # its wavelength
# The least and the most, for locks and for ringlets.
_HALF_WIDTHS, _LENGTHS = np.array([(0.008, 0.032), (0.006, 0.014)]), np.array([(0.3, 0.8), (0.08, 0.25)])
_LAYERS = 4.5  # of locks over each texel
_STRAND = 0.0013
# In deviations of brightness.
_TONES, _FINE, _ROUNDING, _SHADOW = 0.55, 0.6, 0.7, 0.5
_SHEEN = (0.3, 1.0)  # on each wave of straight hair, and of wavy hair
_TURNING = (0.0015, 0.0065)  # a photo's strands turn by this much, in log colour a pixel, from straight to wavy hair
_AGREEMENT = (0.42, 0.33), (0.56, 0.45)  # of their directions, from straight to curly: in short hair and in long
_TOUSLED = 0.065  # in log colour a pixel: short hair with more contrast lies in tufts
_BLACK = 24


def waviness(figure: Figure, long_hair: Array) -> float:
    """0–1, from how far the strands below the ears leave the direction of those round them."""
    ears = at(figure.below_hips, figure.keypoints[[sk.L_EAR, sk.R_EAR]]).mean()
    hair = grow(long_hair, -0.02 * TORSO) & (figure.below_hips > ears - 0.05)
    if not hair.any() or figure.ink:
        return 0
    down, across = np.gradient(np.log(blur(figure.colours[..., 1], 1) + _BLACK))
    near = blur(np.dstack([across**2 - down**2, 2 * across * down]), 0.012 * TORSO)  # at twice their angle
    near, far = (each[hair] @ (1, 1j) for each in (near, blur(near * hair[..., None], 0.07 * TORSO)))
    turn = np.average(abs(np.angle(near * far.conj())) / 2, weights=np.sqrt(abs(near)) + 1e-9)
    return float(ramp(turn * np.median(abs(down[hair])), *_TURNING))


def curliness(figure: Figure, hair: Array, is_long: bool) -> float:
    """0–1, from how little neighbouring strands agree in their direction."""
    inside = grow(hair, -3)
    if not (core := grow(inside, -1)).any() or figure.ink:
        return 0
    log = np.log(blur(figure.colours[..., 1], 0.6) + _BLACK)
    down, across = np.gradient(log - blur(log * inside, 3) / (blur(inside, 3) + 1e-6))
    tensors = blur(np.dstack([across**2 - down**2, 2 * across * down, across**2 + down**2]) * core[..., None], 4)[core]
    agreement = np.median(length(tensors[:, :2]) / (tensors[:, 2] + 1e-12))
    is_tousled = not is_long and np.sqrt(np.median(tensors[:, 2])) > _TOUSLED
    return float(ramp(agreement, *_AGREEMENT[is_long])) * (not is_tousled)


def tresses(shape: tuple[int, ...], torso: float, waves: float, curls: float) -> Array:
    """[h, w] of unit contrast, whose columns go round. `torso` is in texels, and the others are in 0–1."""
    random, (height, width) = np.random.default_rng(0), shape
    lengths, half_widths = lerp(_LENGTHS[0], _LENGTHS[1], curls), lerp(_HALF_WIDTHS[0], _HALF_WIDTHS[1], curls)
    count = int(_LAYERS * (height / torso + lengths[1]) * width / torso / (half_widths.mean() * lengths.mean()))
    columns = random.uniform(0, width, count)
    locks = np.column_stack(
        [
            columns,
            random.uniform(-lengths[1] * torso, height, count),
            random.uniform(lengths[0], lengths[1], count) * torso,
            random.uniform(half_widths[0], half_widths[1], count) * torso,
            random.normal(0, _TONES, count),
            wave_phases(2 * np.pi * columns / width) + random.normal(0, 0.7 + np.pi * curls, count),
        ]
    )
    rows = np.arange(height) / torso
    sways = lerp(np.interp(waves, (0, 1), _SWAY) * ramp(rows, *_SMOOTH_CROWN), _RINGLET / 8, curls) * torso
    sheens = np.interp(waves * ramp(rows, 0, _SMOOTH_CROWN[1]) + curls, (0, 1), _SHEEN)
    turns = 2 * np.pi * rows * lerp(1 / WAVELENGTH, 1 / _RINGLET, curls**2)
    fine = gaussian_filter1d(random.standard_normal(4096), _STRAND * torso, mode="wrap")
    field = _painted(locks, turns, sways, sheens, _FINE * fine / fine.std(), width)
    return np.asarray((field - field.mean()) / (field.std() + 1e-9))


def wave_phases(angles: Array) -> Array:
    """Round the head. Locks that lie side by side wave together."""
    return np.asarray(1.6 * np.sin(3 * angles + 1) + 1.1 * np.sin(7 * angles))


@kernel
def _painted(locks: Array, turns: Array, sways: Array, sheens: Array, fine: Array, width: int) -> Array:
    """A lock is its column, first row, length, half width, tone and phase. `turns`, `sways` and `sheens` are by row."""
    field = np.zeros((len(turns), width), np.float32)
    for index, (column, top, extent, half_width, tone, phase) in enumerate(locks):
        for y in range(max(int(top) + 1, 0), min(int(top + extent), len(turns))):
            along = (y - top) / extent
            middle = column + sways[y] * np.sin(turns[y] + phase)
            half = half_width * min(1.0, 0.05 + np.sqrt(2.5 * max(1 - along, 0.0)))
            lit = tone + sheens[y] * (2 * ((1 + np.cos(turns[y] + phase)) / 2) ** 3 - 0.6)
            emerged = min(max(3 * along, 0.0), 1.0)  # a lock comes out from among the others
            for x in range(int(middle - 1.6 * half), int(middle + 1.6 * half) + 1):
                across = (x - middle) / half
                place = (index * 61 + (across + 2) * half_width) % (len(fine) - 1)
                strand = fine[int(place)] + (place % 1) * (fine[int(place) + 1] - fine[int(place)])
                cover = min(max((1 - abs(across)) * half + 0.5, 0.0), 1.0)
                shaded = field[y, x % width] - emerged * _SHADOW * max(1.6 - abs(across), 0.0) * (1 - cover)
                field[y, x % width] = shaded + emerged * cover * (lit + strand - _ROUNDING * across**2 - shaded)
    return field
