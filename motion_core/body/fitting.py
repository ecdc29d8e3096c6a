"""Fitting the template's pose and proportions to the keypoints, the face and the outline."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, length
from ..common.imaging import at
from ..common.meshes import vertex_normals
from ..common.rotations import apply, frame, from_vector, inverse, to_vector
from ..motion.depth import at_length
from ..motion.orientation import orient
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose import skeleton as sk
from ..pose.proportions import bones as offsets_of
from ..pose.proportions import from_bones
from . import bones
from .figure import TORSO, Figure
from .garments import Garments
from .markers import CARRIERS, hand_markers, usual_markers
from .outline import Outline
from .skinning import Posture, blend_linearly
from .template import Template, bone_axes, finger_moves


@dataclass(frozen=True)
class Tolerances:
    """The error at which each term of the loss costs 1, in torso lengths."""

    keypoint: float = 0.012
    landmark: float = 0.012  # each of about a hundred
    finger: float = 0.014  # each of 21 on a hand
    outline: float = 0.04  # each of a few hundred points that the body falls short of
    extremity: float = 0.016  # the same, on a hand or a foot
    overhang: float = 0.025  # each of as many vertices outside the matte
    outlier: float = 0.04  # beyond this, a point of the outline is taken to be loose cloth


_TOLERANCES = Tolerances()
_STEPS = (4, 12)  # to the keypoints alone, then with the outline
_LEAST_HAND = 0.015  # square torso lengths of skin
_TEMPLATE_TORSO = 1.07  # between the keypoints

_LEFT, _RIGHT = bones.SIDES
_TRUNK = [bones.HIPS, bones.SPINE, bones.SPINE1, bones.CHEST]
_HANDS = [bone for side in bones.SIDES for bone in (side.hand, *side.fingers)]
_FEET = [bone for side in bones.SIDES for bone in (side.foot, side.toes)]


def _both(name: str) -> list[int]:
    return [getattr(side, name) for side in bones.SIDES]


# Proportions: the bones, the share of the change that goes (along, across, in depth), and its usual log size.
_PROPORTIONS = [
    (_TRUNK, (1, 0, 0), 0.04),
    ([bones.HIPS], (0, 1, 0.5), 0.05),
    ([bones.SPINE, bones.SPINE1], (0, 1, 0.6), 0.05),
    ([bones.CHEST], (0, 1, 0.5), 0.04),
    (_TRUNK, (0, 1, 0.8), 0.05),
    ([bones.NECK], (1, 0, 0), 0.2),
    ([bones.NECK], (0, 1, 1), 0.03),
    ([bones.HEAD], (1, 1, 1), 0.1),
    ([bones.HEAD], (0, 1, 0.3), 0.04),
    (_both("clavicle"), (1, 0, 0), 0.08),
    (_both("upper_arm"), (1, 0, 0), 0.04),
    (_both("forearm"), (1, 0, 0), 0.04),
    (_both("upper_arm") + _both("forearm"), (0, 1, 1), 0.06),
    (_HANDS, (1, 1, 1), 0.012),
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


@dataclass(frozen=True)
class Fit:
    """The template in this person's proportions, in its own units, and the posture that lays it on the figure."""

    vertices: Array  # [V, 3]
    joints: Array  # [B, 3]
    markers: Array  # [25, 3]
    landmarks: Array  # [468, 3]
    posture: Posture

    @property
    def foreshortening(self) -> Array:
        """[B]: 1 for a bone that points along the line of sight, 0 for one across it."""
        return np.asarray(abs(apply(self.posture.rotations, bone_axes(self.joints))[:, 2]))


class _Anchors(NamedTuple):
    """Points on the template that should reach a line in the picture each."""

    points: Array  # [1 + S, N, 3]
    weights: Array  # [N, B]
    directions: Array  # [N, 3], over the tolerance
    targets: Array  # [N, 3]


