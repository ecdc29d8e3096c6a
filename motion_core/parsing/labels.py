"""The 18 ATR labels, and telling left from right and arm from leg with a pose."""

from collections.abc import Iterable
from enum import IntEnum

import cv2
import numpy as np
from PIL import Image
from scipy.spatial import KDTree

from ..common.arrays import Array, to_complex
from ..pose import skeleton as sk


class Label(IntEnum):
    BACKGROUND = 0
    HAT = 1
    HAIR = 2
    SUNGLASSES = 3
    UPPER_CLOTHES = 4
    SKIRT = 5
    TROUSERS = 6
    DRESS = 7
    BELT = 8
    LEFT_SHOE = 9
    RIGHT_SHOE = 10
    FACE = 11
    LEFT_LEG = 12
    RIGHT_LEG = 13
    LEFT_ARM = 14
    RIGHT_ARM = 15
    BAG = 16
    SCARF = 17


CLOTHING = (Label.HAT, Label.UPPER_CLOTHES, Label.SKIRT, Label.TROUSERS, Label.DRESS, Label.BAG, Label.SCARF)
SHOES = (Label.LEFT_SHOE, Label.RIGHT_SHOE)
LEGS = (Label.LEFT_LEG, Label.RIGHT_LEG)
ARMS = (Label.LEFT_ARM, Label.RIGHT_ARM)
SKIN = (Label.FACE, *LEGS, *ARMS)

MIRRORED = np.arange(256, dtype=np.uint8)
"""Each label as it reads in a mirror."""
for _pair in (SHOES, LEGS, ARMS):
    MIRRORED[list(_pair)] = _pair[::-1]

PALETTE = np.frombuffer(
    bytes.fromhex(
        "000000 f2c744 7a4420 2ee6e6 e04141 c750d9 3563d9 f58ab4 f5f5f5 "
        "1f9e63 8fd14f f7cba0 7a5cd6 b9a3f5 f5862b c2b280 168a9e 8a1c4a"
    ),
    np.uint8,
).reshape(-1, 3)


def select(labels: Array, wanted: Iterable[int]) -> Array:
    """Where uint8 `labels` is one of `wanted`."""
    table = np.zeros(256, bool)
    table[list(wanted)] = True
    return np.asarray(table[labels])


def commonest(labels: Array) -> Label:
    return Label(int(np.bincount(labels).argmax()))


def index_image(labels: Array) -> Image.Image:
    """A palette picture whose pixel values are the label ids."""
    image = Image.fromarray(labels)
    image.putpalette(PALETTE.tobytes())
    return image


def tinted(picture: Array, labels: Array) -> Array:
    return cv2.addWeighted(np.ascontiguousarray(picture[..., :3]), 0.35, PALETTE[labels], 0.65, 0)


def one_skirt_or_dress(chances: Array, body: Array) -> Array:
    """Pool the two classes' chances [h, w, 18]: they are one garment, which is a dress if it reaches up the chest."""
    neck, hip = to_complex(body[[sk.NECK, sk.MID_HIP]])
    rows, columns = np.indices(chances.shape[:2])
    place = (columns + 1j * rows - neck) / (hip - neck + 1e-6)
    chest = chances[(place.real > 0.1) & (place.real < 0.5) & (abs(place.imag) < 0.2)].sum(0)
    is_dress = chest[Label.DRESS] > 0.15 * chest[Label.UPPER_CLOTHES]
    kept, merged = (Label.DRESS, Label.SKIRT) if is_dress else (Label.SKIRT, Label.DRESS)
    pooled = chances.copy()
    pooled[..., kept] += pooled[..., merged]
    pooled[..., merged] = 0
    return pooled


def split_by_pose(labels: Array, body: Array, groups: Iterable[tuple[Label, ...]]) -> Array:
    """Within each group of labels, give every pixel the label of the bone that runs through its patch.

    `body` is [25, 2+] in the pixels of `labels`.
    """
    joints = body[:, :2]
    crown = joints[sk.NOSE] + 0.4 * (joints[sk.NOSE] - joints[sk.NECK])
    chains = {Label.FACE: [crown, joints[sk.NECK], (joints[sk.NECK] + 3 * joints[sk.MID_HIP]) / 4]}
    for side, arm, leg, shoe in zip(sk.SIDES, ARMS, LEGS, SHOES, strict=True):
        chains[arm] = [*joints[side.arm], joints[side.wrist] + 0.5 * (joints[side.wrist] - joints[side.elbow])]
        chains[leg] = [(3 * joints[side.hip] + joints[side.knee]) / 4, *joints[[side.knee, side.ankle, side.toe]]]
        chains[shoe] = list(joints[[side.knee, side.ankle, side.toe, side.heel]])
    result = labels.copy()
    for group in groups:
        samples = [np.linspace(chains[label][:-1], chains[label][1:], 16).reshape(-1, 2) for label in group]
        owners, points = np.repeat(group, [len(sample) for sample in samples]), np.concatenate(samples)
        count, patches = cv2.connectedComponents(select(labels, group).astype(np.uint8))
        x, y = points.round().astype(int).clip(0, np.subtract(labels.shape[::-1], 1)).T
        rows, columns = np.nonzero(patches)
        patch_of_pixel = patches[rows, columns]
        for patch in range(1, count):
            inside, pixels = patches[y, x] == patch, patch_of_pixel == patch
            chosen = inside if inside.any() else ~inside
            nearest = KDTree(points[chosen]).query(np.stack([columns[pixels], rows[pixels]], -1))[1]
            result[rows[pixels], columns[pixels]] = owners[chosen][nearest]
    return result
