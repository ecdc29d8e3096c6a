"""From the shape that one outline gives to one that holds in any pose. Lengths are in the template's units."""

import numpy as np
from scipy.spatial import KDTree

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.meshes import smoothed
from ..common.rotations import dot
from ..parsing.labels import SKIN, Label, select
from . import bones
from .bones import ARMS, HANDS, LEGS, Part
from .fitting import Fit, stubby_legs
from .hems import top_hem
from .template import Template, bone_axes
from .trousers import hung

_MOST_DENT = 0.015  # in a limb; where the outline goes further in, something hides it
_LOPSIDED = 0.035  # by which cloth may stand further off one thigh than off the other
_SLEEVE_EASE = (0.014, 0.04)  # the least and the most that a sleeve stands off the arm all round
_CUFF_EASE, _OVERHANG = 0.015, 0.04  # more, at the wrist; and its length past that
_CUFF, _CUFF_LENGTH = 0.024, (0.14, 0.06)  # its ease; and the distances from the wrist between which a sleeve turns in
_JACKET = -0.01  # a top that ends below this height has open sleeves
_LOOSEST, _SLEEVE_SHARE = 0.06, 0.65  # how far a top stands off the flanks, and the share of that on a sleeve
_SHOWN_EASE = 0.8  # the share of a sleeve's ease that is left once the fit has drawn the arm to the outline
_BAGGY = (0.022, 0.032, 0.028)  # between these shown eases, a top comes to stand off the flanks by that much more
_BUST, _WAIST = -0.72, -0.2  # their heights
_HUNG, _HEM_REACH = 0.85, 0.25  # the share of a thigh's pull that a top resists, and how far below it that fades
_CHEST_PANEL = (0.42, 0.2)  # distances from the middle, between which a top ceases to follow the arm
_UNTUCKED, _HANGS_FROM = -0.12, -0.92  # heights: the highest hem of a top that hangs free, and where it hangs from
_BELOW_COLLARBONE = (-1.1, -0.9)
_TUBE_END, _INTO_SHOE = 0.8, (1.7, 1.8)  # a stubby leg's girth against its top; and heights at which it turns in
_TUFTS = 0.011  # their height, before smoothing


def eased(template: Template, fit: Fit, swelling: Array, freedom: Array, labels: Array) -> Array:
    """Bind-pose vertices [V, 3], from the outline's `swelling` [V, 3] of the fitted ones.

    `freedom` [V] says how far that is believed, and `labels` [V] are the photo's.
    """
    is_top, is_skin = select(labels, (Label.UPPER_CLOTHES, Label.DRESS)), select(labels, SKIN)
    swelling = _without_lumps(template, _like_its_twin(template, _without_dents(template, swelling), freedom), is_skin)
    is_sleeve, is_unseen = _sleeves(template, fit, is_top)
    swelling = swelling * _clothed(template, is_skin & ~is_sleeve)
    swelling = _with_sleeves(template, swelling, is_sleeve, is_unseen, _looseness(template, swelling, is_top))
    swelling = swelling if top_hem(template, labels) > _JACKET else _with_cuffs(template, swelling)
    crumpled = stubby_legs(template, fit.joints)
    peaked = template.within(Part.TRUNK) * ramp(abs(template.vertices[0, :, 1] - _BUST), 0.25, 0.1)
    eased = fit.vertices + swelling
    if crumpled.any():
        eased = lerp(eased, _as_tubes(template, fit, eased), crumpled[:, None])
    eased = smoothed(template.edges, eased, 0.3 * crumpled + 0.3 * peaked, 30)
    eased = hung(template, fit.vertices, eased, labels == Label.TROUSERS)
    return _without_muscles(template, _tousled(template, eased, dot(swelling, template.normals)))


def eased_weights(template: Template, fit: Fit, hem: float) -> Array:
    """Skin weights [V, B], for a top that ends at the height `hem`."""
    # A leg that is as thick as it is long bends as a whole, or it would fold over itself.
    weights = smoothed(template.edges, template.weights, 0.8 * stubby_legs(template, fit.joints), 120)
    # A top hangs over both halves of the seat, and follows neither thigh.
    x, y, z = template.vertices[0].T
    hung = template.within(Part.TRUNK, *LEGS) * ramp(y, hem + _HEM_REACH, hem) * ramp(z, -0.05, 0.08) * (hem > 0)
    thighs, weights = [side.thigh for side in bones.SIDES], weights.copy()
    weights[:, bones.HIPS] += _HUNG * hung * weights[:, thighs].sum(1)
    weights[:, thighs] *= 1 - _HUNG * hung[:, None]
    # Nor does its front stretch with the arms, as the muscle under it does.
    on_chest = ramp(abs(x), *_CHEST_PANEL) * ramp(y, *_BELOW_COLLARBONE) * (hem > _BUST)
    for side in bones.SIDES:
        weights[:, side.clavicle] += on_chest * weights[:, side.upper_arm]
        weights[:, side.upper_arm] *= 1 - on_chest
    return _straight_to_hem(weights, y, hem) if hem > _UNTUCKED else weights


