"""The body's bones, which are Mixamo's 52 and a hold for each hand, and the parts of its surface."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from ..pose import skeleton as sk


class Part(IntEnum):
    """Each has a chart of its own in the atlas. Shells take the numbers after these."""

    TRUNK = 0
    NECK = 1
    HEAD = 2
    LEFT_ARM = 3
    RIGHT_ARM = 4
    LEFT_HAND = 5
    RIGHT_HAND = 6
    LEFT_LEG = 7
    RIGHT_LEG = 8
    LEFT_FOOT = 9
    RIGHT_FOOT = 10


ARMS, HANDS = (Part.LEFT_ARM, Part.RIGHT_ARM), (Part.LEFT_HAND, Part.RIGHT_HAND)
LEGS, FEET = (Part.LEFT_LEG, Part.RIGHT_LEG), (Part.LEFT_FOOT, Part.RIGHT_FOOT)
TWINS = {part: twin for pair in (ARMS, HANDS, LEGS, FEET) for part, twin in (pair, pair[::-1])}

FINGERS = ("Thumb", "Index", "Middle", "Ring", "Pinky")
_SIDE_NAMES = ("Left", "Right")
# A parent, and the bones that hang from it. A hold hangs plumb from the hand, for a bag.
_CHAINS = [("", ["Hips", "Spine", "Spine1", "Spine2", "Neck", "Head"])]
for _side in _SIDE_NAMES:
    _CHAINS += [("Spine2", [_side + name for name in ("Shoulder", "Arm", "ForeArm", "Hand")])]
    _CHAINS += [("Hips", [_side + name for name in ("UpLeg", "Leg", "Foot", "ToeBase")])]
for _side in _SIDE_NAMES:
    _CHAINS += [(f"{_side}Hand", [f"{_side}Hand{finger}{joint}" for joint in "123"]) for finger in FINGERS]
_CHAINS += [(f"{_side}Hand", [f"{_side}Hold"]) for _side in _SIDE_NAMES]

NAMES = [name for _, chain in _CHAINS for name in chain]
PARENTS = np.array([NAMES.index(name) if name else -1 for root, chain in _CHAINS for name in (root, *chain[:-1])])
COUNT = len(NAMES)
HIPS, SPINE, SPINE1, CHEST, NECK, HEAD = range(6)
TRUNK_BONES = [HIPS, SPINE, SPINE1, CHEST]

# The joint that each bone points at; a chain's last bone has none.
_ENDS = {NAMES.index(chain[-1]) for _, chain in _CHAINS}
CHILDREN = np.array([-1 if bone in _ENDS else bone + 1 for bone in range(COUNT)])


class Side(NamedTuple):
    """The bones and parts of one half of the body."""

    sign: int  # of x, when the body faces the camera
    joints: sk.Side
    clavicle: int
    upper_arm: int
    forearm: int
    hand: int
    thigh: int
    shin: int
    foot: int
    toes: int
    hold: int
    fingers: list[int]  # three bones each, from the thumb
    arm_part: Part
    hand_part: Part
    leg_part: Part
    foot_part: Part

    @property
    def knuckle(self) -> int:
        """The middle finger's first joint."""
        return self.fingers[6]


def _side_of(index: int, name: str) -> Side:
    limbs = range(NAMES.index(f"{name}Shoulder"), NAMES.index(f"{name}ToeBase") + 1)
    fingers = [bone for bone, each in enumerate(NAMES) if each.startswith(f"{name}Hand") and each[-1].isdigit()]
    parts = (pair[index] for pair in (ARMS, HANDS, LEGS, FEET))
    return Side._make((1 - 2 * index, sk.SIDES[index], *limbs, NAMES.index(f"{name}Hold"), fingers, *parts))


SIDES = (_side_of(0, "Left"), _side_of(1, "Right"))
HAND_BONES = [bone for side in SIDES for bone in (side.hand, *side.fingers)]
