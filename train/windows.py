"""A correction is judged on a window of a picture finer than the network's, as it is when it is used.

On the network's own pixels a flow of half a pixel blurs, and a pixel loss would reward that.
"""

import numpy as np

from motion_core.common.arrays import Array
from motion_core.common.imaging import Box, size_of

FINE_HEIGHT = 288
_WINDOW = (112, 224)


def random_window(alpha: Array, random: np.random.Generator) -> tuple[Box, Array]:
    """A box on the person of a fine uint8 [H, W], and its pixels' places [h, w, 2] there in −1…1."""
    size, person = np.array(size_of(alpha)), Box.of_mask(alpha > 127)
    window = np.minimum(_WINDOW, size)
    first, last = np.array(person[:2]), person[2:] - window
    box = Box(0, 0, *window).shifted(*(first + random.random(2) * (last - first)).astype(int).clip(0, size - window))
    pixels = np.dstack(np.meshgrid(range(box.left, box.right), range(box.top, box.bottom)))
    return box, ((pixels + 0.5) * 2 / size - 1).astype(np.float32)
