"""A limb that comes towards the camera looks larger. Its keypoints have that in their places, but not in its girth."""

import numpy as np

from ..body import bones
from ..body.armature import Armature
from ..body.template import bone_axes
from ..common.arrays import Array

_DISTANCE = 6.5  # of the camera, in the template's units
_FARTHEST = 1.2  # from where the photo has a limb; beyond that its depth is too much of a guess
_OF_HANDS = 0.3  # the share of its growth that a hand gets, whose depth is the least sure
_LIMBS = [bone for side in bones.SIDES for bone in (side.upper_arm, side.forearm, side.thigh, side.shin)]


def in_perspective(strains: Array, joints: Array, armature: Armature) -> Array:
    """`strains` [T, B, 3, 3], grown as far as the `joints` [T, B, 3] are nearer than the photo's."""
    photo = armature.posture
    now, then = (each[..., 2] - each[..., [bones.HIPS], 2] for each in (joints, photo.joints))
    nearer = then / photo.scale - now / strains[:, bones.HEAD, :1, 0]
    growth, strains = _FARTHEST * np.tanh(nearer / _FARTHEST) / _DISTANCE, strains.copy()
    axes = bone_axes(armature.joints)[_LIMBS]
    across = np.eye(3) - axes[:, :, None] * axes[:, None]
    girths = (growth[:, _LIMBS] + growth[:, bones.CHILDREN[_LIMBS]]) / 2
    strains[:, _LIMBS] += girths[..., None, None] * across @ strains[:, _LIMBS]
    for side in bones.SIDES:
        strains[:, [side.hand, *side.fingers]] *= 1 + _OF_HANDS * growth[:, side.hand, None, None, None]
    return strains
