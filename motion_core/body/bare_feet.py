"""The template's feet are shoes. In a sandal they are slimmed to feet. Lengths are in the template's units."""

import numpy as np

from ..common.arrays import Array, ramp
from ..common.meshes import vertex_normals
from ..parsing.labels import SKIN, select
from .bones import FEET
from .shoes import SOLE_HEIGHT, on_shoe
from .views import View

_TOES = 0.3  # forward of the ankle
_BARE = (0.3, 0.5)  # shares of them that are skin
_THINNING = (0.05, 0.2, 0.3, 0.4), (0, 0.02, 0.026, 0.016)  # at distances forward
_OVER_SOLE = 0.04  # within which that begins


def slimming(view: View, labels: Array) -> Array:
    """float32 [V, 3]: moves in the bind pose, for the vertices' `labels` [V]."""
    template, moves = view.mannequin.template, np.zeros(view.vertices.shape, np.float32)
    own = np.flatnonzero(template.within(*FEET))
    _, height, forward = on_shoe(template.vertices[0, own])
    above = ramp(height - SOLE_HEIGHT, 0, _OVER_SOLE)
    if share := ramp(select(labels[own], SKIN)[(forward > _TOES) & (above > 0.5)].mean(), *_BARE):
        normals = vertex_normals(view.vertices[: len(template.parts)], template.faces)[own]
        moves[own] = -(share * above * np.interp(forward, *_THINNING))[:, None] * normals
    return moves
