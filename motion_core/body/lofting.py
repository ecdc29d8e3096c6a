"""Shells made of rings that follow a garment's outline: skirts and coats, long hair, and hats."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.ndimage import gaussian_filter, gaussian_filter1d, maximum_filter1d, median_filter
from scipy.spatial import KDTree

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import at, blur, from_nearest, grow
from ..common.meshes import grid_faces
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose import skeleton as sk
from . import bones
from .bones import ARMS, LEGS, Part
from .figure import TORSO, Figure
from .garments import Garments
from .mannequin import Mannequin
from .surface import Chart, Shell

_COLUMNS = 56
_ANGLES = (np.arange(_COLUMNS) / _COLUMNS - 0.5) * 2 * np.pi  # from the camera's side towards +x
_FINE = 8  # texels of alpha between two vertices
_CLEARANCE = 0.008 * TORSO
_WAIST = -0.28  # torso lengths below the hips, where a skirt leaves the body
_SKIRT_ROUNDNESS = 0.72  # its depth over its width, once it hangs free


@dataclass(frozen=True)
class _Upright:
    """The picture's plane, turned so that a shell's axis points down."""

    down: Array  # [2]

    @property
    def _matrix(self) -> Array:
        x, y = self.down
        return np.array([[y, x, 0], [-x, y, 0], [0, 0, 1]])

    def local(self, points: Array) -> Array:
        return np.asarray(points @ self._matrix)

    def in_figure(self, points: Array) -> Array:
        return np.asarray(points @ self._matrix.T)

    def pixels(self, mask: Array) -> Array:
        """[N, 3]: the local places of a mask's pixels."""
        rows, columns = np.nonzero(mask)
        return self.local(np.column_stack([columns, rows, np.zeros(len(rows))]))


def _spans(points: Array, levels: Array, axis: int = 0) -> tuple[Array, Array]:
    """The least and the greatest `axis` of points [N, 3] at each level of y. An empty level takes its neighbours'."""
    nearest = np.interp(points[:, 1], levels, np.arange(len(levels)), -1, -1).round().astype(int)
    low, high = np.full(len(levels) + 1, np.inf), np.full(len(levels) + 1, -np.inf)
    np.minimum.at(low, nearest, points[:, axis])
    np.maximum.at(high, nearest, points[:, axis])
    found = np.isfinite(low[:-1])
    if not found.any():
        return np.full(len(levels), points[:, axis].min()), np.full(len(levels), points[:, axis].max())
    return np.interp(levels, levels[found], low[:-1][found]), np.interp(levels, levels[found], high[:-1][found])


def _soft(values: Array, rings: float = 1.0) -> Array:
    return np.asarray(gaussian_filter1d(values, rings, axis=0, mode="nearest"))


def _rings(levels: Array, left: Array, right: Array, near: Array, far: Array, squareness: Array | float = 1) -> Array:
    """[R, C, 3]: an ellipse at each level, or a fuller shape for a `squareness` [R] above 1."""
    power = 1 / np.broadcast_to(squareness, levels.shape)[:, None]
    across, behind = (np.sign(each) * abs(each) ** power for each in (np.sin(_ANGLES), -np.cos(_ANGLES)))
    x, z = lerp(left[:, None], right[:, None], (1 + across) / 2), lerp(near[:, None], far[:, None], (1 + behind) / 2)
    return np.stack([x, np.broadcast_to(levels[:, None], x.shape), z], -1)


def _clear_of(rings: Array, front: Array, back: Array, wanted: Array | float = 1) -> Array:
    """Rings in the figure, moved in depth until they lie outside the depth maps of the body's `front` and `back`."""
    in_front = np.cos(_ANGLES) > 0
    limit = np.where(in_front, at(front, rings) - _CLEARANCE, at(back, rings) + _CLEARANCE)
    sign = np.where(in_front, -1, 1)
    lift = np.maximum(sign * (limit - rings[..., 2]), 0) * wanted * ramp(abs(np.cos(_ANGLES)), 0, 0.3)
    for _ in range(3):
        lift = np.maximum(lift, gaussian_filter(lift, 1.2, mode=("nearest", "wrap")))
    rings = rings.copy()
    rings[..., 2] += sign * gaussian_filter(lift, 0.6, mode=("nearest", "wrap"))
    return rings


