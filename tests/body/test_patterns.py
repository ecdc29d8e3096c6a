"""Made-up cloth keeps a pattern's tones, and takes no colour or mark that only the front has."""

import numpy as np
import pytest
from posing import drawn, labels_of, still, wide_step
from support import turned

from motion_core.body.patterns import clear_pattern, with_tones
from motion_core.body.piece import Piece
from motion_core.parsing.labels import Label

TORSO, SHAPE = 200, (200, 300)


def checked(seed):
    """A trunk's piece with light lines on dark."""
    period = np.random.default_rng(seed).integers(12, 24)
    lines = (np.indices(SHAPE) % period < 4).any(0)
    detail, everywhere = np.dstack([lines - lines.mean()] * 3).astype(np.float32), np.ones(SHAPE, bool)
    return Piece(detail, 0 * detail, everywhere, everywhere, everywhere, np.ones(SHAPE), True, False)


@pytest.mark.parametrize("seed", range(4))
def test_a_dimmed_pattern_gets_its_lights_back(seed):
    piece = checked(seed)
    matched = with_tones(piece, 0.6 * piece.detail, piece.detail.reshape(-1, 3))
    assert abs(matched - piece.detail).mean() < 0.2 * abs(0.4 * piece.detail).mean()


@pytest.mark.parametrize("seed", range(4))
def test_a_pattern_is_copied_across_a_placket_but_not_from_a_plain_shirt(seed):
    piece, contrasts = checked(seed), np.ones(SHAPE)
    contrasts[:80, 130:170] = 0.05
    copied = clear_pattern(piece, piece.shown & (abs(np.arange(SHAPE[1]) - 150) > 9), contrasts, TORSO)
    assert copied[100:180, 140:160].all() and not copied[:80, 130:170].any()


def from_behind(name):
    source = still(name)
    poses = turned(wide_step(source), np.array([180]))
    return source, drawn(source, poses)[0], labels_of(source, poses, 0)


def test_a_check_is_as_light_behind_as_in_front():
    source, picture, labels = from_behind("street_patterned_dress.jpg")
    front, back = source.subject.picture[source.subject.labels == Label.DRESS], picture[labels == Label.DRESS]
    assert np.quantile(back[:, 1], 0.9) > 0.75 * np.quantile(front[:, 1], 0.9)


def test_a_headpieces_flower_is_not_on_its_back():
    _, picture, labels = from_behind("street_white_dress.jpg")
    red, green = picture[labels == Label.HAT, :2].T.astype(int)
    assert len(red) > 300 and (red - green > 70).mean() < 0.01
