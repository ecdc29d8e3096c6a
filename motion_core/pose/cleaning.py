"""Making an estimated motion steady: sides repaired, glitches dropped, short gaps filled, jitter removed."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
from scipy.ndimage import median_filter

from ..common.arrays import Array, length, lerp, ramp, runs, to_complex
from . import skeleton as sk
from .cuts import cuts, joint_shift, split_at
from .sequence import PoseSequence
from .signals import fit_smoothly, interpolate, short_gaps, soften

LONGEST_GAP = 0.4  # seconds
_LONGEST_GLITCH = 0.15
_FACE_WINDOW = 0.13  # seconds; all that lips and lids do would pass for a joint's jitter
_SWAP_COST = 2.0  # torso lengths of jump that one second of overruling the estimator must save
_END_ON = (0.15, 0.35)  # torso lengths of a forearm in the picture, between which its direction comes to count
_UPPER = [joint for side in sk.SIDES for joint in (*side.arm, side.eye, side.ear)]
_LOWER = [joint for side in sk.SIDES for joint in side.leg + side.foot]


def clean(poses: PoseSequence, smoothing: float = 1.0, longest_gap: float = LONGEST_GAP) -> PoseSequence:
    """`smoothing` scales the filter windows; 0 turns them off."""
    poses = poses.with_centres()
    for joints in (_UPPER, _LOWER):
        _repair_sides(poses, joints)
    _drop_glitches(poses)
    sizes = poses.body_sizes()
    turns = [_forearm_turns(poses, side) for side in sk.SIDES]
    _carry_hands(poses, -1, turns)  # or they would be bridged and smoothed away from their arms
    for shot in split_at(cuts(poses), len(poses)):
        part, size = poses[shot], sizes[shot][sizes[shot] > 0]  # `part` is a view
        for points in _seen_together(part):
            known = part.scores[:, points[0]] > 0
            gaps = short_gaps(known, round(longest_gap * poses.rate))
            for values in (part.points, part.scores):
                values[np.ix_(gaps, points)] = interpolate(values[:, points], known)[gaps]
            for start, end in runs(known | gaps) if smoothing and len(size) else []:
                paths = part.points[start:end, points].astype(np.float64)
                part.points[start:end, points] = (
                    fit_smoothly(paths, _FACE_WINDOW * smoothing, poses.rate)
                    if points[0] >= sk.FACE.start
                    else _smoothed(paths, float(np.median(size)), smoothing, poses)
                )
    _carry_hands(poses, 1, turns)
    return replace(poses, steady=True).with_centres()


def _seen_together(poses: PoseSequence) -> list[list[int]]:
    """The points that are ever seen, in groups that are seen in the same frames. The face's keep to themselves."""
    groups, seen = defaultdict(list), poses.seen
    for point in np.flatnonzero(seen.any(0)).tolist():
        groups[seen[:, point].tobytes(), point >= sk.FACE.start].append(point)
    return list(groups.values())


def _forearm_turns(poses: PoseSequence, side: sk.Side) -> Array:
    """[T]: the angle by which it has turned in the picture since the first frame."""
    forearm = to_complex(poses.points[:, side.wrist] - poses.points[:, side.elbow])
    is_clear = poses.seen[:, [side.wrist, side.elbow]].all(1) * ramp(
        abs(forearm) / poses.body_sizes().clip(1e-6), *_END_ON
    )
    steps = np.angle(forearm[1:] * forearm[:-1].conj()) * np.minimum(is_clear[1:], is_clear[:-1])
    return np.cumulative_sum(steps, include_initial=True)


def _carry_hands(poses: PoseSequence, sign: int, turns: list[Array]) -> None:
    """Take each hand's points from its forearm's frame into the picture's, or with a `sign` of −1 back."""
    for side, angles in zip(sk.SIDES, turns, strict=True):
        if (seen := poses.seen[:, side.wrist]).any():
            wrist = to_complex(interpolate(poses.points[:, [side.wrist]], seen))
            points, turn = to_complex(poses.points[:, side.hand]), np.exp(1j * angles[:, None])
            points = points * turn + wrist if sign > 0 else (points - wrist) / turn
            poses.points[:, side.hand, 0], poses.points[:, side.hand, 1] = points.real, points.imag


def _smoothed(path: Array, size: float, strength: float, poses: PoseSequence) -> Array:
    """[T, N, 3]. Wide windows where the joint is nearly still, narrow ones where it really moves."""
    if poses.rate > 12 and len(path) > 2:
        median = median_filter(path, (3, 1, 1), mode="nearest")
        spikes = length((path - median)[..., :2]) > 0.2 * size
        path[spikes] = median[spikes]
    whole = [slice(None)]
    result = fit_smoothly(path, 0.17 * strength, poses.rate)
    calm = fit_smoothly(path, 0.6 * strength, poses.rate)
    for calmer, tolerance in ((calm, 0.04), (soften(path, 0.5 * strength, poses.rate, whole), 0.022)):
        strain = soften(length((result - calmer)[..., :2]), 0.1, poses.rate, whole) / (size * strength)
        result = lerp(calmer, result, ramp(strain, tolerance / 4, tolerance)[..., None])
    result[..., 2] = soften(path[..., 2], 0.07 * strength, poses.rate, whole)  # depth is far noisier
    return result


def _repair_sides(poses: PoseSequence, joints: list[int]) -> None:
    """Swap left and right where that makes the cheapest path through time (Viterbi)."""
    frames = np.flatnonzero(poses.present & poses.seen[:, joints].any(1))
    if len(frames) < 3:
        return
    before, after, twins = poses[frames[:-1]], poses[frames[1:]], sk.MIRROR[joints].tolist()
    stay, switch = (joint_shift(before, after, joints, other) / after.body_sizes() for other in (joints, twins))
    # Across an absence or a cut nothing links the two sides' frames.
    linked = (np.diff(frames) <= max(1, LONGEST_GAP * poses.rate)) & (np.minimum(stay, switch) < 0.5)
    extra = np.where(linked, switch - stay, 0)
    kept, swapped, came_from_other = 0.0, 0.1, []
    for cost in extra.tolist():
        came_from_other.append((swapped + cost < kept, kept + cost < swapped))
        kept, swapped = min(kept, swapped + cost), min(swapped, kept + cost) + _SWAP_COST / float(poses.rate)
    states = [swapped + 0.1 < kept]
    for choices in reversed(came_from_other):
        states.append(states[-1] != choices[states[-1]])
    wrong = frames[np.array(states[::-1])]
    order = np.arange(sk.POINTS)
    order[joints] = twins
    if joints is _UPPER:
        order[sk.LEFT_HAND], order[sk.RIGHT_HAND] = order[sk.RIGHT_HAND].copy(), order[sk.LEFT_HAND].copy()
    poses.points[wrong], poses.scores[wrong] = poses.points[wrong][:, order], poses.scores[wrong][:, order]


def _drop_glitches(poses: PoseSequence) -> None:
    """A moment between two jumps is the estimator's error, not a shot."""
    for start, end in pairwise(cuts(poses)):
        if end - start <= _LONGEST_GLITCH * poses.rate:
            poses.scores[start:end] = 0
