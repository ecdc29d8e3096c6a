"""Where every bone of the rig lies in a pose. Points are complex; the source is one more pose."""

from dataclasses import dataclass

import numpy as np

from ...common.arrays import Array, to_complex, unit, wrap_angle
from ...pose import skeleton as sk
from ...pose.facing import rightward, span, torso_yaw
from ...pose.proportions import head_centre
from .parts import HAND_LENGTH
from .pieces import ARM_BONES, LEG_BONES

HEAD_BONES = ("head", "hat", "mane")
_HEAD_LENGTH = 0.25


@dataclass(frozen=True)
class Bone:
    """Every array is [T, 2]: at the bone's start and at its end."""

    ends: Array
    depths: Array
    yaws: Array


def _pair(first: Array, second: Array) -> Array:
    return np.stack(np.broadcast_arrays(first, second), -1)


def bones_of(body: Array, torso: Array) -> dict[str, Bone]:
    """`body` is [T, 25, 3], and `torso` [T] the length of a torso at that distance."""
    joints, z = to_complex(body), body[..., 2]
    yaw = torso_yaw(body)
    chest, hips = (
        yaw + 0.6 * wrap_angle(np.angle(span(body, *pair)) - yaw).clip(-0.5, 0.5)
        for pair in ((sk.L_SHOULDER, sk.R_SHOULDER), (sk.L_HIP, sk.R_HIP))
    )
    spine = [sk.NECK, sk.MID_HIP]
    bones = dict.fromkeys(("torso", "skirt", "lining", "bag"), Bone(joints[:, spine], z[:, spine], _pair(chest, hips)))
    bones["pelvis"] = Bone(joints[:, spine], z[:, [sk.MID_HIP] * 2] + 0.5 * torso[:, None], _pair(chest, hips))
    bones["cape"] = Bone(
        joints[:, spine], z[:, spine] + (torso * (0.2 + 0.3 * np.cos(yaw)))[:, None], _pair(chest, hips)
    )
    bones |= _head_bones(body, torso, chest)
    for side in sk.SIDES:
        # Estimated depth is rough, so what is in front in the usual case gets a head start.
        arm = z[:, side.arm] - torso[:, None] * [0.14, 0.18, 0.2]
        wrist, forearm = joints[:, side.wrist], joints[:, side.wrist] - joints[:, side.elbow]
        steadier = forearm + 0.15 * (joints[:, side.elbow] - joints[:, side.shoulder])  # for a forearm seen end on
        tip = wrist + HAND_LENGTH * torso * np.exp(1j * np.angle(steadier))
        _add_limb(
            bones,
            side,
            ARM_BONES,
            np.column_stack([joints[:, side.arm], tip]),
            np.column_stack([arm, arm[:, 2]]),
            chest,
        )

        leg = z[:, side.leg] - 0.75 * (z[:, [side.hip]] - z[:, [sk.MID_HIP]]) + torso[:, None] * [0.14, 0.14, 0.1]
        ankle, shin = joints[:, side.ankle], np.exp(1j * np.angle(joints[:, side.ankle] - joints[:, side.knee]))
        toe = joints[:, side.toe] + 0.4 * (joints[:, side.heel] - ankle) + 0.15 * torso * shin
        _add_limb(
            bones, side, LEG_BONES, np.column_stack([joints[:, side.leg], toe]), np.column_stack([leg, leg[:, 2]]), hips
        )
    return bones


def _add_limb(
    bones: dict[str, Bone], side: sk.Side, names: tuple[str, ...], chain: Array, depths: Array, yaw: Array
) -> None:
    for index, name in enumerate(names):
        bones[f"{side.name}_{name}"] = Bone(chain[:, index : index + 2], depths[:, index : index + 2], _pair(yaw, yaw))


def _head_bones(body: Array, torso: Array, chest: Array) -> dict[str, Bone]:
    centre = head_centre(body)
    forward = body[:, [sk.NOSE, sk.L_EYE, sk.R_EYE]].mean(1) - centre
    ears = body[:, sk.L_EAR] - body[:, sk.R_EAR]
    neck = to_complex(unit((body[:, sk.NECK] - centre)[:, :2]))
    upright = to_complex(np.cross(unit(ears), unit(forward)))
    down = np.exp(1j * np.angle(upright + 0.3 * neck + 0.3 * rightward(body) * 1j))
    # The picture alone says most about yaw: the nose leaves the middle as the ears close in.
    seen_yaw = np.arctan2(
        (to_complex(body[:, sk.NOSE] - centre) * 1j / down).real * 1.25, (to_complex(ears) * 1j / down).real
    )
    turn = wrap_angle(seen_yaw - chest)
    yaw = chest + 0.8 * np.sin(turn)
    lean = centre[:, 2] - body[:, sk.NECK, 2]
    depth = body[:, sk.NECK, 2] - 0.17 * torso + lean - lean.clip(-0.3 * torso, 0.3 * torso)
    ends = _pair(to_complex(centre), to_complex(centre) + _HEAD_LENGTH * torso * down)
    depths = (depth, depth - 0.06 * torso, depth + torso * (0.1 + 0.25 * np.cos(chest)))
    return {name: Bone(ends, _pair(z, z), _pair(yaw, yaw)) for name, z in zip(HEAD_BONES, depths, strict=True)}
