"""What the photo shows of each chart."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ..common.arrays import Array, Size, lerp, ramp
from ..common.imaging import (
    at,
    between,
    blur,
    distance_to,
    from_nearest,
    grow,
    resize,
    scaled,
    signed_distance,
    touching,
)
from ..common.meshes import vertex_normals
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose import skeleton as sk
from ..rendering.raster import FAR, interpolate, rasterise
from ..subject import Subject
from . import bones
from .bones import ARMS, FEET, HANDS, LEGS, Part
from .figure import TORSO, cropped
from .heads import scalp_of
from .mannequin import Mannequin
from .relabelling import off_hue
from .strays import strays
from .surface import Chart, Shell

SKIN, SHOE, SOLE = Label.FACE, Label.LEFT_SHOE, Label.RIGHT_SHOE
MATERIALS = np.arange(256, dtype=np.uint8)
"""Each label's material: all skin is one, and so are both shoes."""
MATERIALS[[*lb.SKIN, Label.SUNGLASSES]], MATERIALS[list(lb.SHOES)] = SKIN, SHOE

_USUAL = {Part.TRUNK: Label.UPPER_CLOTHES} | dict.fromkeys(LEGS, Label.TROUSERS) | dict.fromkeys(FEET, SHOE)
_SLEEVES = (Label.UPPER_CLOTHES, Label.DRESS, Label.SCARF)
# How squarely a texel faces the camera when the photo begins to count, and when it counts fully.
_GRAZING = (0.38, 0.62)
_MOSTLY = 0.5
_NORMAL, _SCALP, _FORESHORTENING, _UNDER_JAW, _SURFACE = (
    slice(3, 6),
    6,
    7,
    8,
    slice(9, 12),
)  # a texel's values, after its place
# In torso lengths.
_DEPTH_SLACK, _NECK_SLACK = 0.04, 0.013  # behind what is nearest; the jaw is close to the neck
_RIM = 0.022  # beside something nearer, whose edge and shadow the photo shows there
_ROUNDING = 0.085  # inside the outline, from which a surface can face the camera
_CONTINUED = 0.16
_CHEST = -0.7  # below the hips
_TRIMMING = 0.14  # the depth of a cuff or a hem, which may be of another colour
_CUFF_SLANT = 0.07


@dataclass
class Swatch:
    """One chart's texels, each [h, w, ...]."""

    name: Part | str
    colours: Array  # float32 RGB, without the photo's light
    materials: Array  # uint8
    owned: Array  # float32: the photo shows this very surface here, at however flat an angle
    trust: Array  # float32: and shows it well
    facing: Array  # float32: the cosine of the angle to the camera
    scalp: Array  # float32: the distance inside the hairline, in torso lengths
    surface: Array  # float32 [h, w, 3]: the place on the mean template; a shell has none
    default: Label  # the material if the photo shows none
    painted: tuple[Array, Array] | None = None  # a mask, and the colour that it gets when all else is done

    def mirrored(self) -> "Swatch":
        return replace(
            self, colours=self.colours[:, ::-1], materials=self.materials[:, ::-1], trust=self.trust[:, ::-1]
        )

    def take(self, other: "Swatch", wanted: Array | float = 1) -> None:
        """Take the other's colours where it shows what this does not."""
        added = wanted * other.trust * (1 - self.trust)
        share = added / np.maximum(self.trust + added, 1e-6)
        self.colours = lerp(self.colours, other.colours, share[..., None]).astype(np.float32)
        self.materials = np.where(share > 0.5, other.materials, self.materials)
        self.trust = (self.trust + added).astype(np.float32)

    @property
    def faces_front(self) -> bool:
        """Its middle column is the body's front. That of other shells is what faces the camera."""
        return isinstance(self.name, Part) or self.name == "collar"


