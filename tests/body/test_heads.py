"""Ears, fringes, buns and beards are as the photo has them, from every side."""

import numpy as np
import pytest
from posing import drawn, labels_of, still, wide_step
from support import turned

from motion_core.body.figure import Figure, area_of
from motion_core.body.garments import Garments
from motion_core.body.template import load_template
from motion_core.parsing.labels import Label
from motion_core.pose import skeleton as sk
from motion_core.pose.estimators import face
from motion_core.rendering.renderer import Renderer

PHOTOS, TEMPLATE = "parsing/train/photos", load_template()


def posed(source, poses, chosen):
    """The places [N, 3] of the template's `chosen` vertices."""
    body, posture = source.body, Renderer(source.body, poses).motion.posture(0)
    return body.skin.pose(body.vertices, posture)[np.flatnonzero(chosen)]


def garments_of(name, folder="stills"):
    return Garments.of(Figure.of(still(name, folder).subject))


@pytest.mark.parametrize(("degrees", "shown"), [(90, Label.FACE), (-90, Label.HAIR)], ids=["bare", "covered"])
def test_long_hair_leaves_a_bare_ear_whole(degrees, shown):
    source = still("ai_woman_blue_tracksuit.jpg")
    poses = turned(source.subject.pose, np.array([degrees]))
    ears = posed(source, poses, TEMPLATE.ears > 0.9)
    x, y, _ = ears[ears[:, 2] < np.median(ears[:, 2])].astype(int).T
    assert (labels_of(source, poses, 0)[y, x] == shown).mean() > 0.75


def test_a_fringe_goes_on_under_a_hat():
    source = still("0291.jpg", PHOTOS)
    poses, (across, height, depth) = wide_step(source), TEMPLATE.vertices[0].T
    brow = TEMPLATE.landmarks[0, face.LEFT_BROW, 1]
    forehead = (abs(height - brow + 0.04) < 0.02) & (abs(across) < 0.11) & (depth < -0.1)
    x, y, _ = posed(source, poses, forehead).astype(int).T
    assert np.isin(labels_of(source, poses, 0)[y, x], (Label.HAIR, Label.HAT)).mean() > 0.9


@pytest.mark.parametrize(
    ("name", "folder", "is_bearded"), [("0291.jpg", PHOTOS, False), ("photo_man_apose_front.jpg", "stills", True)]
)
def test_a_shaded_jaw_is_no_beard(name, folder, is_bearded):
    colours, places = still(name, folder).body.colours[: len(TEMPLATE.parts)], TEMPLATE.vertices[0]
    side, height, depth = TEMPLATE.landmarks[0, face.LEFT_EAR]
    cheek, jaw = (
        np.median(colours[np.linalg.norm(places - (side - 0.01, height + down, depth - 0.03), axis=1) < 0.03, 1])
        for down in (0.01, 0.12)
    )
    assert (jaw < 0.85 * cheek) == is_bearded


def test_the_far_ear_of_a_turned_head_is_as_the_near_one():
    assert garments_of("0334.jpg", PHOTOS).covered_ears == [True, True]


def test_a_side_bun_is_an_ornament_and_hair_with_pinholes_is_none():
    assert area_of(garments_of("char_anime_green_dress.png").ornaments) > 0.02
    assert not garments_of("0561.jpg", PHOTOS).ornaments.any()


def test_a_bob_is_as_wide_on_both_sides():
    source = still("street_white_dress.jpg")
    poses = turned(wide_step(source), np.array([180]))
    (middle, ears), hair = poses.points[0, [sk.L_EAR, sk.R_EAR], :2].mean(0), labels_of(source, poses, 0) == Label.HAIR
    columns = np.flatnonzero(hair[round(ears) :].any(0))
    assert abs((columns[0] + columns[-1]) / 2 - middle) < 0.05 * poses.body_sizes()[0]


def test_a_side_lit_face_is_not_much_darker_when_it_shows_its_shaded_cheek():
    source, lightness = still("photo_man_red_jacket.png"), []
    poses = turned(source.subject.pose, np.array([-35, 35]))
    for frame, picture in enumerate(drawn(source, poses)):
        lightness.append(np.median(picture[labels_of(source, poses, frame) == Label.FACE, 1]))
    assert abs(np.log(lightness[0] / lightness[1])) < 0.25
