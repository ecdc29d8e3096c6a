"""From anny's nude figure to a dressed mannequin, in the template's pose and units."""

from itertools import pairwise

import numpy as np
import torch

from motion_core.body import bones
from motion_core.body.skinning import Posture, blend_linearly
from motion_core.body.template import finger_moves
from motion_core.common.arrays import Array, length, ramp, unit
from motion_core.common.meshes import averaging, diffuse, edges_of, vertex_normals
from motion_core.common.rotations import from_vector, inverse, swing, to_vector
from motion_core.rendering.raster import rasterise

# The mean, then one change of it for each direction of shape. Anny's gender runs from male to female.
_MEAN = {"gender": 0.4, "age": 0.7, "muscle": 0.5, "weight": 0.5, "height": 0.5, "proportions": 0.5}
_CHANGES: tuple[dict[str, float], ...] = ({}, {"gender": 0.9}, {"weight": 1.0})
_FINGER_CLOSING = (0.4, 1.1, 0, 1.15, 1.05)  # the share of its angle to the middle finger that each gives up
_FINGER_CURL = 0.1  # radians at each joint of a hand at ease
_FLATTEST = 0.002  # the height of a vertex over its neighbours on a bulge that clothes leave alone
_WRIST_GROWTH = (0.07, 0.2)  # all round, and across the palm
_ARM_SLOPE = np.radians(45)


def anny_figures() -> tuple[Array, Array, Array, Array]:
    """Vertices [1 + S, V, 3] and joints [1 + S, B, 3] of whole figures, their faces and their skin weights [V, B]."""
    import anny

    model = anny.Anny(rig="mixamo", topology="notoes", skinning_method="lbs")
    settings = {name: torch.tensor([(_MEAN | change)[name] for change in _CHANGES]).double() for name in _MEAN}
    output = model(phenotype_kwargs=settings)
    order = [model.bone_labels.index(f"mixamorig:{name.replace('Hold', 'HandMiddle1')}") for name in bones.NAMES]
    vertices, joints = (
        output[name].detach().numpy()[..., [0, 2, 1]] * (1, -1, 1) for name in ("rest_vertices", "rest_bone_heads")
    )
    joints = joints[:, order]
    hips = joints[:, [side.thigh for side in bones.SIDES]].mean(1, keepdims=True)
    shoulders = joints[:, [side.upper_arm for side in bones.SIDES]].mean(1, keepdims=True)
    torso = length(shoulders - hips)[..., None]
    weights = model.dense_vertex_bone_weights.numpy()[:, order]
    weights[:, [side.hold for side in bones.SIDES]] = 0
    return (vertices - hips) / torso, (joints - hips) / torso, model.faces.numpy().astype(np.int32), weights


def straightened(vertices: Array, joints: Array, weights: Array) -> tuple[Array, Array]:
    """One figure with straight arms and legs, and hands at ease."""
    turns = np.tile(np.eye(3), (bones.COUNT, 1, 1))
    for side in bones.SIDES:
        arm = np.array([side.sign * np.cos(_ARM_SLOPE), np.sin(_ARM_SLOPE), 0])
        leg = np.array([side.sign * 0.09, 1, 0.02])
        for chain, direction in (
            ([side.upper_arm, side.forearm, side.hand, side.knuckle], arm),
            ([side.thigh, side.shin, side.foot], leg),
        ):
            so_far = np.eye(3)
            for bone, child in pairwise(chain):
                turns[bone] = swing(joints[child] - joints[bone], inverse(so_far) @ direction)
                so_far = so_far @ turns[bone]
        turns[side.foot] = inverse(so_far)
        middle = joints[side.knuckle + 2] - joints[side.knuckle]
        for first, share in zip(side.fingers[::3], _FINGER_CLOSING, strict=True):
            turns[first] = from_vector(share * to_vector(swing(joints[first + 2] - joints[first], middle)))
    turns = from_vector(_FINGER_CURL * np.sum([each[0] for each in np.split(finger_moves(joints), 2)], 0)) @ turns
    posture = Posture.chained(joints, turns, np.tile(np.eye(3), (bones.COUNT, 1, 1)), joints[0])
    return blend_linearly(posture.matrices(joints), weights, vertices), posture.joints