class Projector:
    """`density` is in texels to one of the figure's pixels."""

    def __init__(self, subject: Subject, body: Mannequin, shells: list[Shell], density: float) -> None:
        self.body, self.figure, self.density = body, body.figure, density
        figure, garments = body.figure, body.garments
        self._colours = resize(cropped(subject.colours, figure.box), scaled(figure.size, density))
        self._materials = MATERIALS[garments.labels]
        self._in_view = grow(figure.person, 1.5)
        # Below a half body's picture, its last row goes on and fades.
        self._continued = ramp(distance_to(figure.in_picture), _CONTINUED * TORSO, 0)
        self._props = np.any(
            [shell.pixels for shell in shells if shell.is_flat] + [garments.hat, garments.ornaments, garments.bag], 0
        )
        self._beside_arms = (body.arms_around | garments.bag) & (figure.below_hips > _CHEST)
        # A matte takes in background beside the arms and between the legs.
        left, right = (grow(body.view[1] == leg, 2 * _RIM * TORSO) for leg in LEGS)
        self._gaps = grow((body.arms_shown | garments.bag) & (figure.below_hips > _CHEST), 1.5 * _RIM * TORSO)
        self._gaps |= left & right
        scalp = scalp_of(body.template, garments, body.vertices)
        foreshortening = body.template.weights @ body.fit.foreshortening
        self._vertex_values = np.column_stack(
            [body.ordered, body.normals, scalp, foreshortening, body.under_jaw, body.template.vertices[0]]
        )

    def part(self, part: Part, chart: Chart, size: Size) -> Swatch:
        body = self.body
        texels, covered = _texels(chart, size, self._vertex_values[body.faces_of(part)])
        places = texels[..., :3]
        visible = _is_nearest(places, body.view[0], _NECK_SLACK if part == Part.NECK else _DEPTH_SLACK)
        owned = visible * ramp(between(signed_distance(self._foreign(part)), places), 0, 2)
        if part == Part.HEAD:  # the face goes on under long hair
            beside_locks = ramp(between(signed_distance(body.garments.long_hair), places), 0.03 * TORSO, 0.01 * TORSO)
            under_locks = beside_locks * ramp(texels[..., _SCALP], -0.01, -0.04)
        # Legs that nothing shows are clothed, unless a skirt is known to cover them.
        default = SKIN if part in LEGS and body.garments.skirt.any() else _USUAL.get(part, SKIN)
        if part in ARMS:  # and unseen arms are as the shoulders are
            shoulders = at(self._materials, body.figure.keypoints[[sk.L_SHOULDER, sk.R_SHOULDER]])
            default = next((sleeve for sleeve in _SLEEVES[:2] if np.isin(shoulders, (sleeve, Label.SCARF)).all()), SKIN)
        swatch = self._swatch(part, texels, owned, default)
        swatch.trust *= covered
        if part == Part.HEAD:
            swatch.trust *= 1 - under_locks
        if part == Part.TRUNK:
            swatch.trust *= (
                ramp(
                    between(distance_to(body.figure.showing(Label.HAIR) | body.garments.thin_locks), places),
                    0,
                    1.5 * _RIM * TORSO,
                )
                ** 2
            )
        if part == Part.NECK:
            swatch.trust *= ramp(between(signed_distance(self._materials == SKIN), places), -1, -3)
        if part in (Part.HEAD, Part.NECK):
            swatch.trust *= 1 - texels[..., _UNDER_JAW]
        if part in HANDS and body.figure.hands[HANDS.index(part)] is None:  # its fingers are not where the photo's are
            swatch.owned *= 0
        if part in HANDS:
            swatch.owned *= ramp(blur(swatch.owned, 0.02 * TORSO * self.density), 0.3, 0.9)
        if part in ARMS:  # what lies over an arm that points at the camera is its hand, or beyond it
            sideways = ramp(texels[..., _FORESHORTENING], 0.85, 0.7)
            swatch.owned, swatch.trust = swatch.owned * sideways, swatch.trust * sideways
        if part in FEET and at(body.garments.skirt, places).mean() > _MOSTLY:  # too little shows to say where it lies
            swatch.owned, swatch.trust = 0 * swatch.owned, 0.35 * swatch.trust
        if part in body.hidden_parts:
            swatch.trust *= 0
            swatch.owned *= part in ARMS
        return swatch

    def shell(self, shell: Shell, size: Size) -> Swatch:
        normals = vertex_normals(shell.vertices, shell.faces)
        if shell.is_flat:
            normals[:] = 0, 0, -1
        values = np.column_stack([shell.vertices, normals, np.zeros(len(normals))])
        texels, covered = _texels(shell.chart, size, values[shell.faces])
        pixels = shell.pixels | (grow(shell.pixels, 2) & ~self.figure.person)
        if shell.name == "skirt":  # what hangs at a hand, such as a glove or a cuff, is not the skirt's
            pixels &= ~strays(self.figure, shell.pixels, grow(self._beside_arms, _RIM * TORSO))
        if shell.name == "hair":  # nor is the background between two locks the hair's
            pixels &= ~grow(off_hue(self.figure, shell.pixels) & grow(~self.figure.person, 3 * _RIM * TORSO), 2)
        if shell.name != "collar":
            pixels &= ~grow(self.figure.backdrop, 1.5)
        owned = covered * ramp(between(signed_distance(pixels), texels), 0.5, -1)
        owned *= (
            _is_nearest(texels, rasterise(shell.vertices, shell.faces, self.figure.size).depth, _DEPTH_SLACK)
            | shell.is_flat
        )
        swatch = self._swatch(shell.name, texels, owned, shell.label)
        if shell.name != "skirt":
            swatch.materials[:] = shell.label
        return swatch

    def _swatch(self, name: Part | str, texels: Array, owned: Array, default: Label) -> Swatch:
        places, normals = texels[..., :2], texels[..., _NORMAL]
        zoom = np.float32(np.divide(self._colours.shape[1::-1], self.figure.size))
        colours = cv2.remap(self._colours, (places + 0.5) * zoom - 0.5, None, cv2.INTER_CUBIC)
        facing = -normals[..., 2]
        owned = (owned * at(self._in_view, places) * (facing > -0.25)).astype(np.float32)
        depth = between(self.body.figure.depth_inside, places)
        inside = ramp(depth, 0.5, 2.5)
        if name in (Part.TRUNK, Part.NECK, *ARMS, *LEGS, "collar"):
            inside *= ramp(most_facing(depth), *_GRAZING)
        trust = (blur(owned, 0.01 * TORSO * self.density) * 2 - 1).clip(0, 1) * ramp(facing, *_GRAZING) * inside * owned
        light = self.body.light
        materials, in_picture = at(self._materials, places), at(self.figure.in_picture, places)
        red, rest = light.from_side(normals, materials == SKIN)
        albedo = colours / (light.assumed_from_front(normals)[..., None] * np.dstack([red, rest, rest]))
        painted = (trust * ~in_picture * between(self._continued, places), albedo) if self.figure.is_cut_off else None
        owned, trust, scalp, surface = (
            owned * in_picture,
            trust * in_picture,
            texels[..., _SCALP],
            texels[..., _SURFACE],
        )
        return Swatch(name, albedo, materials, owned, trust, facing, scalp, surface, default, painted)

    def _foreign(self, part: Part) -> Array:
        """[H, W]: the pixels that show something else than this part, wherever the body was fitted."""
        figure, garments, body = self.figure, self.body.garments, self.body
        if part == Part.HEAD:
            if garments.creature_head.any():
                return ~grow(garments.creature_head | ~figure.person, 1)
            collar = grow(lb.select(garments.labels, _SLEEVES), 0.5 * _RIM * TORSO)
            return np.asarray(self._props | collar | figure.showing(*lb.ARMS) & body.arms_shown)
        locks = garments.long_hair | garments.thin_locks | figure.showing(Label.HAIR) & (part != Part.NECK)
        if part in (Part.TRUNK, Part.NECK):  # locks stay on those, so their edge may too
            locks = grow(locks, -2 * _RIM * TORSO)
        foreign = self._props | locks
        if part in HANDS:
            return np.asarray(self._materials != SKIN)
        if part in ARMS:
            side = bones.SIDES[ARMS.index(part)]
            hands = np.isin(body.view[1], HANDS) & (body.view[1] != side.hand_part)
            return np.asarray(grow(foreign | hands, 0.5 * _RIM * TORSO) | self._strays_on_arm(side))
        armpits = at(figure.below_hips, body.fit.posture.joints[bones.CHEST]) + 0.05
        foreign |= (body.arms_shown | figure.showing(*lb.ARMS)) & (figure.below_hips > armpits)
        if part in (*LEGS, *FEET):
            foreign |= garments.skirt | figure.showing(Label.DRESS, Label.SKIRT) & garments.skirt.any()
        foreign |= self._cuffs_on_hips | figure.backdrop & (figure.below_hips > _CHEST)
        foreign |= garments.creature_head | (body.view[1] == Part.HEAD) & (part != Part.NECK)
        foreign = grow(foreign, _RIM * TORSO / (3 if part == Part.NECK else 1))
        shown = (body.view[1] == part) & figure.person & ~foreign
        hem = grow(lb.select(self._materials, (Label.TROUSERS, Label.SKIRT)), _TRIMMING * TORSO)
        for material in (Label.UPPER_CLOTHES, Label.DRESS, Label.TROUSERS):
            found = strays(figure, shown & (self._materials == material), self._gaps)
            foreign |= found & ~(hem & (material == Label.UPPER_CLOTHES))
        return foreign

    @cached_property
    def _cuffs_on_hips(self) -> Array:
        """[H, W]: a wide sleeve reaches past the fitted arm, at heights where the body has no top."""
        figure, top = self.figure, self._materials == Label.UPPER_CLOTHES
        near_arms, levels = grow(self.body.arms_around, _TRIMMING * TORSO), (figure.below_hips * 50).astype(int) + 50
        body = figure.person & ~near_arms & (levels >= 0)
        counts = [np.bincount(levels[each], minlength=levels.max() + 1) for each in (body & top, body)]
        return np.asarray(
            top & near_arms & (figure.below_hips > -0.45) & (counts[0] < 0.05 * counts[1])[levels.clip(0)]
        )

    def _strays_on_arm(self, side: bones.Side) -> Array:
        arm = (self.body.view[1] == side.arm_part) & self.figure.person
        sleeve, skin = (arm & lb.select(self._materials, each) for each in (_SLEEVES, (SKIN,)))
        hand = self.body.view[1] == side.hand_part
        cuff = grow(touching(grow(skin, -2), grow(hand, 3 * _RIM * TORSO)) | hand, _TRIMMING * TORSO)
        edge = grow(~arm, 3)
        return np.asarray(strays(self.figure, sleeve, edge) & ~cuff | strays(self.figure, skin, edge))


