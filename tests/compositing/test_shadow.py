from dataclasses import replace

import numpy as np
import pytest

from motion_core.compositing.blending import OwnScene, over
from motion_core.media.frames import Frame
from motion_core.pipeline import transfer

PLATE = np.full((520, 400, 3), 200, np.uint8)


def figure(left_sole=450, right_sole=450, shift=0):
    """A trunk on two legs, which end at those rows."""
    picture = np.zeros((520, 400, 4), np.uint8)
    picture[60:260, 140:260] = picture[260:left_sole, 140:170] = picture[260:right_sole, 230:260] = 255
    return Frame.of_picture(np.roll(picture, shift, 1))


def darkness(frame, strength=0.5):
    return over(frame, PLATE, 0)[..., 0].astype(int) - over(frame, PLATE, strength)[..., 0]


def test_the_floor_is_darkest_at_the_soles_and_the_rest_is_untouched():
    shade = darkness(figure())
    assert min(shade[451, 155], shade[451, 245]) > 5 * shade[451, 200] > 15
    assert shade.min() == 0 and shade[:300].max() == 0 and shade[:, :30].max() == 0


def test_a_foot_that_is_further_back_has_its_own_shadow_and_a_lifted_one_has_none():
    standing = darkness(figure())[451, 245]
    assert darkness(figure(right_sole=425))[426, 245] > 0.7 * standing
    assert darkness(figure(right_sole=340))[341, 245] < 0.1 * standing


def test_a_jump_leaves_a_fainter_shadow_on_the_floor():
    shade = darkness(replace(figure(390, 390), floor=450))
    assert 10 < shade[420:460].max() < 0.7 * darkness(figure()).max()
    assert shade[420:460].max() > shade[391, 155]


def test_the_shadow_changes_smoothly_as_a_foot_rises():
    shades = np.stack([darkness(figure(right_sole=row))[:, 265:] for row in range(450, 330, -2)])
    assert abs(np.diff(shades, axis=0)).max() < 16


@pytest.mark.parametrize("seed", range(5))
def test_a_shadow_has_no_edge_where_its_grid_ends(seed):
    random = np.random.default_rng(seed)
    shade = darkness(figure(*random.integers(380, 450, 2), random.integers(-40, 40)), 1)
    assert abs(np.diff(shade, axis=0))[shade[1:] == 0].max() <= 2


@pytest.mark.parametrize("floor", [-900, 5, 519, 2000])
def test_a_floor_off_the_picture_or_a_clear_frame_is_no_fault(floor):
    frame = replace(figure(), floor=floor)
    assert darkness(frame).min() == 0
    assert not darkness(replace(frame, pixels=0 * frame.pixels)).any()


def test_a_leg_casts_its_shadow_back_from_its_shoe_and_none_towards_the_camera():
    shade = darkness(figure())
    assert shade[430, 275] > 10 > shade[470, 275]


def test_a_floor_with_the_photos_own_shadow_gets_no_second_one():
    shade = over(figure(), PLATE, 0)[..., 0].astype(int) - over(figure(), PLATE, 0.5, OwnScene(None))[..., 0]
    assert shade[451, 245] > 30 and shade[:420].max() <= 1


def test_a_plate_of_the_photo_is_told_from_another_background(source):
    stream = transfer(source, source.subject.pose)
    assert OwnScene.of(stream, source.plate) and not OwnScene.of(stream, 255 - source.plate)
