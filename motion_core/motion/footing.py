"""Keeping a resting foot in its place, though the driver's camera sways and its keypoints drift.

Lengths are in torso lengths, and times in seconds.
"""

import numpy as np
from scipy import sparse
from scipy.ndimage import grey_opening
from scipy.sparse.linalg import spsolve

from ..common.arrays import Array, length, lerp, ramp
from ..pose import skeleton as sk
from ..pose.cuts import shots
from ..pose.proportions import bones, scale_against
from ..pose.sequence import PoseSequence
from ..pose.signals import soften

_ANKLES, _TOES = [sk.L_ANKLE, sk.R_ANKLE], [sk.L_BIG_TOE, sk.R_BIG_TOE]
_RESTING = (2.0, 1.1)  # speeds, between which a foot comes to be carried by the camera alone
_STEPPING = (0.45, 0.15)  # the same against the slower foot
_UNDER_HIPS = (0.3, 0.6)  # heights, between which a foot comes to be able to carry the body
_SHORTEST_REST = 0.25  # the top of a jump is shorter
_FIRMNESS = 3000  # of a resting foot, against that of a step's length
_STANCE_TIME, _PLACE_TIME = 0.15, 2.0  # in which moving feet return to the driver's stance, and to its place
_FURTHEST = 1.0  # from that place; a longer glide is meant
_ZOOM_TIME, _MOST_ZOOM = 1.8, 0.08  # a quicker change of size is the camera's; in log size


def steady_size(body: Array, poses: PoseSequence) -> Array:
    """The `completed` body [T, 25, 3], scaled about its feet to take out a camera's quick approach and retreat."""
    sizes = np.log(scale_against(poses, body, length(bones(sk.STANDING))))
    zoom = (soften(sizes, _ZOOM_TIME, poses.rate, shots(poses)) - sizes).clip(-_MOST_ZOOM, _MOST_ZOOM)
    for shot in shots(poses):  # at its ends, a steady approach would look like a swerve
        seconds = np.arange(len(zoom[shot])) / float(poses.rate)
        zoom[shot] *= ramp(np.minimum(seconds, seconds[::-1]), 0, _ZOOM_TIME)
    return lerp(body[:, _ANKLES].mean(1, keepdims=True), body, np.exp(zoom)[:, None, None])


def planted_ankles(body: Array, poses: PoseSequence) -> Array:
    """[T, 2, 3] for a `completed` body. What a resting foot loses of its drift is made up in its steps."""
    ankles, torso = body[:, _ANKLES], float(np.median(poses.body_sizes()[poses.present]))
    is_seen = poses.seen[:, _ANKLES] & poses.present[:, None]
    for shot in shots(poses):
        if len(ankles[shot]) > 2:
            drifts, rests = _rests(body[shot, :, :2] / torso, float(poses.rate))
            shifts = _shifts(drifts, rests * is_seen[shot][1:] * is_seen[shot][:-1], float(poses.rate))
            ankles[shot, :, :2] += torso * shifts.clip(-_FURTHEST, _FURTHEST)
    return ankles


def _rests(points: Array, rate: float) -> tuple[Array, Array]:
    """Each foot's way from frame to frame [T − 1, 2, 2], and how surely it rests meanwhile [T − 1, 2]."""
    steps, window = np.diff(points, axis=0), (max(1, round(_SHORTEST_REST * rate)), 1)
    all_speeds = length(steps) * rate
    # A heel rises and turns about toes that stay.
    on_toes = ramp(all_speeds[:, _ANKLES] - all_speeds[:, _TOES], 0.1, 0.4)
    drifts = lerp(steps[:, _ANKLES], steps[:, _TOES], on_toes[..., None])
    speeds = length(drifts) * rate
    rests = ramp(speeds, *_RESTING) * ramp(speeds - speeds.min(1, keepdims=True), *_STEPPING)
    rests *= ramp(points[1:, _ANKLES, 1] - points[1:, [sk.MID_HIP], 1], *_UNDER_HIPS)
    # A camera moves everything. Someone whose hips or hands stay is sitting or hanging.
    others = np.column_stack([all_speeds[:, sk.MID_HIP], all_speeds[:, [sk.L_WRIST, sk.R_WRIST]].max(1)])
    is_carried = ramp(others.min(1, keepdims=True) - 0.5 * speeds, -0.06, -0.02)
    rests *= 1 - grey_opening(1 - is_carried, window)
    return drifts, grey_opening(rests, window)


def _shifts(drifts: Array, rests: Array, rate: float) -> Array:
    """[T, 2, 2] for each foot, by least squares."""
    frames, firmness = len(drifts) + 1, _FIRMNESS * rests.ravel() ** 4
    change = sparse.eye_array(2 * frames - 2, 2 * frames, k=2) - sparse.eye_array(2 * frames - 2, 2 * frames)
    stance = sparse.kron(sparse.eye_array(frames), [[1, -1], [-1, 1]]) / (_STANCE_TIME * rate) ** 2
    place = sparse.eye_array(2 * frames) / (_PLACE_TIME * rate) ** 2
    system = change.T @ sparse.diags_array(1 + firmness) @ change + stance + place
    wanted = change.T @ (-firmness[:, None] * drifts.reshape(-1, 2))
    return np.asarray(spsolve(system.tocsc(), wanted)).reshape(frames, 2, 2)
