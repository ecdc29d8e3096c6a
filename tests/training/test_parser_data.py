import numpy as np
import pytest
import torch

from motion_core.parsing.labels import Label
from train.parser import scenery
from train.parser.augment import _redressed, augment
from train.parser.data import SOME_PERSON, UNKNOWN, Example
from train.parser.recipe import label_shares


@pytest.fixture(scope="module")
def example(source):
    subject = source.subject
    return Example(subject.picture[::2, ::2].copy(), subject.labels[::2, ::2].copy(), subject.pose.points[0, :25] / 2)


def test_a_cell_shares_its_four_labels():
    shares, some_person = label_shares(torch.tensor([[[0, 2, SOME_PERSON, UNKNOWN], [2, 2, 17, UNKNOWN]]]).byte())
    assert shares[0, [0, 2, 17], 0].tolist() == [[0.25, 0], [0.75, 0], [0, 0.25]]
    assert shares.sum() == 1.25 and some_person.flatten().tolist() == [0, 0.25]


def test_augmentation_keeps_the_person_and_leaves_its_input_alone(example):
    before = example.picture.copy(), example.labels.copy()
    for seed in range(40):
        picture, labels = augment(example, example, (112, 196), np.random.default_rng(seed))
        assert picture.shape == (196, 112, 3) and picture.dtype == np.uint8 and Label.UPPER_CLOTHES in labels
    assert np.array_equal(example.picture, before[0]) and np.array_equal(example.labels, before[1])


def test_black_clothes_get_new_cloth_and_the_backdrop_does_not(example):
    black = np.zeros_like(example.picture)
    dressed = np.max([_redressed(black, example.labels, np.random.default_rng(seed)) for seed in range(8)], 0)
    assert dressed[example.labels == Label.TROUSERS].mean() > 60 and not dressed[:, :20].any()


def test_a_shadow_only_darkens(example):
    wall = np.full_like(example.picture, 200)
    for seed in range(8):
        shown = scenery.shadowed(wall, example.labels > 0, np.random.default_rng(seed))
        assert shown.max() == 200 and shown.min() < 195
