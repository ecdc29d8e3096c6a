"""The shell of a hood that is worn down. From the front it looks like a collar, so its drawstrings give it away."""

from dataclasses import replace

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter

from ..common.arrays import Array, greatest, lerp, ramp
from ..common.imaging import Box, grow, patches_of
from ..parsing.labels import Label
from ..pose import skeleton as sk
from .bones import Part
from .checks import Check
from .dots import Dots
from .figure import TORSO, Figure
from .lofting import ANGLES, finely, lofted
from .mannequin import Mannequin
from .neckline import on_body
from .surface import Shell

_RINGS = 22
_CONTRAST = 55  # levels of 255 between a drawstring and the cloth on both sides of it
_LIT = 0.62  # a quantile of a lining's colours, some of which are in the neck's shadow
_MOST_LINES = 5  # on a chest; more are stripes
# In torso lengths.
_BESIDE = 0.035  # from a drawstring's middle, where there is cloth again
_LENGTHS, _MOST_DRIFT = (0.12, 0.5), 0.09  # of one, and how far it strays sideways
_EYELETS = (-0.12, 0.2)  # below the shoulders
_SPREAD, _ASYMMETRY = (0.03, 0.34), 0.05  # from the middle; and between the two
_LINING_REACH = 0.08
_FRONT_END = (1.4, 1.45)  # radians from the throat; further forward it would cover what is worn under it
_LINED = (0.15, 0.12)  # of the way down its chart
# In the template's units.
_RIM, _TIP = 0.075, -0.5  # its top and its lowest point, above the neckline
_TUCK = -0.06  # as `Shell.tucked`; level with the neck, the two would be speckled
_THICKNESS, _ROLL = 0.1, 0.02  # of the pouch, and what its rim adds


def has_drawstrings(figure: Figure) -> bool:
    """Whether two thin cords hang from one height on either side of the breastbone."""
    cords = _upright_lines(figure)
    x, y = figure.keypoints[sk.NECK, :2]
    found: tuple[list[Array], list[Array]] = [], []
    for cord in cords:
        box = Box.of_mask(cord)
        width, height = np.divide(box.size, TORSO)
        side, top = ((box.left + box.right) / 2 - x) / TORSO, (box.top - y) / TORSO
        hangs = _EYELETS[0] < top < _EYELETS[1] and _SPREAD[0] < abs(side) < _SPREAD[1]
        if hangs and height < _LENGTHS[1] and width < _MOST_DRIFT:
            found[int(side > 0)].append(np.array([abs(side), top]))
    is_paired = any(abs(left - right).max() < _ASYMMETRY for left in found[0] for right in found[1])
    return is_paired and len(cords) <= _MOST_LINES


def _upright_lines(figure: Figure) -> list[Array]:
    """[H, W] each: on the chest, with the same cloth on both sides."""
    colours, step = figure.colours.astype(np.int16), round(_BESIDE * TORSO)
    left, right = np.roll(colours, step, 1), np.roll(colours, -step, 1)
    contrast = np.minimum(greatest(abs(colours - left)), greatest(abs(colours - right)))
    is_line = (contrast > _CONTRAST) & (greatest(abs(left - right)) < 0.6 * contrast)
    is_line &= grow(figure.showing(Label.UPPER_CLOTHES), -step) & figure.around([sk.NECK, sk.MID_HIP], _SPREAD[1])
    unbroken = cv2.morphologyEx(is_line.astype(np.uint8), cv2.MORPH_OPEN, np.ones((step, 1)))
    patches, areas = patches_of(unbroken)
    lines = (patches == index for index in np.flatnonzero(areas > _LENGTHS[0] * TORSO))
    return [line for line in lines if line.any(1).sum() > _LENGTHS[0] * TORSO]


def hood(body: Mannequin) -> Shell | None:
    """A pouch on the back, whose rolled rim comes round the neck and runs out on the shoulders."""
    is_patterned = isinstance(body.garments.repeats.get(Label.UPPER_CLOTHES), Dots | Check)  # which has such lines
    if body.figure.faces_away or body.garments.creature_head.any() or is_patterned or not has_drawstrings(body.figure):
        return None
    from_spine, down = np.pi - abs(ANGLES), np.linspace(0, 1, _RINGS)[:, None]
    fullness = ramp(from_spine, 1.95, 0.9)
    bottom = lerp(-0.14, _TIP, np.exp(-((from_spine / 1.0) ** 2.5)))
    places, normals, weights = on_body(body, lerp(_RIM * fullness - 0.02, bottom, ramp(down, -0.1, 1.1)))
    pouch = _THICKNESS * np.sqrt(np.sin(np.pi * down).clip(0)) + _ROLL * np.exp(-(((down - 0.2) / 0.15) ** 2))
    creases = 0.008 * np.sin(17 * down + 2.5 * from_spine) * np.sin(np.pi * down)
    normals = gaussian_filter(normals, (2, 1, 0), mode=("nearest", "wrap", "nearest"))
    rings = places + TORSO * (fullness * (pouch + creases) - 0.006)[..., None] * normals
    alpha = ramp(abs(finely(rings)[1]), *_FRONT_END) * np.ones((2, 1))
    unseen = np.zeros_like(body.figure.person)
    return replace(lofted("hood", Label.UPPER_CLOTHES, rings, weights, alpha, unseen, _TUCK), lining=_lining(body))


def _lining(body: Mannequin) -> Array | None:
    """[3]: what shows beside the neck is a hood's inside."""
    figure = body.figure
    if not (neck := figure.showing(Label.FACE) & (body.view[1] == Part.NECK)).any():
        return None
    beside = figure.showing(Label.UPPER_CLOTHES) & grow(neck, _LINING_REACH * TORSO) & ~grow(neck, 2)
    beside &= figure.below_hips < np.median(figure.below_hips[neck])
    return np.asarray(np.quantile(figure.colours[beside], _LIT, axis=0)) if beside.any() else None


def lined(shape: tuple[int, ...]) -> Array:
    """[h, w] in 0–1: the inside of its rim, on its chart."""
    return ramp(np.linspace(0, 1, shape[0]), *_LINED)[:, None] * np.ones(shape[1])
