"""The working copy of a subject, to which a body is fitted. The centre of its first pixel is at (0, 0)."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..common.arrays import Array, Size, greatest, unit
from ..common.imaging import (
    Box,
    at,
    blur,
    distance_to,
    grow,
    resize,
    scaled,
    size_of,
    spread,
)
from ..errors import MotionError
from ..motion.depth import upright
from ..parsing.labels import ARMS, SKIN, Label, select
from ..parsing.snapping import colour_bins, snapped
from ..pose import skeleton as sk
from ..pose.estimators.face import FaceModel
from ..pose.estimators.hands import HandModel
from ..pose.facing import torso_yaw
from ..pose.proportions import completed
from ..rendering.ink import Ink
from ..subject import Subject

TORSO = 200
"""The torso's length in the working copy, in pixels."""

_VISIBLE = 0.66  # the score of an elbow below which its arm is taken to be behind the body
_HAND_REACH, _WHOLE_HAND = 0.35, 0.02  # torso lengths from the wrist, and their square
_FACE_IN_VIEW = np.radians(120)  # the furthest that the chest can be turned from a camera that sees the face
_SAME_COLOUR, _PLAIN = 16, 3  # levels of 255: from the background, and by which a plain one varies
_MOST_BACKDROP = 0.1  # of a label
_DEEPEST_GAP = 0.15  # torso lengths inside the outline
_MARGIN, _FURTHEST = 0.3, 2.5  # torso lengths: round the matte, and from the joints within which that counts


@dataclass(frozen=True)
class Figure:
    colours: Array  # uint8 [H, W, 3]
    matte: Array  # float32 [H, W]; a half body's last row continues below the picture
    labels: Array  # uint8 [H, W]; outside the person, the nearest label
    in_picture: Array  # bool [H, W]
    backdrop: Array  # bool [H, W]: patches within the matte that have the very colour of a plain background
    keypoints: Array  # [25, 3]
    scores: Array  # [25]
    face: Array | None  # [468, 3]
    hands: list[Array | None]  # the left and the right, [21, 3]
    box: Box  # in the source picture
    is_cut_off: bool  # a half body
    ink: Ink | None  # if it is a drawing

    @classmethod
    def of(cls, subject: Subject) -> Figure:
        torso = float(subject.pose.body_sizes()[0])
        keypoints = upright(completed(subject.pose))[0]
        near = Box.around(keypoints, _FURTHEST * torso).inside(size_of(subject.matte))
        box = Box.of_mask(subject.matte[near.slices] > 0.1) if not near.empty else near
        if box.empty:
            raise misfit(subject)
        box = box.shifted(*near[:2]).grown(round(_MARGIN * torso))
        size = scaled(box.size, TORSO / torso)
        colours, matte = (resize(cropped(plane, box), size) for plane in (subject.colours, subject.matte))
        is_cut_off = bool((subject.matte[-1] > 0.5).any() and not subject.pose.seen[0, [sk.L_ANKLE, sk.R_ANKLE]].any())
        labels = resize(cropped(subject.labels, box), size, nearest=True)
        in_picture = cropped(np.ones(subject.matte.shape, np.uint8), box, cv2.BORDER_CONSTANT)
        in_picture = resize(in_picture, size, nearest=True) > 0
        matte = matte if is_cut_off else matte * in_picture
        face = FaceModel()(subject.picture, keypoints) if abs(torso_yaw(keypoints)) < _FACE_IN_VIEW else None
        model = HandModel()
        hands = [model.search(subject.picture, keypoints, side, torso) for side in sk.SIDES]
        # The model also sees hands in pockets.
        hands = [
            hand if hand is not None and select(at(subject.labels, hand), SKIN).mean() > 0.6 else None for hand in hands
        ]

        def local(points: Array) -> Array:
            zoom = np.divide(size, box.size)[[0, 1, 1]]
            return np.asarray((points - [box.left, box.top, 0]) * zoom - [0.5, 0.5, 0])

        labels = snapped(labels * (matte > 0.5), colours, 0.04 * TORSO)
        picture = resize(cropped(subject.picture, box), size)
        backdrop = _backdrop(picture, matte > 0.5, labels)
        return cls(
            colours,
            matte * ~(backdrop & select(labels, (Label.BAG, Label.HAIR))),
            labels,
            in_picture,
            backdrop,
            local(keypoints),
            subject.pose.scores[0, sk.BODY],
            None if face is None else local(face),
            [None if hand is None else local(hand) for hand in hands],
            box,
            is_cut_off,
            Ink.of(picture, matte > 0.5, TORSO),
        )

    @property
    def size(self) -> Size:
        return size_of(self.matte)

    @cached_property
    def person(self) -> Array:
        return np.asarray(self.matte > 0.5)

    @cached_property
    def places(self) -> Array:
        """[H, W, 2]: each pixel's x and y."""
        return np.moveaxis(np.indices(self.matte.shape)[::-1], 0, -1)

    @cached_property
    def depth_inside(self) -> Array:
        """[H, W]: each pixel's distance from the background."""
        return distance_to(~self.person)

    @cached_property
    def colour_bins(self) -> Array:
        return colour_bins(self.colours)

    @cached_property
    def down(self) -> Array:
        """[2]: the direction of the spine."""
        return unit(self.keypoints[sk.MID_HIP, :2] - self.keypoints[sk.NECK, :2])

    @cached_property
    def below_hips(self) -> Array:
        """[H, W]: each pixel's distance past the hips along the spine, in torso lengths."""
        x, y = self.keypoints[sk.MID_HIP, :2]
        rows, columns = np.indices(self.matte.shape, np.float32)
        return np.asarray(((columns - x) * self.down[0] + (rows - y) * self.down[1]) / TORSO, np.float32)

    def showing(self, *labels: Label) -> Array:
        """[H, W] bool"""
        return np.asarray(np.isin(self.labels, labels, kind="table") & self.person)

    def around(self, joints: list[int], radius: float) -> Array:
        """[H, W] bool: within `radius` torso lengths of a chain of keypoints."""
        chain, canvas = self.keypoints[joints, :2].round().astype(np.int32), np.zeros(self.matte.shape, np.uint8)
        return cv2.polylines(canvas, [chain], False, (1,), max(1, round(2 * radius * TORSO))) > 0

    @property
    def faces_away(self) -> bool:
        return bool(abs(torso_yaw(self.keypoints)) > np.pi / 2)

    def shows_arm(self, side: sk.Side) -> bool:
        """It counts as shown, too, if all of its hand shows, or if only the picture's edge hides it."""
        hand = self.showing(ARMS[sk.SIDES.index(side)]) & self.around([side.wrist] * 2, _HAND_REACH)
        has_hand = area_of(hand) > _WHOLE_HAND
        is_seen = self.scores[side.elbow] > _VISIBLE or has_hand
        return bool(is_seen or not at(self.in_picture, self.keypoints[side.elbow]))

    def in_source(self, points: Array) -> Array:
        """Points [..., 3] in the source picture's pixels, whose first has its centre at (0.5, 0.5)."""
        zoom = np.divide(self.box.size, self.size)[[0, 1, 1]]
        return np.asarray((points + np.array([0.5, 0.5, 0])) * zoom + [self.box.left, self.box.top, 0])


