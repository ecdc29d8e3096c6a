"""Measuring a dressed body for its armature. Lengths are in the template's units."""

import numpy as np

from ..common.arrays import length, unit
from ..parsing.labels import Label
from .armature import Armature, girths_of, markers_on
from .bones import LEGS, SIDES, Part
from .draping import covered_shins, widest_stride
from .skinning import Posture
from .views import View

_THIGHS = 0.55  # below the hips, as far as hands hang
_CUFF, _OVER_KNEE = 0.15, 0.12  # above the wrist, and the knee


def armature_of(view: View) -> Armature:
    fitted, figure = view.mannequin.fit, view.mannequin.figure
    markers = markers_on(figure.keypoints, fitted.markers, fitted.joints, fitted.posture)
    core = view.within(Part.TRUNK, *LEGS) & (view.vertices[:, 1] < _THIGHS) | (view.pieces == 1) & bool(view.skirt)
    zoom = figure.box.size[1] / figure.size[1]
    posture = Posture(fitted.posture.rotations, figure.in_source(fitted.posture.joints), zoom * fitted.posture.strains)
    girths, held = girths_of(view.vertices[core]), [shell for shell in view.shells if shell.label == Label.BAG]
    grips = [any(shell.weights[:, [side.hand, side.hold]].any(1).all() for shell in held) for side in SIDES]
    has_feet = not figure.is_cut_off
    pose, skirt = view.subject.pose, (widest_stride(view), covered_shins(view))
    return Armature(
        fitted.joints, markers, girths, posture, pose, has_feet, grips, _cuff_radius(view), _knee_radius(view), *skirt
    )


def _knee_radius(view: View) -> float:
    level = view.mannequin.fit.joints[SIDES[0].shin, 1] - _OVER_KNEE
    leg = view.vertices[view.within(SIDES[0].leg_part)]
    return float(np.ptp(leg[np.argsort(abs(leg[:, 1] - level))[: len(leg) // 16], 0]) / 2)


def _cuff_radius(view: View) -> float:
    side = SIDES[0]
    elbow, wrist = view.mannequin.fit.joints[[side.forearm, side.hand]]
    offsets = view.vertices[view.within(side.arm_part) | view.of_shell(f"cuff {side.sign}")] - wrist
    along = offsets @ unit(wrist - elbow)
    return float(np.sqrt(length(offsets) ** 2 - along**2)[along > -_CUFF].max(initial=0))
