"""Glasses: dark lenses stand before the face, and the arms, which a picture from the front lacks, are paint."""

from dataclasses import replace

import numpy as np

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import at, grow
from ..parsing.labels import Label
from ..pose.estimators import face
from . import bones
from .bones import Part
from .figure import TORSO, Figure
from .headwear import ON_HEAD
from .mannequin import Mannequin
from .props import pillow
from .surface import Shell
from .swatch import Swatch

_LEAST_COVER = 0.5  # of the eyes' corners, by the glasses
_DARK = 0.5  # of the skin's brightness
_WRAP, _CLEARANCE = 2.6, 0.012  # the lenses' curvature and their distance from the face, in torso lengths
_SUNK = 0.3  # of them, that the nose and the cheeks stand before
# On the template.
_HALF_WIDTH, _OVER_EYES, _BEHIND_EYES = 0.008, 0.016, 0.008
_OVER_EAR = np.array([-0.035, 0.055])  # down and back from the face's outline there


def _glasses(figure: Figure) -> Array:
    """[H, W] bool: their pixels, if they are on the eyes."""
    glasses = figure.showing(Label.SUNGLASSES)
    eyes = face.LEFT_EYE + face.RIGHT_EYE
    return np.asarray(glasses & (figure.face is not None and at(glasses, figure.face[eyes]).mean() >= _LEAST_COVER))


def lenses(body: Mannequin) -> Shell | None:
    """A curved sheet just before the brows. None for clear glasses, through which the eyes show."""
    figure, glasses, skin = body.figure, _glasses(body.figure), body.figure.showing(Label.FACE)
    grey = figure.colours.mean(2)
    if not glasses.any() or not skin.any() or np.quantile(grey[glasses], 0.6) > _DARK * np.median(grey[skin]):
        return None
    assert figure.face is not None
    # In the head's own frame the sheet is a parabola, which the line of sight crosses at a slant.
    across, _, behind = body.fit.posture.rotations[bones.HEAD].T
    bridge = figure.face[[face.LEFT_EYE[1], face.RIGHT_EYE[1]], :2].mean(0)
    offsets = figure.places - bridge
    depth = -(offsets @ behind[:2]) / behind[2] + _WRAP / TORSO * (offsets @ across[:2]) ** 2
    shape = grow(glasses, 1)
    depth += np.quantile((body.depths(Part.HEAD)[0] - depth)[shape], _SUNK) - _CLEARANCE * TORSO
    shell = pillow("lenses", Label.SUNGLASSES, shape, shape, depth, ON_HEAD, _CLEARANCE / 2)
    return replace(shell, tucked=-4 * _CLEARANCE)


def paint_arms(head: Swatch, body: Mannequin) -> None:
    """From beside the eyes to the top of the ears, in the colour of the frame."""
    figure, landmarks = body.figure, body.template.landmarks[0]
    if not (glasses := _glasses(figure)).any():
        return
    hinge = landmarks[face.LEFT_EYE[0], 1:] + (-_OVER_EYES, _BEHIND_EYES)
    tip = landmarks[face.LEFT_EAR, 1:] + _OVER_EAR
    _, y, z = np.moveaxis(head.surface, -1, 0)
    along = (z - hinge[1]) / (tip[1] - hinge[1])
    half_width = _HALF_WIDTH * lerp(1.2, 0.7, along.clip(0, 1))
    arm = ramp(abs(y - lerp(hinge[0], tip[0], along)) - half_width, 0.002, -0.002) * (along > 0) * (along < 1)
    frame = np.quantile(figure.colours[glasses], 0.12, axis=0)
    head.painted = arm.astype(np.float32), frame
