"""Moving vertices with bones."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from ..common.arrays import Array, unit
from ..common.kernels import kernel
from ..common.rotations import apply
from . import bones

_INFLUENCES = 4
# Blending matrices pinches a bent joint and blending dual quaternions makes it bulge, so the two are mixed.
_DUAL_SHARE = 0.7


@dataclass(frozen=True)
class Posture:
    """Where the bones are, against the bind pose. Each array may have leading axes, such as time."""

    rotations: Array  # [..., B, 3, 3]
    joints: Array  # [..., B, 3]
    strains: Array  # [..., B, 3, 3]: a bone's change of shape, applied before its rotation

    def __getitem__(self, index: int) -> Posture:
        return Posture(self.rotations[index], self.joints[index], self.strains[index])

    @property
    def scale(self) -> float:
        """Pixels to one of the template's units. No posture strains the head but by that."""
        return float(self.strains[bones.HEAD, 0, 0])

    def arm_rises(self) -> Array:
        """[2]: how far the left and the right upper arm point up the chest, from −1 to 1."""
        arms = [self.joints[side.forearm] - self.joints[side.upper_arm] for side in bones.SIDES]
        return np.asarray(unit(np.array(arms)) @ -self.rotations[bones.CHEST, :, 1])

    def thigh_drops(self) -> Array:
        """[2]: how far the left and the right thigh point down from the hips, from −1 to 1."""
        thighs = [self.joints[side.shin] - self.joints[side.thigh] for side in bones.SIDES]
        return np.asarray(unit(np.array(thighs)) @ self.rotations[bones.HIPS, :, 1])

    @classmethod
    def chained(cls, bind_joints: Array, turns: Array, strains: Array, root: Array) -> Posture:
        """Forward kinematics, from each bone's turn [..., B, 3, 3] against its parent."""
        rotations, joints = turns.copy(), np.empty(turns.shape[:-1])
        joints[..., 0, :] = root
        for bone, parent in enumerate(bones.PARENTS[1:], 1):
            offset = apply(strains[..., parent, :, :], bind_joints[..., bone, :] - bind_joints[..., parent, :])
            joints[..., bone, :] = joints[..., parent, :] + apply(rotations[..., parent, :, :], offset)
            rotations[..., bone, :, :] = rotations[..., parent, :, :] @ turns[..., bone, :, :]
        return cls(rotations, joints, strains)

    def matrices(self, bind_joints: Array) -> Array:
        """[..., B, 3, 4]: from the bind pose to this one."""
        linear = self.rotations @ self.strains
        return np.concatenate([linear, (self.joints - apply(linear, bind_joints))[..., None]], -1)


def blend_linearly(matrices: Array, weights: Array, points: Array) -> Array:
    """Linear blend skinning of points [..., N, 3] with weights [N, B], for many postures at once."""
    blended = (weights @ matrices.reshape(*matrices.shape[:-2], 12)).reshape(*matrices.shape[:-3], -1, 3, 4)
    return np.asarray(np.einsum("...ij,...j->...i", blended[..., :3], points) + blended[..., 3])


