"""Trousers and long sleeves end in even, open rings."""

import numpy as np
import pytest
from posing import labels_of, still, wide_step
from support import turned

from motion_core.body import bones
from motion_core.body.fitting import Fit
from motion_core.body.template import load_template
from motion_core.body.trouser_hems import rings_at_hem, with_hems
from motion_core.body.trousers import TrouserHem
from motion_core.body.views import View
from motion_core.body.wristbands import with_wristbands
from motion_core.common.arrays import length, unit
from motion_core.common.meshes import beside
from motion_core.parsing.labels import Label
from motion_core.subject import study

TEMPLATE, LEFT = load_template(), bones.SIDES[0]
FIT = Fit(TEMPLATE.vertices[0], TEMPLATE.joints[0], None, None, None)


@pytest.mark.parametrize("seed", range(6))
def test_a_trouser_hem_is_level_and_as_wide_as_measured(seed):
    random = np.random.default_rng(seed)
    hem = TrouserHem(random.uniform(0.8, 1.82), random.uniform(0.15, 0.2), False)
    vertices = with_hems(TEMPLATE, FIT, FIT.vertices + random.normal(0, 0.003, FIT.vertices.shape), hem)
    rim = vertices[rings_at_hem(TEMPLATE, hem)[0] & TEMPLATE.within(LEFT.leg_part)]
    assert rim[:, 1] == pytest.approx(hem.height, abs=1e-4)
    assert np.ptp(rim[:, 0]) == pytest.approx(2 * hem.radius, rel=0.08)


@pytest.mark.parametrize("degrees", [0, 180])
def test_trousers_do_not_go_on_below_their_hem(degrees):
    source = still("photo_man_red_jacket.png")
    poses = turned(wide_step(source), np.array([degrees]))
    rows = np.flatnonzero((labels_of(source, poses, 0) == Label.TROUSERS).any(1))
    assert np.diff(rows).max() == 1 and rows[-1] < poses.points[0, LEFT.joints.knee, 1] + 0.1 * poses.body_sizes()[0]


@pytest.mark.parametrize("name", ["0171.jpg", "0204.jpg"])
def test_tights_get_no_hem(name):
    assert View.of(still(name, "parsing/train/photos").subject).mannequin.trouser_hem is None


def test_trousers_that_the_picture_cuts_off_get_no_hem(parser):
    whole = still("street_man_chinos.jpg").subject
    shins = round(whole.pose.points[0, LEFT.joints.leg[1:], 1] @ (0.8, 0.2))
    assert View.of(whole).mannequin.trouser_hem
    assert View.of(study(whole.picture[:shins].copy(), parser)).mannequin.trouser_hem is None


@pytest.mark.parametrize(("ease", "is_sleeve"), [(0.03, True), (0, False)], ids=["a sleeve", "a bare arm"])
def test_only_a_sleeve_gets_an_even_end(ease, is_sleeve):
    arm = TEMPLATE.within(LEFT.arm_part)
    swollen = FIT.vertices + ease * arm[:, None] * TEMPLATE.normals
    vertices, weights = with_wristbands(TEMPLATE, FIT, swollen, TEMPLATE.weights)
    rim = arm & beside(TEMPLATE.edges, TEMPLATE.within(LEFT.hand_part))
    along = vertices[rim] @ unit(FIT.joints[LEFT.hand] - FIT.joints[LEFT.forearm])
    assert (np.ptp(along) < 1e-4) == is_sleeve == (length(vertices - swollen).max() > 0)
    assert weights.sum(1) == pytest.approx(1, abs=1e-4)


def test_joggers_are_gathered_at_the_ankle():
    assert View.of(still("photo_man_apose_front.jpg").subject).mannequin.trouser_hem.is_gathered
