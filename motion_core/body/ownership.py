"""Which of the figure's pixels show something else than the surface that was fitted there. Masks are [H, W]."""

from functools import cached_property

import numpy as np
from scipy.ndimage import binary_opening

from ..common.arrays import Array
from ..common.imaging import at, grow, hull_of, large_patches, touching
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose import skeleton as sk
from ..pose.estimators import face
from . import bones
from .blemishes import armpit_creases, foreign_to_hair, fringe, glare
from .bones import ARMS, FEET, HANDS, LEGS, Part
from .figure import TORSO
from .mannequin import Mannequin
from .relabelling import coloured_like
from .strays import strays
from .surface import Shell
from .swatch import MATERIALS, SHOE, SKIN, TOPS

RIM = 0.022 * TORSO
"""Pixels beside something nearer, in which the photo has its edge and shadow."""

_TRIMMING = 0.14 * TORSO  # the depth of a cuff or a hem, which may be of another colour
# In torso lengths.
_CHEST, _WAIST, _CROTCH = -0.7, -0.45, 0.2  # below the hips
_SHORTEST_GAP, _BESIDE_ARM, _AT_JAW = 0.04, 0.3, 0.05
_BY_BRAIDS = 0.12
_NECKLINE = 0.24  # round the neck
_SPECK = 0.005  # squared
_LEVELS_PER_TORSO = 50


