"""A drawing's ink line, which belongs to the outline and not to the surface, so it is drawn afresh in each frame."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..common.arrays import Array, lerp, to_bytes
from ..common.imaging import at, disc_kernel, grow, places_of
from .raster import FACE_BITS, ZBuffer

_CONTRAST = 35  # levels of 255 by which ink is darker than both of its sides
_GRAIN = 3  # and within which colour is flat
_INKED, _FLAT = 0.65, 0.78  # the shares of a drawing's outline that has ink, and of its inside that is flat
# In torso lengths.
_WIDEST, _WIDTH = 0.025, 0.0075
_STEP = 0.12  # in depth, from which one part is outlined against another


@dataclass(frozen=True)
class Ink:
    colour: Array  # [3]

    @classmethod
    def of(cls, picture: Array, person: Array, torso: float) -> Ink | None:
        """None for a photo. `person` is bool [H, W]."""
        disc = disc_kernel(_WIDEST * torso)
        darkness = cv2.morphologyEx(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), cv2.MORPH_BLACKHAT, disc)
        edge = person & ~grow(person, -1)
        if not edge.any() or at(cv2.dilate(darkness, disc) > _CONTRAST, places_of(edge)).mean() < _INKED:
            return None
        inside = darkness[grow(person, -4)]
        if (inside < _GRAIN).sum() <= _FLAT * len(inside):
            return None
        return cls(np.quantile(picture[grow(edge, 2) & (darkness > _CONTRAST)], 0.15, axis=0))

    def drawn(self, pixels: Array, buffer: ZBuffer, scale: float, strength: float) -> Array:
        """Premultiplied `pixels` [h, w, 4] with a line inside every edge of what is nearer, in place."""
        width, steps = _WIDTH * scale, (buffer.keys[:, : buffer.width] >> FACE_BITS).astype(np.uint16)
        disc = disc_kernel(2 * max(round(width), 1) + 1)
        is_edge = cv2.dilate(steps, disc) - steps > round(_STEP * scale / buffer.step)
        counts = cv2.transform(is_edge.view(np.uint8), np.ones((1, 4)))
        on_line = np.nonzero(counts)
        share, own = strength * min(width, 1) / 4 * counts[on_line][:, None], pixels[on_line]
        pixels[on_line] = to_bytes(lerp(own, np.append(self.colour / 255, 1) * own[:, 3:], share))
        return pixels
