"""Straps, linings and what is worn under something else keep their own colour and place."""

import numpy as np
import pytest
from posing import drawn, labels_of, still, wide_step
from scipy.ndimage import binary_fill_holes
from support import turned

from motion_core.body.bones import Part
from motion_core.body.openings import down_the_opening
from motion_core.body.straps import with_even_straps
from motion_core.body.swatch import SKIN, Swatch
from motion_core.body.views import View
from motion_core.common.imaging import grow
from motion_core.parsing.labels import Label
from motion_core.pose import skeleton as sk

TORSO, SHAPE = 200, (200, 240)
ROWS, COLUMNS = np.indices(SHAPE)
X = (COLUMNS - 119.5) / TORSO
COAT, JUMPER = np.float32([150, 90, 40]), np.float32([20, 200, 160])


def trunk(colours, materials, trust):
    surface, trust = np.dstack([X, ROWS / TORSO - 1.1, 0 * X - 0.2]), trust.astype(np.float32)
    return Swatch(Part.TRUNK, colours, materials, trust, trust, trust, 0 * X, surface, 0 * X, Label.UPPER_CLOTHES)


@pytest.mark.parametrize(
    ("rows", "is_continued"), [(slice(None), True), (slice(70, 100), False)], ids=["jumper", "logo"]
)
def test_a_jumper_goes_on_under_the_hair_and_a_logo_does_not(rows, is_continued):
    colours, materials = np.tile(COAT, (*SHAPE, 1)), np.full(SHAPE, Label.UPPER_CLOTHES, np.uint8)
    colours[rows, 100:140] = JUMPER
    made_up = down_the_opening(trunk(colours, materials, ROWS >= 70), materials, np.tile(COAT, (*SHAPE, 1)), TORSO)
    assert made_up[30, 120] == pytest.approx(JUMPER if is_continued else COAT, abs=10)
    assert made_up[30, 60] == pytest.approx(COAT, abs=1)


@pytest.mark.parametrize("seed", range(3))
def test_a_chewed_strap_becomes_as_even_as_the_one_that_is_seen(seed):
    bites = np.repeat(np.random.default_rng(seed).uniform(-0.025, 0.025, 25), 8)[:, None] * (X < 0)
    materials = np.where(abs(abs(X) - 0.22 + bites) < 0.035, Label.DRESS, SKIN).astype(np.uint8)
    even = with_even_straps(trunk(np.zeros((*SHAPE, 3)), materials, X > 0), materials, TORSO) == Label.DRESS
    assert np.ptp(even.argmax(1)) <= 1 and even[:, :120].sum(1).min() > 10
    assert np.array_equal(even[:, 135:], materials[:, 135:] == Label.DRESS)


def test_a_shoulder_bag_hangs_by_a_strap_over_the_shoulder():
    view = View.of(still("street_floral_gown.jpg").subject)
    bag, strap = (view.vertices[view.of_shell(name)] for name in ("bag 0", "bag 0 strap"))
    assert strap[:, 1].min() < -1.05 and strap[:, 1].max() > bag[:, 1].min()


def test_a_hood_has_the_lining_that_shows_beside_the_neck():
    shells = View.of(still("photo_man_red_jacket.png").subject).shells
    lining = next(shell.lining for shell in shells if shell.name == "hood")
    assert lining.min() > 150 and np.ptp(lining) < 25


def test_a_crew_neck_gets_no_collar():
    assert not View.of(still("photo_man_apose_front.jpg").subject).shells


def test_a_dress_has_one_label_from_its_straps_to_its_belt():
    source = still("street_white_dress.jpg")
    labels = labels_of(source, turned(wide_step(source), np.array([180])), 0)
    back = labels[: np.flatnonzero((labels == Label.BELT).any(1))[0]]
    assert min((back == Label.DRESS).sum(), (back == Label.UPPER_CLOTHES).sum()) < 0.01 * (back > 0).sum()


def test_in_its_own_pose_nothing_is_drawn_outside_the_matte():
    source = still("char_armoured_knight.png")
    (picture,) = drawn(source, source.subject.pose)
    is_opaque, matte = picture[..., 3] > 127, source.subject.matte > 0.4
    assert (is_opaque & ~grow(matte, 3)).sum() < 0.001 * matte.sum()


def test_an_open_collar_does_not_close_over_the_shirt_in_it():
    source = still("ai_half_man_denim.jpg")
    poses = turned(source.subject.pose, np.array([25]))
    (picture,), labels, torso = drawn(source, poses), labels_of(source, poses, 0), poses.body_sizes()[0]
    rows, columns = np.nonzero(labels == Label.FACE)
    throat, middle = rows.max(), int(np.median(columns[rows == rows.max()]))
    red, _, blue = picture[throat + 2 : throat + int(0.06 * torso), middle, :3].T.astype(int)
    assert (red > blue).all()


def test_hair_that_flies_in_the_photo_falls_unbroken_from_the_head_down_the_back():
    source = still("char_armoured_knight.png")
    poses = turned(wide_step(source), np.array([180]))
    neck, torso = int(poses.points[0, sk.NECK, 1]), poses.body_sizes()[0]
    rows = labels_of(source, poses, 0)[neck - int(0.3 * torso) : neck + int(0.5 * torso)]
    assert (rows == Label.HAIR).sum(1).min() > 0.1 * torso


def test_no_background_shows_inside_a_turned_collar():
    source = still("ai_half_man_denim.jpg")
    poses = turned(wide_step(source), np.array([-40, -25, 25, 40]))
    torso = poses.body_sizes()[0]
    for picture, (x, y) in zip(drawn(source, poses), poses.points[:, sk.NECK, :2], strict=True):
        is_solid = picture[int(y - 0.3 * torso) : int(y), int(x - 0.25 * torso) : int(x + 0.25 * torso), 3] > 127
        assert (binary_fill_holes(is_solid) & ~is_solid).sum() < 1e-4 * torso**2


def test_a_belt_goes_round_though_the_shirt_hides_it_at_the_hips():
    source = still("street_man_green_workwear.jpg")
    poses = turned(wide_step(source), np.array([180]))
    assert (labels_of(source, poses, 0) == Label.BELT).any(0).sum() > 0.4 * poses.body_sizes()[0]


def test_a_sliver_of_a_bag_is_there_in_the_photos_pose_alone():
    source = still("street_patterned_dress.jpg")
    own, moved = (
        (labels_of(source, poses, 0) == Label.BAG).sum() for poses in (source.subject.pose, wide_step(source))
    )
    assert own > 0.5 * (source.subject.labels == Label.BAG).sum() and moved == 0


@pytest.mark.parametrize(("name", "is_bare"), [("photo_woman_hat_bag.png", True), ("photo_man_red_jacket.png", False)])
def test_only_feet_in_sandals_are_slimmed(name, is_bare):
    source = still(name)
    view = View.of(source.subject)
    feet = view.within(Part.LEFT_FOOT, Part.RIGHT_FOOT)
    assert (abs(source.body.vertices - view.vertices)[feet].max() > 0.015) == is_bare
