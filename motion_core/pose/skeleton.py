"""The keypoints of a pose, in OpenPose's order: BODY_25, left hand, right hand, face."""

from typing import NamedTuple

import numpy as np

NOSE, NECK = 0, 1
R_SHOULDER, R_ELBOW, R_WRIST, L_SHOULDER, L_ELBOW, L_WRIST = range(2, 8)
MID_HIP = 8
R_HIP, R_KNEE, R_ANKLE, L_HIP, L_KNEE, L_ANKLE = range(9, 15)
R_EYE, L_EYE, R_EAR, L_EAR = range(15, 19)
L_BIG_TOE, L_SMALL_TOE, L_HEEL, R_BIG_TOE, R_SMALL_TOE, R_HEEL = range(19, 25)

BODY_POINTS, HAND_POINTS, POINTS = 25, 21, 137
BODY, LEFT_HAND, RIGHT_HAND, FACE = slice(0, 25), slice(25, 46), slice(46, 67), slice(67, 137)
HANDS = slice(LEFT_HAND.start, RIGHT_HAND.stop)
MIDDLE_KNUCKLE = 9  # within a hand


class Side(NamedTuple):
    """The joints of one half of the body."""

    name: str
    shoulder: int
    elbow: int
    wrist: int
    hip: int
    knee: int
    ankle: int
    toe: int
    small_toe: int
    heel: int
    eye: int
    ear: int
    hand: slice

    @property
    def arm(self) -> list[int]:
        return [self.shoulder, self.elbow, self.wrist]

    @property
    def leg(self) -> list[int]:
        return [self.hip, self.knee, self.ankle]

    @property
    def foot(self) -> list[int]:
        return [self.toe, self.small_toe, self.heel]


LEFT = Side(
    "left",
    L_SHOULDER,
    L_ELBOW,
    L_WRIST,
    L_HIP,
    L_KNEE,
    L_ANKLE,
    L_BIG_TOE,
    L_SMALL_TOE,
    L_HEEL,
    L_EYE,
    L_EAR,
    LEFT_HAND,
)
RIGHT = Side(
    "right",
    R_SHOULDER,
    R_ELBOW,
    R_WRIST,
    R_HIP,
    R_KNEE,
    R_ANKLE,
    R_BIG_TOE,
    R_SMALL_TOE,
    R_HEEL,
    R_EYE,
    R_EAR,
    RIGHT_HAND,
)
SIDES = (LEFT, RIGHT)
HEAD = [NOSE, R_EYE, L_EYE, R_EAR, L_EAR]
LIMB_JOINTS = [joint for side in SIDES for joint in side.arm + side.leg]

PARENTS = {MID_HIP: NECK, NOSE: NECK}
"""The tree of body joints from the neck, parents before their children."""
for _side in SIDES:
    PARENTS |= dict(zip(_side.arm, [NECK, *_side.arm], strict=False))
    PARENTS |= dict(zip(_side.leg, [MID_HIP, *_side.leg], strict=False))
    PARENTS |= dict.fromkeys(_side.foot, _side.ankle) | {_side.eye: NOSE, _side.ear: NOSE}

COCO_18 = [0, 1, 2, 3, 4, 5, 6, 7, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18]
"""Where each point of the 18-point layout lies in BODY_25."""

MIRROR = np.arange(BODY_POINTS)
"""Each body joint's twin on the other side."""
MIRROR[list(LEFT[1:-1])], MIRROR[list(RIGHT[1:-1])] = RIGHT[1:-1], LEFT[1:-1]

# An adult who faces the camera with the arms hanging, in torso lengths from the mid-hip: x right, y down, z away.
STANDING = np.zeros((BODY_POINTS, 3))
STANDING[[NECK, NOSE]] = (0, -1, 0), (0, -1.33, -0.22)
STANDING[list(LEFT[1:-1])] = [
    *[(0.33, -1, 0), (0.42, -0.47, 0), (0.46, 0, -0.06)],
    *[(0.19, 0, 0), (0.19, 0.78, 0), (0.19, 1.52, 0)],
    *[(0.22, 1.68, -0.26), (0.3, 1.67, -0.22), (0.18, 1.62, 0.06)],
    *[(0.06, -1.4, -0.17), (0.145, -1.36, 0)],
]
STANDING[list(RIGHT[1:-1])] = STANDING[list(LEFT[1:-1])] * (-1, 1, 1)
