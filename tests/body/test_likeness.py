"""A limb that keeps the photo's pose is drawn from the photo, whatever the others do."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from posing import drawn, labels_of, still

from motion_core.common.arrays import to_complex
from motion_core.motion.solving import Motion
from motion_core.parsing.labels import ARMS
from motion_core.pose import skeleton as sk

PHOTO = "photo_man_red_jacket.png"


def with_left_arm_out(source, frames=1):
    poses, side = source.subject.pose[[0] * frames], sk.LEFT
    arm = to_complex(poses.points[0, side.arm[1:]] - poses.points[0, side.shoulder]) * np.exp(-0.6j)
    poses.points[:, side.arm[1:], :2] = poses.points[0, side.shoulder, :2] + np.stack([arm.real, arm.imag], -1)
    return poses


def near(picture, point, radius=25):
    x, y = point[:2].round().astype(int)
    return picture[y - radius : y + radius, x - radius : x + radius].astype(float)


@pytest.mark.parametrize("seed", range(2))
def test_a_resting_hand_stays_the_photos_under_noisy_depth(seed):
    source = still(PHOTO)
    poses, size = with_left_arm_out(source), source.subject.pose.body_sizes()[0]
    poses.points[0, sk.RIGHT.arm[1:], 2] += np.random.default_rng(seed).normal(0, 0.1 * size, 2)
    hand = poses.points[0, sk.R_WRIST] + (0, 0.15 * size, 0)
    result, photo = near(drawn(source, poses)[0], hand), near(source.subject.picture, hand)
    assert abs(result[..., :3] - photo)[result[..., 3] == 255].mean() < 4


def test_a_hand_that_has_left_leaves_nothing_on_a_resting_leg():
    source = still(PHOTO)
    poses = with_left_arm_out(source)
    was_hand = (source.subject.labels == ARMS[0]) & (np.arange(poses.canvas[1]) > poses.points[0, sk.L_HIP, 1])[:, None]
    uncovered = was_hand & ~np.isin(labels_of(source, poses, 0), (0, *ARMS))
    assert uncovered.sum() > 100
    assert np.quantile(drawn(source, poses)[0][uncovered][:, 0], 0.98) < 80  # the shorts are navy


def test_passing_through_the_photos_pose_does_not_flash():
    source = still(PHOTO)
    poses = replace(with_left_arm_out(source, 21), rate=Fraction(30))
    poses.points[10] = source.subject.pose.points[0]
    likeness = Motion(source.body.armature, poses).likeness(10)
    assert likeness.left_arm < 0.05 and min(likeness.legs, likeness.right_arm) > 0.99
