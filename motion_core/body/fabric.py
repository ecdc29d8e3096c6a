"""A top does not stretch as the skin under a raised arm does. Lengths are in the template's units.

It is deformed as rigidly as possible (Sorkine and Alexa, 2007), while springs hold it to the skinned body. Its patches
share their rotations (Jacobson et al., 2012), so finding those does not depend on the number of vertices.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import SuperLU
from scipy.spatial import KDTree

from ..common.arrays import Array, length, ramp
from ..common.meshes import cotangent_weights, factorised, laplacian, smoothed, vertex_areas
from ..common.rotations import nearest_rotations
from ..parsing.labels import select
from .bones import ARMS, LEGS, SIDES, Part
from .capsules import from_axis
from .swatch import TOPS
from .views import View

_HOLD, _FIRM = 8, 1000  # the springs' stiffness per area, where cloth is free and where it is held
_DOWN_ARM = (0.15, 1.1)  # shares of the upper arm, between which a sleeve comes to be held
_FROM_NECK = (0.14, 0.0)  # distances between which a neckline does
_BELOW_HEM, _TUCKED = (0.1, 0.5), (-0.75, -0.3)  # heights: against a loose top's hem, and for any other
_UNDER_HEM = 0.1  # the stiffness of what is below a hem, against the top's
_ROOT, _ROOT_REACH, _MOST_EASE = 1.2, (-0.1, 0.2), 0.05  # a sleeve's girth at the armhole, against that at the elbow
_PATCH = 0.26  # their spacing
_SIDEWAYS = (-0.35, 0.35)  # from the middle, between which a top comes to follow that side's arm
_SLIGHT = 0.03  # a share of its moves that would not show
_STEPS = 3


@dataclass(frozen=True)
class Fabric:
    vertices: Array  # [N]: the M that give, followed by those that hold them
    system: SuperLU  # [M, M]
    stiffness: sparse.csr_array  # [M, N]
    pulls: sparse.csr_array  # [N, 3 K]: on each vertex, from each patch's rotation
    readings: Array  # float32 [3 K, N]: the patches' covariances if nothing pulled
    answers: Array  # float32 [3 K, 3 K]: how those change with the rotations
    moved: Array  # [L]: the vertices that give, and the shells that lie on them
    spread: sparse.csr_array  # [L, M]
    sides: Array  # float32 [L, 2]: how far each belongs to the left and the right

    @classmethod
    def of(cls, view: View, labels: Array, hem: float | None) -> Fabric | None:
        """None without sleeves. `labels` [V] are the vertices', and `hem` is the height at which a loose top ends."""
        template = view.mannequin.template
        count, heights = len(template.parts), template.vertices[0, :, 1]
        is_top = select(labels[:count], TOPS)
        if not (is_top & template.within(*ARMS)).any():
            return None
        firmness, rest = _firmness(view, is_top, hem), _cut(view, is_top)
        gives = firmness < 1
        weights = cotangent_weights(rest, template.faces[gives[template.faces].any(1)]).tocoo()
        if hem is not None:
            lower = np.maximum(heights[weights.row], heights[weights.col])
            weights.data *= _UNDER_HEM + ramp(lower, hem + _BELOW_HEM[0], hem)
        free = np.flatnonzero(gives)
        vertices = np.concatenate([free, np.setdiff1d(weights.row, free)])
        weights = weights.tocsr()[vertices][:, vertices]
        stiffness = laplacian(weights)[: len(free)]
        hold = (vertex_areas(rest, template.faces) * (_HOLD + _FIRM * firmness**2))[free]
        system = factorised(stiffness[:, : len(free)] + sparse.diags_array(hold))
        pulls = _pulls(weights, rest[vertices], _patches(rest[vertices]))
        own_pulls = pulls[: len(free)]
        responses = system.solve(own_pulls.toarray())
        readings = np.ascontiguousarray((pulls - stiffness.T @ responses).T, np.float32)
        answers = (own_pulls.T @ responses).astype(np.float32)
        spread = view.bearing[:, free]
        moved = np.flatnonzero(spread.sum(1))
        left = ramp(view.vertices[moved, :1], *_SIDEWAYS)
        sides = np.hstack([left, 1 - left]).astype(np.float32)
        return cls(
            vertices, system, stiffness, pulls.astype(np.float32), readings, answers, moved, spread[moved], sides
        )

    def apply(self, points: Array, scale: float, shares: Array) -> None:
        """Move the posed `points` [V, 3] by `shares` [2] of the way, on the left and the right."""
        if shares.max() < _SLIGHT:
            return
        own = points.take(self.vertices, 0)
        own = (own - own[0]) / np.float32(scale)
        covariances, slack = self.pulls.T @ own, self.readings @ own
        for _ in range(_STEPS):
            rotations = nearest_rotations(covariances.reshape(-1, 3, 3)).reshape(-1, 3)
            covariances = slack + self.answers @ rotations
        moves = self.system.solve((self.pulls @ rotations)[: self.system.shape[0]] - self.stiffness @ own)
        points[self.moved] += (scale * self.sides @ shares)[:, None] * (self.spread @ moves)


