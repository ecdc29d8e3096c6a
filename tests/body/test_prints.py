"""What goes round a garment, and what photos other than the stills are given."""

import cv2
import numpy as np
import pytest
from posing import drawn, labels_of, still

from motion_core.body import bones
from motion_core.body.bends import Bend
from motion_core.body.skinning import Posture, Skin
from motion_core.body.template import load_template
from motion_core.common.arrays import unit
from motion_core.common.rotations import from_vector
from motion_core.motion.builtin import builtin_motion
from motion_core.motion.retargeting import retarget
from motion_core.parsing.labels import Label
from motion_core.pose import skeleton as sk


def street(name):
    return still(f"{name}.jpg", "parsing/train/photos")


def from_behind(source):
    return retarget(builtin_motion("wave", 180)[[0]], source.subject.pose, scale=1)


def patch_of_back(source, below_hips):
    """uint8 [h, w, 3] at that many torso lengths."""
    poses = from_behind(source)
    torso, (x, y, _) = poses.body_sizes()[0], poses.points[0, sk.MID_HIP]
    size = round(0.35 * torso), round(0.2 * torso)
    return cv2.getRectSubPix(drawn(source, poses)[0][..., :3].copy(), size, (float(x), float(y + below_hips * torso)))


def test_a_bold_print_goes_round():
    assert patch_of_back(street("0280"), 0.3).std() > 20


def test_two_blocks_of_colour_keep_apart():
    upper, lower = (patch_of_back(street("0686"), level).mean((0, 1)) for level in (-0.8, -0.15))
    assert upper[2] - upper[0] > 100 and lower[2] - lower[0] < 50


def test_lettering_stays_on_the_front():
    assert patch_of_back(street("0555"), -0.55).std() < 25


def test_an_open_coat_hangs_behind_both_thighs():
    source = street("0402")
    poses = from_behind(source)
    labels = labels_of(source, poses, 0)
    for side in sk.SIDES:
        x, y, _ = poses.points[0, [side.hip, side.knee]].mean(0).astype(int)
        assert labels[y, x] == Label.UPPER_CLOTHES


@pytest.mark.parametrize("degrees", [110, 130, 150])
def test_a_calf_does_not_pass_through_its_thigh(degrees):
    template, knee = load_template(), bones.SIDES[0].shin
    unturned = np.tile(np.eye(3), (bones.COUNT, 1, 1))
    turns = unturned.copy()
    turns[knee] = from_vector(np.radians([degrees, 0, 0]))
    posture = Posture.chained(template.joints[0], turns, unturned, np.zeros(3))
    points = Skin.of(template.weights, template.joints[0]).pose(template.vertices[0], posture)
    bend = Bend.all_of(template)[0]
    upper, lower = unit(posture.joints[[knee - 1, knee + 1]] - posture.joints[knee])

    def deepest():
        beyond = -bend.halves * ((points[bend.vertices] - posture.joints[knee]) @ unit(lower - upper))
        return beyond[abs(bend.halves) == 1].max()

    assert deepest() > 0.01
    bend.apply(points, posture)
    assert deepest() < 1e-4
