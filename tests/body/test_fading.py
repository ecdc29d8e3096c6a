"""A vignette stays on the photo's floor, and does not go with the shoes."""

from dataclasses import replace

import numpy as np
import pytest
from posing import drawn, labels_of, still, wide_step

from motion_core.body.fading import fade
from motion_core.parsing.labels import SHOES, select


def in_studio(darkness):
    """A man in pale shoes before an even wall, times `darkness(share of the way down)` [H, 1 or W]."""
    subject = still("street_man_chinos.jpg").subject
    picture = np.where(subject.matte[..., None] > 0.5, subject.picture, 230)
    picture[select(subject.labels, SHOES)] = 210
    factors = darkness(np.linspace(0, 1, len(picture))[:, None], subject.matte > 0.5)
    return replace(subject, picture=(picture * factors[..., None]).astype(np.uint8))


def sloping(down, depth):
    return np.exp(-depth * ((down - 0.75).clip(0) / 0.25) ** 2)


@pytest.mark.parametrize("depth", [0.9, 1.1])
def test_a_vignette_is_measured(depth):
    subject = in_studio(lambda down, _: sloping(down, depth))
    rows = np.flatnonzero(select(subject.labels, SHOES).any(1))
    assert fade(subject)[rows] == pytest.approx(sloping(rows / len(subject.picture), depth), abs=0.06)
    assert (fade(subject)[: len(subject.picture) // 2] == 1).all()


@pytest.mark.parametrize(
    "darkness",
    [lambda down, person: np.where(person, 1, sloping(down, 1)), lambda down, _: np.where(down > 0.9, 0.4, 1)],
    ids=["a floor that darkens", "a floor's edge"],
)
def test_a_dark_floor_is_no_vignette(darkness):
    assert (fade(in_studio(darkness)) == 1).all()


def test_white_shoes_are_white_once_they_move_and_as_photographed_until_then():
    source = still("photo_man_red_jacket.png")

    def brightness(poses):
        return np.median(drawn(source, poses)[0][select(labels_of(source, poses, 0), SHOES), :3])

    photographed = np.median(source.subject.picture[select(source.subject.labels, SHOES)])
    assert brightness(source.subject.pose) == pytest.approx(photographed, abs=6)
    assert photographed < 160 and brightness(wide_step(source)) > 200
