"""Motion capture in BVH, filmed by an orthographic camera."""

import re
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from ...common.arrays import Array, length, unit
from ...errors import MotionError, blame
from .. import skeleton as sk
from ..sequence import PoseSequence
from ..stage import filmed


@dataclass
class _Joint:
    name: str
    parent: int
    offset: Array = field(default_factory=lambda: np.zeros(3))
    channels: list[str] = field(default_factory=list)


def read_bvh(path: Path, camera_angle: float = 0) -> PoseSequence:
    """`camera_angle` is in degrees round the performer, from their front as they start towards their left side."""
    with blame(path):
        try:
            joints, values, frame_time = _parse(path.read_text("utf-8-sig", errors="replace"))
        except (ValueError, IndexError, StopIteration) as error:
            raise MotionError(f"this is not a valid BVH file ({error or 'it ends early'})") from error
        body = _body(joints, *_forward_kinematics(joints, values))
    nearest = min(
        (Fraction(round(1 / frame_time)), Fraction(round(1.001 / frame_time) * 1000, 1001)),
        key=lambda rate: abs(rate * frame_time - 1),
    )
    exact = Fraction(1 / frame_time).limit_denominator(1001)
    return filmed(body, nearest if abs(nearest * frame_time - 1) < 1e-3 else exact, camera_angle)


def _parse(text: str) -> tuple[list[_Joint], Array, float]:
    match = re.fullmatch(
        r"\s*HIERARCHY(.*)MOTION\s+Frames:\s*(\d+)\s+Frame Time:\s*(\S+)(.*)", text, re.DOTALL | re.IGNORECASE
    )
    if not match:
        raise ValueError("it needs a HIERARCHY and a MOTION section")
    joints: list[_Joint] = []
    open_joints = [-1]
    tokens = iter(re.findall(r"(?:ROOT|JOINT)[ \t]+[^\n{]+|[{}]|[^\s{}]+", match[1]))
    for token in tokens:
        keyword, *name = token.split(maxsplit=1)
        if keyword.upper() in ("ROOT", "JOINT", "END"):
            joints.append(_Joint("".join(name).strip(), open_joints[-1]))
        elif token == "{":
            open_joints.append(len(joints) - 1)
        elif token == "}":
            open_joints.pop()
        elif token.upper() == "OFFSET":
            joints[-1].offset = np.array([float(next(tokens)) for _ in range(3)])
        elif token.upper() == "CHANNELS":
            joints[-1].channels = [next(tokens).upper() for _ in range(int(next(tokens)))]
    values, frames, frame_time = np.array(match[4].split(), float), int(match[2]), float(match[3])
    width = sum(len(joint.channels) for joint in joints)
    if not frames or not width or len(values) < frames * width or len(values) % width:
        raise ValueError(f"it announces {frames} frames of {width} values and holds {len(values)} values")
    if not (1e-3 <= frame_time <= 10 and np.isfinite(values).all()):
        raise ValueError("its frame time or a value is not a usable number")
    return joints, values.reshape(-1, width), frame_time


def _forward_kinematics(joints: list[_Joint], values: Array) -> tuple[Array, Array]:
    """Positions [1 + T, J, 3] and rotations [1 + T, J, 3, 3]; the extra first frame is the rest pose."""
    values = np.vstack([np.zeros_like(values[:1]), values])
    positions, rotations = (
        np.zeros((len(values), len(joints) + 1, 3)),
        np.tile(np.eye(3), (len(values), len(joints) + 1, 1, 1)),
    )
    columns = iter(values.T)
    for index, joint in enumerate(joints):
        offset, turn = np.tile(joint.offset, (len(values), 1)), rotations[:, joint.parent]
        for channel, column in zip(joint.channels, columns, strict=False):
            if channel.endswith("POSITION"):
                offset[1:, "XYZ".index(channel[0])] = column[1:]
            else:
                turn = turn @ Rotation.from_euler(channel[0], column[:, None], degrees=True).as_matrix()
        positions[:, index] = positions[:, joint.parent] + np.einsum("tij,tj->ti", rotations[:, joint.parent], offset)
        rotations[:, index] = turn
    return positions[:, :-1], rotations[:, :-1]


