"""Fitting a skirt round the legs in each pose. Lengths are in the template's units."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, ramp, unit
from ..common.rotations import dot
from . import bones
from .lofting import ring_girths
from .template import Template

_LEG_SAMPLES = 24  # vertices round a leg at the height of each ring
_CLEARANCE = 0.035
_MOST_SWEEP = 0.04
_TIGHTEST = 0.6  # the share of its slack that it gives up; with more, its two sides would cross
_TAUT = (1.15, 1.7)  # a ring's girth over its own, between which it comes to lie tight round the legs


@dataclass(frozen=True)
class Drape:
    rings: Array  # [R, C]: the skirt's vertices
    legs: Array  # [R, N]: the legs' vertices that each ring goes round
    soles: Array  # [N]: the feet's vertices
    girths: Array  # [R] in the photo
    allowance: Array  # [R, C]: how far the legs are outside it in the photo
    sweep: float  # how far below the soles the hem may come, as a camera from above sees it

    @classmethod
    def of(cls, template: Template, rings: Array, bind: Array, posed: Array, scale: float) -> "Drape":
        """`bind` and `posed` are all vertices [V, 3], the latter in the photo's pose at `scale`."""
        heights, nearest = bind[rings, 1].mean(1), []
        for side in bones.SIDES:
            own = np.flatnonzero(template.within(side.leg_part, side.foot_part))
            nearest.append(own[np.argsort(abs(bind[own, 1] - heights[:, None]), 1)[:, : 2 * _LEG_SAMPLES : 2]])
        legs, soles, posed = np.hstack(nearest), np.flatnonzero(template.within(*bones.FEET)), posed / scale
        sweep = float(np.clip(posed[rings, 1].max() - posed[soles, 1].max(), 0, _MOST_SWEEP))
        hanging = heights > bind[legs, 1].min() - 0.05
        rings, legs = rings[hanging], legs[hanging]
        return cls(rings, legs, soles, ring_girths(posed[rings]), _excess(posed[rings], posed[legs])[0].clip(0), sweep)

    def apply(self, points: Array, scale: float) -> None:
        """Push the skirt's posed `points` [V, 3] out over the legs, and draw them in where the legs stretch it."""
        if len(self.rings) < 3:
            return
        rings = points[self.rings] / scale
        excess, outward = _excess(rings, points[self.legs] / scale)
        excess -= self.allowance
        tautness = ramp(ring_girths(rings) / self.girths, *_TAUT)[:, None]
        moves = np.maximum(excess, _TIGHTEST * tautness * excess)[..., None] * outward
        for _ in range(4):
            moves[1:-1] = (moves[:-2] + moves[1:-1] + moves[2:]) / 3
            moves = (np.roll(moves, 1, 1) + moves + np.roll(moves, -1, 1)) / 3
        rings = scale * (rings + moves)
        # A hem gathers on the floor, which is about where the feet are.
        rings[..., 1] = np.minimum(rings[..., 1], points[self.soles, 1].max() + scale * self.sweep)
        points[self.rings] = rings


def _excess(rings: Array, legs: Array) -> tuple[Array, Array]:
    """How far legs [R, N, 3] reach past each vertex of `rings` [R, C, 3], in the direction that is outward there."""
    radial = unit(rings - rings.mean(1, keepdims=True))
    along = unit(np.roll(rings, 2, 1) - np.roll(rings, -2, 1))
    outward = unit(radial - 0.8 * dot(radial, along)[..., None] * along)
    reach = (outward @ legs.transpose(0, 2, 1)).max(2)
    return reach - dot(rings, outward) + _CLEARANCE, outward
