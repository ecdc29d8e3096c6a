"""The arms of a pair of glasses, which a picture from the front does not show."""

import numpy as np

from ..common.arrays import lerp, ramp
from ..common.imaging import at
from ..parsing.labels import Label
from ..pose.estimators import face
from .mannequin import Mannequin
from .swatch import Swatch

_LEAST_COVER = 0.5  # of the eyes' corners, by the glasses
# On the template.
_HALF_WIDTH, _OVER_EYES, _BEHIND_EYES = 0.008, 0.016, 0.025
_OVER_EAR = np.array([-0.035, 0.055])  # down and back from the face's outline there


def paint_arms(head: Swatch, body: Mannequin) -> None:
    """From beside the eyes to the top of the ears, in the colour of the frame."""
    figure, landmarks = body.figure, body.template.landmarks[0]
    glasses = figure.showing(Label.SUNGLASSES)
    if figure.face is None or at(glasses, figure.face[face.LEFT_EYE + face.RIGHT_EYE]).mean() < _LEAST_COVER:
        return
    hinge = landmarks[face.LEFT_EYE[0], 1:] + (-_OVER_EYES, _BEHIND_EYES)
    tip = landmarks[face.LEFT_EAR, 1:] + _OVER_EAR
    _, y, z = np.moveaxis(head.surface, -1, 0)
    along = (z - hinge[1]) / (tip[1] - hinge[1])
    half_width = _HALF_WIDTH * lerp(1.2, 0.7, along.clip(0, 1))
    arm = ramp(abs(y - lerp(hinge[0], tip[0], along)) - half_width, 0.002, -0.002) * (along > 0) * (along < 1)
    frame = np.quantile(figure.colours[glasses], 0.12, axis=0)
    head.painted = arm.astype(np.float32), frame
