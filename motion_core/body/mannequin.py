"""The template laid on the figure and grown to its outline, before it has shells or colour."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ..common.arrays import Array, ramp, unit
from ..common.imaging import at, blur, distance_to, grow, hull_of, touching
from ..common.meshes import smoothed, vertex_normals
from ..parsing import labels as lb
from ..pose import skeleton as sk
from ..pose.estimators import face
from ..rendering.light import Light
from ..rendering.raster import FAR, rasterise
from . import bones
from .bones import ARMS, HANDS, Part
from .figure import TORSO, Figure
from .fitting import Fit
from .garments import Garments
from .hems import top_hem
from .strays import strays
from .template import Template
from .trousers import TrouserHem

_BLACK = 12  # added before the logarithm
_DRAWN_SHADE = 0.25  # a drawing's colours stay nearly flat
_JAW_SHADOW = 0.075 * TORSO
_SHADE = 0.15  # in log colour
_THROAT = 0.3  # torso lengths from the neck
_TURNED = (0.06, 0.15)  # sines of a head's turn
_ARM_LEAD = 0.1 * TORSO  # arms count as this much nearer, since their depth is only a guess


@dataclass(frozen=True)
class Mannequin:
    template: Template
    figure: Figure
    garments: Garments
    fit: Fit
    vertices: Array  # [V, 3] in the figure's pixels
    lasting: Array  # [V, 3]: without what holds in the photo's pose only
    trouser_hem: TrouserHem | None

    def faces_of(self, *parts: int) -> Array:
        return np.asarray(self.template.faces[np.isin(self.template.face_parts, parts)])

    def depths(self, *parts: int) -> tuple[Array, Array]:
        """[H, W] each: the nearest and the farthest surface of those parts, infinitely far or near where none is."""
        faces = self.faces_of(*parts)
        front = rasterise(self.vertices, faces, self.figure.size).depth
        return front, -rasterise(self.vertices * (1, 1, -1), faces[:, ::-1], self.figure.size).depth

    def weights_near(self, points: Array, *parts: int) -> Array:
        """[..., B]: the skin weights of those parts beside points [..., 3]."""
        chosen = self.template.within(*parts)
        return np.asarray(self.template.weights[chosen][KDTree(self.vertices[chosen]).query(points, 8)[1]].mean(-2))

    @cached_property
    def hidden_parts(self) -> list[Part]:
        """Arms behind the body, and hands in pockets or sleeves."""
        hidden, skin = [], self.figure.showing(*lb.SKIN)
        for side, hand in zip(bones.SIDES, self.figure.hands, strict=True):
            if not self.figure.shows_arm(side.joints):
                hidden.append(side.arm_part)
            if at(skin, self.vertices[self.template.within(side.hand_part)]).mean() < 0.25 and hand is None:
                hidden.append(side.hand_part)
        return hidden

    @cached_property
    def ordered(self) -> Array:
        """The vertices, with the arms clearly before or behind the rest as the photo has them."""
        vertices = self.vertices.copy()
        for side in bones.SIDES:
            lead = -3 * _ARM_LEAD if side.arm_part in self.hidden_parts else _ARM_LEAD
            weights = self.template.weights
            vertices[:, 2] -= lead * (
                0.3 * weights[:, side.upper_arm] + weights[:, [side.forearm, side.hand, *side.fingers]].sum(1)
            )
        return vertices

    @cached_property
    def view(self) -> tuple[Array, Array]:
        """[H, W] each: the depth of what the photo shows of the body, and its part, or −1."""
        shown = ~np.isin(self.template.face_parts, [part for part in self.hidden_parts if part in HANDS])
        buffer = rasterise(self.ordered, self.template.faces[shown], self.figure.size)
        return buffer.depth, np.append(self.template.face_parts[shown].astype(np.int8), np.int8(-1))[buffer.face]

    @cached_property
    def under_jaw(self) -> Array:
        """[V] in 0–1: the throat has the head's shadow or beard on it, which does not stay when the head turns."""
        template, head = self.template, self.template.within(Part.HEAD)
        below = ramp(at(distance_to(self.view[1] == Part.HEAD), self.vertices), _JAW_SHADOW, 0.6 * _JAW_SHADOW)
        below = np.maximum(below, at(self._shaded_throat, self.vertices))
        below *= at(grow(lb.select(self.garments.labels, lb.SKIN), 2), self.vertices)
        to_neck = KDTree(template.vertices[0, template.within(Part.NECK)]).query(template.vertices[0])[0]
        is_low = template.vertices[0, :, 1] > template.landmarks[0, face.CHIN, 1] - 0.03
        under_chin = ramp(template.normals[:, 1], 0.75, 0.92) * is_low
        share = np.where(
            head, np.maximum(ramp(to_neck, 0.075, 0.04), under_chin), below * template.within(Part.NECK, Part.TRUNK)
        )
        # What is left between the chin and the throat would otherwise be stretched into streaks.
        nearby = smoothed(template.edges, share[:, None], 0.7 * head, 4)[:, 0]
        share = np.maximum(share, (head & is_low) * ramp(nearby, 0.2, 0.6))
        return np.asarray(share * ~self.garments.creature_head.any(), np.float32)

    @property
    def _shaded_throat(self) -> Array:
        """[H, W] in 0–1: a bowed head and long hair cast their shadow further than a jaw does."""
        head = self.view[1] == Part.HEAD
        throat = (
            lb.select(self.garments.labels, lb.SKIN)
            & self.figure.person
            & np.isin(self.view[1], (Part.NECK, Part.TRUNK))
        )
        throat &= self.figure.around([sk.NECK] * 2, _THROAT)
        if self.figure.ink or not throat.any():
            return np.zeros(throat.shape)
        log = np.log(blur(self.figure.colours[..., 1], 1) + _BLACK)
        shade = touching(
            throat & (log < np.quantile(log[throat], 0.85) - _SHADE), grow(head | self.garments.long_hair, _JAW_SHADOW)
        )
        return ramp(distance_to(shade), 0.6 * _JAW_SHADOW, 0.2 * _JAW_SHADOW)

    @property
    def hem(self) -> float:
        """The height on the template at which a top ends, if the body's own surface is that top."""
        return -1 if self.garments.skirt.any() else top_hem(self.template, at(self.garments.labels, self.vertices))

    @property
    def head_down(self) -> Array:
        """[2]: the direction from the crown to the chin."""
        return unit(self.fit.posture.rotations[bones.HEAD][:2, 1])

    @cached_property
    def far_cheek(self) -> Array:
        """[V] in 0–1: the far half of a turned face has the nose's edge on it, so the near half is a better guess."""
        template, turn = self.template, self.fit.posture.rotations[bones.HEAD, 2, 0]
        is_face = template.within(Part.HEAD) * ramp(template.scalp, 0, -0.02) * (self.figure.face is not None)
        return np.asarray(
            is_face * ramp(abs(turn), *_TURNED) * ramp(np.sign(turn) * template.vertices[0, :, 0], 0, 0.025)
        )

    def hair_lasting(self, places: Array) -> Array:
        """For places [..., 3] on long hair: 0 at an ear or behind the neck, which are right from the front only."""
        neck = self.vertices[self.template.within(Part.NECK), 2].mean()
        is_low = ramp(
            at(self.figure.below_hips, places) - at(self.figure.below_hips, self.figure.keypoints[sk.NOSE]), -0.1, 0
        )
        return np.asarray(self.clear_of_ears(places) * (1 - is_low * ramp(places[..., 2] - neck, -0.06 * TORSO, 0)))

    def clear_of_ears(self, places: Array) -> Array:
        """0–1 for places [..., 3] on long hair."""
        return ramp(at(distance_to(self._at_ears), places), 0.01 * TORSO, 0.04 * TORSO)

    @cached_property
    def _at_ears(self) -> Array:
        """[H, W] bool: where an ear or an earring may show through long hair."""
        figure, hair = self.figure, self.garments.long_hair
        ears = figure.keypoints[[sk.L_EAR, sk.R_EAR]]
        under_ears = figure.around([sk.L_EAR, sk.R_EAR], 0.22) & (figure.below_hips > at(figure.below_hips, ears).min())
        return grow(strays(figure, hair, hair) & under_ears | figure.around([sk.L_EAR, sk.R_EAR], 0.05), 2)

    @cached_property
    def face_below_brows(self) -> Array:
        """[H, W] bool. Hair that hangs before it is not part of the hair's shell, which would wrap the face in it."""
        if self.figure.face is None:
            return np.zeros_like(self.figure.person)
        landmarks = self.template.landmarks[0]
        lower = self.figure.face[landmarks[:, 1] > landmarks[face.LEFT_EYE[0], 1] - 0.025, :2]
        return grow(hull_of(lower, self.figure.size), -3)

    @cached_property
    def arms_shown(self) -> Array:
        """[H, W] bool"""
        return np.isin(self.view[1], (*ARMS, *HANDS))

    @cached_property
    def arms_around(self) -> Array:
        """[H, W] bool: with the hands, even where no skin shows, since they may be in gloves or wide cuffs."""
        return np.asarray(self.arms_shown | (self.depths(*HANDS)[0] < FAR))

    @cached_property
    def normals(self) -> Array:
        return vertex_normals(self.vertices, self.template.faces)

    @cached_property
    def light(self) -> Light:
        """The photo's, from how each part's brightness changes across it."""
        if self.figure.ink:
            return Light(0, _DRAWN_SHADE)
        seen = (self.normals[:, 2] < -0.3) & (at(self.view[1], self.vertices) == self.template.parts)
        seen &= at(self.figure.person & self.figure.in_picture, self.vertices) & ~self.template.within(*HANDS)
        places = self.vertices[seen]
        brightness = np.log(at(blur(self.figure.colours, 1.5), places).mean(1) + _BLACK)
        return Light.of(
            self.normals[seen],
            brightness,
            256 * at(self.garments.labels, places).astype(int) + self.template.parts[seen],
        )
