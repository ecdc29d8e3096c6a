"""The back of a skirt has what its front has."""

import numpy as np
import pytest
from posing import labels_of, still, wide_step
from support import turned

from motion_core.body.panels import reflected_panels
from motion_core.body.piece import Piece
from motion_core.parsing.labels import Label

TORSO, SHAPE = 100, (200, 300)


def front_with(detail):
    shown = np.zeros(SHAPE, bool)
    shown[:, 100:200] = True
    base, facing = np.full((*SHAPE, 3), 4.8, np.float32), np.ones(SHAPE, np.float32)
    return Piece(
        np.dstack([detail * shown] * 3).astype(np.float32), base, shown | True, shown, shown, facing, False, True
    )


@pytest.mark.parametrize("seed", range(3))
def test_stitching_and_weave_go_all_round(seed):
    random = np.random.default_rng(seed)
    detail, row = random.normal(0, 0.03, SHAPE), random.integers(120, 190)
    detail[row] += 0.3
    panels, shares = reflected_panels(front_with(detail), 0, TORSO)
    behind = np.r_[10:90, 210:290]
    assert panels[row, behind].min() > 0.1 and shares[90:, behind].mean() > 0.9
    assert panels[90:115, behind].std() == pytest.approx(0.03, rel=0.35)


def test_pleats_go_round_and_a_cast_shadow_hardly_does():
    rows, columns = np.indices(SHAPE)
    pleats, shadow = (
        np.ptp(np.quantile(reflected_panels(front_with(detail), 0, TORSO)[0][100:190, 20:80], [0.15, 0.85]))
        for detail in (0.3 * np.sin(columns / 3), -0.6 * (np.hypot(rows - 150, columns - 150) < 25))
    )
    assert pleats > 0.35 and shadow < 0.3


@pytest.mark.parametrize(
    ("name", "has_band"), [("street_purple_long_skirt.jpg", True), ("photo_woman_hat_bag.png", False)]
)
def test_a_waistband_in_the_colour_of_the_top_goes_round(name, has_band):
    source = still(name)
    poses = turned(wide_step(source), np.array([180]))
    area = (labels_of(source, poses, 0) == Label.BELT).sum() / poses.body_sizes()[0] ** 2
    assert (area > 0.04) == has_band
