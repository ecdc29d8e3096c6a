"""What hangs from the body lags behind it, swings and settles, as a damped pendulum does.

It is worked out for the whole motion beforehand, in seconds, so any frame can be drawn alone and at any rate.
"""

from fractions import Fraction

import numpy as np
from scipy.ndimage import convolve1d

from ..body.sway import Sway
from ..common.arrays import Array, length, unit
from ..pose import skeleton as sk
from ..pose.facing import torso_yaw
from ..pose.signals import soften

_GRAVITY = 20.0  # in the template's units a second squared
# Pendulums: their length in the template's units, and their damping.
_SKIRT, _HAIR, _BAG = (0.7, 0.3), (0.4, 0.35), (1.6, 0.45)
_MOST_LEAN, _MOST_TWIST = 0.4, 0.45  # slopes
_RADIUS = 0.45  # of a skirt
_SETTLED = 5  # times the time in which a swing decays by e
_FLARING = 0.15  # seconds
_LEVEL = np.array([1, 0, 0.5])  # gravity outweighs the bounce, and depth is half guessed


def sway_of(keypoints: Array, scales: Array, rate: Fraction, shots: list[slice]) -> Sway:
    """For keypoints [T, 25, 3] with `scales` [T] pixels to one of the template's units."""

    def lean(joints: list[int], pendulum: tuple[float, float]) -> Array:
        speeds = _speeds(keypoints[:, joints].mean(1), rate, shots) * _LEVEL / scales[:, None]
        return _limited(_swing(speeds, rate, shots, *pendulum), _MOST_LEAN)

    round_hem = _RADIUS * _speeds(np.unwrap(torso_yaw(keypoints))[:, None], rate, shots)
    outward = soften(round_hem, _FLARING, rate, shots) ** 2 / _RADIUS / _GRAVITY
    return Sway(
        cloth=lean([sk.MID_HIP], _SKIRT),
        twist=_limited(_swing(round_hem, rate, shots, *_SKIRT), _MOST_TWIST)[:, 0],
        flare=_limited(outward, _MOST_LEAN)[:, 0],
        hair=lean([sk.L_EAR, sk.R_EAR], _HAIR),
        bags=np.stack([lean([side.wrist], _BAG) for side in sk.SIDES], 1),
    )


def _speeds(places: Array, rate: Fraction, shots: list[slice]) -> Array:
    """[T, D] a second, on the way to each frame. A shot begins at the speed of its first step."""
    speeds = np.zeros_like(places)
    for shot in shots:
        if len(steps := np.diff(places[shot], axis=0)):
            speeds[shot] = float(rate) * np.vstack([steps[:1], steps])
    return speeds


def _swing(speeds: Array, rate: Fraction, shots: list[slice], reach: float, damping: float) -> Array:
    """[T, D]: a pendulum's slope, as the sum of its answers to each change in its pivot's `speeds`."""
    frequency = np.sqrt(_GRAVITY / reach)
    damped = frequency * np.sqrt(1 - damping**2)
    seconds = (1 + np.arange(1 + _SETTLED * rate // (damping * frequency))) / float(rate)
    answer = -np.exp(-damping * frequency * seconds) * np.sin(damped * seconds) / (damped * reach)
    slopes = np.zeros_like(speeds)
    for shot in shots:
        kicks = np.diff(speeds[shot], axis=0, prepend=speeds[shot][:1])
        slopes[shot] = convolve1d(kicks, answer, 0, mode="constant", origin=-(len(answer) // 2))
    return slopes


def _limited(slopes: Array, most: float) -> Array:
    return np.asarray(unit(slopes) * most * np.tanh(length(slopes) / most)[:, None])
