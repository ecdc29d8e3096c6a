"""Trouser legs that meet press flat against each other. Passing through, they would merge into a skirt."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, length, ramp, unit
from ..parsing.labels import Label
from .bones import LEGS, SIDES
from .skinning import Posture
from .template import Template

# In the template's units.
_THIGH = (0.25, 0.45, 0.95, 1.15)  # heights at which it begins, is whole, begins to fade and ends
_GAP, _SOFTNESS = (-0.003, 0.022), 0.012  # half of it, at the crotch and at the knee
_APART = (0.12, 0.2)  # between the knees, from which they are side by side
_TOGETHER = (0.65, 0.35)  # and between which they come to shade each other
_SHADE, _INWARD = 0.55, (0.3, 0.85)  # and the sideways shares of a normal between which that grows
_PAST = (0.5, 0.3)  # and how far one is before the other, from which they touch


@dataclass(frozen=True)
class Inseams:
    vertices: Array  # [N]
    signs: Array  # [N]: 1 on the left leg and −1 on the right
    shares: Array  # [N]
    gaps: Array  # [N]
    shades: Array  # [N]: the share of its light that each loses when the legs are together

    @classmethod
    def of(cls, template: Template, labels: Array) -> Inseams:
        """`labels` [V] are the vertices'."""
        x, y, _ = template.vertices[0].T
        shares = np.interp(y, _THIGH, (0, 1, 1, 0)) * template.within(*LEGS)
        own = np.flatnonzero(shares * (labels[: len(x)] == Label.TROUSERS))
        signs = np.sign(x[own])
        shades = _SHADE * shares[own] * ramp(-signs * template.normals[own, 0], *_INWARD)
        return cls(own, signs, shares[own], np.interp(y[own], _THIGH[1:3], _GAP), shades)

    def darken(self, openness: Array, posture: Posture, share: float) -> None:
        """`openness` is [V]."""
        left, right = posture.joints[[side.shin for side in SIDES]] / posture.scale
        openness[self.vertices] *= 1 - share * ramp(length(left - right), *_TOGETHER) * self.shades

    def apply(self, points: Array, posture: Posture, share: float) -> None:
        """Move the posed `points` [V, 3] by that share of the way."""
        hips, knees = (posture.joints[[getattr(side, joint) for side in SIDES]] for joint in ("thigh", "shin"))
        down, across = unit(knees.mean(0) - hips.mean(0)), hips[0] - hips[1]
        leftward, between = unit(across - (across @ down) * down), (knees[0] - knees[1]) / posture.scale
        share *= ramp(between @ leftward, *_APART) * ramp(abs(between @ np.cross(leftward, down)), *_PAST)
        if share:
            beyond = self.gaps - self.signs * ((points[self.vertices] - knees.mean(0)) @ leftward) / posture.scale
            steps = _SOFTNESS * np.logaddexp(0, beyond / _SOFTNESS) * self.signs * self.shares
            points[self.vertices] += np.outer(steps, share * posture.scale * leftward)
