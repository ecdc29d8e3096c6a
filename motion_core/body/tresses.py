"""Long hair that the photo does not show, painted lock over lock. Lengths are in torso lengths."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, ramp
from ..common.imaging import at, blur, grow
from ..common.kernels import kernel
from ..pose import skeleton as sk
from .figure import TORSO, Figure

WAVELENGTH = 0.26
_SWAY = (0.003, 0.022)  # of a lock in straight hair, and in wavy hair
_SMOOTH_CROWN = (0.12, 0.4)  # from the crown, between which waves grow
_HALF_WIDTHS, _LENGTHS = (0.008, 0.032), (0.3, 0.8)
_LAYERS = 4.5  # of locks over each texel
_STRAND = 0.0013
# In deviations of brightness.
_TONES, _FINE, _ROUNDING, _SHADOW = 0.55, 0.6, 0.7, 0.5
_SHEEN = (0.3, 1.0)  # on each wave of straight hair, and of wavy hair
_TURNING = (0.0015, 0.0065)  # a photo's strands turn by this much, in log colour a pixel, from straight to wavy hair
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


def tresses(shape: tuple[int, ...], torso: float, waves: float) -> Array:
    """[h, w] of unit contrast, whose columns go round. `torso` is in texels, and `waves` is the `waviness`."""
    random, (height, width) = np.random.default_rng(0), shape
    count = int(_LAYERS * (height / torso + _LENGTHS[1]) * width / torso / (np.mean(_HALF_WIDTHS) * np.mean(_LENGTHS)))
    columns = random.uniform(0, width, count)
    locks = np.column_stack(
        [
            columns,
            random.uniform(-_LENGTHS[1] * torso, height, count),
            random.uniform(*_LENGTHS, count) * torso,
            random.uniform(*_HALF_WIDTHS, count) * torso,
            random.normal(0, _TONES, count),
            wave_phases(2 * np.pi * columns / width) + random.normal(0, 0.7, count),
        ]
    )
    rows = np.arange(height) / torso
    sways = np.interp(waves, (0, 1), _SWAY) * torso * ramp(rows, *_SMOOTH_CROWN)
    sheens = np.interp(waves * ramp(rows, 0, _SMOOTH_CROWN[1]), (0, 1), _SHEEN)
    fine = gaussian_filter1d(random.standard_normal(4096), _STRAND * torso, mode="wrap")
    field = _painted(locks, 2 * np.pi * rows / WAVELENGTH, sways, sheens, _FINE * fine / fine.std(), width)
    return np.asarray((field - field.mean()) / (field.std() + 1e-9))


def wave_phases(angles: Array) -> Array:
    """Round the head. Locks that lie side by side wave together."""
    return np.asarray(1.6 * np.sin(3 * angles + 1) + 1.1 * np.sin(7 * angles))


@kernel
def _painted(locks: Array, turns: Array, sways: Array, sheens: Array, fine: Array, width: int) -> Array:
    """A lock is its column, first row, length, half width, tone and phase. `turns`, `sways` and `sheens` are by row."""
    field = np.zeros((len(turns), width), np.float32)
    for index, (column, top, length, half_width, tone, phase) in enumerate(locks):
        for y in range(max(int(top) + 1, 0), min(int(top + length), len(turns))):
            along = (y - top) / length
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
