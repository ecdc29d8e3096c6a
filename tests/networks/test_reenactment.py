from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
import torch
from support import difference, standing

from motion_core.motion.builtin import builtin_motion
from motion_core.pose import skeleton as sk
from motion_core.reenactment.actor import load_actor
from motion_core.reenactment.conditioning import BONES, dynamics, pose_planes
from motion_core.reenactment.config import PRESETS
from motion_core.reenactment.cutout.layers import build_rig
from motion_core.reenactment.drift import Drifts, drift_joints
from motion_core.reenactment.networks import STAGES, ActorNetworks
from motion_core.reenactment.normalisation import Footing, normalise
from motion_core.reenactment.performance import Direction, perform
from train.actor.drift import measured_drifts

CPU = torch.device("cpu")


def test_the_paper_preset_has_the_published_sizes():
    with torch.device("meta"):
        networks = ActorNetworks(PRESETS["paper"])
    counts = [
        sum(parameter.numel() for parameter in getattr(networks, f"{stage}_net").parameters()) for stage in STAGES
    ]
    assert [round(count / 1e6, 1) for count in counts] == [184.3, 184.2, 184.1, 89.7]


def test_bones_and_their_dynamics():
    assert len(BONES) == 130 and np.bincount(BONES[:, 0])[8:].tolist() == [20, 20, 66]
    poses = standing((64, 64), 16, (32, 30))[[0] * 5]
    poses.points[:, sk.L_WRIST, 0] += 0.1 * np.arange(5) ** 2
    motion = dynamics(poses)
    assert np.allclose(motion[2, sk.L_WRIST], [0.3 * 30, 0, 0.2 * 900, 0], rtol=1e-3) and not motion[[0, -1]].any()
    planes = pose_planes(poses.points[2, :, :2], poses.seen[2], motion[2], (64, 64)).transpose(2, 0, 1)
    assert planes.shape == (55, 64, 64) and planes[:11].any((1, 2)).tolist() == [True] * 8 + [False] * 3
    assert np.flatnonzero(planes[11:].any((1, 2))).tolist() == [8, 10] and planes[19].max() == pytest.approx(
        9, rel=1e-3
    )
    poses.scores[3, sk.L_WRIST] = 0
    assert not dynamics(poses)[2, sk.L_WRIST].any()


def approach(torsos, floors):
    frames = [
        standing(torso=torso, at=(300, floor - 1.52 * torso)) for torso, floor in zip(torsos, floors, strict=True)
    ]
    return replace(
        frames[0],
        points=np.concatenate([each.points for each in frames]),
        scores=np.concatenate([each.scores for each in frames]),
    )


def test_close_and_far_map_to_the_actors_own():
    actor = approach(np.linspace(60, 90, 31), np.linspace(400, 560, 31))
    placed = normalise(approach(np.linspace(100, 200, 31), np.linspace(500, 780, 31)), Footing.of(actor), actor.canvas)
    assert np.allclose(placed.points[[0, -1], :25, :2], actor.points[[0, -1], :25, :2], atol=0.1)


def test_a_driver_who_stays_put_gets_one_scale_and_a_lost_ankle_no_jump():
    driver = standing()[[0] * 20]
    driver.scores[8:12, [sk.L_ANKLE, sk.R_ANKLE]] = 0
    placed = normalise(driver, Footing(200, 500, 500, 285, 285), (400, 600))
    assert np.ptp(placed.points[:, sk.NOSE], axis=0).max() < 0.1 and placed.points[0, sk.NOSE, 1] == pytest.approx(
        215, abs=0.1
    )


@pytest.fixture(scope="module")
def actor(actor_file):
    return load_actor(actor_file)


def frames(actor, count=8, **direction):
    poses = normalise(builtin_motion("wave")[30 : 30 + count], actor.footing, actor.size)
    return list(perform(actor, poses, Direction(**direction), CPU).render())


def test_scaled_wrinkles_do_not_feed_back(actor):
    plain, scaled = frames(actor), frames(actor, wrinkles=0.5)
    for first, second in zip(plain, scaled, strict=True):
        assert np.array_equal(first.maps.labels, second.maps.labels)
        assert np.array_equal(first.maps.structure * np.float32([1, 0.5])[:, None, None], second.maps.structure)
    assert difference(plain[-1].pixels, scaled[-1].pixels) > 0


def test_a_stream_renders_the_same_each_time_and_does_not_drift(actor):
    loop = normalise(builtin_motion("walk", 40)[:36].at_rate(Fraction(15)), actor.footing, actor.size)
    stream = perform(actor, loop[list(range(18)) * 6], Direction(), CPU)
    first = list(stream.pictures())
    assert np.array_equal(next(stream.pictures()), first[0]) and difference(first[36][..., 3], first[72][..., 3]) < 0.3


def test_face_points_reach_no_untrained_plane(actor):
    poses = actor.keyframes.frames[0].pose()
    with_face = poses.copy()
    with_face.points[:, sk.FACE] = poses.points[:, [sk.NOSE]] + np.random.default_rng(0).normal(0, 5, (70, 3))
    with_face.scores[:, sk.FACE] = 1
    plain, other = (
        next(perform(actor, each, Direction(), torch.device("cpu")).render()) for each in (poses, with_face)
    )
    assert (plain.maps.structure == other.maps.structure).all()


def test_a_drift_holds_near_its_example_and_fades_far_from_it(source):
    rest, rig = source.subject.pose, build_rig(source.subject)
    poses = replace(rest[[0] * 3], points=rest.points + np.float32([0, 2, 300])[:, None, None] * [1, 0, 0])
    drifts = Drifts(drift_joints(rest), np.tile(np.float16([3, -2])[:, None, None], (1, 1, 5, 4)))
    own, near, far = drifts.nudges(rig, rest.canvas, poses, np.zeros((3, 1), bool))(np.arange(3))
    assert abs(own - (3 - 2j)).max() < 0.1 and abs(near - own).max() < 0.2 and abs(far).max() < 1e-3
    assert abs(drifts.nudges(rig, rest.canvas, poses, np.ones((3, 1), bool))(np.arange(3))).max() < 0.01


def test_a_measured_drift_is_where_the_person_really_went(source):
    subject, plate = source.subject, source.plate
    filmed = [subject.picture, np.roll(subject.picture, (2, -3), (0, 1))]
    (measured,) = measured_drifts({0: subject}, subject.pose[[0, 0]], filmed, plate)
    assert np.allclose(np.median(measured["offsets"], (2, 3)), [[0, 0], [-3, 2]], atol=0.3)


def test_supplied_labels_replace_the_shape_stage(actor):
    labels = np.stack([frame.maps.on_canvas(actor.size)[0] for frame in frames(actor, 2)])
    edited = frames(actor, 2, labels=np.where(labels == 4, 7, labels).astype(np.uint8))[0].maps.labels
    assert (edited == 7).sum() > 200 and not (edited == 4).any()
