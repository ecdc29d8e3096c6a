"""What posing needs to know of a body."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array
from ..common.rotations import apply, inverse
from ..pose.sequence import PoseSequence
from .markers import CARRIERS
from .skinning import Posture

_GIRTH_LEVELS = np.linspace(-1.1, 0.9, 21)


@dataclass(frozen=True)
class Armature:
    joints: Array  # [B, 3] in the bind pose
    markers: Array  # [25, 3]: where the photo's keypoints lie in the bind pose
    girths: Array  # [L, 4]: a height, and the half width, front and back there of what the arms must keep out of
    posture: Posture  # the photo's, in its pixels
    pose: PoseSequence  # the photo's
    has_feet: bool
    grips: list[bool]  # the left and the right hand hold something
    cuff_radius: float  # of the wider wrist, with what it wears
    knee_radius: float  # half the width of a leg just above it, with what it wears
    stride: float  # how far a skirt lets the knees part
    covered_shins: float  # the share of them that is in a skirt


def markers_on(keypoints: Array, usual: Array, joints: Array, posture: Posture) -> Array:
    """Move the `usual` markers [25, 3] within the picture onto the photo's keypoints, which absorbs their bias."""
    matrices = posture.matrices(joints)[CARRIERS]
    error = (keypoints - apply(matrices[..., :3], usual) - matrices[..., 3]) * (1, 1, 0)
    return np.asarray(usual + apply(inverse(posture.rotations[CARRIERS]), error) / posture.scale)


def girths_of(vertices: Array) -> Array:
    """For the bind-pose vertices [N, 3] of the trunk and a skirt."""
    rows = []
    for level in _GIRTH_LEVELS:
        x, _, z = vertices[abs(vertices[:, 1] - level) < 0.06].T
        rows.append((level, abs(x).max(), z.min(), z.max()) if len(x) else (level, 0, 0, 0))
    return np.array(rows)
