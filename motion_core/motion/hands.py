"""A hand's 21 keypoints as the angles of its wrist and fingers.

Each joint has a grid of the poses that it can take, and those that explain the points are averaged. So no hand is
impossible, and flat keypoints need no method of their own.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import softmax

from ..body import bones
from ..body.markers import hand_markers
from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.rotations import apply, from_vector, inverse
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.sequence import PoseSequence
from ..pose.signals import soften

# Angles are radians from the bind pose. A wrist has a twist, a flexion and a deviation. A finger has a spread, a bend
# at the knuckle and a curl beyond it; the thumb a spread, a swing across the palm and a curl.
AT_EASE = np.array([(0, 0, 0), *((0, 0.08 * ease, 0.17 * ease) for ease in (0.4, 0.8, 1.1, 1.3))])
GRIP = np.array([(0, 0, 0), *[(0, 0.6, 1.15)] * 4])
_WRIST_RANGE = (-2.0, 2.0, 21), (-1.3, 1.2, 14), (-0.55, 0.55, 7)  # the least, the most and the grid's steps
_THUMB_RANGE = (-0.3, 0.3, 5), (-0.3, 0.9, 7), (-0.2, 0.8, 4)
_FINGER_RANGE = (-0.18, 0.18, 3), (-0.45, 1.2, 9), (-0.15, 1.6, 8)
_USUAL_WRIST, _USUAL_DIGIT = np.array([1.1, 1.0, 0.45]), np.array([0.15, 0.7, 0.8])  # deviations from rest
_WITH_CURL, _CLAW = 0.6, 0.2  # the share of its curl by which a finger bends; and how much less makes a claw
_LAST_JOINT = 0.65  # of the curl of the joint before it

_PALM = [0, 1, 5, 9, 13, 17]
_ERROR = 0.13  # of a keypoint within the picture, in palm lengths
_SURE = (0.8, 0.97)  # scores, between which points cease to be doubted
_END_ON, _OPEN = (0.3, 0.8), (-0.35, -0.1)  # sines of fingers' slope in depth; and their bend and curl when they open
_FIST = (1.4, 0.9)  # their usual sum, in a fist and in a hand that is only cupped
_DEPTH_TRUST = 0.6  # against x and y
_STEADY, _EASING = 0.045, 0.17  # seconds over which angles are smoothed, and over which a lost hand comes to rest
_SIGN = 0.3  # and over which one finger's difference from the others is
_OPENING = 0.08  # and over which doubted fingers open
_CHUNK = 256  # frames


@dataclass(frozen=True)
class Gestures:
    """What one hand does."""

    wrist: Array  # [T, 3]
    digits: Array  # [T, 5, 3]
    trust: Array  # [T]: 0 where the hand only rests

    def __getitem__(self, frames: slice) -> Gestures:
        return Gestures(self.wrist[frames], self.digits[frames], self.trust[frames])

    def towards(self, other: Gestures, shares: Array) -> Gestures:
        """By `shares` [T] of the way to one that rests."""
        wrist, digits = (
            lerp(self.wrist, other.wrist, shares[:, None]),
            lerp(self.digits, other.digits, shares[:, None, None]),
        )
        return Gestures(wrist, digits, self.trust * (1 - shares))

    @classmethod
    def held(cls, digits: Array, frames: int, trust: float = 0) -> Gestures:
        return cls(np.zeros((frames, 3)), np.broadcast_to(digits, (frames, 5, 3)), np.full(frames, trust, float))


class Hand:
    """One of a body's hands, in the bind pose."""

    def __init__(self, bind_joints: Array, side: bones.Side) -> None:
        markers = hand_markers(bind_joints, side)[0]
        self._side, self._along = side, unit(markers[sk.MIDDLE_KNUCKLE] - markers[0])
        self._markers = (markers - markers[0]) / length(markers[sk.MIDDLE_KNUCKLE] - markers[0])
        self._normal = unit(np.cross(self._along, markers[17] - markers[5]))
        self._across = side.sign * np.cross(self._normal, self._along)  # a finger curls about it

    def wrist_rotation(self, angles: Array) -> Array:
        """[..., 3] -> [..., 3, 3] against a hand at rest."""
        bend = from_vector(angles[..., 1:2] * self._across + angles[..., 2:] * self._normal)
        return np.asarray(from_vector(angles[..., :1] * self._along) @ bend)

    def digit_rotations(self, digit: int, angles: Array) -> Array:
        """[..., 3] -> [..., 3, 3, 3]: a digit's three bones against the hand."""
        spread, bend, curl = np.moveaxis(angles, -1, 0)[..., None, None]
        if digit == 0:
            root = from_vector(spread * self._normal) @ from_vector(-self._side.sign * bend * self._along)
            return np.asarray(root @ from_vector(curl * np.array([[0], [1], [2]]) * self._normal))
        bends = bend + curl * np.array([[0], [1], [1 + _LAST_JOINT]])
        return np.asarray(from_vector(spread * self._normal) @ from_vector(bends * self._across))

    def follow(self, poses: PoseSequence, at_rest: Array) -> Gestures:
        """`at_rest` [T, 3, 3] is how the arm alone would turn the hand."""
        points = self._side.joints.hand
        seen = poses.seen[:, points] & poses.present[:, None]
        frames = np.flatnonzero(seen[:, _PALM].all(1))
        if not len(frames):
            return Gestures.held(AT_EASE, len(poses))
        rest = np.vstack([np.zeros(3), AT_EASE])
        angles, is_found = np.zeros((len(poses), *rest.shape)), np.zeros(len(poses))
        for chunk in np.array_split(frames, 1 + len(frames) // _CHUNK):
            angles[chunk] = self._angles(poses.points[chunk, points], seen[chunk], at_rest[chunk])
        is_found[frames] = 1

        def mean_within(seconds: float) -> tuple[Array, Array]:
            total, share = (soften(each, seconds, poses.rate, shots(poses)) for each in (angles, is_found))
            return total / np.maximum(share, 1e-6)[:, None, None], share

        (near, near_share), (far, far_share) = mean_within(_STEADY), mean_within(_EASING)
        trust = ramp(far_share, 0.03, 0.55)
        angles = lerp(rest, lerp(far, near, ramp(near_share, 0.05, 0.6)[:, None, None]), trust[:, None, None])
        angles[:, 2:] = _together(angles[:, 2:], poses)
        # Fingers that point along the line of sight leave a stump, so doubted ones open.
        is_doubted = ramp(poses.scores[:, points].mean(1), *_SURE[::-1])
        is_doubted *= ramp(soften(angles[:, 3, 1:].sum(1), _SIGN, poses.rate, shots(poses)), *_FIST)
        opening = soften(is_doubted * self._is_end_on(angles, at_rest), _OPENING, poses.rate, shots(poses))
        angles[:, 2:, 1:] -= opening[:, None, None] * (angles[:, 2:, 1:] - _OPEN).clip(0)
        return Gestures(angles[:, 0], angles[:, 1:], trust)

    def _is_end_on(self, angles: Array, at_rest: Array) -> Array:
        """[T] in 0–1 for angles [T, 6, 3], by the middle finger."""
        palm = at_rest @ self.wrist_rotation(angles[:, 0])
        phalanges = apply(self.digit_rotations(2, angles[:, 3]), np.diff(self._markers[9:13], axis=0))
        return ramp(abs(unit(apply(palm, phalanges.sum(1)))[:, 2]), *_END_ON)

    def _angles(self, points: Array, seen: Array, at_rest: Array) -> Array:
        """[T, 6, 3], the wrist first, from points [T, 21, 3]."""
        weights = np.ones((len(points), 3))
        weights[:, 2] = _DEPTH_TRUST * (np.ptp(points[:, _PALM, 2], axis=1) > 0)
        wrist, palm_length = self._wrist(points[:, _PALM], at_rest, weights)
        palm, digits = at_rest @ self.wrist_rotation(wrist), []
        for digit in range(5):
            joints = slice(1 + 4 * digit, 5 + 4 * digit)
            grid = _grid(_FINGER_RANGE if digit else _THUMB_RANGE)
            shapes = apply(self.digit_rotations(digit, grid), np.diff(self._markers[joints], axis=0)).cumsum(1)
            shown = (points[:, joints][:, 1:] - points[:, joints][:, :1]) / palm_length[:, None, None]
            known = weights * seen[:, joints].all(1, keepdims=True)
            agreement, size = _products(shapes, shown, palm, known)
            oddness = (((grid - AT_EASE[digit]) / _USUAL_DIGIT) ** 2).sum(1)
            oddness += bool(digit) * ((_WITH_CURL * grid[:, 2] - grid[:, 1] - _CLAW).clip(0) / _CLAW) ** 2
            found = softmax(-((size - 2 * agreement) / _ERROR**2 + oddness) / 2, 1) @ grid
            digits.append(np.where(known[:, :1] > 0, found, AT_EASE[digit]))
        return np.stack([wrist, *digits], 1)

    def _wrist(self, palm: Array, at_rest: Array, weights: Array) -> tuple[Array, Array]:
        """The angles [T, 3] and the palm's length in pixels [T], from its points [T, 6, 3]."""
        grid, shown = _grid(_WRIST_RANGE), palm - palm.mean(1, keepdims=True)
        shapes = apply(self.wrist_rotation(grid)[:, None], self._markers[_PALM] - self._markers[_PALM].mean(0))
        agreement, size = _products(shapes, shown, at_rest, weights)
        shown_size = ((shown * weights[:, None]) ** 2).sum((1, 2))[:, None] + 1e-9
        lengths = np.sqrt(shown_size / size)  # at which each shape is as large as the points are
        misfit = 2 * (size - agreement / lengths)
        chances = softmax(-(misfit / _ERROR**2 + ((grid / _USUAL_WRIST) ** 2).sum(1)) / 2, 1)
        return chances @ grid, (chances * lengths).sum(1)


def _together(fingers: Array, poses: PoseSequence) -> Array:
    """Angles [T, 4, 3] in which a finger leaves the others only if it stays so. A brief one is the model's error."""
    moves = fingers - AT_EASE[1:]
    own = (moves - moves.mean(1, keepdims=True)) * (0, 1, 1)
    return np.asarray(fingers - own + soften(own, _SIGN, poses.rate, shots(poses)))


def _grid(ranges: tuple[tuple[float, float, int], ...]) -> Array:
    return np.array(list(product(*(np.linspace(*each) for each in ranges))))


def _products(shapes: Array, shown: Array, rotations: Array, weights: Array) -> tuple[Array, Array]:
    """The dot products [T, G] of each turned shape [G, N, 3] with the points [T, N, 3], and with itself.

    `weights` [T, 3] scale the camera's axes.
    """
    weighted = inverse(rotations) * weights[:, None] ** 2
    agreement = apply(weighted[:, None], shown).reshape(len(shown), -1) @ shapes.reshape(len(shapes), -1).T
    size = (weighted @ rotations).reshape(-1, 9) @ (inverse(shapes) @ shapes).reshape(-1, 9).T
    return agreement, size
