from dataclasses import replace

import numpy as np
import pytest
from posing import CPU, drawn, labels_of, squat, still, wide_step
from support import difference, patch, turned

from motion_core.body import bones
from motion_core.body.retouching import without_spill
from motion_core.body.shoes import ANKLE_HEIGHT
from motion_core.body.views import View
from motion_core.common.arrays import runs
from motion_core.common.imaging import grow
from motion_core.parsing.labels import SHOES, SKIN, Label, select
from motion_core.pipeline import Source
from motion_core.pose import skeleton as sk
from motion_core.rendering.renderer import Renderer

GOWNS = ["street_purple_long_skirt.jpg", "street_floral_gown.jpg"]


def from_behind(source):
    poses = turned(source.subject.pose, np.array([180]))
    return poses.points[0], labels_of(source, poses, 0), drawn(source, poses)[0]


@pytest.mark.parametrize("name", GOWNS)
def test_a_gown_hangs_from_the_knees_to_the_floor_in_a_squat(name):
    source = still(name)
    poses = squat(source, np.array([0.45]))
    labels, points = labels_of(source, poses, 0), poses.points[0]
    (x, knees), ankles = points[[sk.L_KNEE, sk.R_KNEE], :2].mean(0).astype(int), int(points[sk.L_ANKLE, 1])
    assert select(labels[knees : (knees + 2 * ankles) // 3, x], (Label.SKIRT, Label.DRESS)).all()
    assert not select(labels[knees:], SKIN).any()
    assert select(labels[knees:ankles], SHOES).sum() < 0.002 * poses.body_sizes()[0] ** 2


@pytest.mark.parametrize("name", [*GOWNS, "street_white_dress.jpg"])
def test_a_skirt_does_not_pop_on_the_way_down(name):
    source = still(name)
    outlines = [picture[..., 3] for picture in drawn(source, squat(source, np.linspace(0.1, 0.5, 41)))]
    steps = np.array([difference(*outlines[index : index + 2]) for index in range(40)])
    assert steps.max() < 2 * np.median(steps)


@pytest.mark.parametrize("degrees", range(0, 360, 60))
def test_a_gowns_hem_has_no_notch(degrees):
    source = still(GOWNS[0])
    poses = turned(source.subject.pose, np.array([degrees]))
    labels, torso = labels_of(source, poses, 0), poses.body_sizes()[0]
    rows = np.flatnonzero(labels.any(1))
    assert not select(labels[int(poses.points[0, sk.L_KNEE, 1]) : int(rows[-1] - 0.25 * torso)], SHOES + SKIN).any()


@pytest.mark.parametrize("name", ["street_man_green_workwear.jpg", "street_man_chinos.jpg"])
def test_a_belt_goes_round_without_its_buckle(name):
    source = still(name)
    points, labels, _ = from_behind(source)
    belt, hips = labels == Label.BELT, abs(points[sk.L_HIP, 0] - points[sk.R_HIP, 0])
    assert belt.any(0).sum() > hips
    atlas = source.body.atlas
    texels = atlas.colours.level(0)[np.nonzero(grow(atlas.labels == Label.BELT, -3))].astype(
        int
    )  # inside its stitching
    unlit = texels[texels[:, 3] == 0, :3]  # what the photo does not show
    assert np.quantile(abs(unlit - np.median(unlit, 0)), 0.8) < 16


@pytest.mark.parametrize(
    ("name", "shells"),
    [
        ("street_man_blazer.jpg", {"collar", "stand"}),
        ("photo_woman_short_dress.jpg", {"skirt", "hair"}),
        ("ai_half_man_denim.jpg", {"collar", "stand"}),
        ("street_man_chinos.jpg", {"collar", "stand", "lenses", "left roll", "right roll"}),
        ("char_cat_in_suit.png", set()),
    ],
)
def test_a_body_gets_the_shells_that_it_wears(name, shells):
    assert {shell.name for shell in View.of(still(name).subject).shells if not shell.is_fleeting} == shells


@pytest.mark.parametrize(
    ("name", "has_heels"),
    [("street_white_dress.jpg", True), ("street_patterned_dress.jpg", True), ("street_man_green_workwear.jpg", False)],
)
def test_heels_raise_the_ankle(name, has_heels):
    body = still(name).body
    ankle = body.armature.joints[bones.SIDES[0].foot, 1]
    assert (body.vertices[:, 1].max() - ankle > 1.35 * ANKLE_HEIGHT) == has_heels


def test_a_top_that_is_labelled_trousers_keeps_its_sleeves(source):
    labels = np.where(source.subject.labels == Label.UPPER_CLOTHES, np.uint8(Label.TROUSERS), source.subject.labels)
    mislabelled, poses = Source(replace(source.subject, labels=labels)), wide_step(source)
    arm = poses.points[0, [sk.L_SHOULDER, sk.L_ELBOW]].mean(0)
    assert abs(patch(drawn(mislabelled, poses)[0], arm) - patch(drawn(source, poses)[0], arm)).max() < 25


def test_a_green_screens_light_is_taken_off_the_edge(source):
    subject, green = source.subject, np.array([20, 200, 40])
    person = subject.matte > 0.5
    edge = person & ~grow(person, -3)
    colours = np.where(edge[..., None], 0.7 * subject.colours + 0.3 * green, subject.colours).astype(np.uint8)
    picture = np.where(person[..., None], colours, green).astype(np.uint8)
    cleaned = without_spill(replace(subject, colours=colours, picture=picture))

    def greenness(pixels):
        return (pixels[edge] @ [-0.5, 1, -0.5]).mean()

    assert abs(greenness(cleaned) - greenness(subject.colours)) < 0.25 * (
        greenness(colours) - greenness(subject.colours)
    )
    assert abs(cleaned - colours.astype(int))[grow(person, -25)].mean() < 0.5


def test_a_green_screens_light_is_taken_out_of_grey_folds():
    subject = still("photo_man_apose_front.jpg").subject
    trousers = grow(subject.labels == Label.TROUSERS, -0.06 * subject.pose.body_sizes()[0])
    before, after = (each[trousers] @ [-0.5, 1, -0.5] for each in (subject.colours, without_spill(subject)))
    assert np.quantile(after, 0.95) - np.median(after) < 0.5 * (np.quantile(before, 0.95) - np.median(before))


def test_the_stripes_of_an_open_jackets_hem_go_round():
    points, labels, picture = from_behind(still("photo_man_red_jacket.png"))
    column = int(points[sk.MID_HIP, 0])
    is_white = (picture[:, column, :3].min(1) > 140) & (labels[:, column] == Label.UPPER_CLOTHES)
    assert len(runs(is_white[int(points[sk.NECK, 1]) :])) == 2


def test_a_roll_neck_goes_round_inside_a_coat():
    points, labels, picture = from_behind(still("street_camel_coat.jpg"))
    column = int(points[sk.NECK, 0])
    top = np.flatnonzero(labels[:, column] == Label.UPPER_CLOTHES)[0]
    assert picture[top + 1, column, :3].max() < 70 < picture[int(points[sk.NECK, 1]), column, :3].min()


def test_in_profile_no_pixel_is_the_photos_own():
    """The crown, the shoulders and the jaw's underside keep their normals in a turn, and have rim light on them."""
    source = still("ai_half_woman_polo.jpg")
    renderer = Renderer(source.body, turned(source.subject.pose, np.array([10, 90])))
    front, side = (renderer.maps(frame, CPU).visibility for frame in range(2))
    assert front.max() > 0.99 and (side > 0.1).float().mean() < 1e-3


def test_a_bare_ankle_has_no_band_of_trousers_below_it():
    source = still("ai_woman_blue_tracksuit.jpg")
    poses = turned(wide_step(source), np.array([180]))
    labels = labels_of(source, poses, 0)
    for side in sk.SIDES:
        knee, ankle = poses.points[0, [side.knee, side.ankle], :2]
        x, y = np.linspace(knee, ankle + 0.1 * (ankle - knee), 300).round().astype(int).T
        assert len(runs(labels[y, x] == Label.TROUSERS)) == 1


def test_locks_stay_on_both_sides_of_the_chest():
    source = still("street_floral_gown.jpg")
    poses = wide_step(source)
    labels, (neck, hips) = labels_of(source, poses, 0), poses.points[0, [sk.NECK, sk.MID_HIP], :2]
    x, y = (neck + 0.15 * (hips - neck)).round().astype(int)
    for half in (labels[y, :x], labels[y, x:]):
        assert (half == Label.HAIR).sum() > 0.04 * (hips - neck)[1]