def _straight_to_hem(weights: Array, heights: Array, hem: float) -> Array:
    """A top hangs in one line from the chest to its hem, where the spine in it bends at the waist."""
    on_chest = ((hem - heights) / (hem - _HANGS_FROM)).clip(0, 1)
    on_trunk = weights[:, bones.TRUNK_BONES].sum(1)
    weights[:, bones.TRUNK_BONES] = 0
    weights[:, bones.CHEST], weights[:, bones.HIPS] = on_trunk * on_chest, on_trunk * (1 - on_chest)
    return weights


def _as_tubes(template: Template, fit: Fit, swollen: Array) -> Array:
    """Vertices [V, 3] of legs without knees or calves, which run from the whole width of the hips into the shoes."""
    x, y, _ = template.vertices[0].T
    vertices = swollen.copy()
    for side in bones.SIDES:
        leg = template.within(side.leg_part, side.foot_part)
        hips = swollen[template.within(Part.TRUNK) & (side.sign * x > 0) & (y > -0.1)]
        low, high = np.quantile(hips, [0, 1], axis=0)
        down = (y[leg, None] / template.joints[0, side.foot, 1]).clip(0, 1)
        centres = lerp((low + high) / 2, fit.joints[side.foot], down)
        radii = lerp((high - low) / 2, _TUBE_END * (high - low)[0] / 2, down)
        axis = lerp(template.joints[0, side.thigh], template.joints[0, side.foot], down)
        tube = centres + radii * unit((template.vertices[0, leg] - axis) * (1, 0, 1))
        tube[:, 1] = fit.vertices[leg, 1]
        vertices[leg] = lerp(tube, fit.vertices[leg], ramp(y[leg, None], *_INTO_SHOE))
    return vertices


def _tousled(template: Template, vertices: Array, heights: Array) -> Array:
    """Short hair lies in tufts, as far as it stands off the skull by `heights` [V]."""
    on_scalp = template.within(Part.HEAD) * ramp(template.scalp, 0.01, 0.05)
    tufts = smoothed(template.edges, np.random.default_rng(0).normal(size=(len(vertices), 1)), 0.5 * on_scalp, 2)
    return np.asarray(vertices + _TUFTS * (on_scalp * ramp(heights, -0.01, 0.03))[:, None] * tufts * template.normals)


def _without_muscles(template: Template, vertices: Array) -> Array:
    """The template's arms are an athlete's. They keep their mean girth."""
    outward, side = abs(template.vertices[0, :, 0]), bones.SIDES[0]
    shoulder, wrist = template.joints[0, [side.upper_arm, side.hand], 0]
    share = template.within(*ARMS) * ramp(outward, shoulder + 0.1, shoulder + 0.22)
    share *= ramp(outward, wrist - 0.08, wrist - 0.2)
    slimmed = smoothed(template.edges, vertices, 0.6 * share, 16)
    loss = np.average(dot(vertices - slimmed, template.normals), weights=share) / np.average(share, weights=share)
    return np.asarray(slimmed + (loss * share)[:, None] * template.normals)


def _clothed(template: Template, is_skin: Array) -> Array:
    """[V, 1]: 0 on hands and bare arms, whose shape the template knows better than an outline does."""
    arms, hands = template.within(*ARMS), template.within(*HANDS)
    bare = smoothed(template.edges, 1.0 * (is_skin & arms | hands)[:, None], arms, 4)
    return np.where(hands[:, None], 0, ramp(bare, 0.9, 0.5))


def _without_dents(template: Template, swelling: Array) -> Array:
    sunken = np.maximum(-dot(swelling, template.normals) - _MOST_DENT, 0) * template.within(*ARMS, *LEGS)
    return np.asarray(swelling + sunken[:, None] * template.normals)


def _like_its_twin(template: Template, swelling: Array, freedom: Array) -> Array:
    """Both sleeves are alike. A bulge that only one thigh has is something that hangs beside it."""
    mirror = np.array([-1, 1, 1])
    twins = KDTree(template.vertices[0]).query(template.vertices[0] * mirror)[1]
    share = template.within(*ARMS) * freedom[twins] ** 2 / (freedom**2 + freedom[twins] ** 2 + 1e-9)
    swelling = lerp(swelling, swelling[twins] * mirror, share[:, None])
    heights, y = dot(swelling, template.normals), template.vertices[0, :, 1]
    on_thigh = template.within(Part.TRUNK, *LEGS) * ramp(y, 0, 0.2) * ramp(y, 1.2, 0.9)
    bulge = on_thigh * np.maximum(heights - heights[twins].clip(0) - _LOPSIDED, 0)
    return np.asarray(swelling - bulge[:, None] * template.normals)


