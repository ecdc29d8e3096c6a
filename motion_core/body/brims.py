"""A hat with a brim: a crown on a tilted disc. All in the figure's pixels."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, length, lerp, ramp, unit
from .bones import Part
from .figure import TORSO
from .lofting import ANGLES, Upright
from .mannequin import Mannequin

_BRIMMED = 1.3  # a hat's width over the skull's, from which it has a brim
_BESIDE = 0.75  # of a brim's radius, where neither crown nor head hides its edges
_STEEPEST = 0.55  # the sine of its tilt
# The crown from its top down: shares of its radius, and of its height.
_CROWN = np.array([(0, 1), (0.25, 1), (0.5, 0.99), (0.7, 0.96), (0.83, 0.89), (0.9, 0.76), (0.93, 0.6), (0.96, 0.4)])
_CROWN = np.vstack([_CROWN, (0.98, 0.2), (1, 0)])
_BRIM_RINGS = 4  # on each of its sides
# In torso lengths.
_HEIGHTS, _FELT = (0.1, 0.3), 0.01
_TOP = 0.06  # of the outline, which is the crown's alone
_BEHIND_NECK = (-0.55, -0.8)  # cosines round the brim


@dataclass(frozen=True)
class Brimmed:
    centre: Array  # [3], of the brim
    axes: Array  # [3, 3]: its columns point across, down and back
    radius: float  # of the brim
    crown: Array  # [3]: half its width, its height, and half its depth

    @classmethod
    def of(cls, body: Mannequin) -> Brimmed | None:
        """None for a cap or a bare head."""
        if not body.garments.hat.any():
            return None
        upright = Upright(body.head_down)
        skull = body.vertices[body.template.within(Part.HEAD) & (body.template.scalp > 0)]
        felt = upright.pixels(body.garments.hat)
        if np.ptp(felt[:, 0]) <= _BRIMMED * np.ptp(upright.local(skull)[:, 0]):
            return None
        left, right = (felt[sign * felt[:, 0] > (sign * felt[:, 0]).max() - 2].mean(0) for sign in (-1, 1))
        upright = Upright(upright.in_figure(np.cross([0, 0, 1], unit(right - left)))[:2])
        felt, skull = upright.pixels(body.garments.hat), upright.local(skull)

        middle, radius = (felt[:, 0].min() + felt[:, 0].max()) / 2, np.ptp(felt[:, 0]) / 2 + 0.5
        front, back = _edges(felt, middle, radius)
        level, sine = (front + back) / 2, np.clip((back - front) / 2 / radius, -_STEEPEST, _STEEPEST)
        cosine = np.sqrt(1 - sine**2)
        axes = np.array([[1, 0, 0], [0, cosine, sine], [0, -sine, cosine]])
        # Its axis runs through the skull.
        _, skull_level, skull_depth = (skull.min(0) + skull.max(0)) / 2
        centre = np.array([middle, level, skull_depth - (level - skull_level) * sine / cosine])

        within = (skull - centre) @ axes
        half_width, _, half_depth = np.minimum(np.ptp(within, axis=0) / 2 + _FELT * TORSO, 0.8 * radius)
        half_width = np.clip(
            np.ptp(felt[felt[:, 1] < felt[:, 1].min() + _TOP * TORSO, 0]) / 1.5, half_width, 1.25 * half_width
        )
        height = (level - felt[:, 1].min() - 0.5 * half_depth * abs(sine)) / cosine
        height = np.clip(max(height, _FELT * TORSO - within[:, 1].min()), *np.multiply(_HEIGHTS, TORSO))
        return cls(
            upright.in_figure(centre), upright.in_figure(axes.T).T, radius, np.array([half_width, height, half_depth])
        )

    @property
    def rings(self) -> Array:
        """[R, C, 3]: down the crown, out to the brim's edge, and back under it."""
        around = np.column_stack([np.sin(ANGLES), 0 * ANGLES, -np.cos(ANGLES)])
        crown = (_CROWN[:, :1, None] * around - _CROWN[:, 1:, None] * (0, 1, 0)) * self.crown
        shares, edge = np.linspace(0, 1, _BRIM_RINGS + 1)[:, None, None], self.radius * around
        under = lerp(edge, crown[-1], shares) + np.array([0, _FELT * TORSO, 0])
        return np.asarray(self.centre + np.concatenate([crown, lerp(crown[-1], edge, shares[1:]), under]) @ self.axes.T)

    @property
    def behind_neck(self) -> Array:
        """[R, C] in 0–1: where long hair hides the brim's underside."""
        is_under = np.arange(len(self.rings)) >= len(self.rings) - _BRIM_RINGS - 1
        return np.outer(is_under, ramp(np.cos(ANGLES), *_BEHIND_NECK))

    def below(self, points: Array) -> Array:
        """How far points [..., 3] lie below the brim."""
        return np.asarray((points - self.centre) @ self.axes[:, 1])

    def pressed(self, points: Array) -> Array:
        """Points [..., 3] of the head or the hair, with those above the brim inside the crown."""
        local = (points - self.centre) @ self.axes / self.crown
        local[..., 1] = np.maximum(local[..., 1], -0.85)
        room = 0.93 * np.interp(-local[..., 1], _CROWN[::-1, 1], _CROWN[::-1, 0])
        squeeze = lerp(1, np.minimum(room / (length(local[..., ::2]) + 1e-9), 1), ramp(local[..., 1], 0.3, -0.05))
        local[..., ::2] *= squeeze[..., None]
        return np.asarray(self.centre + (local * self.crown) @ self.axes.T)


def _edges(felt: Array, middle: float, radius: float) -> tuple[float, float]:
    """The levels of the brim's front and back, for the hat's pixels [N, 3]. The photo sees its edge as an ellipse."""
    tips, offsets = felt[[felt[:, 0].argmin(), felt[:, 0].argmax()], 1].mean(), abs(felt[:, 0] - middle)
    front = felt[offsets < 0.15 * radius, 1].max(initial=felt[:, 1].min()) - tips
    if front >= 0:
        return tips + front, tips - front
    # Tipped back, it shows its underside, and both edges are the outline beside the head.
    beside = felt[abs(offsets - _BESIDE * radius) < 1.5, 1] - tips
    front, back = np.array([beside.min(initial=0), beside.max(initial=0)]) / np.sqrt(1 - _BESIDE**2)
    return tips + front, tips + back
