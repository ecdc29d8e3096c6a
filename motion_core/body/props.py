"""Shells inflated from their own outline: bags, capes, horns and whatever else the body does not reach."""

from collections.abc import Iterator

import cv2
import numpy as np
from scipy.spatial import KDTree

from ..common.arrays import Array, length
from ..common.imaging import Box, at, blur, distance_to, from_nearest, grow, resize
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..rendering.raster import rasterise
from . import bones
from .bones import HANDS, Part
from .figure import TORSO, Figure
from .garments import Garments
from .mannequin import Mannequin
from .surface import Chart, Shell

# In torso lengths, or their squares.
_THINNEST = 0.02  # half the width of what is no longer a fault of the outline
_SMALLEST, _CAPE_AREA = 0.006, 0.12
_ROOT = 0.08  # how far a prop continues behind the body, so that no gap opens
_GRIP = 0.3  # from a wrist, within which a bag is held
_CELL = 0.025
_THICKEST = 0.09


def props(figure: Figure, garments: Garments, body: Mannequin, shells: list[Shell]) -> Iterator[Shell]:
    for index, bag in enumerate(_patches(garments.bag)):
        yield _bag(f"bag {index}", figure, body, bag)
    covered = rasterise(body.vertices, body.template.faces, figure.size).face >= 0
    for shell in shells:
        covered |= rasterise(shell.vertices, shell.faces, figure.size).face >= 0
    left_over = figure.person & figure.in_picture & ~covered & ~garments.bag & ~lb.select(garments.labels, lb.SKIN)
    thick = grow(grow(left_over, -_THINNEST * TORSO), 2 * _THINNEST * TORSO) & left_over
    patches = [patch for patch in _patches(thick) if (grow(patch, 2) & covered).any()]
    large = [patch for patch in patches if patch.sum() > _CAPE_AREA * TORSO**2]
    if len(large) > 1:
        yield _cape(figure, body, np.any(large, 0), covered)
    for index, patch in enumerate(patches):
        if len(large) < 2 or not any(patch is each for each in large):
            yield _growth(f"prop {index}", figure, body, patch, covered)


def _patches(mask: Array) -> list[Array]:
    count, patches, stats, _ = cv2.connectedComponentsWithStats(mask.astype(np.uint8))
    return [patches == index for index in range(1, count) if stats[index, cv2.CC_STAT_AREA] > _SMALLEST * TORSO**2]


def _places(mask: Array) -> Array:
    return np.argwhere(mask)[:, ::-1]


def _bag(name: str, figure: Figure, body: Mannequin, pixels: Array) -> Shell:
    """It goes with a hand that is near its top, and otherwise with the hips."""
    places, joints = _places(pixels), body.fit.posture.joints
    top = places[places[:, 1] <= np.quantile(places[:, 1], 0.3)]
    distances = [length(top - joints[side.knuckle, :2]).min() for side in bones.SIDES]
    side = bones.SIDES[int(np.argmin(distances))]
    is_held = min(distances) < _GRIP * TORSO
    front = body.depths(Part.TRUNK, *bones.LEGS)[0][pixels].min()
    depth = joints[side.knuckle, 2] if is_held else min(front - 0.03 * TORSO, joints[bones.HIPS, 2])
    shape = pixels
    if is_held:  # a strap reaches the hand, even where the photo hides it
        grip = joints[side.knuckle, :2].round().astype(int)
        nearest = top[length(top - grip).argmin()]
        shape = cv2.line(pixels.astype(np.uint8), grip.tolist(), nearest.tolist(), (1,), round(0.025 * TORSO)) > 0
    weights = np.eye(bones.COUNT)[side.hand if is_held else bones.HIPS]
    return _pillow(name, Label.BAG, shape, pixels, np.full(pixels.shape, depth), weights, _THICKEST)


def _growth(name: str, figure: Figure, body: Mannequin, pixels: Array, covered: Array) -> Shell:
    """It moves as the surface that it touches does."""
    solid = ~body.template.within(*HANDS)
    contact = _places(grow(pixels, 2) & covered)
    nearest = KDTree(body.vertices[solid, :2]).query(contact, 4)[1].ravel()
    weights, depth = body.template.weights[solid][nearest].mean(0), np.median(body.vertices[solid][nearest, 2])
    shape = pixels | (grow(pixels, _ROOT * TORSO) & covered & figure.person)
    label = Label(np.bincount(figure.labels[pixels]).argmax())
    return _pillow(name, label, shape, pixels, np.full(pixels.shape, depth), weights, _THICKEST)


def _cape(figure: Figure, body: Mannequin, pixels: Array, covered: Array) -> Shell:
    """What shows on both sides of the body is one sheet, which hangs behind it from the shoulders."""
    shoulders = body.fit.posture.joints[[side.upper_arm for side in bones.SIDES], :2]
    hull = cv2.convexHull(np.vstack([_places(pixels), shoulders]).astype(np.int32))
    shape = pixels | ((cv2.fillConvexPoly(np.zeros(pixels.shape, np.uint8), hull, (1,)) > 0) & covered & figure.person)
    back = body.depths(Part.TRUNK)[1]
    depth = np.maximum.accumulate(blur(from_nearest(back, back > -1e6), 0.08 * TORSO), 0) + 0.05 * TORSO
    label = Label(np.bincount(figure.labels[pixels]).argmax())
    return _pillow("cape", label, shape, pixels, depth, np.eye(bones.COUNT)[bones.SPINE1], 0.02)


def _pillow(name: str, label: Label, shape: Array, pixels: Array, depth: Array, weights: Array, most: float) -> Shell:
    """Two sheets over `shape` [H, W] that meet at its edge, about `depth` [H, W] and at most `most` torsos from it."""
    cell = _CELL * TORSO
    box = Box.of_mask(shape).grown(round(2 * cell)).inside(shape.shape[::-1])
    columns, rows = (max(2, round(side / cell)) + 1 for side in box.size)
    u, v = np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows))
    flat = np.stack([u, v], -1) * box.size + box[:2] - 0.5
    inside = np.maximum(distance_to(~shape) - 0.6 * cell, 0)
    radius = max(float(inside.max()), 1)
    bulge = at(blur(np.sqrt(inside * (2 * radius - inside)), 1.5), flat) * min(0.8, most * TORSO / radius)
    sheets = [np.dstack([flat, at(depth, flat) + sign * bulge]).reshape(-1, 3) for sign in (-1, 1)]

    corner = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].ravel()
    faces = (corner[:, None] + [0, columns, 1, 1, columns, columns + 1]).reshape(-1, 3)
    faces = faces[at(grow(shape, cell), flat).ravel()[faces].any(1)]
    uv = np.stack([u, v], -1).reshape(-1, 2)[np.vstack([faces, faces[:, ::-1]])]
    faces = np.vstack([faces, faces[:, ::-1] + rows * columns]).astype(np.int32)
    alpha = resize(blur(shape, 0.7)[box.slices], box.size)
    vertices = np.vstack(sheets)
    return Shell(
        name, label, vertices, faces, np.tile(weights, (len(vertices), 1)), Chart(uv, box.size), alpha, pixels, True
    )
