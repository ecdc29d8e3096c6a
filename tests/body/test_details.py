"""Small things that would be debris in another pose, and the look of a drawing."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from posing import drawn, labels_of, still, wide_step
from support import turned

from motion_core.body.blemishes import glare
from motion_core.body.figure import TORSO, Figure
from motion_core.body.hems import with_even_hem
from motion_core.body.retouching import without_wisps
from motion_core.body.views import View
from motion_core.common.imaging import grow
from motion_core.parsing.labels import LEGS, Label
from motion_core.pose import skeleton as sk
from motion_core.pose.mending import on_hands_and_shoes


def test_a_drawing_keeps_its_ink_line_in_another_pose():
    source = still("char_anime_green_dress.png")
    poses = wide_step(source)
    picture, forearm = drawn(source, poses)[0], poses.points[0, [sk.L_ELBOW, sk.L_WRIST]].mean(0)
    x, y = forearm[:2].astype(int)
    across = picture[y - 30 : y + 30, x]
    grey = across[across[:, 3] > 127, :3].mean(1)
    assert max(grey[:2].min(), grey[-2:].min()) < np.median(grey) - 60
    assert np.ptp(grey[3:-3]) < 30


@pytest.mark.parametrize("name", ["street_camel_coat.jpg", "ai_half_man_denim.jpg"])
def test_a_photo_gets_no_ink(name):
    assert Figure.of(still(name).subject).ink is None


def test_a_hoop_hangs_from_the_ear():
    view = View.of(still("ai_half_woman_tracksuit.jpg").subject)
    (hoop,) = (shell for shell in view.shells if shell.name.startswith("earring"))
    ears = view.mannequin.vertices[view.mannequin.template.ears > 0.5]
    assert np.linalg.norm(hoop.vertices[:, None] - ears, axis=2).min() < 0.02 * TORSO
    assert np.ptp(hoop.vertices[:, 2]) > 0.05 * TORSO


def test_a_wisp_is_taken_off_the_neck_and_the_face_is_left():
    subject = still("ai_half_woman_tracksuit.jpg").subject
    figure, neck, nose = Figure.of(subject), *subject.pose.points[0, [sk.NECK, sk.NOSE], :2]
    x, y = (0.65 * neck + 0.35 * nose).astype(int)
    colours = cv2.line(subject.colours.copy(), (x, y - 8), (x, y + 8), (40, 30, 25), 2)
    mended = without_wisps(replace(subject, colours=colours), figure, figure.person)
    assert abs(mended[y, x].astype(int) - subject.colours[y, x]).max() < 30
    face = np.s_[int(nose[1]) - 40 : int(nose[1]) + 30, int(nose[0]) - 25 : int(nose[0]) + 25]
    assert np.array_equal(mended[face], colours[face])


@pytest.mark.parametrize(("rows", "is_glare"), [(20, True), (600, False)])
def test_a_short_pale_streak_at_the_outline_is_glare_and_a_long_one_a_stripe(rows, is_glare):
    matte, colours = np.zeros((700, 200), np.float32), np.full((700, 200, 3), 110, np.uint8)
    matte[20:680, 50:150], colours[40 : 40 + rows, 52:56] = 1, 240
    figure = replace(Figure.of(still("street_man_chinos.jpg").subject), matte=matte, colours=colours)
    assert glare(figure, figure.person)[45, 54] == is_glare


def test_an_unseen_hem_is_even_and_a_seen_one_stays():
    hem = 150 + 12 * (np.arange(400) // 20 % 2)
    materials = np.where(np.arange(200)[:, None] < hem, Label.UPPER_CLOTHES, Label.TROUSERS).astype(np.uint8)
    known = np.zeros(materials.shape, bool)
    known[:, 150:250] = True
    evened = (with_even_hem(materials, known, 200) == Label.UPPER_CLOTHES).sum(0)
    assert np.array_equal(evened[150:250], hem[150:250]) and np.ptp(evened[:120]) <= 2


def test_a_glimpse_of_ankle_stays_bare_all_round():
    source = still("ai_woman_blue_tracksuit.jpg")
    for degrees in (0, 180):
        labels = labels_of(source, turned(source.subject.pose, np.array([degrees])), 0)
        for leg in LEGS:
            assert (labels == leg).sum() > 0.6 * (source.subject.labels == leg).sum()


def test_a_coat_has_no_waist():
    source = still("street_camel_coat.jpg")
    poses = turned(wide_step(source), np.array([180]))
    widths, (neck, hips) = labels_of(source, poses, 0).astype(bool).sum(1), poses.points[0, [sk.NECK, sk.MID_HIP], 1]
    chest, waist, seat = widths[np.interp([0.45, 0.7, 0.95], [0, 1], [neck, hips]).astype(int)]
    assert waist >= max(chest, 0.85 * seat)


@pytest.mark.parametrize(("score", "moves"), [(0.6, True), (0.95, False)])
def test_a_guessed_wrist_moves_onto_its_hand(source, score, moves):
    pose = source.subject.pose.copy()
    torso, wrist = pose.body_sizes()[0], pose.points[0, sk.L_WRIST, :2].copy()
    pose.scores[0, sk.L_ELBOW] = score
    hand = (wrist + torso * np.array([0.25, 0.1])).astype(int).tolist()
    labels = cv2.circle(np.zeros(pose.canvas[::-1], np.uint8), hand, int(0.1 * torso), int(Label.LEFT_ARM), -1)
    x, y = on_hands_and_shoes(pose, labels).points[0, sk.L_WRIST, :2].astype(int)
    assert grow(labels > 0, 1)[y, x] == moves


def test_a_short_sleeve_stays_short_when_the_hands_hide_most_of_the_arms():
    source = still("ai_half_woman_polo.jpg")
    poses = wide_step(source)
    x, y = poses.points[0, [sk.L_ELBOW, sk.L_WRIST], :2].mean(0).astype(int)
    assert labels_of(source, poses, 0)[y, x] == Label.LEFT_ARM


def test_an_arm_whose_whole_hand_shows_is_not_taken_for_hidden():
    assert Figure.of(still("char_armoured_knight.png").subject).shows_arm(sk.RIGHT)
    assert not Figure.of(still("street_purple_long_skirt.jpg").subject).shows_arm(sk.RIGHT)


def test_flying_hair_falls_down_the_back_in_another_pose():
    source = still("char_armoured_knight.png")
    poses = wide_step(source)
    columns = np.flatnonzero((labels_of(source, turned(poses, np.array([180])), 0) == Label.HAIR).any(0))
    assert 0.4 < np.ptp(columns) / poses.body_sizes()[0] < 1
