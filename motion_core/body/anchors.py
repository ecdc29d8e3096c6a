"""The terms of the fit's loss: points on the template, and where in the picture they belong."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, length
from ..common.imaging import places_of
from ..common.meshes import vertex_normals
from ..parsing import labels as lb
from ..pose import skeleton as sk
from . import bones
from .figure import TORSO, Figure
from .garments import Garments
from .markers import CARRIERS, hand_markers
from .outline import Outline
from .template import Template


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
_ANKLE_HEIGHT = 0.21  # torso lengths over the lowest point of a gown
_LEAST_HAND = 0.015  # square torso lengths of skin


class Anchors(NamedTuple):
    """Points on the template that should reach a line in the picture each."""

    points: Array  # [1 + S, N, 3]
    weights: Array  # [N, B]
    directions: Array  # [N, 3], over the tolerance
    targets: Array  # [N, 3]


def _in_plane(points: Array, carriers: Array, targets: Array, firmness: Array) -> Anchors:
    """Anchors that hold x and y."""
    directions = np.tile(np.eye(2, 3), (len(targets), 1)) * np.repeat(firmness, 2)[:, None]
    weights = np.eye(bones.COUNT)[np.repeat(carriers, 2)]
    return Anchors(np.repeat(points, 2, 1), weights, directions, np.repeat(targets, 2, 0))


def keypoint_anchors(markers: Array, figure: Figure, garments: Garments) -> list[Anchors]:
    trust = np.maximum(figure.scores**3, 0.05)
    trust[sk.HEAD] *= 0.5 if figure.face is None else 0.05
    for side in sk.SIDES:
        trust[side.foot] *= (0.15, 0, 0.1)
        trust[[side.hip, side.knee, side.ankle]] *= (0.3, 0.7, 0.7)
    targets = figure.keypoints.copy()
    if garments.is_gown:
        # Under a gown the feet are a guess, but they stand on the floor.
        feet = [joint for side in sk.SIDES for joint in (side.ankle, *side.foot)]
        floor = np.quantile(np.nonzero(figure.person)[0], 0.996)
        targets[feet, 1] += floor - _ANKLE_HEIGHT * TORSO - targets[[sk.L_ANKLE, sk.R_ANKLE], 1].max()
        trust[[sk.L_ANKLE, sk.R_ANKLE]] = 1
    return [_in_plane(markers, CARRIERS, targets, trust / (_TOLERANCES.keypoint * TORSO))]


def face_anchors(template: Template, figure: Figure) -> list[Anchors]:
    if figure.face is None:
        return []
    chosen = np.arange(0, len(figure.face), 5)
    points, targets, firmness = template.landmarks[:, chosen], figure.face[chosen], 1 / (_TOLERANCES.landmark * TORSO)
    return [_in_plane(points, np.full(len(chosen), bones.HEAD), targets, np.full(len(chosen), firmness))]


def hand_anchors(template: Template, figure: Figure) -> list[Anchors]:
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
    pixels, points = places_of(figure.showing(*lb.ARMS)), figure.keypoints[:, :2]
    forearms = np.vstack([np.linspace(points[each.elbow], points[each.wrist], 12) for each in sk.SIDES])
    distances = length(pixels - points[side.wrist])
    is_nearest = distances < length(pixels[:, None] - forearms).min(1, initial=np.inf) + 0.01 * TORSO
    return np.asarray(pixels[is_nearest & (distances < 0.4 * TORSO)])


def outline_anchors(template: Template, vertices: Array, outline: Outline, leniency: float) -> list[Anchors]:
    normals = vertex_normals(vertices, template.faces)

    def anchors(chosen: Array, directions: Array, targets: Array, firmness: Array) -> Anchors:
        directions, targets = (np.pad(each, ((0, 0), (0, 1))) for each in (directions * firmness[:, None], targets))
        return Anchors(template.vertices[:, chosen], template.weights[chosen], directions, targets)

    matched, edge = outline.matches(vertices, normals, template.parts)
    gaps = length(edge.points - vertices[matched, :2]) / (leniency * _TOLERANCES.outlier * TORSO)
    # Hands and feet do not swell afterwards, so they must reach their outline here.
    tolerances = np.where(
        template.within(*bones.HANDS, *bones.FEET)[matched], _TOLERANCES.extremity, _TOLERANCES.outline
    )
    # A sleeve says little of the arm within it.
    tolerances = tolerances * np.where(template.within(*bones.ARMS)[matched] & ~lb.select(edge.labels, lb.SKIN), 1.7, 1)
    reaching = anchors(matched, edge.normals, edge.points, 1 / np.hypot(1, gaps) / (tolerances * TORSO))

    sampled = np.flatnonzero(np.arange(len(vertices)) % np.where(template.within(*bones.HANDS), 16, 4) == 0)
    excess, slopes = outline.excess(vertices[sampled])
    out = excess > 0
    inside = vertices[sampled[out], :2] - excess[out, None] * slopes[out]
    firmness = 1 / np.hypot(1, excess[out] / (0.1 * TORSO)) / (_TOLERANCES.overhang * TORSO)
    return [reaching, anchors(sampled[out], slopes[out], inside, firmness)]
