"""The parts that a body is cut into."""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from ...common.arrays import Array
from .figure import Figure


class Part(IntEnum):
    TORSO = 1
    HEAD = 2
    HAT = 3
    SKIRT = 4
    BAG = 5
    LEFT_ARM = 6
    RIGHT_ARM = 7
    LEFT_LEG = 8
    RIGHT_LEG = 9
    CAPE = 10


ARM_PARTS, LEG_PARTS = (Part.LEFT_ARM, Part.RIGHT_ARM), (Part.LEFT_LEG, Part.RIGHT_LEG)
HAND_LENGTH = 0.34


@dataclass(frozen=True)
class Limb:
    chain: Array  # complex [4]: root, middle joint, wrist or ankle, tip
    radii: Array  # [3], in torso lengths


@dataclass(frozen=True)
class Cut:
    owner: Array  # [H, W] of Part; outside the person, the nearest part
    limbs: dict[Part, Limb]
    trunk: Array  # [H, W] bool: where a torso with this pose would be


def measured_limb(figure: Figure, depth: Array, chain: Array, usual: Array) -> Limb:
    """Radii are the distance from the bones to the outline, within what a limb can have."""
    spots = [(0, 0.3, 0.7), (1, -0.15, 0.25), (1, 0.6, 0.9)]
    measured = [
        np.median(figure.at(depth, chain[bone] + (chain[bone + 1] - chain[bone]) * np.linspace(start, end, 7)))
        for bone, start, end in spots
    ]
    return Limb(chain, np.clip(measured, 0.65 * usual, 1.3 * usual))
