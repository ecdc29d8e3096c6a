"""468 points on a face, from Google's face landmark model."""

import numpy as np
from scipy.special import expit

from ...common.arrays import Array, to_complex
from .. import skeleton as sk
from .lite import LiteModel, Region

NOSE_TIP, LIPS, CHIN, FOREHEAD = 4, 13, 152, 10
RIGHT_EYE, LEFT_EYE = [33, 133], [263, 362]  # the outer and the inner corner
RIGHT_EAR, LEFT_EAR = 234, 454  # the face's outline, just before the ear
LIDS = (  # of each eye, the upper and the lower rim from its outer corner
    ([33, 246, 161, 160, 159, 158, 157, 173, 133], [33, 7, 163, 144, 145, 153, 154, 155, 133]),
    ([263, 466, 388, 387, 386, 385, 384, 398, 362], [263, 249, 390, 373, 374, 380, 381, 382, 362]),
)
_SIDE = 192
_MARGIN = 1.5  # the side of the square that the model expects, in face heights


class FaceModel:
    def __init__(self) -> None:
        self._model = LiteModel("face_landmark.tflite")

    def __call__(self, picture: Array, body: Array) -> Array | None:
        """[468, 3] in pixels, for the head of the joints [25, 2+]. None if it shows no human face."""
        nose, left_eye, right_eye, left_ear, right_ear = to_complex(
            body[[sk.NOSE, sk.L_EYE, sk.R_EYE, sk.L_EAR, sk.R_EAR]]
        )
        height = max(1.25 * abs(left_ear - right_ear), 1.6 * abs(nose - (left_ear + right_ear) / 2))
        region = Region(nose, _MARGIN * height * np.exp(1j * np.angle(left_eye - right_eye)) / 1j)
        for _ in range(3):  # each look frames the next
            points, presence = self.look(picture, region)
            flat = to_complex(points)
            across = np.exp(1j * np.angle(flat[LEFT_EYE[0]] - flat[RIGHT_EYE[0]]))
            level = flat / across
            centre = complex(level.real.min() + level.real.max(), level.imag.min() + level.imag.max()) / 2
            region = Region(centre * across, _MARGIN * max(np.ptp(level.real), np.ptp(level.imag)) * across / 1j)
        return points if presence > 0.5 and abs(flat[NOSE_TIP] - nose) < 0.4 * height else None

    def look(self, picture: Array, region: Region) -> tuple[Array, float]:
        landmarks, logit = self._model(region.crop(picture, _SIDE) * np.float32(1 / 255))
        return region.locate_in_depth(landmarks.reshape(-1, 3) / _SIDE), float(expit(logit.item()))
