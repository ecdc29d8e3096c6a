"""Growing the fitted mannequin into the person's clothes, hair and face. All in the figure's pixels."""

import cv2
import numpy as np
from scipy import sparse

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import at, between_ends, blur
from ..common.meshes import adjacency, averaging, diffuse, smoothed, vertex_normals
from ..common.rotations import apply
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..rendering.raster import rasterise
from . import bones
from .armpits import with_roomy_armpits
from .bones import ARMS, FEET, HANDS, LEGS, Part
from .easing import eased
from .figure import TORSO, Figure
from .fitting import Fit
from .garments import Garments
from .heads import shaped_head
from .hems import top_hem
from .outline import Outline
from .shoes import ANKLE_HEIGHT, on_shoe
from .skinning import Skin
from .template import Template, bone_axes
from .trouser_hems import with_hems
from .trousers import TrouserHem
from .waists import with_waist

# In torso lengths.
_MOST_SWELL, _MOST_SHRINK = 0.17, 0.045
_CUFF = 0.02  # a long sleeve's distance from the wrist
_POSE_REACH = 0.1  # of the shape that holds in the photo's pose only
_BRIDGE, _HEM = 0.8, 0.02  # the longest hollow that a top hangs across, and its distance from the body
_UNTUCKED, _TUCKED_IN = (-0.15, -0.05), 0.2  # heights of its hem; and the share of that which a tucked top does
_COAT_FLARE = np.array([0.05, 0.17])  # by which it stands off the chest and the hips
_SNAP_REACH = 0.035  # of the last step, which moves the rim onto the outline's small bends

_SHARPEST = 0.16  # a vertex's height over its neighbours, against its distance from them
_ALONG_LIMB = 0.3  # a bulge spreads this much less along a limb than round it, as cloth gathers in rings
_QUIFF = 1.3  # of the hair's height at the crown
_IN_SKIRT = 0.8  # of the outline beside a covered leg, that is the skirt's
_ROUNDS = 3


def swell(
    template: Template, fit: Fit, figure: Figure, garments: Garments, outline: Outline, hem: TrouserHem | None
) -> tuple[Array, Array]:
    """Two shapes [V, 3] in the photo's pose: one that holds in any pose, and one that meets the whole outline.

    They differ where the outline says more of this pose than of the body: at fingers, bunched sleeves and bare limbs.
    """
    skin = Skin.of(template.weights, fit.joints)
    vertices = skin.pose(fit.vertices, fit.posture).astype(np.float64)
    vertices = shaped_head(template, fit, figure, garments, vertices)
    freedom = _freedom(template, fit, figure, garments, vertices)
    vertices = _inflated(template, fit, figure, garments, outline, vertices, freedom)
    vertices = _without_spikes(template, vertices)
    if not garments.is_coat:  # which has its own flare
        vertices = with_roomy_armpits(template, fit, figure, vertices, garments.labels)
    vertices = _hanging(template, figure, garments, vertices)
    is_rigid = template.within(*HANDS) | (_shoes(template) > 0.5)
    snapped = _snapped(template, outline, vertices, _SNAP_REACH * np.minimum(0.3 + 1.5 * freedom, 1), is_rigid)
    snapped = _without_spikes(template, snapped)
    reach = np.where(template.within(Part.HEAD, Part.NECK, Part.TRUNK), _SNAP_REACH, _POSE_REACH)
    bind = skin.unpose(snapped, fit.posture)
    hemmed = skin.pose(with_hems(template, fit, bind, hem), fit.posture)
    exact = _snapped(template, outline, hemmed, reach, np.zeros_like(is_rigid))
    swelling = bind - fit.vertices
    lasting = eased(template, fit, swelling, freedom, at(garments.labels, vertices))
    if garments.skirt.any() and not garments.is_coat:
        lasting = with_waist(template, figure, fit.vertices, lasting, vertices)
    return skin.pose(lasting, fit.posture), exact


