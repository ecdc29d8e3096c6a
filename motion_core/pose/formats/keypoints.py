"""POSE_KEYPOINT and OpenPose JSON in all their dialects: the only place that knows other keypoint layouts."""

import json
from dataclasses import replace
from fractions import Fraction
from pathlib import Path
from typing import Any

import numpy as np

from ...common.arrays import Array, Size, length
from ...common.files import files_in, staged, staged_folder
from ...errors import MotionError, blame
from ...media.pictures import check_size
from ...media.reading import DEFAULT_RATE
from .. import skeleton as sk
from ..cast import Cast
from ..sequence import SEEN, PoseSequence
from .linking import link_people

Keypoints = list[dict[str, Any]]
FORMAT_VERSION = 2
_OURS = "motionformer"  # the key, in a frame and in a person, for what the format lacks
_ALL = np.arange(sk.POINTS)
_EXTRAS = {
    "hand_left_keypoints": _ALL[sk.LEFT_HAND],
    "hand_right_keypoints": _ALL[sk.RIGHT_HAND],
    "face_keypoints": _ALL[sk.FACE],
}
_COMFY_PARTS = {
    "pose_keypoints": np.array(sk.COCO_18),
    "foot_keypoints": _ALL[sk.L_BIG_TOE : sk.BODY_POINTS],
    **_EXTRAS,
}
_OPENPOSE_PARTS = {"pose_keypoints": _ALL[sk.BODY], **_EXTRAS}
_COCO_17 = np.array([0, 16, 15, 18, 17, 5, 2, 6, 3, 7, 4, 12, 9, 13, 10, 14, 11])
_BODY_LAYOUTS = {len(layout): layout for layout in (np.array(sk.COCO_18), _ALL[sk.BODY], _COCO_17)}
_MALFORMED = (ValueError, TypeError, KeyError, AttributeError, ZeroDivisionError, OverflowError, RecursionError)


def to_keypoints(poses: PoseSequence, openpose: bool = False) -> Keypoints:
    """POSE_KEYPOINT frames, or OpenPose's own: BODY_25 with true scores."""
    poses = poses.with_centres()
    about = {"version": FORMAT_VERSION, "frame_rate": str(poses.rate), "steady": poses.steady}
    frames = []
    for points, scores in zip(poses.points, poses.scores, strict=True):
        triples = np.column_stack([points[:, :2], scores if openpose else scores > 0])
        person: dict[str, Any] = {
            f"{key}_2d": triples[indices].ravel().tolist() if scores[indices].any() else [0.0] * (3 * len(indices))
            for key, indices in (_OPENPOSE_PARTS if openpose else _COMFY_PARTS).items()
        }
        person[_OURS] = {"scores": np.trim_zeros(scores, "b").tolist()}
        if poses.has_depth:
            person[_OURS]["depth"] = points[: sk.HANDS.stop if scores[sk.HANDS].any() else sk.BODY_POINTS, 2].tolist()
        frame = {
            "people": [person] if scores.any() else [],
            "canvas_width": poses.canvas[0],
            "canvas_height": poses.canvas[1],
        }
        frames.append(({"version": 1.3} if openpose else {}) | frame | {_OURS: about})
    return frames


def from_keypoints(data: Any, name: str, rate: Fraction = DEFAULT_RATE, canvas: Size | None = None) -> Cast:
    """Everyone in a list of frames, or in one bare frame. `rate` and `canvas` serve where the data has none."""
    with blame(name):
        try:
            people = _read_frames(data if isinstance(data, list) else [data], rate, canvas)
        except _MALFORMED as error:
            raise MotionError(f"the pose data is malformed ({error})") from error
    return Cast.of(name, people)


def _read_frames(frames: list[Any], rate: Fraction, canvas: Size | None) -> list[PoseSequence]:
    if any(isinstance(frame, dict) and frame.get("animals") and not frame.get("people") for frame in frames):
        raise MotionError("this is an animal pose, not a human skeleton")
    if not frames or not all(isinstance(frame, dict) and "people" in frame for frame in frames):
        raise MotionError("this is not POSE_KEYPOINT or OpenPose data: every frame needs a 'people' list")
    about = frames[0].get(_OURS, {})
    if about.get("version", FORMAT_VERSION) > FORMAT_VERSION:
        raise MotionError("these poses were saved by a newer release; update the pack")
    rate = Fraction(about.get("frame_rate", rate))
    if not 0 < rate <= 1000:
        raise MotionError(f"a rate of {rate} frames a second is not possible")
    canvas = next(filter(None, map(_canvas, frames)), canvas)
    rows = [
        [_read_person(person, _canvas(frame) or canvas or (512, 512)) for person in frame["people"] or []]
        for frame in frames
    ]
    if canvas is None:
        extent = np.max([row[:, :2].max(0) for frame in rows for row in frame] or [np.ones(2)], 0)
        canvas = (int(1.1 * extent[0]) + 1, int(1.1 * extent[1]) + 1)
    check_size(canvas)
    has_depth = all("depth" in person.get(_OURS, {}) for frame in frames for person in frame["people"] or [])
    people = []
    for track in link_people(rows, float(rate)):
        poses = replace(PoseSequence.empty(len(frames), canvas, rate, has_depth), steady=bool(about.get("steady")))
        for index, row in track.items():
            poses.points[index], poses.scores[index] = row[:, :3], row[:, 3]
        people.append(poses.with_centres())
    return people


