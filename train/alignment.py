"""Lining the rig's picture up with the true one, so that shape and colour can be taught apart."""

import numpy as np
from torch import Tensor

from motion_core.common.arrays import Array, to_bytes
from motion_core.common.imaging import dense_flow


def as_bytes(planes: Tensor) -> Array:
    """[C, H, W] in 0–1 -> uint8 [C, H, W]"""
    return to_bytes(255 * planes.detach().float().cpu().numpy())


def optical_flow(start: Array, end: Array) -> Array:
    """For premultiplied uint8 [4, H, W]: the `warp` offsets [2, H, W] that carry `end` onto `start`."""
    # The outline must count even where the clothes are black.
    greys = [to_bytes(0.65 * each[:3].mean(0) + 0.35 * each[3]) for each in (start, end)]
    flow = dense_flow(greys[0], greys[1], finest=0)
    return np.asarray((flow * 2 / greys[0].shape[::-1]).transpose(2, 0, 1), np.float16)
