"""The template as a function of the numbers that a fit may change."""

import numpy as np

from ..common.arrays import Array, length
from ..common.rotations import apply, frame, from_vector, inverse, to_vector
from ..motion.depth import at_length
from ..motion.orientation import orient
from ..pose import skeleton as sk
from ..pose.proportions import bones as offsets_of
from ..pose.proportions import from_bones
from . import bones
from .figure import TORSO, Figure
from .markers import hand_markers, usual_markers
from .skinning import Posture, blend_linearly
from .template import Template, bone_axes, finger_moves

SCALE = TORSO / 1.07
"""The figure's pixels to one of the template's units. Its keypoints are further apart than its joints."""

# The usual spread of the placement in torso lengths, of the log size, of each direction of shape, and of a finger's
# move in radians.
_SHIFT, _SIZE, _SHAPE, _FINGER = 0.3, 0.1, 0.3, 0.2
_HIPS_ABOVE_KEYPOINT = 0.12  # torso lengths
_HAND_SIZE, _FOOT_LENGTH = -0.15, -0.1  # log sizes to start from; at the template's own, both look large

_FEET = [bone for side in bones.SIDES for bone in (side.foot, side.toes)]


def _both(name: str) -> list[int]:
    return [getattr(side, name) for side in bones.SIDES]


_LEGS = _both("thigh") + _both("shin") + _FEET
# Proportions: the bones, the share of the change that goes (along, across, in depth), and its usual log size.
_PROPORTIONS = [
    (bones.TRUNK_BONES, (1, 0, 0), 0.04),
    ([bones.HIPS], (0, 1, 0.5), 0.05),
    ([bones.SPINE, bones.SPINE1], (0, 1, 0.6), 0.05),
    ([bones.CHEST], (0, 1, 0.5), 0.04),
    (bones.TRUNK_BONES, (0, 1, 0.8), 0.05),
    ([bones.NECK], (1, 0, 0), 0.2),
    ([bones.NECK], (0, 1, 1), 0.03),
    ([bones.HEAD], (1, 1, 1), 0.1),
    ([bones.HEAD], (0, 1, 0.3), 0.04),
    (_both("clavicle"), (1, 0, 0), 0.08),
    (_both("upper_arm"), (1, 0, 0), 0.04),
    (_both("forearm"), (1, 0, 0), 0.04),
    (_both("upper_arm") + _both("forearm"), (0, 1, 1), 0.06),
    (bones.HAND_BONES, (1, 1, 1), 0.012),
    (_both("thigh"), (1, 0, 0), 0.06),
    (_both("shin"), (1, 0, 0), 0.06),
    (_both("thigh") + _both("shin"), (1, 0, 0), 0.08),
    (_both("thigh"), (0, 1, 1), 0.04),
    (_both("shin"), (0, 1, 1), 0.05),
    (_FEET, (0.4, 1, 1), 0.03),
]
# How far a bone may leave the pose that the keypoints give, in radians: swinging, and twisting about itself.
_FREEDOM = {bones.HIPS: (0.04, 0.08), bones.SPINE1: (0.03, 0.04), bones.CHEST: (0.03, 0.04)}
_FREEDOM |= {bones.NECK: (0.08, 0.1), bones.HEAD: (0.15, 0.2)}
for _side in bones.SIDES:
    _FREEDOM |= {_side.clavicle: (0.05, 0.01), _side.upper_arm: (0.12, 0.02), _side.forearm: (0.15, 0.02)}
    _FREEDOM |= {_side.thigh: (0.06, 0.02), _side.shin: (0.08, 0.02), _side.foot: (0.25, 0.1), _side.hand: (0.4, 0.4)}
_POSED = list(_FREEDOM)


