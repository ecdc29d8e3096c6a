"""The mannequin that every body is made from.

It stands facing the camera with straight limbs, in torso lengths from the mid-hip: x right, y down, z away.
"""

from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np
from safetensors.numpy import load_file

from ..common.arrays import Array, unit
from ..common.meshes import edges_of, vertex_normals
from ..weights.store import SHIPPED_FOLDER
from . import bones

FILE = SHIPPED_FOLDER / "body.safetensors"


@dataclass(frozen=True)
class Template:
    """Positions are the mean shape followed by its S directions of change."""

    vertices: Array  # [1 + S, V, 3]
    joints: Array  # [1 + S, B, 3]
    landmarks: Array  # [1 + S, 468, 3]: where the face model puts its points
    faces: Array  # int32 [F, 3]
    weights: Array  # [V, B]
    parts: Array  # uint8 [V] of `Part`
    face_parts: Array  # uint8 [F]
    tone: Array  # [V, 2]: factors on made-up red and on green and blue, for creases, knuckles and nails
    scalp: Array  # [V]: how far inside the hairline, negative outside
    ears: Array  # [V] in 0–1

    @cached_property
    def edges(self) -> Array:
        return edges_of(self.faces)

    @cached_property
    def normals(self) -> Array:
        return vertex_normals(self.vertices[0], self.faces)

    def within(self, *parts: int) -> Array:
        """[V] bool"""
        return np.isin(self.parts, parts)


def bone_axes(joints: Array) -> Array:
    """[B, 3]: the direction of each bone, for bind-pose joints [B, 3]."""
    axes = np.where(bones.CHILDREN[:, None] >= 0, joints[bones.CHILDREN] - joints, joints - joints[bones.PARENTS])
    axes[[*bones.TRUNK_BONES, bones.HEAD]] = 0, -1, 0
    for side in bones.SIDES:
        axes[[side.foot, side.toes]] = 0, 0, -1
    return unit(axes)


def finger_moves(joints: Array) -> Array:
    """[N, B, 3]: the ways in which the fingers move, as rotation vectors.

    A hand's fingers curl and spread together, and then each by itself. The thumb's first joint turns freely.
    """
    moves = []

    def move(chosen: list[int], vectors: Array) -> None:
        moves.append(np.zeros((bones.COUNT, 3)))
        moves[-1][chosen] = vectors

    for side in bones.SIDES:
        knuckles = side.fingers[3::3]
        across = unit(joints[knuckles[-1]] - joints[knuckles[0]])
        normal = unit(np.cross(joints[side.knuckle] - joints[side.hand], across))
        move(side.fingers[3:], side.sign * across)
        move(knuckles, np.outer([-0.5, -0.1, 0.2, 0.6], normal))
        for first in knuckles:
            move([first, first + 1, first + 2], 0.4 * side.sign * across)
        for axis in np.eye(3):
            move(side.fingers[:1], 0.7 * axis)
        move(side.fingers[1:3], 0.7 * normal)
    return np.stack(moves)


@cache
def load_template() -> Template:
    stored = load_file(FILE)
    arrays = {name: each.astype(np.float32) if each.dtype == np.float16 else each for name, each in stored.items()}
    shares = arrays["weights"].astype(np.float32)
    return Template(**arrays | {"weights": shares / shares.sum(1, keepdims=True)})
