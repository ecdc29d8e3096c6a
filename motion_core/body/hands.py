"""A hand's chart, and the markings that make one colour read as its skin. Lengths are in the template's units."""

from functools import cache

import numpy as np

from ..common.arrays import Array, length, lerp, ramp, unit
from . import bones
from .bones import Part
from .markings import CREASE, FLUSH, PALE, mottling, spot, stroke
from .surface import Chart
from .swatch import Swatch
from .template import Template, load_template

_ZOOM, _BORDER = 1.6, 0.012  # creases need finer texels than cloth
_THUMB_APART = 0.035  # on the chart, or it would lie on the palm

# Changes of log colour.
_VEIN, _NAIL = np.array([-0.085, -0.06, -0.025]), np.array([0.05, 0.07, 0.15])

# Curves, in x towards the thumb and y from the wrist.
_PALM_LINES = [
    [(-0.1, 0.168), (-0.05, 0.174), (0, 0.192), (0.03, 0.222)],
    [(0.072, 0.19), (0.02, 0.17), (-0.03, 0.147), (-0.068, 0.125)],
    [(0.07, 0.186), (0.026, 0.155), (0.002, 0.1), (0.004, 0.045)],
]
_VEINS = [
    [(0.03, 0.2), (0.022, 0.16), (0.034, 0.11), (0.026, 0.04)],
    [(-0.022, 0.2), (-0.026, 0.16), (0, 0.12), (0.032, 0.095)],
    [(-0.066, 0.185), (-0.052, 0.14), (-0.04, 0.09), (-0.02, 0.04)],
]
_PADS = [((0.05, 0.1), 0.045), ((-0.065, 0.1), 0.04)]  # at the thumb's root and the palm's edge, with their radii
_HOLLOW = ((-0.008, 0.14), 0.045)
_FINE, _FINGER = 0.0028, 0.019  # half the width of a crease, and of a finger
_WRINKLES, _KNUCKLE = 0.0075, 0.012  # their spacing over a joint, and how far they reach along the finger
_NAIL_SIZE = np.array([0.0115, 0.016])  # half its width and its length
_FROM_WRIST = (0.02, 0.08)


@cache
def _frame() -> tuple[Array, Array]:
    """The left wrist [3], and the axes [3, 3] towards its thumb, its fingers and the back of its hand."""
    joints, side = load_template().joints[0], bones.SIDES[0]
    index, little, middle = joints[[side.fingers[3], side.fingers[12], side.knuckle]] - joints[side.hand]
    back = unit(np.cross(index, little))
    across = unit(np.cross(middle, back))
    return joints[side.hand], np.stack([across, np.cross(back, across), back], 1)


def _local(points: Array) -> Array:
    """Points [..., 3] on either hand of the template, along those axes."""
    wrist, axes = _frame()
    return np.asarray((np.concatenate([abs(points[..., :1]), points[..., 1:]], -1) - wrist) @ axes)


def hand_chart(template: Template, side: bones.Side, scale: float) -> Chart:
    """The back beside the palm, each seen squarely, so that no two fingers share texels."""
    faces = template.faces[template.face_parts == side.hand_part]
    x, y, _ = _local(template.vertices[0]).T
    x, y = (x + _THUMB_APART * template.weights[:, side.fingers[1:3]].sum(1))[faces], y[faces]
    areas = (x[:, 1] - x[:, 0]) * (y[:, 2] - y[:, 0]) - (x[:, 2] - x[:, 0]) * (y[:, 1] - y[:, 0])
    width, height = np.ptp(x) + 2 * _BORDER, np.ptp(y) + 2 * _BORDER
    u = 0.5 - np.where(areas > 0, 0.5, -0.5)[:, None] * (x - x.min() + _BORDER) / width
    uv = np.stack([u, (y - y.min() + _BORDER) / height], -1)
    return Chart(uv, (2 * _ZOOM * scale * width, _ZOOM * scale * height))