def _firmness(view: View, is_top: Array, hem: float | None) -> Array:
    """[V] in 0–1: 1 where the surface stays on the body."""
    template = view.mannequin.template
    places, heights = template.vertices[0], template.vertices[0, :, 1]
    is_bare = ~is_top & (heights < _TUCKED[1]) | ~template.within(Part.TRUNK, *ARMS, *LEGS)
    firmness = ramp(
        KDTree(places[is_bare]).query(places, distance_upper_bound=_FROM_NECK[0])[0].clip(0, 1), *_FROM_NECK
    )
    at_waist = ramp(heights, *_TUCKED) if hem is None else ramp(heights - hem, *_BELOW_HEM)
    firmness = np.maximum(firmness, at_waist * ~template.within(*ARMS))
    for side in SIDES:
        shoulder, elbow = template.joints[0, [side.upper_arm, side.forearm]]
        along = (places - shoulder) @ (elbow - shoulder) / length(elbow - shoulder) ** 2
        firmness = np.maximum(firmness, template.within(side.arm_part) * ramp(along, *_DOWN_ARM))
    return np.asarray(firmness)


def _cut(view: View, is_top: Array) -> Array:
    """[V, 3] in the bind pose. A sleeve is widest at its armhole, which a hanging arm hides."""
    template = view.mannequin.template
    rest, lack = view.vertices[: len(is_top)].astype(float), np.zeros(len(is_top))
    for side in SIDES:
        along, offsets = from_axis(rest, *view.skin.bind_joints[[side.upper_arm, side.forearm]])
        sleeve, radii = template.within(side.arm_part) & is_top, length(offsets)
        if (at_elbow := sleeve & (along > 0.75) & (along < 1)).any():
            wanted = radii[at_elbow].mean() * (_ROOT + (1 - _ROOT) * along)
            lack += sleeve * (wanted - radii).clip(0, _MOST_EASE) * ramp(along, *_ROOT_REACH) * ramp(along, 1, 0.7)
    return np.asarray(rest + smoothed(template.edges, lack[:, None] * template.normals, np.full(len(lack), 0.5), 10))


def _patches(places: Array) -> sparse.csr_array:
    """[N, K]: each of the places' [N, 3] shares in the patches round it."""
    middles, distances = [], np.full(len(places), np.inf)
    while distances.max() > 0.75 * _PATCH:  # each is as far as it can be from the others
        middles.append(places[distances.argmax()])
        distances = np.minimum(distances, length(places - middles[-1]))
    shares = ramp(length(places[:, None] - np.array(middles)), 1.3 * _PATCH, 0) ** 2
    return sparse.csr_array(shares / shares.sum(1, keepdims=True))


def _pulls(weights: sparse.csr_array, rest: Array, patches: sparse.csr_array) -> sparse.csr_array:
    """[N, 3 K]. An edge wants its direction at rest, turned by the patches at its two ends."""
    edges = weights.tocoo()
    shares = (patches[edges.row] + patches[edges.col]) / 2
    ends = sparse.csr_array((edges.data, (edges.row, np.arange(edges.nnz))), (len(rest), edges.nnz))
    by_axis = [ends * spans @ shares for spans in (rest[edges.row] - rest[edges.col]).T]
    return sparse.csr_array(sum(sparse.kron(each, axis[None]) for each, axis in zip(by_axis, np.eye(3), strict=True)))
