import numpy as np

from train.actor.exposure import evenly_exposed


def test_exposure_is_undone_and_a_shadow_is_kept():
    plate = np.random.default_rng(0).integers(40, 200, (4, 3, 40, 32), np.uint8)
    labels, scene = np.zeros((4, 40, 32), np.uint8), plate.astype(float)
    labels[:, 5:30, 10:20], scene[..., 5:30, 10:20] = 4, 90
    scene[..., 30:, 5:25] *= 0.6
    filmed = (scene * np.array([0.8, 1, 1.1, 1.2])[:, None, None, None]).round().astype(np.uint8)
    truth = np.concatenate([filmed, 255 * (labels[:, None] > 0).astype(np.uint8)], 1)
    even = evenly_exposed({"scene": filmed, "plate": plate, "labels": labels, "truth": truth})
    assert abs(even["scene"] - scene).max() < 2
    assert np.array_equal(even["truth"], np.concatenate([even["scene"], truth[:, 3:]], 1))


def test_a_black_backdrop_changes_nothing():
    scene = np.full((4, 3, 8, 8), 90, np.uint8)
    even = evenly_exposed({"scene": scene, "plate": np.zeros_like(scene), "labels": np.zeros((4, 8, 8), np.uint8)})
    assert np.array_equal(even["scene"], scene)
