"""The rig: a mesh for each bone over a front and back texture atlas."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ...common.arrays import Array, to_bytes
from ...common.imaging import Box, blur, distance_to, shelved, size_of
from ...errors import MotionError
from ...pose import skeleton as sk
from ...pose.proportions import completed
from ...subject import Subject
from .back import far_side
from .bones import HEAD_BONES, bones_of
from .cutting import cut
from .figure import Figure
from .parts import ARM_PARTS
from .pieces import Piece, pieces_of
from .profile import Profile

RIG_VERSION = 1
"""Raise it when the rig's pictures change enough to matter to a network that learnt to correct them."""

_MESH_STEP = 0.085  # torso lengths
FRONT, ALPHA, BACK, SHOWN, LABELS, LAYER = slice(0, 3), 3, slice(4, 7), 7, slice(8, 10), 10
"""The atlas's channels: SHOWN is where the photo's own pixels are; LABELS holds the front's and the back's."""


@dataclass(frozen=True)
class Layer:
    bone: str
    profile: Profile  # in source pixels, like the vertices
    vertices: Array  # complex [V]
    triangles: Array  # [F, 3], those of the empty margin first
    to_atlas: complex  # added to a source position
    has_back: bool


@dataclass(frozen=True)
class Rig:
    layers: list[Layer]
    atlas: Array  # uint8 [H, W, 11]
    body: Array  # [25, 3]
    torso: float
    bag_joint: int

    @cached_property
    def clearance(self) -> Array:
        """int8 [H, W]: how far each texel lies outside all that shows or, if negative, inside what is solid."""
        alpha = np.ascontiguousarray(self.atlas[..., ALPHA])
        return np.asarray(distance_to(alpha > 0).clip(0, 127) - distance_to(alpha < 254).clip(0, 127), np.int8)


@dataclass(frozen=True)
class _Tile:
    bone: str
    profile: Profile
    box: Box  # in the source picture
    texels: Array  # uint8 [h, w, 10]
    has_back: bool


def build_rig(subject: Subject) -> Rig:
    body = completed(subject.pose)[0]
    torso = float(subject.pose.body_sizes()[0])
    tiles, bag_joint = _tiles(subject, body, torso)
    if not tiles:
        raise MotionError("the source's mask does not cover its pose")
    meshes = [_mesh(tile, _MESH_STEP * torso) for tile in tiles]
    # A slot holds the whole mesh, which would otherwise reach into its neighbour where the picture cuts a piece.
    slots = [
        Box.union([tile.box, Box.around(np.column_stack([vertices.real, vertices.imag]), 1)])
        for tile, (vertices, _) in zip(tiles, meshes, strict=True)
    ]
    corners = shelved([slot.size for slot in slots])
    atlas = np.zeros((*Box.union(corners).size[::-1], LAYER + 1), np.uint8)
    layers: list[Layer] = []
    for tile, mesh, slot, corner in zip(tiles, meshes, slots, corners, strict=True):
        x, y = corner[0] - slot.left, corner[1] - slot.top
        place = atlas[tile.box.shifted(x, y).slices]
        place[..., :LAYER], place[..., LAYER] = tile.texels, len(layers)
        layers.append(Layer(tile.bone, tile.profile, *mesh, complex(x, y), tile.has_back))
    return Rig(layers, atlas, body, torso, bag_joint)


def _tiles(subject: Subject, body: Array, torso: float) -> tuple[list[_Tile], int]:
    figure = Figure.of(subject, body)
    parts = cut(figure)
    pieces = pieces_of(figure, parts)
    ends = {name: bone.ends[0] for name, bone in bones_of(figure.body[None], np.array([figure.torso])).items()}
    ends |= {f"{side.name}_hand": parts.limbs[part].chain[2:] for side, part in zip(sk.SIDES, ARM_PARTS, strict=True)}
    zoom_x, zoom_y = np.divide(figure.box.size, size_of(figure.matte))

    def in_source(points: Array) -> Array:
        return np.asarray(
            (points.real + 0.5) * zoom_x + figure.box.left + 1j * ((points.imag + 0.5) * zoom_y + figure.box.top)
        )

    tiles = []
    for name, piece in pieces.items():
        alpha = piece.alpha(figure.matte)
        points, smoothing = figure.grid[alpha > 0.3], 6 if name in HEAD_BONES else 2.5
        back = far_side(figure, name, piece, Profile.of(points, ends[name], 0.02 * figure.torso, smoothing))
        profile = Profile.of(in_source(points), in_source(ends[name]), 0.02 * torso, smoothing)
        near = Box.of_mask(alpha > 0.01).grown(round(3 * _MESH_STEP * figure.torso) + 2)
        box = Box(*np.round(np.multiply(near, [zoom_x, zoom_y] * 2)).astype(int).tolist()).inside(figure.box.size)
        texels = _texels(
            piece, back, box, (zoom_x, zoom_y), figure.full_colours[box.slices], figure.full_matte[box.slices]
        )
        tiles.append(_Tile(name, profile, box.shifted(*figure.box[:2]), texels, back is not piece))
    return tiles, _bag_joint(figure, pieces.get("bag"), [ends[f"{side.name}_hand"] for side in sk.SIDES])


