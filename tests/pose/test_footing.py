"""Feet stay put under a camera that sways, and what the person really does is kept."""

import numpy as np
import pytest
from support import standing

from motion_core.motion.builtin import builtin_motion
from motion_core.motion.retargeting import retarget
from motion_core.pose import skeleton as sk

TORSO, FRAMES = 150, 150
ANKLES = [sk.L_ANKLE, sk.R_ANKLE]
LEFT_FOOT = [sk.L_ANKLE, *sk.LEFT.foot]


def followed(driver):
    """[T, 25, 2] in torso lengths."""
    return retarget(driver, standing(), False).points[:, sk.BODY, :2] / TORSO


def sway(seed, frames):
    """[T, 1, 2] pixels."""
    phases = np.random.default_rng(seed).uniform(0, 7, 2)
    return 0.25 * TORSO * np.sin(np.arange(frames)[:, None, None] / 30 * np.array([1.3, 2]) + phases)


@pytest.mark.parametrize("seed", range(4))
def test_a_handheld_camera_does_not_move_someone_who_stands(seed):
    driver = builtin_motion("wave")
    driver.points[..., :2] += sway(seed, len(driver)) * np.median(driver.body_sizes()) / TORSO
    assert np.ptp(followed(driver)[:, ANKLES], axis=0).max() < 0.02


@pytest.mark.parametrize("seed", range(4))
def test_a_step_keeps_its_length_while_the_other_foot_stays(seed):
    driver = standing()[[0] * FRAMES]
    driver.points[:, LEFT_FOOT, 0] += np.interp(np.arange(FRAMES), (70, 80), (0, 0.6 * TORSO))[:, None]
    driver.points[..., :2] += sway(seed, FRAMES)
    left, right = followed(driver)[:, ANKLES, 0].T
    assert left[-1] - left[0] == pytest.approx(0.6, abs=0.08) and np.ptp(right) < 0.04


def test_a_jump_leaves_the_floor():
    driver = standing()[[0] * FRAMES]
    seconds = (np.arange(FRAMES) - 75) / 30
    driver.points[..., 1] -= TORSO * (0.6 - 9.8 * seconds**2).clip(0)[:, None]
    assert np.ptp(followed(driver)[:, sk.L_ANKLE, 1]) == pytest.approx(0.6, abs=0.06)


def test_a_pull_up_is_no_camera():
    driver = standing()[[0] * FRAMES]
    hanging = np.setdiff1d(np.arange(sk.BODY_POINTS), [sk.L_WRIST, sk.R_WRIST])
    driver.points[:, hanging, 1] -= 0.15 * TORSO * (1 - np.cos(np.arange(FRAMES) / 12))[:, None]
    assert np.ptp(followed(driver)[:, sk.L_ANKLE, 1]) > 0.24


def test_a_quick_zoom_does_not_resize_the_person():
    driver = standing()[[0] * 240]
    zoom = 1 - 0.09 * np.exp(-(((np.arange(240) - 120) / 22) ** 2))
    driver.points[:] *= zoom[:, None, None]
    heights = np.ptp(followed(driver)[:, [sk.NECK, sk.L_ANKLE], 1], axis=1)
    assert np.ptp(heights) < 0.05 * heights.mean()
