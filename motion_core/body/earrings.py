"""Hoops that show against long hair. Painted on the hair, they would leave the ear when the head turns."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import binary_fill_holes

from ..common.arrays import Array, length
from ..common.imaging import disc_kernel, grow, places_of
from ..parsing.labels import Label
from . import bones
from .figure import TORSO, area_of
from .headwear import ON_HEAD
from .lofting import lofted, ring_angles
from .mannequin import Mannequin
from .surface import Shell

_STEPS, _SIDES = 25, 6  # round the hoop, and round its wire
# In torso lengths, or their squares.
_LARGEST, _WIRE = 0.085, 0.0055  # radii
_WIDEST_LINE = 0.03
_LEAST_HOLE = 0.001
_CONTRAST = 30  # levels of 255 over the hair
_TUCK = -0.04  # as `Shell.tucked`


def earrings(body: Mannequin) -> Iterator[Shell]:
    """A light line round a hole, under a bare ear. Anything else there may be a strand that shines."""
    figure, template, garments = body.figure, body.template, body.garments
    for side, is_covered in zip(bones.SIDES, garments.covered_ears, strict=True):
        if is_covered or not garments.long_hair.any():
            continue
        ear = body.vertices[(template.ears > 0.5) & (side.sign * template.vertices[0, :, 0] > 0)]
        lobe = ear[(ear[:, :2] @ body.head_down).argmax()]
        below = length(figure.places - lobe[:2] - 0.7 * _LARGEST * TORSO * figure.down) < _LARGEST * TORSO
        disc = disc_kernel(_WIDEST_LINE * TORSO)
        lines = below & (cv2.morphologyEx(figure.colours[..., 2], cv2.MORPH_TOPHAT, disc) > _CONTRAST)
        hole = binary_fill_holes(grow(lines, 1)) & ~grow(lines, 1)
        if area_of(hole) > _LEAST_HOLE:
            pixels = lines & grow(hole, 4)
            rings = _hoop(places_of(pixels), lobe, side.sign)
            colour = np.quantile(figure.colours[pixels], 0.85, axis=0)
            shell = lofted(f"earring {side.sign}", Label.SUNGLASSES, rings, ON_HEAD, np.ones((2, 2)), pixels, _TUCK)
            yield replace(shell, colour=colour)


def _hoop(places: Array, lobe: Array, sign: int) -> Array:
    """Rings [R, C, 3] along a circle through the `lobe`, turned so that it is as narrow as `places` [N, 2] are."""
    half_width, radius = np.sqrt(2) * places.std(0)
    cosine = np.clip(half_width / radius, 0.3, 0.8)
    across, down = np.array([cosine, 0, sign * np.sqrt(1 - cosine**2)]), np.array([0.0, 1, 0])
    angles, round_wire = np.linspace(0, 2 * np.pi, _STEPS)[:, None, None], ring_angles(_SIDES)[:, None]
    outward = np.cos(angles) * across + np.sin(angles) * down
    wire = np.sin(round_wire) * outward - np.cos(round_wire) * np.cross(across, down)
    return np.asarray(lobe + radius * (outward + 0.75 * down) + _WIRE * TORSO * wire)
