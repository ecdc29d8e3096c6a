"""Skinning folds the throat into lumps when the head bows, and notches the shoulder and the sleeve of a raised arm."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, length, ramp
from ..common.meshes import smoothed
from ..pose.estimators import face
from .bones import LEGS, Part, Side
from .template import Template

# A middle and a radius, in the template's units.
_FROM_CHIN, _THROAT = np.array([0, 0.02, 0.11]), 0.105
_SEAT = np.array([0, 0.18, 0.18]), (0.3, 0.15)
# From the shoulder joint, and with the radius within which it is whole.
_SHOULDER = np.array([0.07, -0.1, 0]), (0.255, 0.1)
_UNDERARM = np.array([0.08, 0.22, 0]), (0.235, 0.12)
_CHEST_EDGE = np.array([0, 0.12, -0.11]), (0.2, 0.1)
_STEPS = 14


@dataclass(frozen=True)
class Crease:
    """A patch that is smoothed after skinning."""

    vertices: Array  # [N], with those beside it
    smoothing: Array  # float32 [N, N]

    @classmethod
    def at_throat(cls, template: Template) -> Crease:
        offsets = template.vertices[0] - template.landmarks[0, face.CHIN] - _FROM_CHIN
        shares = ramp(length(offsets * (0.9, 1.3, 1)), _THROAT, 0.6 * _THROAT)
        return cls._of(template, shares * template.within(Part.HEAD, Part.NECK))

    @classmethod
    def under_seat(cls, template: Template) -> Crease:
        shares = ramp(length((template.vertices[0] - _SEAT[0]) * (0.7, 1, 1)), *_SEAT[1])
        return cls._of(template, shares * template.within(Part.TRUNK, *LEGS))

    @classmethod
    def at_shoulder(cls, template: Template, side: Side) -> Crease:
        return cls._by_arm(template, side, *_SHOULDER)

    @classmethod
    def under_sleeve(cls, template: Template, side: Side) -> Crease:
        return cls._by_arm(template, side, *_UNDERARM)

    @classmethod
    def before_armpit(cls, template: Template, side: Side) -> Crease:
        return cls._by_arm(template, side, *_CHEST_EDGE)

    @classmethod
    def _by_arm(cls, template: Template, side: Side, middle: Array, radii: tuple[float, float]) -> Crease:
        offsets = template.vertices[0] - template.joints[0, side.upper_arm] - middle * (side.sign, 1, 1)
        shares = ramp(length(offsets * (1, 1, 0.9)), *radii)
        return cls._of(template, shares * template.within(Part.TRUNK, side.arm_part))

    @classmethod
    def _of(cls, template: Template, shares: Array) -> Crease:
        vertices, edges = np.unique(template.edges[shares[template.edges].any(1)], return_inverse=True)
        smoothing = smoothed(edges.reshape(-1, 2), np.eye(len(vertices)), 0.8 * shares[vertices], _STEPS)
        return cls(vertices, smoothing.astype(np.float32))

    def apply(self, points: Array, share: float) -> None:
        """Move the posed `points` [V, 3] by that share of the way."""
        if share:
            own = points[self.vertices]
            points[self.vertices] = own + share * (self.smoothing @ own - own)
