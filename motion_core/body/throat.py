"""Skinning folds the throat into lumps when the head bows, where real skin stays smooth."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, length, ramp
from ..common.meshes import smoothed
from ..pose.estimators import face
from .bones import Part
from .template import Template

_FROM_CHIN, _REACH = np.array([0, 0.02, 0.11]), 0.105  # its middle and its radius, in the template's units
_STEPS = 14


@dataclass(frozen=True)
class Throat:
    vertices: Array  # [N], with those beside it
    smoothing: Array  # float32 [N, N]

    @classmethod
    def of(cls, template: Template) -> Throat:
        offsets = template.vertices[0] - template.landmarks[0, face.CHIN] - _FROM_CHIN
        shares = ramp(length(offsets * (0.9, 1.3, 1)), _REACH, 0.6 * _REACH) * template.within(Part.HEAD, Part.NECK)
        vertices, edges = np.unique(template.edges[shares[template.edges].any(1)], return_inverse=True)
        smoothing = smoothed(edges.reshape(-1, 2), np.eye(len(vertices)), 0.8 * shares[vertices], _STEPS)
        return cls(vertices, smoothing.astype(np.float32))

    def apply(self, points: Array, share: float) -> None:
        """Move the posed `points` [V, 3] by that share of the way."""
        own = points[self.vertices]
        points[self.vertices] = own + share * (self.smoothing @ own - own)
