"""Shells inflated from their own outline: bags, capes, horns and whatever else the body does not reach."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import binary_fill_holes
from scipy.spatial import KDTree

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import Box, at, blur, distance_to, from_nearest, grow, hull_of, patches_of, places_of
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..rendering.raster import FAR, rasterise
from . import bones
from .bags import gripper, held_bag, holder, worn_bag
from .bones import ARMS, FEET, HANDS, Part
from .figure import TORSO
from .mannequin import Mannequin
from .relabelling import colour_step, off_hue
from .surface import Chart, Shell
from .swatch import CLOTH

_MOST_CELLS = 1500
_OTHER_CLOTH, _SHADED = 35, 100  # levels of 255: to another cloth, and from lit hair to hair in shade
# In torso lengths, or their squares.
_THINNEST = 0.02  # half the width of what is no longer a fault of the outline
_SMALLEST, _CAPE_AREA = 0.003, 0.12
_SMALLEST_OFF_HEAD = 0.025
_ROOT = 0.06  # how far a prop continues into the body, so that no gap opens
_FOREARM = 0.12  # half the width of one, and a little more
_SLIVER = 0.07  # half the width of a bag of which too little shows to make it whole
_CARRIED = 0.6  # from such a sliver, within which the same hand holds other things
_LOWEST_BAG = 0.6  # below the hips; what begins lower hangs from no shoulder, and is a mistake of the parser
_SMALL_BAG, _STOUT = 0.05, 0.2  # unless it is at least this wide, and that share of its length
_BEFORE_BODY = (0.1, 0.4)  # shares of a bag that hide the body, between which it ceases to hang beside it
_CAPE_EDGE = 0.04  # its outline is smoothed over this
_CELL = 0.025
_THICKEST, _IN_HAND = 0.1, 0.05  # half the thickness of a prop, and of one that a hand is closed on


@dataclass(frozen=True)
class _Support:
    """Everything that a prop may be fixed to."""

    vertices: Array  # [V, 3]
    weights: Array  # [V, B]
    pieces: Array  # [V]: a `Part`, or a shell's number after those
    shown: Array  # [H, W] of those, or −1

    @classmethod
    def of(cls, body: Mannequin, shells: list[Shell]) -> _Support:
        meshes = [(body.vertices, body.template.faces), *((shell.vertices, shell.faces) for shell in shells)]
        starts = np.cumsum([0] + [len(vertices) for vertices, _ in meshes])
        vertices = np.vstack([vertices for vertices, _ in meshes])
        faces = np.vstack([faces + start for (_, faces), start in zip(meshes, starts, strict=False)])
        pieces = np.concatenate(
            [body.template.parts, np.repeat(len(Part) + np.arange(len(shells)), np.diff(starts)[1:])]
        )
        face = rasterise(vertices, faces, body.figure.size).face
        weights = np.vstack([body.template.weights, *(shell.weights for shell in shells)])
        return cls(vertices, weights, pieces, np.where(face >= 0, pieces[faces[face, 0]], -1))

    def touched_by(self, pixels: Array) -> Array:
        """How many pixels of each piece lie on or beside `pixels`."""
        return np.bincount(self.shown[grow(pixels, 3) & (self.shown >= 0)], minlength=len(Part))

    def under(self, pixels: Array, piece: int) -> Array:
        """The vertices of that piece which lie by `pixels`, each as often as it does."""
        own, contact = np.flatnonzero(self.pieces == piece), places_of(grow(pixels, 3) & (self.shown == piece))
        return np.asarray(own[KDTree(self.vertices[own, :2]).query(contact, 6)[1].ravel()])

    def hidden_by(self, pixels: Array) -> float:
        """The share of `pixels` that lie before any of it."""
        return float((self.shown[pixels] >= 0).mean())


def props(body: Mannequin, shells: list[Shell]) -> Iterator[Shell]:
    figure, garments, support = body.figure, body.garments, _Support.of(body, shells)
    for index, bag in enumerate(_patches(_behind_arms(body, garments.bag))):
        if distance_to(~bag).max() > min(_SLIVER * TORSO, max(_SMALL_BAG * TORSO, _STOUT * max(Box.of_mask(bag).size))):
            yield from _bag(f"bag {index}", body, support, bag, bag & garments.bag)
        else:
            yield _glimpsed(f"bag {index}", body, support, bag)
    left_over = figure.person & figure.in_picture & (support.shown < 0) & ~garments.bag
    left_over &= ~lb.select(garments.labels, (*lb.ARMS, *lb.LEGS, *lb.SHOES))
    patches = _patches(
        grow(grow(left_over, -_THINNEST * TORSO), 2 * _THINNEST * TORSO) & left_over | garments.ornaments
    )
    touches = [support.touched_by(patch) for patch in patches]
    large = [patch.sum() > _CAPE_AREA * TORSO**2 and figure.below_hips[patch].min() < 0 for patch in patches]
    is_cape = any(
        big and not _is_sleeve(body, patch, touched)
        for big, patch, touched in zip(large, patches, touches, strict=True)
    )
    in_cape = [
        is_cape and patch.sum() > 0.15 * _CAPE_AREA * TORSO**2 and not (patch & garments.ornaments).any()
        for patch in patches
    ]
    if is_cape:
        yield _cape(body, support, np.any(np.compress(in_cape, patches, 0), 0))
    for index, (patch, touched) in enumerate(zip(patches, touches, strict=True)):
        piece = int(touched.argmax())
        # What lies between two parts is a gap in their cloth, and what lies at a hand, a leg or a hem is a misfit.
        is_small = patch.sum() < _SMALLEST_OFF_HEAD * TORSO**2 and not (patch & garments.ornaments).any()
        is_low_cloth = lb.commonest(garments.labels[patch]) in CLOTH and figure.below_hips[patch].mean() > 0
        is_misfit = piece in (*HANDS, *bones.LEGS, *FEET) or is_small or is_low_cloth
        if not in_cape[index] and touched.max() > 0.75 * touched.sum() and not is_misfit:
            yield _fixed(f"prop {index}", body, support, patch, piece)


def _is_sleeve(body: Mannequin, patch: Array, touched: Array) -> bool:
    arms = body.arms_shown & body.figure.person
    is_on_arm = arms.any() and touched[list(ARMS)].sum() >= 0.9 * touched.sum()
    return bool(is_on_arm and colour_step(body.figure, patch, arms) < _OTHER_CLOTH)


def _patches(mask: Array) -> list[Array]:
    patches, areas = patches_of(mask)
    return [patches == index for index in np.flatnonzero(areas > _SMALLEST * TORSO**2)]


def _behind_arms(body: Mannequin, bags: Array) -> Array:
    """[H, W]: with what a forearm or a hand hides of them."""
    closed = grow(grow(bags, _FOREARM * TORSO), -_FOREARM * TORSO)
    return np.asarray(bags | closed & (grow(body.arms_around, 3) | body.figure.showing(*lb.ARMS)))


def _bag(name: str, body: Mannequin, support: _Support, shape: Array, pixels: Array) -> Iterator[Shell]:
    """It turns with a hand that is closed on it, hangs from one at its top, and otherwise stays where it lies."""
    if side := gripper(body, shape):
        depth = np.full(shape.shape, body.fit.posture.joints[side.hold, 2])
        yield pillow(name, Label.BAG, shape, pixels, depth, np.eye(bones.COUNT)[side.hand], _IN_HAND)
        return
    if side := holder(body, shape):
        yield from held_bag(name, body, side, shape, pixels)
        return
    touched = support.touched_by(shape)
    touched[[*ARMS, *HANDS]] = 0
    if touched.any() and body.figure.below_hips[shape].min() < _LOWEST_BAG:
        depths = support.vertices[support.under(shape, int(touched.argmax())), 2]
        before, front = float(ramp(support.hidden_by(shape), *_BEFORE_BODY)), depths[depths <= np.median(depths)]
        yield from worn_bag(name, body, shape, pixels, float(lerp(np.median(depths), np.median(front), before)), before)


def _glimpsed(name: str, body: Mannequin, support: _Support, bag: Array) -> Shell:
    """A sliver of a bag [H, W], with its strap and whatever else is in that hand."""
    beside = body.figure.person & (support.shown < 0) & grow(bag, _CARRIED * TORSO)
    pixels, hips = bag | grow(grow(beside, -1), 3) & body.figure.person, np.eye(bones.COUNT)[bones.HIPS]
    depth = np.full(bag.shape, body.fit.posture.joints[bones.HIPS, 2])
    return _gathered(body, pillow(name, Label.BAG, pixels, pixels, depth, hips, _IN_HAND))


def _fixed(name: str, body: Mannequin, support: _Support, pixels: Array, piece: int) -> Shell:
    """It moves with the piece of surface that it touches, and lies before it if it hides much of that."""
    touched, shape = support.under(pixels, piece), pixels
    depths, weights = support.vertices[touched, 2], support.weights[touched].mean(0)
    if support.hidden_by(pixels) > 0.8:
        depth = np.quantile(depths, 0.1) - 0.5 * min(distance_to(~shape).max(), _THICKEST * TORSO)
    else:
        root = grow(pixels, _ROOT * TORSO) & (support.shown == piece) & body.figure.person
        depth, shape = np.median(depths), pixels | root
    label = Label.HAT if (pixels & body.garments.ornaments).any() else lb.commonest(body.garments.labels[pixels])
    return pillow(name, label, shape, pixels, np.full(shape.shape, depth), weights, _THICKEST)


def _cape(body: Mannequin, support: _Support, pixels: Array) -> Shell:
    """What shows on both sides of the body is one sheet, which hangs behind it from the neck."""
    figure, hair = body.figure, body.garments.long_hair
    top = body.fit.posture.joints[[bones.NECK, *(side.upper_arm for side in bones.SIDES)], :2]
    shape = pixels | hull_of(np.vstack([places_of(pixels), top]), figure.size) & (support.shown >= 0)
    patches, areas = patches_of(binary_fill_holes(blur(shape, _CAPE_EDGE * TORSO) > 0.45))
    back = body.depths(Part.TRUNK)[1]
    depth = np.maximum.accumulate(blur(from_nearest(back, back > -FAR), 0.08 * TORSO), 0) + 0.05 * TORSO
    # Unless it is more of the hair, it has a label of its own, so that it is not filled with the clothes before it.
    is_hair = hair.any() and colour_step(figure, hair, pixels) < _SHADED and off_hue(figure, hair)[pixels].mean() < 0.5
    label = Label.HAIR if is_hair else Label.SCARF
    weights = np.eye(bones.COUNT)[bones.CHEST]
    shell = pillow("cape", label, patches == areas.argmax(), grow(pixels, -4), depth, weights, 0.02)
    return _gathered(body, shell) if is_hair else shell


def _gathered(body: Mannequin, shell: Shell) -> Shell:
    """For what only the photo's pose shows. In others it is drawn in to the spine, where it is hidden."""
    neck, hips = body.fit.posture.joints[[bones.NECK, bones.HIPS]]
    return replace(shell, lasting=lerp(neck, hips, ramp(shell.vertices[:, 1:2], neck[1], hips[1])), is_fleeting=True)


