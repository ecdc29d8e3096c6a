"""Following everyone through a clip with BlazePose, without mixing them up."""

from collections import deque
from itertools import combinations

import numpy as np

from ...common.arrays import Array, lerp
from ...common.imaging import size_of
from ...common.streams import Progress, ahead, reported, silent
from ...media.reading import Clip
from .. import skeleton as sk
from ..cast import Cast, portrait
from ..sequence import PoseSequence
from .blazepose import BlazePose, Sighting
from .face import FaceModel
from .finding import PRESENT, find_people, is_convincing, same_body, separation, stature, views
from .hands import HandModel
from .lite import Region
from .tracks import OTHER_CLOTHES, Track, clothes_of, joined

_WORKING_SIDE = 1280
_MOST_PEOPLE = 12
_LOOK_BACK = 12  # frames that are kept, so that a late find can be followed backwards
_PATIENCE = 1.0  # seconds for which a lost person is looked for where they were
_LEAPS = (0.07, 0.14)  # seconds between two looks at people who move quickly, and slowly
_LEAP_TRAVEL = 0.07  # statures that a joint should move in a leap
_JUMP = 0.22  # statures; if one moves that far, the leap is taken back
_SURE = 0.998  # presence; below it the joints tremble, and need every frame to be averaged
_SEARCHES = 4  # a second, for newcomers


