import numpy as np
from scipy.spatial import ConvexHull

from motion_core.common.arrays import length, unit
from motion_core.common.meshes import edges_of, vertex_normals
from train.body.remeshing import collapse_short_edges, flip_slivers, split_long_edges


def ball():
    points = unit(np.random.default_rng(0).normal(size=(300, 3)))
    faces = ConvexHull(points).simplices
    return points, np.where(np.linalg.det(points[faces])[:, None] > 0, faces, faces[:, ::-1])


def test_a_remeshed_ball_stays_closed_and_carries_its_values():
    points, faces = ball()
    values = np.column_stack([points, points @ [1, 2, 3]])
    values, faces = split_long_edges(values, faces, lambda values: np.full(len(values), 0.2))
    assert length(np.diff(values[edges_of(faces), :3], axis=1)).max() <= 0.2
    fewer, faces = collapse_short_edges(values, faces, lambda values: np.full(len(values), 0.1))
    assert len(fewer) < len(values) and len(fewer) - len(edges_of(faces)) + len(faces) == 2
    assert np.allclose(fewer[:, 3], fewer[:, :3] @ [1, 2, 3])


def test_flipping_slivers_keeps_the_ball_closed_and_each_part_its_own_vertices():
    points, faces = ball()
    for face in faces[::40]:
        points[face[0]] = unit(points[face[1:]].mean(0) + 0.02 * points[face[0]] - 0.02 * points[face[1]])
    parts = points[faces].mean(1)[:, 0] > 0

    def slivers(faces):
        sides = np.sort(length(points[faces] - points[np.roll(faces, 1, 1)]), 1)
        return (sides[:, 2] > 0.99 * sides[:, :2].sum(1)).sum()

    flipped = flip_slivers(points, faces, parts)
    assert slivers(flipped) < slivers(faces) / 2 and len(points) - len(edges_of(flipped)) + len(flipped) == 2
    assert set(flipped[parts].ravel()) == set(faces[parts].ravel())


def test_normals_on_an_uneven_ball_point_away_from_its_centre():
    points, faces = ball()
    assert abs(vertex_normals(points, faces) - points).max() < 1e-3
