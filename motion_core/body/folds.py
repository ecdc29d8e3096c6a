"""Folds for cloth that the photo does not show: ridges where clothes usually have them, lit from above."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, ramp
from ..common.imaging import wrapped_blur
from ..common.kernels import kernel
from .bones import ARMS, LEGS, Part
from .swatch import Swatch


class _Fan(NamedTuple):
    """Folds that start near one place, and their mirror images. Each pair is a mean and its deviation."""

    around: tuple[float, float]  # turns from the back
    down: tuple[float, float]  # shares of the chart's height
    heading: tuple[float, float]  # degrees from straight down, towards the front
    folds: int
    length: float  # in torso lengths
    width: float


_ALL_ROUND = (0.25, 0.2)
_FROM_HEM = _Fan(_ALL_ROUND, (0, 0.01), (180, 16), 8, 0.3, 0.012)  # measured from a hem that is tucked or gathered
_FANS: dict[Part | str, tuple[_Fan, ...]] = {
    Part.TRUNK: (
        _Fan((0.2, 0.015), (0.3, 0.04), (-22, 12), 4, 0.55, 0.018),  # from the armpits
        _Fan((0.09, 0.04), (0.26, 0.04), (-4, 6), 2, 0.75, 0.034),  # from the shoulder blades
        _Fan((0.27, 0.03), (0.55, 0.08), (-52, 12), 4, 0.38, 0.015),  # round the waist
        _Fan((0.3, 0.03), (0.36, 0.05), (8, 14), 3, 0.45, 0.018),
    ),
    "skirt": (
        _Fan(_ALL_ROUND, (0.25, 0.12), (0, 3), 5, 1.9, 0.028),
        _Fan(_ALL_ROUND, (0.05, 0.05), (0, 4), 6, 1.5, 0.016),
    ),
    "hood": (_Fan((0.16, 0.08), (0.3, 0.1), (-60, 14), 4, 0.35, 0.016),),
    **dict.fromkeys(
        ARMS,
        (
            _Fan(_ALL_ROUND, (0.08, 0.06), (22, 12), 3, 0.45, 0.018),
            _Fan(_ALL_ROUND, (0.47, 0.08), (68, 18), 6, 0.26, 0.012),  # at the elbow
            _Fan(_ALL_ROUND, (0.7, 0.1), (45, 22), 4, 0.26, 0.013),
        ),
    ),
    **dict.fromkeys(
        LEGS,
        (
            _Fan((0.1, 0.06), (0.08, 0.025), (-72, 12), 2, 0.3, 0.013),  # under the seat
            _Fan(_ALL_ROUND, (0.12, 0.06), (12, 12), 2, 0.6, 0.026),
            _Fan((0.14, 0.08), (0.42, 0.05), (-70, 16), 4, 0.28, 0.012),  # behind the knee
            _Fan(_ALL_ROUND, (0.52, 0.06), (8, 12), 2, 0.55, 0.022),
            _Fan(_ALL_ROUND, (0.85, 0.05), (62, 18), 4, 0.24, 0.012),
        ),
    ),
}
_TOWARDS_LIGHT = (0.55, 0.83)  # along a chart's columns and rows, from the light
_CURL, _STEEP_SIDE = 0.35, 0.55  # the usual bend of a fold in radians, and the width of its side that overhangs
_HOLLOW, _HOLLOW_REACH = 22.0, 0.03  # shade for each torso length of depth; and how far round a hollow that is measured
_BREADTHS = (1.15, 2.3)  # each fan is laid twice: as creases, and as the swell under them
_USUAL_SLOPE = 0.2
_FADE = 0.08  # of a chart's height, over which folds run out before another chart begins


def folds(swatch: Swatch, torso: float, gathered_at: float | None) -> Array:
    """[h, w] of about unit contrast. `torso` is in texels, and `gathered_at` is a share of the chart's height."""
    random, (height, width) = np.random.default_rng(list(str(swatch.name).encode())), swatch.trust.shape
    fans = _FANS[swatch.name]
    if gathered_at is not None:
        fans += (_FROM_HEM._replace(down=(gathered_at, _FROM_HEM.down[1])),)
    relief = np.zeros((height, width), np.float32)
    for breadth in _BREADTHS:
        ridges = np.vstack([_ridges(fan, side, random) for fan in fans for side in (1, -1)])
        sizes = torso * breadth ** np.array([0.3, 1, 0.9])
        relief += _relief(ridges * (width, height, 1, sizes[0], sizes[1], 1, sizes[2]), height, width)
    if swatch.name != "skirt":
        down = np.linspace(0, 1, height)[:, None]
        relief *= ramp(down, 0, _FADE) * ramp(down, 1, 1 - _FADE)
    across = (np.roll(relief, -1, 1) - np.roll(relief, 1, 1)) / 2
    slope = _TOWARDS_LIGHT[0] * across + _TOWARDS_LIGHT[1] * np.asarray(np.gradient(relief, axis=0))
    hollow = (wrapped_blur(relief, *[_HOLLOW_REACH * torso] * 2) - relief) / torso
    return np.asarray(2.5 * np.tanh((slope - _HOLLOW * hollow) / _USUAL_SLOPE / 2.5), np.float32)


def _ridges(fan: _Fan, side: int, random: np.random.Generator) -> Array:
    """[N, 7]: each one's start across and down, heading, length, width, bend and height."""
    around, down, heading = (random.normal(*each, fan.folds) for each in fan[:3])
    sizes = random.uniform(0.6, 1.3, (3, fan.folds))
    return np.column_stack(
        [
            side * around,
            down,
            side * np.radians(heading),
            fan.length * sizes[0],
            fan.width * sizes[1],
            random.normal(0, _CURL * min(1, 0.4 / fan.length), fan.folds),
            0.5 * fan.width * sizes[1] * sizes[2],
        ]
    )


@kernel
def _relief(ridges: Array, height: int, width: int) -> Array:
    """[h, w] in texels. A ridge swells from a point, and dies away."""
    squares = np.zeros((height, width), np.float32)
    for left, top, heading, length, breadth, bend, rise in ridges:
        sine, cosine, margin = np.sin(heading), np.cos(heading), 4 * breadth + abs(bend) * length / 2
        right, bottom = left + sine * length, top + cosine * length
        for y in range(max(int(min(top, bottom) - margin), 0), min(int(max(top, bottom) + margin), height)):
            for x in range(int(min(left, right) - margin), int(max(left, right) + margin)):
                along = ((x - left) * sine + (y - top) * cosine) / length
                aside = (x - left) * cosine - (y - top) * sine - bend * length * along**2 / 2
                if 0 < along < 1 and abs(aside) < 4 * breadth:
                    aside /= breadth * (0.5 + along) * (_STEEP_SIDE if aside * sine < 0 else 1.25)
                    squares[y, x % width] += (rise * (4 * along * (1 - along)) ** 1.3 * np.exp(-(aside**2))) ** 2
    return np.sqrt(squares)  # where two cross, the higher one lies over the other