def _freedom(template: Template, fit: Fit, figure: Figure, garments: Garments, vertices: Array) -> Array:
    """[V] in 0–1: how far the outline is believed. A limb's is not if it is bare, hidden or points at the camera."""
    belief = ramp(fit.foreshortening, 0.85, 0.5)
    for side in bones.SIDES:
        belief[[side.upper_arm, side.forearm]] *= 0.65 * figure.shows_arm(side.joints)
    bare = smoothed(
        template.edges,
        1.0 * lb.select(at(garments.labels, vertices), lb.SKIN)[:, None],
        template.within(*ARMS, *LEGS),
        6,
    )
    limbs = template.weights @ belief * (1 - ramp(bare[:, 0], 0.2, 0.6) * template.within(*ARMS, *LEGS))
    in_skirt = between_ends(garments.skirt) & (figure.below_hips > 0)
    limbs *= 1 - _IN_SKIRT * at(blur(in_skirt, 0.05 * TORSO), vertices) * template.within(*LEGS)
    others = np.where(template.within(Part.NECK), 0.06, 1)  # what is wider is a collar
    freedom = np.where(template.within(*ARMS, *LEGS, *FEET), np.maximum(limbs, 0.11), others)
    return np.asarray(freedom * (1 - _shoes(template)))


def _shoes(template: Template) -> Array:
    """[V] in 0–1. A shoe keeps its shape, but trousers may hang over its top."""
    return ramp(on_shoe(template.vertices[0])[1], ANKLE_HEIGHT + 0.03, ANKLE_HEIGHT - 0.05)


def _stiffness(template: Template, fit: Fit) -> sparse.csr_array:
    """Edge weights that do not depend on how finely a region is meshed."""
    first, second = template.edges.T
    steps = fit.vertices[first] - fit.vertices[second]
    along = (unit(steps) * unit(template.weights[first] @ bone_axes(fit.joints))).sum(1) ** 2
    along *= ~template.within(Part.HEAD, *FEET)[first]
    at_wrist = template.within(*HANDS)[template.edges].sum(1) == 1  # a cuff is wider than the hand that leaves it
    return adjacency(
        template.edges, np.clip(0.035 / (length(steps) + 1e-6), 0.6, 2) * _ALONG_LIMB**along * ~at_wrist + 1e-3
    )


def _inflated(
    template: Template,
    fit: Fit,
    figure: Figure,
    garments: Garments,
    outline: Outline,
    vertices: Array,
    freedom: Array,
) -> Array:
    """Move along the normals, so that what the outline says of a limb's width holds for its depth too."""
    neighbours, count = _stiffness(template, fit), len(vertices)
    directions = unit(smoothed(template.edges, vertex_normals(vertices, template.faces), np.ones(count), 12))
    head = template.within(Part.HEAD)
    # Hair may be at its thickest right at the forehead, but it thins out towards the ears and the nape.
    over_forehead = (fit.vertices[:, 2] < fit.joints[bones.HEAD, 2] - 0.1) & (template.scalp > 0)
    is_face = template.weights[:, bones.HEAD] ** 4 * ramp(template.scalp, 0.04, -0.04) ** 3 * ~over_forehead
    pinned = 0.004 + 3 * is_face + 3 * (template.within(*HANDS) | head & garments.creature_head.any())
    most, least = (
        _MOST_SWELL * TORSO * freedom,
        -_MOST_SHRINK * TORSO * np.where(template.within(*ARMS), 0.25, np.minimum(2.5 * freedom, 1)),
    )
    ease = _ease(template, fit, garments, vertices, directions)
    heights = np.zeros(count)
    at_wrist = template.weights[:, [side.hand for side in bones.SIDES]].sum(1) > 0.01
    cuffs = np.flatnonzero(at_wrist & template.within(*ARMS) & (freedom > 0.3))
    eased = np.flatnonzero(ease > 0)
    lasting = [
        (eased, ease[eased], 0.3 if garments.is_coat else 0.03),
        (cuffs, np.full(len(cuffs), _CUFF * TORSO), 0.04),
    ]
    for _ in range(_ROUNDS):
        swollen = vertices + heights[:, None] * directions
        matched, edge = outline.matches(swollen, directions, template.parts)
        gaps = ((edge.points - swollen[matched, :2]) * edge.normals).sum(1)
        near = length(edge.points - swollen[matched, :2]) + heights[matched] < 1.2 * most[matched] + 0.02 * TORSO
        excess = outline.excess(swollen)[0]
        outside = np.flatnonzero(excess > 0.5)
        beside, room = _gaps(template, figure, garments, swollen, directions)
        lasting.append((beside, heights[beside] + room, 0.4))  # a closed gap no longer shows, and must stay closed
        pulls = [
            *lasting,
            (matched[near], (heights[matched] + gaps)[near], 0.3),
            (outside, (heights - excess)[outside], 0.5),
        ]
        hold = pinned + sum(firmness * np.bincount(chosen, minlength=count) for chosen, _, firmness in pulls)
        total = sum(firmness * np.bincount(chosen, wanted, count) for chosen, wanted, firmness in pulls)
        heights = diffuse(neighbours, total / hold, hold).clip(least, most)
    # The outline has short hair's height at the crown only, but it stands as high at the front.
    crown = np.quantile(heights[head & (template.normals[:, 1] < -0.9)], 0.8) * (not garments.creature_head.any())
    upward = ramp(-template.normals[:, 1], 0.1, 0.5) * ramp(template.scalp, -0.005, 0.035) * over_forehead * head
    heights = np.maximum(heights, lerp(heights, _QUIFF * crown, upward))
    # Cloth stands off the flanks further than off the chest and back.
    flatter = np.where(template.within(Part.TRUNK), 0.6, 0.9)
    steps = heights[:, None] * directions
    steps[:, 2] *= flatter
    return np.asarray(vertices + steps)


