"""What hangs from the body lags, swings and settles, alike at any rate."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from posing import labels_of, still

from motion_core.body.sway import AT_REST, Sway
from motion_core.motion.swaying import sway_of
from motion_core.parsing.labels import Label
from motion_core.pose import skeleton as sk

SCALE = 200


def stepping(rate, seconds=5):
    """Keypoints that move right by one unit between 0.5 and 1 second, and their times."""
    times = np.arange(seconds * rate) / rate
    travel = (1 - np.cos(np.pi * (2 * times - 1).clip(0, 1))) / 2
    return SCALE * (sk.STANDING + travel[:, None, None] * (1, 0, 0)), times


def swayed(keypoints, rate=30, shots=None):
    return sway_of(keypoints, np.full(len(keypoints), SCALE), Fraction(rate), shots or [slice(0, len(keypoints))])


def test_cloth_lags_overshoots_and_settles():
    keypoints, times = stepping(30)
    slopes = swayed(keypoints).cloth[:, 0]
    assert not slopes[times <= 0.5].any()
    assert slopes[(times > 0.55) & (times < 0.85)].max() < 0
    assert slopes[(times > 1) & (times < 1.5)].max() > 0.1
    assert abs(slopes[times > 4]).max() < 0.01


@pytest.mark.parametrize("rate", [12, 24, 60])
def test_any_rate_swings_alike(rate):
    reference = swayed(stepping(120)[0], 120).cloth[:: 120 // rate]
    assert abs(swayed(stepping(rate)[0], rate).cloth - reference).max() < 0.5 / rate


@pytest.mark.parametrize("seed", range(3))
def test_steady_travel_and_a_cut_swing_nothing(seed):
    random = np.random.default_rng(seed)
    keypoints = SCALE * sk.STANDING + np.arange(40)[:, None, None] * random.normal(0, 10, 3)
    keypoints[20:] += random.normal(0, 300, 3)
    sway = swayed(keypoints, shots=[slice(0, 20), slice(20, 40)])
    assert max(abs(each).max() for each in (sway.cloth, sway.hair, sway.bags, sway.twist, sway.flare)) < 1e-5


def test_a_spin_flares_cloth_and_leaves_it_behind():
    turns = np.exp(1j * 6 * (np.arange(12) / 30 - 0.1).clip(0))
    flat = (sk.STANDING[:, 0] + 1j * sk.STANDING[:, 2]) * turns[:, None]
    keypoints = SCALE * np.dstack([flat.real, np.tile(sk.STANDING[:, 1], (12, 1)), flat.imag])
    sway = swayed(keypoints)[8]
    # The front is turning to the right.
    across, _, depth = Sway(AT_REST.cloth, sway.twist, sway.flare, sway.hair, sway.bags).of_cloth(np.array([0, 0, -1]))
    assert across < -0.1 and depth < -0.1


def test_a_skirt_trails_a_step_sideways():
    source = still("street_white_dress.jpg")
    poses = replace(source.subject.pose[[0] * 12], rate=Fraction(30))
    poses.points[:, :, 0] += 0.005 * poses.body_sizes()[0] * np.arange(12)[:, None] ** 2 / 2

    def hem(poses, frame):
        rows, columns = np.nonzero(np.isin(labels_of(source, poses, frame), (Label.DRESS, Label.SKIRT)))
        return columns[rows > np.quantile(rows, 0.85)].mean()

    assert hem(poses, 11) < hem(poses[[11]], 0) - 0.03 * poses.body_sizes()[0]
