"""21 points a hand, from Google's hand landmark model."""

from dataclasses import dataclass, field

import numpy as np

from ...common.arrays import Array, length, to_complex
from .. import skeleton as sk
from .blazepose import Sighting
from .lite import LiteModel, Region

SMALLEST_HAND = 28  # pixels from wrist to fingertip; below that the model guesses
_LENGTH = 0.33  # of a hand, in torso lengths
_MARGIN = 1.4  # the side of the square in which the model finds a hand most often, in its lengths
_MOST_BEND = 0.9  # radians
_LIKELY, _CLEAR, _CERTAIN = 0.5, 0.7, 0.97
_PAUSES = (0.08, 0.18, 0.28)  # seconds until the next look: at a hand that changes, that rests, and that is lost
_TURNED, _MOST_MISSES = 0.7, 2  # radians that call for a look, unless more than that many in a row found nothing
_RESTING = 0.25  # the furthest that its points move against its wrist between two looks, in its lengths


@dataclass
class HandTrack:
    """One hand through a clip. A look costs half as much as one at the whole body, so they are spaced out."""

    rows: dict[int, Array] = field(default_factory=dict)  # frame -> [21, (x, y, z, score)]
    due: float = 0  # the frame of the next look
    latest: Array | None = None  # [21, 2] against its wrist, if the last look found it
    misses: int = 0  # in a row
    framing: complex = 0  # the `up` of the last look's region

    def follow(self, model: HandModel, index: int, frame: Array, person: Sighting, side: sk.Side, rate: float) -> None:
        """Look if that is due, or if the hand has turned since the last look."""
        if (region := _region(person, side)) is None:
            return
        has_turned = self.misses <= _MOST_MISSES and abs(np.angle(region.up * np.conj(self.framing))) > _TURNED
        if index >= self.due or has_turned:
            self.framing = region.up
            self._record(index, model(frame, region, person.points[side.wrist], side), rate)

    def _record(self, frame: int, row: Array | None, rate: float) -> None:
        before, self.latest = self.latest, None if row is None else row[:, :2] - row[0, :2]
        self.misses = self.misses + 1 if row is None else 0
        pause = _PAUSES[2 if self.misses > 1 else 0]
        if before is not None and self.latest is not None:
            pause = _PAUSES[int(length(self.latest - before).max() < _RESTING * length(before).max())]
        if row is not None:
            self.rows[frame] = row
        self.due = frame + pause * rate


class HandModel:
    def __init__(self) -> None:
        self._model = LiteModel("hand_landmark_full.tflite")

    def __call__(self, frame: Array, region: Region, wrist: Array, side: sk.Side) -> Array | None:
        """[21, (x, y, z, score)]. None if no hand is found at the `wrist` [3]."""
        found, score = self._look(frame, region, side)
        is_found = score > _LIKELY and abs(to_complex(found[0] - wrist)) < 0.5 * abs(region.up) / _MARGIN
        return np.column_stack([found, np.full(len(found), score)]).astype(np.float32) if is_found else None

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


def _region(person: Sighting, side: sk.Side) -> Region | None:
    """Where to look for that hand. None if it is small or hidden."""
    torso = abs(to_complex(person.points[sk.NECK] - person.points[sk.MID_HIP]))
    wrist, little, index = person.hand_marks[sk.SIDES.index(side)]
    palm = (little + 2 * index) / 3 - wrist
    # The body's model finds about half of a wrist's bend.
    bend = np.angle(palm * np.conj(wrist - to_complex(person.points[side.elbow])))
    knuckles = wrist + palm * np.exp(1j * np.clip(bend, -_MOST_BEND, _MOST_BEND))
    size, up = max(1.8 * abs(knuckles - wrist), _LENGTH * torso), np.exp(1j * np.angle(knuckles - wrist))
    if size < SMALLEST_HAND or person.scores[side.wrist] <= _LIKELY:
        return None
    return Region(knuckles + 0.1 * size * up, _MARGIN * size * up)