class Model:
    """Parameters [N, P] are in units of their usual spread, and zero is the pose that the keypoints give."""

    def __init__(self, template: Template, figure: Figure) -> None:
        self.template, axes = template, bone_axes(template.joints[0])
        self.markers = usual_markers(template.joints, template.landmarks)  # [1 + S, 25, 3]
        self.markers[1:] -= usual_markers(0 * template.joints[0], 0 * template.landmarks[0])  # they are differences
        self._root = figure.keypoints[sk.MID_HIP] - (0, _HIPS_ABOVE_KEYPOINT * TORSO, 0)
        self._turns = self._starting_turns(figure, axes)
        self._finger_moves = finger_moves(template.joints[0])

        self._directions = _directions(axes)
        self._proportions = np.zeros((len(_PROPORTIONS), bones.COUNT, 3))
        for row, (group, shares, spread) in zip(self._proportions, _PROPORTIONS, strict=True):
            row[group] = np.multiply(shares, spread)
        self._growth = np.zeros((bones.COUNT, 3))
        self._growth[bones.HAND_BONES], self._growth[_FEET, 0] = _HAND_SIZE, _FOOT_LENGTH
        along = self._directions[_POSED, 0]
        swinging, twisting = np.array(list(_FREEDOM.values())).T[..., None, None]
        self._freedom = swinging * (np.eye(3) - along) + twisting * along

        counts = 3, len(template.vertices) - 1, len(_PROPORTIONS), 3 * len(_POSED), len(self._finger_moves)
        *self._splits, self.size = np.cumsum(counts).tolist()
        self.girths = self._splits[1] + np.flatnonzero([not along for _, (along, *_), _ in _PROPORTIONS])
        on_legs = [group[0] in _LEGS and along < 1 for group, (along, *_), _ in _PROPORTIONS]
        self.leg_girths = self._splits[1] + np.flatnonzero(on_legs)

    def _starting_turns(self, figure: Figure, axes: Array) -> Array:
        """[B, 3, 3]: each bone against its parent."""
        joints = self.template.joints[0]
        rotations = orient(self._standing(figure)[None], joints)[0]
        for side, hand in zip(bones.SIDES, figure.hands, strict=True):
            if hand is not None:
                rotations[[side.hand, *side.fingers]] = _palm_rotation(hand_markers(joints, side)[0], hand)
                twist = to_vector(inverse(rotations[side.forearm]) @ rotations[side.hand]) @ axes[side.forearm]
                rotations[side.forearm] = rotations[side.forearm] @ from_vector(twist / 2 * axes[side.forearm])
        return np.concatenate([rotations[:1], inverse(rotations[bones.PARENTS[1:]]) @ rotations[1:]])

    def _standing(self, figure: Figure) -> Array:
        """The keypoints with only such depth as foreshortening bears out."""
        offsets, usual = offsets_of(figure.keypoints), length(offsets_of(self.markers[0])) * SCALE
        for side in sk.SIDES:
            for joint in side.arm[1:]:
                offsets[joint] = at_length(offsets[[joint]], 0.9 * usual[[joint]])[0]
            offsets[side.leg[1:], 2] *= 0.6
        return from_bones(offsets, figure.keypoints[sk.NECK])

    def __call__(self, parameters: Array) -> tuple[Array, Array, Posture]:
        """The shape's mixture [N, 1 + S], the bind joints [N, B, 3] and the posture."""
        count = len(parameters)
        placement, shape, proportions, pose, fingers = np.split(parameters, self._splits, 1)
        mixture = np.column_stack([np.ones(count), _SHAPE * shape])
        joints = np.tensordot(mixture, self.template.joints, 1)
        growth = np.tensordot(proportions, self._proportions, 1) + self._growth + _SIZE * placement[:, 2, None, None]
        strains = np.einsum("nbk,bkij->nbij", SCALE * np.exp(growth), self._directions)
        vectors = np.tensordot(_FINGER * fingers, self._finger_moves, 1)
        vectors[:, _POSED] = apply(self._freedom, pose.reshape(count, -1, 3))
        root = self._root + TORSO * placement * (_SHIFT, _SHIFT, 0)
        return mixture, joints, Posture.chained(joints, self._turns @ from_vector(vectors), strains, root)

    def posed(self, parameters: Array, points: Array, weights: Array) -> Array:
        """[N, M, 3] for template points [1 + S, M, 3]."""
        mixture, joints, posture = self(parameters)
        matrices = posture.matrices(joints).astype(np.float32)
        return blend_linearly(matrices, weights, np.tensordot(mixture, points, 1).astype(np.float32))


def _directions(axes: Array) -> Array:
    """[B, 3, 3, 3]: for each bone, the projections along it, across it and into its depth."""
    along = axes[:, :, None] * axes[:, None]
    across_and_deep = np.eye(3) - along
    deep = np.where(abs(axes[:, 2:, None]) > 0.9, np.diag([0, 1, 0]), np.diag([0, 0, 1]))  # a foot's is its height
    deep = across_and_deep @ deep @ across_and_deep
    deep /= np.trace(deep, axis1=1, axis2=2)[:, None, None]
    return np.stack([along, across_and_deep - deep, deep], 1)


def _palm_rotation(markers: Array, hand: Array) -> Array:
    """From a hand's points [21, 3] in the bind pose to the photo's."""
    knuckles = [5, 9, 13, 17]
    bind, seen = (
        frame(each[knuckles[-1]] - each[knuckles[0]], each[knuckles].mean(0) - each[0]) for each in (markers, hand)
    )
    return np.asarray(seen @ inverse(bind))
