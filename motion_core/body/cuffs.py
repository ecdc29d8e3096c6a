"""The shells of sleeves that flare out over the hands."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..common.arrays import Array, lerp, ramp, unit
from ..common.imaging import grow, touching
from ..common.rotations import frame
from ..parsing import labels as lb
from ..rendering.raster import FAR
from . import bones
from .bones import LEGS, Part
from .figure import TORSO
from .lofting import ANGLES, Upright, lofted, spans
from .mannequin import Mannequin
from .skinning import Skin
from .surface import Shell
from .swatch import TOPS

_RINGS, _FLUTES = 12, 7
_FLARE = 1.35  # the least width of a flared cuff, over that of its sleeve
_TUCK = -0.14  # as `Shell.tucked`
# In torso lengths.
_START, _ENDS = -0.3, (0.04, 0.3)  # past the wrist: where it leaves the sleeve, and the nearest and furthest end
_RADII = (0.13, 0.2)  # of its opening, which must hold a hand
_PAST_WRIST = 0.11  # the most that it covers of a hand


def cuffs(body: Mannequin) -> Iterator[Shell]:
    """Both sleeves must show a flare, clear of the body."""
    measured = [_measured(body, side) for side in bones.SIDES]
    flares = [each for each in measured if each]
    if len(flares) == len(measured):
        end, radius = np.mean([each[1:] for each in flares], 0)
        for side, (pixels, *own) in zip(bones.SIDES, flares, strict=True):
            lasting = _cuff(body, side, pixels, min(end, _PAST_WRIST), np.clip(radius, *_RADII)).vertices
            yield replace(_cuff(body, side, grow(pixels, -3), *own), lasting=lasting)


def _measured(body: Mannequin, side: bones.Side) -> tuple[Array, float, float] | None:
    """Its pixels [H, W], how far it reaches past the wrist, and its radius there."""
    figure, (elbow, wrist) = body.figure, body.fit.posture.joints[[side.forearm, side.hand]]
    beside_body = ~grow(body.depths(Part.TRUNK, *LEGS)[0] < FAR, 0.03 * TORSO)
    beside_body &= ~body.garments.skirt | (body.garments.labels == lb.Label.UPPER_CLOTHES) & (not body.garments.is_coat)
    cloth = lb.select(body.garments.labels, TOPS) & figure.person & beside_body
    cloth = touching(cloth & figure.around([side.joints.wrist] * 2, 0.45), body.view[1] == side.arm_part)
    if not cloth.any() or body.fit.foreshortening[side.forearm] > 0.6:
        return None
    upright = Upright(unit((wrist - elbow)[:2]))
    places = (upright.pixels(cloth) - upright.local(wrist)) / TORSO
    end = float(np.quantile(places[:, 1], 0.98))
    if not _ENDS[0] < end < _ENDS[1]:
        return None
    left, right = spans(places, np.linspace(_START, end, _RINGS))
    sleeve, opening = np.median((right - left)[:3]), (right - left)[_RINGS // 2 :].max()
    return (cloth, end, opening / 2) if opening > _FLARE * sleeve else None


def _cuff(body: Mannequin, side: bones.Side, pixels: Array, end: float, radius: float) -> Shell:
    """A fluted bell, made in the bind pose."""
    fit, levels = body.fit, np.linspace(_START, end, _RINGS)[:, None]
    opened = ramp(levels, _START, 2 * end - _START) * 2
    radii = lerp(0.06, radius, opened) * (1 + 0.08 * opened * np.cos(_FLUTES * ANGLES))
    local = np.dstack(np.broadcast_arrays(radii * np.sin(ANGLES), levels, -radii * np.cos(ANGLES)))
    axes = frame(np.eye(3)[0], unit(fit.joints[side.hand] - fit.joints[side.forearm]))
    bind = fit.joints[side.hand] + local.reshape(-1, 3) @ axes.T
    on_hand = np.repeat(0.7 * ramp(levels, -0.08, 0.08), len(ANGLES), 0)
    weights = lerp(np.eye(bones.COUNT)[side.forearm], np.eye(bones.COUNT)[side.hand], on_hand)
    rings = Skin.of(weights, fit.joints).pose(bind, fit.posture).reshape(local.shape)
    label = lb.commonest(body.garments.labels[pixels])
    weights = weights.reshape(_RINGS, len(ANGLES), -1)
    return lofted(f"cuff {side.sign}", label, rings, weights, np.ones((2, 2)), pixels, _TUCK * opened)
