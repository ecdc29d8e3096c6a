"""Growing the fitted mannequin into the person's clothes, hair and face. All in the figure's pixels."""

import numpy as np
from scipy import sparse
from scipy.spatial.distance import cdist

from ..common.arrays import Array, length, ramp, unit
from ..common.imaging import at
from ..common.meshes import adjacency, averaging, diffuse, vertex_normals
from ..common.rotations import apply
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..rendering.raster import rasterise
from . import bones
from .bones import ARMS, FEET, HANDS, LEGS, Part
from .figure import TORSO, Figure
from .fitting import Fit
from .garments import Garments
from .outline import Outline
from .skinning import Skin
from .template import Template, bone_axes

# In torso lengths.
_MOST_SWELL, _MOST_SHRINK = 0.17, 0.045
_SNAP_REACH = 0.035  # of the last step, which moves the rim onto the outline's small bends
_FACE_WARP_WIDTH = 0.035

_ALONG_LIMB = 0.3  # a bulge spreads this much less along a limb than round it, as cloth gathers in rings
_ROUNDS = 3


def swell(template: Template, fit: Fit, figure: Figure, garments: Garments, outline: Outline) -> Array:
    """[V, 3] in the photo's pose."""
    vertices = Skin.of(template.weights, fit.joints).pose(fit.vertices, fit.posture).astype(np.float64)
    head_size = float(np.ptp(fit.landmarks[:, 1]) / np.ptp(template.landmarks[0, :, 1]))
    vertices = _with_face(template, fit, figure, vertices, head_size)
    if ears_are_covered(template, garments, vertices):
        vertices = _smoothed(template, vertices, template.ears, 60)
    if figure.face is None and head_size > 1.6:  # an animal's or a toy's head has no human features
        vertices = _smoothed(template, vertices, template.within(Part.HEAD), 300)
    vertices = _inflated(template, fit, figure, garments, outline, vertices, head_size)
    return _snapped(template, outline, vertices)


def ears_are_covered(template: Template, garments: Garments, vertices: Array) -> bool:
    return bool(lb.select(at(garments.labels, vertices[template.ears > 0.5]), (Label.HAIR, Label.HAT)).mean() > 0.6)


def _smoothed(template: Template, values: Array, share: Array, steps: int) -> Array:
    chosen = np.flatnonzero(share)
    mean, values = averaging(template.edges)[chosen], values.copy()
    for _ in range(steps):
        values[chosen] += share[chosen, None] * (mean @ values - values[chosen])
    return values


def _with_face(template: Template, fit: Fit, figure: Figure, vertices: Array, head_size: float) -> Array:
    """Warp the head smoothly, so that the photo's eyes, nose, mouth and jaw lie on their own geometry."""
    if figure.face is None:
        return vertices
    matrix = fit.posture.matrices(fit.joints)[bones.HEAD]
    landmarks = fit.landmarks @ matrix[:, :3].T + matrix[:, 3]
    head, width = template.weights[:, bones.HEAD] > 0.05, _FACE_WARP_WIDTH * TORSO * head_size

    def closeness(points: Array) -> Array:
        squares = cdist(points, landmarks, "sqeuclidean") / width**2
        return np.asarray(np.exp(-squares / 2) + 2 * np.exp(-squares / 18))

    pulls = np.linalg.solve(closeness(landmarks) + 0.5 * np.eye(len(landmarks)), (figure.face - landmarks)[:, :2])
    vertices = vertices.copy()
    vertices[head, :2] += template.weights[head, bones.HEAD, None] * (closeness(vertices[head]) @ pulls)
    return vertices


def _stiffness(template: Template, fit: Fit, along_limb: float) -> sparse.csr_array:
    """Edge weights that do not depend on how finely a region is meshed."""
    first, second = template.edges.T
    steps = fit.vertices[first] - fit.vertices[second]
    along = (unit(steps) * unit(template.weights[first] @ bone_axes(fit.joints))).sum(1) ** 2
    along *= ~template.within(Part.HEAD, *FEET)[first]
    return adjacency(template.edges, np.clip(0.035 / (length(steps) + 1e-6), 0.6, 2) * along_limb**along)


