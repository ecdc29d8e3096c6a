"""Long hair hangs straight from the head to the shoulders, however the head is turned, and gives way to the arms."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.rotations import apply, inverse
from . import bones
from .lofting import ANGLES
from .skinning import Posture
from .views import View

_BONES = [bones.HEAD, bones.CHEST]
_RAISED = (-0.75, 0)  # how far an upper arm points up, between which it comes to push the hair aside
_ARM_RADIUS = 0.03  # in the template's units: as much of it as hair keeps clear of
_TILTED = (0.05, 0.3)  # radians against the photo
_CURVE, _ROOT_RINGS = 4, (12, 4)  # in rings: the smoothing at a lock's root, and its reach
_FREEDOM = 0.55  # the share of a sway that hair follows, since it drags on the clothes
_WIDEST_SWING = 0.2  # a slope; further out it would spread over a shoulder like a cape
_CHEST_SLOPE, _CHEST_DEPTH = 0.8, 0.04  # how far a lock comes forward for each step towards the middle, and at most
_UNTUCKED = 0.7  # the share of its lead in depth that a lock on the chest gives up, or it would show through a near arm


@dataclass(frozen=True)
class Locks:
    """The hanging vertices are skinned to the chest, then drawn after the place where their lock leaves the head."""

    vertices: Array  # [N]
    shares: Array  # [N, 1]: 1 at that place, and 0 from the shoulders down
    roots: Array  # [2, N, 3]: that place from the head's joint and from the chest's, each in its own bind pose
    on_chest: Array  # [N] in 0–1
    raised: list[float]  # how far each arm pushes the hair aside in the photo
    grid: Array  # [R, C]: all of the hair's vertices
    at_root: Array  # [R, C, 1]: how near they are to where their lock leaves the head
    photo_tilt: Array  # [3]: the head's downward axis against the chest

    @classmethod
    def of(cls, view: View) -> Locks | None:
        for number, shell in enumerate(view.shells, 1):
            if shell.hanging:
                posture, (hangs, roots, shares) = view.mannequin.fit.posture, shell.hanging
                offsets = (roots[hangs] - posture.joints[_BONES, None]) / posture.scale
                roots = apply(inverse(posture.rotations[_BONES, None]), offsets)
                vertices = np.flatnonzero(view.pieces == number)[hangs]
                on_chest = ramp(view.vertices[vertices, 2], 0, -0.1) * ramp(shares[hangs], 0.5, 0.1)
                grid, free = (each.reshape(-1, len(ANGLES)) for each in (np.flatnonzero(view.pieces == number), hangs))
                at_root = ramp(abs(np.arange(len(grid))[:, None] - free.argmax(0)), *_ROOT_RINGS)[..., None]
                return cls(
                    vertices, shares[hangs, None], roots, on_chest, _raised(posture), grid, at_root, _tilt(posture)
                )
        return None

    def apply(self, points: Array, posture: Posture, slope: Array) -> None:
        """Move the posed `points` [V, 3]. `slope` [3] is the hair's sway."""
        turned = posture.scale * self.roots @ inverse(posture.rotations[_BONES])
        on_head, on_chest = posture.joints[_BONES, None] + turned
        hair = points[self.vertices] + self.shares * (on_head - on_chest)
        backward = posture.rotations[bones.CHEST, :, 2]
        swung = slope - (backward @ slope) * backward  # away from the body it would show how thin it is
        swung = unit(swung) * _WIDEST_SWING * np.tanh(length(swung) / _WIDEST_SWING)
        hair += _FREEDOM * np.maximum(hair[:, 1:2] - on_head[:, 1:2], 0) * swung
        for side, now, then in zip(bones.SIDES, _raised(posture), self.raised, strict=True):
            outward, neck = side.sign * posture.rotations[bones.CHEST, :, 0], posture.joints[bones.NECK]
            room = max((posture.joints[side.upper_arm] - neck) @ outward, 0) + 1e-6
            aside = np.maximum((hair - neck) @ outward, 0)
            excess = max(1 - max(room - _ARM_RADIUS * posture.scale, 0) / (aside.max() + 1e-6), 0)
            hair -= max(now - then, 0) * ramp(self.shares, 1, 0.2) * np.outer(excess * aside, outward)
            # The chest stands further forward in its middle.
            forward = np.minimum(_CHEST_SLOPE * excess * aside, _CHEST_DEPTH * posture.scale)
            hair -= max(now - then, 0) * np.outer(self.on_chest * forward, backward)
        points[self.vertices] = hair
        # Under a tilted head, locks curve where they leave it.
        if share := ramp(length(_tilt(posture) - self.photo_tilt), *_TILTED):
            rings = points[self.grid]
            points[self.grid] = lerp(
                rings, gaussian_filter1d(rings, _CURVE, axis=0, mode="nearest"), share * self.at_root
            )

    def tucked(self, tucked: Array, posture: Posture) -> Array:
        """The body's `tucked` [V] in that posture."""
        tucked = tucked.copy()
        is_sideways = ramp(abs(posture.rotations[bones.CHEST, 2, 2]), 0.9, 0.5)
        tucked[self.vertices] *= 1 - _UNTUCKED * is_sideways * max(_raised(posture)) * self.on_chest
        return tucked


def _tilt(posture: Posture) -> Array:
    return np.asarray(posture.rotations[bones.HEAD, :, 1] @ posture.rotations[bones.CHEST])


def _raised(posture: Posture) -> list[float]:
    return ramp(posture.arm_rises(), *_RAISED).tolist()  # type: ignore[no-any-return]
