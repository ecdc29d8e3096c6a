"""The fronts of an open jacket part and swing. Lengths are in the template's units.

What is worn between them is the same surface, and widens with the gap.
"""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, greatest, ramp
from . import bones
from .bones import LEGS, Part
from .skinning import Posture
from .sway import Sway
from .template import Template
from .tones import BLACK

_OTHER_CLOTH = 0.45  # in log colour
_MIDDLE, _PANEL = 0.06, (0.22, 0.32)  # distances from the middle: of what is worn inside, and of the jacket
_CHEST = -0.95  # the height from which they hang
_LEVELS, _OPEN = 5, 4  # heights at which the two are compared, and at how many they must differ
_EDGE, _FLANK = 0.17, (0.55, 0.25)  # where a front begins; and distances between which it comes to move
_BELOW_HEM = 0.22  # over which the trousers take that up
# At the hem.
_PARTING, _SWING = 0.065, 0.2  # under a raised arm, and for a slope of 1
_MOST_CLOSING, _WIDEST = 0.03, 0.12


@dataclass(frozen=True)
class Fronts:
    vertices: Array  # [N]
    shares: Array  # float32 [N, 2]: of the left and the right front's move

    @classmethod
    def of(cls, template: Template, colours: Array, hem: float | None) -> Fronts | None:
        """None unless other `colours` [V, 3] run down the middle of a loose top, which ends at the height `hem`."""
        x, y, z = template.vertices[0].T
        in_front = template.within(Part.TRUNK, *LEGS) * ramp(z, 0.05, -0.1)
        if hem is None or not _is_open(template, np.log(colours[: len(x)] + BLACK), in_front > 0.5, hem):
            return None
        down = ((y - _CHEST) / (hem - _CHEST)).clip(0, 1) * ramp(y, hem + _BELOW_HEM, hem)
        across = np.outer(x, (1, -1))
        shares = (in_front * down)[:, None] * (across / _EDGE).clip(0, 1) * ramp(across, *_FLANK)
        chosen = np.flatnonzero(shares.any(1))
        return cls(chosen, shares[chosen].astype(np.float32))

    def apply(self, points: Array, posture: Posture, raised: Array, sway: Sway, share: float) -> None:
        """Move the posed `points` [V, 3] by that share of the way, for arms that are `raised` [2] in 0–1."""
        outward = np.outer((1, -1), posture.rotations[bones.SPINE, :, 0])
        # They also hang away from the lower side of a leaning trunk.
        slopes = outward @ sway.cloth + np.array([1, -1]) * posture.rotations[bones.CHEST, 1, 0]
        steps = (_PARTING * raised + _SWING * slopes).clip(-_MOST_CLOSING, _WIDEST)
        points[self.vertices] += self.shares @ (share * posture.scale * steps[:, None] * outward)


def _is_open(template: Template, log: Array, in_front: Array, hem: float) -> bool:
    x, y, _ = template.vertices[0].T
    levels, differing = np.floor(_LEVELS * (y - _CHEST) / (hem - _CHEST)), 0
    on_panel = (abs(x) > _PANEL[0]) & (abs(x) < _PANEL[1])
    columns = abs(x) < _MIDDLE, on_panel & (x > 0), on_panel & (x < 0)
    for level in range(_LEVELS):
        middle, *panels = (np.median(log[in_front & own & (levels == level)], 0) for own in columns)
        differing += greatest(abs(np.array(panels) - middle)).min() > _OTHER_CLOTH
    return differing >= _OPEN