def _inflated(
    template: Template,
    fit: Fit,
    figure: Figure,
    garments: Garments,
    outline: Outline,
    vertices: Array,
    head_size: float,
) -> Array:
    """Move along the normals, so that what the outline says of a limb's width holds for its depth too."""
    neighbours, count = _stiffness(template, fit, _ALONG_LIMB), len(vertices)
    directions = unit(_smoothed(template, vertex_normals(vertices, template.faces), np.ones(count), 12))
    head = template.within(Part.HEAD)
    is_face = head * ramp(template.scalp, 0.0, -0.04) * (figure.face is not None or head_size < 1.6)
    pinned = 0.004 + 3 * is_face + 3 * template.within(*HANDS)
    most = _MOST_SWELL * TORSO * np.where(head, head_size, 1)
    ease = _ease(template, fit, garments, vertices, directions)
    heights = np.zeros(count)
    for _ in range(_ROUNDS):
        swollen = vertices + heights[:, None] * directions
        matched, edge = outline.matches(swollen, directions, template.parts)
        gaps = ((edge.points - swollen[matched, :2]) * edge.normals).sum(1)
        near = length(edge.points - swollen[matched, :2]) + heights[matched] < 1.2 * most[matched]
        excess = outline.excess(swollen)[0]
        outside, (beside, room) = np.flatnonzero(excess > 0.5), _gaps(template, figure, garments, swollen, directions)
        eased = np.flatnonzero(ease > 0)
        pulls = [
            (matched[near], heights[matched[near]] + gaps[near], 0.3),
            (outside, (heights - excess)[outside], 0.5),
            (beside, heights[beside] + room, 0.2),
            (eased, ease[eased], 0.03),
        ]
        hold = pinned + sum(firmness * np.bincount(chosen, minlength=count) for chosen, _, firmness in pulls)
        total = sum(firmness * np.bincount(chosen, wanted, count) for chosen, wanted, firmness in pulls)
        heights = diffuse(neighbours, total / hold, hold).clip(-_MOST_SHRINK * TORSO, most)
    # Cloth stands off the flanks further than off the chest and back.
    flatter = np.where(template.within(Part.TRUNK), 0.6, 0.9)
    steps = heights[:, None] * directions
    steps[:, 2] *= flatter
    for side in bones.SIDES:  # a wide shoe is not a long one
        forward, foot = fit.posture.rotations[side.foot, :, 2], template.within(side.foot_part)
        steps[foot] -= 0.7 * np.outer(steps[foot] @ forward, forward)
    return np.asarray(vertices + steps)


def _ease(template: Template, fit: Fit, garments: Garments, vertices: Array, directions: Array) -> Array:
    """[V]: how far a top stands off the waist if it hangs straight from the chest to the hips."""
    x, y, _ = fit.vertices.T
    chest, hips = fit.joints[bones.CHEST, 1] + 0.15, fit.joints[bones.HIPS, 1] + 0.1
    trunk = template.within(Part.TRUNK)
    levels = np.linspace(chest, hips, 8)
    widths = [abs(x[trunk & (abs(y - level) < 0.06)]).max(initial=0) for level in levels]
    hollow = np.interp(y, levels, np.linspace(widths[0], widths[-1], len(levels)) - widths + 0.02, 0, 0)
    sideways = abs(directions @ apply(fit.posture.rotations[bones.SPINE], np.eye(3)[0])) > 0.7
    return np.asarray(hollow * TORSO * (trunk & sideways & (at(garments.labels, vertices) == Label.UPPER_CLOTHES)))


def _gaps(
    template: Template, figure: Figure, garments: Garments, vertices: Array, directions: Array
) -> tuple[Array, Array]:
    """Rim vertices beside cloth that nothing covers, as between an arm and the waist; and how far each should go."""
    solid = template.faces[~np.isin(template.face_parts, HANDS)]
    covered = rasterise(vertices, solid, figure.size).face >= 0
    loose = garments.long_hair | garments.bag | (garments.skirt & (figure.below_hips > 0))
    bare = figure.person & ~covered & ~loose & ~lb.select(garments.labels, lb.ARMS)
    rim = np.flatnonzero((abs(directions[:, 2]) < 0.2) & template.within(Part.TRUNK, *ARMS, *LEGS))
    steps = np.arange(2, _MOST_SWELL * TORSO)
    rays = vertices[rim, None, :2] + steps[:, None] * unit(directions[rim, :2])[:, None]
    free = np.cumprod(at(bare, rays), 1).sum(1)
    far_end = rays[np.arange(len(rim)), np.minimum(free, len(steps) - 1)]
    closed = (free > 0) & at(covered, far_end)
    share = np.where(template.within(*ARMS)[rim], 0.35, 0.8)
    return rim[closed], (share * (free + 2) + 1)[closed]


def _snapped(template: Template, outline: Outline, vertices: Array) -> Array:
    """Move within the picture's plane, and only near the rim."""
    neighbours, count = adjacency(template.edges), len(vertices)
    for _ in range(2):
        normals = vertex_normals(vertices, template.faces)
        matched, edge = outline.matches(vertices, normals, template.parts)
        gaps = ((edge.points - vertices[matched, :2]) * edge.normals).sum(1)
        near = length(edge.points - vertices[matched, :2]) < 1.5 * _SNAP_REACH * TORSO
        excess, slopes = outline.excess(vertices)
        outside = np.flatnonzero((excess > 0.3) & (excess < _SNAP_REACH * TORSO))
        chosen = np.concatenate([matched[near], outside])
        moves = np.vstack([(gaps[:, None] * edge.normals)[near], -(excess[:, None] * slopes)[outside]])
        hold = 0.3 + 1e3 * template.within(*HANDS) + np.bincount(chosen, minlength=count)
        total = np.stack([np.bincount(chosen, axis, count) for axis in moves.T], 1)
        vertices = vertices + np.pad(diffuse(neighbours, total / hold[:, None], hold), ((0, 0), (0, 1)))
    return vertices