class _Tracker:
    def __init__(self, rate: float, hands: bool, every_frame: bool) -> None:
        self.rate, self.every_frame = rate, every_frame
        self.model = BlazePose()
        self.hands = HandModel() if hands else None
        self.faces = FaceModel()
        self.tracks: list[Track] = []
        self.recent: deque[Array] = deque(maxlen=_LOOK_BACK)
        self.looked, self.leap = -1, 1
        self.passed: list[Array] = []  # the frames since the last look

    def see(self, frame: Array, is_last: bool) -> None:
        """The model costs more than all else in a job, so it leaps over frames while everyone moves slowly."""
        self.passed.append(frame)
        if len(self.passed) < self.leap and not is_last:
            return
        frames, self.passed = self.passed, []
        index = self.looked + len(frames)
        found = self._followed(index, frame)
        if len(frames) == 1 or self._speed(index, found) * len(frames) < _JUMP:
            self.recent.extend(frames[:-1])
            for track, person in found.items():
                track.leapt += range(self.looked + 1, index)
                for step, passed in enumerate(frames[:-1], 1):  # lips and lids are quicker than a body
                    joints = lerp(track.latest.points, person.points, step / len(frames))
                    track.face.follow(self.faces, self.looked + step, passed, joints, self.rate)
            self._step(index, frame, found)
        else:
            for index, each in enumerate(frames, self.looked + 1):
                self._step(index, each, self._followed(index, each))

    def _waiting(self, index: int) -> list[Track]:
        return [
            track
            for track in self.tracks
            if track.last_frame == self.looked or index - track.last_frame <= _PATIENCE * self.rate
        ]

    def _speed(self, index: int, found: dict[Track, Sighting]) -> float:
        """Of the quickest joint, in statures a frame; infinite while anyone is coming, going or in doubt."""
        sure = {track for track, person in found.items() if person.presence > _SURE and track.last_frame == self.looked}
        if not sure or not sure.issuperset(self._waiting(index)):
            return np.inf
        return max(track.travel(person) for track, person in found.items()) / (index - self.looked)

    def _followed(self, index: int, frame: Array) -> dict[Track, Sighting]:
        found = {track: self.model.look(frame, track.latest.next_region) for track in self._waiting(index)}
        found = {track: person for track, person in found.items() if self._is_still(track, person, frame)}
        for first, second in combinations(list(found), 2):
            if first in found and second in found and same_body(found[first], found[second]):
                # Both follow one body; it belongs to whoever wears those clothes.
                del found[max(first, second, key=lambda track: self._doubt(track, found[track], frame))]
        return found

    def _step(self, index: int, frame: Array, found: dict[Track, Sighting]) -> None:
        lost = [track for track in self._waiting(index) if track not in found]
        speed = self._speed(index, found) + 1e-9
        leap = min(np.clip(_LEAP_TRAVEL / speed, *np.multiply(_LEAPS, self.rate)), 0.8 * _JUMP / speed, _LOOK_BACK)
        self.leap = 1 if self.every_frame else max(1, int(leap))
        if len(found) < _MOST_PEOPLE:
            for person in find_people(
                self.model, frame, self._views(index, frame, lost, bool(found)), list(found.values())
            ):
                track = self._owner(person, frame, index, taken=list(found))
                found[track], self.leap = person, 1
                self._follow_backwards(track, person, index, [other for other in found if other is not track])
        for track, person in found.items():
            self._record(track, index, frame, person)
            track.latest, track.last_frame = person, index
        self.recent.append(frame)
        self.looked = index

    def _doubt(self, track: Track, person: Sighting, frame: Array) -> float:
        seniority = min(track.frame_count() / self.rate, 2)
        return track.unlikeness(clothes_of(frame, person)) + 50 * (1 - person.presence) - 10 * seniority

    def _is_still(self, track: Track, person: Sighting, frame: Array) -> bool:
        if track.last_frame < self.looked:  # after a loss, anyone may have stepped into that place
            return is_convincing(person) and track.unlikeness(clothes_of(frame, person)) < OTHER_CLOTHES
        return person.presence > PRESENT and bool(person.scores[[sk.L_SHOULDER, sk.R_SHOULDER]].any())

    def _views(self, index: int, frame: Array, lost: list[Track], anyone: bool) -> list[Region]:
        """Where to look for people: everywhere at first, then a little in each frame."""
        whole, *tiles = views(size_of(frame))
        if index == 0:
            return [whole, *tiles]
        around = [Region(track.latest.next_region.centre, -1.2j * abs(track.latest.next_region.up)) for track in lost]
        if not anyone:
            return [whole, tiles[index % len(tiles)], *around]
        period = max(1, round(self.rate / _SEARCHES))
        if (turn := index // period) == self.looked // period:
            return around
        return [*around, whole if turn % 3 == 0 else tiles[turn * 2 // 3 % len(tiles)]]

    def _owner(self, person: Sighting, frame: Array, index: int, taken: list[Track]) -> Track:
        """The missing person that this is, or a new track."""
        clothes = clothes_of(frame, person)

        def doubt(track: Track) -> float:
            just_lost = index - track.last_frame <= max(1, 0.5 * self.rate)
            # Someone who vanishes mid-picture as another appears is one performer across a cut.
            edge = min(track.latest.points[sk.NECK, 0], frame.shape[1] - track.latest.points[sk.NECK, 0])
            alone = len(self.tracks) == 1 and edge > 0.25 * stature(track.latest)
            allowance = 1 + just_lost * (3 * alone + 0.5 * (separation(person, track.latest) < 0.3))
            return track.unlikeness(clothes) / allowance

        best = min((track for track in self.tracks if track not in taken), key=doubt, default=None)
        if best is None or doubt(best) > OTHER_CLOTHES:
            self.tracks.append(best := Track(person, index, clothes, portrait(frame, person.points)))
        return best

    def _follow_backwards(self, track: Track, person: Sighting, index: int, others: list[Track]) -> None:
        for earlier, frame in zip(range(index - 1, -1, -1), reversed(self.recent), strict=False):
            if earlier in track.rows:
                return
            person = self.model.look(frame, person.next_region)
            if not is_convincing(person) or any(same_body(person, other.latest) for other in others):
                return
            self._record(track, earlier, frame, person)

    def _record(self, track: Track, index: int, frame: Array, person: Sighting) -> None:
        track.rows[index] = np.column_stack([person.points, person.scores]).astype(np.float32)
        for side, hand in zip(sk.SIDES, track.hands, strict=True):
            if self.hands:
                hand.follow(self.hands, index, frame, person, side, self.rate)
        track.face.follow(self.faces, index, frame, person.points, self.rate)
        clothes = clothes_of(frame, person)
        blended = track.clothes + (clothes - track.clothes) * max(
            1 / len(track.rows), 0.3 * (index - self.looked) / self.rate
        )
        track.clothes = np.where(np.isnan(blended), np.fmax(track.clothes, clothes), blended)
        if (view := stature(person) * float(person.scores.mean()) ** 2) > 1.1 * track.best_view:
            track.best_view, track.portrait = view, portrait(frame, person.points)


def track_people(clip: Clip, hands: bool = False, progress: Progress = silent, every_frame: bool = False) -> Cast:
    tracker = _Tracker(float(clip.rate), hands, every_frame)
    frames = ahead(clip.frames(_WORKING_SIDE))
    for count, frame in enumerate(reported(frames, "poses", clip.frame_count, progress), 1):
        tracker.see(frame, count == clip.frame_count)
    tracks = joined(tracker.tracks, tracker.rate)
    # A figure that flickers in and out for a moment is the detector's fancy.
    longest = max((track.frame_count() for track in tracks), default=0)
    tracks = [
        track for track in tracks if track.frame_count() >= min(longest / 2, max(0.7 * clip.rate, 0.06 * longest))
    ]
    people = []
    for track in tracks:
        poses = PoseSequence.empty(clip.frame_count, size_of(tracker.recent[-1]), clip.rate)
        track.fill(poses)
        people.append(poses.on_canvas(clip.size).with_centres())
    return Cast.of(clip.name, people, [track.portrait for track in tracks])
