import numpy as np
import pytest

from motion_core.body.bones import ARMS
from motion_core.body.sleeves import hemmed
from motion_core.body.swatch import SKIN, Swatch
from motion_core.parsing.labels import Label

TORSO, HEIGHT, WIDTH = 200, 220, 96
ROWS = np.arange(HEIGHT)[:, None]


def arm(part, hem, seen=HEIGHT):
    """Sleeve down to the rows `hem`, and skin from there. The photo shows its first `seen` rows."""
    materials = np.where(np.broadcast_to(hem, WIDTH) > ROWS, Label.UPPER_CLOTHES, SKIN).astype(np.uint8)
    zeros = np.zeros((HEIGHT, WIDTH), np.float32)
    triples, shown = np.dstack([zeros] * 3), zeros + (seen > ROWS)
    return Swatch(part, triples, materials, shown, shown.copy(), zeros + 1, zeros, triples, zeros, SKIN)


def hems_of(arms, ends=(None, None)):
    """[2, w]: where the sleeves end. Each must be whole down to there."""
    is_cloth = np.stack(hemmed(arms, [each.materials for each in arms], ends, TORSO)) == Label.UPPER_CLOTHES
    hems = is_cloth.sum(1)
    assert np.array_equal(is_cloth, hems[:, None] > ROWS)
    return hems


@pytest.mark.parametrize("seed", range(5))
def test_a_ragged_sleeve_gets_one_even_hem_in_place_of_the_photos(seed):
    random = np.random.default_rng(seed)
    ragged = random.integers(60, 160) + random.integers(-12, 13, (2, WIDTH))
    arms = [arm(part, hem) for part, hem in zip(ARMS, ragged, strict=True)]
    for each in arms:
        each.materials[random.integers(40, size=8), random.integers(WIDTH, size=8)] = SKIN
    for each, hem, own in zip(arms, hems_of(arms), ragged, strict=True):
        assert abs(hem - np.roll(hem, 1)).max() <= 1 and abs(hem.mean() - own.mean()) < 1
        disagrees = (hem > ROWS) == (each.materials == SKIN)
        assert not each.owned[disagrees | (abs(ROWS - hem) < 2)].any()
        assert each.owned[~disagrees & (abs(ROWS - hem) > 8)].min() == 1


def test_a_hidden_arm_ends_its_sleeve_as_the_other_does():
    slanted = 90 + 15 * np.sin(np.linspace(0, 2 * np.pi, WIDTH))
    shown, hidden = hems_of([arm(ARMS[0], slanted), arm(ARMS[1], HEIGHT, seen=40)])
    assert np.ptp(shown) > 10 and np.array_equal(hidden, shown[::-1])


@pytest.mark.parametrize("other", [0, HEIGHT], ids=["bare", "long"])
def test_an_arm_that_is_seen_to_differ_keeps_its_own_sleeve(other):
    assert abs(hems_of([arm(ARMS[0], 90), arm(ARMS[1], other)]) - [[90], [other]]).max() <= 1


def test_a_rolled_sleeve_ends_in_its_roll():
    assert (hems_of([arm(part, 130) for part in ARMS], [110, 112]) == [[110], [112]]).all()


def test_a_long_sleeve_ends_in_its_own_cloth():
    arms = [arm(part, HEIGHT - 14 * (np.arange(WIDTH) < 30)) for part in ARMS]
    assert (hems_of(arms) == HEIGHT).all()
    assert not arms[0].owned[-10:].any() and arms[0].owned[: HEIGHT - 30].all()
