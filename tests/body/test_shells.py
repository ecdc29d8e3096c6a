from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from posing import still
from scipy.spatial import Delaunay

from motion_core.body import bones
from motion_core.body.figure import TORSO, Figure
from motion_core.body.garments import Garments
from motion_core.body.hoods import has_drawstrings, hood
from motion_core.body.props import props
from motion_core.body.views import View
from motion_core.common.arrays import length
from motion_core.common.imaging import grow, hull_of
from motion_core.parsing.labels import Label
from motion_core.pose import skeleton as sk
from motion_core.pose.estimators import face

HAT_AND_BAG = "photo_woman_hat_bag.png"


@cache
def view_of(name):
    return View.of(still(name).subject)


def carriers(view, name):
    """The bones that move a shell."""
    own = view.of_shell(name)
    return set(view.skin.bones[own][view.skin.weights[own] > 0.01].tolist())


@pytest.fixture(scope="module")
def figure(source):
    return Figure.of(source.subject)


def test_a_hoodie_gets_a_hood_that_stands_off_its_back():
    view = view_of("photo_man_red_jacket.png")
    pouch, trunk = view.vertices[view.of_shell("hood")], view.vertices[view.within(bones.Part.TRUNK)]
    neck = view.mannequin.fit.joints[bones.NECK]
    assert 0.2 < pouch[:, 1].max() - neck[1] < 0.6 and abs(pouch[:, 0].mean() - neck[0]) < 0.03
    assert pouch[:, 2].max() > trunk[trunk[:, 1] < pouch[:, 1].max(), 2].max() + 0.04


@pytest.mark.parametrize("name", ["street_man_blazer.jpg", HAT_AND_BAG])
def test_lapels_and_a_blouse_get_no_hood(name):
    assert hood(view_of(name).mannequin) is None


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    ("cords", "is_hooded"),
    [
        pytest.param([(-1, 0, 0.3), (1, 0, 0.25)], True, id="a pair"),
        pytest.param([], False, id="plain"),
        pytest.param([(1, 0, 0.3)], False, id="one"),
        pytest.param([(-1, 0, 0.3), (1, 0.12, 0.3)], False, id="from two heights"),
        pytest.param([(-1, 0, 0.8), (1, 0, 0.8)], False, id="braces"),
        pytest.param([(side, 0, 0.3) for side in (-2.6, -1.8, -1, 1, 1.8, 2.6)], False, id="stripes"),
    ],
)
def test_only_a_pair_of_short_cords_are_drawstrings(figure, cords, is_hooded, seed):
    """A cord is its place across the chest, its top and its length."""
    random, (x, y) = np.random.default_rng(seed), figure.keypoints[sk.NECK, :2]
    cloth, spread = random.integers(0, 256, 3), random.uniform(0.08, 0.11)
    colours = np.full_like(figure.colours, cloth)
    for side, top, extent in cords:
        column, row = round(x + side * spread * TORSO), round(y + top * TORSO)
        colours[row : row + round(extent * TORSO), column - 1 : column + 2] = (cloth + 128) % 256
    labels = np.full_like(figure.labels, Label.UPPER_CLOTHES)
    assert has_drawstrings(replace(figure, colours=colours, labels=labels, matte=1 + 0 * figure.matte)) == is_hooded


def test_a_hat_flared_cuffs_and_a_bag_get_shells():
    names = {shell.name for shell in view_of(HAT_AND_BAG).shells}
    assert names >= {"skirt", "hair", "hat", "cuff 1", "cuff -1", "bag 0", "bag 0 handle 0", "bag 0 handle 1"}


def test_a_brim_is_rigid_and_as_deep_as_it_is_wide():
    view = view_of(HAT_AND_BAG)
    felt = view.vertices[view.of_shell("hat")]
    _, depth, width = np.ptp(felt @ np.linalg.eigh(np.cov(felt.T))[1], axis=0)  # along its own axes: it is tilted
    assert carriers(view, "hat") == {bones.HEAD} and depth == pytest.approx(width, rel=0.2)
    assert width > 1.3 * np.ptp(view.vertices[view.within(bones.Part.HEAD), 0])


@pytest.mark.parametrize("side", bones.SIDES, ids=["left", "right"])
def test_a_flared_cuff_opens_over_its_hand(side):
    view, name = view_of(HAT_AND_BAG), f"cuff {side.sign}"
    elbow, wrist = view.mannequin.fit.joints[[side.forearm, side.hand]]
    axis, offsets = (wrist - elbow) / length(wrist - elbow), view.vertices[view.of_shell(name)] - wrist
    along, radii = offsets @ axis, length(np.cross(offsets, axis))
    assert carriers(view, name) == {side.forearm, side.hand}
    assert radii[along > 0].mean() > 1.35 * radii[along < -0.2].mean()


def test_a_bags_handles_join_it_to_the_hand():
    view, hold = view_of(HAT_AND_BAG), bones.SIDES[1].hold
    bag, grip = view.vertices[view.of_shell("bag 0")], view.mannequin.fit.joints[hold]
    assert carriers(view, "bag 0") == {hold} and length(bag - grip).min() > 0.1
    for name in ("bag 0 handle 0", "bag 0 handle 1"):
        handle = view.vertices[view.of_shell(name)]
        assert carriers(view, name) == {hold} and length(handle - grip).min() < 0.04
        assert (Delaunay(bag).find_simplex(handle[[0, -1]]) >= 0).all()  # both ends are inside the bag


@pytest.mark.parametrize("bare", [[], [0], [1], [0, 1]], ids=["neither", "left", "right", "both"])
def test_an_ear_is_bare_if_a_little_of_it_shows_through_the_hair(figure, bare):
    rows, columns = np.indices(figure.labels.shape)
    inside = hull_of(figure.face, figure.size)
    head = grow(inside, 0.12 * TORSO)
    labels = np.where(head, np.uint8(Label.HAIR), figure.labels)
    labels[inside] = Label.FACE
    for x, y, _ in figure.face[[face.LEFT_EAR, face.RIGHT_EAR]][bare]:
        labels[np.hypot(columns - x, rows - y) < 0.03 * TORSO] = Label.FACE
    garments = Garments.of(replace(figure, labels=labels, matte=np.maximum(figure.matte, head)))
    assert garments.covered_ears == [ear not in bare for ear in range(2)]


def test_a_clutch_turns_with_its_hand_and_gets_no_handles():
    view, side = view_of("photo_man_apose_front.jpg"), bones.SIDES[0]
    body = view.mannequin
    (x, y, _), (rows, columns) = body.fit.posture.joints[side.hold], np.indices(body.figure.labels.shape)
    clutch = (abs(columns - x) < 0.2 * TORSO) & (abs(rows - y - 0.05 * TORSO) < 0.13 * TORSO)
    (shell,) = props(replace(body, garments=replace(body.garments, bag=clutch)), [])
    assert shell.weights[:, side.hand].all()
    assert abs(shell.vertices[shell.faces.ravel(), 1].mean() - y - 0.05 * TORSO) < 0.03 * TORSO
