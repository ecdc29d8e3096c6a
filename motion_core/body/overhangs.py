"""The hem of a loose top or sleeve stands off what is under it. Lengths are in the template's units.

The surface above the hem is drawn a second time, further out and cut at the hem, while the body under it sinks in.
"""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ..common.arrays import Array, ramp
from ..common.imaging import wrapped_blur
from ..common.rotations import dot
from ..parsing import labels as lb
from ..parsing.labels import Label
from .bones import ARMS, CHEST, LEGS, Part
from .skinning import Posture
from .swatch import TOPS
from .sway import Sway
from .views import View

_WAIST, _THIGH = -0.45, 0.5  # heights between which a top can end
_SHOULDER = 0.45  # from the middle, beyond which a sleeve can
_LENGTH, _RECOVERY = 0.2, 0.3  # above the hem, of the overhang; and below it, over which the body fills out again
_LOOSE = (0.008, 0.032)  # from the fitted body, between which a garment comes to overhang
_LIFT, _LEAST_LIFT = 0.005, 3e-4  # of the cloth at its hem; and below which it is not drawn again
_PAST_HEM = 0.08  # the copied faces reach this far, for the stencil to cut
_SINK, _SINKING = 0.017, (0.14, 0.02)  # of the body; and the heights above the hem between which that grows
_LIMB_SINK = 0.4  # the share of that on a bare limb, whose girth is known
_SITTING = (0.9, 0.55)  # how far a thigh points down, between which it presses a top's hem in
_GATHERED = -0.04  # a loose top that ends above this height has a band that holds it in
_BLOUSING, _BAND = 0.03, (0.12, 0.035)  # how far; and the heights above the hem between which it turns in
_CHEST, _FREEDOM = -0.7, 0.27  # the height from which a top swings, and the share of a sway that it follows
_PULLED, _RISES = 0.14, (-0.3, 0.7)  # its slope under an arm; and how far that points up as it comes to have it
_EVEN = 0.025  # along which a hem is smoothed


def outer_cloth(materials: Array, torso: float) -> Array:
    """[h, w]: what can hang over something else on a part's chart, without teeth. `torso` is in texels."""
    return ramp(wrapped_blur(lb.select(materials, TOPS), _EVEN * torso, 1), 0.55, 0.85)


@dataclass(frozen=True)
class Overhangs:
    copied: Array  # [N]: the body's faces that are drawn again
    faces: Array  # int32 [N, 3]: their copies, whose vertices are numbered after the body's
    sources: Array  # [M]: the vertex that each of those copies
    lifts: Array  # float32 [M, 1]
    on_lap: Array  # bool [M, 1]
    sinks: Array  # float32 [V, 1]
    swinging: Array  # [K]: the vertices of a loose top
    swings: Array  # [2, K]: how far they and their copies move for a slope of 1
    top_hem: float | None  # the height on the template at which a top ends, if it overhangs

    @classmethod
    def of(cls, view: View, faces: Array, labels: Array) -> Overhangs:
        """For the drawn `faces` [F, 3] and their vertices' `labels` [V]."""
        template, count = view.mannequin.template, len(view.mannequin.vertices)
        places, labels = template.vertices[0], labels[:count]
        lifts, sinks, above = np.zeros((3, len(view.vertices), 1), np.float32)
        is_outer = lb.select(labels, TOPS)
        for region in _regions(view):
            own = np.flatnonzero(region)
            lift, sink, above[own, 0] = _lift_and_sink(view, labels, is_outer, region)
            lifts[own, 0] += lift
            sinks[own, 0] += sink
        is_cloth = np.pad(is_outer, (0, len(lifts) - count))
        copied = np.flatnonzero((lifts[faces, 0] > _LEAST_LIFT).any(1) & is_cloth[faces].any(1))
        sources, corners = np.unique(faces[copied], return_inverse=True)
        at_hips = template.within(Part.TRUNK, *LEGS) & (places[:, 1] <= _THIGH)
        on_top = lifts[:count, 0] * is_outer * at_hips
        top_hem = float(np.average(places[:, 1], weights=on_top**4)) if on_top.any() else None
        copies = (len(lifts) + corners.reshape(-1, 3)).astype(np.int32)
        swings = _swings(places[:, 1], above[:count, 0], top_hem) * at_hips * on_top.max() / _LIFT
        swinging = np.flatnonzero(swings[1])
        on_lap = at_hips[sources, None]
        return cls(copied, copies, sources, lifts[sources], on_lap, sinks, swinging, swings[:, swinging], top_hem)

    def for_faces(self, values: Array) -> Array:
        """Values [F, ...] of the body's faces -> [F + N, ...]."""
        return np.concatenate([values, values[self.copied]])

    def for_vertices(self, values: Array) -> Array:
        """Values [V, ...] of the body's vertices -> [V + M, ...]."""
        return np.concatenate([values, values[self.sources]])

    def placed(self, points: Array, normals: Array, posture: Posture, shares: Array, sway: Sway) -> Array:
        """The posed `points` [V, 3] -> [V + M, 3], by `shares` [V] of the way."""
        # Raised thighs press a top's hem against the body.
        pressed = np.float32(ramp(posture.thigh_drops().min(), *_SITTING))
        steps = np.float32(posture.scale) * shares[:, None] * normals
        # The side that trails the hips stands off them.
        outward, swung = normals[self.swinging], np.zeros((2, len(points), 1), np.float32)
        slopes = dot(sway.of_cloth(outward), outward).clip(0)
        # So does the side that a raised arm pulls up.
        sideways = outward @ posture.rotations[CHEST, :, 0]
        slopes += _PULLED * abs(sideways) * ramp(posture.arm_rises(), *_RISES)[(sideways < 0).astype(int)]
        swung[:, self.swinging, 0] = (1 - pressed) * self.swings * slopes
        lifts = (1 - pressed * self.on_lap) * self.lifts + swung[1, self.sources]
        copies = points[self.sources] + lifts * steps[self.sources]
        return np.concatenate([points + (swung[0] - self.sinks) * steps, copies])


