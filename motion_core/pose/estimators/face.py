"""468 points on a face, from Google's face landmark model."""

from dataclasses import dataclass, field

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
LEFT_BROW, LEFT_MOUTH_CORNER, LOWER_LIP = 334, 291, [86, 15, 316, 85, 16, 315]
INNER_LIPS = (  # the upper and the lower rim
    [78, 191, 80, 81, 82, 13, 312, 311, 310, 415, 308],
    [78, 95, 88, 178, 87, 14, 317, 402, 318, 324, 308],
)
OPENPOSE = [  # its first 68 points: the jaw, the brows, the nose, the eyes, and the outer and inner lips
    *[127, 234, 93, 132, 58, 136, 150, 176, 152, 400, 379, 365, 288, 361, 323, 454, 356],
    *[70, 63, 105, 66, 107, 336, 296, 334, 293, 300],
    *[168, 197, 5, 4, 75, 97, 2, 326, 305],
    *[33, 160, 158, 133, 153, 144, 362, 385, 387, 263, 373, 380],
    *[61, 39, 37, 0, 267, 269, 291, 405, 314, 17, 84, 181],
    *[78, 82, 13, 312, 308, 317, 14, 87],
]
SHUT_LIPS = 0.02  # the gap that it finds between closed lips, in spans of the eyes' outer corners
_SMALLEST, _LARGE = 45, 110  # pixels of a face's height: below the first the model guesses; from the second lids show
_PAUSES = (0.03, 0.09, 0.4)  # seconds until the next look: at a large face, at a small one, and for one that is lost
_SIDE = 192
_MARGIN = 1.5  # the side of the square that the model expects, in face heights


class FaceModel:
    def __init__(self) -> None:
        self._model = LiteModel("face_landmark.tflite")

    def __call__(self, picture: Array, body: Array, looks: int = 3, region: Region | None = None) -> Array | None:
        """[468, 3] in pixels, for the head of the joints [25, 2+]. None if it shows no human face."""
        nose, left_eye, right_eye = to_complex(body[[sk.NOSE, sk.L_EYE, sk.R_EYE]])
        height = _face_height(body)
        region = region or Region(nose, _MARGIN * height * np.exp(1j * np.angle(left_eye - right_eye)) / 1j)
        for _ in range(looks):  # each look frames the next
            points, presence = self.look(picture, region)
            region = _framing(points)
        return points if presence > 0.5 and abs(to_complex(points[NOSE_TIP]) - nose) < 0.4 * height else None

    def look(self, picture: Array, region: Region) -> tuple[Array, float]:
        landmarks, logit = self._model(region.crop(picture, _SIDE) * np.float32(1 / 255))
        return region.locate_in_depth(landmarks.reshape(-1, 3) / _SIDE), float(expit(logit.item()))


@dataclass
class FaceTrack:
    """One face through a clip."""

    rows: dict[int, Array] = field(default_factory=dict)  # frame -> [68, 2]
    due: float = 0  # the frame of the next look
    latest: Region | None = None  # against the body's nose, if the last look found it

    def follow(self, model: FaceModel, index: int, frame: Array, body: Array, rate: float) -> None:
        """Look for the face of the joints [25, 2+], if a look is due."""
        if index < self.due or (height := _face_height(body)) < _SMALLEST:
            return
        nose = complex(to_complex(body[sk.NOSE]))
        points = model(frame, body, 1, self.latest.shifted(nose)) if self.latest else model(frame, body, 2)
        self.latest = None if points is None else _framing(points).shifted(-nose)
        self.due = index + rate * _PAUSES[2 if points is None else int(height < _LARGE)]
        if points is not None:
            self.rows[index] = points[OPENPOSE, :2].astype(np.float32)


def _face_height(body: Array) -> float:
    nose, left_ear, right_ear = to_complex(body[[sk.NOSE, sk.L_EAR, sk.R_EAR]])
    return float(max(1.25 * abs(left_ear - right_ear), 1.6 * abs(nose - (left_ear + right_ear) / 2)))


def _framing(points: Array) -> Region:
    """Where the model expects a face with those points [468, 3]."""
    flat = to_complex(points)
    across = np.exp(1j * np.angle(flat[LEFT_EYE[0]] - flat[RIGHT_EYE[0]]))
    level = flat / across
    centre = complex(level.real.min() + level.real.max(), level.imag.min() + level.imag.max()) / 2
    return Region(centre * across, _MARGIN * max(np.ptp(level.real), np.ptp(level.imag)) * across / 1j)
