"""Small things that many tests make or read."""

import os
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

from motion_core.common.imaging import Box, size_of
from motion_core.media.frames import Frame, FrameStream
from motion_core.media.reading import open_clip
from motion_core.motion.builtin import builtin_motion
from motion_core.pose import skeleton as sk
from motion_core.pose.sequence import PoseSequence

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "sample/sample.png"
DATA = ROOT.parent / "shared/data"


def require(available, reason):
    """Skip for want of something that CI must have."""
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared(name):
    require(DATA.exists(), "needs the footage in ../shared/data")
    return DATA / name


def python(*arguments, **options):
    return subprocess.run([sys.executable, *map(str, arguments)], capture_output=True, text=True, **options)


def command(*arguments, module="motion_core.cli", **options):
    return python("-m", module, *arguments, **options)


def stream_of(pictures, rate=30, audio=None):
    frames = [Frame.of_picture(picture) for picture in pictures]
    return FrameStream(
        size_of(pictures[0]), Fraction(rate), len(frames), pictures[0].shape[2] == 4, lambda: iter(frames), audio, "abc"
    )


def frames_of(path):
    return list(open_clip(Path(path)).frames())


def difference(first, second):
    return float(abs(np.asarray(first, float) - second).mean())


def random_motion(seed, frames=60):
    """A stretch of a built-in motion, from a random side, on a body of random proportions."""
    random = np.random.default_rng(seed)
    poses = builtin_motion(random.choice(["dance", "walk", "wave"]), random.uniform(-25, 25))
    start = random.integers(len(poses) - frames + 1)
    poses = poses[start : start + frames]
    return replace(poses, points=poses.points * random.uniform(0.85, 1.15, 3).astype(np.float32)).with_centres()


def standing(canvas=(600, 800), torso=150, at=(300, 400)):
    return PoseSequence.of_body((sk.STANDING * torso + [*at, 0])[None], canvas, Fraction(30))


def mirrored(poses):
    order = np.concatenate([sk.MIRROR, np.arange(sk.BODY_POINTS, sk.POINTS)])
    points = (poses.points * [-1, 1, 1] + [poses.canvas[0], 0, 0])[:, order].astype(np.float32)
    return replace(poses, points=points, scores=poses.scores[:, order]).with_centres()


def turned(pose, degrees):
    """One frame, turned about the vertical through its hips by each of `degrees`."""
    body = pose.points[0, sk.BODY].astype(float)
    flat = (body[:, 0] - body[sk.MID_HIP, 0] + 1j * (body[:, 2] - body[sk.MID_HIP, 2])) * np.exp(
        1j * np.radians(degrees)
    )[:, None]
    bodies = np.stack([flat.real + body[sk.MID_HIP, 0], np.broadcast_to(body[:, 1], flat.shape), flat.imag], -1)
    return PoseSequence.of_body(bodies, pose.canvas, Fraction(30))


def patch(picture, point, radius=4):
    """The median colour around a point."""
    return np.median(picture[Box.around(np.array([point[:2]]), radius).slices], (0, 1))
