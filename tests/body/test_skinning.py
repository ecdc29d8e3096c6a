import numpy as np
import pytest

from motion_core.body import bones
from motion_core.body.skinning import Posture, Skin
from motion_core.body.template import load_template
from motion_core.common.arrays import length
from motion_core.common.meshes import edges_of
from motion_core.common.rotations import from_vector

TEMPLATE = load_template()
VERTICES, JOINTS = TEMPLATE.vertices[0], TEMPLATE.joints[0]
SKIN = Skin.of(TEMPLATE.weights, JOINTS)


def posture(vectors, scale=1.0, root=JOINTS[0]):
    return Posture.chained(JOINTS, from_vector(vectors), np.tile(scale * np.eye(3), (bones.COUNT, 1, 1)), root)


def volume(vertices):
    return np.linalg.det(vertices[TEMPLATE.faces].astype(float)).sum() / 6


def test_the_template_is_one_closed_surface_that_faces_outward():
    assert len(VERTICES) - len(edges_of(TEMPLATE.faces)) + len(TEMPLATE.faces) == 2
    assert volume(VERTICES) > 0 and set(TEMPLATE.face_parts) == set(bones.Part)


@pytest.mark.parametrize("seed", range(4))
def test_a_rigid_motion_is_exact_and_any_pose_can_be_undone(seed):
    random = np.random.default_rng(seed)
    vectors, root = np.zeros((bones.COUNT, 3)), random.normal(0, 300, 3)
    vectors[0] = random.normal(0, 2, 3)
    expected = 200 * (VERTICES - JOINTS[0]) @ from_vector(vectors[0]).T + root
    assert abs(SKIN.pose(VERTICES, posture(vectors, 200, root)) - expected).max() < 0.01
    bent = posture(random.normal(0, 0.4, (bones.COUNT, 3)), 200, root)
    assert abs(SKIN.unpose(SKIN.pose(VERTICES, bent), bent) - VERTICES).max() < 1e-3


@pytest.mark.parametrize(
    ("joint", "vector"),
    [("upper_arm", (0, 0, -1.7)), ("forearm", (-1.2, 1.2, 0)), ("thigh", (-1.7, 0, 0)), ("shin", (1.9, 0, 0))],
)
def test_a_bent_joint_keeps_its_bulk(joint, vector):
    bone, vectors = getattr(bones.SIDES[0], joint), np.zeros((bones.COUNT, 3))
    vectors[bone] = vector
    shared = (TEMPLATE.weights[:, bone] > 0.3) & (TEMPLATE.weights[:, bones.PARENTS[bone]] > 0.3)
    before, after = (length(each[shared] - JOINTS[bone]) for each in (VERTICES, SKIN.pose(VERTICES, posture(vectors))))
    assert shared.any() and (after / before).min() > 0.85
