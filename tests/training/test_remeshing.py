import numpy as np
from scipy.spatial import ConvexHull

from motion_core.common.arrays import length, unit
from motion_core.common.meshes import edges_of
from train.body.remeshing import collapse_short_edges, split_long_edges


def test_a_remeshed_ball_stays_closed_and_carries_its_values():
    points = unit(np.random.default_rng(0).normal(size=(300, 3)))
    faces = ConvexHull(points).simplices
    faces = np.where(np.linalg.det(points[faces])[:, None] > 0, faces, faces[:, ::-1])
    values = np.column_stack([points, points @ [1, 2, 3]])
    values, faces = split_long_edges(values, faces, lambda values: np.full(len(values), 0.2))
    assert length(np.diff(values[edges_of(faces), :3], axis=1)).max() <= 0.2
    fewer, faces = collapse_short_edges(values, faces, lambda values: np.full(len(values), 0.1))
    assert len(fewer) < len(values) and len(fewer) - len(edges_of(faces)) + len(faces) == 2
    assert np.allclose(fewer[:, 3], fewer[:, :3] @ [1, 2, 3])
