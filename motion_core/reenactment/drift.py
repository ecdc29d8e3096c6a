"""Where an actor's body and cloth really went, against where a keyframe's rig puts them.

Each keyframe keeps that drift for the filmed poses near its own. Between those it is interpolated by a Gaussian
process, as in pose-space deformation (Lewis et al., 2000), and far from all of them it fades to nothing.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from scipy.ndimage import map_coordinates

from ..common.arrays import Array, Size, to_complex
from ..pose import skeleton as sk
from ..pose.proportions import completed
from ..pose.sequence import PoseSequence
from .cutout.layers import Rig

_JOINTS = [sk.NOSE, *sk.LIMB_JOINTS]
_REACH = 0.18  # torso lengths of difference in pose over which a drift holds
_LOCAL = 0.45  # torso lengths: the joints this near to a place decide its drift
_NOISE = 0.015  # the share of a drift's variance that the pose does not explain


def drift_joints(poses: PoseSequence) -> Array:
    """float32 [T, 13, 2]"""
    return completed(poses)[:, _JOINTS, :2].astype(np.float32)


class Drifts(NamedTuple):
    joints: Array  # [N, 13, 2]: the example poses, in the actor's frame
    offsets: Array  # float16 [N, 2, h, w] in pixels, stretched over the keyframe's picture

    def nudges(self, rig: Rig, size: Size, poses: PoseSequence, barred: Array) -> Callable[[Array], Array]:
        """A `Renderer`'s nudges for the rig of a picture of that `size`. `barred` [T, N] examples do not count."""
        vertices, rest = np.concatenate([layer.vertices for layer in rig.layers]), to_complex(rig.body[_JOINTS])
        cells = (np.column_stack([vertices.imag, vertices.real]) / size[::-1] * self.offsets.shape[2:]).T - 0.5
        fields = self.offsets[:, 0].astype(np.float32) + np.complex64(1j) * self.offsets[:, 1]
        offsets = np.array([map_coordinates(field, cells, order=1, mode="nearest") for field in fields])  # [N, V]
        # Each joint has a process of its own, so that the arms can follow one example while the legs follow another.
        focus = 0.01 + np.exp(-((abs(rest - rest[:, None]) / (_LOCAL * rig.torso)) ** 2) / 2)
        focus /= focus.sum(1, keepdims=True) * 2 * (_REACH * rig.torso) ** 2
        sway = (abs(vertices - rest[:, None]) ** 2 + (0.12 * rig.torso) ** 2) ** -2
        sway /= sway.sum(0)  # [13, V]

        def likeness(joints: Array) -> Array:
            """[B, 13, 2] -> [B, 13, N]"""
            return np.asarray(np.exp(-focus @ ((joints[:, None] - self.joints) ** 2).sum(3).swapaxes(1, 2)))

        among, wanted = likeness(self.joints).swapaxes(0, 1), drift_joints(poses)

        def nudges(frames: Array) -> Array:
            noise = (_NOISE + 1e3 * barred[frames])[:, None, None] * np.eye(len(self.joints))
            weights = np.linalg.solve(among + noise, likeness(wanted[frames])[..., None])[..., 0]
            # Not with NumPy, whose threads would go on spinning beside the ones that draw.
            moved = torch.from_numpy(weights.astype(np.complex64)) @ torch.from_numpy(offsets)
            return np.asarray((moved.numpy() * sway).sum(1))

        return nudges
