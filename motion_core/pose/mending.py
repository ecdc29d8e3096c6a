"""Moving a still's limbs onto the hands and shoes that its labels show, where the estimator was only guessing."""

import numpy as np

from ..common.arrays import Array, length, unit
from ..common.imaging import large_patches, places_of
from ..parsing import labels as lb
from . import skeleton as sk
from .sequence import PoseSequence

_SURE = 0.85  # the score of an elbow or a knee from which the limb is believed
# In torso lengths, or their squares.
_HAND = (0.015, 0.08)  # the area of one; more is a bare forearm
_SHOE = (0.03, 0.2)
_MISSED = (0.1, 0.4)  # distances: a nearer joint is right, and a farther patch is something else


def on_hands_and_shoes(pose: PoseSequence, labels: Array) -> PoseSequence:
    """On a drawn or stubby character an estimator puts the limbs where a human's would be."""
    pose, torso = pose.copy(), float(pose.body_sizes()[0])
    points, scores = pose.points[0, :, :2], pose.scores[0]
    for side, arm, shoe in zip(sk.SIDES, lb.ARMS, lb.SHOES, strict=True):
        for (root, middle, *ends), label, areas in ((side.arm, arm, _HAND), (side.leg + side.foot, shoe, _SHOE)):
            pixels = places_of(large_patches(labels == label, 0.5))
            if not pose.seen[0, ends[0]] or scores[middle] > _SURE or not areas[0] < len(pixels) / torso**2 < areas[1]:
                continue
            # The joint is where the limb enters the patch.
            along = (pixels - points[root]) @ unit(pixels.mean(0) - points[root])
            step = pixels[along <= np.quantile(along, 0.2)].mean(0) - points[ends[0]]
            if _MISSED[0] < length(step) / torso < _MISSED[1]:
                points[[middle, *ends]] += step
                points[root] += step * (0.3, 0)
    return pose.with_centres()