def _ease(template: Template, fit: Fit, garments: Garments, vertices: Array, directions: Array) -> Array:
    """[V]: how far a top stands off the waist if it hangs straight from the chest to the hips."""
    x, y, _ = fit.vertices.T
    chest, hips = fit.joints[bones.CHEST, 1] + 0.15, fit.joints[bones.HIPS, 1] + 0.1
    trunk = template.within(Part.TRUNK)
    levels = np.linspace(chest, hips, 8)
    widths = [abs(x[trunk & (abs(y - level) < 0.06)]).max(initial=0) for level in levels]
    at_chest, at_hips = np.take(widths, [0, -1]) + _COAT_FLARE * garments.is_coat
    straight = np.linspace(at_chest, at_hips, len(levels))
    hollow = np.interp(y, levels, straight - widths + 0.02, 0, 0)
    sideways = abs(directions @ apply(fit.posture.rotations[bones.SPINE], np.eye(3)[0])) > 0.7
    return np.asarray(hollow * TORSO * (trunk & sideways & (at(garments.labels, vertices) == Label.UPPER_CLOTHES)))


def _without_spikes(template: Template, vertices: Array) -> Array:
    """Cloth has no sharp points; where the outline has one, it is a fault of the matte or something else's."""
    mean, clothed = averaging(template.edges), ~template.within(Part.HEAD, *HANDS) * (1 - _shoes(template))
    spacing = adjacency(template.edges, length(np.subtract(*vertices[template.edges.T]))).sum(1) / adjacency(
        template.edges
    ).sum(1)
    for _ in range(12):
        normals = vertex_normals(vertices, template.faces)
        height = ((vertices - mean @ vertices) * normals).sum(1)
        vertices = vertices - (0.7 * clothed * np.maximum(height - _SHARPEST * spacing, 0))[:, None] * normals
    return vertices


