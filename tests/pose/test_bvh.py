import numpy as np
import pytest
from support import shared

from motion_core.errors import MotionError
from motion_core.pose import skeleton as sk
from motion_core.pose.facing import torso_yaw
from motion_core.pose.formats.bvh import read_bvh


@pytest.mark.parametrize(
    ("name", "frames", "rate"),
    [("cmu_01_01", 2751, 120), ("dance", 2872, 119.88), ("jumping_jacks", 125, 30), ("twirl", 2377, 119.88)],
)
def test_performers_stand_upright_and_face_the_camera(name, frames, rate):
    poses = read_bvh(shared(f"bvh/{name}.bvh"))
    assert (len(poses), round(float(poses.rate), 2)) == (frames, rate)
    start = np.median(poses.points[: round(rate)], 0)
    assert start[sk.NOSE, 1] < start[sk.NECK, 1] < start[sk.MID_HIP, 1] < start[sk.L_ANKLE, 1] < start[sk.L_BIG_TOE, 1]
    assert start[sk.L_SHOULDER, 0] > start[sk.R_SHOULDER, 0]
    assert start[sk.NOSE, 2] < start[sk.L_EAR, 2] and start[sk.L_BIG_TOE, 2] < start[sk.L_HEEL, 2]


def test_the_camera_goes_round_to_the_performers_left():
    body = read_bvh(shared("bvh/jumping_jacks.bvh"), 90).points[10]
    assert np.degrees(torso_yaw(body)) == pytest.approx(-90, abs=12)
    assert body[sk.L_SHOULDER, 2] < body[sk.R_SHOULDER, 2]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text[: len(text) // 2], "announces 125 frames"),
        (lambda text: text.replace("Wrist", "Fin").replace("hand", "tip"), "not a human"),
    ],
)
def test_broken_files(edit, cause, tmp_path):
    (tmp_path / "bad.bvh").write_text(edit(shared("bvh/jumping_jacks.bvh").read_text()))
    with pytest.raises(MotionError, match=rf"bad\.bvh: .*{cause}"):
        read_bvh(tmp_path / "bad.bvh")
