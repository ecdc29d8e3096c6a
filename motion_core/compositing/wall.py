"""The shadow that a person casts on a studio's wall, as their photo has it. Lengths are in roots of their area."""

from typing import NamedTuple

import cv2
import numpy as np

from ..common.arrays import Array, ramp, to_bytes
from ..common.imaging import Box, blur, grow, resize, scaled, size_of

_CELL = 0.025  # of the grid that it is worked out on
_BLURS, _FURTHEST = (0.03, 0.05, 0.08, 0.12, 0.17), 0.9
_AT_FLOOR = (0.28, 0.03)  # heights between which it runs out
_EXPLAINED = 0.6  # the least share of what the plate took away, that it must be
_DEPTHS = (0.025, 0.7)  # the least and the most that it takes off the wall's log brightness


class WallShadow(NamedTuple):
    offset: Array  # [2]
    blur: float
    depths: Array  # [3]: what it takes off the wall's log colour

    @classmethod
    def of(cls, picture: Array, plate: Array, matte: Array) -> WallShadow | None:
        """The moved and blurred `matte` that is most like what the `plate` has taken off the `picture`'s wall."""
        cell = _CELL * np.sqrt(matte.sum())
        if cell < 1:
            return None
        size = scaled(size_of(matte), 1 / cell)
        person = resize(matte.astype(np.float32), size)
        depths = np.log((resize(plate, size) + np.float32(1)) / (resize(picture, size) + np.float32(1)))
        above_floor = _above_floor(np.arange(size[1]), Box.of_mask(person > 0.1).bottom, 1 / _CELL)
        seen = (~grow(person > 0.02, 1) * above_floor).astype(np.float32)
        wanted, reach = depths.mean(2) * seen, round(_FURTHEST / _CELL)
        if not wanted.any():
            return None

        fits = []
        for deviation in _BLURS:
            shape = blur(np.pad(person, reach), deviation / _CELL)
            overlaps = cv2.matchTemplate(shape, wanted, cv2.TM_CCORR)
            areas = cv2.matchTemplate(shape**2, seen**2, cv2.TM_CCORR)
            explained = overlaps.clip(0) ** 2 / (areas + 1) / (wanted**2).sum()
            y, x = np.unravel_index(explained.argmax(), explained.shape)
            moved = shape[y : y + size[1], x : x + size[0]] * seen
            strengths = np.einsum("hwc,hw->c", depths, moved * seen) / (areas[y, x] + 1)
            fits.append((explained[y, x], cls(_CELL * (reach - np.array([x, y])), deviation, strengths)))
        share, best = max(fits, key=lambda each: each[0])
        return best if share > _EXPLAINED and _DEPTHS[0] < best.depths.mean() < _DEPTHS[1] else None

    def cast(self, picture: Array, alpha: Array, person: Box, floor: float | None, strength: float) -> None:
        """Darken uint8 `picture` [H, W, 3] above the y of `floor`. `alpha` [h, w] fills the box `person`."""
        size = float(np.sqrt(cv2.sumElems(alpha)[0] / 255)) + 1
        cell, margin = max(round(_CELL * size), 1), round(2.5 * self.blur / _CELL)
        # Whole cells, which OpenCV averages quickly.
        padded = cv2.copyMakeBorder(alpha, 0, -len(alpha) % cell, 0, -alpha.shape[1] % cell, cv2.BORDER_CONSTANT)
        shape = np.pad(resize(padded, scaled(size_of(padded), 1 / cell)), margin) / np.float32(255)
        left, top = (np.add(person[:2], self.offset * size).round().astype(int) - margin * cell).tolist()
        box = Box(left, top, left + cell * shape.shape[1], top + cell * len(shape))
        shown = box.inside(size_of(picture))
        if shown.empty:
            return
        shape = blur(shape, self.blur * size / cell)
        if floor is not None:
            shape *= _above_floor(top + cell * (np.arange(len(shape)) + 0.5), floor, size)
        light = resize(to_bytes(255 * np.exp(-strength * shape[..., None] * self.depths)), box.size)
        cv2.multiply(picture[shown.slices], light[shown.shifted(-left, -top).slices], picture[shown.slices], 1 / 255)


def _above_floor(rows: Array, floor: float, size: float) -> Array:
    """[h, 1] in 0–1"""
    return ramp((floor - rows[:, None]) / size, *_AT_FLOOR[::-1])
