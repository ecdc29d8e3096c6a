import numpy as np
import pytest
from posing import still, wide_step
from scipy.spatial.transform import Rotation

from motion_core.body.bones import HANDS, Part
from motion_core.body.sway import AT_REST
from motion_core.body.template import load_template
from motion_core.common.arrays import length
from motion_core.common.rotations import nearest_rotations
from motion_core.motion.solving import Motion

BOTH = np.ones(2)


@pytest.fixture(scope="module")
def raised():
    """A man in a jacket, a posture with raised arms, and his vertices as skinning alone leaves them."""
    source = still("photo_man_red_jacket.png")
    posture = Motion(source.body.armature, wide_step(source)).posture(0)
    return source.body, posture, source.body.skin.pose(source.body.vertices, posture)


def relaxed(body, points, scale, shares=BOTH):
    points = points.copy()
    body.fabric.apply(points, scale, shares)
    return points


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("least", [0.8, 0, -0.05], ids=["round", "flat", "mirrored"])
def test_the_rotation_in_a_stretched_matrix_is_found(seed, least):
    turns, axes = (Rotation.random(50, rng=seed + each).as_matrix() for each in (0, 100))
    stretches = axes * (2, 0.7, least) @ axes.mT
    assert np.allclose(nearest_rotations((turns @ stretches).astype(np.float32)), turns, atol=1e-3)


def test_the_worst_stretch_under_raised_arms_is_spread_over_the_jacket(raised):
    body, posture, skinned = raised
    template = load_template()
    edges = template.edges[template.within(Part.TRUNK)[template.edges].all(1)]

    def stretch(points):
        now, then = (length(np.subtract(*each[edges.T])) for each in (points / posture.scale, body.vertices))
        return np.quantile(np.log(now / then), 0.995)

    assert stretch(relaxed(body, skinned, posture.scale)) < 0.8 * stretch(skinned)


def test_the_skin_and_the_lowered_side_stay_where_they_are(raised):
    body, posture, skinned = raised
    template = load_template()
    moves = length(relaxed(body, skinned, posture.scale, np.array([1.0, 0])) - skinned)[: len(template.parts)]
    assert moves.max() > 0.02 * posture.scale
    assert not moves[template.within(Part.HEAD, Part.RIGHT_ARM, *HANDS) & (abs(template.vertices[0, :, 0]) > 0.4)].any()
    assert not moves[template.within(Part.HEAD)].any()


@pytest.mark.parametrize("seed", range(3))
def test_it_does_not_matter_where_the_body_is_or_how_it_is_turned(raised, seed):
    body, posture, skinned = raised
    turn, shift = Rotation.random(rng=seed).as_matrix(), np.random.default_rng(seed).uniform(-3000, 3000, 3)

    def moved(points):
        return (2 * points @ turn.T + shift).astype(np.float32)

    errors = relaxed(body, moved(skinned), 2 * posture.scale) - moved(relaxed(body, skinned, posture.scale))
    assert abs(errors).max() < 0.2


def test_a_posture_without_raised_arms_is_left_alone(raised):
    body, posture, skinned = raised
    assert np.array_equal(relaxed(body, skinned, posture.scale, np.zeros(2)), skinned)


def test_an_open_jacket_parts_under_raised_arms_and_a_shirt_does_not(raised):
    body, posture, skinned = raised
    parted = skinned.copy()
    body.fronts.apply(parted, posture, BOTH, AT_REST, 1)
    x, y, z = load_template().vertices[0].T
    moves = (parted - skinned)[: len(x), 0] / posture.scale
    at_edges = (abs(abs(x) - 0.2) < 0.03) & (abs(y + 0.15) < 0.05) & (z < 0)
    assert (np.sign(x) * moves)[at_edges].min() > 0.04 and not moves[(y < -1) | (z > 0.05)].any()
    assert still("photo_man_apose_front.jpg").body.fronts is None
