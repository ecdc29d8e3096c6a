"""Light, shade and background that a photo has on a surface, and that look like stains elsewhere. Masks are [H, W]."""

import cv2
import numpy as np

from ..common.arrays import Array
from ..common.imaging import at, blur, grow, spread
from ..parsing import labels as lb
from ..pose import skeleton as sk
from .figure import TORSO, Figure
from .relabelling import off_hue
from .strays import small_patches
from .swatch import TOPS

_BLACK = 24.0  # added before the logarithm
_PALE, _GLARE, _CREASE, _OTHER_HUE = 0.7, 0.33, 0.25, 0.1  # steps in log colour
_PLAIN = 0.04, 0.09  # the shares of plain cloth that may be that light, and that dark
# In torso lengths, or their squares.
_FRINGE, _HAIR_EDGE, _RIM_LIGHT = 0.022, 0.066, 0.09  # inside the outline
_STRAP_REACH = 0.1  # from the clothes
_LONGEST_STREAK = 0.025
_ARMPIT, _CREASE_WIDTH = 0.33, 0.045  # below the shoulders; and across


def foreign_to_hair(figure: Figure, hair: Array) -> Array:
    """What has another hue than the `hair` near the outline or the clothes, and what is much lighter at the outline."""
    log, core = np.log(blur(figure.colours.mean(2), 0.7) + _BLACK), grow(hair, -2 * _FRINGE * TORSO)
    is_pale = hair & (log > spread(log[..., None], core)[..., 0] + _PALE) & core.any()
    is_pale = grow(grow(is_pale, _HAIR_EDGE * TORSO), 1 - _HAIR_EDGE * TORSO)
    is_other = off_hue(figure, hair)
    wall = (is_pale | is_other) & (figure.depth_inside <= _HAIR_EDGE * TORSO)
    straps = is_other & grow(figure.showing(*TOPS), _STRAP_REACH * TORSO)
    return np.asarray(wall | straps)


def fringe(figure: Figure) -> Array:
    """The ground's colour along a bare leg."""
    if not (legs := figure.showing(*lb.LEGS)).any():
        return legs
    # Beside a hem or a shoe it would eat all that shows of an ankle.
    edge = legs & (figure.depth_inside < _FRINGE * TORSO) & ~grow(figure.person & ~legs, _RIM_LIGHT * TORSO)
    return grow(edge & off_hue(figure, legs, _OTHER_HUE), 1.5)


def glare(figure: Figure, cloth: Array) -> Array:
    """Short pale streaks near the outline of plain `cloth`, where a light behind the person catches it."""
    if not (core := grow(cloth, -_RIM_LIGHT * TORSO / 2)).any():
        return core
    pallor = np.log(figure.colours.min(2) + _BLACK)
    is_pale = cloth & (pallor > np.median(pallor[core]) + _GLARE)
    streaks = small_patches(is_pale, figure.depth_inside <= _RIM_LIGHT * TORSO, _LONGEST_STREAK)
    return np.asarray(grow(streaks, _FRINGE * TORSO) & (is_pale[core].mean() < _PLAIN[0]))


def armpit_creases(figure: Figure, labels: Array, arms: Array) -> Array:
    """Dark lines in a plain top beside the `arms`, which open as those rise."""
    width, level = _CREASE_WIDTH * TORSO, at(figure.below_hips, figure.keypoints[sk.NECK]) + _ARMPIT
    near = grow(arms, 2 * width) & (abs(figure.below_hips - level) < _ARMPIT / 2)
    near &= ~grow(lb.select(labels, lb.SKIN), width)  # that is an armhole
    top, log = lb.select(labels, TOPS) & figure.person & grow(near, width), np.log(figure.colours.mean(2) + _BLACK)
    is_dark = cv2.morphologyEx(log, cv2.MORPH_BLACKHAT, np.ones((round(width),) * 2)) > _CREASE
    return np.asarray(grow(near & is_dark, 3) & (is_dark[top].sum() < _PLAIN[1] * top.sum()))
