"""Closing the eyes: each upper lid is drawn down to the lower one, and takes the photo's pixels with it."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import at
from ..parsing.labels import Label
from ..pose.estimators import face
from . import bones
from .bones import Part
from .lofting import Upright
from .views import View

# In widths of the eye.
_LID, _CHEEK = 0.42, 0.3  # the skin that stretches, over the eye and under it
_LASHES = 0.035  # above the landmarks; they come down with the lid
_LINE = (0.82, 0.97)  # shares of the way down the opening, to which all of it is squeezed


@dataclass(frozen=True)
class Eyelids:
    vertices: Array  # [N]
    closing: Array  # float32 [N, 3] in the bind pose

    @classmethod
    def of(cls, view: View) -> Eyelids | None:
        """None where something would bend with them, as glasses do, or where no human eye was found."""
        body = view.mannequin
        figure, upright = body.figure, Upright(body.head_down)
        if figure.face is None or figure.ink:
            return None
        if (at(figure.labels, figure.face[np.ravel(face.LIDS)]) == Label.SUNGLASSES).any():
            return None
        vertices = np.flatnonzero(body.template.within(Part.HEAD) & (body.template.normals[:, 2] < 0.2))
        places = upright.local(view.posed[vertices])
        drops = sum(_drops(places, *upright.local(figure.face[lids])) for lids in np.array(face.LIDS))
        moves = np.outer(drops, upright.in_figure(np.array([0, 1, 0]))) @ body.fit.posture.rotations[bones.HEAD]
        moved = drops != 0
        return cls(vertices[moved], (moves[moved] / body.fit.posture.scale).astype(np.float32))


def _drops(places: Array, upper: Array, lower: Array) -> Array:
    """[N] for `places` [N, 3], from an eye's two rims [9, 3]."""
    x, y, _ = places.T
    width = np.ptp(upper[:, 0])
    top, bottom = (np.interp(x, *rim[rim[:, 0].argsort(), :2].T) for rim in (upper, lower))
    top -= _LASHES * width * ramp(bottom - top, 0, 0.1 * width)
    opening = np.maximum(bottom - top, 0)
    closed = top + opening * lerp(*_LINE, ((y - top) / (opening + 1e-6)).clip(0, 1))
    within = closed - np.clip(y, top, top + opening)
    return np.asarray(within * (1 - (top - y).clip(0) / (_LID * width)).clip(0) * ramp(y - bottom, _CHEEK * width, 0))
