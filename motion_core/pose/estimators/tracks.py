"""What is known of one person while a clip is tracked, and joining the tracks that turn out to be one person."""

from dataclasses import dataclass, field

import cv2
import numpy as np
from scipy.interpolate import Akima1DInterpolator
from scipy.spatial import KDTree

from ...common.arrays import Array, length
from .. import skeleton as sk
from ..sequence import PoseSequence
from .blazepose import Sighting
from .face import FaceTrack
from .finding import stature
from .hands import HandTrack

OTHER_CLOTHES = 30.0  # distance in 8-bit Lab at which two sightings are not the same person
_CLOTHES_BONES = np.array(
    [
        (sk.NECK, sk.MID_HIP),
        *(bone for s in sk.SIDES for bone in ((s.shoulder, s.hip), s.arm[:2], s.leg[:2], s.leg[1:])),
    ]
)


def clothes_of(frame: Array, person: Sighting) -> Array:
    """[bones, 3]: the Lab colour along the torso and limbs; NaN where a bone is not seen."""
    starts, ends = person.points[_CLOTHES_BONES.T, :2]
    samples = np.linspace(starts, ends, 12, axis=1)[:, 2:-2].astype(np.float32)
    colours = cv2.remap(frame, samples[..., 0], samples[..., 1], cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE)
    medians = np.median(cv2.cvtColor(colours, cv2.COLOR_RGB2LAB), 1) * [0.6, 1.5, 1.5]  # light changes more than hue
    return np.where(person.scores[_CLOTHES_BONES].min(1, keepdims=True) > 0.5, medians, np.nan)


@dataclass(eq=False)
class Track:
    latest: Sighting
    last_frame: int
    clothes: Array
    portrait: Array
    best_view: float = 0.0
    rows: dict[int, Array] = field(default_factory=dict)  # frame -> [25, (x, y, z, score)]
    hands: list[HandTrack] = field(default_factory=lambda: [HandTrack(), HandTrack()])
    face: FaceTrack = field(default_factory=FaceTrack)
    leapt: list[int] = field(default_factory=list)  # frames between two rows, in which the person was not looked at

    def frames(self) -> set[int]:
        return {*self.rows, *self.leapt}

    def frame_count(self) -> int:
        return len(self.rows) + len(self.leapt)

    def travel(self, person: Sighting) -> float:
        """In statures: the quickest joint's way since the latest sighting, or thrice the body's, as at a cut."""
        moved = length(person.points[:, :2] - self.latest.points[:, :2])
        seen = np.minimum(person.scores, self.latest.scores) > 0.6
        return float(max(moved[seen].max(initial=0), 3 * np.median(moved[sk.LIMB_JOINTS]))) / stature(person)

    def fill(self, poses: PoseSequence) -> None:
        looked = sorted(self.rows)
        frames, rows = looked, np.array([self.rows[frame] for frame in looked])
        if self.leapt:  # Akima's curve is local, so a cut does not ring
            frames, rows = looked + self.leapt, np.concatenate([rows, Akima1DInterpolator(looked, rows)(self.leapt)])
        poses.points[frames, sk.BODY], poses.scores[frames, sk.BODY] = rows[..., :3], rows[..., 3].clip(0, 1)
        for side, hand in zip(sk.SIDES, self.hands, strict=True):
            for frame, row in hand.rows.items():
                poses.points[frame, side.hand], poses.scores[frame, side.hand] = row[:, :3], row[:, 3]
        for frame, row in self.face.rows.items():
            found = slice(sk.FACE.start, sk.FACE.start + len(row))
            poses.points[frame, found, :2], poses.scores[frame, found] = row, 1

    def unlikeness(self, clothes: Array) -> float:
        distances = length(clothes - self.clothes)
        return float(np.nanmean(distances)) if np.isfinite(distances).any() else OTHER_CLOTHES / 2


def joined(tracks: list[Track], rate: float) -> list[Track]:
    """In a deep bend a body can be read in two ways, and the second reading may outlive the first."""
    people: list[Track] = []
    for track in sorted(tracks, key=Track.frame_count, reverse=True):
        if (person := next((each for each in people if _hands_over(each, track, rate)), None)) is None:
            people.append(track)
            continue
        own = person.frames()
        person.rows |= {frame: row for frame, row in track.rows.items() if frame not in own}
        for hand, other in zip(person.hands, track.hands, strict=True):
            hand.rows |= {frame: row for frame, row in other.rows.items() if frame not in own}
        person.face.rows |= {frame: row for frame, row in track.face.rows.items() if frame not in own}
        person.leapt += [frame for frame in track.leapt if frame not in own]
    return people


def _hands_over(long: Track, short: Track, rate: float) -> bool:
    """Whether they are seen together only briefly, meet in one place, and wear the same."""
    together = long.frames() & short.frames()
    if len(together) > 0.5 * short.frame_count() or long.unlikeness(short.clothes) > OTHER_CLOTHES:
        return False
    first, second = (np.array(sorted(track.rows)) for track in (long, short))
    gaps, nearest = KDTree(first[:, None]).query(second[:, None])
    if gaps.min() > rate / 2:
        return False
    closest = gaps == gaps.min()
    middles = (
        np.array([track.rows[frame][sk.BODY, :2].mean(0) for frame in frames[closest]])
        for track, frames in ((long, first[nearest]), (short, second))
    )
    return bool(np.median(length(np.subtract(*middles))) < 0.2 * max(stature(long.latest), stature(short.latest)))
