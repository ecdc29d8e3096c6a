from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest

from motion_core.body import bones
from motion_core.body.markers import hand_markers
from motion_core.common.arrays import length, to_complex, unit
from motion_core.common.rotations import apply, inverse, to_vector
from motion_core.motion.hands import AT_EASE, GRIP, Hand
from motion_core.motion.solving import Motion
from motion_core.pose import skeleton as sk
from motion_core.pose.cleaning import clean


def gesturing(source, side, wrist, digits, frames=30):
    """The photo's pose, whose hand has the keypoints of those angles. Also the palm's true rotation."""
    armature, poses = source.body.armature, replace(source.subject.pose[[0] * frames], rate=Fraction(30))
    poses.points[:, side.joints.wrist] += armature.posture.scale * np.float32([0.3 * side.sign, -0.3, 0])
    hand, markers = Hand(armature.joints, side), hand_markers(armature.joints, side)[0]
    chains = markers[1:].reshape(5, 4, 3)
    rotations = np.stack([hand.digit_rotations(digit, digits[digit]) for digit in range(5)])
    chains = np.concatenate([chains[:, :1], apply(rotations, np.diff(chains, axis=1))], 1).cumsum(1)
    palm = Motion(armature, poses).posture(0).rotations[side.hand] @ hand.wrist_rotation(np.array(wrist))
    points = armature.posture.scale * apply(palm, np.vstack([markers[:1], *chains]) - markers[0])
    poses.points[:, side.joints.hand] = points + poses.points[0, side.joints.wrist] * (1, 1, 0)
    poses.scores[:, side.joints.hand] = 1
    return poses, palm


def degrees_between(first, second):
    return np.degrees(length(to_vector(inverse(first) @ second)))


def curls(posture, side):
    return degrees_between(posture.rotations[side.hand], posture.rotations[side.fingers[5::3]])


@pytest.mark.parametrize("seed", range(6))
def test_a_palm_turns_as_its_keypoints_do(source, seed):
    side, wrist = bones.SIDES[seed % 2], np.random.default_rng(seed).uniform(-1, 1, 3) * (1.4, 0.9, 0.35)
    poses, palm = gesturing(source, side, wrist, AT_EASE)
    assert degrees_between(Motion(source.body.armature, poses).posture(15).rotations[side.hand], palm) < 20


@pytest.mark.parametrize("is_flat", [False, True])
@pytest.mark.parametrize("side", bones.SIDES)
def test_one_finger_points_out_of_a_fist(source, side, is_flat):
    poses, _ = gesturing(source, side, (0, 0, 0), np.vstack([AT_EASE[:2], GRIP[2:]]))
    poses.points[:, sk.HANDS, 2] *= not is_flat
    index, *others = curls(Motion(source.body.armature, poses).posture(15), side)
    assert index < 45 and min(others) > 110


def test_a_lost_hand_eases_to_rest(source):
    side = bones.SIDES[0]
    poses, _ = gesturing(source, side, (0.8, 0.6, 0), GRIP, 60)
    poses.scores[30:, sk.HANDS] = 0
    motion = Motion(source.body.armature, poses)
    found = np.array([curls(motion.posture(frame), side).mean() for frame in range(60)])
    assert found[15] > 110 and found[-1] < 30 and abs(np.diff(found)).max() < 30


def test_cleaning_keeps_a_seldom_seen_hand_on_its_swinging_arm(source):
    side = bones.SIDES[0]
    poses, _ = gesturing(source, side, (0, 0, 0), AT_EASE, 31)
    swing = 0.3 * source.body.armature.posture.scale * np.sin(np.arange(31) / 3)
    poses.points[:, [*side.joints.arm[1:], *range(sk.POINTS)[side.joints.hand]], 0] += swing[:, None]
    poses.scores[np.arange(31) % 10 > 0, sk.HANDS] = 0
    cleaned = clean(replace(poses, steady=False))
    hand, first = cleaned.points[:, side.joints.hand], poses.points[0, side.joints.hand]
    assert cleaned.seen[:, side.joints.hand].all()
    assert length(hand[:, 0, :2] - cleaned.points[:, side.joints.wrist, :2]).max() < 1
    assert np.allclose(unit(hand[:, 9] - hand[:, 0]), unit(first[9] - first[0]), atol=0.01)


def test_a_finger_that_points_for_an_instant_stays_with_the_others(source):
    side = bones.SIDES[0]
    poses, _ = gesturing(source, side, (0, 0, 0), GRIP)
    poses.points[13:18] = gesturing(source, side, (0, 0, 0), np.vstack([AT_EASE[:2], GRIP[2:]]))[0].points[0]
    assert np.ptp(curls(Motion(source.body.armature, poses).posture(15), side)) < 45


def test_a_seldom_seen_hand_turns_with_its_forearm(source):
    side = bones.SIDES[0].joints
    poses, _ = gesturing(source, bones.SIDES[0], (0, 0, 0), AT_EASE, 31)
    carried, elbow = [side.wrist, *range(sk.POINTS)[side.hand]], to_complex(poses.points[:, [side.elbow]])
    turns = np.exp(-1.2j * np.sin(np.pi * np.arange(31) / 10) ** 2)[:, None]
    truth = elbow + (to_complex(poses.points[:, carried]) - elbow) * turns
    poses.points[:, carried, 0], poses.points[:, carried, 1] = truth.real, truth.imag
    poses.scores[np.arange(31) % 10 > 0, sk.HANDS] = 0
    found = to_complex(clean(replace(poses, steady=False), smoothing=0).points[:, carried])
    assert abs(found - truth).max() < 0.05 * source.body.armature.posture.scale


@pytest.mark.parametrize(("score", "opens"), [(0.6, True), (1, False)])
def test_cupped_fingers_that_point_at_the_camera_open_only_if_they_are_doubted(source, score, opens):
    side, cupped = bones.SIDES[0], np.vstack([AT_EASE[:1], 0.45 * GRIP[1:]])
    found = []
    for twist in np.linspace(-1.5, 1.5, 5):
        poses, _ = gesturing(source, side, (twist, 0, 0), cupped)
        poses.scores[:, side.joints.hand] = score
        found.append(curls(Motion(source.body.armature, poses).posture(15), side).mean())
    assert max(found) > 45 and (min(found) < 25) == opens
