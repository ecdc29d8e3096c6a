"""What is known of one material on one chart. Detail is in log colour."""

from typing import NamedTuple

from ..common.arrays import Array


class Piece(NamedTuple):
    """One chart's share of a material. Masks are [h, w]."""

    detail: Array  # [h, w, 3]
    base: Array  # [h, w, 3]: what that is added to
    own: Array
    shown: Array
    typical: Array
    facing: Array
    is_trunk: bool
    is_skirt: bool
