"""The shape of shoes. Lengths are in the template's units."""

from dataclasses import replace

import numpy as np

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import at
from ..common.meshes import beside
from ..common.rotations import frame, from_vector
from ..parsing import labels as lb
from . import bones
from .fitting import Fit
from .garments import Garments
from .skinning import Skin
from .template import Template, load_template

ANKLE_HEIGHT, SOLE_HEIGHT = 0.175, 0.038
"""Above the floor: the template's ankle, and the top of its sole."""

_HEEL_FRONT, _BALL, _TIP = 0.02, 0.23, 0.415  # forward of the ankle
_TOE_LIFT, _TAPER = 0.03, 0.4  # of a shoe with a high heel
_CAMERA_PITCH, _LEAST_PITCH, _STEEPEST = np.radians([14, 34, 36])  # flat feet look pitched from above, but not by that
_SURE_PITCH = np.radians(46)


def sole_rise(forward: Array) -> Array:
    """The height of a sole's underside: it is hollow before the heel, and turns up at the toe."""
    arch = 0.008 * ramp(forward, _HEEL_FRONT, _HEEL_FRONT + 0.02) * ramp(forward, _BALL, _HEEL_FRONT)
    return np.asarray(arch + 0.02 * (np.maximum(forward - _BALL - 0.04, 0) / (_TIP - _BALL - 0.04)) ** 2)


def on_shoe(points: Array) -> Array:
    """Points [..., 3] of the mean template, as [3, ...] from the floor under the nearer ankle: outward, up, forward."""
    ankle = load_template().joints[0, bones.SIDES[0].foot]
    x, y, z = np.moveaxis(points, -1, 0)
    return np.stack([abs(x) - ankle[0], ankle[1] + ANKLE_HEIGHT - y, ankle[2] - z])


def standing(template: Template, fit: Fit, garments: Garments) -> Fit:
    """The fit with its feet on the floor: flat where a gown hides them, and else on heels if they have those."""
    if not garments.is_gown:
        return _with_heels(template, fit, garments.labels)
    rotations, joints = fit.posture.rotations.copy(), fit.posture.joints.copy()
    for side in bones.SIDES:
        flat = frame(rotations[bones.HIPS, :, 0], np.array([0.0, 1, 0]))
        rotations[[side.foot, side.toes]] = flat
        joints[side.toes] = joints[side.foot] + fit.posture.scale * flat @ (
            fit.joints[side.toes] - fit.joints[side.foot]
        )
    return replace(fit, posture=replace(fit.posture, rotations=rotations, joints=joints))


def _with_heels(template: Template, fit: Fit, labels: Array) -> Fit:
    """Feet that point steeply down stand on heels. That slope goes from their pose into their shape.

    A near camera makes flat shoes look steep too, so in doubt the figure's `labels` must show bare insteps.
    """
    rotations, vertices, joints = fit.posture.rotations.copy(), fit.vertices.copy(), fit.joints.copy()
    pitches = [np.arcsin(-rotations[side.foot, 1, 2]) for side in bones.SIDES]
    pitch = np.mean(pitches)
    if min(pitches) < _SURE_PITCH and (pitch < _LEAST_PITCH or not _shows_insteps(template, fit, labels)):
        return fit
    slope = from_vector(np.array([min(pitch - _CAMERA_PITCH, _STEEPEST), 0, 0]))
    underside = _underside(template)
    for side in bones.SIDES:
        foot, ankle, own = [side.foot, side.toes], fit.joints[side.foot], template.within(side.foot_part)
        offsets = vertices - ankle
        vertices += template.weights[:, foot].sum(1, keepdims=True) * (offsets @ slope.T - offsets)
        vertices[own] = ankle + _on_heel(vertices[own] - ankle, template.vertices[0, own], underside[own])
        rotations[foot], joints[foot] = rotations[foot] @ slope.T, ankle + (joints[foot] - ankle) @ slope.T
    return replace(fit, vertices=vertices, joints=joints, posture=replace(fit.posture, rotations=rotations))


def _shows_insteps(template: Template, fit: Fit, labels: Array) -> bool:
    across, height, forward = on_shoe(template.vertices[0])
    shown = at(labels, Skin.of(template.weights, fit.joints).pose(fit.vertices, fit.posture))
    feet = template.within(*bones.FEET)
    insteps = feet & (abs(across) < 0.04) & (height > 2 * SOLE_HEIGHT) & (forward > 0.06) & (forward < _BALL)
    return bool(lb.select(shown[insteps], lb.SKIN).mean() > 0.3 and lb.select(shown[feet], lb.SHOES).mean() > 0.2)


def _underside(template: Template) -> Array:
    """[V] in 0–1. None of it shares a face with the upper, whose colour it would draw down in teeth."""
    _, height, forward = on_shoe(template.vertices[0])
    above_sole = height - sole_rise(forward)
    by_upper = beside(template.edges, above_sole > 0.85 * SOLE_HEIGHT)
    return np.asarray(ramp(above_sole, 0.55 * SOLE_HEIGHT, 0.1 * SOLE_HEIGHT) * ~by_upper)


def _on_heel(offsets: Array, mean_shape: Array, underside: Array) -> Array:
    """A sloping shoe [N, 3], from its ankle, whose toe turns up and whose heel and ball reach down to the floor."""
    (x, y, z), (_, height, forward) = offsets.T, on_shoe(mean_shape)
    floor = y.max() - _TOE_LIFT / 2
    y = y - _TOE_LIFT * ramp(forward, _BALL, _TIP)
    z = z - 0.25 * z.clip(0) * ramp(height, ANKLE_HEIGHT, 0.5 * ANKLE_HEIGHT)  # or the heel would jut out behind
    heel = underside * ramp(forward, _HEEL_FRONT + 0.02, _HEEL_FRONT - 0.02)
    ball = underside * ramp(forward, _BALL / 2, _BALL)
    return np.column_stack([x * (1 - _TAPER * heel), lerp(y, floor, heel + ball), lerp(z, 0.03, _TAPER * heel)])
