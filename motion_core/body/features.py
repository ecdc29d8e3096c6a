"""How the jaw, the lips, the cheeks and the brows move. They take the photo's pixels with them."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, length, lerp, ramp
from ..pose.estimators import face
from .bones import Part
from .expression import Expression
from .lips import Lips
from .mannequin import Mannequin

# In the template's units, on the picture's right side: moves, and the half axes of what follows them.
_JAW, _JAW_DEPTH, _JAW_END = np.array([0, 1, 0.3]), (0.19, 0.05), (0.2, 0.12)  # it fades behind and below the lips
_CHEEK_STRETCH = (-0.05, 0.08)  # heights below the lips, between which the cheeks take up the jaw's drop
_UPPER_LIP, _UPPER_LIP_REACH = 0.14, 0.035  # the share of an opening by which it rises
_CORNER, _CORNER_REACH = np.array([0.024, -0.024, 0.011]), np.array([0.07, 0.055, 0.08])
_CHEEK, _CHEEK_REACH = np.array([0.005, -0.012, -0.008]), np.array([0.06, 0.06, 0.08])
_LIFTED = np.array([0, -0.003, 0.002])  # the lips, in a smile
_TOOTHY, _SMILING = 0.06, 0.3  # a gap between the photo's lips that is a smile already, and what is left to add
_PUCKER, _PUCKER_REACH = np.array([-0.2, 0, -0.008]), np.array([0.1, 0.05, 0.08])  # x is a share of the width
_LINE_PATH, _LINE_END = np.array([-0.008, 0.008, 0.014, 0.012]), 0.03  # beside the mouth's corner, and below it
_LINE_WIDTH, _LINE_SHADE = 0.008, 0.25
_BROW, _BROW_REACH = np.array([0, -0.011, 0]), np.array([0.07, 0.045, 0.08])


@dataclass(frozen=True)
class Features:
    vertices: Array  # [N]
    moves: Array  # float32 [N, 3, 4] in the bind pose: for a unit of opening, a smile, a pucker and raised brows
    lips: Lips
    lines: Array  # float32 [N]: the share of its light that each loses in a smile

    @classmethod
    def of(cls, body: Mannequin, lips: Lips, has_glasses: bool) -> Features:
        template = body.template
        places, marks = template.vertices[0], template.landmarks[0]
        sides = np.where(places[:, :1] < 0, (-1, 1, 1), 1)

        def around(centre: Array, reach: Array) -> Array:
            return ramp(length((places * sides - centre) / reach), 1, 0)[:, None]

        corner, middle = marks[face.LEFT_MOUTH_CORNER], marks[face.LIPS]
        cheek = lerp(corner, marks[face.LEFT_EYE[0]], 0.5)
        off_middle = (abs(places[:, :1]) / corner[0]).clip(0, 1)  # or the two halves would part
        smile = (around(corner, _CORNER_REACH) * _CORNER + around(cheek, _CHEEK_REACH) * _CHEEK) * sides * off_middle
        smile += around(middle, _PUCKER_REACH) * _LIFTED
        smile *= lerp(1, _SMILING, ramp(lips.photo_gap, 0, _TOOTHY))
        pucker = around(middle, _PUCKER_REACH) * _PUCKER * np.where((True, False, False), places, 1)
        brows = around(marks[face.LEFT_BROW], _BROW_REACH) * _BROW * (not has_glasses)  # which would bend
        opening = np.outer(_jaw(places - middle, lips) * np.ptp(marks[[face.LEFT_EYE[0], face.RIGHT_EYE[0]], 0]), _JAW)
        scale = np.ptp(body.fit.landmarks[:, 1]) / np.ptp(marks[:, 1])
        moves = scale * np.stack([opening, smile, pucker, brows], -1)
        vertices = np.flatnonzero(moves.any((1, 2)) & template.within(Part.HEAD, Part.NECK))
        lines = _smile_lines(places * sides, marks) * lerp(1, 0, ramp(lips.photo_gap, 0, _TOOTHY))
        return cls(vertices, moves[vertices].astype(np.float32), lips, lines[vertices].astype(np.float32))

    def darken(self, openness: Array, expression: Expression) -> None:
        """`openness` is [V]."""
        openness[self.vertices] *= 1 - max(float(expression.smile), 0) * self.lines

    def apply(self, vertices: Array, expression: Expression) -> None:
        """Move the bind-pose `vertices` [V, 3]."""
        smile = float(expression.smile)
        shares = [self.lips.parting(expression), max(smile, 0), max(-smile, 0), expression.brows]
        if any(shares):
            vertices[self.vertices] += self.moves @ np.array(shares, np.float32)


def _smile_lines(places: Array, marks: Array) -> Array:
    """[V] for `places` [V, 3] on the left: from beside the nose, round the corner of the mouth."""
    corner, nose = marks[[face.LEFT_MOUTH_CORNER, face.NOSE_TIP], :2]
    heights = nose[1], (nose[1] + corner[1]) / 2, corner[1], corner[1] + _LINE_END
    aside = places[:, 0] - np.interp(places[:, 1], heights, corner[0] + _LINE_PATH)
    along = np.interp(places[:, 1], heights, (0.2, 1, 1, 0), 0, 0)
    return np.asarray(_LINE_SHADE * along * np.exp(-((aside / _LINE_WIDTH) ** 2)))


def _jaw(offsets: Array, lips: Lips) -> Array:
    """[V]: the share of an opening by which each vertex drops, from its `offsets` [V, 3] from the lips."""
    _, y, z = offsets.T
    beside = ramp(lips.below, *_CHEEK_STRETCH)
    between = np.where(lips.is_lower, 1 - _UPPER_LIP, -_UPPER_LIP * ramp(-lips.below, _UPPER_LIP_REACH, 0))
    drop = lerp((1 - _UPPER_LIP) * beside, between, lips.width_of_gap)
    return np.asarray(drop * ramp(z, *_JAW_DEPTH) * ramp(y, *_JAW_END))
