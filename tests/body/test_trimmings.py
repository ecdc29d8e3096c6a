"""Rolled sleeves, gloves, pockets and sandals go round where a photo has them, and nowhere else."""

from functools import cache

import numpy as np
import pytest
from posing import drawn, labels_of, still, wide_step
from support import turned

from motion_core.body import bones
from motion_core.body.gloves import glove_colour
from motion_core.body.pockets import cargo_pockets
from motion_core.body.rolled_sleeves import ROLLS
from motion_core.body.views import View
from motion_core.common.rotations import from_vector
from motion_core.motion.looks import kept_bowed
from motion_core.parsing import labels as lb
from motion_core.pose import skeleton as sk

WORKWEAR, CHINOS, COAT = "street_man_green_workwear.jpg", "street_man_chinos.jpg", "street_camel_coat.jpg"
JACKET, POLO, POCKETED = "photo_man_red_jacket.png", "ai_half_woman_polo.jpg", "ai_woman_blue_tracksuit.jpg"


@cache
def view_of(name):
    return View.of(still(name).subject)


@pytest.mark.parametrize("name", [WORKWEAR, CHINOS, COAT, JACKET, POLO, POCKETED])
def test_each_is_found_only_where_it_is_worn(name):
    view = view_of(name)
    body, shells = view.mannequin, {shell.name for shell in view.shells}
    assert (set(ROLLS) <= shells) == (name in (WORKWEAR, CHINOS))
    assert (glove_colour(body) is not None) == (name == COAT)
    assert (cargo_pockets(body) is not None) == (name == WORKWEAR)


@pytest.mark.parametrize("degrees", [0, 180])
def test_no_skin_shows_above_a_roll(degrees):
    source = still(WORKWEAR)
    poses = turned(wide_step(source), np.array([degrees]))
    is_skin = lb.select(labels_of(source, poses, 0), lb.SKIN)
    for side in sk.SIDES:
        x, y = np.linspace(*poses.points[0, [side.shoulder, side.wrist], :2], 60).round().astype(int).T
        assert np.diff(is_skin[y, x].astype(int)).tolist().count(1) == 1 and is_skin[y[-10], x[-10]]


def test_one_glove_dresses_both_hands():
    source = still(COAT)
    poses = wide_step(source)
    (picture,) = drawn(source, poses)
    for side in sk.SIDES:
        elbow, wrist = poses.points[0, [side.elbow, side.wrist], :2]
        x, y = (wrist + 0.25 * (wrist - elbow)).round().astype(int)
        palm = picture[y - 6 : y + 6, x - 6 : x + 6].reshape(-1, 4)
        assert np.median(palm[palm[:, 3] == 255, :3], 0).max() < 70


def test_a_sandal_is_only_strap_and_skin():
    source = still("photo_woman_hat_bag.png")
    poses = turned(wide_step(source), np.array([180]))
    (picture,), reach = drawn(source, poses), round(0.1 * poses.body_sizes()[0])
    x, y = poses.points[0, sk.L_ANKLE, :2].round().astype(int)
    heel = picture[y - reach : y + reach, x - reach : x + reach].reshape(-1, 4)
    red = heel[heel[:, 3] == 255, 0]
    assert (red < 70).mean() > 0.15 and (red > 150).mean() > 0.15 and ((red >= 70) & (red <= 150)).mean() < 0.2


def test_a_column_skirt_hangs_alike_on_both_sides():
    source = still("street_purple_long_skirt.jpg")
    poses = wide_step(source)
    skirt = lb.select(labels_of(source, poses, 0), (lb.Label.SKIRT, lb.Label.DRESS))
    rows = np.flatnonzero(skirt.any(1))
    rows = rows[len(rows) // 5 : -len(rows) // 5]
    middles = [np.flatnonzero(skirt[row])[[0, -1]].mean() for row in rows]
    assert np.ptp(middles) < 0.08 * poses.body_sizes()[0]


@pytest.mark.parametrize(("in_photo", "wanted", "shown"), [(16, 0, 11.2), (16, 25, 25), (4, -10, -10)])
def test_only_a_bowed_head_is_kept_from_rising(in_photo, wanted, shown):
    def bowed(degrees):
        rotations = np.tile(np.eye(3), (bones.COUNT, 1, 1))
        rotations[bones.HEAD] = from_vector(np.radians([degrees, 0, 0]))
        return rotations

    assert kept_bowed(bowed(wanted)[None], bowed(in_photo))[0] == pytest.approx(bowed(shown)[bones.HEAD], abs=1e-3)