def _finely(rings: Array) -> tuple[Array, Array]:
    """Places [h, w, 3] of the chart's texels of alpha, and their angles [w]."""
    rows = (np.arange(_FINE * (len(rings) - 1)) + 0.5) / _FINE
    columns = (np.arange(_FINE * _COLUMNS) + 0.5) / _FINE
    x, y = np.meshgrid(np.float32(columns), np.float32(rows))
    places = cv2.remap(rings.astype(np.float32), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
    return places, (columns / _COLUMNS - 0.5) * 2 * np.pi


def _shell(name: str, label: Label, rings: Array, weights: Array, alpha: Array, pixels: Array) -> Shell:
    faces = grid_faces(*rings.shape[:2])
    girth = float(np.quantile(length(rings - np.roll(rings, 1, 1)).sum(1), 0.6))
    step = float(length(np.diff(rings, axis=0)).mean())
    heights, angles = np.meshgrid(step * np.arange(len(rings)), _ANGLES, indexing="ij")
    chart = Chart.around(angles.ravel(), heights.ravel(), faces, girth)
    weights = weights.reshape(-1, bones.COUNT)
    return Shell(name, label, rings.reshape(-1, 3), faces, weights, chart, alpha.astype(np.float32), pixels)


def _last_rows(inside: Array) -> Array:
    """[w]: the last row in which each column of [h, w] is True, or 0."""
    return np.asarray((inside * np.arange(len(inside))[:, None]).max(0), float)


def skirt(figure: Figure, garments: Garments, body: Mannequin) -> Shell:
    """From the waist to the hem, round both legs."""
    points = figure.keypoints
    knees = points[[sk.L_KNEE, sk.R_KNEE], :2].mean(0)
    upright = _Upright(unit(unit(knees - points[sk.MID_HIP, :2]) + figure.down))
    in_front = grow(body.arms_shown, 0.02 * TORSO) | figure.showing(*lb.ARMS) | garments.bag | garments.long_hair
    pixels = garments.skirt & ~in_front
    cloth, hips = upright.pixels(pixels), upright.local(points[sk.MID_HIP])
    levels = np.linspace(hips[1] + _WAIST * TORSO, max(cloth[:, 1].max(), hips[1]) + 2, 44)
    below = (levels - hips[1]) / TORSO

    core = upright.local(body.vertices[body.template.within(Part.TRUNK, *LEGS)])
    trunk_left, trunk_right = _spans(core, levels)
    near, far = _spans(core, levels, 2)
    sides = []
    for sign, edge, trunk in zip((-1, 1), _spans(cloth, levels), (trunk_left, trunk_right), strict=True):
        beside = upright.in_figure(np.column_stack([edge + sign * 0.02 * TORSO, levels, 0 * levels]))
        seen = ~at(in_front, beside) & (below > -0.05)
        reach = sign * np.where(below > -0.05, edge, trunk)
        known = seen | (below <= -0.05) | (levels == levels[-1])
        reach = np.maximum(reach, np.interp(levels, levels[known], reach[known]))
        # The outline narrows where the hem curves, but the cloth does not.
        near_hem = levels > levels[-1] - 0.22 * np.ptp(levels)
        reach[near_hem] = np.maximum.accumulate(reach[near_hem])
        reach = np.maximum(reach, np.where(below < 0.35, sign * trunk, -np.inf))
        sides.append(sign * (_soft(reach, 0.7) + 0.5))
    left, right = sides

    hanging = ramp(below, -0.1, 0.5)
    near, far = np.minimum.accumulate(near), np.maximum.accumulate(far)
    spare = np.maximum(_SKIRT_ROUNDNESS * (right - left) - (far - near), 0) * hanging / 2
    near, far = _soft(near - spare, 2), _soft(far + spare, 2)
    rings = upright.in_figure(_rings(levels, left, right, near, far, lerp(1.15, 1.05, hanging)))
    rings = _clear_of(rings, *body.depths(Part.TRUNK, *LEGS))

    alpha = _skirt_alpha(figure, garments, rings, in_front)
    label = (
        Label.UPPER_CLOTHES
        if garments.is_coat
        else Label(np.bincount(garments.labels[pixels & (figure.below_hips > 0)], minlength=Label.SKIRT + 1).argmax())
    )
    return _shell("skirt", label, rings, _skirt_weights(body, rings, upright, below), alpha, pixels)


def _skirt_alpha(figure: Figure, garments: Garments, rings: Array, in_front: Array) -> Array:
    """Cut the hem, and a coat's opening."""
    places, angles = _finely(rings)
    centres = places.mean(1, keepdims=True)
    cloth = from_nearest(garments.skirt, ~in_front)
    inside = at(cloth, lerp(centres, places, 0.95)) & (abs(np.sin(angles)) < 0.97)
    hem = _last_rows(inside)
    hem = np.interp(angles, angles[hem > 0], hem[hem > 0], period=2 * np.pi) if hem.any() else hem
    hem = median_filter(hem, 9, mode="wrap")
    # An opening or a slit is in the front only.
    closed = -maximum_filter1d(-maximum_filter1d(hem, len(hem) // 5, mode="wrap"), len(hem) // 5, mode="wrap")
    closed = gaussian_filter1d(closed, 5, mode="wrap")
    hem = lerp(closed, gaussian_filter1d(hem, 1, mode="wrap"), ramp(np.cos(angles), 0.1, 0.35))
    rows = np.arange(len(places))[:, None]
    alpha = ramp(hem + 1 - rows, -1, 1) * ramp(rows, 0, 3 * _FINE)
    if garments.is_coat:
        opening = blur(~cloth & figure.person & (figure.below_hips > -0.1), 1.5)
        alpha *= 1 - ramp(at(opening, places), 0.35, 0.65) * (np.cos(angles) > 0.5)
    return np.asarray(alpha)


def _skirt_weights(body: Mannequin, rings: Array, upright: _Upright, below: Array) -> Array:
    """The waist moves as the body does. Further down, each side follows its own leg."""
    trunk = body.template.within(Part.TRUNK)
    at_waist = body.template.weights[trunk][KDTree(body.vertices[trunk]).query(rings, 6)[1]].mean(2)
    joints = body.fit.posture.joints
    leftward = unit(joints[bones.SIDES[0].thigh] - joints[bones.SIDES[1].thigh])
    across = (rings - rings.mean(1, keepdims=True)) @ leftward
    across /= abs(across).max(1, keepdims=True)
    hanging = np.zeros_like(at_waist)
    for side in bones.SIDES:
        knee = (upright.local(joints[side.shin] - joints[side.thigh])[1]) / TORSO
        own, on_shin = ramp(side.sign * across, -0.8, 0.8), 0.75 * ramp(below, knee - 0.2, knee + 0.3)[:, None]
        hanging[..., side.thigh], hanging[..., side.shin] = own * (1 - on_shin), own * on_shin
    hanging[..., bones.HIPS] = ramp(below, 0.5, -0.1)[:, None] * 0.6
    hanging /= hanging.sum(-1, keepdims=True)
    return lerp(at_waist, hanging, ramp(below, -0.12, 0.25)[:, None, None])


def _crowned_levels(top: float, bottom: float, radius: float, count: int) -> Array:
    """Levels that are evenly spaced over a dome of `radius` and the sides below it."""
    radius = min(radius, bottom - top)
    along = np.linspace(0, bottom - top + radius * (np.pi / 2 - 1), count)
    dome = radius * (1 - np.cos(np.minimum(along / radius, np.pi / 2)))
    return np.asarray(top + dome + np.maximum(along - radius * np.pi / 2, 0) + 1e-3 * np.arange(count))


def _crowned_spans(points: Array, levels: Array) -> tuple[Array, Array]:
    """The outline's left and right, closed at the top."""
    rows = np.arange(levels[0], levels[-1] + 2)
    left, right = (np.interp(levels, rows, _soft(edge, 1.2)) for edge in _spans(points, rows))
    left, right = left - 0.5, right + 0.5
    left[0] = right[0] = (left[1] + right[1]) / 2
    return left, right


def _head_upright(body: Mannequin) -> _Upright:
    return _Upright(unit(body.fit.posture.rotations[bones.HEAD][:2, 1]))


def hair(figure: Figure, garments: Garments, body: Mannequin) -> Shell:
    """Over the skull, down the back, and over the chest where the photo shows it there."""
    upright, template = _Upright(unit(_head_upright(body).down + 2 * figure.down)), body.template
    head = upright.local(body.vertices[template.within(Part.HEAD)])
    locks, chin = upright.pixels(garments.long_hair), head[:, 1].max()
    half_width, middle = np.ptp(head[:, 0]) / 2, (head[:, 0].min() + head[:, 0].max()) / 2
    visible_end = locks[:, 1].max()
    # Hair that goes behind the shoulders does not end there.
    behind_shoulders = visible_end > chin + 0.04 * TORSO
    end = max(visible_end, chin + 0.4 * TORSO) if behind_shoulders else visible_end
    top = min(locks[:, 1].min(), np.inf if garments.hat.any() else head[:, 1].min())
    levels = (
        _crowned_levels(top - 0.5, end + 2, 0 if garments.hat.any() else 1.1 * half_width, 48)
        if not garments.hat.any()
        else np.linspace(top, end + 2, 48)
    )
    left, right = _crowned_spans(np.vstack([locks, head[head[:, 1] > top]]), levels)
    curtain = half_width * ramp(levels, chin - 0.15 * TORSO, chin + 0.1 * TORSO) * behind_shoulders
    falling = levels > chin - 0.1 * TORSO
    left = np.where(falling, _soft(np.minimum(left, middle - curtain), 0.8), left)
    right = np.where(falling, _soft(np.maximum(right, middle + curtain), 0.8), right)

    near, far = _spans(head, levels, 2)
    skull_left, skull_right = _spans(head, levels)
    thickness = np.clip((right - left - (skull_right - skull_left)) / 2, 0.012 * TORSO, 0.05 * TORSO)
    centre = (head[:, 2].min() + head[:, 2].max()) / 2
    above_skull = np.minimum(1, (right - left) / (1.6 * half_width))
    brow = head[:, 1].min() + 0.4 * np.ptp(head[:, 1])
    near = lerp(
        near - 0.3 * thickness, centre - 0.45 * half_width, ramp(levels, brow - 0.02 * TORSO, brow + 0.14 * TORSO)
    )
    far = np.maximum.accumulate(far + 0.8 * thickness) - 0.05 * TORSO * ramp(levels, brow, chin)
    crown = np.where(levels < brow, above_skull, 1)
    near, far = (centre + crown * (_soft(each, 1.5) - centre) for each in (near, far))
    rings = upright.in_figure(_rings(levels, left, right, near, far))
    shown = at(blur(grow(garments.long_hair, 3), 2), rings)
    rings = _clear_of(
        rings, *body.depths(Part.TRUNK, Part.NECK, Part.HEAD, *ARMS), np.where(np.cos(_ANGLES) > 0, shown, 1)
    )

    places, angles = _finely(rings)
    heights = upright.local(places)[..., 1]
    is_hair = lb.select(garments.labels, (Label.HAIR, Label.HAT)) & grow(garments.long_hair, 0.04 * TORSO)
    front = at(blur(is_hair & grow(figure.person, 2), 0.8), places)
    strands = np.random.default_rng(0).normal(size=len(angles))
    strands = 2 * gaussian_filter1d(strands, 1.2, mode="wrap") + 3 * gaussian_filter1d(strands, 6, mode="wrap")
    drop = end - chin
    tips = end - (0.35 * max(drop, 0) + 0.02 * TORSO) * np.sin(angles) ** 2 + 0.012 * TORSO * (strands - 1)
    back = ramp(heights, tips, tips - 0.04 * TORSO) * at(blur(grow(figure.person, 0.02 * TORSO), 1), places)
    alpha = lerp(back, front, ramp(np.cos(angles), -0.1, 0.25))

    trunk = template.within(Part.TRUNK)
    weights = template.weights[trunk][KDTree(body.vertices[trunk]).query(rings, 8)[1]].mean(2)
    weights[..., bones.CHEST] += 1.5
    weights /= weights.sum(-1, keepdims=True)
    on_head = ramp(levels, chin + 0.22 * TORSO, chin - 0.1 * TORSO) if behind_shoulders else np.ones(len(levels))
    weights = lerp(weights, np.eye(bones.COUNT)[bones.HEAD], on_head[:, None, None])
    return _shell("hair", Label.HAIR, rings, weights, alpha, garments.long_hair)


def hat(figure: Figure, garments: Garments, body: Mannequin) -> Shell:
    """As deep as it is wide, so that a brim goes all the way round."""
    upright = _head_upright(body)
    head = upright.local(body.vertices[body.template.within(Part.HEAD)])
    felt = upright.pixels(garments.hat)
    levels = _crowned_levels(felt[:, 1].min() - 0.5, felt[:, 1].max() + 1, 0.25 * np.ptp(felt[:, 0]), 40)
    left, right = _crowned_spans(felt, levels)
    skull = head[head[:, 1] < head[:, 1].min() + 0.45 * np.ptp(head[:, 1])]
    centre, radii = (skull[:, 2].min() + skull[:, 2].max()) / 2, (right - left) / 2
    radii += np.minimum(0.3 * radii, max(np.ptp(skull[:, 2]) - np.ptp(skull[:, 0]), 0) / 2)
    rings = upright.in_figure(_rings(levels, left, right, centre - radii, centre + radii))
    shown = at(blur(grow(garments.hat, 2), 1.5), rings)
    rings = _clear_of(rings, *body.depths(Part.HEAD), np.where(np.cos(_ANGLES) > 0, shown, 1))
    places, angles = _finely(rings)
    front = at(blur((garments.labels == Label.HAT) & grow(garments.hat, 4), 0.8), places)
    alpha = lerp(at(blur(grow(figure.person, 3), 1), places), front, ramp(np.cos(angles), -0.1, 0.2))
    weights = np.tile(np.eye(bones.COUNT)[bones.HEAD], (*rings.shape[:2], 1))
    return _shell("hat", Label.HAT, rings, weights, alpha, garments.hat)