def _find(joints: list[_Joint], part: str, side: str = "") -> int:
    """The joint nearest the root that is named for `part` on `side`, under the common conventions."""
    for index, joint in enumerate(joints):
        name = joint.name.rsplit(":", 1)[-1].lower()
        sided = not side or re.search(rf"{side}|(^|[^a-z]){side[0]}([^a-z]|$|{part})", name)
        if sided and re.search(part, name):
            return index
    raise MotionError(
        f"it has no {side} {part.split('|')[0]} joint, so this is not a human skeleton".replace("  ", " ")
    )


def _limb(joints: list[_Joint], end: int) -> list[int]:
    """Root, middle and end of a limb. Names disagree on what a shoulder is, so go up from the hand or foot."""
    chain, index = [end], end
    while len(chain) < 3 and (index := joints[index].parent) >= 0:
        if not re.search("twist|roll", joints[index].name.lower()):
            chain.insert(0, index)
    if len(chain) < 3:
        raise MotionError(f"{joints[end].name} is not at the end of a limb, so this is not a human skeleton")
    return chain


def _body(joints: list[_Joint], positions: Array, rotations: Array) -> Array:
    """[T, 25, 3] in torso lengths, with y down."""
    body, ankles = np.zeros((len(positions), sk.BODY_POINTS, 3)), []
    for side in sk.SIDES:
        ankles.append(_find(joints, "foot|ankle", side.name))
        body[:, side.arm] = positions[:, _limb(joints, _find(joints, "hand|wrist", side.name))]
        body[:, side.leg] = positions[:, _limb(joints, ankles[-1])]
    body[:, sk.NECK] = body[:, [sk.L_SHOULDER, sk.R_SHOULDER]].mean(1)
    body[:, sk.MID_HIP] = body[:, [sk.L_HIP, sk.R_HIP]].mean(1)
    spine = body[:, sk.MID_HIP] - body[:, sk.NECK]
    torso = float(np.median(length(spine)))
    if torso == 0:
        raise MotionError("its skeleton has no size")

    # A face and feet are not in the file: a standard set rides on the head and ankle joints.
    down = np.round(unit(spine[0]) / abs(unit(spine[0])).max() * 0.51)
    left = unit(body[0, sk.L_HIP] - body[0, sk.R_HIP])
    rest_axes = np.stack([left, down, np.cross(left, down)], 1) * torso

    def carried(joint: int, offsets: Array) -> Array:
        return np.asarray(np.einsum("tij,nj->tni", rotations[:, joint], offsets @ rest_axes.T))

    head = _find(joints, "head")
    ears = sk.STANDING[[sk.L_EAR, sk.R_EAR]].mean(0)
    neck_axis = unit(positions[:, head] - body[:, sk.NECK] - 0.5 * spine)
    centre = body[:, sk.NECK] + neck_axis * float(length(ears - sk.STANDING[sk.NECK])) * torso
    body[:, sk.HEAD] = centre[:, None] + carried(head, sk.STANDING[sk.HEAD] - ears)
    for side, ankle in zip(sk.SIDES, ankles, strict=True):
        body[:, side.foot] = body[:, [side.ankle]] + carried(ankle, sk.STANDING[side.foot] - sk.STANDING[side.ankle])

    # Files differ in which axis is up: it is the one along which the performer mostly stands.
    standing = (body[1:, [sk.L_ANKLE, sk.R_ANKLE]].mean(1) - body[1:, sk.NECK]).mean(0)
    axis = int(np.argmax(abs(standing)))
    floor_down, sideways = np.eye(3)[axis] * np.sign(standing[axis]), np.eye(3)[axis - 1]
    return np.asarray(body[1:] @ np.stack([sideways, floor_down, np.cross(sideways, floor_down)], 1) / torso)
