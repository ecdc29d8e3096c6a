"""Braids and curls are told from straight hair, and cloth of the hair's colour is not hair."""

import numpy as np
import pytest
from posing import still

from motion_core.body.cords import cord_alpha, cord_shading
from motion_core.body.figure import Figure
from motion_core.body.garments import Garments
from motion_core.body.tresses import tresses
from motion_core.common.imaging import resize


def garments_of(name):
    folder = "parsing/train/photos" if name[0].isdigit() else "stills"
    return Garments.of(Figure.of(still(name, folder).subject))


def test_braids_are_corded_and_loose_hair_is_not():
    assert garments_of("street_patterned_dress.jpg").corded == 1
    assert garments_of("street_floral_gown.jpg").corded == 0


def test_a_jumper_of_the_hairs_colour_is_not_taken_for_locks():
    garments = garments_of("0419.jpg")
    assert garments.long_hair.any() and not garments.thin_locks.any()


def test_an_afro_is_curly_and_long_straight_hair_is_not():
    assert garments_of("0211.jpg").curls == 1
    assert garments_of("street_floral_gown.jpg").curls == 0


def test_ringlets_change_sooner_down_the_hair_than_straight_locks():
    straight, curly = (tresses((200, 300), 200, 0, curls) for curls in (0, 1))
    assert (straight[5:] * straight[:-5]).mean() > 0.7 > 0.3 > (curly[5:] * curly[:-5]).mean()


@pytest.mark.parametrize("size", [(448, 300), (700, 520)])
def test_the_gaps_between_cords_lie_in_their_shade_at_any_size(size):
    alpha = resize(cord_alpha(np.ones((384, 448))).astype(np.float32), size)
    shading = cord_shading(size[::-1])
    assert shading[alpha < 0.3].mean() < -0.5 < 0.3 < shading[alpha > 0.9].mean()
    assert cord_alpha(np.zeros((384, 448))).min() > 0.99
