"""The people of a clip or picture, numbered from 1, left to right."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.imaging import Box, cover, size_of
from ..errors import MotionError
from . import skeleton as sk
from .drawing import draw_pose
from .sequence import PoseSequence

MOST_PROMINENT = 0
_PORTRAIT = (192, 288)


@dataclass(frozen=True)
class Cast:
    name: str
    people: Sequence[PoseSequence]
    portraits: Sequence[Array]

    @classmethod
    def of(cls, name: str, people: Sequence[PoseSequence], portraits: Sequence[Array] | None = None) -> Cast:
        order = sorted(
            (index for index, person in enumerate(people) if person.present.any()),
            key=lambda index: np.median(people[index].points[people[index].present, sk.NECK, 0]),
        )
        if not order:
            raise MotionError(
                f"{name}: no person was found in any frame; supply the poses from another estimator instead"
            )
        pictures = [portraits[index] if portraits else _skeleton_portrait(people[index]) for index in order]
        return cls(name, [people[index] for index in order], pictures)

    def index(self, number: int) -> int:
        if number == MOST_PROMINENT:
            return int(np.argmax([_prominence(person) for person in self.people]))
        if not 1 <= number <= len(self.people):
            raise MotionError(f"{self.name}: there is no person {number}; the numbers run from 1 to {len(self.people)}")
        return number - 1

    def person(self, number: int = MOST_PROMINENT) -> PoseSequence:
        return self.people[self.index(number)]

    def preview(self, chosen: int = MOST_PROMINENT) -> Array:
        """The portraits side by side with their numbers, the chosen one's on green."""
        tiles = [picture.copy() for picture in self.portraits]
        for index, tile in enumerate(tiles):
            cv2.rectangle(tile, (0, 0), (56, 44), (30, 150, 60) if index == self.index(chosen) else (40, 40, 40), -1)
            cv2.putText(tile, str(index + 1), (6, 34), cv2.FONT_HERSHEY_SIMPLEX, 1.1, (255, 255, 255), 2, cv2.LINE_AA)
        return np.hstack(tiles)


def _prominence(person: PoseSequence) -> float:
    """Large, well seen and near the middle, for long."""
    off_centre = np.minimum(abs(person.points[:, sk.NECK, 0] / person.canvas[0] - 0.5), 1)
    return float((person.body_sizes() * person.scores[:, sk.BODY].mean(1) * (1 - 0.5 * off_centre)).sum())


def portrait(frame: Array, joints: Array) -> Array:
    """A small picture of the person whose joints [N, 2+] these are."""
    own = box = Box.around(joints)
    width, height = box.size
    wider = max(0, (2 * height // 3 - width) // 2)
    box = Box(box.left - wider, box.top, box.right + wider, box.bottom).grown(height // 6).inside(size_of(frame))
    if box.empty:
        return cover(frame, _PORTRAIT).copy()
    crop, marked = frame[box.slices].copy(), own.grown(height // 14).shifted(-box.left, -box.top)
    cv2.rectangle(
        crop, marked[:2], marked[2:], (255, 220, 0), max(1, height // 90)
    )  # neighbours may be in the crop too
    return cover(crop, _PORTRAIT)


def _skeleton_portrait(person: PoseSequence) -> Array:
    best = person[[int(np.argmax(person.scores.sum(1)))]]
    return portrait(draw_pose(best, 0), best.points[0, best.seen[0]])
