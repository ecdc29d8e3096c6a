"""The folds, seams and hems that clothes have where the photo does not show them. Detail is in log colour."""

import cv2
import numpy as np

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import signed_distance, wrapped_blur
from ..parsing.labels import Label
from .bones import ARMS, LEGS, Part
from .materials import Worn
from .swatch import SKIN, Swatch

_SEAM, _HEM_SHADOW, _EDGE = 0.2, 0.3, 0.22  # how much darker each is
# In torso lengths.
_THREAD, _HEM, _SHADOW_REACH = 0.004, 0.03, 0.022
_DRAPE, _CREASE = (0.022, 0.2), (0.07, 0.014)  # the width and the height of a fold that hangs, and of one at a joint
# Where cloth gathers: its share of the way down a chart, and how far that reaches.
_GATHERS: dict[Part | str, tuple[tuple[float, float], ...]] = {
    Part.TRUNK: ((0.72, 0.1),),
    **dict.fromkeys(ARMS, ((0.52, 0.16), (0.9, 0.12))),
    **dict.fromkeys(LEGS, ((0.1, 0.07), (0.45, 0.12), (0.93, 0.1))),
}
_SEAT = 0.17  # the height on the template at which the legs begin
_WAIST, _ARMHOLES = -0.25, -0.7  # at which a skirt begins, and at which those end
_TROUSER_SEAM = 0.03  # behind the top's, or the two would look like one garment
_HOOD_RIM = 0.36  # of the way down its chart
_UNCREASED = (SKIN, Label.HAIR, Label.BELT)


def tailoring(swatch: Swatch, materials: Array, torso: float, contrasts: Array, worn: Worn) -> Array:
    """[h, w, 1]. `contrasts` [256] is that of each material's folds, and `torso` is in texels."""
    is_cloth = ~np.isin(materials, _UNCREASED)
    detail = wrapped_blur(_hems(materials, torso, swatch.name in ARMS), 2.5, 0.4)
    if swatch.name == Part.TRUNK:  # an armhole is no hem
        detail = np.where(swatch.surface[..., 1] > _ARMHOLES, detail, _bound_edges(materials, torso))
    if is_cloth.any():
        detail += is_cloth * (contrasts[materials] * _folds(swatch, torso, worn) + _seams(swatch, materials, torso))
    return detail[..., None]


def _folds(swatch: Swatch, torso: float, worn: Worn) -> Array:
    """[h, w] of about unit contrast. Cloth hangs in long folds, and creases at the joints."""
    random, shape = np.random.default_rng(len(str(swatch.name)) + swatch.trust.size), swatch.trust.shape
    texels = np.indices(shape, np.float32)

    def noise(across: float, along: float) -> Array:
        coarse = random.standard_normal((shape[0] // 2, shape[1] // 2), np.float32)
        field = cv2.resize(wrapped_blur(coarse, across * torso / 2, along * torso / 2), shape[::-1])
        return np.asarray((field - field.mean()) / (field.std() + 1e-9))

    def shading(size: tuple[float, float], axis: int, sway: float) -> Array:
        """Round ridges between narrow valleys, lit from one side."""
        swayed = texels.copy()
        swayed[axis] += sway * torso * noise(0.15, 0.15)
        field = cv2.remap(noise(*size), swayed[1], swayed[0], cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        height = np.sqrt(field**2 + 0.3)
        slope = np.gradient(height, axis=axis)
        return np.asarray(np.tanh(0.6 * slope / (slope.std() + 1e-9)) + 1.5 * np.tanh(2 * (height - 1)) - 0.2)

    down = texels[0, :, :1] / shape[0]
    creased: Array = np.zeros_like(down)
    for place, reach in _GATHERS.get(swatch.name, ()):
        creased += np.exp(-(((down - place) / reach) ** 2))
    hanging = lerp(0.15, 1, ramp(down, 0.1, 0.5)) * (1 - creased.clip(0, 1)) * (0.5 if swatch.name in ARMS else 1)
    if swatch.name in (Part.TRUNK, *LEGS):  # folds must not end at the seam below the trunk
        seam = _WAIST if worn.skirt or worn.has_coat else _SEAT
        hanging, creased = (each * ramp(abs(swatch.surface[..., 1] - seam), 0.03, 0.3) for each in (hanging, creased))
    patchy = ramp(noise(0.1, 0.15), -1.5, 1.2)
    folds = 1.4 * patchy * (hanging * shading(_DRAPE, 1, 0.012) + creased * shading(_CREASE, 0, 0.035))
    return np.asarray(np.minimum(folds, 0.4 * folds))  # or all cloth would shine like satin


def _seams(swatch: Swatch, materials: Array, torso: float) -> Array:
    """[h, w]: down both sides, down the seat of trousers, and down a hood and round its rim."""
    if swatch.name == "hood":
        rows, columns = np.indices(materials.shape, np.float32) + 0.5
        from_back = np.minimum(columns, materials.shape[1] - columns)
        return 2 * _seam(np.minimum(from_back, abs(rows - _HOOD_RIM * len(rows))) / torso)
    if swatch.name not in (Part.TRUNK, *LEGS):
        return np.zeros(materials.shape, np.float32)
    x, _, z = np.moveaxis(swatch.surface, -1, 0)
    distance = abs(z - np.median(z, 1, keepdims=True) - _TROUSER_SEAM * (materials == Label.TROUSERS))
    if swatch.name == Part.TRUNK:
        distance = np.where((materials == Label.TROUSERS) & (z > 0), np.minimum(distance, abs(x)), distance)
    return _seam(distance)


def _seam(distance: Array) -> Array:
    return np.asarray(_SEAM * (0.15 * ramp(distance, 6 * _THREAD, _THREAD) - ramp(distance, 1.5 * _THREAD, 0)))


def _bound_edges(materials: Array, torso: float) -> Array:
    """[h, w]: a neckline or an armhole has a thickness, without which pale cloth looks like paint on the skin."""
    outside = signed_distance(materials != SKIN) / torso
    return np.asarray(-_EDGE * np.exp(-abs(outside) / np.where(outside > 0, 2.5 * _THREAD, _THREAD)), np.float32)


def _hems(materials: Array, torso: float, is_sleeve: bool) -> Array:
    """[h, w]: a garment's lower edge is stitched, and shades what is below it."""
    rows = np.arange(len(materials), dtype=np.float32)[:, None]
    is_edge = (materials != np.roll(materials, 1, 0)) & ~np.isin(np.roll(materials, 1, 0), (SKIN, Label.HAIR))
    is_edge[0] = False
    is_edge[-1] |= is_sleeve & (materials[-2] != SKIN)
    below = (rows - np.maximum.accumulate(np.where(is_edge, rows, -torso), 0)) / torso
    above = (np.minimum.accumulate(np.where(is_edge, rows, len(rows) + torso)[::-1], 0)[::-1] - rows) / torso
    stitch = ramp(abs(above - _HEM * (1 + 2 * is_sleeve * is_edge[-1])), 1.5 * _THREAD, 0)
    stitch *= (materials != Label.BELT).all(0)  # over a belt a top is tucked in
    shadow = _HEM_SHADOW * np.exp(-below / _SHADOW_REACH)
    return np.asarray(-shadow - _EDGE * ramp(above, 2 * _THREAD, 0) - 0.5 * _SEAM * stitch, np.float32)
