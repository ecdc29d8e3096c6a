import numpy as np
import pytest

from motion_core.body.capsules import gaps_to
from motion_core.body.settling import Backstops, Sheet, settle, spread_evenly
from motion_core.common.arrays import length

ROWS, COLUMNS, DROP = 10, 24, 0.1


def tube(radius):
    angles, rows = np.meshgrid(np.arange(COLUMNS) * 2 * np.pi / COLUMNS, np.arange(ROWS))
    return np.dstack([radius * np.sin(angles), DROP * rows, radius * np.cos(angles)]).astype(np.float32)


def widths_of(points):
    return length(np.roll(points, -1, 1) - points)


def settled(points, capsule, floor=9.0):
    zeros, hanging = np.zeros((ROWS, COLUMNS), np.float32), tube(0.4)
    drops = np.diff(hanging, axis=0, prepend=hanging[:1])
    sheet = Sheet(drops, 1.2 * widths_of(hanging), np.float32(np.arange(ROWS) > 0), zeros[..., None])
    points = points.copy()
    settle(points, sheet, np.float32([capsule]), Backstops(0 * points, zeros - 1, zeros), 0.0, floor)
    return points


def test_a_lifted_tube_falls_and_keeps_its_length():
    lifted = tube(0.4)
    lifted[..., 0] += 0.6 * lifted[..., 1]
    lifted[..., 1] *= 0.8
    points = settled(lifted, [[5, 5, 5, 0.1], [5, 6, 5, 0.1]])
    assert np.array_equal(points[0], lifted[0]) and points[-1, :, 1].min() > 0.95 * DROP * (ROWS - 1)
    assert length(np.diff(points, axis=0)).max() < 1.02 * DROP


@pytest.mark.parametrize("seed", range(6))
def test_cloth_stays_out_of_a_limb_and_above_the_floor(seed):
    random = np.random.default_rng(seed)
    angle, reach, floor = random.uniform(0, 2 * np.pi), random.uniform(0.2, 0.35), random.uniform(0.7, 0.9)
    limb = np.float32([[0, 0, 0, 0.2], [reach * np.sin(angle), 0.45, reach * np.cos(angle), 0.18]])
    points = settled(tube(0.4), limb, floor)
    assert gaps_to(points[1:], limb[None])[0].min() > -0.005 and points[..., 1].max() <= floor + 1e-6
    assert abs(settled(tube(0.4), limb + np.float32([0.002, 0, 0, 0]), floor) - points).max() < 0.02


@pytest.mark.parametrize("seed", range(3))
def test_a_stretch_is_shared_round_the_ring(seed):
    points, widths = tube(0.4), widths_of(tube(0.4))
    axis = 2 * (seed % 2)
    points[..., axis] *= np.where(points[..., axis] > 0, np.random.default_rng(seed).uniform(1.5, 2), 1)
    shared = spread_evenly(points, widths, np.ones_like(widths))
    assert shared.min() > widths.max() and np.allclose(widths_of(points), shared, rtol=0.1)
