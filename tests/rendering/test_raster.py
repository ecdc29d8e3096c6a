import cv2
import numpy as np
import pytest

from motion_core.rendering.raster import EMPTY, ROTATED_GRID, Stencil, interpolate, rasterise

QUAD = np.array([[0, 2, 1], [1, 2, 3]])


def square(left, top, side, depth):
    return np.array([(left + x, top + y, depth) for y in (0, side) for x in (0, side)], np.float32)


@pytest.mark.parametrize("seed", range(5))
def test_a_jittered_sheet_has_no_crack_and_interpolates_a_plane_exactly(seed):
    random = np.random.default_rng(seed)
    y, x = np.indices((9, 9)).reshape(2, -1) * 8.0 - 6 + random.uniform(-1.9, 1.9, (2, 81))
    points = np.column_stack([x, y, 0.5 * x - y])
    faces = (np.arange(81).reshape(9, 9)[:-1, :-1].reshape(-1, 1) + np.array([0, 9, 1, 1, 9, 10])).reshape(-1, 3)
    assert (rasterise(points, faces, (50, 50), ROTATED_GRID).keys[:, :50] != EMPTY).all()
    buffer, (rows, columns) = rasterise(points, faces, (50, 50)), np.indices((50, 50))
    assert abs(buffer.depth - (0.5 * columns - rows)).max() < 0.01
    assert abs(interpolate(points[faces], points, faces, buffer.face)[..., 0] - columns).max() < 1e-3


@pytest.mark.parametrize("seed", range(5))
def test_samples_cover_a_triangles_area(seed):
    corners = np.random.default_rng(seed).uniform(0, 200, (3, 3))
    buffer = rasterise(corners, np.array([[0, 1, 2], [0, 2, 1]]), (201, 201), ROTATED_GRID)
    assert (buffer.keys != EMPTY).sum() / 4 == pytest.approx(cv2.contourArea(np.float32(corners[:, :2])), abs=6)


def test_the_nearer_face_wins_in_either_order_and_a_back_is_not_drawn():
    for depths, nearer in (((1, 2), {0, 1}), ((2, 1), {2, 3})):
        points = np.vstack([square(0, 0, 9, depth) for depth in depths])
        assert set(rasterise(points, np.vstack([QUAD, QUAD + 4]), (9, 9)).face.ravel()) == nearer
    assert (rasterise(square(0, 0, 9, 1), QUAD[:, ::-1], (9, 9)).face == -1).all()


@pytest.mark.parametrize("alpha", [0, 64, 128, 192, 255])
def test_a_sheet_covers_as_many_samples_as_its_alpha_says_from_both_sides(alpha):
    stencil = Stencil(0, np.zeros(2, bool), np.zeros((2, 3, 2), np.float32), np.full((4, 4), alpha, np.uint8), 0.0)
    for faces in (QUAD, QUAD[:, ::-1]):
        keys = rasterise(square(-1, -1, 12, 0), faces, (9, 9), ROTATED_GRID, stencil).keys[:, :9]
        assert (keys != EMPTY).mean() == round(alpha / 64) / 4
