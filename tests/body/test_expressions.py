"""A face follows its driver's."""

from dataclasses import replace
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
from posing import drawn, still
from support import shared

from motion_core.body import bones
from motion_core.body.template import load_template
from motion_core.common.rotations import from_vector, to_vector
from motion_core.drivers import DriverOptions, open_driver
from motion_core.motion.expressions import expressions_of
from motion_core.motion.solving import Motion
from motion_core.pose import skeleton as sk
from motion_core.pose.estimators import face
from motion_core.pose.formats.keypoints import from_keypoints, to_keypoints


@cache
def talking():
    return open_driver(shared("clips/close/face_talking.mp4"), DriverOptions()).poses


def expressions(poses):
    return expressions_of(poses, np.zeros(len(poses)))


def speaking(source, frames):
    """The photo's own pose, with the talker's face."""
    poses = replace(source.subject.pose[[0] * len(frames)], rate=Fraction(1))
    poses.points[:, sk.FACE], poses.scores[:, sk.FACE] = (
        talking().points[frames, sk.FACE],
        talking().scores[frames, sk.FACE],
    )
    return poses


@pytest.mark.parametrize("name", ["ai_half_man_denim.jpg", "ai_half_woman_polo.jpg"])
def test_the_lips_part_as_the_drivers_do(name):
    source, model = still(name), face.FaceModel()
    poses = speaking(source, np.arange(0, len(talking()), 12))
    found = [model(picture[..., :3], poses.points[0]) for picture in drawn(source, poses)]
    gaps = [np.linalg.norm(points[14, :2] - points[face.LIPS, :2]) for points in found]
    assert np.corrcoef(gaps, expressions(poses).opening)[0, 1] > 0.85


def test_an_open_mouth_leaves_no_hole_and_the_body_as_it_was():
    source, opening = still("ai_half_man_denim.jpg"), expressions(talking()).opening
    poses = speaking(source, [opening.argmin(), opening.argmax()])
    poses.scores[:, sk.FACE.start] = 0  # without its temple, the face does not turn the head
    shut, wide = (each.astype(int) for each in drawn(source, poses))
    distances = np.linalg.norm(
        np.argwhere(abs(wide - shut).max(2) > 20)[:, ::-1] - poses.points[0, sk.NOSE, :2], axis=1
    )
    assert len(distances) > 200 and distances.max() < 0.3 * poses.body_sizes()[0]
    x, y = poses.points[0, sk.NOSE, :2].astype(int)
    reach = int(0.12 * poses.body_sizes()[0])
    assert (wide[y : y + reach, x - reach // 2 : x + reach // 2, 3] == 255).all()


@pytest.mark.parametrize("seed", range(3))
def test_an_expression_does_not_depend_on_where_or_how_tilted_the_face_is(seed):
    random, poses = np.random.default_rng(seed), talking().copy()
    flat = (
        (poses.points[..., 0] + 1j * poses.points[..., 1]) * random.uniform(1, 2) * np.exp(1j * random.uniform(-1, 1))
    )
    poses.points[..., :2] = np.stack([flat.real, flat.imag], -1) + random.uniform(0, 500, 2)
    assert np.allclose(expressions(poses), expressions(talking()), atol=0.01)


def test_a_lost_face_eases_to_rest():
    poses, lost = talking().copy(), int(expressions(talking()).opening[:120].argmax())
    poses.scores[lost:, sk.FACE] = 0
    opening = expressions(poses).opening
    assert opening[lost] > 0.04 and abs(np.diff(opening[lost - 1 :])).max() < 0.035 and opening[lost + 20 :].max() == 0


def test_a_pose_file_keeps_the_expression():
    (read,) = from_keypoints(to_keypoints(talking()), "talk").people
    assert np.allclose(expressions(read), expressions(talking()), atol=1e-4) and expressions(read).closure.max() > 0.7


def test_a_drawing_keeps_its_face():
    assert still("char_anime_green_dress.png").body.features is None


@pytest.mark.parametrize("turn", [(0.25, 0, 0), (0, -0.35, 0), (-0.15, 0.2, 0.2)])
def test_the_head_turns_as_the_faces_points_do(turn):
    source, rotation = still("ai_half_man_denim.jpg"), from_vector(np.array(turn, float))
    poses = source.subject.pose.copy()
    points = 500 * load_template().landmarks[0, face.OPENPOSE] @ rotation.T
    poses.points[0, sk.FACE][:68, :2], poses.scores[0, sk.FACE][:68] = points[:, :2], 1
    head = Motion(source.body.armature, poses).posture(0).rotations[bones.HEAD]
    assert np.linalg.norm(to_vector(head @ rotation.T)) < 0.03
