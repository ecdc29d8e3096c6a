"""Long hair is tucked behind an ear that the photo shows. Its shell would pass over most of that ear."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, length, lerp, ramp
from . import bones
from .mannequin import Mannequin

# In radii of the ear, from its middle.
_OPENING, _PRESSED = (1.0, 0.85), (2.3, 1.2)
_FORWARD = 0.5  # of the way across the ear, before which the opening goes on towards the cheek
_STANDING_OFF = 0.35  # the share of the ear's height off the skull at which hair lies behind it


class _Ear(NamedTuple):
    """Against some places [...], in the head's frame."""

    sign: int
    offsets: Array  # [..., 2]: down and back from its middle, in its radii
    clearance: Array  # [...]: how far each is outside of where hair lies behind it, in pixels
    is_beside: Array  # [...]: on its side of the head


def _bare_ears(body: Mannequin, places: Array) -> Iterator[_Ear]:
    template, posture = body.template, body.fit.posture
    for side, is_covered in zip(bones.SIDES, body.garments.covered_ears, strict=True):
        if is_covered:
            continue
        own = body.lasting[(template.ears > 0.5) & (side.sign * template.vertices[0, :, 0] > 0)]
        ear, local = (
            (each - posture.joints[bones.HEAD]) @ posture.rotations[bones.HEAD] * (side.sign, 1, 1)
            for each in (own, places)
        )
        low, high = ear.min(0), ear.max(0)
        offsets = (2 * local - low - high) / (high - low)
        yield _Ear(side.sign, offsets[..., 1:], local[..., 0] - lerp(low[0], high[0], _STANDING_OFF), local[..., 0] > 0)


def behind_bare_ears(body: Mannequin, rings: Array) -> tuple[Array, Array]:
    """Hair's `rings` [R, C, 3] pressed to the skull round each bare ear, and how far [R, C] that holds."""
    moves, shares = np.zeros_like(rings), np.zeros(rings.shape[:-1])
    for ear in _bare_ears(body, rings):
        share = ramp(length(ear.offsets), *_PRESSED) * ear.is_beside
        outward = ear.sign * body.fit.posture.rotations[bones.HEAD, :, 0]
        moves -= (share * ear.clearance.clip(0))[..., None] * outward
        shares += share
    return rings + moves, shares


def round_bare_ears(body: Mannequin, places: Array, alpha: Array) -> Array:
    """Hair's `alpha` [h, w] at `places` [h, w, 3], open over each bare ear and closed behind it."""
    for ear in _bare_ears(body, places):
        down, back = np.moveaxis(ear.offsets, -1, 0)
        alpha = np.maximum(
            alpha, ramp(length(ear.offsets), *_PRESSED) * ramp(back - down / 3, 0, _FORWARD) * ear.is_beside
        )
        alpha = alpha * (1 - ramp(np.hypot(down, back.clip(-_FORWARD)), *_OPENING) * ear.is_beside)
    return alpha
