from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from support import difference, mirrored, random_motion, standing

from motion_core.motion.builtin import builtin_motion
from motion_core.pose import skeleton as sk
from motion_core.pose.cleaning import clean


def body(poses):
    return poses.points[:, sk.BODY, :2]


def jittered(poses, seed, pixels=3):
    noise = np.random.default_rng(seed).normal(0, pixels, poses.points.shape).astype(np.float32)
    return replace(poses, points=poses.points + noise)


@pytest.mark.parametrize("seed", range(5))
def test_jitter_falls_and_nothing_lags(seed):
    truth = random_motion(seed)
    cleaned = body(clean(jittered(truth, seed)))
    assert difference(cleaned, body(truth)) < 0.6 * difference(body(jittered(truth, seed)), body(truth))
    errors = [difference(np.roll(cleaned, lag, 0)[2:-2], body(truth)[2:-2]) for lag in (-1, 0, 1)]
    assert np.argmin(errors) == 1


@pytest.mark.parametrize("seed", range(5))
def test_scale_shift_and_mirror_change_nothing(seed):
    noisy = jittered(random_motion(seed), seed)
    cleaned, moved = clean(noisy), replace(noisy, points=noisy.points * 2.5 + 40)
    assert np.allclose(body(clean(moved)), body(cleaned) * 2.5 + 40, atol=0.05)
    assert np.allclose(body(clean(mirrored(noisy))), body(mirrored(cleaned)), atol=0.05)


@pytest.mark.parametrize("joints", [range(25), [*sk.LEFT.leg, *sk.LEFT.foot, *sk.RIGHT.leg, *sk.RIGHT.foot]])
def test_sides_that_flip_for_a_few_frames_are_repaired(joints):
    truth, joints = builtin_motion("dance"), list(joints)
    flipped = truth.copy()
    flipped.points[50:55, joints] = truth.points[50:55, sk.MIRROR[joints]]
    assert abs(body(clean(flipped, 0)) - body(truth)).max() < 0.01


def test_short_gaps_are_filled_and_long_ones_stay():
    truth = builtin_motion("wave")
    holed = truth.copy()
    holed.scores[20:26] = holed.scores[60:100] = 0
    cleaned = clean(holed)
    assert cleaned.absences() == [(60, 100)] and len(cleaned) == len(truth)
    assert difference(body(cleaned)[20:26], body(truth)[20:26]) < 3


def test_nothing_is_smoothed_across_a_cut_but_a_glitch_is_dropped():
    places = [300] * 15 + [450] + [300] * 14 + [150] * 30
    poses = standing()[[0] * 60]
    poses.points[..., 0] += np.array(places)[:, None] - 300
    assert np.allclose(clean(poses).points[:, sk.NECK, 0], [300] * 30 + [150] * 30, atol=0.01)


def test_windows_are_in_seconds():
    def kept_of_a_wobble(rate):
        poses = replace(standing()[[0] * 4 * rate], rate=Fraction(rate))
        poses.points[:, sk.NOSE, 0] += 0.5 * np.sin(2 * np.pi * 2 * np.arange(4 * rate) / rate)
        return clean(poses).points[rate:-rate, sk.NOSE, 0].std()

    assert kept_of_a_wobble(30) == pytest.approx(kept_of_a_wobble(60), abs=0.03)