@dataclass(frozen=True)
class Skin:
    """The bones that move each vertex."""

    bones: Array  # int32 [V, 4], the strongest first
    weights: Array  # float32 [V, 4]
    bind_joints: Array  # [B, 3]

    @classmethod
    def of(cls, weights: Array, bind_joints: Array) -> Skin:
        """From skin weights [V, B]."""
        strongest = np.argsort(-weights, 1)[:, : _INFLUENCES + 1]
        kept = np.take_along_axis(weights, strongest, 1)
        kept = kept[:, :-1] - kept[:, -1:] + np.eye(_INFLUENCES)[0] * 1e-6  # a bone then fades out before it is dropped
        shares = kept / kept.sum(1, keepdims=True)
        return cls(strongest[:, :-1].astype(np.int32), shares.astype(np.float32), bind_joints)

    def pose(self, vertices: Array, posture: Posture) -> Array:
        """Bind-pose vertices [V, 3] -> float32 [V, 3]."""
        # Rotating is done at the bind pose's scale, or the blend of two bones would depend on the picture's.
        scale = posture.scale
        strains, joints = posture.strains / scale, (posture.joints - posture.joints[0]) / scale
        rigid = Posture(posture.rotations, joints, np.eye(3)).matrices(self.bind_joints)
        shaping = Posture(np.eye(3), self.bind_joints, strains).matrices(self.bind_joints)
        real = Rotation.from_matrix(posture.rotations).as_quat()
        shift = rigid[..., 3]
        dual = np.column_stack([real[:, 3:] * shift + np.cross(shift, real[:, :3]), -(shift * real[:, :3]).sum(1)]) / 2
        table = np.hstack([real, dual, rigid.reshape(-1, 12), shaping.reshape(-1, 12)]).astype(np.float32)
        moved = _skinned(np.ascontiguousarray(vertices, np.float32), self.bones, self.weights, table)
        return np.asarray(cv2.transform(moved[None], np.column_stack([scale * np.eye(3), posture.joints[0]]))[0])

    def spread(self, values: Array) -> Array:
        """The bones' values [B] at the vertices [V]."""
        return _spread(values.astype(np.float32), self.bones, self.weights)

    def unpose(self, posed: Array, posture: Posture) -> Array:
        """The bind-pose vertices that `pose` takes to `posed`."""
        origin, *ends = (self.pose(np.broadcast_to(point, posed.shape), posture) for point in np.eye(4, 3, -1))
        linear = np.stack([end - origin for end in ends], -1).astype(np.float64)
        return np.asarray(np.linalg.solve(linear, (posed - origin)[..., None])[..., 0], np.float32)


@kernel
def _spread(values: Array, influences: Array, weights: Array) -> Array:
    result = np.zeros(len(weights), np.float32)
    for vertex in range(len(weights)):
        for slot in range(_INFLUENCES):
            result[vertex] += weights[vertex, slot] * values[influences[vertex, slot]]
    return result


@kernel
def _skinned(vertices: Array, influences: Array, weights: Array, table: Array) -> Array:
    """A bone's row of `table` holds its dual quaternion (8), its rigid matrix (12) and its strain matrix (12)."""
    result, mix = np.empty_like(vertices), np.empty(32, np.float32)
    for vertex in range(len(vertices)):
        mix[:] = 0
        lead = influences[vertex, 0]
        for slot in range(_INFLUENCES):
            bone, weight = influences[vertex, slot], weights[vertex, slot]
            if weight <= 0:
                break
            agreement = 0.0
            for entry in range(4):
                agreement += table[bone, entry] * table[lead, entry]
            signed = weight if agreement >= 0 else -weight  # q and −q are one rotation
            for entry in range(8):
                mix[entry] += signed * table[bone, entry]
            for entry in range(8, 32):
                mix[entry] += weight * table[bone, entry]

        px, py, pz = vertices[vertex, 0], vertices[vertex, 1], vertices[vertex, 2]
        x = mix[20] * px + mix[21] * py + mix[22] * pz + mix[23]
        y = mix[24] * px + mix[25] * py + mix[26] * pz + mix[27]
        z = mix[28] * px + mix[29] * py + mix[30] * pz + mix[31]
        point = (x, y, z)
        twice = 2 / (mix[0] ** 2 + mix[1] ** 2 + mix[2] ** 2 + mix[3] ** 2)
        # With q = (r, w) and its dual (d, e), p moves by 2 (r × (r × p + w p + d) + w d − e r) / |q|².
        inner = (
            mix[1] * z - mix[2] * y + mix[3] * x + mix[4],
            mix[2] * x - mix[0] * z + mix[3] * y + mix[5],
            mix[0] * y - mix[1] * x + mix[3] * z + mix[6],
        )
        for axis in range(3):
            one, two, row = (axis + 1) % 3, (axis + 2) % 3, 8 + 4 * axis
            step = mix[one] * inner[two] - mix[two] * inner[one] + mix[3] * mix[4 + axis] - mix[7] * mix[axis]
            linear = mix[row] * x + mix[row + 1] * y + mix[row + 2] * z + mix[row + 3]
            result[vertex, axis] = linear + _DUAL_SHARE * (point[axis] + twice * step - linear)
    return result
