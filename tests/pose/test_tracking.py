import numpy as np
import pytest
import torch
from support import SAMPLE, shared

from motion_core.common.arrays import length
from motion_core.drivers import DriverOptions, clip_driver
from motion_core.errors import MotionError
from motion_core.media.reading import open_clip, picture_clip
from motion_core.pose import skeleton as sk
from motion_core.pose.cuts import cuts
from motion_core.pose.estimators.blazepose import BlazePose
from motion_core.pose.estimators.openpose import import_open_pose
from motion_core.pose.estimators.tracking import track_people


def test_the_sample_is_found_where_it_was_drawn():
    body = track_people(open_clip(SAMPLE)).person().points[0]
    assert length(body[sk.NOSE, :2] - [360, 260]) < 12
    assert length(body[sk.L_WRIST, :2] - [494, 528]) < 25 and length(body[sk.R_ANKLE, :2] - [308, 852]) < 25


def test_two_dancers_keep_their_tracks():
    cast = track_people(open_clip(shared("clips/hard/two_people_dance.mp4")).part(range(0, 345, 2)))
    left, right = (person.points[:, sk.NECK, 0] for person in cast.people)
    assert all(person.present.all() for person in cast.people) and left.max() < 540 < right.min()
    assert cast.preview().shape == (288, 2 * 192, 3)


def test_a_group_is_numbered_from_the_left():
    cast = track_people(open_clip(shared("clips/hard/group_dance.mp4")).part(range(40)))
    places = [np.median(person.points[person.present, sk.NECK, 0]) for person in cast.people]
    assert len(places) >= 4 and np.diff(places).min() > 100


def test_a_walker_who_leaves_is_absent_and_reported():
    driver = clip_driver(open_clip(shared("clips/hard/walk_leaves_frame.mp4")), DriverOptions())
    assert len(driver.poses) == 401 and driver.poses.present[40:320].all() and not driver.poses.present[360:].any()
    assert "absent" in driver.notes()[0]


def test_furniture_is_nobody():
    cast = track_people(open_clip(shared("clips/hard/people_one_by_one.mp4")).part(range(110)))
    assert len(cast.people) == 1 and not cast.person().present[:55].any() and cast.person().present[75:].all()


def test_a_face_has_one_body():
    assert len(track_people(open_clip(shared("clips/train/qigong_purple_top.mp4")).part(range(200, 230))).people) == 1


def test_leaping_over_frames_follows_the_same_motion_and_keeps_a_cut(monkeypatch):
    frames = list(open_clip(shared("clips/train/qigong_bamboo_blue.mp4")).part(range(1400, 1560)).frames())
    frames = frames[:43] + [np.roll(frame, 50, 1) for frame in frames[123:]]
    clip, looks, look = picture_clip("cut", frames.__getitem__, len(frames)), [], BlazePose.look
    monkeypatch.setattr(BlazePose, "look", lambda *arguments: looks.append(0) or look(*arguments))
    leaping = clip_driver(clip, DriverOptions()).poses
    assert len(looks) < 0.7 * len(frames) and leaping.present.all() and cuts(leaping) == [43]
    apart = length(
        (leaping.points - clip_driver(clip, DriverOptions(every_frame=True)).poses.points)[:, sk.LIMB_JOINTS, :2]
    )
    assert apart.mean() < 0.04 * leaping.body_sizes().mean()


def test_a_deep_bend_does_not_make_two_people_of_one():
    cast = track_people(open_clip(shared("clips/train/qigong_bamboo_blue.mp4")).part(range(900)), every_frame=True)
    assert len(cast.people) == 1 and cast.person().present.mean() > 0.97


def test_an_empty_clip_says_so():
    with pytest.raises(MotionError, match="blank: no person was found in any frame"):
        track_people(picture_clip("blank", lambda _: np.full((90, 120, 3), 99, np.uint8), 3))


def test_hands_are_an_option():
    clip = open_clip(shared("clips/train/dance_white_tee_shorts.mp4")).part(range(20))
    assert not track_people(clip).person().seen[:, sk.HANDS].any()
    poses = track_people(clip, hands=True).person()
    for side in sk.SIDES:
        found = poses.seen[:, side.hand.start]
        gaps = length(poses.points[found, side.hand.start, :2] - poses.points[found, side.wrist, :2])
        assert found.sum() >= 3 and gaps.max() < 0.25 * poses.body_sizes().mean()


@pytest.mark.parametrize(
    ("is_zip", "message"),
    [(True, "no person was found"), (False, r"body_pose_model\.pth: .*zipfile format")],
)
def test_openpose_runs_and_names_weights_that_torch_refuses(tmp_path, monkeypatch, is_zip, message):
    """Its published weights are not at hand, and a network that sees nothing must say so."""
    network = import_open_pose().model.bodypose_model()
    weights = {name.split(".", 1)[1]: torch.zeros_like(value) for name, value in network.state_dict().items()}
    (tmp_path / "lllyasviel/Annotators").mkdir(parents=True)
    torch.save(weights, tmp_path / "lllyasviel/Annotators/body_pose_model.pth", _use_new_zipfile_serialization=is_zip)
    monkeypatch.setenv("MOTIONFORMER_MODELS", str(tmp_path))
    with pytest.raises(MotionError, match=message):
        clip_driver(open_clip(SAMPLE), DriverOptions(estimator="openpose"))
