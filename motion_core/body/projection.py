"""What the photo shows of each chart."""

import cv2
import numpy as np

from ..common.arrays import Array, Size, length, lerp, ramp, to_bytes, unit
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
    size_of,
    touching,
    wrapped_blur,
)
from ..common.meshes import vertex_normals
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose import skeleton as sk
from ..rendering.raster import FAR, interpolate, rasterise
from ..subject import Subject
from .bones import ARMS, FEET, HANDS, LEGS, SIDES, Part, Side
from .cheeks import clear_of_eyes
from .collars import without_glare
from .ears import on_ear
from .figure import TORSO, area_of, cropped
from .hands import past_wrist
from .heads import scalp_of
from .hoods import lined
from .mannequin import Mannequin
from .ownership import RIM, Ownership
from .relabelling import SMALLEST
from .rolled_sleeves import ROLLS
from .surface import Chart, Shell
from .swatch import SHOE, SKIN, Swatch
from .trouser_hems import levelled_surface

ROUND_PARTS = (Part.TRUNK, Part.NECK, *ARMS, *LEGS)
"""Those that `most_facing` holds for."""

_USUAL = {Part.TRUNK: Label.UPPER_CLOTHES} | dict.fromkeys(LEGS, Label.TROUSERS) | dict.fromkeys(FEET, SHOE)
# How squarely a texel faces the camera when the photo begins to count, and when it counts fully.
_GRAZING = (0.38, 0.62)
# A texel's values, after its place.
_NORMAL, _SCALP, _FORESHORTENING, _UNDER_JAW, _FAR_CHEEK, _SURFACE = slice(3, 6), 6, 7, 8, 9, slice(10, 13)
# In torso lengths.
_DEPTH_SLACK, _NECK_SLACK = 0.04, 0.013  # behind what is nearest; the jaw is close to the neck
_ROUNDING = 0.085  # inside the outline, from which a surface can face the camera
_SLIVER, _ISLAND, _BITE = 0.01, 0.025, 0.07
_HEM_SHADOW, _BORDER = 0.2, 0.03
_ARMPIT, _ARMPIT_REACH = (0.36, -0.85), (0.07, 0.2)  # on the template
_NECK, _FLANK = (0.13, 0.2), 0.05  # from its middle, where a flank begins; and over which that leaves the photo
_ELBOW, _BENT = (0.27, 0.19), (0.7, 0.5)  # on the template; and cosines between the halves of an arm
_LEAST_THROAT = 0.06  # the share of what the photo shows of a neck
_CONTINUED = 0.2  # for which a half body's last row goes on below the picture


