import numpy as np
import pytest
import torch

from motion_core.rendering.correction import identity_grid, warp
from train.motionformer.augmentation import _reshaped
from train.windows import random_window


@pytest.mark.parametrize("seed", range(6))
def test_a_reshaped_pair_still_agrees_with_itself(seed):
    """The source's dot lies at `origin` in the rig, and `flow` carries the rig's onto the truth's."""
    size = np.array([80, 96])
    rows, columns = np.indices(size[::-1]) + 0.5

    def dot(x, y):
        return np.stack([255 * np.exp(-((columns - x) ** 2 + (rows - y) ** 2) / 18)] * 4).astype(np.uint8)

    def shift(x, y):
        return np.tile((np.array([x, y]) * 2 / size).astype(np.float32)[:, None, None], (1, *size[::-1]))

    def centre(planes):
        weight = np.asarray(planes[3], float)
        return np.array([(weight * columns).sum(), (weight * rows).sum()]) / weight.sum()

    grid = identity_grid(torch.zeros(*size[::-1])).numpy()
    pictures = {"source": dot(30, 40), "rig": dot(45, 50), "truth": dot(48, 46)}
    fields = {"origin": grid + shift(-15, -10), "flow": shift(-3, 4), "return_flow": shift(3, -4)}
    joints = {"joints": np.tile([48.0, 46.0], (25, 1)), "seen": np.ones(25, bool)}
    pair = _reshaped(pictures | fields | joints, np.random.default_rng(seed))
    for start, flow, end in (
        ("source", pair["origin"] - grid, "rig"),
        ("rig", pair["flow"], "truth"),
        ("truth", pair["return_flow"], "rig"),
    ):
        moved = warp(torch.from_numpy(pair[start])[None], torch.from_numpy(flow)[None])[0]
        assert np.allclose(centre(moved), centre(pair[end]), atol=0.5)
    assert np.allclose(pair["joints"][0], centre(pair["truth"]), atol=0.1)


@pytest.mark.parametrize("seed", range(4))
def test_a_window_holds_a_small_person_and_its_places_are_its_pixels(seed):
    random, alpha = np.random.default_rng(seed), np.zeros((288, 240), np.uint8)
    left, top = random.integers(0, 180, 2)
    alpha[top : top + 100, left : left + 50] = 255
    box, places = random_window(alpha, random)
    assert alpha[box.slices].sum() == alpha.sum()
    assert np.allclose(places, identity_grid(torch.zeros(288, 240))[(..., *box.slices)].permute(1, 2, 0), atol=1e-6)
