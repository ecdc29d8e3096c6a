"""A soft shadow on the floor, from a person's outline alone. Lengths are in roots of that outline's area."""

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_opening, maximum_filter1d

from ..common.arrays import Array, ramp, to_bytes
from ..common.imaging import Box, resize, size_of

_CELL = 0.014  # of the grid that it is worked out on
_FINE = 3  # columns to a cell in which soles are sought, or their shadow's edge would jump by a whole cell
_ABOVE, _BELOW, _BESIDE = 0.65, 0.18, 0.4  # the grid's reach from the floor's line, and beside the person
_LONGEST = 1.6  # the height whose shadow still shows
_NEARER = 0.65  # the most that it reaches further, for a foot below that line
_SLACK = 0.05  # a foot that is this near to the floor's line stands on it
_BEHIND = (0.2, 0.45)  # a foot that is higher than the other by the first is further back; by the second, it is lifted
_SHOE, _TOE_SPRING = 0.36, (0.03, 0.1)  # a shoe's width; and heights over its lowest point at which its toe ends
_HEEL = (0.07, 0.19)  # and its whole sole, which runs up the picture
_WIDEST_FOOT = 0.4  # a wider underside is a hem
_CONTACT, _CONTACT_BLUR, _CONTACT_FADE = 1.1, (0.016, 0.008), 0.12  # darkness, blur in x and y, and the lift it lasts
_RAISED_HEEL = (0.17, 0.02)  # heights over the toe, between which a sole comes to touch for certain
_NEAR, _NEAR_BLUR, _NEAR_FADE = 0.6, (0.055, 0.016), 0.3  # likewise, of the shade round a whole shoe
_UNDER_SHOE = 0.04  # from its toe to its middle
_POOL, _POOL_BLUR = 0.2, (0.17, 0.06)  # the sky's light that the whole body keeps off the floor
_CAST, _CAST_BLUR = 0.22, (0.04, 0.02)  # of a soft light before and above the person
_SQUASH, SHEAR = 0.26, 0.12  # how far up the picture and to the side a point's shadow falls, for each unit of height


def cast_shadow(picture: Array, alpha: Array, person: Box, floor: float, strength: float, shear: float | None) -> None:
    """Darken uint8 `picture` [H, W, 3] round the y of `floor`. `alpha` [h, w] fills the box `person`.

    Without a `shear`, there is only the shade round the shoes.
    """
    size = float(np.sqrt(cv2.sumElems(alpha)[0] / 255)) + 1
    step = _CELL * size
    left = person.left + size * (min(_LONGEST * (shear or 0), 0) - _BESIDE)
    right = person.right + size * (max(_LONGEST * (shear or 0), 0) + _BESIDE)
    lowest = np.clip(person.bottom, floor, floor + _NEARER * size)
    box = Box(round(left), round(floor - _ABOVE * size), round(right), round(lowest + _BELOW * size) + 1)
    shown = box.inside(size_of(picture))
    if shown.empty:
        return
    cells = max(1, round(box.size[0] / step)), max(1, round(box.size[1] / step))
    x, y = (
        (start + (np.arange(count) + 0.5) * extent / count).astype(np.float32)
        for start, extent, count in zip(box[:2], box.size, cells, strict=True)
    )

    def covered(x: Array, y: Array) -> Array:
        columns, rows = np.broadcast_arrays(x - person.left, y - person.top)
        places = np.dstack([columns, rows]).astype(np.float32) - 0.5
        return np.asarray(cv2.remap(alpha, places, None, cv2.INTER_LINEAR) / np.float32(255))

    fine_x = np.interp((np.arange(_FINE * len(x)) + 0.5) / _FINE - 0.5, np.arange(len(x)), x)
    found = _ground(_undersides(alpha, person, fine_x) / size, floor / size)
    soles, ground, touch, reach = (each.reshape(-1, _FINE).mean(1) for each in found)
    rows = y[:, None] / size
    behind = ground - rows  # [h, w]
    contact = touch * np.exp(-(((soles - rows - 0.018) / 0.02) ** 2))
    under_shoes = reach * np.exp(-(((behind - _UNDER_SHOE) / _UNDER_SHOE) ** 2))
    darkness = _CONTACT * _soft(contact, _CONTACT_BLUR) + _NEAR * _soft(under_shoes, _NEAR_BLUR)
    if shear is not None:
        heights = np.maximum(behind, 0) / _SQUASH
        cast = covered(x - shear * heights * size, (ground - heights) * size)
        cast *= ramp(behind, 0, 2 * _UNDER_SHOE) * ramp(heights, _LONGEST, 0)
        darkness += _CAST * _soft(cast, _CAST_BLUR) + _POOL * _soft(cast + under_shoes, _POOL_BLUR)
    shade = to_bytes(255 * np.exp(-2 * strength * darkness))
    light = cv2.cvtColor(resize(shade, box.size)[shown.within(box)], cv2.COLOR_GRAY2RGB)
    cv2.multiply(picture[shown.slices], light, picture[shown.slices], 1 / 255)


def _undersides(alpha: Array, box: Box, x: Array) -> Array:
    """[w]: the y of the person's lowest point at each x, or far above the picture where there is none."""
    columns = (x - box.left).astype(int)
    is_solid = alpha[::-1][: len(alpha) // 2 + 1].take(columns, 1, mode="clip") > 64
    is_within = (x >= box.left) & (x < box.right) & is_solid.any(0)
    return np.where(is_within, box.bottom - is_solid.argmax(0), -1e6)


def _ground(undersides: Array, floor: float) -> Array:
    """[4, w]: the y of the floor along each sole and from toe to toe, and how far a foot touches and shades it."""
    lowest = undersides.max()
    jump = max(floor - _SLACK - lowest, 0)
    shoes = maximum_filter1d(undersides, round(_FINE * _SHOE / _CELL))
    lift = jump + (lowest - shoes) * ramp(lowest - shoes, *_BEHIND)
    is_sole = ramp(shoes - undersides, _HEEL[1], _HEEL[0]) * ramp(lowest - shoes, _BEHIND[1], _BEHIND[0])
    # Above the lowest sole, only what juts down is another. A hem between the feet does not.
    jutting = undersides - grey_opening(undersides, round(_FINE * _WIDEST_FOOT / _CELL))
    is_sole *= np.maximum(ramp(jutting, *_TOE_SPRING), ramp(lowest - shoes, _TOE_SPRING[1], _TOE_SPRING[0]))
    usual = np.full(len(undersides), max(floor - _SLACK, lowest))
    ground = _along(shoes + lift, is_sole, _along(shoes + lift, is_sole, usual, 0.25), 0.06)
    soles = _along(undersides + lift, is_sole, ground, 0.012)
    touch = is_sole * np.exp(-lift / _CONTACT_FADE) * ramp(shoes - undersides, *_RAISED_HEEL)
    return np.array([soles, ground, touch, is_sole * np.exp(-lift / _NEAR_FADE)], np.float32)


def _along(values: Array, weights: Array, otherwise: Array, reach: float) -> Array:
    """[w]: the weighted mean within that reach, or `otherwise` where nothing has weight."""
    sums, total = gaussian_filter1d(np.stack([weights * values, weights]), _FINE * reach / _CELL, mode="constant")
    return np.asarray((sums + 0.02 * otherwise) / (total + 0.02))


def _soft(values: Array, blur: tuple[float, float]) -> Array:
    across, down = np.divide(blur, _CELL)
    window = 2 * round(2.5 * across) + 1, 2 * round(2.5 * down) + 1
    return cv2.GaussianBlur(values, window, across, sigmaY=down, borderType=cv2.BORDER_CONSTANT)
