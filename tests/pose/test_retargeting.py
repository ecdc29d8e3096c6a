from dataclasses import replace

import numpy as np
import pytest
from support import mirrored, random_motion, standing, turned

from motion_core.common.arrays import length, to_complex, wrap_angle
from motion_core.motion.builtin import builtin_motion
from motion_core.motion.retargeting import retarget
from motion_core.pose import skeleton as sk
from motion_core.pose.facing import torso_yaw, with_depth
from motion_core.pose.proportions import bones, from_bones, scale_against
from motion_core.pose.sequence import PoseSequence

ARMS = [sk.L_ELBOW, sk.L_WRIST, sk.R_ELBOW, sk.R_WRIST]
LEGS = [sk.L_KNEE, sk.L_ANKLE, sk.R_KNEE, sk.R_ANKLE]


def body(poses):
    return poses.points[:, sk.BODY, :2]


def stubby():
    """Short legs and long arms."""
    pose = standing()
    offsets = bones(pose.points[:, sk.BODY])
    offsets[:, LEGS] *= 0.55
    offsets[:, ARMS] *= 1.2
    return PoseSequence.of_body(from_bones(offsets, pose.points[:, sk.NECK]), pose.canvas, pose.rate)


def test_a_persons_own_pose_comes_back():
    source = stubby()
    assert np.allclose(
        body(retarget(source.on_canvas((1800, 2400)).shifted(70, 9, (2000, 2500)), source)), body(source), atol=0.01
    )


@pytest.mark.parametrize("seed", range(6))
def test_scale_shift_and_mirror_change_nothing(seed):
    driver, source = random_motion(seed), stubby()
    result = retarget(driver, source, False)
    assert np.allclose(
        body(retarget(replace(driver, points=driver.points * 0.4 + 77), source, False)), body(result), atol=0.05
    )
    assert np.allclose(body(retarget(mirrored(driver), mirrored(source), False)), body(mirrored(result)), atol=0.05)


def test_own_lengths_with_the_drivers_directions_and_foreshortening():
    driver, source = builtin_motion("dance"), stubby()
    ours, theirs = (to_complex(bones(each.points[:, sk.BODY])) for each in (retarget(driver, source, scale=1), driver))
    assert abs(np.angle(ours[:, ARMS] / theirs[:, ARMS])).max() < 1e-3
    assert np.ptp(abs(ours[:, ARMS] / theirs[:, ARMS]), axis=0).max() < 1e-3
    own = length(bones(source.points[0, sk.BODY]))
    assert np.allclose(np.median(abs(ours), 0)[ARMS + LEGS], own[ARMS + LEGS], rtol=0.07)


def test_planted_feet_neither_slide_nor_float():
    driver, source = builtin_motion("dance"), stubby()
    ankle = retarget(driver, source, scale=1).points[:, sk.L_ANKLE, :2]
    planted = driver.points[:, sk.L_ANKLE, 1] > driver.points[:, sk.L_ANKLE, 1].max() - 1e-3
    assert planted.mean() > 0.4 and np.ptp(ankle[planted], axis=0).max() < 0.1
    assert ankle[planted][0, 1] == pytest.approx(source.points[0, sk.L_ANKLE, 1], abs=0.1)


def test_walking_towards_the_camera_keeps_proportions():
    driver = standing()[[0] * 90]
    driver.points[:] *= np.linspace(0.7, 1.4, 90, dtype=np.float32)[:, None, None]
    lengths = length(bones(retarget(driver, stubby(), False).points[:, sk.BODY]))
    assert np.ptp(lengths[:, sk.L_KNEE] / lengths[:, sk.L_ELBOW]) < 5e-3
    assert lengths[-1, sk.MID_HIP] / lengths[0, sk.MID_HIP] == pytest.approx(2, rel=0.01)


def test_half_bodies():
    driver, source = builtin_motion("dance"), standing()
    legless_driver, legless_source = driver.copy(), source.copy()
    for poses in (legless_driver, legless_source):
        poses.scores[:, LEGS + sk.LEFT.foot + sk.RIGHT.foot] = 0
    assert not retarget(driver, legless_source).seen[:, LEGS].any()
    standing_still = retarget(legless_driver, source, scale=1)
    assert np.allclose(standing_still.points[:, sk.L_ANKLE, :2], source.points[0, sk.L_ANKLE, :2], atol=0.01)


