"""In a tight bend, the two halves of a limb press flat against each other. Skinning lets one pass through the other."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, ramp, unit
from . import bones
from .skinning import Posture
from .template import Template

_BENT = (-0.3, 0.2)  # cosines between the two halves, over which they come to be pressed
# In the template's units.
_REACH, _AT_JOINT = 0.62, 0.07  # along the limb: what can touch, and what belongs to neither half
_SOFTNESS = 0.008


@dataclass(frozen=True)
class Bend:
    """A knee or an elbow."""

    joints: list[int]  # the one above it, itself and the one below
    vertices: Array  # [N]
    halves: Array  # [N]: −1 in the upper one and 1 in the lower

    @classmethod
    def all_of(cls, template: Template) -> list[Bend]:
        bends = []
        for side in bones.SIDES:
            for part, bone in ((side.leg_part, side.shin), (side.arm_part, side.forearm)):
                joints = [bone - 1, bone, bone + 1]
                above, middle, below = template.joints[0, joints]
                along = (template.vertices[0] - middle) @ unit(below - above)
                vertices = np.flatnonzero(template.within(part) & (abs(along) < _REACH))
                bends.append(cls(joints, vertices, np.clip(along[vertices] / _AT_JOINT, -1, 1)))
        return bends

    def apply(self, points: Array, posture: Posture) -> None:
        """Move the posed `points` [V, 3] to their own side of the plane that halves the bend."""
        above, middle, below = posture.joints[self.joints]
        upper, lower = unit(np.array([above, below]) - middle)
        if (cosine := upper @ lower) > _BENT[0]:
            normal, softness = unit(lower - upper), _SOFTNESS * posture.scale
            beyond = -np.sign(self.halves) * ((points[self.vertices] - middle) @ normal)
            steps = softness * np.logaddexp(0, beyond / softness) * self.halves * ramp(cosine, *_BENT)
            points[self.vertices] += np.outer(steps, normal)
