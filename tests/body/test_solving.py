from dataclasses import replace

import numpy as np
import pytest
from posing import squat
from support import random_motion, turned

from motion_core.body import bones
from motion_core.body.markers import CARRIERS
from motion_core.common.arrays import length
from motion_core.common.rotations import apply, inverse, to_vector
from motion_core.motion.retargeting import retarget
from motion_core.motion.solving import Motion
from motion_core.pose import skeleton as sk


def postures(source, poses):
    motion = Motion(source.body.armature, poses)
    return [motion.posture(frame) for frame in range(len(poses))]


def test_the_photos_keypoints_give_the_photos_posture(source):
    (posture,), fitted = postures(source, source.subject.pose), source.body.armature.posture
    assert abs(posture.joints - fitted.joints).max() < 0.02 and abs(posture.rotations - fitted.rotations).max() < 1e-3


@pytest.mark.parametrize("seed", range(4))
def test_limbs_land_on_their_keypoints_and_no_bone_jumps(source, seed):
    armature, poses = source.body.armature, retarget(random_motion(seed), source.subject.pose)
    solved, ends = postures(source, poses), [joint for side in sk.SIDES for joint in side.arm[1:] + side.leg[1:]]
    for posture, keypoints in zip(solved, poses.points, strict=True):
        matrices = posture.matrices(armature.joints)[CARRIERS]
        markers = apply(matrices[..., :3], armature.markers) + matrices[..., 3]
        assert length((markers - keypoints[sk.BODY])[ends, :2]).max() < 0.05 * posture.scale
    rotations = np.stack([posture.rotations for posture in solved])
    assert length(to_vector(inverse(rotations[:-1]) @ rotations[1:])).max() < np.radians(45)


def test_a_whole_turn_turns_the_chest_and_the_head(source):
    degrees = np.arange(0, 360, 3)
    rotations = np.stack([each.rotations for each in postures(source, turned(source.subject.pose, degrees))])
    for bone in (bones.CHEST, bones.HEAD):
        x, _, z = rotations[:, bone, :, 0].T
        assert abs(np.angle((x + 1j * z) * np.exp(-1j * np.radians(degrees)))).max() < np.radians(20)


def test_a_hand_over_the_belly_is_before_it(source):
    poses = source.subject.pose.copy()
    poses.points[0, sk.L_WRIST] = poses.points[0, [sk.NECK, sk.MID_HIP, sk.MID_HIP]].mean(0)
    (posture,) = postures(source, poses)
    assert posture.joints[bones.SIDES[0].hand, 2] < posture.joints[bones.SPINE, 2] - 0.2 * posture.scale


def test_knees_do_not_sink_into_each_other(source):
    poses = source.subject.pose.copy()
    middle, torso = poses.points[0, [sk.L_KNEE, sk.R_KNEE]].mean(0), poses.body_sizes()[0]
    poses.points[0, [sk.L_KNEE, sk.R_KNEE]] = middle + np.outer((0.07, -0.07), (torso, 0, 0))
    (posture,), (left, right) = postures(source, poses), bones.SIDES
    assert posture.joints[left.shin, 0] - posture.joints[right.shin, 0] > 0.17 * torso


def test_flat_keypoints_drive_it_too(source):
    poses = retarget(random_motion(0), source.subject.pose)
    flat = replace(poses, points=poses.points * np.float32([1, 1, 0]), has_depth=False)
    for own, other in zip(postures(source, flat), postures(source, poses), strict=True):
        assert length((own.joints - other.joints)[: bones.SIDES[1].foot, :2]).max() < 0.12 * own.scale


def test_a_hand_passes_before_the_other_forearm(source):
    poses, (left, right) = source.subject.pose.copy(), bones.SIDES
    torso, belly = poses.body_sizes()[0], poses.points[0, [sk.NECK, sk.MID_HIP, sk.MID_HIP]].mean(0)
    places = {sk.R_ELBOW: (-0.45, 0, -0.1), sk.R_WRIST: (-0.4, 0, -0.6), sk.L_ELBOW: (0.3, 0, -0.3)}
    for joint, place in (places | {sk.L_WRIST: (-0.3, 0, -0.4)}).items():
        poses.points[0, joint] = belly + torso * np.array(place)
    (posture,) = postures(source, poses)
    assert posture.joints[left.hand, 2] < posture.joints[right.hand, 2]


def test_a_narrow_skirt_turns_the_knees_forward_and_leaves_the_feet(source):
    poses, armature = squat(source, np.array([0.45])), source.body.armature
    free, held = (Motion(replace(armature, stride=stride), poses).posture(0) for stride in (np.inf, 0.6))
    knees, ankles = ([getattr(side, bone) for side in bones.SIDES] for bone in ("shin", "foot"))
    assert np.ptp(held.joints[knees, 0]) < 0.8 * np.ptp(free.joints[knees, 0])
    assert abs(held.joints[ankles, :2] - free.joints[ankles, :2]).max() < 0.05 * free.scale


@pytest.mark.parametrize(("toe_lift", "is_on_toes"), [(0.05, True), (0.15, False)])
def test_a_lifted_heel_points_the_foot_down_and_a_foot_further_back_stays_flat(source, toe_lift, is_on_toes):
    poses, side = source.subject.pose.copy(), bones.SIDES[0]
    torso = poses.body_sizes()[0]
    poses.points[0, [sk.L_ANKLE, *side.joints.foot], 1] -= 0.15 * torso
    poses.points[0, side.joints.toe, 1] += (0.15 - toe_lift) * torso
    (posture,), fitted = postures(source, poses), source.body.armature.posture
    dip, photo_dip = (np.degrees(np.arcsin(-each.rotations[side.foot, 1, 2])) for each in (posture, fitted))
    assert dip - photo_dip > 20 if is_on_toes else abs(dip - photo_dip) < 10


def test_a_squat_leans_over_its_feet_and_its_near_knees_are_thicker(source):
    standing, low = postures(source, squat(source, np.array([0, 0.55])))
    leans = [(each.joints[bones.HIPS, 2] - each.joints[bones.NECK, 2]) / each.scale for each in (standing, low)]
    assert leans[0] < 0.2 and leans[1] > 0.35
    girths = [each.strains[bones.SIDES[0].shin, 2, 2] / each.scale for each in (standing, low)]
    assert 1.03 < girths[1] / girths[0] < 1.2


@pytest.mark.parametrize("sign", [1, -1])
def test_a_hip_that_is_pushed_out_rises(source, sign):
    poses = source.subject.pose[[0, 0]]
    poses.points[1, [sk.MID_HIP, sk.L_HIP, sk.R_HIP], 0] += sign * 0.15 * poses.body_sizes()[0]
    level, pushed = (each.rotations[bones.HIPS, 1, 0] for each in postures(source, poses))
    assert 0.05 < sign * (level - pushed) < 0.25
