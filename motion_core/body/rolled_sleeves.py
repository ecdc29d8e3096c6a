"""The shells of sleeves that are rolled up or turned back."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import at, between, grow, hull_of, noise
from ..common.rotations import frame
from ..parsing import labels as lb
from . import bones
from .bones import Part
from .figure import TORSO
from .lofting import lofted, ring_angles
from .mannequin import Mannequin
from .skinning import Skin
from .surface import Shell
from .swatch import TOPS, Swatch

ROLLS = ("left roll", "right roll")
"""The shells' names."""

_STEP = 0.01
_END_ON = 0.6  # the foreshortening of an arm, from which its outline says nothing
# Shares of the forearm.
_ROLLED, _UNEVEN = (-0.2, 0.4), 0.4  # where rolled sleeves end, and by how much the two may differ
_TURNED = 1.05  # a longer sleeve that widens is a flared one
# In torso lengths.
_CUFF, _ABOVE = (0.03, 0.11), (0.13, 0.24)  # from its end, where each is measured
_JUTTING = 0.028  # by which a turned cuff stands out from its sleeve
_THICKNESS, _WIDEST = 0.016, 0.04
_PAST_HEM = 0.025
_ANGLES = ring_angles(28)
_CREASES = 0.045  # in log colour
_INSIDE_OUT, _LINING = 0.1, (0.2, 0.5)  # in log colour: a roll is a little lighter, unless it is of another cloth
_ENDS_AT = 5  # the ring under which the sleeve ends
_TUCK = -0.06  # as `Shell.tucked`


class _Style(NamedTuple):
    """Each list has a value for each ring, from the elbow's end. Both ends turn in."""

    length: float
    places: list[float]  # as shares of that
    lifts: list[float]  # how far it stands out, in thicknesses
    shades: list[float]  # in log colour


# A crease runs round a roll. A cuff that is turned back once is thin, and flares to its free edge.
_ROLL = _Style(
    0.14,
    [0.03, 0, 0.03, 0.2, 0.4, 0.48, 0.56, 0.8, 0.96, 1, 0.97],
    [-1.5, 0.5, 1, 1.1, 1, 0.8, 1, 1, 0.8, 0.3, -2],
    [-0.6, -0.3, 0.04, 0.03, 0, -0.14, 0.02, 0, -0.06, -0.2, -0.6],
)
_TURN_UP = _Style(
    0.17,
    [0.3, 0.01, 0, 0.07, 0.3, 0.48, 0.66, 0.85, 0.98, 1, 0.85],
    [-0.8, 0.8, 0.95, 0.9, 0.7, 0.55, 0.4, 0.25, 0.15, 0, -0.9],
    [-0.7, -0.4, 0.02, -0.08, -0.03, -0.04, -0.05, -0.06, -0.06, -0.3, -0.9],
)


class _Hem(NamedTuple):
    end: float  # past the elbow, as a share of the forearm
    jut: float  # from the sleeve above it


def rolled_sleeves(body: Mannequin) -> Iterator[Shell]:
    """Sleeves that end at the elbow are nearly always rolled. Further down, a cuff must stand out from its sleeve."""
    left, right = (_hem(body, side) for side in bones.SIDES)
    hems = [each for each in (left, right) if each]
    if body.figure.ink or body.garments.is_coat or not hems:
        return
    ends, juts = np.transpose(hems)
    is_rolled = left and right and _ROLLED[0] < ends.mean() < _ROLLED[1] and np.ptp(ends) < _UNEVEN
    is_turned = ends.min() > 0 and ends.max() < _TURNED and juts.min() > _JUTTING
    if is_rolled or is_turned:
        thickness = np.clip(juts.mean() / 2, _THICKNESS, _WIDEST)
        style = _ROLL if is_rolled else _TURN_UP
        yield from (_roll(body, side, ends.mean(), style, thickness) for side in bones.SIDES)


