from fractions import Fraction

import numpy as np
import pytest
from support import SAMPLE, command, shared

from motion_core.common.imaging import shrink
from motion_core.media.audio import wave_file
from motion_core.media.pictures import read_picture, write_picture
from motion_core.media.writing import write_stream
from motion_core.motion.builtin import builtin_motion
from motion_core.parsing.parser import load_parser
from motion_core.pipeline import Source, Staging, animate
from motion_core.subject import study


@pytest.fixture(scope="session")
def parser():
    return load_parser()


@pytest.fixture(scope="session")
def photo(tmp_path_factory):
    """The sample character at 360×480."""
    path = tmp_path_factory.mktemp("photo") / "sample.png"
    write_picture(shrink(read_picture(SAMPLE), 480), path)
    return path


@pytest.fixture(scope="session")
def source(photo, parser):
    return Source(study(read_picture(photo), parser))


@pytest.fixture(scope="session")
def dance_video(source, tmp_path_factory):
    """The sample character dancing for 24 frames at 12 a second, with sound."""
    path = tmp_path_factory.mktemp("video") / "dance.mp4"
    sound = wave_file(0.3 * np.sin(np.arange(96_000) * 0.06)[None], 48_000)
    write_stream(animate(source, builtin_motion("dance")[45:105].at_rate(Fraction(12)), Staging(), audio=sound), path)
    return path


@pytest.fixture(scope="session")
def actor_file(tmp_path_factory):
    """A tiny actor, trained on real frames by the real command."""
    output = tmp_path_factory.mktemp("actor") / "tiny.safetensors"
    options = ["--share", 0.15, "--keyframes", 4, "--sequences", 6, "--steps", 30, "--workers", 0]
    result = command("actor", shared("clips/train/qigong_purple_top.mp4"), "-o", output, *options, module="train")
    assert result.returncode == 0, result.stderr
    output.with_suffix(".log").write_text(result.stderr)
    return output