def _swings(heights: Array, above: Array, hem: float | None) -> Array:
    """[2, V]. A top swings from the chest. At its hem only the copy does, as the body goes on into the trousers.

    `above` [V] is the distance from the hem, which is not level.
    """
    if hem is None:
        return np.zeros((2, len(heights)))
    reach = _FREEDOM * (heights - _CHEST).clip(0) * (above > -2 * _PAST_HEM)
    is_joined = np.maximum(ramp(above, 0.2 * _LENGTH, 0.7 * _LENGTH), heights <= _WAIST)
    return np.stack([reach * is_joined, reach])


def _regions(view: View) -> list[Array]:
    """[V] bool each, on the template: where there is at most one hem."""
    template = view.mannequin.template
    x, y, _ = template.vertices[0].T
    regions = [template.within(arm) & (abs(x) > _SHOULDER) for arm in ARMS]
    return regions if view.skirt else [*regions, template.within(Part.TRUNK, *LEGS) & (y > _WAIST) & (y <= _THIGH)]


def _lift_and_sink(view: View, labels: Array, is_outer: Array, region: Array) -> Array:
    """[3, N] for the vertices in `region` [V]: how far the cloth stands out, the body goes in, and the hem is below."""
    body = view.mannequin
    places = body.template.vertices[0]
    hem = _hem(body.template.edges, places, labels, is_outer, region)
    if not len(hem) or body.figure.ink:
        return np.zeros((3, region.sum()))
    distances, nearest = KDTree(places[hem]).query(places[region])
    is_above = is_outer[region] | (places[region, 1] < places[hem[nearest], 1])
    above = np.where(is_above, distances, -distances)
    ease = dot(view.vertices[hem] - body.fit.vertices[hem], body.template.normals[hem])
    is_clothed = (labels[region & ~is_outer] == Label.TROUSERS).any()
    lift = _LIFT * ramp(above, _LENGTH, 0) * (above > -_PAST_HEM)
    sink = _SINK * (1 if is_clothed else _LIMB_SINK) * ramp(above, *_SINKING) * ramp(above, -_RECOVERY, 0)
    looseness = ramp(np.median(ease), *_LOOSE)
    if body.template.within(Part.TRUNK)[hem].all() and np.median(places[hem, 1]) < _GATHERED:
        return np.stack([0 * lift, looseness * _BLOUSING * ramp(above, *_BAND) * ramp(above, -_RECOVERY, 0), above])
    return np.stack([looseness * lift, looseness * sink, above])


def _hem(edges: Array, places: Array, labels: Array, is_outer: Array, region: Array) -> Array:
    """[N]: the vertices of a garment that have something else below them. A top is tucked into a belt."""
    edges = edges[region[edges].all(1)]
    upper, lower = np.take_along_axis(edges, places[edges, 1].argsort(1), 1).T
    hem = np.unique(upper[is_outer[upper] & ~is_outer[lower] & (labels[lower] != Label.BELT)])
    return hem if len(hem) > (labels[region] == Label.BELT).sum() / 4 else hem[:0]