def _hem(body: Mannequin, side: bones.Side) -> _Hem | None:
    if side.arm_part in body.hidden_parts or body.fit.foreshortening[[side.upper_arm, side.forearm]].max() > _END_ON:
        return None
    figure, joints = body.figure, body.fit.posture.joints[[side.upper_arm, side.forearm, side.hand], :2]
    joints = np.vstack([joints, lerp(joints[1], joints[2], 1.3)])
    reached = np.append(0, np.cumsum(length(np.diff(joints, axis=0)))) / TORSO
    stations = np.arange(0, reached[-1], _STEP)
    axis = np.column_stack([np.interp(stations, reached, each) for each in joints.T])
    is_sleeve = at(lb.select(body.garments.labels, TOPS) & figure.person, axis)
    is_skin = at(lb.select(body.garments.labels, lb.SKIN) & figure.person, axis)
    end = stations[np.cumsum(1.0 * is_sleeve - is_skin).argmax()]
    if not is_skin[stations > end].any() or end < _ABOVE[1]:
        return None

    outward = unit(gaussian_filter1d(axis, 5, 0, 1, mode="nearest"))[:, ::-1] * (1, -1)
    outward *= np.sign(np.sum(outward * (axis - body.fit.posture.joints[bones.SPINE1, :2])))
    rays = axis[:, None] + np.arange(0.3 * TORSO)[:, None] * outward[:, None]
    radii = np.minimum.accumulate(between(figure.matte, rays), 1).sum(1) / TORSO
    cuff, above = (radii[(end - stations > near) & (end - stations < far)] for near, far in (_CUFF, _ABOVE))
    return _Hem((end - reached[1]) / (reached[2] - reached[1]), np.median(cuff) - np.median(above))


def _roll(body: Mannequin, side: bones.Side, end: float, style: _Style, thickness: float) -> Shell:
    """A thick ring round the sleeve, made in the bind pose."""
    template, fit = body.template, body.fit
    elbow, wrist = fit.joints[[side.forearm, side.hand]]
    axes, arm = frame(np.eye(3)[0], unit(wrist - elbow)), template.within(side.arm_part)
    local = (Skin.of(template.weights, fit.joints).unpose(body.lasting, fit.posture)[arm] - elbow) @ axes
    shares, lifts = np.array([style.places, style.lifts])[..., None]
    levels = end * length(wrist - elbow) + _PAST_HEM - style.length * (1 - shares)

    under = (local[:, 1] > levels.min() - 2 * _STEP) & (local[:, 1] < levels.max())
    low, high = np.quantile(local[under], [0.03, 0.97], axis=0)
    (x, _, z), (wide, _, deep) = (low + high) / 2, (high - low) / 2
    askew = 0.008 * np.sin(_ANGLES + 1) + 0.004 * np.sin(3 * _ANGLES)
    across, behind = (radius + thickness * lifts for radius in (wide, deep))
    ring = np.dstack(np.broadcast_arrays(x + across * np.sin(_ANGLES), levels + askew, z - behind * np.cos(_ANGLES)))

    nearness = ramp(abs(local[:, 1] - levels), 0.08, 0) + 1e-9
    weights = np.repeat((nearness @ template.weights[arm]) / nearness.sum(1, keepdims=True), len(_ANGLES), 0)
    rings = Skin.of(weights, fit.joints).pose(elbow + ring.reshape(-1, 3) @ axes.T, fit.posture)
    top = lb.select(body.garments.labels, TOPS) & body.figure.person
    pixels, label = hull_of(rings, body.figure.size) & top, lb.commonest(body.garments.labels[top])
    rings, weights = (each.reshape(*ring.shape[:2], -1) for each in (rings, weights))
    shell = lofted(ROLLS[bones.SIDES.index(side)], label, rings, weights, np.ones((2, 2)), grow(pixels, -2), _TUCK)
    return replace(shell, shades=tuple(style.shades))


def sleeve_end(arm: Swatch, part: Part, body: Mannequin, shells: list[Shell]) -> int | None:
    """The row of an arm's chart that lies inside its roll, if it has one."""
    roll = next((each for each in shells if each.name == ROLLS[bones.ARMS.index(part)]), None)
    if roll is None:
        return None
    own = body.template.within(part)
    ring = roll.vertices.reshape(-1, len(_ANGLES), 3)[_ENDS_AT]
    under = body.template.vertices[0, own][KDTree(body.lasting[own]).query(ring)[1]]
    return int(length(arm.surface.mean(1) - under.mean(0)).argmin())


def roll_colours(shape: tuple[int, ...], profile: tuple[float, ...], sleeve: Array, seen: Array, torso: float) -> Array:
    """Creased log colours [h, w, 3], in the `sleeve`'s tone [3] unless what is `seen` [N, 3] has another."""
    own = seen.mean(0) if len(seen) else sleeve
    tone = lerp(sleeve + _INSIDE_OUT, own, ramp(float(abs(own - sleeve).max()), *_LINING))
    creases = noise(shape, 0.06 * torso, 0.008 * torso)
    down = np.linspace(0, len(profile) - 1, shape[0])[:, None]
    shades = np.interp(down, np.arange(len(profile)), profile) + _CREASES * creases
    return np.asarray(tone + shades[..., None], np.float32)
