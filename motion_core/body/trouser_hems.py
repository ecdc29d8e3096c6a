"""A trouser leg ends as an open tube, in which the leg's surface folds back up to the ankle or the bare leg.

Lengths are in the template's units.
"""

import numpy as np
from scipy.interpolate import make_interp_spline

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.meshes import beside
from .bones import FEET, LEGS, SIDES, Side
from .fitting import Fit
from .template import Template
from .trousers import TrouserHem

_STRAIGHT = 0.45  # above the hem, from which it runs straight
_OVAL = np.array([1, 0, 1.1])  # its section
_LEAST_EASE = 0.012  # from the leg in it
_LIP = 0.012  # between its last two rings, so that only the very edge is shaded as turning under
_BARE = 0.25  # below the hem, over which the leg has its fitted shape
_TURNING_IN = (-0.02, 0.1)  # above a gathered hem
_INSTEP = 1.83  # the height of a shoe's
UNDERSIDE = 0.04  # the height that a hem's underside gets in the chart
_SLICE = 0.04  # half the height within which a leg's section is measured


def with_hems(template: Template, fit: Fit, vertices: Array, hem: TrouserHem | None) -> Array:
    """Bind-pose `vertices` [V, 3], the template's first."""
    if hem:
        vertices = vertices.copy()
        for side in SIDES:
            _shape_leg(template, fit, vertices[: len(fit.vertices)], hem, side)
    return vertices


def _shape_leg(template: Template, fit: Fit, vertices: Array, hem: TrouserHem, side: Side) -> None:
    heights, is_leg = template.vertices[0, :, 1], template.within(side.leg_part, side.foot_part)
    is_cloth = is_leg & (heights <= hem.cut)
    top = max(hem.cut - _STRAIGHT, hem.cut / 2)
    own = np.flatnonzero(is_cloth & (heights > top))
    down = (heights[own] - top) / (hem.cut - top)

    # Its axis runs through the middle of the cloth above, and of the leg at the hem.
    above, ankle = (is_leg & (abs(heights - level) < _SLICE) for level in (top, hem.cut))
    axis = lerp(_middle(vertices[above]), _middle(fit.vertices[ankle]), down[:, None])
    offsets = (vertices[own] - axis) * (1, 0, 1)
    outward, radii = unit(offsets), length(offsets)
    at_hem = max(hem.radius, np.ptp(fit.vertices[ankle, 0]) / 2 + _LEAST_EASE)
    tube = lerp(np.ptp(vertices[above, 0]) / 2, at_hem, down) * length(outward * _OVAL)
    if hem.is_gathered:
        share = ramp(down, 0, 1) * ramp(hem.cut - heights[own], *_TURNING_IN)
        vertices[own] += (share * (tube - radii).clip(0))[:, None] * outward
        return
    widening = lerp(ramp(down, 0, 0.5) * (tube - radii).clip(0), tube - radii, ramp(down, 0.5, 0.9))
    vertices[own] += widening[:, None] * outward

    # The last ring of cloth is laid on the hem, and the next one just above it.
    rim, inside = rings_at_hem(template, hem)
    lip = is_cloth & ~rim & beside(template.edges, rim)
    chain = [side.thigh, side.shin, side.foot]
    in_bind = make_interp_spline(template.joints[0, chain, 1], fit.joints[chain, 1], 1)
    cut, end = in_bind([hem.cut, hem.height])
    end = lerp(end, min(end, in_bind(_INSTEP)), ramp(outward[:, 2], 0.2, -0.8))  # it clears the shoe in front
    drawn_out = np.minimum(vertices[own, 1] + down * (end - cut), end - 2 * _LIP)
    vertices[own, 1] = np.select([rim[own], lip[own]], [end, end - _LIP], drawn_out)

    bare = is_leg & ~is_cloth
    vertices[bare] = lerp(vertices[bare], fit.vertices[bare], ramp(heights[bare, None], hem.cut + _BARE, hem.cut))
    vertices[is_leg & inside, 1] = cut - _LIP
    if hem.cut == hem.height:  # an uneven ring would shade the leg in streaks
        vertices[bare & ~inside & beside(template.edges, inside), 1] = cut + 2 * _LIP


def off_the_shins(template: Template, weights: Array, hem: TrouserHem | None) -> Array:
    """Skin `weights` [V, B] in which shorts follow the thighs alone, or a bent knee would crumple their hem."""
    if not hem or not hem.is_above_knee:
        return weights
    cloth = np.flatnonzero(template.within(*LEGS) & ~below_hem(template, hem) | rings_at_hem(template, hem)[1])
    weights = weights.copy()
    for side in SIDES:
        weights[cloth, side.thigh] += weights[cloth, side.shin]
        weights[cloth, side.shin] = 0
    return weights


def rings_at_hem(template: Template, hem: TrouserHem | None) -> tuple[Array, Array]:
    """[V] bool each: the last ring of cloth on both legs, and the first one inside it."""
    is_leg, is_below = template.within(*LEGS, *FEET), below_hem(template, hem)
    rim = is_leg & ~is_below & beside(template.edges, is_below)
    return rim, is_below & beside(template.edges, rim)


def below_hem(template: Template, hem: TrouserHem | None) -> Array:
    """[V] bool: past an open hem."""
    cut = hem.cut if hem and not hem.is_gathered else np.inf
    return np.asarray(template.within(*LEGS, *FEET) & (template.vertices[0, :, 1] > cut))


def unfolded(template: Template, vertices: Array, hem: TrouserHem | None) -> Array:
    """Bind-pose `vertices` [V, 3] in which each leg comes out of its hem, so that the underside has rows of its own."""
    vertices = vertices[: len(template.parts)].copy()
    rim, inside = rings_at_hem(template, hem)
    if rim.any():
        vertices[below_hem(template, hem), 1] += vertices[rim, 1].mean() - vertices[inside, 1].mean() + UNDERSIDE
    return vertices


def levelled_surface(template: Template, hem: TrouserHem | None) -> Array:
    """The template's vertices [V, 3], with those rings as level as they are on the body."""
    surface: Array = template.vertices[0].copy()
    if hem:
        for ring, height in zip(rings_at_hem(template, hem), (hem.cut, hem.cut + UNDERSIDE), strict=True):
            surface[ring, 1] = height
    return surface


def _middle(points: Array) -> Array:
    return np.asarray((points.min(0) + points.max(0)) / 2)
