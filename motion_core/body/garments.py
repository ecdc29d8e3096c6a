"""Which pixels belong to things that stand off the body, and so become shells."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.imaging import at, from_nearest, touching
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose import skeleton as sk
from .figure import TORSO, Figure

_COAT_LENGTH = 0.14  # torso lengths below the hips, from which a top hangs free of the legs
_SMALLEST = 0.012  # square torso lengths; a smaller patch of a label is the parser's mistake


@dataclass(frozen=True)
class Garments:
    """Masks are [H, W]."""

    labels: Array  # the figure's, less those that contradict its pose
    skirt: Array  # or the lower part of a dress or coat
    is_coat: bool  # the skirt may stand open, over other clothes
    long_hair: Array
    hat: Array
    bag: Array

    @classmethod
    def of(cls, figure: Figure) -> "Garments":
        labels = _plausible(figure)

        def showing(*wanted: Label) -> Array:
            return _without_specks(lb.select(labels, wanted) & figure.person)

        skirt, is_coat = _skirt(figure, showing(Label.SKIRT, Label.DRESS), showing(Label.UPPER_CLOTHES))
        head = limb_mask(figure, [sk.L_EAR, sk.NOSE, sk.R_EAR], 0.4)
        hair = touching(showing(Label.HAIR), head)
        ear_level = at(figure.below_hips, figure.keypoints[[sk.L_EAR, sk.R_EAR]]).mean()
        is_long = _area(hair & (figure.below_hips > ear_level + 0.08)) > 0.006
        return cls(labels, skirt, is_coat, hair & is_long, touching(showing(Label.HAT), head), showing(Label.BAG))


def limb_mask(figure: Figure, joints: list[int], radius: float) -> Array:
    """[H, W]: within `radius` torso lengths of a chain of keypoints."""
    chain = figure.keypoints[joints, :2].round().astype(np.int32)
    canvas = np.zeros(figure.matte.shape, np.uint8)
    return cv2.polylines(canvas, [chain], False, (1,), max(1, round(2 * radius * TORSO))) > 0


def _area(mask: Array) -> float:
    return float(np.count_nonzero(mask) / TORSO**2)


def _without_specks(mask: Array) -> Array:
    _, patches, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return np.asarray((stats[:, cv2.CC_STAT_AREA] > _SMALLEST * TORSO**2)[patches] & mask)


def _plausible(figure: Figure) -> Array:
    """A label that cannot be where it is gives way to its neighbours."""
    labels, below = figure.labels.copy(), figure.below_hips
    legs = np.any([limb_mask(figure, side.leg, 0.08) for side in sk.SIDES], 0)
    count, patches = cv2.connectedComponents(figure.showing(Label.BAG).astype(np.uint8))
    for patch in (patches == index for index in range(1, count)):
        if _area(patch & legs) > 0.3 * _area(legs):
            labels[patch] = Label.TROUSERS
    neck = float(at(below, figure.keypoints[sk.NECK]))
    if figure.face is None:  # the parser knows no animal's or robot's head
        nose = float(at(below, figure.keypoints[sk.NOSE]))
        head = touching((below < neck + 0.1 * (nose - neck)) & figure.person, limb_mask(figure, [sk.NOSE] * 2, 0.05))
        clothed = head & lb.select(labels, (Label.UPPER_CLOTHES, Label.DRESS, Label.SCARF))
        labels[clothed & (_area(clothed) > 0.5 * _area(head))] = Label.FACE
    arms = np.any([limb_mask(figure, side.arm, 0.2) for side in sk.SIDES], 0)
    wrong = lb.select(labels, (Label.TROUSERS, Label.SKIRT)) & (below < 0.7 * neck) & ~arms
    wrong |= lb.select(labels, lb.SHOES) & ~np.any(
        [limb_mask(figure, [side.knee, side.ankle, side.toe], 0.4) for side in sk.SIDES], 0
    )
    return from_nearest(labels, figure.person & ~wrong)


def _skirt(figure: Figure, skirt: Array, top: Array) -> tuple[Array, bool]:
    """Cloth that hangs round both legs, and whether it is a coat."""
    below, points = figure.below_hips, figure.keypoints
    beyond = [points[side.wrist] + 0.3 * (points[side.wrist] - points[side.elbow]) for side in sk.SIDES]
    arms = np.any([limb_mask(figure, side.arm, 0.14) for side in sk.SIDES], 0)
    thighs = [limb_mask(figure, side.leg[:2], 0.17) & figure.in_picture for side in sk.SIDES]
    flanks = [thigh & ~arms & (below > _COAT_LENGTH - 0.04) & (below < _COAT_LENGTH + 0.04) for thigh in thighs]
    del beyond
    reaches = [
        max(_area(cloth & flank) / max(_area(flank & figure.person), 1e-3) for flank in flanks)
        for cloth in (skirt, top)
    ]
    is_coat = reaches[0] < 0.3 and reaches[1] > 0.3
    if not is_coat and _area(skirt & (below > _COAT_LENGTH)) < 0.03:
        return np.zeros_like(skirt), False
    cloth = (top | skirt) & (below > -0.45)
    return touching(cloth, thighs[0] | thighs[1]), is_coat
