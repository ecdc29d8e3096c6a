"""Files as a release wrote them. Never rewrite them: add a new one when a format gains a version."""

from fractions import Fraction
from pathlib import Path

from support import SAMPLE, difference

from motion_core.common.imaging import shrink
from motion_core.media.pictures import read_picture
from motion_core.pipeline import Staging, reenact
from motion_core.pose.formats.keypoints import read_pose_file
from motion_core.reenactment.actor import load_actor
from motion_core.reenactment.performance import Direction

STORED = Path(__file__).parent


def test_a_version_1_pose_file_opens_whole():
    poses = read_pose_file(STORED / "poses_v1.json").person()
    assert (len(poses), poses.rate, poses.has_depth, poses.steady) == (2, Fraction(30000, 1001), True, True)
    assert poses.fingerprint() == "cc43a7ba47065e81d382cf8b7db355bf8a09fbbc34ea11f53dc1c04c3c9263da"


def test_a_version_2_pose_file_keeps_the_depth_of_its_hands():
    poses = read_pose_file(STORED / "poses_v2.json").person()
    assert poses.points[:, 25:46, 2].any()
    assert poses.fingerprint() == "af2abc486d3886ed6ef98f500032a166e4a26f04531106105d7b99beddc881ca"


def test_a_version_1_actor_draws_its_keyframe():
    actor = load_actor(STORED / "actor_v1.safetensors")
    stream = reenact(actor, actor.keyframes.frames[0].pose(), Direction(), Staging(retarget=False))
    assert difference(next(stream.pictures()), shrink(read_picture(SAMPLE), 160)) < 1.5
