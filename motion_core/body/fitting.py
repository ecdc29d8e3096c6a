"""Fitting the template's pose and proportions to the keypoints, the face and the outline."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, lerp, ramp
from ..common.rotations import apply
from ..parsing import labels as lb
from ..parsing.labels import Label
from . import bones
from .anchors import Anchors, face_anchors, hand_anchors, keypoint_anchors, outline_anchors
from .bones import FEET, LEGS, Part
from .figure import Figure
from .garments import Garments
from .markers import CARRIERS
from .outline import Outline
from .parameters import SCALE, Model
from .skinning import Posture, blend_linearly
from .template import Template, bone_axes

_STEPS = (4, 12)  # to the keypoints alone, then with the outline
# Spreads of a girth. A limb that looks thinner is partly hidden, and a leg that looks thicker has taken in its twin.
_THINNEST, _THICKEST = -3.5, 3.5
_STUBBY = (0.7, 0.5)  # shares of the template's length, between which legs come to crumple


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


def fit(template: Template, figure: Figure, garments: Garments, outline: Outline) -> Fit:
    """Gauss–Newton steps, with the outline matched anew before each."""
    model = Model(template, figure)
    parameters = np.zeros(model.size)
    fixed = [
        *keypoint_anchors(model.markers, figure, garments),
        *face_anchors(template, figure),
        *hand_anchors(template, figure),
    ]
    sparse_outline = outline.subset(~lb.select(outline.labels, (Label.HAIR, Label.HAT))).subset(slice(0, None, 8))
    is_human = not (figure.ink or garments.creature_head.any())
    for step in range(sum(_STEPS)):
        anchors = fixed
        if step >= _STEPS[0]:
            vertices = model.posed(parameters[None], template.vertices, template.weights)[0]
            leniency = 1 + 3 * 0.6 ** (step - _STEPS[0])
            anchors = [*fixed, *outline_anchors(template, vertices, sparse_outline, leniency)]
        parameters = _improved(model, parameters, anchors)
        parameters[model.girths] = parameters[model.girths].clip(_THINNEST)
        if is_human:
            parameters[model.leg_girths] = parameters[model.leg_girths].clip(None, _THICKEST)
    return _finished(model, parameters)


def _improved(model: Model, parameters: Array, anchors: list[Anchors]) -> Array:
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


def _finished(model: Model, parameters: Array) -> Fit:
    """Proportions go into the bind pose, which leaves the posture with rotations and one scale."""
    (mixture,), (joints,), postures = model(parameters[None])
    posture, template = postures[0], model.template
    unturned = np.tile(np.eye(3), (bones.COUNT, 1, 1))
    bind = Posture.chained(joints, unturned, posture.strains / SCALE, joints[0])

    def shaped(points: Array, weights: Array) -> Array:
        return blend_linearly(bind.matrices(joints), weights, np.tensordot(mixture, points, 1))

    carried = np.eye(bones.COUNT)
    return Fit(
        _unfolded(template, shaped(template.vertices, template.weights), bind.joints),
        bind.joints,
        shaped(model.markers, carried[CARRIERS]),
        shaped(template.landmarks, carried[[bones.HEAD] * template.landmarks.shape[1]]),
        Posture(posture.rotations, posture.joints, SCALE * unturned),
    )


def stubby_legs(template: Template, joints: Array) -> Array:
    """[V] in 0–1: the legs and hips, as far as the fitted `joints` make them too short to have a human shape."""
    ankle, heights = bones.SIDES[0].foot, template.vertices[0, :, 1]
    legs = template.within(Part.TRUNK, *LEGS, *FEET) * (heights > 0) * (heights < template.joints[0, ankle, 1])
    return np.asarray(legs * ramp(joints[ankle, 1] / template.joints[0, ankle, 1], *_STUBBY))


def _unfolded(template: Template, vertices: Array, joints: Array) -> Array:
    """Skinning folds a much shortened leg over itself at each joint, so its heights are spread evenly instead."""
    side, heights = bones.SIDES[0], template.vertices[0, :, 1]
    ends = [side.thigh, side.foot]
    even = np.interp(heights, template.joints[0, ends, 1], joints[ends, 1])
    shares = stubby_legs(template, joints)
    return np.column_stack([vertices[:, 0], lerp(vertices[:, 1], even, shares), vertices[:, 2]])