class Projector:
    """`density` is in texels to one of the figure's pixels."""

    def __init__(self, subject: Subject, body: Mannequin, shells: list[Shell], density: float) -> None:
        self.body, self.figure, self.density = body, body.figure, density
        self._colours = resize(cropped(subject.colours, body.figure.box), scaled(body.figure.size, density))
        if body.figure.is_cut_off:  # only broad folds go on below it
            below = resize(distance_to(body.figure.in_picture), size_of(self._colours))[..., None] / TORSO
            for reach, width in ((0.005, 0.004), (0.12, 0.018)):
                blurred = blur(self._colours, width * TORSO * density)
                self._colours = to_bytes(lerp(self._colours.astype(np.float32), blurred, ramp(below, 0, reach)))
        self._ownership, self._in_view = Ownership(body, shells), grow(body.figure.person, 1.5)
        self._continued = ramp(distance_to(body.figure.in_picture), _CONTINUED * TORSO, 0) * ~body.figure.in_picture
        scalp = scalp_of(body.template, body.garments)
        foreshortening = body.template.weights @ body.fit.foreshortening
        values = [body.ordered, body.normals, scalp, foreshortening, body.under_jaw, body.far_cheek]
        surface = levelled_surface(body.template, body.trouser_hem)
        self._vertex_values = np.column_stack([*values, surface]).astype(np.float32)

    def part(self, part: Part, chart: Chart, size: Size) -> Swatch:
        body = self.body
        texels, covered = _texels(chart, size, self._vertex_values[body.faces_of(part)])
        visible = _is_nearest(texels, body.view[0], _NECK_SLACK if part == Part.NECK else _DEPTH_SLACK)
        clearance = between(signed_distance(self._ownership.foreign_to(part)), texels)
        owned = visible * ramp(clearance, 0, 5 if part in (Part.TRUNK, *ARMS, *LEGS) else 2)
        swatch = self._swatch(part, texels, owned, self._default(part))
        swatch.trust *= covered * self._lasting(part, texels)
        if part == Part.TRUNK:
            swatch.shaded = texels[..., _UNDER_JAW] * (swatch.materials == SKIN)
        if part in (*ARMS, *LEGS):
            self._even_rim(swatch)
        if part in LEGS and body.garments.skirt.any():  # a hem's shadow does not stay where it is
            is_lit = ramp(between(distance_to(body.garments.skirt), texels), 0, _HEM_SHADOW * TORSO)
            is_lit = np.maximum(is_lit, swatch.materials != SKIN)
            swatch.keep(is_lit)
        if part in (Part.TRUNK, *ARMS):
            self._fade_bare_skin(swatch)
        if part in ROUND_PARTS:
            self._drop_scraps(swatch)
        if part == Part.NECK:  # what is left beside the jaw's shadow would be a patch of another tone
            swatch.trust *= swatch.trust.sum() > _LEAST_THROAT * swatch.owned.sum()
        if part == Part.TRUNK:
            self._soften_flanks(swatch)
        if part == Part.HEAD:
            if body.garments.long_hair.any():  # a lock that passes before a bare ear is not on it
                kept = 1 - on_ear(swatch.surface) * (swatch.scalp < 0) * grow(swatch.materials == Label.HAIR, 3)
                swatch.keep(kept)
            swatch.trust *= 1 - texels[..., _FAR_CHEEK] * (swatch.trust * (swatch.materials == SKIN))[:, ::-1]
        if part in HANDS:  # unless its points were found, its fingers are not where the photo's are
            is_found = body.figure.hands[HANDS.index(part)] is not None
            swatch.owned *= is_found * ramp(blur(swatch.owned, 0.02 * TORSO * self.density), 0.3, 0.9)
            swatch.owned *= past_wrist(swatch.surface)
        if part in ARMS:  # what lies over an arm that points at the camera is its hand, or beyond it
            sideways = ramp(texels[..., _FORESHORTENING], 0.85, 0.7)
            swatch.keep(sideways)
            swatch.shaded = self._at_bent_elbow(swatch, SIDES[ARMS.index(part)])
            swatch.owned *= 1 - swatch.shaded
        if part in FEET and body.garments.is_gown:  # too little shows to say more than its colour
            swatch.owned, swatch.trust = 0 * swatch.owned, 0.35 * swatch.trust
        if part in body.hidden_parts:
            swatch.trust *= 0
            swatch.owned *= part in ARMS
        return swatch

    def shell(self, shell: Shell, size: Size) -> Swatch:
        normals = vertex_normals(shell.vertices, shell.faces)
        if shell.is_flat:
            normals = np.repeat([(0, 0, -1), (0, 0, 1)], len(normals) // 2, 0)
        values = np.column_stack([shell.vertices, normals, np.zeros(len(normals))])
        texels, covered = _texels(shell.chart, size, values[shell.faces])
        owned = covered * ramp(between(signed_distance(self._ownership.shown_of(shell)), texels), 0.5, -1)
        if not shell.is_flat:
            owned *= _is_nearest(texels, rasterise(shell.vertices, shell.faces, self.figure.size).depth, _DEPTH_SLACK)
        swatch = self._swatch(shell.name, texels, owned, shell.label)
        if shell.name == "hair":
            swatch.trust *= self.body.hair_lasting(texels)
            swatch.owned *= self.body.clear_of_ears(texels)
        if shell.name in ROLLS:
            swatch.owned *= 0
        if shell.name == "collar":
            without_glare(swatch)
        if shell.name in ("hair", "collar"):
            self._drop_scraps(swatch)
        if shell.name in ("skirt", "hair", "collar"):
            self._even_rim(swatch)
        if shell.name == "collar":  # from the front its points are the photo's
            inside = ramp(between(signed_distance(shell.pixels | self.figure.showing(Label.FACE)), texels), -2, -4)
            inside *= ramp(between(distance_to(shell.pixels), texels), 4, 2)
            swatch.owned = np.maximum(swatch.owned, ramp(swatch.facing, 0, 0.2) * inside)
        if shell.name != "skirt":
            swatch.materials[:] = shell.label
        if shell.lining is not None:
            swatch.painted = lined(swatch.trust.shape), shell.lining
        if shell.colour is not None:
            swatch.owned, swatch.trust = 0 * swatch.owned, 0 * swatch.trust
            swatch.painted = np.ones_like(swatch.trust), shell.colour
        return swatch

    def _at_bent_elbow(self, arm: Swatch, side: Side) -> Array:
        """[h, w]: the creases of a sleeve there go when it straightens."""
        upper, lower = unit(np.diff(self.body.fit.posture.joints[[side.upper_arm, side.forearm, side.hand]], axis=0))
        near = ramp(length(arm.surface - self.body.template.joints[0, side.forearm]), *_ELBOW)
        return np.asarray(ramp(upper @ lower, *_BENT) * near * (arm.materials != SKIN), np.float32)

    def _even_rim(self, swatch: Swatch) -> None:
        """A rim with bites out of it looks torn."""
        unbroken = ramp(wrapped_blur(swatch.owned, 2, _BITE * TORSO * self.density), 0.6, 0.98)
        swatch.owned *= np.maximum(unbroken, swatch.trust)
        # The atlas lacks the rim's shade, so a sharp border with the photo would look like a stain.
        reach = _BORDER * TORSO * self.density
        swatch.owned *= ramp(wrapped_blur(swatch.owned, reach, 1.5 * reach), 0.45, 0.95)

    def _fade_bare_skin(self, swatch: Swatch) -> None:
        """A bare armpit's creases do not stay."""
        is_skin = swatch.materials == SKIN
        x, y, _ = np.moveaxis(swatch.surface, -1, 0)
        past_armpit = ramp(np.hypot(abs(x) - _ARMPIT[0], y - _ARMPIT[1]), *_ARMPIT_REACH)
        is_clothed = ramp(distance_to(is_skin & (swatch.owned > 0)), 4, 10)
        kept = np.maximum(past_armpit, is_clothed)
        swatch.keep(kept)

    def _soften_flanks(self, trunk: Swatch) -> None:
        """A sharp border with the photo would be a step in tone. A bare shoulder is mostly border."""
        reach, is_skin = _FLANK * TORSO * self.density, trunk.materials == SKIN
        inside = ramp(wrapped_blur(trunk.owned, reach, reach / 5), 0.45, 0.95)
        inside *= lerp(1, ramp(wrapped_blur(trunk.trust * is_skin, reach, reach), 0.4, 0.8), is_skin)
        trunk.owned *= lerp(1, inside, ramp(abs(trunk.surface[..., 0]), *_NECK))

    def _drop_scraps(self, swatch: Swatch) -> None:
        """Slivers and small islands of the photo show as debris among made-up texels."""
        reach = self.density * TORSO
        swatch.owned *= ramp(wrapped_blur(swatch.owned, *[_SLIVER * reach] * 2), 0.35, 0.8)
        swatch.trust *= ramp(wrapped_blur(swatch.trust, *[_ISLAND * reach] * 2), 0.1, 0.35)
        if swatch.name in (Part.TRUNK, *LEGS):
            swatch.owned *= touching(swatch.owned > 0.02, swatch.trust > 0.3)

    def _default(self, part: Part) -> Label:
        """Unseen legs are clothed, unless they are bare under a skirt, and unseen arms are as the shoulders are."""
        if part in ARMS:
            shoulders = at(self._ownership.materials, self.figure.keypoints[[sk.L_SHOULDER, sk.R_SHOULDER]])
            tops = (top for top in (Label.UPPER_CLOTHES, Label.DRESS) if np.isin(shoulders, (top, Label.SCARF)).all())
            return next(tops, SKIN)
        is_bare = self.figure.is_cut_off or area_of(self.figure.showing(*lb.LEGS)) > SMALLEST
        return SKIN if part in LEGS and self.body.garments.skirt.any() and is_bare else _USUAL.get(part, SKIN)

    def _lasting(self, part: Part, texels: Array) -> Array | float:
        """[h, w]: how far what the photo has there holds in a view from the side, where hair and jaw are elsewhere."""
        garments = self.body.garments
        if part == Part.TRUNK:
            locks = self.figure.showing(Label.HAIR) | garments.thin_locks
            return np.asarray(ramp(between(distance_to(locks), texels), 0, 1.5 * RIM) ** 2)
        if part == Part.NECK:
            is_bare = ramp(between(signed_distance(self._ownership.materials == SKIN), texels), -1, -3)
            return np.asarray(is_bare * (1 - texels[..., _UNDER_JAW]))
        if part == Part.HEAD:
            by_locks = ramp(between(signed_distance(garments.long_hair), texels), 0.03 * TORSO, 0.01 * TORSO)
            on_face = ramp(texels[..., _SCALP], -0.01, -0.04) * clear_of_eyes(texels[..., _SURFACE])  # under a fringe
            return np.asarray((1 - by_locks * on_face) * (1 - texels[..., _UNDER_JAW]))
        return 1

    def _swatch(self, name: Part | str, texels: Array, owned: Array, default: Label) -> Swatch:
        places, normals = texels[..., :2], texels[..., _NORMAL]
        facing, light = -normals[..., 2], self.body.light
        owned = (owned * at(self._in_view, places) * (facing > -0.25)).astype(np.float32)
        depth = between(self.figure.depth_inside, places)
        inside = ramp(depth, 0.5, 2.5)
        if name == "collar":  # from the front, its sides are hardly seen
            inside *= ramp(facing, 0.5, 0.75)
        if name in (*ROUND_PARTS, "collar", "hair"):
            inside *= ramp(most_facing(depth), *_GRAZING)
        trust = (blur(owned, 0.01 * TORSO * self.density) * 2 - 1).clip(0, 1) * ramp(facing, *_GRAZING) * inside * owned

        zoom = np.float32(np.divide(self._colours.shape[1::-1], self.figure.size))
        colours = cv2.remap(self._colours, (places + 0.5) * zoom - 0.5, None, cv2.INTER_CUBIC)
        materials, in_picture = at(self._ownership.materials, places), at(self.figure.in_picture, places)
        red, rest = light.from_side(normals, materials == SKIN)
        return Swatch(
            name=name,
            colours=colours / (light.assumed_from_front(normals)[..., None] * np.dstack([red, rest, rest])),
            materials=materials,
            owned=owned * in_picture,
            trust=trust * in_picture,
            facing=facing,
            scalp=texels[..., _SCALP],
            surface=texels[..., _SURFACE],
            continued=trust * between(self._continued, places) * self.figure.is_cut_off,
            default=default,
        )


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