def with_broad_wrists(vertices: Array, joints: Array, weights: Array) -> Array:
    """Anny's are round and 5 cm across, which makes a hand look like a glove on a stick. A real one is 6 by 4.5."""
    for side in bones.SIDES:
        offsets = vertices - joints[side.hand]
        along = unit(joints[side.hand] - joints[side.forearm])
        knuckles = joints[side.fingers[12]] - joints[side.fingers[3]]
        across = unit(knuckles - (knuckles @ along) * along)
        past_wrist = offsets @ along
        share = ramp(past_wrist, -0.45, -0.06) * ramp(past_wrist, 0.09, -0.03)
        share *= weights[:, [side.forearm, side.hand, *side.fingers]].sum(1)
        sideways = offsets - past_wrist[:, None] * along
        growth = _WRIST_GROWTH[0] * sideways + _WRIST_GROWTH[1] * (offsets @ across)[:, None] * across
        vertices = vertices + share[:, None] * growth
    return vertices


def openness(vertices: Array, faces: Array, pixels_per_torso: int = 400) -> Array:
    """[V]: the share of the sky that each vertex sees."""
    normals, seen = vertex_normals(vertices, faces), np.zeros(len(vertices))
    views = from_vector(np.random.default_rng(0).normal(0, 3, (240, 3)))
    for view in views:
        points = (vertices + 0.004 * normals) @ view.T * pixels_per_torso
        corner = points.min(0)
        points -= corner
        width, height = points[:, :2].max(0).astype(int) + 2
        depth = rasterise(vertices @ view.T * pixels_per_torso - corner, faces, (width, height)).depth
        x, y = points[:, :2].round().astype(int).T
        seen += (points[:, 2] < depth[y, x]) * np.maximum(-normals @ view[2], 0)
    return np.asarray(seen / np.maximum(-normals @ views[:, 2].T, 0).sum(1))


def sealed(figures: Array, faces: Array, cavities: Array) -> Array:
    """Figures [N, V, 3] with the `cavities` [V] drawn into membranes, since a photo cannot be projected into one."""
    mean = averaging(edges_of(faces))
    return np.stack([diffuse(mean, figure, np.where(cavities, 0, 1e6)) for figure in figures])


def dressed(vertices: Array, faces: Array, covered: Array, draped: Array) -> Array:
    """Smooth away anatomy where `covered` [V] is 1, and bridge hollows as cloth does where `draped` is."""
    mean = averaging(edges_of(faces))
    for _ in range(60):  # Taubin's alternating steps keep the volume
        for step in (0.6, -0.62):
            vertices = vertices + step * covered[:, None] * (mean @ vertices - vertices)
    for _ in range(60):  # clothes flatten the bust and the seat
        normals = vertex_normals(vertices, faces)
        bulge = -((mean @ vertices - vertices) * normals).sum(1) - _FLATTEST
        vertices = vertices - (draped * normals[:, 2] ** 2 * np.maximum(bulge, 0))[:, None] * normals
    for _ in range(400):
        normals = vertex_normals(vertices, faces)
        hollow = ((mean @ vertices - vertices) * normals).sum(1)
        vertices = vertices + (draped * np.maximum(hollow, 0))[:, None] * normals
    return _with_even_seat(vertices)


def _with_even_seat(vertices: Array) -> Array:
    """Cloth runs straight from one buttock to the other."""
    x, y, z = vertices.T
    seat = (abs(x) < 0.25) & (abs(y) < 0.45)
    levels = np.linspace(-0.3, 0.35, 27)
    backs = [z[seat & (abs(y - level) < 0.03)].max() for level in levels]
    share = ramp(abs(x), 0.17, 0.06) * ramp(y, -0.25, -0.1) * ramp(y, 0.3, 0.15) * ramp(z, 0, 0.09)
    return np.column_stack([x, y, z + share * np.maximum(np.interp(y, levels, backs) - 0.008 - z, 0)])