class _Model:
    """The template as a function of parameters [N, P], each in units of its usual spread."""

    def __init__(self, template: Template, figure: Figure) -> None:
        self.template, self.axes = template, bone_axes(template.joints[0])
        self.markers = usual_markers(template.joints, template.landmarks)
        self.markers[1:] -= usual_markers(0 * template.joints[0], 0 * template.landmarks[0])
        self.scale, self.root = TORSO / _TEMPLATE_TORSO, figure.keypoints[sk.MID_HIP] - (0, 0.12 * TORSO, 0)
        rotations = orient(self._standing(figure)[None], template.joints[0])[0]
        for side, hand in zip(bones.SIDES, figure.hands, strict=True):
            if hand is not None:
                rotations[[side.hand, *side.fingers]] = _palm_rotation(hand_markers(template.joints[0], side)[0], hand)
                twist = to_vector(inverse(rotations[side.forearm]) @ rotations[side.hand]) @ self.axes[side.forearm]
                rotations[side.forearm] = rotations[side.forearm] @ from_vector(0.5 * twist * self.axes[side.forearm])
        self.finger_moves = finger_moves(template.joints[0])
        self.turns = np.concatenate([rotations[:1], inverse(rotations[bones.PARENTS[1:]]) @ rotations[1:]])
        self.sizes = np.array(
            [3, len(template.vertices) - 1, len(_PROPORTIONS), 3 * len(_POSED), len(self.finger_moves)]
        )

        along = self.axes[:, :, None] * self.axes[:, None]
        deep = np.where(abs(self.axes[:, 2:, None]) > 0.9, np.diag([0, 1, 0]), np.diag([0, 0, 1]))
        deep = (np.eye(3) - along) @ deep @ (np.eye(3) - along)
        deep /= np.trace(deep, axis1=1, axis2=2)[:, None, None]
        self.projections = np.stack([along, np.eye(3) - along - deep, deep], 1)  # [B, 3, 3, 3]
        self.proportions = np.zeros((len(_PROPORTIONS), bones.COUNT, 3))
        for row, (group, shares, spread) in zip(self.proportions, _PROPORTIONS, strict=True):
            row[group] = np.multiply(shares, spread)
        swinging, twisting = np.array(list(_FREEDOM.values())).T[..., None, None]
        self.freedom = swinging * (np.eye(3) - along[_POSED]) + twisting * along[_POSED]
        self.start = np.zeros((bones.COUNT, 3))
        self.start[_HANDS], self.start[_FEET, 0] = -0.05, -0.1

    def _standing(self, figure: Figure) -> Array:
        """The keypoints with only such depth as foreshortening bears out."""
        offsets, usual = offsets_of(figure.keypoints), length(offsets_of(self.markers[0])) * self.scale
        for side in sk.SIDES:
            for joint in side.arm[1:]:
                offsets[joint] = at_length(offsets[[joint]], 0.9 * usual[[joint]])[0]
            offsets[side.leg[1:], 2] *= 0.6
        return from_bones(offsets, figure.keypoints[sk.NECK])

    def __call__(self, parameters: Array) -> tuple[Array, Array, Posture]:
        """The shape's mixture [N, 1 + S], the bind joints [N, B, 3] and the posture."""
        count = len(parameters)
        placement, shape, proportions, pose, curl = np.split(parameters, np.cumsum(self.sizes)[:-1], 1)
        mixture = np.column_stack([np.ones(count), 0.3 * shape])
        joints = np.tensordot(mixture, self.template.joints, 1)
        growth = np.tensordot(proportions, self.proportions, 1) + self.start + 0.1 * placement[:, 2, None, None]
        strains = np.einsum("nbk,bkij->nbij", self.scale * np.exp(growth), self.projections)
        vectors = np.tensordot(0.2 * curl, self.finger_moves, 1)
        vectors[:, _POSED] = apply(self.freedom, pose.reshape(count, -1, 3))
        root = self.root + TORSO * placement * (0.3, 0.3, 0)
        return mixture, joints, Posture.chained(joints, self.turns @ from_vector(vectors), strains, root)

    def posed(self, parameters: Array, points: Array, weights: Array) -> Array:
        """[N, M, 3] for template points [1 + S, M, 3]."""
        mixture, joints, posture = self(parameters)
        matrices = posture.matrices(joints).astype(np.float32)
        return blend_linearly(matrices, weights, np.tensordot(mixture, points, 1).astype(np.float32))