def _hanging(template: Template, figure: Figure, garments: Garments, vertices: Array) -> Array:
    """A top hangs clear of the small of the back and of the belly, and stands off the trousers at its hem."""
    trunk, facing = template.within(Part.TRUNK, *LEGS), vertex_normals(vertices, template.faces)[:, 2]
    faces, below = template.faces[np.isin(template.face_parts, (Part.TRUNK, *LEGS))], figure.below_hips
    top = figure.showing(Label.UPPER_CLOTHES) & (below > -0.5) & (rasterise(vertices, faces, figure.size).face >= 0)
    if not top.any() or (garments.skirt.any() and not garments.is_coat):
        return vertices
    hem = np.quantile(below[top], 0.97)
    worn = trunk * ramp(at(below, vertices), hem + 0.04, hem - 0.02) * ramp(at(below, vertices), -1.0, -0.7)
    looseness = lerp(_TUCKED_IN, 1, ramp(top_hem(template, at(garments.labels, vertices)), *_UNTUCKED))
    vertices = vertices.copy()
    for sign in (1, -1):  # the side towards the camera, and the other
        buffer = rasterise(vertices * (1, 1, sign), faces[:, ::sign], figure.size)
        covered = buffer.face >= 0
        if covered.any():
            depth = np.where(covered, buffer.depth, buffer.depth[covered].max())
            bridged = cv2.morphologyEx(depth, cv2.MORPH_OPEN, np.ones((round(_BRIDGE * TORSO), 1)))
            bridged = np.minimum(bridged, cv2.morphologyEx(depth, cv2.MORPH_OPEN, np.ones((1, round(0.3 * TORSO)))))
            seat = np.minimum.accumulate(np.where(below > -0.2, depth, np.inf), 0)  # it hangs straight from there
            bridged = np.minimum(bridged, seat)
            hollow = blur(np.minimum(depth - bridged, 0.12 * TORSO) * covered, 0.025 * TORSO)
            lift = looseness * (at(hollow, vertices) + _HEM * TORSO)
            vertices[:, 2] -= sign * lift * worn * ramp(-sign * facing, 0, 0.7)
    return vertices


def _gaps(
    template: Template, figure: Figure, garments: Garments, vertices: Array, directions: Array
) -> tuple[Array, Array]:
    """Rim vertices beside cloth that nothing covers, as between an arm and the waist; and how far each should go."""
    solid = template.faces[~np.isin(template.face_parts, HANDS)]
    covered = rasterise(vertices, solid, figure.size).face >= 0
    loose = garments.long_hair | garments.bag | (garments.skirt & (figure.below_hips > -0.15))
    bare = figure.person & ~covered & ~loose & ~lb.select(garments.labels, lb.ARMS)
    rim = np.flatnonzero((abs(directions[:, 2]) < 0.2) & template.within(Part.TRUNK, *ARMS, *LEGS))
    steps = np.arange(2, _MOST_SWELL * TORSO)
    rays = vertices[rim, None, :2] + steps[:, None] * unit(directions[rim, :2])[:, None]
    free = np.cumprod(at(bare, rays), 1).sum(1)
    far_end = rays[np.arange(len(rim)), np.minimum(free, len(steps) - 1)]
    closed = (free > 0) & (at(covered | loose, far_end))
    share = np.where(template.within(*ARMS)[rim], 0.4, 0.8)
    return rim[closed], (share * (free + 2) + 2)[closed]


def _snapped(template: Template, outline: Outline, vertices: Array, reach: Array, pinned: Array) -> Array:
    """Move within the picture's plane, only near the rim, and by at most `reach` [V] torso lengths a round."""
    neighbours, count = adjacency(template.edges), len(vertices)
    reach = TORSO * reach
    # The head is meshed finely, so that each of its vertices must count for less, or ears and jaw would crumple.
    density = np.where(template.within(Part.HEAD) & (template.scalp < 0), 0.08, 1)
    for _ in range(2):
        normals = vertex_normals(vertices, template.faces)
        matched, edge = outline.matches(vertices, normals, template.parts)
        gaps = ((edge.points - vertices[matched, :2]) * edge.normals).sum(1)
        near = (length(edge.points - vertices[matched, :2]) < reach[matched] + 0.02 * TORSO) & (
            abs(gaps) < reach[matched]
        )
        excess, slopes = outline.excess(vertices)
        outside = np.flatnonzero((excess > 0.3) & (excess < reach))
        chosen = np.concatenate([matched[near], outside])
        moves = np.vstack([(gaps[:, None] * edge.normals)[near], -(excess[:, None] * slopes)[outside]])
        hold = density * (0.12 + 0.4 * np.bincount(chosen, minlength=count)) + 1e3 * pinned
        total = np.stack([0.4 * density * np.bincount(chosen, axis, count) for axis in moves.T], 1)
        vertices = vertices + np.pad(diffuse(neighbours, total / hold[:, None], hold), ((0, 0), (0, 1)))
    return vertices
