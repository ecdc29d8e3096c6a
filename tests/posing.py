"""Bodies made from the stills, poses for them, and what is drawn."""

from functools import cache

import numpy as np
import torch
from support import shared

from motion_core.common.arrays import to_complex
from motion_core.media.pictures import read_picture
from motion_core.motion.builtin import builtin_motion
from motion_core.motion.retargeting import retarget
from motion_core.parsing.parser import load_parser
from motion_core.pipeline import Source, transfer
from motion_core.pose import skeleton as sk
from motion_core.rendering.renderer import Renderer
from motion_core.subject import study

CPU = torch.device("cpu")


def drawn(source, poses):
    return list(transfer(source, poses).pictures())


def labels_of(source, poses, frame):
    maps, labels = Renderer(source.body, poses).maps(frame, CPU), np.zeros(poses.canvas[::-1], np.uint8)
    labels[maps.box.slices] = maps.labels[0]
    return labels


@cache
def still(name, folder="stills"):
    return Source(study(read_picture(shared(f"{folder}/{name}")), load_parser()))


def wide_step(source):
    """Legs apart and arms out, on a canvas with room for them."""
    poses = builtin_motion("wave")[[0]]
    for side, sign in zip(sk.SIDES, (1, -1), strict=True):
        for root, joints, degrees in ((side.hip, side.leg[1:] + side.foot, 22), (side.shoulder, side.arm[1:], 100)):
            flat = to_complex(poses.points[0, joints] - poses.points[0, root]) * np.exp(
                -1j * sign * np.radians(degrees)
            )
            poses.points[0, joints, :2] = poses.points[0, root, :2] + np.stack([flat.real, flat.imag], -1)
    width, height = source.subject.pose.canvas
    return retarget(poses, source.subject.pose, scale=1).shifted(height // 2, 40, (width + height, height + 80))


def squat(source, depths):
    """From the wide step, the hips sink by `depths` leg lengths, and the knees bend forward and outward."""
    poses = wide_step(source)[[0] * len(depths)]
    points, legs = poses.points, [joint for side in sk.SIDES for joint in side.leg[1:] + side.foot]
    span = np.linalg.norm(points[0, sk.L_ANKLE] - points[0, sk.L_HIP])
    points[:, np.setdiff1d(np.arange(points.shape[1]), legs), 1] += span * depths[:, None]
    for side, sign in zip(sk.SIDES, (1, -1), strict=True):
        hip, ankle = points[:, side.hip], points[:, side.ankle]
        bend = np.sqrt((span**2 - ((ankle - hip) ** 2).sum(1)).clip(0)) / 2
        points[:, side.knee] = (hip + ankle) / 2 + bend[:, None] * (0.45 * sign, -0.3, -0.85)
    return poses