class Ownership:
    def __init__(self, body: Mannequin, shells: list[Shell]) -> None:
        self.body, self.figure, self.garments = body, body.figure, body.garments
        self.materials = MATERIALS[body.garments.labels]
        flat = [shell.pixels for shell in shells if shell.is_flat]
        self._props = np.any([*flat, body.garments.hat, body.garments.ornaments, body.garments.bag], 0)
        self._earrings = np.any([0 * self._props, *(each.pixels for each in shells if "earring" in each.name)], 0)
        self._collar = np.any([0 * self._props, *(shell.pixels for shell in shells if shell.name == "collar")], 0)
        self._below_chest = body.figure.below_hips > _CHEST

    def shown_of(self, shell: Shell) -> Array:
        """The pixels that a shell may take its colour from."""
        figure = self.figure
        pixels = shell.pixels | (grow(shell.pixels, 2) & ~figure.person)
        if shell.name == "skirt":  # what hangs at a hand, such as a glove or a cuff, is not the skirt's
            carried = (self.body.arms_around | self.garments.bag) & self._below_chest
            pixels &= ~strays(figure, shell.pixels, grow(carried, RIM))
            under = large_patches(figure.person & ~self.garments.skirt & ~carried & (figure.below_hips > 0), 0.5)
            pixels &= ~grow(under & self.garments.is_coat, 2 * RIM)  # an open edge has their colour in it
        if shell.name == "hair" and not figure.ink:  # nor is the background between two locks the hair's
            pixels &= ~grow(foreign_to_hair(figure, shell.pixels) | grow(self._earrings, 2), 2)
        if shell.name == "hair" and self.garments.corded:  # nor are the clothes between braids
            pixels &= ~grow(figure.showing(*TOPS), _BY_BRAIDS * TORSO)
        if shell.name == "hat":  # under a brim, the hair's edge is its shadow
            pixels |= figure.showing(Label.HAIR) & grow(shell.pixels, 3 * RIM)
        if shell.name.startswith("cuff"):
            pixels &= ~strays(figure, shell.pixels, shell.pixels)
        if shell.name == "collar":  # which is often as white as a studio's wall, and has the neck's colour inside
            skin = figure.showing(Label.FACE)
            pixels &= ~grow(coloured_like(figure, skin, shell.pixels) & grow(skin, 1.5 * RIM), 1)
        else:
            pixels &= ~grow(figure.backdrop, 1.5)
        return np.asarray(pixels)

    def foreign_to(self, part: Part) -> Array:
        if part == Part.HEAD:
            return self._foreign_to_head()
        if part in HANDS:
            return np.asarray(self.materials != SKIN)
        garments = self.garments
        locks = garments.long_hair | garments.thin_locks | self.figure.showing(Label.HAIR) & (part != Part.NECK)
        if part in ARMS:
            return self._foreign_to_arm(bones.SIDES[ARMS.index(part)], self._props | grow(locks, 1.5 * RIM))
        # A neckline runs on under the hair, so there it keeps every pixel up to the locks.
        at_neck = self.figure.around([sk.NECK, sk.NOSE], _NECKLINE)
        locks = np.where(at_neck, grow(locks, -(2 * RIM if part == Part.NECK else 1.3 * RIM)), grow(locks, RIM / 2))
        return self._foreign_to_core(part, self._props | locks | grow(garments.bag, 1.5 * RIM))

    def _foreign_to_head(self) -> Array:
        figure, garments = self.figure, self.garments
        if garments.creature_head.any():
            return ~grow(garments.creature_head | ~figure.person, 1)
        collar = grow(lb.select(garments.labels, TOPS), RIM / 2)
        # What dark lenses hide of the eyes is as dark as they are.
        worn = grow(self._props, 1.5)
        if figure.face is not None:
            sockets = [hull_of(figure.face[eye], figure.size) for eye in (face.LEFT_EYE, face.RIGHT_EYE)]
            worn &= ~grow(np.any(sockets, 0), RIM / 1.5)
        return np.asarray(worn | collar | figure.showing(*lb.ARMS) & self.body.arms_shown)

    def _foreign_to_arm(self, side: bones.Side, in_front: Array) -> Array:
        parts = self.body.view[1]
        arm, hand = (parts == side.arm_part) & self.figure.person, parts == side.hand_part
        sleeve, skin = (arm & lb.select(self.materials, each) for each in (TOPS, (SKIN,)))
        bare_wrist = touching(grow(skin, -2), grow(hand, 3 * RIM))
        cuff, edge = grow(bare_wrist | hand, _TRIMMING), grow(~arm, 3)
        patches = strays(self.figure, sleeve, edge) & ~cuff | strays(self.figure, skin, edge | grow(in_front, 2 * RIM))
        # Where it lies against the body, the photo has the crease between them.
        crease = grow(np.isin(parts, (Part.TRUNK, *LEGS)) & self._below_chest, 2.2 * RIM)
        return np.asarray(grow(in_front | np.isin(parts, HANDS) & ~hand, RIM / 2) | patches | crease)

    def _foreign_to_core(self, part: Part, in_front: Array) -> Array:
        """For the trunk, the neck, a leg or a foot."""
        figure, garments, body = self.figure, self.garments, self.body
        armpits = at(figure.below_hips, body.fit.posture.joints[bones.CHEST]) + 0.05
        foreign = in_front | (body.arms_shown | figure.showing(*lb.ARMS)) & (figure.below_hips > armpits)
        if part == Part.NECK:  # the shell has that cloth, and a smoother edge than the neck's at the jaw
            foreign |= self._collar & grow(body.view[1] == Part.HEAD, _AT_JAW * TORSO)
        if part in (*LEGS, *FEET):
            foreign |= garments.skirt | figure.showing(Label.DRESS, Label.SKIRT) & garments.skirt.any()
            foreign |= grow(self._other_shin(part), RIM / 2)
        # A gap beside an arm is upright; what lies level is a stripe.
        gaps = binary_opening(figure.backdrop, np.ones((round(_SHORTEST_GAP * TORSO), 1)))
        foreign |= self._cuffs_on_hips | gaps & self._below_chest
        if part == Part.TRUNK:  # a matte is unsure of the waist beside an arm
            foreign |= ~figure.person & grow(body.arms_around, _BESIDE_ARM * TORSO) & self._below_chest
        foreign |= garments.creature_head | (body.view[1] == Part.HEAD) & (part != Part.NECK)
        foreign = grow(foreign, RIM / 3 if part == Part.NECK else RIM)
        if figure.ink:  # a drawing's odd patches are lines and ornaments
            return foreign
        shown = (body.view[1] == part) & figure.person & ~foreign
        for material in (Label.UPPER_CLOTHES, Label.DRESS, Label.TROUSERS):
            found = strays(figure, shown & (self.materials == material), self._gaps)
            foreign |= found & ~(self._at_hem & (material == Label.UPPER_CLOTHES))
        # Nor are specks of something else, at the outline or beside a shoe.
        if part == Part.TRUNK:
            foreign |= strays(figure, shown & (self.materials == SKIN), grow(~figure.person, 3), _SPECK)
            foreign |= armpit_creases(figure, garments.labels, body.arms_shown)
        if part in LEGS:
            foreign |= strays(figure, shown & (self.materials == SKIN), grow(self.materials == SHOE, RIM), _SPECK)
        if part in (Part.TRUNK, *LEGS):
            cloth = shown & lb.select(self.materials, (*TOPS, Label.TROUSERS))
            cloth &= ~self._at_hem | (self.materials == Label.TROUSERS)
            foreign |= strays(figure, cloth, grow(~figure.person, 3), _SPECK / 2)
        if part in (*LEGS, *FEET):
            foreign |= self._leg_blemishes
        return foreign

    def _other_shin(self, part: Part) -> Array:
        """Where two ankles touch, a fit cannot tell whose strap or shadow is whose."""
        other = next(side for side in bones.SIDES if part not in (side.leg_part, side.foot_part))
        knee = at(self.figure.below_hips, self.figure.keypoints[other.joints.knee])
        return np.asarray(
            np.isin(self.body.view[1], (other.leg_part, other.foot_part)) & (self.figure.below_hips > knee)
        )

    @cached_property
    def _leg_blemishes(self) -> Array:
        trousers = self.figure.person & (self.materials == Label.TROUSERS)
        return np.asarray(glare(self.figure, trousers) | fringe(self.figure))

    @cached_property
    def _at_hem(self) -> Array:
        return grow(lb.select(self.materials, (Label.TROUSERS, Label.SKIRT)), _TRIMMING)

    @cached_property
    def _gaps(self) -> Array:
        """Where a matte takes in background: beside the arms and between the legs."""
        left, right = (grow(self.body.view[1] == leg, 2 * RIM) for leg in LEGS)
        carried = (self.body.arms_shown | self.figure.showing(*lb.ARMS) | self.garments.bag) & self._below_chest
        is_far_from_edge = grow(self.figure.in_picture, -0.25 * TORSO) | (not self.figure.is_cut_off)
        between_legs = left & right & is_far_from_edge & (self.figure.below_hips > _CROTCH)
        return np.asarray(grow(carried, 1.5 * RIM) | between_legs)

    @cached_property
    def _cuffs_on_hips(self) -> Array:
        """A wide sleeve reaches past the fitted arm, at heights where the body has no top."""
        figure, top = self.figure, self.materials == Label.UPPER_CLOTHES
        levels = ((figure.below_hips - _WAIST) * _LEVELS_PER_TORSO).astype(int).clip(0)
        near_arms = grow(self.body.arms_around, _TRIMMING)
        body = figure.person & ~near_arms
        with_top, in_all = (np.bincount(levels[each], minlength=levels.max() + 1) for each in (body & top, body))
        return np.asarray(top & near_arms & (levels > 0) & (with_top < 0.05 * in_all)[levels])
