"""What drawing a frame gives. The networks and the compositor know nothing else of what was drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from torch import Tensor

from ..common.arrays import Array
from ..common.imaging import Box
from ..common.resampling import downloaded
from ..media.frames import Frame


@dataclass(frozen=True)
class Rendering:
    """The person's box of one frame."""

    box: Box
    pixels: Tensor  # uint8 [h, w, 4], premultiplied


@dataclass(frozen=True)
class Maps(Rendering):
    """A rendering, and what each of its pixels shows."""

    origin: Tensor  # [2, h, w]: the x and y of the same place in the source picture
    visibility: Tensor  # [1, h, w]: 1 where the colour is the photo's own
    labels: Tensor  # [1, h, w]


def to_frames(renderings: Sequence[Rendering | None], floors: Array) -> list[Frame]:
    """A floor is NaN where it is not known."""
    pixels = iter(downloaded([each.pixels for each in renderings if each]))
    return [
        Frame(each.box, next(pixels), None if np.isnan(floor) else float(floor)) if each else Frame.blank()
        for each, floor in zip(renderings, floors, strict=True)
    ]
