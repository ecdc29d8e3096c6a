"""A shadow on a studio's wall is measured in the photo, and cast again."""

import cv2
import numpy as np
import pytest

from motion_core.common.arrays import to_bytes
from motion_core.common.imaging import Box, blur
from motion_core.compositing.wall import WallShadow

WALL = np.full((600, 500, 3), 230, np.uint8)
MATTE = cv2.ellipse(np.zeros((600, 500), np.float32), (250, 320), (55, 250), 0, 0, 360, 1, -1)
SIZE = np.sqrt(MATTE.sum())


def shadowed(offset, deviation):
    shape = blur(np.roll(MATTE, np.round(SIZE * offset[::-1]).astype(int), (0, 1)), deviation * SIZE)
    return to_bytes(WALL * np.exp(-0.25 * shape[..., None]))


@pytest.mark.parametrize("seed", range(4))
def test_the_shadow_comes_back_where_the_photo_had_it(seed):
    random = np.random.default_rng(seed)
    offset = np.array([random.choice([-1, 1]) * random.uniform(0.25, 0.6), random.uniform(0, 0.1)])
    picture, box = shadowed(offset, random.uniform(0.04, 0.15)), Box.of_mask(MATTE > 0)
    shadow, result = WallShadow.of(picture, WALL, MATTE), WALL.copy()
    shadow.cast(result, to_bytes(255 * MATTE[box.slices]), box, None, 1)
    assert shadow.offset == pytest.approx(offset, abs=0.06)
    assert abs(result - picture.astype(int))[MATTE == 0].mean() < 1


def test_a_clean_wall_and_a_stain_give_none():
    stained = cv2.rectangle(WALL.copy(), (0, 20), (500, 50), (150, 150, 150), -1)
    assert WallShadow.of(WALL, WALL, MATTE) is None
    assert WallShadow.of(stained, WALL, MATTE) is None