def most_facing(depth_inside: Array) -> Array:
    """Near the outline, a photo has rim light and background, however squarely the fitted surface faces it."""
    return np.asarray(np.sqrt(depth_inside / (_ROUNDING * TORSO)))


def _is_nearest(places: Array, depth: Array, slack: float) -> Array:
    """[h, w]: whether places [h, w, 3+] lie on the surface of a depth map, or of a pixel beside theirs."""
    farthest = cv2.dilate(np.where(depth < FAR, depth, -FAR), np.ones((3, 3)))
    return np.asarray(places[..., 2] < at(farthest, places) + slack * TORSO)


def _texels(chart: Chart, size: Size, values: Array) -> tuple[Array, Array]:
    """Values [F, 3, C] at the faces' corners -> at the chart's texels [h, w, C]; and which of those are surface."""
    # A face that crosses the seam is drawn on both sides of it.
    beyond = (chart.uv[..., 0] > 1).any(1).astype(int) - (chart.uv[..., 0] < 0).any(1)
    chosen = np.concatenate([np.arange(len(values)), np.flatnonzero(beyond)])
    uv, values = chart.uv[chosen], values[chosen]
    uv[len(beyond) :, :, 0] -= beyond[beyond != 0, None]
    # Where the surface folds over itself, as at the nose, the fold nearest to the camera has the texel.
    points = np.dstack([uv * size - 0.5, values[..., 2]]).reshape(-1, 3)
    faces = np.arange(len(points)).reshape(-1, 3)
    is_folded = np.linalg.det(uv[:, 1:] - uv[:, :1]) > 0
    faces[is_folded], values[is_folded] = faces[is_folded, ::-1], values[is_folded, ::-1]
    shown = rasterise(points, faces, size).face
    covered = shown >= 0
    return from_nearest(interpolate(values, points, faces, shown), covered), grow(covered, 2)


def keep_to_sleeve_and_skin(arms: list[Swatch], torso: float) -> None:
    """An arm is sleeve down to one cuff and skin from there; anything else on it belongs to what it lies against.

    The two cuffs are at about one height. `torso` is in texels.
    """
    slant, rows = _CUFF_SLANT * torso, np.arange(len(arms[0].trust))
    kinds = [(lb.select(arm.materials, _SLEEVES), arm.materials == SKIN) for arm in arms]
    gains = [
        np.cumsum((arm.trust * np.maximum(arm.facing, 0) ** 4 * (cloth - 1.5 * skin)).sum(1) + 1e-3)
        for arm, (cloth, skin) in zip(arms, kinds, strict=True)
    ]
    near_both = abs(rows - np.sum(gains, 0).argmax()) < 2 * slant
    for arm, gain, (cloth, skin) in zip(arms, gains, kinds, strict=True):
        past_cuff = rows[:, None] - np.where(near_both, gain, -np.inf).argmax()
        fits = (cloth & (past_cuff < slant)) | (skin & (past_cuff > -slant))
        fitting = ramp(signed_distance(fits), -0.1 * slant, -0.3 * slant)
        arm.owned *= fitting
        arm.trust *= fitting
