"""Letting the sealed lips part: the faces that cross their line shrink to it, and open as the mouth's inside."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import Box, at, hull_of
from ..pose.estimators import face
from .bones import Part
from .expression import Expression
from .lofting import Upright
from .views import View

INSIDE_SIZE = (64, 48)  # texels: from corner to corner, and down from the upper lip
# In spans of the eyes' outer corners.
_INSIDE_HEIGHT, _TEETH, _TONGUE = 0.45, 0.07, (0.16, 0.3)
_BARED, _CLENCHED = 0.35, 0.3  # how much more of the teeth a broad smile shows, and how much less it drops the jaw
_TOOTH, _BETWEEN_TEETH = 0.24, 0.14  # in half mouths: the width of a front tooth; and the shade between two
_SPAN = 0.186  # in the template's units
_DEPTH = 0.07  # in those units, behind the middle of the lips: no vertex further back is on them
_THROAT_SHADE, _TONGUE_SHADE = np.array([0.33, 0.22, 0.25]), 0.5  # against the lips' colour
_IN_SLIT = np.array([0.42, 0.7])  # of the green and the red light, that reaches teeth between lips that hardly part
_IVORY = np.array([1, 0.99, 0.92])
_TEETH_TINT, _TEETH_LIGHT = 0.28, 0.97  # how much of the lips' hue they have; and their brightness against the face's


@dataclass(frozen=True)
class Lips:
    below: Array  # [V]: how far under the lips' line, in the template's units
    across: Array  # [V]: from −1 at one corner of the mouth to 1 at the other
    is_lower: Array  # bool [V]
    on_line: Array  # bool [V]
    sliding: sparse.csr_array  # [V, V]: takes the values of vertices to their new places
    photo_gap: float  # in spans of the eyes

    @classmethod
    def of(cls, view: View) -> Lips | None:
        """None where no human face was found."""
        body = view.mannequin
        template, figure, upright = body.template, body.figure, Upright(body.head_down)
        if figure.face is None or figure.ink:
            return None
        upper, lower = upright.local(figure.face[np.array(face.INNER_LIPS)])
        span = np.linalg.norm(figure.face[face.LEFT_EYE[0]] - figure.face[face.RIGHT_EYE[0]])
        gap = max(float((lower - upper)[:, 1].max() / span) - face.SHUT_LIPS, 0)
        # Teeth in the photo stay with the upper lip.
        line = lerp(upper, lower, lerp(0.5, 1, ramp(gap, 0, face.SHUT_LIPS / 3)))
        x, y, _ = upright.local(view.posed[: len(template.parts)]).T
        below = (y - np.interp(x, *line[line[:, 0].argsort(), :2].T)) * _SPAN / span
        across = 2 * (x - line[:, 0].min()) / np.ptp(line[:, 0]) - 1
        depth = template.vertices[0, :, 2] - template.landmarks[0, face.LIPS, 2]
        on_mouth = template.within(Part.HEAD) & (depth < _DEPTH) & (abs(across) < 1.25)
        edges = template.edges[on_mouth[template.edges].all(1) & (np.sign(below[template.edges]).prod(1) < 0)]
        on_line = np.isin(np.arange(len(below)), edges)
        sliding = _sliding(edges, below, len(view.vertices))
        own = sliding[: len(below), : len(below)]
        return cls(np.where(on_line, 0, below), own @ across, below > 0, on_line, sliding, gap)

    @cached_property
    def width_of_gap(self) -> Array:
        """[V]: 1 in the middle of the mouth, and 0 from its corners on."""
        return np.asarray((1 - self.across**2).clip(0) ** 0.6)

    def parting(self, expression: Expression) -> float:
        """How much further than in the photo the lips part."""
        opening = expression.opening * (1 - _CLENCHED * expression.smile.clip(0))
        return max(float(opening) - self.photo_gap, 0)

    def light_inside(self, expression: Expression) -> Array:
        """Factors on green and blue, and on red."""
        return np.asarray(lerp(_IN_SLIT, 1, ramp(self.photo_gap + self.parting(expression), 0, _TEETH)))

    def between(self, faces: Array) -> Array:
        """The indices of those `faces` [F, 3] that are the mouth's inside."""
        on_line, is_lower = (each.take(faces, mode="clip") for each in (self.on_line, self.is_lower))
        return np.flatnonzero((on_line & (faces < len(self.below))).all(1) & is_lower.any(1) & ~is_lower.all(1))

    def slid_uv(self, faces: Array, uv: Array) -> Array:
        """`uv` [F, 3, 2] for the vertices' new places. No seam is near the mouth."""
        of_vertices = np.zeros((self.sliding.shape[0], 2), np.float32)
        of_vertices[faces] = uv
        return np.asarray(uv + (self.sliding @ of_vertices - of_vertices)[faces], np.float32)

    def inside_uv(self, faces: Array, box: Box, expression: Expression) -> Array:
        """float32 [F, 3, 2] in the atlas. The teeth stay with the upper lip, and an opening uncovers them."""
        down = self.photo_gap + self.parting(expression) * self.width_of_gap[faces] * self.is_lower[faces]
        down /= 1 + _BARED * expression.smile.clip(0)
        shares = np.stack([(self.across[faces] + 1) / 2, down / _INSIDE_HEIGHT], -1).clip(0, 1)
        return np.asarray(shares * box.size + box[:2] - 0.5, np.float32)


def _sliding(edges: Array, below: Array, count: int) -> sparse.csr_array:
    """Each end of `edges` [E, 2] goes to the mean of the points at which its edges cross the line."""
    own, other = np.concatenate([edges, edges[:, ::-1]]).T
    shares = below[own] / (below[own] - below[other]) / np.bincount(own)[own]
    steps = sparse.coo_array((np.append(shares, -shares), (np.tile(own, 2), np.append(other, own))), (count, count))
    return (sparse.eye_array(count) + steps).tocsr().astype(np.float32)


def mouth_inside(view: View) -> Array:
    """float32 [h, w, 3]: upper teeth, the dark and a tongue, in the photo's light."""
    figure = view.mannequin.figure
    if figure.face is None:
        return np.zeros((*INSIDE_SIZE[::-1], 3), np.float32)
    lips = np.median(at(figure.colours, figure.face[face.LOWER_LIP]), 0) + 1
    white = np.quantile(figure.colours[hull_of(figure.face[:, :2], figure.size)].max(1), 0.97)
    teeth = _TEETH_LIGHT * white * _IVORY * (lips / lips.max()) ** _TEETH_TINT
    across = abs(np.linspace(-1, 1, INSIDE_SIZE[0]))[:, None]
    down = np.linspace(0, _INSIDE_HEIGHT, INSIDE_SIZE[1])[:, None, None]
    dark = lips * lerp(_THROAT_SHADE, _TONGUE_SHADE, ramp(down, *_TONGUE) * ramp(across, 0.75, 0.2))
    # Teeth curve away into the cheeks' shade, and the lip shades their top.
    lit = ramp(across, 1.05, 0.3) * lerp(0.45, 1, ramp(down, 0, 0.5 * _TEETH))
    lit = lit * (1 - _BETWEEN_TEETH * np.cos(np.pi * np.arcsin(across) / _TOOTH) ** 8)
    edge = _TEETH * (1 - 0.35 * across**2)
    return np.asarray(lerp(dark, teeth, lit * ramp(down - edge, 0.008, -0.008)), np.float32)