def pillow(name: str, label: Label, shape: Array, pixels: Array, depth: Array, weights: Array, most: float) -> Shell:
    """Two sheets over `shape` [H, W] that meet at its edge, about `depth` [H, W] and at most `most` torsos from it."""
    cell = max(_CELL * TORSO, np.sqrt(shape.sum() / _MOST_CELLS))
    box = Box.of_mask(shape).grown(round(2 * cell)).inside(shape.shape[::-1])
    columns, rows = (max(2, round(side / cell)) + 1 for side in box.size)
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns), np.linspace(0, 1, rows)), -1).reshape(-1, 2)
    flat = uv * box.size + box[:2] - 0.5
    inside = np.maximum(distance_to(~shape) - 0.6 * cell, 0)
    radius = max(float(inside.max()), 1)
    bulge = at(blur(np.sqrt(inside * (2 * radius - inside)), 1.5), flat) * min(0.8, most * TORSO / radius)
    vertices = np.vstack([np.column_stack([flat, at(depth, flat) + sign * bulge]) for sign in (-1, 1)])

    corners: Array = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].ravel()
    front = (corners[:, None] + [0, columns, 1, 1, columns, columns + 1]).reshape(-1, 3)
    front = front[at(grow(shape, cell), flat)[front].any(1)]
    faces = np.vstack([front, front[:, ::-1] + rows * columns]).astype(np.int32)
    # The back has its own half of the chart, or it would repeat what is on the front.
    halves = np.vstack([uv, uv + np.array([1, 0])]) / (2, 1)
    chart, alpha = Chart(halves[faces], (2 * box.size[0], box.size[1])), np.tile(blur(shape, 0.7)[box.slices], 2)
    return Shell(name, label, vertices, faces, np.tile(weights, (len(vertices), 1)), chart, alpha, pixels, is_flat=True)
