"""21 points a hand, from Google's hand landmark model."""

from collections.abc import Iterator

import numpy as np

from ...common.arrays import Array, to_complex
from .. import skeleton as sk
from .blazepose import Sighting
from .lite import LiteModel, Region

SMALLEST_HAND = 28  # pixels from wrist to fingertip; below that the model guesses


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
                points, score = self._look(
                    frame, Region(knuckles, 2.2 * size * np.exp(1j * np.angle(knuckles - wrist)))
                )
                if score > 0.5 and abs(points[0] - wrist) < 0.6 * size:
                    hand[:, 0], hand[:, 1], hand[:, 3] = points.real, points.imag, score
            yield hand

    def _look(self, frame: Array, region: Region) -> tuple[Array, float]:
        landmarks, presence, *_ = self._model(region.crop(frame, 224) * np.float32(1 / 255))
        return region.locate(to_complex(landmarks.reshape(-1, 3)) / 224), float(presence[0])
