"""Joining the unnamed people of a pose file's frames into tracks."""

import numpy as np
from scipy.optimize import linear_sum_assignment

from ...common.arrays import Array, length
from .. import skeleton as sk

_MOST_TRACKS = 64
_FAR = 1e6


def link_people(frames: list[list[Array]], rate: float) -> list[dict[int, Array]]:
    """People as [137, (x, y, z, score)] per frame -> per person, their rows by frame number."""
    frames = [[row for row in rows if row[:, 3].any()] for rows in frames]
    if max(map(len, frames)) <= 1:
        return [{index: rows[0] for index, rows in enumerate(frames) if rows}]
    tracks: list[dict[int, Array]] = []
    for index, rows in enumerate(frames):
        costs = np.array([[_cost(track, row, index, rate) for track in tracks] for row in rows]).reshape(
            len(rows), len(tracks)
        )
        matched = {
            row: track for row, track in zip(*linear_sum_assignment(costs), strict=True) if costs[row, track] < _FAR
        }
        for number, row in enumerate(rows):
            if number in matched:
                tracks[matched[number]][index] = row
            elif len(tracks) < _MOST_TRACKS:
                tracks.append({index: row})
    return tracks


def _cost(track: dict[int, Array], row: Array, index: int, rate: float) -> float:
    """How far `row` is from where the track was heading, in body sizes."""
    recent = reversed(track)
    last = next(recent)
    earlier = next(recent, last)
    latest, body = track[last][sk.BODY], row[sk.BODY]
    both = (latest[:, 3] > 0) & (body[:, 3] > 0)
    if not both.any():
        return _FAR
    moved = (latest - track[earlier][sk.BODY])[(latest[:, 3] > 0) & (track[earlier][sk.BODY, 3] > 0), :2]
    velocity = np.median(moved, 0) / max(last - earlier, 1) if len(moved) else 0
    expected = latest[both, :2] + velocity * min(index - last, 0.3 * rate)
    size = max(float(length(np.ptp(latest[latest[:, 3] > 0, :2], axis=0))), 1e-6)
    distance, seconds = float(length(body[both, :2] - expected).mean()) / size, (index - last) / rate
    return distance + 0.1 * min(seconds, 1) if distance < 0.4 + seconds else _FAR
