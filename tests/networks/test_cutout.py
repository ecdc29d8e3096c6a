"""The cut-out under an actor's keyframes."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
import torch
from support import difference, patch

from motion_core.motion.builtin import builtin_motion
from motion_core.motion.retargeting import retarget
from motion_core.pose import skeleton as sk
from motion_core.reenactment.cutout.layers import build_rig
from motion_core.reenactment.cutout.rendering import Renderer
from motion_core.rendering.maps import to_frames


@pytest.fixture(scope="module")
def rig(source):
    return build_rig(source.subject)


def drawn(rig, poses):
    renderer = Renderer(rig, poses, torch.device("cpu"))
    return [to_frames([renderer(frame)], np.zeros(1))[0].picture(poses.canvas) for frame in range(len(poses))]


def test_the_rest_pose_gives_the_keyframe_back(source, rig):
    inside = cv2.erode(source.subject.matte, np.ones((3, 3))) > 0.99
    assert difference(drawn(rig, source.subject.pose)[0][inside][:, :3], source.subject.picture[inside]) < 1.5


def test_tiles_draw_a_turned_and_enlarged_picture_as_one_warp_would(source, rig):
    """The whole body moves rigidly, so no seam between tiles or layers may show."""
    random, rest = np.random.default_rng(0), source.subject.pose
    upright = cv2.cvtColor(drawn(rig, rest)[0], cv2.COLOR_RGBA2mRGBA)
    for scale, degrees in zip(random.uniform(0.9, 2.5, 4), random.uniform(-25, 25, 4), strict=True):
        matrix, points = cv2.getRotationMatrix2D((180, 240), degrees, scale), rest.points * np.float32(scale)
        points[..., :2] = (rest.points[..., :2] - 0.5) @ matrix[:, :2].T + matrix[:, 2] + 0.5
        picture = cv2.cvtColor(drawn(rig, replace(rest, points=points))[0], cv2.COLOR_RGBA2mRGBA)
        assert difference(picture, cv2.warpAffine(upright, matrix, rest.canvas)) < 1


def test_a_dance_stays_in_one_piece_with_every_joint_covered(source, rig):
    poses = retarget(builtin_motion("dance")[::10], source.subject.pose)
    for picture, points in zip(drawn(rig, poses), poses.points, strict=True):
        assert cv2.connectedComponents((picture[..., 3] > 100).astype(np.uint8))[0] == 2
        assert min(patch(picture, points[joint], 1)[3] for joint in sk.LIMB_JOINTS) > 240