def hand_markings(swatch: Swatch, torso: float) -> Array:
    """[h, w, 3] to add to a hand's log colour. `torso` is its length in texels."""
    template, side = load_template(), bones.SIDES[0]
    places, joints = _local(swatch.surface), _local(template.joints[0, side.fingers]).reshape(5, 3, 3)
    width = places.shape[1]
    is_back = (np.arange(width) < width / 2) == (swatch.name == Part.LEFT_HAND)
    result = np.where(is_back[:, None], _back(places[..., :2], joints), _palm(places[..., :2]))
    vertices = _local(template.vertices[0])
    for digit, chain in enumerate(joints):
        end = vertices[template.weights[:, side.fingers[3 * digit + 2]] > 0.5]
        chain = np.vstack([chain, end[length(end - chain[1]).argmax()]])
        near = (abs(places[..., 0] - chain[2, 0]) < 2.5 * _FINGER) & (places[..., 1] > chain[0, 1])
        result[near] += _digit(places[near], chain, digit == 0)
    result += mottling(places.shape[:2], _ZOOM * torso)
    return np.asarray(result * past_wrist(swatch.surface)[..., None], np.float32)


def past_wrist(points: Array) -> Array:
    """[...] in 0–1, for the template's points [..., 3]. What is on a hand begins gradually, or it would be a glove."""
    return ramp(_local(points)[..., 1], *_FROM_WRIST)


def _palm(flat: Array) -> Array:
    lines = sum(0.7 * stroke(flat, line, _FINE) + 0.3 * stroke(flat, line, 4 * _FINE) for line in _PALM_LINES)
    pads = sum(spot(length(flat - centre), radius) for centre, radius in _PADS)
    return np.asarray(
        0.8 * lines * CREASE + 0.6 * pads * FLUSH + (0.1 + 0.6 * spot(length(flat - _HOLLOW[0]), _HOLLOW[1])) * PALE
    )


def _back(flat: Array, joints: Array) -> Array:
    veins = sum(stroke(flat, vein, 1.8 * _FINE) for vein in _VEINS)
    knuckles = joints[1:, 0, :2]
    tendons = sum(stroke(flat, np.array([0.35 * each, 1.04 * each]), 2 * _FINE) for each in knuckles)
    tops = sum(spot(length(flat - each + (0, 0.006)), 0.011) for each in knuckles)
    return np.asarray(veins * _VEIN + (0.6 * tendons + tops) * PALE)


def _digit(places: Array, chain: Array, is_thumb: bool) -> Array:
    """[N, 3] for `places` [N, 3] by the digit with the joints and the tip `chain` [4, 3]."""
    result, outward = np.zeros_like(places), np.array([0.8, 0, 0.6] if is_thumb else [0, 0, 1])
    for joint in (1, 2, 3):
        axis = unit(chain[min(joint + 1, 3)] - chain[joint - 1])
        sideways = unit(np.cross(axis, outward))
        offsets = places - chain[joint]
        along, across, height = offsets @ axis, offsets @ sideways, offsets @ np.cross(sideways, axis)
        own = ramp(np.hypot(across, 0.6 * height), 1.4 * _FINGER, _FINGER)[..., None]
        on_top = ramp(height, -0.008, 0.002)[..., None]
        if joint == 3:
            radius = length(np.stack([across, along + 1.2 * _NAIL_SIZE[1]], -1) / _NAIL_SIZE)
            nail = ramp(radius, 1, 0.8)[..., None] * _NAIL + 0.55 * spot(radius - 1.05, 0.2) * CREASE
            result += own * (on_top * nail + 1.3 * spot(along, 0.035) * FLUSH)
        elif not (is_thumb and joint == 1):
            wrinkles = np.cos(np.pi * along / _WRINKLES)[..., None] ** 2 * spot(across, 0.8 * _FINGER)
            over = spot(along, _KNUCKLE) * (0.55 * wrinkles * CREASE + FLUSH)
            result += own * lerp(0.6 * spot(along, 1.3 * _FINE) * spot(across, _FINGER) * CREASE, over, on_top)
    return result
