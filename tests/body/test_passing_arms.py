from fractions import Fraction

import numpy as np
import pytest

from motion_core.common.arrays import length, lerp
from motion_core.motion.depth import forearms_at_length
from motion_core.motion.passing import clear_of_trunk, over_forearms
from motion_core.pose import skeleton as sk
from motion_core.pose.sequence import PoseSequence

TORSO, FRAMES = 150, 60
WRISTS = [sk.L_WRIST, sk.R_WRIST]


def crossing(seed, apart=0.0):
    """Keypoints [T, 25, 3] whose forearms swing into an X and back, `apart` torso lengths in depth but for noise."""
    random = np.random.default_rng(seed)
    body = np.tile(sk.STANDING.astype(float), (FRAMES, 1, 1))
    swing = np.sin(np.linspace(0, np.pi, FRAMES))
    for side, sign in zip(sk.SIDES, (1, -1), strict=True):
        angles = lerp(-0.5, random.uniform(0.8, 1.1), swing)
        body[:, side.elbow] = sign * 0.3, random.uniform(-0.45, -0.35), -0.4 + sign * apart / 2
        forearm = np.column_stack([-sign * np.sin(angles), -np.cos(angles), random.normal(0, 0.03, FRAMES)])
        body[:, side.wrist] = body[:, side.elbow] + 0.5 * forearm
    return TORSO * body + (300, 400, 0)


def shifts_of(body):
    return over_forearms(body, np.full(FRAMES, TORSO), PoseSequence.of_body(body, (600, 800), Fraction(30)))


def gaps(body):
    """[T]: between the forearms' axes, in torso lengths."""
    shares = np.linspace(0, 1, 30)[:, None]
    left, right = (lerp(body[:, None, side.elbow], body[:, None, side.wrist], shares) for side in sk.SIDES)
    return length(left[:, :, None] - right[:, None]).min((1, 2)) / TORSO


@pytest.mark.parametrize("seed", range(8))
def test_one_forearm_passes_before_the_other_for_as_long_as_they_touch(seed):
    body = crossing(seed)
    shifts, touching = shifts_of(body), gaps(body) < 0.1
    assert touching.sum() > FRAMES / 3 and shifts.max() <= 0 and not np.delete(shifts, WRISTS, 1).any()
    body[..., 2] += shifts
    assert gaps(body).min() > 0.12
    left, right = body[touching][:, WRISTS, 2].T
    assert (left < right).all() or (right < left).all()


@pytest.mark.parametrize(("apart", "nearer"), [(-0.1, sk.L_WRIST), (0.1, sk.R_WRIST)])
def test_the_forearm_that_is_nearer_comes_forward(apart, nearer):
    assert np.flatnonzero(shifts_of(crossing(0, apart)).any(0)).tolist() == [nearer]


def test_forearms_that_cross_clear_of_each_other_stay_where_they_are():
    assert not shifts_of(crossing(0, apart=0.4)).any()


@pytest.mark.parametrize("seed", range(6))
def test_a_forearm_that_points_at_the_camera_keeps_its_length_and_its_side(seed):
    random, body = np.random.default_rng(seed), np.tile(sk.STANDING.astype(float), (FRAMES, 1, 1))
    body[:, sk.L_ELBOW, 2] = -0.4
    body[:, sk.L_WRIST] = body[:, sk.L_ELBOW] + random.normal(0, 0.05, (FRAMES, 3))
    body[..., 2] += forearms_at_length(body, np.ones(FRAMES), sk.STANDING, 30)
    forearms = body[:, sk.L_WRIST] - body[:, sk.L_ELBOW]
    assert length(forearms).min() > 0.79 * length(sk.STANDING[sk.L_WRIST] - sk.STANDING[sk.L_ELBOW])
    assert forearms[:, 2].max() < 0 and np.array_equal(
        body[:, sk.R_WRIST], np.tile(sk.STANDING[sk.R_WRIST], (FRAMES, 1))
    )


@pytest.mark.parametrize("seed", range(4))
def test_a_hand_before_the_belly_does_not_pass_through_it_for_a_moments_wrong_depth(source, seed):
    armature, random = source.body.armature, np.random.default_rng(seed)
    body = np.tile(armature.markers, (FRAMES, 1, 1))
    body[:, sk.L_ELBOW], body[:, sk.L_WRIST] = (0.4, -0.5, -0.1), (0.15, -0.1, -0.25)
    start = random.integers(10, 40)
    body[start : start + 5, sk.L_WRIST, 2] = random.uniform(0.2, 0.35)
    body = TORSO * body + (300, 400, 0)
    poses = PoseSequence.of_body(body, (600, 800), Fraction(30))
    body[..., 2] += clear_of_trunk(body, np.full(FRAMES, TORSO), poses, armature)
    assert body[:, sk.L_WRIST, 2].max() < -0.15 * TORSO
