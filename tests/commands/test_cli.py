import resource
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from PIL import Image
from support import ROOT, command, difference, frames_of, shared

from motion_core.media.reading import open_clip


def succeed(*arguments):
    result = command(*arguments)
    assert result.returncode == 0, result.stderr
    return result


def test_a_real_photo_does_a_real_dance(tmp_path):
    succeed(
        "animate",
        shared("stills/photo_man_red_jacket.png"),
        shared("clips/train/dance_rooftop.mp4"),
        "-o",
        tmp_path / "out.mp4",
    )
    clip = open_clip(tmp_path / "out.mp4")
    assert (clip.size, clip.rate, clip.frame_count, bool(clip.audio)) == ((622, 914), 24, 212, True)
    # A sleeve or a hand at the edge would be redder than the wall.
    redness = np.array([frame[..., 0].astype(int) - frame[..., 2] for frame in clip.part(range(0, 212, 3)).frames()])
    assert redness[:, :, [0, -1]].max() < 25 and redness[:, 0].max() < 25
    raised, lowered = ((each > 100).any(0).sum() for each in redness[[7, 21]])
    assert raised > 1.5 * lowered > 100


def test_saved_poses_drive_to_the_same_frames(photo, dance_video, tmp_path):
    succeed("pose", dance_video, "-o", tmp_path / "poses.json", "--people", tmp_path / "people.png")
    for name, driver in (("video", dance_video), ("file", tmp_path / "poses.json")):
        succeed(
            "animate",
            photo,
            driver,
            "-o",
            f"{tmp_path}/{name}/",
            "--model",
            "small",
            "--background",
            ROOT / "sample/scene.png",
        )
    from_video, from_file = frames_of(tmp_path / "video"), frames_of(tmp_path / "file")
    assert np.array_equal(from_video, from_file) and difference(from_video, frames_of(dance_video)) < 5
    assert (tmp_path / "people.png").exists()


def test_parse_and_structure(photo, tmp_path):
    succeed("parse", photo.parent, "-o", f"{tmp_path}/labels/")
    succeed("structure", photo, "-o", tmp_path / "structure.png")
    with Image.open(tmp_path / "labels/sample.png") as image, Image.open(tmp_path / "structure.png") as preview:
        labels, colours = np.array(image), np.array(preview)
        assert image.mode == "P" and labels[350, 205] == 6
    assert (colours[labels == 0] == 255).all() and colours[labels == 4].min() < 50


def test_reenact(actor_file, dance_video, tmp_path):
    succeed("reenact", actor_file, dance_video, "-o", tmp_path / "out.webm", "--wrinkles", 1.5)
    clip, frames = open_clip(tmp_path / "out.webm"), frames_of(tmp_path / "out.webm")
    assert (clip.size, clip.frame_count, bool(clip.audio)) == ((360, 640), 24, True) and difference(
        frames[0], frames[12]
    ) > 2


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("animate PHOTO nothing.mp4 -o out.mp4", "nothing.mp4: there is no such file"),
        ("animate PHOTO cut.mp4 -o out.mp4", "cut.mp4: the video is truncated"),
        ("animate scene.png wave -o out.mp4", "scene.png: no person"),
        ("animate PHOTO wave -o out.avi", "out.avi: the output must end in"),
        ("animate PHOTO wave -o out.mp4 --model parser", "wrong kind of checkpoint: parser"),
        ("animate PHOTO cut.mp4 -o ./cut.mp4", "would overwrite an input"),
        ("parse . -o ./", "would overwrite an input"),
        ("pose wave -o out.json --person 2", "there is no person 2"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_nothing(arguments, cause, photo, dance_video, tmp_path):
    (tmp_path / "cut.mp4").write_bytes(dance_video.read_bytes()[: dance_video.stat().st_size // 2])
    shutil.copy(ROOT / "sample/scene.png", tmp_path)
    result = command(*(photo if word == "PHOTO" else word for word in arguments.split()), cwd=tmp_path)
    assert result.returncode == 1 and len(result.stderr.splitlines()) == 1 and cause in result.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == ["cut.mp4", "scene.png"]


def test_a_full_disk_ends_the_job_with_one_line(photo, tmp_path):
    def little_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    result = command("animate", photo, "dance", "-o", tmp_path / "out.mp4", preexec_fn=little_room, timeout=120)
    assert result.returncode == 1 and result.stderr.splitlines() == [
        f"error: {tmp_path}/out.mp4: cannot be written: File too large"
    ]
    assert not list(tmp_path.iterdir())


def test_a_terminated_job_leaves_the_earlier_file(photo, tmp_path):
    (tmp_path / "out.mp4").write_text("earlier")
    with subprocess.Popen(
        [sys.executable, "-m", "motion_core.cli", "animate", photo, "dance", "--fps", "240", "-o", tmp_path / "out.mp4"]
    ) as job:
        while not list(tmp_path.glob(".partial*/*")):
            assert job.poll() is None
            time.sleep(0.05)
        job.send_signal(signal.SIGTERM)
    assert job.returncode == 130 and [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]
