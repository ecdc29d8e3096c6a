"""The depth [T, 25] to add to keypoints so that arms pass the trunk, the head and each other, and not through them."""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from ..body.armature import Armature
from ..common.arrays import Array, length, lerp, ramp, runs, unit
from ..common.rotations import apply, blend, dot, inverse
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.proportions import head_centre
from ..pose.sequence import PoseSequence
from ..pose.signals import cheapest_path, soften
from .orientation import HAND_DEPTH, trunk_frames

# In the template's units.
_LIMB_RADIUS, _HEAD_RADIUS = 0.08, 0.24
_CLEAR_DEPTH = 0.24  # of a wrist from the hips, at which it tells the side of its elbow
_ON_FOREARM, _ON_HAND = np.linspace(0.4, 1, 4), np.linspace(0.12, 0.36, 3)  # shares of it, and distances past it
_LEVERAGE = np.append(_ON_FOREARM, np.ones_like(_ON_HAND))  # how far each of those places moves with the wrist
_SURE_LEAD, _FURTHEST = 0.3, 0.9  # in depth: which leaves no doubt of an arm's side, and by which it may be moved
_THROUGH = 0.6  # seconds on the wrong side that are as bad as passing through the trunk


class _Crossing(NamedTuple):
    """Where the line of sight through a point on an arm is within the trunk: at `middle` ± `half` [T] from it."""

    middle: Array
    half: Array
    forward: Array  # the bias towards the camera's side, in halves

    def lead(self, backward: Array | float = 0) -> Array:
        """How far the point seems to be before the trunk's middle. `backward` is a further bias."""
        is_inside = abs(self.middle) < self.half
        return np.asarray((self.half > 0) * (self.middle + is_inside * self.half * (self.forward - backward)))

    def way_out(self, way: Array) -> Array:
        """The step in depth that takes it before the trunk, where `way` is −1, or behind it."""
        return np.asarray((self.half > 0) * way * (way * self.middle + self.half).clip(0, _FURTHEST))


def clear_of_trunk(body: Array, scales: Array, poses: PoseSequence, armature: Armature) -> Array:
    """Elbows and hands go before or behind it."""
    pelvis, chest = trunk_frames(body)
    to_bind, shifts = inverse(blend(pelvis, chest, 0.5)), np.zeros(body.shape[:2])
    sight = to_bind[:, :, 2]

    def crossing(points: Array, radius: float, sign: int) -> _Crossing:
        local = apply(to_bind, points - body[:, sk.MID_HIP]) / scales[:, None] + armature.markers[sk.MID_HIP]
        levels, *sizes = armature.girths.T
        half_width, front, back = (np.interp(local[:, 1], levels, each, 0, 0) for each in sizes)
        radii = np.stack([half_width, (back - front) / 2], 1) + radius
        # In units of the trunk's ellipse, the line of sight crosses the unit circle.
        place = np.stack([local[:, 0], local[:, 2] - (front + back) / 2], 1) / radii
        step = sight[:, [0, 2]] / radii
        speed = np.maximum(dot(step, step), 1e-3)
        middle = -dot(place, step) / speed
        half = np.sqrt(np.maximum(middle**2 + (1 - dot(place, place)) / speed, 0)) * (half_width > 0)
        # In doubt, an arm is on the side that the person faces, and on that of its own shoulder.
        return _Crossing(middle, half, 0.6 * sight[:, 2] - 1.3 * sign * sight[:, 0])

    radius = np.clip(armature.cuff_radius, _LIMB_RADIUS, 1.5 * _LIMB_RADIUS)
    for side, sign in zip(sk.SIDES, (1, -1), strict=True):
        places = scales[:, None, None] * _along_arm(body, scales, poses, side)
        crossings = [crossing(place, radius, sign) for place in places.swapaxes(0, 1)[1:]]
        way = _lasting_way(crossings, poses)
        shifts[:, side.wrist] = scales * _largest([each.way_out(way) for each in crossings])
        # An elbow beside the trunk comes forward too, if its forearm would cut the corner.
        elbow, wrist = body[:, side.elbow], body[:, side.wrist] + np.outer(shifts[:, side.wrist], (0, 0, 1))
        likely = np.tanh((wrist - body[:, sk.MID_HIP])[:, 2] / (_CLEAR_DEPTH * scales))  # on its hand's side
        steps = []
        for share in (0, 0.2, 0.4):
            own = crossing(lerp(elbow, wrist, share), (0.5 + share) * radius, sign)
            steps.append(own.way_out(-np.sign(own.lead(4 * share * likely))) / (1 - share))
        shifts[:, side.elbow] = scales * _largest(steps)
    return shifts


