"""21 points a hand, from Google's hand landmark model."""

from collections.abc import Iterator

import numpy as np

from ...common.arrays import Array, to_complex
from .. import skeleton as sk
from .blazepose import Sighting
from .lite import LiteModel, Region

SMALLEST_HAND = 28  # pixels from wrist to fingertip; below that the model guesses
_LENGTH = 0.33  # of a hand, in torso lengths
_MARGIN = 1.4  # the side of the square in which the model finds a hand most often, in its lengths
_LIKELY, _CLEAR, _CERTAIN = 0.5, 0.7, 0.97


class HandModel:
    def __init__(self) -> None:
        self._model = LiteModel("hand_landmark_full.tflite")

    def __call__(self, frame: Array, person: Sighting) -> Iterator[Array]:
        """The left and the right hand as [21, (x, y, z, score)], zero where small or not found."""
        torso = abs(to_complex(person.points[sk.NECK] - person.points[sk.MID_HIP]))
        for side, (wrist, little, index) in zip(sk.SIDES, person.hand_marks, strict=True):
            knuckles = (little + 2 * index) / 3
            size = max(1.8 * abs(knuckles - wrist), _LENGTH * torso)
            hand = np.zeros((sk.HAND_POINTS, 4))
            if size >= SMALLEST_HAND and person.scores[side.wrist] > 0.5:
                up = np.exp(1j * np.angle(knuckles - wrist))
                found, score = self._look(frame, Region(knuckles + 0.1 * size * up, _MARGIN * size * up), side)
                if score > _LIKELY and abs(to_complex(found[0]) - wrist) < 0.5 * size:
                    hand[:, :3], hand[:, 3] = found, score
            yield hand

    def search(self, picture: Array, joints: Array, side: sk.Side, torso: float) -> Array | None:
        """For a still: [21, 3] of that hand, whichever way it is bent. None if it is not clearly seen."""
        wrist, elbow = to_complex(joints[[side.wrist, side.elbow]])
        size, best, best_score = 0.38 * torso, None, _CLEAR
        for bend in (0, 1, -1) if size >= SMALLEST_HAND else ():
            up = np.exp(1j * (np.angle(wrist - elbow) + bend))
            region = Region(wrist + 0.35 * size * up, 2.2 * size * up)
            for _ in range(2):  # the first look frames the second
                found, score = self._look(picture, region, side)
                points = to_complex(found)
                up = np.exp(1j * np.angle(points[sk.MIDDLE_KNUCKLE] - points[0]))
                region = Region(points.mean(), max(3.6 * abs(points - points.mean()).max(), 1.4 * size) * up)
            if score > best_score and abs(points[0] - wrist) < 0.5 * size:
                best, best_score = found, score
            if best_score > _CERTAIN:
                break
        return best

    def _look(self, frame: Array, region: Region, side: sk.Side) -> tuple[Array, float]:
        """[21, 3] in pixels, and the chance that there is a hand."""
        landmarks, presence, is_right, _ = self._model(region.crop(frame, 224) * np.float32(1 / 255))
        landmarks = landmarks.reshape(-1, 3) / 224
        if (is_right[0] > 0.5) != (side is sk.RIGHT):  # a hand that is taken for its twin is mirrored in depth
            landmarks[:, 2] *= -1
        return region.locate_in_depth(landmarks), float(presence[0])
