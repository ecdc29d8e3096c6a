"""Checks, dots and stripes are found in a picture, and made afresh."""

import cv2
import numpy as np
import pytest

from motion_core.body.bones import Part
from motion_core.body.checks import Check, Stripes
from motion_core.body.dots import Dots
from motion_core.body.figure import TORSO
from motion_core.body.stripes import LevelStripes
from motion_core.body.swatch import Swatch
from motion_core.body.tones import BLACK
from motion_core.body.weaving import with_repeat
from motion_core.parsing.labels import Label

SHAPE = (200, 160)
CLOTH = np.ones(SHAPE, bool)
ROWS, COLUMNS = np.indices(SHAPE)


def photographed(detail, random):
    """The log colours of blue cloth with that log `detail`, slightly turned and blurred, with broad folds and noise."""
    turn = cv2.getRotationMatrix2D((80, 100), random.uniform(-6, 6), 1)
    detail = cv2.warpAffine(detail.astype(np.float32), turn, SHAPE[::-1], borderMode=cv2.BORDER_REFLECT)
    folds = 0.08 * np.sin(COLUMNS / 19 + ROWS / 45) + random.normal(0, 0.01, SHAPE)
    colours = np.exp(cv2.GaussianBlur(detail, (0, 0), 0.6) + folds)[..., None] * (90, 110, 140) - BLACK
    return np.log(colours.astype(np.uint8) + np.float32(BLACK))


def stripes(places, repeat):
    return 0.25 * (places % repeat < repeat / 3)


def polka(spacing, radius):
    return Dots(np.zeros(3), np.full(3, 0.5), radius / TORSO, spacing / TORSO).detail(COLUMNS / TORSO, ROWS / TORSO)


@pytest.mark.parametrize("seed", range(4))
def test_a_check_is_found_with_its_repeats_and_its_strength(seed):
    random = np.random.default_rng(seed)
    across, down = random.uniform(13, 17, 2)
    detail = stripes(COLUMNS, across) + stripes(ROWS, down)
    check = Check.of(photographed(detail, random), CLOTH)
    assert TORSO * np.array([check.warp.repeat, check.weft.repeat]) == pytest.approx([across, down], rel=0.07)
    assert check.detail(COLUMNS / TORSO, ROWS / TORSO).std() == pytest.approx(detail.std(), rel=0.3)


@pytest.mark.parametrize("seed", range(4))
def test_dots_are_found_with_their_spacing_and_size(seed):
    random = np.random.default_rng(seed)
    spacing = random.uniform(11, 16)
    dots = Dots.of(photographed(polka(spacing, spacing / 5)[..., 0], random), CLOTH)
    assert TORSO * dots.spacing == pytest.approx(spacing, rel=0.15)
    assert TORSO * dots.radius == pytest.approx(spacing / 5, rel=0.3) and dots.step.min() > 0.3


@pytest.mark.parametrize("seed", range(3))
def test_plain_striped_and_mottled_cloth_have_neither(seed):
    random = np.random.default_rng(seed)
    mottled = cv2.GaussianBlur(random.normal(0, 1.2, SHAPE), (0, 0), 2)
    for detail in (np.zeros(SHAPE), stripes(ROWS, 12), stripes(COLUMNS, 15), mottled):
        picture = photographed(detail, random)
        assert Check.of(picture, CLOTH) is None and Dots.of(picture, CLOTH) is None


@pytest.mark.parametrize(("tone", "noise", "is_printed"), [(0, 0.1, True), (1.2, 0.1, False), (0, 0.005, False)])
def test_a_shirts_dots_are_not_printed_on_the_jacket_over_it(tone, noise, is_printed):
    zeros, triples = np.zeros(SHAPE, np.float32), np.zeros((*SHAPE, 3), np.float32)
    sleeve = Swatch(Part.LEFT_ARM, triples, zeros, zeros, zeros, zeros - 1, zeros, triples, zeros, Label.UPPER_CLOTHES)
    copied = np.random.default_rng(0).normal(0, noise, triples.shape).astype(np.float32)
    dots = Dots(np.zeros(3), np.full(3, 0.5), 0.015, 0.07)
    detail = with_repeat(sleeve, triples + tone, copied, CLOTH, dots, TORSO)
    assert np.array_equal(detail, copied) != is_printed
    assert (np.quantile(detail, 0.95) > 0.3) == is_printed


@pytest.mark.parametrize("seed", range(4))
def test_level_stripes_are_found_with_their_repeat_and_their_strength(seed):
    random = np.random.default_rng(seed)
    repeat = random.uniform(10, 45)
    detail = -3 * stripes(ROWS, repeat)
    found = LevelStripes.of(photographed(detail, random), CLOTH)
    assert TORSO * found.weft.repeat == pytest.approx(repeat, rel=0.07)
    assert found.weft.colours.std() == pytest.approx(detail.std(), rel=0.3)


def test_upright_stripes_and_a_striped_shirt_in_a_jacket_are_not_level_stripes():
    random = np.random.default_rng(0)
    for detail in (-3 * stripes(COLUMNS, 14), -3 * stripes(ROWS, 14) * (abs(COLUMNS - 80) < 25), np.zeros(SHAPE)):
        assert LevelStripes.of(photographed(detail, random), CLOTH) is None


@pytest.mark.parametrize(("colour", "is_striped"), [((4, 4, 4), True), ((5.4, 3.5, 3.5), False)])
def test_a_sleeve_gets_both_colours_of_broad_stripes_unless_it_is_a_jackets(colour, is_striped):
    zeros, triples = np.zeros(SHAPE, np.float32), np.zeros((*SHAPE, 3), np.float32)
    sleeve = Swatch(Part.LEFT_ARM, triples, zeros, zeros, zeros, zeros - 1, zeros, triples, zeros, Label.UPPER_CLOTHES)
    broad = LevelStripes(np.full(3, 4.7), Stripes(np.repeat([[0.7] * 3, [-0.7] * 3], 24, 0), 0.25))
    colours = colour + with_repeat(sleeve, triples + colour, triples, CLOTH, broad, TORSO)
    assert (np.quantile(colours[..., 1], [0.1, 0.9]) == pytest.approx([4, 5.4], abs=0.05)) == is_striped
