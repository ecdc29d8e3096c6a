"""Keeping the legs inside a skirt."""

from dataclasses import dataclass, replace

import numpy as np

from ..common.arrays import Array, length, unit
from ..common.rotations import dot
from . import bones
from .template import Template

_LEG_SAMPLES = 24  # vertices round a leg at the height of each ring
_CLEARANCE = 0.035  # in the template's units


@dataclass(frozen=True)
class Drape:
    rings: Array  # [R, C]: the skirt's vertices
    legs: Array  # [R, N]: the legs' vertices that each ring goes round
    soles: Array  # [N]: the feet's vertices
    sweep: float  # how far below them the hem may come, as a camera from above sees it
    allowance: Array | float = 0  # [R, C]: how far they are outside it in the photo, in the template's units

    @classmethod
    def of(cls, template: Template, rings: Array, bind: Array, posed: Array, scale: float) -> "Drape":
        """`bind` and `posed` are all vertices [V, 3], the latter in the photo's pose at `scale`."""
        heights, legs = bind[rings, 1].mean(1), []
        for side in bones.SIDES:
            own = np.flatnonzero(template.within(side.leg_part, side.foot_part))
            legs.append(own[np.argsort(abs(bind[own, 1] - heights[:, None]), 1)[:, : 2 * _LEG_SAMPLES : 2]])
        hanging = heights > bind[np.hstack(legs), 1].min() - 0.05
        soles = np.flatnonzero(template.within(*bones.FEET))
        sweep = max(float(posed[rings, 1].max() - posed[soles, 1].max()) / scale, 0)
        drape = cls(rings[hanging], np.hstack(legs)[hanging], soles, sweep)
        return replace(drape, allowance=np.maximum(drape._excess(posed, scale)[0], 0))

    def _excess(self, points: Array, scale: float) -> tuple[Array, Array]:
        """How far the legs reach past each vertex [R, C], in the direction [R, C, 3] that is outward there."""
        rings = points[self.rings]
        radial = rings - rings.mean(1, keepdims=True)
        along = unit(np.roll(rings, 2, 1) - np.roll(rings, -2, 1))
        outward = unit(radial - dot(radial, along)[..., None] * along + 0.3 * unit(radial) * length(radial).min())
        reach = (outward @ points[self.legs].transpose(0, 2, 1)).max(2)
        return (reach - dot(rings, outward)) / scale + _CLEARANCE, outward

    def apply(self, points: Array, scale: float) -> None:
        """Push the skirt's posed `points` [V, 3] out over the legs."""
        if len(self.rings) > 2:
            excess, outward = self._excess(points, scale)
            push = np.maximum(excess - self.allowance, 0)[..., None] * outward
            for _ in range(4):
                push[1:-1] = (push[:-2] + push[1:-1] + push[2:]) / 3
                push = (np.roll(push, 1, 1) + push + np.roll(push, -1, 1)) / 3
            rings = points[self.rings] + scale * push
            # A hem gathers on the floor, which is about where the feet are.
            rings[..., 1] = np.minimum(rings[..., 1], points[self.soles, 1].max() + scale * self.sweep)
            points[self.rings] = rings
