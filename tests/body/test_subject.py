import numpy as np
import pytest
from support import difference, standing

from motion_core.common.imaging import grow
from motion_core.errors import MotionError
from motion_core.pipeline import Source, transfer
from motion_core.pose import skeleton as sk
from motion_core.pose.drawing import draw_pose
from motion_core.subject import study


def test_no_person_says_what_to_supply(parser):
    with pytest.raises(MotionError, match=r"wall\.png: no person .* pose and a mask"):
        study(np.full((200, 150, 3), 90, np.uint8), parser, "wall.png")


def test_a_pose_and_mask_move_what_no_detector_would_find(parser):
    pose = standing()
    blob = grow(draw_pose(pose, 0).any(2), 16)
    picture = np.where(blob[..., None], np.uint8([20, 200, 90]), np.uint8(240))
    source = Source(study(picture, parser, pose=pose, matte=blob.astype(np.float32)))
    pose.points[0, [sk.L_ELBOW, sk.L_WRIST], :2] = [(430, 250), (500, 250)]
    forearm = next(transfer(source, pose).pictures())[245:256, 475:486].mean((0, 1))
    assert np.allclose(forearm, [20, 200, 90, 255], rtol=0.12, atol=1)  # it is lit, and has folds


def test_alpha_is_the_matte_whatever_colour_it_hides(source, parser):
    subject = source.subject
    alpha = (255 * subject.matte).astype(np.uint8)
    hidden = np.random.default_rng(0).integers(0, 255, subject.picture.shape, np.uint8)
    again = study(np.dstack([np.where(alpha[..., None] > 0, subject.colours, hidden), alpha]), parser)
    assert np.array_equal(again.matte, alpha / np.float32(255))
    assert difference(again.pose.points[0, :25, :2], subject.pose.points[0, :25, :2]) < 3


def test_one_of_two_people_is_chosen_by_number(source, parser):
    picture = source.subject.picture
    pair = np.hstack([picture[:, 60:300], picture[:, 60:300, ::-1]])
    for number in (1, 2):
        halves = np.hsplit(study(pair, parser, number=number).matte, 2)
        assert halves[number - 1].sum() > 10_000 and halves[2 - number].sum() == 0