def _texels(piece: Piece, back: Piece, box: Box, zoom: tuple[float, float], colours: Array, matte: Array) -> Array:
    """A piece at the source's resolution: the photo's own pixels where it has them."""
    matrix = np.array(
        [[1 / zoom[0], 0, (box.left + 0.5) / zoom[0] - 0.5], [0, 1 / zoom[1], (box.top + 0.5) / zoom[1] - 0.5]]
    )

    def enlarged(plane: Array | float, smooth: bool = True) -> Array:
        if not isinstance(plane, np.ndarray):
            return np.float32(plane)  # type: ignore[return-value]
        flags = cv2.WARP_INVERSE_MAP | (cv2.INTER_LINEAR if smooth else cv2.INTER_NEAREST)
        return cv2.warpAffine(
            plane.astype(np.float32) if smooth else plane,
            matrix,
            box.size,
            flags=flags,
            borderMode=cv2.BORDER_REPLICATE,
        )

    shown = enlarged(piece.shown) * (matte > 0.02)
    front = enlarged(piece.colours)
    front += shown[..., None] * (colours - front)
    extent = (enlarged(blur(piece.extent, 0.8)) * 2 - 0.5).clip(0, 1)
    alpha = enlarged(piece.window) * np.maximum(matte * extent, enlarged(piece.invented))
    planes = [front, 255 * alpha, front if back is piece else enlarged(back.colours), 255 * shown]
    return np.dstack([*map(to_bytes, planes), enlarged(piece.labels, False), enlarged(back.labels, False)])


def _bag_joint(figure: Figure, bag: Piece | None, hands: list[Array]) -> int:
    """The wrist of the hand (wrist, tip) that the bag hangs from, or else the hip."""
    if bag is None:
        return sk.MID_HIP
    points = figure.grid[bag.shown & figure.person]
    gaps = {
        side.wrist: abs(points - (wrist + tip) / 2).min() / figure.torso
        for side, (wrist, tip) in zip(sk.SIDES, hands, strict=True)
        if np.quantile(points.imag, 0.15) > wrist.imag - 0.15 * figure.torso
    }
    return min((wrist for wrist in gaps if gaps[wrist] < 0.2), key=gaps.__getitem__, default=sk.MID_HIP)


def _centres(box: Box) -> Array:
    return np.asarray(np.arange(box.left, box.right) + 0.5 + 1j * (np.arange(box.top, box.bottom)[:, None] + 0.5))


def _mesh(tile: _Tile, step: float) -> tuple[Array, Array]:
    """A grid along the bone that covers the opaque texels and one cell more."""
    local = tile.profile.local(_centres(tile.box)[tile.texels[..., ALPHA] > 2]) / step
    cells = np.floor(np.stack([local.real, local.imag])).astype(int)
    first = cells.min(1) - 1
    solid = np.zeros(cells.max(1) - first + 2, np.uint8)
    solid[tuple(cells - first[:, None])] = 1
    rows, columns = np.nonzero(cv2.dilate(solid, np.ones((3, 3), np.uint8)))
    order = np.argsort(solid[rows, columns], kind="stable")
    rows, columns, stride = rows[order], columns[order], solid.shape[1] + 1
    corners = (rows * stride + columns)[:, None] + [0, stride, stride + 1, 0, stride + 1, 1]
    used, triangles = np.unique(corners, return_inverse=True)
    along, across = np.divmod(used, stride) + first[:, None]
    vertices = tile.profile.start + tile.profile.direction * step * (along + 1j * across)
    return vertices, triangles.reshape(-1, 3)
