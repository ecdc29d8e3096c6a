"""Which way a body faces, and depth for poses that come without it.

Yaw is 0 towards the camera, π/2 towards the picture's right and π away.
"""

from dataclasses import replace

import numpy as np

from ..common.arrays import Array, length, ramp, to_complex
from . import skeleton as sk
from .cuts import shots
from .sequence import PoseSequence
from .signals import soften


def rightward(body: Array) -> Array:
    """[..., 25, 3] -> complex [...]: the unit vector across the torso, +x for an upright person."""
    return np.asarray(np.exp(1j * np.angle(to_complex(body[..., sk.NECK, :] - body[..., sk.MID_HIP, :]))) * 1j)


def span(body: Array, left: int, right: int) -> Array:
    """The line between twin joints as (across the torso) + i·(depth); its angle is their yaw."""
    between = body[..., left, :] - body[..., right, :]
    return np.asarray((to_complex(between) / rightward(body)).real + 1j * between[..., 2])


def torso_yaw(body: Array) -> Array:
    return np.asarray(np.angle(span(body, sk.L_SHOULDER, sk.R_SHOULDER) + span(body, sk.L_HIP, sk.R_HIP)))


def with_depth(poses: PoseSequence) -> PoseSequence:
    """Estimate depth, if there is none, from foreshortening and from how joints can bend."""
    if poses.has_depth or not poses.present.any():
        return poses
    poses, parts = poses.copy(), shots(poses)
    seen, present = poses.seen, poses.present
    sizes = np.maximum(soften(poses.body_sizes(), 0.3, poses.rate, parts), 1e-6)
    across = np.where(seen[:, sk.MID_HIP], rightward(poses.points), 1)
    flat = to_complex(poses.points[:, sk.BODY]) / (across * sizes)[:, None]  # upright, in torso lengths

    def offset(joint: int, origin: int) -> Array:
        return np.asarray((flat[:, joint] - flat[:, origin]) * (seen[:, joint] & seen[:, origin]))

    # Shoulders narrow as the body turns and change places from behind; the nose, toes and knees say which way.
    width = offset(sk.L_SHOULDER, sk.R_SHOULDER).real
    full_width = np.clip(np.quantile(abs(width[present]), 0.9), 0.55, 0.9)
    cosine = np.clip(soften(width, 0.05, poses.rate, parts) / (0.9 * full_width), -1, 1)
    lead = 3 * offset(sk.NOSE, sk.NECK).real + 0.5 * (seen[:, sk.R_EAR].astype(float) - seen[:, sk.L_EAR])
    for side in sk.SIDES:
        bend = offset(side.knee, side.hip).real + offset(side.knee, side.ankle).real
        lead += 2 * offset(side.toe, side.heel).real + 2 * offset(sk.NOSE, side.ear).real + 0.5 * bend
    sine = np.sqrt(1 - cosine**2) * np.tanh(6 * soften(lead, 0.1, poses.rate, parts))

    depth = np.zeros(flat.shape)
    hinges = {side.elbow: 0.3 for side in sk.SIDES} | {side.ankle: -1.0 for side in sk.SIDES}
    hinges |= {joint: 1.0 for side in sk.SIDES for joint in (side.wrist, side.knee)}
    for joint, parent in sk.PARENTS.items():
        rest = sk.STANDING[joint] - sk.STANDING[parent]
        if joint in hinges:  # a limb that looks short points forward, but for the shin
            shown = abs(offset(joint, parent))
            full = max(float(np.quantile(shown[present], 0.9)), 0.8 * float(length(rest)))
            hidden = np.sqrt(np.maximum(full**2 - shown**2, 0)) * ramp(shown / full, 0.92, 0.7)
            step = -hinges[joint] * hidden * cosine
        else:
            sideways = np.sign(rest[0]) * full_width / 2 if parent == sk.NECK else rest[0]
            step = sideways * sine + rest[2] * cosine
        depth[:, joint] = depth[:, parent] + step
    poses.points[:, sk.BODY, 2] = depth * sizes[:, None] * seen[:, sk.BODY]
    return replace(poses, has_depth=True)
