"""What a driver's face does, from its 68 points. Lengths are in spans of the eyes' outer corners."""

from typing import NamedTuple

import numpy as np

from ..body.expression import Expression
from ..common.arrays import Array, lerp, ramp, to_complex
from ..pose import skeleton as sk
from ..pose.estimators.face import SHUT_LIPS
from ..pose.sequence import PoseSequence
from ..pose.signals import interpolate, soften
from .blinking import blinks

# In OpenPose's numbering of a face. Each pair is the right one and then the left.
_EYE_CORNERS, _MOUTH_CORNERS, _BROWS, _NOSE_TIP = [36, 45], [48, 54], [19, 24], 30
_UPPER_LIDS, _LOWER_LIDS, _UPPER_LIP, _LOWER_LIP = [37, 38, 43, 44], [41, 40, 47, 46], 62, 66
_USED = [*_EYE_CORNERS, *_MOUTH_CORNERS, *_BROWS, _NOSE_TIP, *_UPPER_LIDS, *_LOWER_LIDS, _UPPER_LIP, _LOWER_LIP]

_EYES_TO_LIPS = 0.8  # or a little more than most faces have, so that it serves only once a turn narrows the eyes
_TURNED = (0.45, 0.75)  # of the nose's tip from the middle, between which a face comes to be too turned to read
_WIDEST = 0.4  # gap between the lips
_RESTING = 0.25  # the share of a clip, with the lips nearest to each other, in which a face is taken to rest
_SMILE = 0.13  # how much wider a broad one makes the mouth
_RAISED = 0.07  # how much higher that makes the brows
_BROW_DEPTH = 0.22  # before the eyes, against the nose's tip: a nod moves both
_CLOSING = (0.85, 0.5)  # shares of the usual gap between the lids, as the points show open and shut eyes
_LEGIBLE_LIDS = (45, 60)  # pixels of that span
_UNDERRATED = (40, 90), (2.1, 1.4)  # by pixels of that span: the factor by which the points understate an opening
_SQUINT = 0.25  # how far a broad smile closes the eyes
_EASING, _STEADYING = 0.12, 0.045  # seconds: to and from a lost face, and for smiles and brows


class _Measures(NamedTuple):
    """[T] each, for frames in which the face is seen."""

    lips: Array  # the gap between them
    mouth: Array  # its width
    brows: Array  # their height over the eyes
    lids: Array  # the gap between them
    turn: Array
    span: Array  # in pixels

    @classmethod
    def of(cls, points: Array) -> _Measures:
        """From complex points [T, 70]."""
        right, left = points[:, _EYE_CORNERS].T
        level = (points - (left + right)[:, None] / 2) * np.exp(-1j * np.angle(left - right))[:, None]
        across = np.maximum(abs(left - right), 1e-6)
        span = np.maximum(across, level.imag[:, _UPPER_LIP] / _EYES_TO_LIPS)
        x, y = level.real / across[:, None], level.imag / span[:, None]
        return cls(
            lips=y[:, _LOWER_LIP] - y[:, _UPPER_LIP],
            mouth=np.ptp(x[:, _MOUTH_CORNERS], axis=1),
            brows=_BROW_DEPTH * y[:, _NOSE_TIP] - y[:, _BROWS].mean(1),
            lids=(y[:, _LOWER_LIDS] - y[:, _UPPER_LIDS]).mean(1),
            turn=abs(x[:, _NOSE_TIP]),
            span=span,
        )


def expressions_of(poses: PoseSequence, liveliness: Array) -> Expression:
    """[T] each. The driver's face at rest stands for the photo's, and a face that is lost eases back to that.

    Where the lids cannot be read, the eyes blink by themselves, as far as `liveliness` [T] lets them.
    """
    own_blinks, rest = blinks(len(poses), float(poses.rate)) * liveliness, np.zeros(len(poses))
    seen = poses.seen[:, sk.FACE][:, _USED].all(1)
    face = _Measures.of(to_complex(poses.points[:, sk.FACE]))
    seen &= face.turn < _TURNED[1]
    if not seen.any():
        return Expression(rest, rest, rest, own_blinks)
    face = _Measures._make(interpolate(each, seen) for each in face)
    whole = [slice(None)]
    trust = soften(seen * ramp(face.turn, *_TURNED[::-1]), _EASING, poses.rate, whole)

    at_rest = seen & (face.lips <= max(np.quantile(face.lips[seen], _RESTING), SHUT_LIPS))

    def against_rest(values: Array, extent: float) -> Array:
        return soften(trust * np.tanh((values - np.median(values[at_rest])) / extent), _STEADYING, poses.rate, whole)

    closure = ramp(face.lids / max(np.quantile(face.lids[seen], 0.6), 1e-3), *_CLOSING)
    closure = lerp(own_blinks, closure, trust * ramp(face.span, *_LEGIBLE_LIDS))
    smile = against_rest(face.mouth, _SMILE)
    return Expression(
        opening=trust * ((face.lips - SHUT_LIPS) * np.interp(face.span, *_UNDERRATED)).clip(0, _WIDEST),
        smile=smile,
        brows=against_rest(face.brows, _RAISED),
        closure=np.maximum(closure, _SQUINT * smile),
    )
