"""What a photo only seems to show does not become part of the body, and what it does show is kept."""

import numpy as np
import pytest
from posing import drawn, labels_of, still, wide_step
from support import turned

from motion_core.body.bones import ARMS, Part
from motion_core.body.figure import TORSO
from motion_core.body.gloves import glove_colour
from motion_core.body.levelling import with_level_hem
from motion_core.body.views import View
from motion_core.parsing.labels import Label


def street(name):
    return still(name, "parsing/train/photos")


def test_a_jacket_over_a_bag_is_no_coat():
    assert View.of(street("0338.jpg").subject).skirt is None


def test_a_shadow_on_the_ground_does_not_flare_the_trousers():
    assert View.of(street("0161.jpg").subject).mannequin.trouser_hem.radius < 0.22


def test_dots_are_no_drawstrings():
    assert not View.of(street("0244.jpg").subject).of_shell("hood").any()


def test_bare_arms_have_no_gloves():
    assert glove_colour(View.of(street("0304.jpg").subject).mannequin) is None


def test_sun_on_one_sleeve_does_not_bleach_both():
    source = street("0024.jpg")
    poses = turned(wide_step(source), np.array([180]))
    top = drawn(source, poses)[0][labels_of(source, poses, 0) == Label.UPPER_CLOTHES]
    assert np.quantile(top[:, 1], 0.85) < 90


@pytest.mark.parametrize(("name", "inked"), [("photo_man_red_jacket.png", 1), ("street_patterned_dress.jpg", 0)])
def test_a_tattoo_on_a_wrist_is_kept_and_a_shadow_is_none(name, inked):
    swatches = View.of(still(name).subject).swatches(1)
    assert sum(swatches[arm].tattoo is not None for arm in ARMS) == inked


@pytest.mark.parametrize(("name", "count"), [("ai_half_woman_polo.jpg", 1), ("photo_woman_short_dress.jpg", 0)])
def test_a_polo_shirt_has_a_collar_and_a_halter_has_none(name, count):
    assert sum(shell.name == "collar" for shell in View.of(still(name).subject).shells) == count


def test_a_crew_necks_rib_is_cloth_all_round_the_neck():
    source = still("photo_man_red_jacket.png")
    body = source.body
    uv = body.uv[body.charts == Part.NECK].reshape(-1, 2)
    hem = uv[uv[:, 1] > uv[:, 1].max() - 2]
    red, _, blue = body.atlas.colours.level(0)[hem[:, 1].astype(int), hem[:, 0].astype(int), :3].T.astype(int)
    assert np.median(red - blue) < 15


def test_a_fascinator_shows_its_flower_in_front_only():
    source = still("street_white_dress.jpg")
    poses = turned(source.subject.pose, np.array([15, 180]))
    poses = poses.shifted(0, 60, (poses.canvas[0], poses.canvas[1] + 60))
    front, back = (
        picture[labels_of(source, poses, frame) == Label.HAT].astype(int)
        for frame, picture in enumerate(drawn(source, poses))
    )
    assert (front[:, 0] > 2 * front[:, 1]).mean() > 0.08 > 0.02 > (back[:, 0] > 2 * back[:, 1]).mean()


def test_a_hem_that_the_camera_looks_down_on_is_lifted_in_front_only():
    body = View.of(still("ai_half_woman_polo.jpg").subject).mannequin
    rises = (body.lasting - with_level_hem(body).lasting)[:, 1] / TORSO
    assert 0.02 < rises.max() < 0.1 and rises.min() >= 0
    assert not rises[body.template.vertices[0, :, 2] > 0].any()