def _lasting_way(crossings: list[_Crossing], poses: PoseSequence) -> Array:
    """[T]: −1 before the trunk and 1 behind it. To change, an arm must go round it, and not through."""
    leads = np.mean([each.lead().clip(-_SURE_LEAD, _SURE_LEAD) for each in crossings], 0)
    switches = _THROUGH * float(poses.rate) * np.mean([each.half for each in crossings], 0)
    switches[[shot.start for shot in shots(poses)]] = 0
    return np.asarray(2 * cheapest_path(np.column_stack([-leads, leads]), switches) - 1)


def _largest(shifts: list[Array]) -> Array:
    """[T], with its sign."""
    return np.choose(np.abs(shifts).argmax(0), shifts)


def clear_of_head(body: Array, scales: Array, poses: PoseSequence) -> Array:
    """In doubt a hand is before the face, or on the side of its own shoulder."""
    centre, shifts = lerp(head_centre(body), body[:, sk.NOSE], 0.3) / scales[:, None], np.zeros(body.shape[:2])
    forward = unit(body[:, sk.NOSE] - head_centre(body))
    for side in sk.SIDES:
        offsets = _along_arm(body, scales, poses, side)[:, -len(_ON_HAND) - 1 :] - centre[:, None]
        halves = np.sqrt(((_HEAD_RADIUS + _LIMB_RADIUS) ** 2 - length(offsets[..., :2]) ** 2).clip(0))
        likely = unit(body[:, side.shoulder] - body[:, sk.NECK])[:, 2] + forward[:, 2]
        way = np.sign(offsets[..., 2].mean(1) + _HEAD_RADIUS * likely)[:, None]
        collides = ramp(length(offsets).min(1), _HEAD_RADIUS + 2 * _LIMB_RADIUS, _HEAD_RADIUS + _LIMB_RADIUS)
        needed = ((halves - way * offsets[..., 2]) * ramp(halves, 0, _LIMB_RADIUS)).max(1).clip(0)
        shifts[:, side.wrist] = way[:, 0] * collides * needed * scales
    return shifts


def over_forearms(body: Array, scales: Array, poses: PoseSequence, cuff_radius: float = 0) -> Array:
    """One forearm and its hand go before the other."""
    left, right = (_along_arm(body, scales, poses, side) for side in sk.SIDES)
    steps = left[:, :, None] - right[:, None]  # [T, N, N, 3]
    radius = (_LIMB_RADIUS + max(cuff_radius, _LIMB_RADIUS)) / 2
    collides = ramp(length(steps).min((1, 2)), 3 * radius, 2.2 * radius)
    overlaps = ramp(length(steps[..., :2]), 2.6 * radius, 1.9 * radius)
    forward = [
        (overlaps * (sign * steps[..., 2] + 2.6 * radius) / each).max((1, 2)).clip(0, 0.7)
        for sign, each in ((1, _LEVERAGE[:, None]), (-1, _LEVERAGE))
    ]
    # The one that has less far to go does, for as long as they touch.
    is_left, window = np.zeros(len(body), bool), 2 * round(0.1 * poses.rate) + 1
    further_on_left = collides * (forward[0] - forward[1])
    for start, end in runs(maximum_filter1d(collides, window) > 0):
        is_left[start:end] = further_on_left[start:end].sum() <= 0
    shifts = np.zeros(body.shape[:2])
    for side, own, goes in zip(sk.SIDES, forward, (is_left, ~is_left), strict=True):
        shifts[:, side.wrist] = -collides * goes * own * scales
    # A hand crosses the other arm within a few frames, which smoothing alone would wipe out.
    return soften(minimum_filter1d(shifts, window, 0), 0.05, poses.rate, shots(poses))


def _along_arm(body: Array, scales: Array, poses: PoseSequence, side: sk.Side) -> Array:
    """[T, N, 3]: places on a forearm and its hand, in the template's units."""
    elbow, wrist = (body[:, None, joint] / scales[:, None, None] for joint in (side.elbow, side.wrist))
    ends = [side.hand.start, side.hand.start + sk.MIDDLE_KNUCKLE]
    is_found = poses.seen[:, ends].all(1)[:, None, None]
    hand = unit(np.where(is_found, np.diff(poses.points[:, ends], axis=1), (wrist - elbow) * (1, 1, HAND_DEPTH)))
    return np.concatenate([lerp(elbow, wrist, _ON_FOREARM[:, None]), wrist + hand * _ON_HAND[:, None]], 1)
