import json
from dataclasses import replace
from fractions import Fraction

import numpy as np
import pytest
from support import random_motion, shared, standing

from motion_core.drivers import DriverOptions, open_driver
from motion_core.errors import MotionError
from motion_core.pose import skeleton as sk
from motion_core.pose.drawing import draw_pose
from motion_core.pose.formats.keypoints import (
    from_keypoints,
    read_pose_file,
    to_keypoints,
    write_openpose_folder,
    write_pose_file,
)


def foreign(poses):
    """As another pack would hold them: without our extra keys."""
    frames = to_keypoints(poses)
    for frame in frames:
        for holder in (frame, *frame["people"]):
            del holder["motionformer"]
    return frames


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("write", [write_pose_file, write_openpose_folder])
def test_saved_poses_reload_exactly(seed, write, tmp_path):
    random, poses = np.random.default_rng(seed), random_motion(seed, 12)
    poses.points[:, 25:, :2] = random.uniform(-50, 500, (12, 112, 2))
    poses.scores[:, 2:] = random.uniform(0.1, 1, (12, 135))
    poses.scores[5] = 0
    poses = replace(poses, rate=Fraction(30000, 1001)).with_centres()
    write(poses, tmp_path / "poses.json")
    loaded = open_driver(tmp_path / "poses.json", DriverOptions()).poses
    assert np.array_equal(loaded.points, poses.points) and np.array_equal(loaded.scores, poses.scores)
    assert (loaded.canvas, loaded.rate, loaded.has_depth) == (poses.canvas, poses.rate, True)


def test_what_we_emit_suits_other_packs():
    person = to_keypoints(standing())[0]["people"][0]
    lengths = {key: len(values) // 3 for key, values in person.items() if key.endswith("_2d")}
    assert lengths == {
        "pose_keypoints_2d": 18,
        "foot_keypoints_2d": 6,
        "hand_left_keypoints_2d": 21,
        "hand_right_keypoints_2d": 21,
        "face_keypoints_2d": 70,
    }
    assert set(person["pose_keypoints_2d"][2::3]) == {1} and not any(person["face_keypoints_2d"])
    assert person["pose_keypoints_2d"][24:26] == [300 - 0.19 * 150, 400]  # the ninth of 18 is the right hip


def test_an_edit_by_another_pack_outranks_our_extra_keys():
    frames = to_keypoints(standing())
    frames[0]["people"][0]["pose_keypoints_2d"][12:15] = [11, 22, 1]
    assert from_keypoints(frames, "edited").person().points[0, sk.R_WRIST, :2].tolist() == [11, 22]


def test_each_array_has_its_own_scale_and_hands_go_to_the_nearest_wrist():
    pose, frames = standing(), foreign(standing())
    person = frames[0]["people"][0]
    right_wrist = pose.points[0, sk.R_WRIST, :2]
    person["hand_left_keypoints_2d"] = [*(right_wrist / pose.canvas).tolist(), 1] * 20 + [-0.002, -0.002, 1]
    person["face_keypoints_2d"] = None
    loaded = from_keypoints(frames[0], "editor").person()
    assert np.allclose(loaded.points[0, sk.RIGHT_HAND][:20, :2], right_wrist)
    assert loaded.seen[0, sk.RIGHT_HAND].tolist() == [True] * 20 + [False] and not loaded.seen[0, sk.LEFT_HAND].any()


def test_low_scores_minus_ones_and_the_old_key():
    values = np.column_stack([standing().points[0, sk.BODY, :2], np.full(25, 0.9)])
    values[sk.L_WRIST], values[sk.R_WRIST, 2] = (-1, -1, 0.9), 0.1
    loaded = from_keypoints({"version": 1.0, "people": [{"pose_keypoints": values.ravel().tolist()}]}, "old").person()
    assert np.flatnonzero(~loaded.seen[0, sk.BODY]).tolist() == [sk.R_WRIST, sk.L_WRIST]


def test_people_keep_their_tracks_when_the_list_is_shuffled_and_they_cross():
    frames = []
    for step in range(40):
        pair = [standing(at=(100 + 10 * step, 400)), standing(torso=110, at=(520 - 10 * step, 380))]
        frames.append(
            foreign(pair[0])[0] | {"people": [foreign(pose)[0]["people"][0] for pose in pair][:: (-1) ** step]}
        )
    cast = from_keypoints(frames, "two")
    assert sorted(round(float(np.ptp(person.body_sizes())), 1) for person in cast.people) == [0, 0]
    assert cast.person().body_sizes()[0] == pytest.approx(150)
    with pytest.raises(MotionError, match="no person 3"):
        cast.person(3)


@pytest.mark.parametrize(
    ("name", "frames", "people", "nose"),
    [
        ("comfy_aux_coco18_pixel_2people.json", 1, 2, (121.49, 89.12)),
        ("controlnet_coco18_normalised.json", 1, 1, (367, 172)),
        ("editor_coco18_pixel.json", 1, 1, (367, 172)),
        ("openpose12_body25_pixel_march", 120, 1, (650.99, 133.63)),
    ],
)
def test_files_of_other_tools(name, frames, people, nose):
    cast = read_pose_file(shared(f"poses/{name}"))
    assert (len(cast.people), len(cast.person(1))) == (people, frames)
    assert np.allclose(cast.person(1).points[0, sk.NOSE, :2], nose, atol=0.01)


def test_an_animal_is_refused_by_name():
    with pytest.raises(MotionError, match=r"webui_animal_pose\.json: this is an animal"):
        read_pose_file(shared("poses/webui_animal_pose.json"))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ('{"people": [{"pose_keypoints_2d": [1, 2, 1]}]}', "another skeleton"),
        ('{"people": [{"pose_keypoints_2d": [1, 2]}]}', "malformed"),
        ('{"people": [', "not valid JSON"),
        ('{"nodes": []}', "not POSE_KEYPOINT"),
        ('[{"people": []}]', "no person"),
        ('{"people": [], "canvas_width": 1e6, "canvas_height": 1e6}', "megapixels"),
        ('{"people": [], "motionformer": {"version": 99}}', "newer release"),
    ],
)
def test_bad_files_are_named_with_the_cause(content, cause, tmp_path):
    (tmp_path / "bad.json").write_text(content)
    with pytest.raises(MotionError, match=rf"bad\.json: .*{cause}"):
        read_pose_file(tmp_path / "bad.json")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_folder_in_natural_order_among_strays(encoding, tmp_path):
    for index in (1, 2, 10):
        (tmp_path / f"{index}.json").write_text(json.dumps(foreign(standing(at=(200 + index, 400)))[0]), encoding)
    (tmp_path / "settings.json").write_text("{}")
    (tmp_path / "._1.json").write_bytes(b"\0")
    assert read_pose_file(tmp_path).person().points[:, sk.NECK, 0].tolist() == [201, 202, 210]


def test_the_drawing_has_openposes_colours():
    pose = standing()
    drawing, at = draw_pose(pose, 0), pose.points[0, :, 1::-1].round().astype(int)
    assert drawing[tuple(at[sk.NOSE])].tolist() == [255, 0, 0]
    assert drawing[tuple(at[sk.R_WRIST])].tolist() == [170, 255, 0]
    assert drawing[tuple((at[sk.NECK] + at[sk.R_SHOULDER]) // 2)].tolist() == [153, 0, 0]
