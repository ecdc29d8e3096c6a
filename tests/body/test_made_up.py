"""What a body gets that its photo does not show: waves, folds, hems and blinks."""

from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from posing import drawn, labels_of, still, wide_step
from support import shared

from motion_core.body import bones
from motion_core.body.template import load_template
from motion_core.body.tresses import tresses
from motion_core.body.views import View
from motion_core.common.arrays import unit
from motion_core.common.imaging import at
from motion_core.media.reading import open_clip
from motion_core.motion.blinking import blinks
from motion_core.motion.hands import GRIP, Hand
from motion_core.parsing.labels import ARMS, Label
from motion_core.parsing.parser import load_parser
from motion_core.pipeline import Source
from motion_core.pose import skeleton as sk
from motion_core.subject import study

TEMPLATE = load_template()


def mannequin(name):
    return View.of(still(name).subject).mannequin


def test_waves_are_told_from_straight_hair():
    assert mannequin("ai_half_woman_polo.jpg").garments.waves < 0.2
    assert mannequin("photo_woman_short_dress.jpg").garments.waves > 0.7


def test_wavy_locks_change_along_their_length():
    def along(waves):
        return abs(np.diff(tresses((240, 300), 200, waves, 0)[100:], axis=0)).mean()

    assert along(1) > 2 * along(0)


def test_joggers_are_gathered_and_shorts_are_not():
    joggers, shorts = (
        mannequin(name).trouser_hem for name in ("ai_woman_blue_tracksuit.jpg", "photo_man_red_jacket.png")
    )
    assert joggers.is_gathered and joggers.height > 1.4
    assert not shorts.is_gathered and 0.6 < shorts.height < 1


def test_a_jacket_hangs_evenly_once_the_hand_leaves_its_pocket():
    source = still("street_man_blazer.jpg")
    poses = wide_step(source)
    is_top, x = labels_of(source, poses, 0) == Label.UPPER_CLOTHES, round(poses.points[0, sk.MID_HIP, 0])
    left, right = (np.flatnonzero(half.any(1))[-1] for half in (is_top[:, :x], is_top[:, x:]))
    assert abs(left - right) < 0.05 * poses.body_sizes()[0]


def test_the_hips_are_inside_a_coat():
    view = View.of(still("street_camel_coat.jpg").subject)
    for height in (0, 0.2, 0.6):
        level = abs(view.vertices[:, 1] - height) < 0.04
        body, coat = (
            np.ptp(view.vertices[level & each, 0]) for each in (view.within(0, *bones.LEGS), view.pieces == 1)
        )
        assert body < coat - 0.05


def test_a_gown_keeps_the_waist_that_its_sleeves_hide():
    view = View.of(still("street_floral_gown.jpg").subject)
    waist, hips = (
        np.ptp(view.vertices[view.within(0) & (abs(view.vertices[:, 1] - y) < 0.04), 0]) for y in (-0.4, 0.1)
    )
    assert waist < 0.86 * hips


def test_forearms_that_point_at_the_camera_stay_bare():
    frame = next(open_clip(shared("clips/train/qigong_purple_top.mp4")).frames())
    source = Source(study(frame, load_parser()))
    poses = wide_step(source)
    forearms = [poses.points[0, [side.elbow, side.wrist]].mean(0) for side in sk.SIDES]
    assert np.isin(at(labels_of(source, poses, 0), np.array(forearms)), ARMS).all()


@pytest.mark.parametrize("side", bones.SIDES)
def test_a_palm_is_paler_than_the_back_of_its_hand(side):
    joints = TEMPLATE.joints[0]
    along = unit(joints[side.knuckle] - joints[side.hand])
    towards_palm = Hand(joints, side).digit_rotations(2, GRIP[2])[1] @ along
    facing, own = TEMPLATE.normals @ towards_palm, TEMPLATE.weights[:, side.hand] > 0.8
    assert TEMPLATE.tone[own & (facing > 0.7)].mean() > TEMPLATE.tone[own & (facing < -0.7)].mean()


@pytest.mark.parametrize("rate", [12, 24, 60])
def test_eyes_blink_as_often_as_real_ones(rate):
    closure = blinks(60 * rate, rate)
    assert 12 <= np.count_nonzero(np.diff(1 * (closure > 0.3)) > 0) <= 25 and closure.mean() < 0.06
    assert not closure[:rate].any() and (blinks(10 * rate, rate) == closure[: 10 * rate]).all()


def test_a_blink_changes_the_eyes_and_nothing_else():
    source = still("ai_half_woman_polo.jpg")
    shut = int(blinks(120, 24).argmax())
    poses = replace(source.subject.pose[[0] * (shut + 1)], rate=Fraction(24))
    poses.points[:, [sk.L_WRIST, sk.R_WRIST], 1] += 0.4 * poses.body_sizes()[0]
    poses.scores[1:shut] = 0
    before, after = (each.astype(int) for each in drawn(source, poses)[::shut])
    changed = np.argwhere(abs(after - before).max(2) > 40)[:, ::-1]
    distances = np.linalg.norm(changed[:, None] - poses.points[0, [sk.L_EYE, sk.R_EYE], :2], axis=2)
    assert (
        distances.min(0).max() < 0.02 * poses.body_sizes()[0] and distances.min(1).max() < 0.09 * poses.body_sizes()[0]
    )


def test_glasses_do_not_bend_with_a_blink():
    assert still("street_man_chinos.jpg").body.eyelids is None
