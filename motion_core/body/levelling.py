"""A camera that looks down on a top's hem sees it dip in front. From the side, that would be a notch at the hip."""

from dataclasses import replace

import numpy as np

from ..common.arrays import ramp
from ..parsing.labels import Label
from .bones import LEGS, Part
from .figure import TORSO
from .mannequin import Mannequin

_SHARE = 0.75  # of the dip that is put down to the camera
# In torso lengths.
_NARROWEST = 0.4  # of a hem that is seen
_DEEPEST, _UNEVEN = 0.13, 0.012  # a hem that dips or strays further is cut so
_REACH = 0.25  # above and below it, over which the body moves with it


def with_level_hem(body: Mannequin) -> Mannequin:
    """Only its lasting shape changes."""
    if body.garments.skirt.any() or not (dip := _dip(body)):
        return body
    depth, row = dip
    near = np.exp(-(((body.lasting[:, 1] - row) / (_REACH * TORSO)) ** 2)) * body.template.within(Part.TRUNK, *LEGS)
    x, _, z = body.template.vertices[0].T
    in_front = ramp(z, 0, -0.1) * (1 - (x / abs(x[near > 0.5]).max(initial=1e-3)) ** 2).clip(0)
    return replace(body, lasting=body.lasting - np.outer(_SHARE * depth * near * in_front, (0, 1, 0)))


def _dip(body: Mannequin) -> tuple[float, float] | None:
    """In the figure's pixels: how far the hem's middle lies below its ends, and its row."""
    labels, on_body = body.garments.labels, np.isin(body.view[1], (Part.TRUNK, *LEGS)) & body.figure.person
    is_hem = (labels == Label.UPPER_CLOTHES) & np.isin(np.roll(labels, -1, 0), (Label.TROUSERS, Label.BELT)) & on_body
    rows, columns = np.nonzero(is_hem)
    if len(np.unique(columns)) < _NARROWEST * TORSO:
        return None
    across = np.interp(columns, (columns.min(), columns.max()), (-1, 1))
    curve = np.polyfit(across, rows, 2)
    is_even = np.quantile(abs(np.polyval(curve, across) - rows), 0.8) < _UNEVEN * TORSO
    return (-curve[0], curve[2]) if is_even and 0 < -curve[0] < _DEEPEST * TORSO else None
