"""A body's own measures, and a complete skeleton where joints are missing."""

import numpy as np
from scipy.ndimage import grey_closing, grey_opening

from ..common.arrays import Array, length
from . import skeleton as sk
from .cuts import shots
from .facing import span, with_depth
from .sequence import PoseSequence
from .signals import interpolate, soften

_PARENT = np.array([sk.PARENTS.get(joint, joint) for joint in range(sk.BODY_POINTS)])
_LONG_BONES = [sk.MID_HIP, *(joint for side in sk.SIDES for joint in side.arm[1:] + side.leg[1:])]
_CROUCH = 4.0  # seconds
_DEPTH_GAIN = 2.5  # an estimator shows only part of the depth that a crouch adds


def bones(body: Array) -> Array:
    """[..., 25, 3]: each joint's offset from its parent."""
    return np.asarray(body - body[..., _PARENT, :])


def from_bones(offsets: Array, neck: Array) -> Array:
    body = np.zeros_like(offsets)
    body[..., sk.NECK, :] = neck
    for joint, parent in sk.PARENTS.items():
        body[..., joint, :] = body[..., parent, :] + offsets[..., joint, :]
    return body


def true_length(vectors: Array) -> Array:
    """[..., 3] -> [...]. Estimated depth counts only once it is too large to be noise."""
    flat = length(vectors[..., :2])
    return np.asarray(np.hypot(flat, np.maximum(abs(vectors[..., 2]) - 0.45 * flat, 0)))


def head_centre(body: Array) -> Array:
    return np.asarray(body[..., [sk.L_EAR, sk.R_EAR], :].mean(-2))


def seen_bones(poses: PoseSequence) -> Array:
    """[T, 25]"""
    seen = poses.seen[:, sk.BODY]
    return np.asarray(seen & seen[:, _PARENT] & poses.present[:, None])


def completed(poses: PoseSequence, rest: Array = sk.STANDING) -> Array:
    """[T, 25, 3] with depth. A missing bone bridges its gap, and one never seen hangs as in `rest` [25, 3]."""
    poses = with_depth(poses)
    present, known = poses.present, seen_bones(poses)
    sizes = interpolate(soften(poses.body_sizes(), 0.3, poses.rate, shots(poses))[:, None], present)
    rest_size = PoseSequence.of_body(rest[None], poses.canvas, poses.rate).body_sizes()[0]
    body, seen = poses.points[:, sk.BODY].astype(np.float64), poses.seen & present[:, None]
    body[:, sk.NECK] = interpolate(body[:, sk.NECK], present)
    offsets = bones(body) / sizes[:, None]
    # Joints that OpenPose loses on the far side of a turned body lie where the turn puts them.
    yaw = np.angle(
        span(np.where(seen[:, sk.BODY, None], body, body[:, [sk.NECK]] + [0, 1, 0]), sk.L_SHOULDER, sk.R_SHOULDER)
    )
    turn = np.exp(1j * (yaw - np.angle(span(rest, sk.L_SHOULDER, sk.R_SHOULDER))))
    for joint, parent in sk.PARENTS.items():
        x, y, z = bones(rest)[joint] / rest_size
        turned = (x + 1j * z) * turn
        guess = np.stack([turned.real, np.full(len(body), y), turned.imag], -1)
        if known[:, joint].any() and joint not in sk.HEAD:
            guess = interpolate(offsets[:, joint], known[:, joint])
        missing = ~seen[:, joint]
        body[missing, joint] = (body[:, parent] + guess * sizes)[missing]
    return body


def scale_against(poses: PoseSequence, body: Array, lengths: Array) -> Array:
    """[T]: how much larger the `completed` body is than one with bone `lengths` [25], steady within a shot."""
    parts, offsets = shots(poses), bones(body)[:, _LONG_BONES]

    def scale(measured: Array) -> Array:
        ordered = np.sort(measured / np.maximum(lengths[_LONG_BONES], 1e-6), 1)
        return soften(ordered[:, 4:7].mean(1), 0.4, poses.rate, parts)  # the short half may be foreshortened

    # A crouch foreshortens nearly all of them. So a dip is bridged, as far as the estimated depth explains it.
    scales, window = scale(true_length(offsets)), max(1, round(_CROUCH * poses.rate))
    hidden = scale(length(offsets)) / np.maximum(scales, 1e-6)
    for part in parts:
        deeper = hidden[part] / np.maximum(grey_opening(hidden[part], window), 1e-6)
        scales[part] = np.minimum(grey_closing(scales[part], window), scales[part] * deeper**_DEPTH_GAIN)
    return scales


def still(poses: PoseSequence) -> PoseSequence:
    """The first frame that holds a person, with depth."""
    pose = with_depth(poses[[int(np.argmax(poses.present))]])
    body, legs = pose.points[0], [joint for side in sk.SIDES for joint in side.leg[1:]]
    # An estimator explains a stubby character's legs by depth, but no standing person has all four bones that short.
    shares = length(bones(body[sk.BODY])[legs, :2]) / length(bones(sk.STANDING)[legs]) / pose.body_sizes()[0]
    if pose.seen[0, legs].all() and shares.max() < 0.6:
        for side in sk.SIDES:
            body[side.foot, 2] += body[side.hip, 2] - body[side.ankle, 2]
            body[side.leg, 2] = body[side.hip, 2]
    return pose
