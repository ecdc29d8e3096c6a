"""Beside a raised arm, a top spans from its collar to its sleeve. Lengths are in the template's units."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, ramp, unit
from ..common.meshes import smoothed
from .bones import Part, Side
from .capsules import from_axis
from .template import bone_axes
from .views import View

_STATIONS = (-0.22, 0.08, 0.42)  # along the shoulder's ridge from its joint: the collar, the notch and the sleeve
_RIDGE = 10  # vertices that stand for each
_BELOW = (0.24, 0.02)  # distances under the ridge, between which cloth comes to follow it
_SPANNED = (0.35, 0.5)  # of the notch, by a close top and by a loose one


@dataclass(frozen=True)
class Yoke:
    """Of one shoulder."""

    ridge: Array  # [3, K]: the vertices at each station
    vertices: Array  # [N]
    shares: Array  # float32 [N, 1]

    @classmethod
    def of(cls, view: View, side: Side, is_loose: bool) -> Yoke:
        template = view.mannequin.template
        axis, near = bone_axes(template.joints[0])[side.upper_arm], template.within(Part.TRUNK, side.arm_part)
        offsets = template.vertices[0] - template.joints[0, side.upper_arm]
        # Halfway between the arm's direction and the collarbone's.
        outward = unit(axis + np.array([side.sign, 0, 0]))
        along = offsets @ outward
        heights = offsets @ np.array([side.sign * outward[1], -side.sign * outward[0], 0]) - abs(offsets[:, 2]) / 3
        ridge = [np.argsort(np.where(near, 3 * abs(along - each) - heights, np.inf))[:_RIDGE] for each in _STATIONS]
        under = np.interp(along, _STATIONS, [heights[each].mean() for each in ridge]) - heights
        shares = near * ramp(along, *_STATIONS[:2]) * ramp(along, *_STATIONS[:0:-1]) * ramp(under, *_BELOW)
        shares = _SPANNED[is_loose] * smoothed(template.edges, shares[:, None], 0.5 * near, 4)
        shares = view.bearing @ shares * ~view.of_shell("collar")[:, None]  # which would go into the neck
        chosen = np.flatnonzero(shares[:, 0] > 1e-3)
        return cls(np.array(ridge), chosen, shares[chosen].astype(np.float32))

    def apply(self, points: Array, up: Array, share: float) -> None:
        """Move the posed `points` [V, 3] by that share of the way. `up` [3] is the chest's."""
        collar, notch, sleeve = points[self.ridge].mean(1)
        step = -from_axis(notch, collar, sleeve)[1]
        points[self.vertices] += self.shares * (share * ramp(unit(step) @ up, 0, 0.4) * step)
