import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from motion_core.body import bones
from motion_core.body.bones import Part
from motion_core.body.creases import Crease
from motion_core.body.inseams import Inseams
from motion_core.body.seat import Seat
from motion_core.body.skinning import Posture, Skin
from motion_core.body.template import load_template
from motion_core.common.arrays import length
from motion_core.parsing.labels import Label
from motion_core.pose.estimators import face

TEMPLATE = load_template()


def posed(turns, scale=1.0):
    """The mean template's points and posture, with some bones turned by rotation vectors in degrees."""
    vectors, joints = np.zeros((bones.COUNT, 3)), TEMPLATE.joints[0]
    vectors[list(turns)] = list(turns.values())
    rotations = Rotation.from_rotvec(vectors, degrees=True).as_matrix()
    posture = Posture.chained(joints, rotations, np.tile(scale * np.eye(3), (bones.COUNT, 1, 1)), np.zeros(3))
    return Skin.of(TEMPLATE.weights, joints).pose(TEMPLATE.vertices[0], posture), posture


def seat_shifts(degrees, hips=(0, 0, 0), scale=1.0, has_skirt=False):
    """[V, 3], with each thigh `degrees` out to its side."""
    thighs = {side.thigh: (0, 0, -side.sign * degrees) for side in bones.SIDES}
    points, posture = posed({bones.HIPS: hips} | thighs, scale)
    moved = points.copy()
    Seat.of(TEMPLATE, has_skirt).apply(moved, posture)
    return moved - points


def test_the_crotch_rises_only_as_the_thighs_spread():
    rises = np.array([-seat_shifts(degrees)[:, 1].min() for degrees in range(0, 80, 5)])
    assert not rises[:4].any() and 0.08 < rises[-1] < 0.15
    assert np.diff(rises).min() >= 0 and np.diff(rises).max() < 0.03
    x, y, _ = TEMPLATE.vertices[0, seat_shifts(75, has_skirt=True).any(1)].T
    assert abs(x).max() < 0.2 and abs(y - 0.2).max() < 0.3


def test_a_hem_rides_up_in_front_only():
    rides = (seat_shifts(75) != seat_shifts(75, has_skirt=True)).any(1)
    rides &= abs(TEMPLATE.vertices[0, :, 0]) < 0.07  # the thighs beside it are flattened
    assert rides.sum() > 20 and TEMPLATE.vertices[0, rides, 2].max() < 0


def test_a_raised_thigh_is_flattened_at_the_hip_unless_a_skirt_covers_it():
    x, y, _ = TEMPLATE.vertices[0].T
    at_hip = TEMPLATE.within(*bones.LEGS) & (abs(x) > 0.38) & (abs(y - 0.3) < 0.1)
    assert seat_shifts(75)[at_hip, 1].mean() > 0.01
    assert not seat_shifts(75, has_skirt=True)[at_hip].any() and not seat_shifts(10)[at_hip].any()


@pytest.mark.parametrize("seed", range(3))
def test_the_crotch_rises_along_the_hips_at_any_scale(seed):
    random = np.random.default_rng(seed)
    hips, scale = random.uniform(-90, 90, 3), random.uniform(50, 400)
    upright = Rotation.from_rotvec(hips, degrees=True).apply(seat_shifts(60, hips, scale) / scale, inverse=True)
    assert abs(upright - seat_shifts(60)).max() < 1e-4


def lumpiness(points, chosen):
    """How far those vertices lie from the middle of their neighbours."""
    own, other = np.vstack([TEMPLATE.edges, TEMPLATE.edges[:, ::-1]]).T
    offsets = np.zeros_like(points)
    np.add.at(offsets, own, points[other] - points[own])
    return length(offsets[chosen] / np.bincount(own)[chosen, None]).mean()


@pytest.mark.parametrize("seed", range(3))
def test_a_bowed_head_leaves_a_smooth_throat_and_the_same_face(seed):
    random = np.random.default_rng(seed)
    points, _ = posed({bones.HEAD: (random.uniform(20, 40), random.uniform(-30, 30), 0)})
    moved = points.copy()
    Crease.at_throat(TEMPLATE).apply(moved, 1)
    throat = length(moved - points) > 1e-4
    assert lumpiness(moved, throat) < 0.6 * lumpiness(points, throat)
    assert TEMPLATE.within(Part.HEAD, Part.NECK)[throat].all()
    assert TEMPLATE.vertices[0, throat, 1].min() > TEMPLATE.landmarks[0, face.NOSE_TIP, 1]


def test_the_throat_is_smoothed_by_its_share_wherever_the_body_stands():
    throat, (points, _), offset = (
        Crease.at_throat(TEMPLATE),
        posed({bones.HEAD: (30, 0, 0)}, 200),
        np.float32([900, 500, 0]),
    )
    none, half, whole = points.copy(), points + offset, points.copy()
    for each, share in ((none, 0), (half, 0.5), (whole, 1)):
        throat.apply(each, share)
    assert np.array_equal(none, points) and abs(whole - points).max() > 1
    assert abs(half - offset - (points + whole) / 2).max() < 0.01


@pytest.mark.parametrize("raised", [1, 2])
def test_the_buttocks_drop_in_a_squat_and_not_in_a_step(raised):
    points, posture = posed({side.thigh: (-90, 0, 0) for side in bones.SIDES[:raised]})
    moved = points.copy()
    Seat.of(TEMPLATE, False).apply(moved, posture)
    z = TEMPLATE.vertices[0, moved[:, 1] - points[:, 1] > 0.07, 2]
    assert (len(z) > 10) == (raised == 2) and (z > 0).all()


@pytest.mark.parametrize(("degrees", "is_pressed"), [(10, True), (-20, False)])
def test_trouser_legs_press_flat_where_they_meet_and_only_there(degrees, is_pressed):
    points, posture = posed({side.thigh: (0, 0, side.sign * degrees) for side in bones.SIDES})
    points += 0.04 * TEMPLATE.normals
    inseams, moved = Inseams.of(TEMPLATE, np.full(len(points), Label.TROUSERS)), points.copy()
    inseams.apply(moved, posture, 1)
    x, y, _ = TEMPLATE.vertices[0].T
    thighs = TEMPLATE.within(*bones.LEGS) & (y > 0.6) & (y < 0.9)
    assert (moved[thighs, 0] * np.sign(x[thighs])).min() > 0
    assert (abs(moved - points)[thighs].max() > 0.005) == is_pressed


def test_the_lap_is_in_shade_only_between_raised_thighs():
    openness = np.ones((2, len(TEMPLATE.parts)), np.float32)
    for own, degrees in zip(openness, (0, 85), strict=True):
        posture = posed({side.thigh: (-degrees, 0, 0) for side in bones.SIDES})[1]
        Seat.of(TEMPLATE, False).darken(own, posture)
    assert openness[0].min() == 1 and 0.5 < openness[1].min() < 0.75
    assert abs(TEMPLATE.vertices[0, openness[1] < 0.9, 0]).max() < 0.3