def fit(template: Template, figure: Figure, garments: Garments, outline: Outline) -> Fit:
    """Gauss–Newton steps, with the outline matched anew before each."""
    model = _Model(template, figure)
    parameters = np.zeros(model.sizes.sum())
    fixed = [
        *_keypoint_anchors(model, figure, garments),
        *_face_anchors(template, figure),
        *_hand_anchors(template, figure),
    ]
    sparse_outline = outline.subset(~lb.select(outline.labels, (Label.HAIR, Label.HAT))).subset(slice(0, None, 8))
    for step in range(sum(_STEPS)):
        anchors = fixed
        if step >= _STEPS[0]:
            vertices = model.posed(parameters[None], template.vertices, template.weights)[0]
            leniency = 1 + 3 * 0.6 ** (step - _STEPS[0])
            anchors = [*fixed, *_outline_anchors(template, vertices, sparse_outline, leniency)]
        parameters = _improved(model, parameters, anchors)
    return _finished(model, parameters)


def _improved(model: _Model, parameters: Array, anchors: list[_Anchors]) -> Array:
    points = np.concatenate([each.points for each in anchors], 1)
    weights, directions, targets = (np.concatenate(each) for each in list(zip(*anchors, strict=True))[1:])
    nudge = 0.02
    trials = parameters + nudge * np.eye(len(parameters) + 1, len(parameters), -1)
    errors = np.einsum("nmi,mi->nm", model.posed(trials, points, weights.astype(np.float32)) - targets, directions)
    jacobian = (errors[1:] - errors[0]) / nudge
    # A prior with long tails lets a drawn character be far from human.
    prior = 1 / np.sqrt(1 + (parameters / 3) ** 2)
    curvature = jacobian @ jacobian.T + np.diag(prior + 0.5)
    return np.asarray(parameters - np.linalg.solve(curvature, jacobian @ errors[0] + prior * parameters))


def _in_plane(points: Array, carriers: Array, targets: Array, firmness: Array) -> _Anchors:
    """Anchors that hold x and y."""
    directions = np.tile(np.eye(2, 3), (len(targets), 1)) * np.repeat(firmness, 2)[:, None]
    weights = np.eye(bones.COUNT)[np.repeat(carriers, 2)]
    return _Anchors(np.repeat(points, 2, 1), weights, directions, np.repeat(targets, 2, 0))


def _keypoint_anchors(model: _Model, figure: Figure, garments: Garments) -> list[_Anchors]:
    trust = np.maximum(figure.scores**3, 0.05)
    trust[sk.HEAD] *= 0.5 if figure.face is None else 0.05
    for side in sk.SIDES:
        trust[side.foot] *= (0.15, 0, 0.1)
        trust[[side.hip, side.knee, side.ankle]] *= (0.3, 0.7, 0.7)
    targets = figure.keypoints.copy()
    if at(garments.skirt, targets[[sk.L_ANKLE, sk.R_ANKLE]]).all() and not figure.is_cut_off:
        # Under a gown the feet are a guess, but they stand on the floor.
        feet = [joint for side in sk.SIDES for joint in (side.ankle, *side.foot)]
        floor = np.quantile(np.nonzero(figure.person)[0], 0.996)
        targets[feet, 1] += floor - targets[feet, 1].max()
    return [_in_plane(model.markers, CARRIERS, targets, trust / (_TOLERANCES.keypoint * TORSO))]


def _face_anchors(template: Template, figure: Figure) -> list[_Anchors]:
    if figure.face is None:
        return []
    chosen = np.arange(0, len(figure.face), 5)
    points, targets, firmness = template.landmarks[:, chosen], figure.face[chosen], 1 / (_TOLERANCES.landmark * TORSO)
    return [_in_plane(points, np.full(len(chosen), bones.HEAD), targets, np.full(len(chosen), firmness))]


def _palm_rotation(markers: Array, hand: Array) -> Array:
    """From a hand's points [21, 3] in the bind pose to the photo's."""
    bind, seen = (frame(each[17] - each[5], each[[5, 9, 13, 17]].mean(0) - each[0]) for each in (markers, hand))
    return np.asarray(seen @ inverse(bind))