def test_a_long_walk_stays_in_the_picture():
    driver = replace(standing()[[0] * 120], canvas=(3000, 800))
    driver.points[..., 0] += np.linspace(0, 2400, 120)[:, None]
    x = retarget(driver, standing()).points[:, sk.NECK, 0]
    assert x.min() > 0 and x.max() < 600


@pytest.mark.parametrize("seed", range(6))
def test_a_motion_is_made_smaller_to_fit_and_is_otherwise_the_same(seed):
    driver, source = random_motion(seed), standing()
    left, top = source.points[0, sk.BODY, :2].min(0) - 70
    source = source.shifted(-left, -top, tuple(np.ptp(source.points[0, sk.BODY, :2], axis=0).astype(int) + 140))
    fitted, free = (body(retarget(driver, source, keep))[..., :2] for keep in (True, False))
    assert (fitted > 0).all() and (fitted < source.canvas).all()
    scale = fitted.std((0, 1)) / free.std((0, 1))
    assert scale[0] == pytest.approx(scale[1], abs=0.01) and 0.4 < scale[0] < 1.001


def test_a_given_scale_keeps_the_feet_on_the_floor():
    source = standing()
    half, whole = body(retarget(source, source, scale=0.5))[0, :, 1], body(source)[0, :, 1]
    assert half.max() == pytest.approx(whole.max()) and np.ptp(half) == pytest.approx(np.ptp(whole) / 2, abs=0.01)


def test_a_crouch_does_not_change_the_size():
    source = standing()
    driver = source[[0] * 90]
    offsets, flexion = bones(driver.points[:, sk.BODY]), 1.3 * np.sin(np.linspace(0, np.pi, 90))[:, None] ** 2
    for joints, turn in (
        ([sk.L_KNEE, sk.R_KNEE, sk.L_ELBOW, sk.R_ELBOW], -1),
        ([sk.L_ANKLE, sk.R_ANKLE, sk.MID_HIP], 0.6),
    ):
        turned = (offsets[:, joints, 1] + 1j * offsets[:, joints, 2]) * np.exp(1j * turn * flexion)
        offsets[:, joints, 1], offsets[:, joints, 2] = turned.real, turned.imag
    crouch = from_bones(offsets, driver.points[:, sk.NECK])
    scales = scale_against(driver, crouch, length(bones(source.points[0, sk.BODY])))
    assert scales == pytest.approx(1, abs=0.02)


def test_short_legs_on_wide_hips_do_not_cross():
    pose = standing()
    offsets = bones(pose.points[:, sk.BODY])
    offsets[:, LEGS] *= 0.3
    source = PoseSequence.of_body(from_bones(offsets, pose.points[:, sk.NECK]), pose.canvas, pose.rate)
    x = retarget(pose, source, False).points[0, :, 0]
    assert x[sk.L_ANKLE] - x[sk.R_ANKLE] > 0.8 * (x[sk.L_HIP] - x[sk.R_HIP])


def test_facing_and_limb_order_from_2d_alone():
    truth = turned(standing(), np.arange(0, 360, 3))
    flat = replace(truth, points=truth.points * np.float32([1, 1, 0]), has_depth=False)
    estimated = with_depth(flat).points
    assert np.degrees(abs(wrap_angle(torso_yaw(estimated) - torso_yaw(truth.points)))).max() < 30
    assert estimated[30, sk.L_WRIST, 2] > estimated[30, sk.NECK, 2] > estimated[30, sk.R_WRIST, 2]


@pytest.mark.parametrize("raised", [10, 50, 90], ids=lambda each: f"{each} of 100 frames")
def test_a_driver_whose_arms_are_mostly_raised_does_not_shorten_the_trunk(raised):
    source = standing()
    points = np.tile(source.points[:, sk.BODY], (100, 1, 1))
    for side in sk.SIDES:
        points[:raised, side.arm, 1] = 2 * points[:raised, [side.shoulder], 1] - points[:raised, side.arm, 1]
    points[:raised, [sk.NECK, *sk.LEFT.arm, *sk.RIGHT.arm], 1] -= 0.1 * source.body_sizes()[0]
    result = retarget(PoseSequence.of_body(points, source.canvas, source.rate), source, scale=1)
    for joint in (sk.NECK, sk.NOSE):
        found, wanted = (length(each[-1, joint] - each[-1, sk.MID_HIP]) for each in (body(result), body(source)))
        assert found == pytest.approx(wanted, rel=0.02)
