"""Poses drawn with OpenPose's colours and shapes, which ControlNet and Wan Animate were trained on."""

import colorsys

import cv2
import numpy as np

from ..common.arrays import Array, Size
from . import skeleton as sk
from .sequence import PoseSequence

# In the 18-point layout, whose order fixes the colours.
_LIMBS = [
    *[(1, 2), (1, 5), (2, 3), (3, 4), (5, 6), (6, 7), (1, 8), (8, 9), (9, 10)],
    *[(1, 11), (11, 12), (12, 13), (1, 0), (0, 14), (14, 16), (0, 15), (15, 17)],
]
STICKS = [
    *[(1, 8), (1, 2), (1, 5), (2, 3), (3, 4), (5, 6), (6, 7), (8, 9), (9, 10), (10, 11), (8, 12), (12, 13), (13, 14)],
    *[(1, 0), (0, 15), (15, 17), (0, 16), (16, 18), (2, 17), (5, 18)],
    *[(14, 19), (19, 20), (14, 21), (11, 22), (22, 23), (11, 24)],
]
FINGERS = [(0 if joint % 4 == 1 else joint - 1, joint) for joint in range(1, sk.HAND_POINTS)]


def _hue(fraction: float, brightness: float = 1) -> tuple[int, ...]:
    return tuple(round(255 * channel) for channel in colorsys.hsv_to_rgb(fraction, 1, brightness))


def draw_pose(poses: PoseSequence, frame: int) -> Array:
    """uint8 [H, W, 3] on black."""
    canvas = np.zeros((*poses.canvas[::-1], 3), np.uint8)
    pose = poses[[frame]]
    points, seen = pose.points[0, :, :2].clip(-30_000, 30_000).round().astype(int), pose.seen[0]
    stroke = max(2, round(4 * min(poses.canvas) / 512))
    for index, limb in enumerate(_LIMBS):
        start, end = (sk.COCO_18[joint] for joint in limb)
        if seen[start] and seen[end]:
            x, y = points[end] - points[start]
            middle = ((points[start] + points[end]) // 2).tolist()
            outline = cv2.ellipse2Poly(
                middle, (int(np.hypot(x, y) / 2), stroke), round(np.degrees(np.arctan2(y, x))), 0, 360, 5
            )
            cv2.fillConvexPoly(canvas, np.asarray(outline), _hue(index / 18, 0.6))
    for index, joint in enumerate(sk.COCO_18):
        if seen[joint]:
            cv2.circle(canvas, points[joint].tolist(), stroke, _hue(index / 18), -1)
    for hand in (sk.LEFT_HAND, sk.RIGHT_HAND):
        for index, (start, end) in enumerate(FINGERS):
            if seen[hand][start] and seen[hand][end]:
                cv2.line(
                    canvas, points[hand][start].tolist(), points[hand][end].tolist(), _hue(index / 20), stroke // 2
                )
    for part, radius, colour in (
        (sk.HANDS, 1, (0, 0, 255)),
        (sk.FACE, 0.7, (255,) * 3),
    ):
        for point in points[part][seen[part]]:
            cv2.circle(canvas, point.tolist(), round(radius * stroke), colour, -1)
    return canvas


def draw_sticks(points: Array, seen: Array, size: Size) -> Array:
    """uint8 [26, H, W]: each of OpenPose's pairs on a plane of its own."""
    planes = np.zeros((len(STICKS), *size[::-1]), np.uint8)
    fixed_point = ((points[:, :2] - 0.5) * 16).clip(-(2**24), 2**24).round().astype(int).tolist()
    for plane, (start, end) in zip(planes, STICKS, strict=True):
        if seen[start] and seen[end]:
            cv2.line(plane, fixed_point[start], fixed_point[end], (255,), max(2, size[1] // 64), cv2.LINE_AA, 4)
    return planes
