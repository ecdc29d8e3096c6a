"""A long sleeve ends in an even ring. The mesh's own vertices lie unevenly there, which would look frayed."""

import numpy as np

from ..common.arrays import Array, length, ramp, unit
from ..common.meshes import beside
from ..common.rotations import dot, frame
from .bones import SIDES, Side
from .fitting import Fit
from .template import Template

# In the template's units.
_STANDING_OFF = 0.004  # from the fitted arm, from which its end is a sleeve
_LIP, _BAND = 0.014, 0.12  # between its last two rings; and the length over which it takes on their shape
_LEAST_EASE = 0.01  # from the wrist
_INSIDE, _NARROWER = 0.05, 0.85  # how far the wrist goes on inside, and its share of its width there
_ON_HAND = 0.15  # the skin weight of those rings for the hand


def with_wristbands(template: Template, fit: Fit, vertices: Array, weights: Array) -> tuple[Array, Array]:
    """Bind-pose `vertices` [V, 3] and their skin `weights` [V, B], the template's first."""
    vertices, weights, own = vertices.copy(), weights.copy(), slice(len(fit.vertices))
    for side in SIDES:
        _even_out(template, fit, vertices[own], weights[own], side)
    return vertices, weights


def _even_out(template: Template, fit: Fit, vertices: Array, weights: Array, side: Side) -> None:
    arm = template.within(side.arm_part)
    rim = arm & beside(template.edges, template.within(side.hand_part))
    lip = arm & ~rim & beside(template.edges, rim)
    if dot(vertices - fit.vertices, template.normals)[rim | lip].mean() < _STANDING_OFF:
        return
    axes = frame(np.eye(3)[0], unit(fit.joints[side.hand] - fit.joints[side.forearm]))
    local = (vertices - fit.joints[side.hand]) @ axes
    angles, radii = np.arctan2(local[:, 0], local[:, 2]), length(local[:, ::2])
    waves = np.column_stack([wave(turns * angles) for turns in range(3) for wave in (np.cos, np.sin)])
    end = np.quantile(local[rim, 1], 0.7)
    wrist = ~arm & beside(template.edges, rim)
    sleeve, bare = (waves @ np.linalg.lstsq(waves[each], radii[each])[0] for each in (lip, wrist))
    oval = np.maximum(sleeve, bare + _LEAST_EASE)

    share = np.maximum(arm * ramp(end - local[:, 1], _BAND, _BAND / 3), rim | lip)
    local[:, ::2] *= 1 + (share * (oval / radii - 1))[:, None]
    local[:, 1] = np.select([rim, lip], [end, end - _LIP], np.minimum(local[:, 1], end - 2 * _LIP))
    vertices[arm] = fit.joints[side.hand] + local[arm] @ axes.T

    # The wrist goes on inside it, or the hand would look cut off.
    inside = local[wrist] * (_NARROWER, 0, _NARROWER) + (0, end - _INSIDE, 0)
    vertices[wrist] = fit.joints[side.hand] + inside @ axes.T

    rim |= wrist
    excess = arm * (weights[:, side.hand] - _ON_HAND).clip(0)
    excess[rim | lip] = weights[rim | lip, side.hand] - _ON_HAND
    weights[:, side.hand] -= excess
    weights[:, side.forearm] += excess