def _canvas(frame: dict[str, Any]) -> Size | None:
    width, height = (int(frame.get(f"canvas_{side}") or frame.get(side) or 0) for side in ("width", "height"))
    return (width, height) if min(width, height) > 0 else None


def _read_person(person: dict[str, Any], canvas: Size) -> Array:
    """[137, (x, y, z, score)]"""
    row = np.zeros((sk.POINTS, 4), np.float32)
    for key, indices in _COMFY_PARTS.items():
        values = person.get(f"{key}_2d", person.get(key))
        if values is None or not len(values):
            continue
        triples = np.array(values, np.float32).reshape(-1, 3)
        if key == "pose_keypoints":
            indices = _BODY_LAYOUTS.get(len(triples), indices)
        elif key == "face_keypoints" and len(triples) == 68:  # without the pupils
            indices = indices[:68]
        if len(triples) != len(indices):
            raise MotionError(f"{key} has {len(triples)} points, not {len(indices)}: this is another skeleton")
        xy, scores = triples[:, :2], triples[:, 2]
        valid = np.isfinite(triples).all(1) & (scores >= SEEN)
        if _OURS not in person:  # our own points may lie anywhere, off the canvas too
            valid &= ~(xy <= 0).all(1)
            if valid.any() and np.median(abs(xy[valid]).max(1)) <= 2:
                xy = xy * canvas
        row[indices[valid], :2], row[indices[valid], 3] = xy[valid], np.minimum(scores[valid], 1)
    ours = person.get(_OURS)
    if ours is None:
        _give_hands_to_nearest_wrists(row)
        return row
    scores = np.array(ours["scores"], np.float32)
    row[: len(scores), 3] = np.where((row[: len(scores), 3] > 0) & (scores > 0), scores, row[: len(scores), 3])
    depths = np.nan_to_num(np.array(ours.get("depth", []), np.float32))
    row[: len(depths), 2] = depths
    return row


def _give_hands_to_nearest_wrists(row: Array) -> None:
    hands, wrists = row[[sk.LEFT_HAND.start, sk.RIGHT_HAND.start]], row[[sk.L_WRIST, sk.R_WRIST]]
    known = (hands[:, None, 3] > 0) & (wrists[None, :, 3] > 0)
    distances = length(hands[:, None, :2] - wrists[None, :, :2])
    straight, crossed = known & np.eye(2, dtype=bool), known & ~np.eye(2, dtype=bool)
    if straight.any() and crossed.any() and distances[crossed].mean() < distances[straight].mean():
        row[sk.LEFT_HAND], row[sk.RIGHT_HAND] = row[sk.RIGHT_HAND].copy(), row[sk.LEFT_HAND].copy()


def read_pose_file(path: Path, rate: Fraction = DEFAULT_RATE, canvas: Size | None = None) -> Cast:
    """A JSON file, or a folder of them in natural order, among which other JSON files are passed over."""
    if not path.is_dir():
        return from_keypoints(_read_json(path), str(path), rate, canvas)
    documents = [_read_json(file) for file in files_in(path, {".json"})]
    frames = [frame for document in documents for frame in (document if isinstance(document, list) else [document])]
    poses = [frame for frame in frames if isinstance(frame, dict) and frame.keys() & {"people", "animals"}]
    return from_keypoints(poses, str(path), rate, canvas)


def _read_json(path: Path) -> Any:
    with blame(path):
        try:
            return json.loads(path.read_bytes())
        except (ValueError, RecursionError) as error:
            raise MotionError(f"this is not valid JSON ({error})") from error


def write_pose_file(poses: PoseSequence, path: Path) -> None:
    """One POSE_KEYPOINT list, made a few frames at a time so that a long clip needs no more memory."""
    with staged(path) as draft, draft.open("w") as file:
        for start in range(0, len(poses), 256):
            frames = json.dumps(to_keypoints(poses[start : start + 256]), separators=(",", ":"))
            file.write(("," if start else "[") + frames[1:-1])
        file.write("]")


def write_openpose_folder(poses: PoseSequence, folder: Path) -> None:
    """One file a frame, as OpenPose writes them."""
    with staged_folder(folder, r"\d{12}_keypoints\.json", _OURS.encode()) as draft:
        for index in range(len(poses)):
            (draft / f"{index:012}_keypoints.json").write_text(
                json.dumps(to_keypoints(poses[[index]], openpose=True)[0])
            )
