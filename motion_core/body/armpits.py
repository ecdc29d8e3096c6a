"""A top with sleeves is wider at the armpits than the ribs in it, where hanging arms hide its outline."""

import numpy as np

from ..common.arrays import Array, length, ramp
from ..common.imaging import at
from ..common.meshes import smoothed
from ..parsing.labels import Label, select
from . import bones
from .bones import ARMS, Part
from .capsules import from_axis
from .figure import TORSO, Figure
from .fitting import Fit
from .template import Template

# In the template's units.
_HEIGHTS = (-1.0, -0.8, -0.65, -0.2)  # where the ease begins, is whole, and has ended
_FLANK, _SLEEVE = (0.1, 0.3), 0.62  # from the middle: where it grows, and where the upper sleeve ends
_CREASE, _CREASE_REACH, _CHEST = (0.42, -0.87), (0.24, 0.13), (0.29, 0.35)
_SEAM = np.array([(0.34, 0.0, -0.03), (0.36, -0.8, -0.03), (0.95, -0.26, -0.03)])  # the hem, the armpit and the cuff
_GUSSET, _ROUNDING = (0.36, 0.14), 0.05  # distances from the armpit, between which folds come to follow that seam
_BEHIND = (0.12, 0.02)  # depths at which they give way to those of the back
_GUSSET_FOLDS = ((0.1, 0.3, 0.5), (0.043, 0.16, 0.22))  # spacing, drift and strength
_FAN, _FOLD_WIDTH = np.array([0.33, -1.22]), 0.011
_TAUT = (0.03, 0.13)
# Each fold's heading from straight down and its bend, where it starts and ends, and its strength.
_BUNCHED = np.array(
    [
        (0.12, -0.35, 0.2, 0.75, 3.0),
        (0.3, -0.55, 0.14, 0.5, 3.6),
        (0.56, -0.6, 0.18, 0.46, 3.2),
        (0.7, -0.35, 0.26, 0.6, 3.0),
    ]
)
_FOLD, _FOLD_REACH = np.array([0.33, -0.88, -0.15]), np.array([0.2, 0.26, 0.2])  # before the armpit
_PANEL = np.array([0.055, 0, -0.02])
_EASE = 0.05
_WIDTHS = (0.8, 0.68)  # of a chest, between which it comes to need that


def with_roomy_armpits(template: Template, fit: Fit, figure: Figure, vertices: Array, labels: Array) -> Array:
    """The posed `vertices` [V, 3] in the figure's pixels.

    On too narrow a chest, its prints and drawstrings would lie on the flanks and swell in a turn.
    """
    x, y, _ = template.vertices[0].T
    is_top = select(at(labels, vertices), (Label.UPPER_CLOTHES, Label.DRESS))
    sleeved = ramp(is_top[template.within(*ARMS) & (abs(x) < _SLEEVE)].mean(), 0.4, 0.7)
    band = ramp(y, *_HEIGHTS[:2]) * ramp(y, _HEIGHTS[3], _HEIGHTS[2]) * template.within(Part.TRUNK)
    is_hidden = ramp(at(figure.depth_inside, vertices), 0.5 * _EASE * TORSO, 2 * _EASE * TORSO)
    outward = (np.sign(x) * ramp(abs(x), *_FLANK) * band * is_hidden)[:, None]
    outward = smoothed(template.edges, outward, 0.5 * template.within(Part.TRUNK, *ARMS), 3)
    across = fit.posture.rotations[bones.CHEST, :, 0]
    is_narrow = ramp(np.ptp(vertices[band > 0.9] @ across) / TORSO, *_WIDTHS)
    moves = _EASE * is_narrow * outward * across + _front_panel(template) @ fit.posture.rotations[bones.CHEST].T
    return np.asarray(vertices + TORSO * sleeved * moves)


def _front_panel(template: Template) -> Array:
    """Moves [V, 3]. A top's front reaches to its armholes, past the crease that a bare shoulder has."""
    places = template.vertices[0]
    mirror = np.where(places[:, :1] < 0, (-1, 1, 1), 1)
    in_crease = ramp(length((places * mirror - _FOLD) / _FOLD_REACH), 1, 0.2) * template.within(Part.TRUNK, *ARMS)
    return np.asarray(np.outer(in_crease, _PANEL) * mirror)


def gusset_folds(places: Array) -> tuple[Array, Array]:
    """For places [h, w, 3] on the template: the shading of folds that run through an armpit, and where they lie.

    They follow the side seam from the trunk onto the sleeve, so a raised arm stretches them only along their length.
    """
    on_left = np.dstack([abs(places[..., 0]), places[..., 1:]]).astype(np.float32)
    share = ramp(length((on_left - _SEAM[1]) * (1, 1, 0.6)), *_GUSSET) * ramp(places[..., 2], *_BEHIND)
    near, shading = on_left[share > 0], np.zeros(share.shape, np.float32)
    on_trunk, on_sleeve = (length(from_axis(near, _SEAM[1], end)[1]) for end in _SEAM[::2])
    from_seam = -_ROUNDING * np.logaddexp(-on_trunk / _ROUNDING, -on_sleeve / _ROUNDING)
    # Each fold drifts across the others, or they would be as even as pleats.
    along = on_trunk - on_sleeve
    for spacing, drift, strength in _GUSSET_FOLDS:
        phases = 2 * np.pi * (from_seam + drift * along) / spacing
        shading[share > 0] += strength * np.sin(phases + 0.6 * np.sin(phases))
    return shading, share


def bunched_folds(places: Array) -> Array:
    """[h, w] for places [h, w, 3] on the template. A raised sleeve's folds fan out from the top of its shoulder."""
    x, y, z = np.moveaxis(places, -1, 0)
    offsets = np.dstack([abs(x), y]) - _FAN
    distances, headings = length(offsets), np.arctan2(offsets[..., 0], offsets[..., 1])
    is_near = (distances < _BUNCHED[:, 3].max()) & (z < _BEHIND[0])
    shading, distances, headings = np.zeros(x.shape, np.float32), distances[is_near], headings[is_near]
    for heading, bend, start, end, strength in _BUNCHED:
        swell = np.sin(np.pi * ((distances - start) / (end - start)).clip(0, 1))
        aside = (headings - heading - bend * (distances - start)) * distances / (_FOLD_WIDTH * (0.3 + swell))
        # Under a lit ridge the cloth turns in sharply, and its shadow fades slowly.
        profile = 0.3 * np.exp(-((aside - 0.9) ** 2)) - np.exp(-((aside / np.where(aside > 0, 0.35, 1.3)) ** 2))
        shading[is_near] += strength * swell * profile
    # The armpit itself is stretched so far that its texels would show.
    shading *= ramp(np.hypot(abs(x) - _CREASE[0], y - _SEAM[1, 1]), *_TAUT)
    return np.asarray(shading * ramp(z, *_BEHIND), np.float32)


def in_armpit(places: Array) -> Array:
    """0–1 for places [..., 3] on the template: where a hanging sleeve has a crease that a raised one has not."""
    x, y, _ = np.moveaxis(places, -1, 0)
    return np.asarray(ramp(np.hypot(abs(x) - _CREASE[0], y - _CREASE[1]), *_CREASE_REACH) * ramp(abs(x), *_CHEST))
