"""Clothes have edges of their own, and one garment or bag is not taken for another."""

from dataclasses import replace

import numpy as np
import pytest
from posing import drawn, labels_of, still, wide_step
from support import patch, turned

from motion_core.body import bones
from motion_core.body.bones import LEGS
from motion_core.body.skinning import Posture
from motion_core.body.template import load_template
from motion_core.body.trousers import hung
from motion_core.motion.builtin import builtin_motion
from motion_core.motion.orientation import trunk_frames
from motion_core.motion.retargeting import retarget
from motion_core.parsing.labels import ARMS, Label
from motion_core.pose import skeleton as sk
from motion_core.rendering.renderer import Renderer

PHOTOS, TEMPLATE = "parsing/train/photos", load_template()


@pytest.mark.parametrize("degrees", [90, 180])
def test_a_jacket_ends_in_a_step(degrees):
    source = still("photo_man_red_jacket.png")
    poses = turned(retarget(builtin_motion("wave")[[0]], source.subject.pose, scale=1), np.array([degrees]))
    labels = labels_of(source, poses, 0)
    top, trousers = ((labels == each).sum(1) for each in (Label.UPPER_CLOTHES, Label.TROUSERS))
    above, below = np.flatnonzero(trousers)[0] - 2, np.flatnonzero(top)[-1] + 2
    reach = [
        np.ptp(np.flatnonzero(np.isin(labels[row], (Label.UPPER_CLOTHES, Label.TROUSERS)))) for row in (above, below)
    ]
    assert reach[0] - reach[1] > 0.03 * poses.body_sizes()[0]


def test_a_tucked_shirt_does_not_overhang_its_belt():
    assert still("street_man_chinos.jpg").body.overhangs.top_hem is None
    assert still("photo_man_red_jacket.png").body.overhangs.top_hem == pytest.approx(0, abs=0.2)


@pytest.mark.parametrize(("ease", "least", "most"), [(-0.01, 0, 1e-9), (0.03, 0.015, 0.12)], ids=["leggings", "loose"])
def test_loose_trousers_hang_across_the_back_of_the_knee(ease, least, most):
    fitted = TEMPLATE.vertices[0]
    swollen = fitted + ease * TEMPLATE.normals
    moves = hung(TEMPLATE, fitted, swollen, TEMPLATE.within(*LEGS)) - swollen
    at_knee = abs(fitted[:, 1] - TEMPLATE.joints[0, bones.SIDES[0].shin, 1]) < 0.1
    assert least <= moves[at_knee, 2].max() <= most and not moves[:, :2].any()


@pytest.mark.parametrize("side", bones.SIDES, ids=["left", "right"])
def test_a_raised_arm_lifts_a_loose_hem_most_on_its_own_side(side):
    fitted, unturned = TEMPLATE.vertices[0], np.tile(np.eye(3), (bones.COUNT, 1, 1))
    posture, at_hem = Posture(unturned, TEMPLATE.joints[0], unturned), np.flatnonzero(abs(fitted[:, 1]) < 0.03)
    rises, across = [], side.sign * fitted[at_hem, 0]
    for body in (still(name).body for name in ("photo_man_red_jacket.png", "street_man_chinos.jpg")):
        points = body.vertices.copy()
        body.shoulders[bones.SIDES.index(side)].lift(points, posture, 1)
        rises.append((body.vertices - points)[at_hem, 1])
    loose, tucked = rises
    assert loose[(across > 0.2) & (across < 0.45)].min() > max(0.08, 2 * loose[across < -0.2].max())
    assert not tucked.any()


def test_a_loose_top_hangs_across_the_armpit():
    source = still("ai_half_woman_tracksuit.jpg")
    poses = wide_step(source)
    taut = replace(source.body, slack=[None, None])
    loose, tight = (Renderer(body, poses)(0).pixels[..., 3].sum() / 255 for body in (source.body, taut))
    assert 0.02 < (loose - tight) / poses.body_sizes()[0] ** 2 < 0.2


def test_bare_arms_have_no_slack():
    assert still("photo_woman_short_dress.jpg").body.slack == [None, None]


def test_the_pelvis_tilts_at_least_as_far_as_the_hips_do():
    body = sk.STANDING[None].copy()
    body[0, [sk.L_HIP, sk.R_HIP], 1] += 0.25 * body[0, [sk.L_HIP, sk.R_HIP], 0]
    across = trunk_frames(body)[0][0, :, 0]
    assert 0.25 <= across[1] / across[0] < 0.41


def test_a_waistcoat_and_its_shirt_stay_apart_behind():
    source = still("0128.jpg", PHOTOS)
    poses = turned(wide_step(source), np.array([180]))
    picture, points = drawn(source, poses)[0], poses.points[0]
    sleeve, back = (
        patch(picture, points[each].mean(0)) for each in ([sk.L_SHOULDER, sk.L_ELBOW], [sk.NECK, sk.MID_HIP])
    )
    assert np.ptp(sleeve[:3]) < 20 and sleeve[2] > 2 * back[2]


def test_a_tank_top_with_broad_straps_gets_no_sleeves():
    source = still("0186.jpg", PHOTOS)
    poses = turned(wide_step(source), np.array([180]))
    x, y, _ = (0.8 * poses.points[0, sk.L_SHOULDER] + 0.2 * poses.points[0, sk.L_ELBOW]).astype(int)
    assert labels_of(source, poses, 0)[y, x] in ARMS


def test_a_bag_before_the_legs_leaves_with_its_hand():
    source = still("0414.jpg", PHOTOS)
    poses = wide_step(source)
    labels = labels_of(source, poses, 0)
    assert (labels == Label.BAG).sum() > 0.7 * (source.subject.labels == Label.BAG).sum()
    for x, y, _ in poses.points[0, [sk.L_KNEE, sk.R_KNEE]].astype(int):
        assert patch(drawn(source, poses)[0], (x, y))[:3].max() < 60


def test_a_half_body_neither_rises_nor_sinks_out_of_its_picture():
    pose, driver = still("ai_half_woman_polo.jpg").subject.pose, builtin_motion("wave")
    dips = driver.body_sizes()[:, None] * np.sin(np.linspace(0, 2 * np.pi, len(driver)))[:, None] ** 2
    driver = replace(driver, points=(driver.points + dips[..., None] * (0, 1, 0)).astype(np.float32))
    necks, own = retarget(driver, pose).points[:, sk.NECK, 1], pose.points[0, sk.NECK, 1]
    assert own - 0.05 * pose.body_sizes()[0] < necks.min() and necks.max() < (own + pose.canvas[1]) / 2