def _backdrop(picture: Array, person: Array, labels: Array) -> Array:
    """A matte closes narrow gaps, as between two straps. Something that is largely of that colour is not one."""
    busyness = greatest(abs(picture - blur(picture, 0.03 * TORSO)))
    outside = ~grow(person, 0.06 * TORSO)
    background = spread(np.dstack([picture, busyness]), outside)
    is_like = (greatest(abs(picture - background[..., :3])) < _SAME_COLOUR) & (background[..., 3] < _PLAIN)
    is_like = person & grow(cv2.morphologyEx(is_like.astype(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2))) > 0, 1)
    is_like &= grow(~person, _DEEPEST_GAP * TORSO)
    shares = np.bincount(labels[is_like], minlength=256) / np.bincount(labels[person], minlength=256).clip(1)
    return np.asarray(is_like & (shares[labels] < _MOST_BACKDROP))


def area_of(mask: Array) -> float:
    """In square torso lengths."""
    return float(np.count_nonzero(mask) / TORSO**2)


def misfit(subject: Subject) -> MotionError:
    return MotionError(f"{subject.name}: no body fits it, since its mask does not cover its pose")


def cropped(plane: Array, box: Box, border: int = cv2.BORDER_REPLICATE) -> Array:
    """A crop that may overhang the picture."""
    inner = box.inside(size_of(plane))
    margins = inner.top - box.top, box.bottom - inner.bottom, inner.left - box.left, box.right - inner.right
    return cv2.copyMakeBorder(plane[inner.slices], *margins, border)
