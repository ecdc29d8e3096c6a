"""21 points a hand, from Google's hand landmark model."""

from collections.abc import Iterator

import numpy as np

from ...common.arrays import Array, to_complex
from .. import skeleton as sk
from .blazepose import Sighting
from .lite import LiteModel, Region

SMALLEST_HAND = 28  # pixels from wrist to fingertip; below that the model guesses
_CLEAR, _CERTAIN = 0.7, 0.97


class HandModel:
    def __init__(self) -> None:
        self._model = LiteModel("hand_landmark_full.tflite")

    def __call__(self, frame: Array, person: Sighting) -> Iterator[Array]:
        """The left and the right hand as [21, (x, y, 0, score)], zero where small or not found."""
        torso = abs(to_complex(person.points[sk.NECK] - person.points[sk.MID_HIP]))
        for side, (wrist, little, index) in zip(sk.SIDES, person.hand_marks, strict=True):
            knuckles = (little + 2 * index) / 3
            size = max(1.8 * abs(knuckles - wrist), 0.33 * torso)
            hand = np.zeros((sk.HAND_POINTS, 4))
            if size >= SMALLEST_HAND and person.scores[side.wrist] > 0.5:
                found, score = self._look(frame, Region(knuckles, 2.2 * size * np.exp(1j * np.angle(knuckles - wrist))))
                points = to_complex(found)
                if score > 0.5 and abs(points[0] - wrist) < 0.6 * size:
                    hand[:, 0], hand[:, 1], hand[:, 3] = points.real, points.imag, score
            yield hand

    def search(self, picture: Array, wrist: complex, elbow: complex, torso: float) -> Array | None:
        """For a still: [21, 3] of the hand at `wrist`, whichever way it is bent. None if it is not clearly seen."""
        size, best, best_score = 0.38 * torso, None, _CLEAR
        for bend in (0, 1, -1) if size >= SMALLEST_HAND else ():
            up = np.exp(1j * (np.angle(wrist - elbow) + bend))
            region = Region(wrist + 0.35 * size * up, 2.2 * size * up)
            for _ in range(2):  # the first look frames the second
                found, score = self._look(picture, region)
                points = to_complex(found)
                up = np.exp(1j * np.angle(points[sk.MIDDLE_KNUCKLE] - points[0]))
                region = Region(points.mean(), max(3.6 * abs(points - points.mean()).max(), 1.4 * size) * up)
            if score > best_score and abs(points[0] - wrist) < 0.5 * size:
                best, best_score = found, score
            if best_score > _CERTAIN:
                break
        return best

    def _look(self, frame: Array, region: Region) -> tuple[Array, float]:
        """[21, 3] in pixels, and the chance that there is a hand."""
        landmarks, presence, *_ = self._model(region.crop(frame, 224) * np.float32(1 / 255))
        landmarks = landmarks.reshape(-1, 3) / 224
        return region.locate_in_depth(landmarks), float(presence[0])