def _without_lumps(template: Template, swelling: Array, is_skin: Array) -> Array:
    """Trousers keep most of theirs, which are folds."""
    throat = ramp(template.weights[:, bones.NECK], 0.02, 0.2) * template.within(Part.HEAD, Part.NECK)
    hair = ramp(template.scalp, 0.03, 0.1)
    share = (
        0.7 * template.within(Part.TRUNK, *ARMS)
        + np.where(is_skin, 0.9, 0.15) * template.within(*LEGS)
        + throat
        + 0.4 * hair
    )
    return smoothed(_edges_but_wrists(template), swelling, share, 14)


def _edges_but_wrists(template: Template) -> Array:
    """So that a cuff keeps its step."""
    return np.asarray(template.edges[template.within(*HANDS)[template.edges].sum(1) != 1])


def _sleeves(template: Template, fit: Fit, is_top: Array) -> tuple[Array, Array]:
    """[V] bool each: the sleeves, and the forearms that their hands hide, which are dressed as an elbow is."""
    arms = template.within(*ARMS)
    elbows = [arms & (length(fit.vertices - fit.joints[side.forearm]) < 0.13) for side in bones.SIDES]
    is_long = max(is_top[elbow].sum() / (elbow.sum() + 1) for elbow in elbows) > 0.6
    hidden = [
        bone for side in bones.SIDES if fit.foreshortening[side.forearm] > 0.7 for bone in (side.forearm, side.hand)
    ]
    is_unseen = arms & (template.weights[:, hidden].sum(1) > 0.5)
    # Below a bare elbow, cloth is what the forearm lies on or is pocketed in.
    forearms = template.weights[:, [bone for side in bones.SIDES for bone in (side.forearm, side.hand)]].sum(1) > 0.5
    return np.where(is_unseen, is_long, is_top & arms & (is_long | ~forearms)), is_unseen


def _looseness(template: Template, swelling: Array, is_top: Array) -> float:
    """How far a top stands off the flanks."""
    y = template.vertices[0, :, 1]
    flanks = template.within(Part.TRUNK) & (abs(template.normals[:, 0]) > 0.7) & (y > _BUST) & (y < _WAIST)
    return float(np.clip(np.median((dot(swelling, template.normals) * is_top)[flanks]), 0, _LOOSEST))


def _flanks(template: Template) -> Array:
    """[V] in 0–1: the trunk's sides, from the armpits to the hips."""
    y = template.vertices[0, :, 1]
    sideways = 0.35 + 0.65 * template.normals[:, 0] ** 2
    return np.asarray(
        template.within(Part.TRUNK) * sideways * ramp(y, _BUST - 0.2, _BUST) * ramp(y, 0.02, _WAIST + 0.05)
    )


def _with_cuffs(template: Template, swelling: Array) -> Array:
    """A wide sleeve is gathered at the wrist."""
    side, places = bones.SIDES[0], template.vertices[0]
    on_left = np.column_stack([abs(places[:, 0]), places[:, 1:]])
    to_wrist = (template.joints[0, side.hand] - on_left) @ bone_axes(template.joints[0])[side.forearm]
    excess = np.maximum(dot(swelling, template.normals) - _CUFF, 0) * template.within(*ARMS)
    return np.asarray(swelling - (excess * ramp(to_wrist, *_CUFF_LENGTH))[:, None] * template.normals)


def _with_sleeves(template: Template, swelling: Array, is_sleeve: Array, is_unseen: Array, looseness: float) -> Array:
    """A sleeve is loose all round, though the outline shows only its outside. A loose top has wide ones."""
    arms = template.within(*ARMS)
    sleeves = smoothed(_edges_but_wrists(template), 1.0 * is_sleeve[:, None], arms, 8)[:, 0] * arms
    if not (sleeves > 0.8).any():
        return swelling
    heights = dot(swelling, template.normals)
    shown = np.quantile(heights[sleeves > 0.8], 0.7)
    ease = np.clip(max(shown / _SHOWN_EASE, _SLEEVE_SHARE * looseness), *_SLEEVE_EASE)
    # It does not taper as the forearm does.
    side, outward = bones.SIDES[0], abs(template.vertices[0, :, 0])
    down_forearm = ramp(outward, *template.joints[0, [side.forearm, side.hand], 0])
    ease = ease + np.maximum(_CUFF_EASE * is_unseen, 0.25 * looseness) * down_forearm
    past_shoulder = ramp(outward, 0.42, 0.62)
    lift = np.maximum(ease - heights, 0) * ramp(sleeves, 0.5, 0.9) * past_shoulder
    # Baggy sleeves hide the flanks of a top that is as baggy.
    lift += _BAGGY[2] * ramp(shown, *_BAGGY[:2]) * _flanks(template)
    # Its end hangs over the wrist, so that it looks open.
    down_arm = bone_axes(template.joints[0])[
        np.where(template.vertices[0, :, 0] > 0, *(each.forearm for each in bones.SIDES))
    ]
    overhang = _OVERHANG * down_forearm**4 * ramp(sleeves, 0.5, 0.9)
    return np.asarray(swelling + lift[:, None] * template.normals + overhang[:, None] * down_arm)