def _hand_anchors(template: Template, figure: Figure) -> list[_Anchors]:
    anchors = []
    for side, hand in zip(bones.SIDES, figure.hands, strict=True):
        if hand is not None:
            markers, carriers = hand_markers(template.joints, side)
            anchors.append(
                _in_plane(markers, np.array(carriers), hand, np.full(len(hand), 1 / (_TOLERANCES.finger * TORSO)))
            )
        elif len(pixels := _hand_pixels(figure, side.joints)) > _LEAST_HAND * TORSO**2:
            middle, firmness = np.append(pixels.mean(0), 0), 1 / (_TOLERANCES.keypoint * TORSO)
            anchors.append(
                _in_plane(template.joints[:, [side.knuckle]], np.array([side.hand]), middle[None], np.array([firmness]))
            )
    return anchors


def _hand_pixels(figure: Figure, side: sk.Side) -> Array:
    """[N, 2]: the skin near a wrist that is nearer to a hand there than to either forearm or the other hand."""
    pixels, points = np.argwhere(figure.showing(*lb.ARMS))[:, ::-1], figure.keypoints[:, :2]
    forearms = np.vstack([np.linspace(points[each.elbow], points[each.wrist], 12) for each in sk.SIDES])
    distances = length(pixels - points[side.wrist])
    is_nearest = distances < length(pixels[:, None] - forearms).min(1, initial=np.inf) + 0.01 * TORSO
    return np.asarray(pixels[is_nearest & (distances < 0.4 * TORSO)])


def _outline_anchors(template: Template, vertices: Array, outline: Outline, leniency: float) -> list[_Anchors]:
    normals = vertex_normals(vertices, template.faces)

    def anchors(chosen: Array, directions: Array, targets: Array, firmness: Array) -> _Anchors:
        directions, targets = (np.pad(each, ((0, 0), (0, 1))) for each in (directions * firmness[:, None], targets))
        return _Anchors(template.vertices[:, chosen], template.weights[chosen], directions, targets)

    matched, edge = outline.matches(vertices, normals, template.parts)
    gaps = length(edge.points - vertices[matched, :2]) / (leniency * _TOLERANCES.outlier * TORSO)
    # Hands and feet do not swell afterwards, so they must reach their outline here.
    tolerances = np.where(
        template.within(*bones.HANDS, *bones.FEET)[matched], _TOLERANCES.extremity, _TOLERANCES.outline
    )
    reaching = anchors(matched, edge.normals, edge.points, 1 / np.hypot(1, gaps) / (tolerances * TORSO))

    sampled = np.flatnonzero(np.arange(len(vertices)) % np.where(template.within(*bones.HANDS), 16, 4) == 0)
    excess, slopes = outline.excess(vertices[sampled])
    out = excess > 0
    inside = vertices[sampled[out], :2] - excess[out, None] * slopes[out]
    firmness = 1 / np.hypot(1, excess[out] / (0.1 * TORSO)) / (_TOLERANCES.overhang * TORSO)
    return [reaching, anchors(sampled[out], slopes[out], inside, firmness)]


def _finished(model: _Model, parameters: Array) -> Fit:
    """Proportions go into the bind pose, which leaves the posture with rotations and one scale."""
    (mixture,), (joints,), postures = model(parameters[None])
    posture, template = postures[0], model.template
    scale = TORSO / _TEMPLATE_TORSO
    unturned = np.tile(np.eye(3), (bones.COUNT, 1, 1))
    bind = Posture.chained(joints, unturned, posture.strains / scale, joints[0])

    def shaped(points: Array, weights: Array) -> Array:
        return blend_linearly(bind.matrices(joints), weights, np.tensordot(mixture, points, 1))

    carried = np.eye(bones.COUNT)
    return Fit(
        shaped(template.vertices, template.weights),
        bind.joints,
        shaped(model.markers, carried[CARRIERS]),
        shaped(template.landmarks, carried[[bones.HEAD] * template.landmarks.shape[1]]),
        Posture(posture.rotations, posture.joints, scale * unturned),
    )
