"""From a studied picture to a body: fit, dress, texture."""

from dataclasses import dataclass

import cv2
import numpy as np
from threadpoolctl import threadpool_limits

from ..common.arrays import Array, Size, lerp, ramp
from ..common.imaging import at, resize, shelved, size_of
from ..errors import MotionError
from ..rendering.softness import edge_softness
from ..rendering.textures import Texture
from ..subject import Subject
from . import headwear, skirts
from .armature import Armature, girths_of, markers_on
from .atlas import GUTTER, Atlas, assemble, atlas_uv, share_within
from .bones import ARMS, FEET, HANDS, LEGS, TWINS, Part
from .draping import Drape
from .figure import TORSO, Figure, cropped
from .fitting import fit
from .garments import Garments
from .lofting import ANGLES
from .mannequin import Mannequin
from .outline import Outline
from .projection import Projector, Swatch, keep_to_sleeve_and_skin
from .props import props
from .skinning import Posture, Skin
from .surface import Chart, Shell
from .swelling import swell
from .template import load_template
from .texturing import complete
from .unwrapping import seams_of, unwrap

BODY_VERSION = 2
"""Raise it when the body's pictures change enough to matter to a network that learnt to correct them."""

_TEXELS_PER_TORSO = (200, 380)  # of made-up surface; what the photo shows is drawn at its own resolution
_ENLARGED_BELOW = 400  # pixels of torso, below which the photo gets an enlarged mip level
_CONTINUED = 0.7  # torso lengths for which a half body goes on below the picture, so that it can rise
_TRIM = 0.08  # torso lengths by which a shell is drawn in to the outline, in the photo's pose
_LEAST_OVERLAP = 0.5  # of the fitted body and the matte


@dataclass(frozen=True)
class Body:
    """One connected mesh and its shells, whose vertices and faces come last."""

    vertices: Array  # float32 [V, 3] in the bind pose
    correctives: Array  # float32 [V, 3]: added to them as far as their bones are in the photo's pose
    faces: Array  # int32 [F, 3]
    first_shell_face: int
    is_solid: Array  # bool [F]: the stencil cuts no hole in it
    skin: Skin
    drape: Drape | None
    armature: Armature
    uv: Array  # float32 [F, 3, 2] in the atlas
    face_kinds: Array  # uint8 [F, 2]: whether the photo shows all of it; and 0, or its shell's number from 1
    atlas: Atlas
    photo: Texture  # the person's box of the source picture
    photo_corner: tuple[int, int]
    photo_places: Array  # float32 [V, 2] in `photo`
    softness: float  # of the photo's outline, in pixels
    tone: Array  # float32 [V, 2]: factors on made-up red, and on green and blue
    is_hand: Array  # float32 [V]
    tucked: Array  # float32 [V]: how far a shell covers it, or if negative how far it covers the body


@dataclass(frozen=True)
class _View:
    """A picture with the body laid on it."""

    subject: Subject
    mannequin: Mannequin
    shells: list[Shell]
    skin: Skin
    vertices: Array  # of the body and the shells, in the bind pose
    correctives: Array
    charts: list[Chart]

    @classmethod
    def of(cls, subject: Subject) -> "_View":
        template, figure = load_template(), Figure.of(subject)
        garments = Garments.of(figure)
        outline = Outline.of(figure, garments)
        fitted = fit(template, figure, garments, outline)
        lasting, exact = swell(template, fitted, figure, garments, outline)
        mannequin = Mannequin(template, figure, garments, fitted, exact)
        covered = (mannequin.view[1] >= 0) & figure.in_picture
        if (covered & figure.person).sum() <= _LEAST_OVERLAP * covered.sum():
            raise MotionError("no body fits the source picture: its mask does not cover its pose")
        lofts = (skirts.skirt, garments.skirt), (headwear.hair, garments.long_hair), (headwear.hat, garments.hat)
        shells = [loft(mannequin) for loft, pixels in lofts if pixels.any()]
        shells += props(mannequin, list(shells))
        skin = Skin.of(np.vstack([template.weights, *(shell.weights for shell in shells)]), fitted.joints)
        vertices = skin.unpose(np.vstack([lasting, *(shell.vertices for shell in shells)]), fitted.posture)
        trimmed = [
            shell.vertices if shell.is_flat else outline.pushed_in(shell.vertices, _TRIM * TORSO) for shell in shells
        ]
        correctives = skin.unpose(np.vstack([exact, *trimmed]), fitted.posture) - vertices
        charts = unwrap(template, vertices, fitted.joints, fitted.posture.scale)
        return cls(subject, mannequin, shells, skin, vertices, correctives, charts + [shell.chart for shell in shells])

    def swatches(self, density: float) -> list[Swatch]:
        projector, sizes = Projector(self.subject, self.mannequin, self.shells, density), self._sizes(density)
        parts = [projector.part(part, self.charts[part], sizes[part]) for part in Part]
        keep_to_sleeve_and_skin([parts[arm] for arm in ARMS], density * TORSO)
        return parts + [
            projector.shell(shell, size) for shell, size in zip(self.shells, sizes[len(Part) :], strict=True)
        ]

    def _sizes(self, density: float) -> list[Size]:
        """Twins have one size, so that their rows correspond."""
        extents = np.array([chart.extent for chart in self.charts])
        extents[list(TWINS)] = (extents[list(TWINS)] + extents[list(TWINS.values())]) / 2
        return [(width, height) for width, height in np.maximum(density * extents, 16).astype(int).tolist()]


@threadpool_limits.wrap(1, "blas")  # its matrices are small, and idle BLAS threads would spin on the tracker's core
def build_body(subject: Subject, back: Subject | None = None) -> Body:
    """`back` is the same person from behind; without it the far side is made up."""
    view = _View.of(subject)
    mannequin, template, figure = view.mannequin, view.mannequin.template, view.mannequin.figure
    torso = float(subject.pose.body_sizes()[0])
    density = float(np.clip(1.15 * torso, *_TEXELS_PER_TORSO)) / TORSO
    swatches = view.swatches(density)
    if back:
        _paint_from(swatches, _View.of(back).swatches(density))
    boxes = shelved([size_of(each.trust) for each in swatches], GUTTER)
    skirt = next((shell for shell in view.shells if shell.name == "skirt"), None)
    under_skirt = skirt.label if skirt and not mannequin.garments.is_coat else None
    completed = complete(swatches, seams_of(template, view.charts), density * TORSO, under_skirt)
    atlas = assemble(swatches, completed, {shell.name: shell.alpha for shell in view.shells}, boxes)

    starts = np.cumsum([len(mannequin.vertices)] + [len(shell.vertices) for shell in view.shells])
    shell_faces = [shell.faces + start for shell, start in zip(view.shells, starts, strict=False)]
    faces = np.vstack([*(mannequin.faces_of(part) for part in Part), *shell_faces]).astype(np.int32)
    uv = np.vstack([atlas_uv(chart, box) for chart, box in zip(view.charts, boxes, strict=True)])
    posed = view.skin.pose(view.vertices + view.correctives, mannequin.fit.posture)

    def padded(values: Array, fill: float = 0) -> Array:
        """Values of the body's vertices, extended to the shells'."""
        return np.pad(values.astype(np.float32), (0, len(posed) - len(values)), constant_values=fill)

    has_feet = not figure.is_cut_off
    kept = (np.arange(len(faces)) < len(template.faces)) | (share_within(atlas.stencil > 24, uv) > 0)
    if not has_feet:
        bottom = np.flatnonzero(figure.in_picture.any(1))[-1] + _CONTINUED * TORSO
        kept &= ~((padded(template.within(*LEGS, *FEET)) > 0) & (posed[:, 1] > bottom))[faces].any(1)
    in_skirt = np.zeros(len(posed), bool)
    in_skirt[starts[0] : starts[1] if skirt else 0] = True
    return Body(
        view.vertices,
        view.correctives,
        faces[kept],
        int(kept[: len(template.faces)].sum()),
        (share_within(atlas.stencil > 232, uv) == 1)[kept],
        view.skin,
        skirt
        and Drape.of(
            template,
            np.flatnonzero(in_skirt).reshape(-1, len(ANGLES)),
            view.vertices,
            posed,
            mannequin.fit.posture.scale,
        ),
        _armature(view, view.vertices[in_skirt | (padded(template.within(Part.TRUNK)) > 0)], has_feet),
        uv[kept],
        np.column_stack([share_within(atlas.owned, uv) == 1, np.searchsorted(starts, faces[:, 0], "right")]).astype(
            np.uint8
        )[kept],
        atlas,
        _photo(subject, figure, torso),
        figure.box[:2],
        (figure.in_source(posed)[:, :2] - figure.box[:2] - 0.5).astype(np.float32),
        edge_softness(subject.picture, subject.matte),
        np.pad(
            template.tone ** ~(template.within(Part.HEAD) & mannequin.garments.creature_head.any())[:, None],
            ((0, len(posed) - len(template.tone)), (0, 0)),
            constant_values=1,
        ),
        padded(template.within(*HANDS)),
        np.concatenate(
            [_tucked(mannequin), *(np.broadcast_to(shell.tucked, len(shell.vertices)) for shell in view.shells)]
        ).astype(np.float32),
    )


def _paint_from(swatches: list[Swatch], others: list[Swatch]) -> None:
    """Take each texel from the other view where that one shows it better."""
    by_name = {each.name: each for each in others}
    for swatch in swatches:
        if other := by_name.get(swatch.name):
            size = size_of(swatch.trust)
            trust, colours = resize(other.trust, size), resize(other.colours, size)
            materials = resize(other.materials, size, nearest=True)
            if isinstance(swatch.name, str):  # a shell's chart is centred on the camera, not on the body's front
                trust, colours, materials = (np.roll(each, size[0] // 2, 1) for each in (trust, colours, materials))
            share = trust * (1 - swatch.trust) / np.maximum(swatch.trust + trust * (1 - swatch.trust), 1e-6)
            swatch.colours = lerp(swatch.colours, colours, share[..., None]).astype(np.float32)
            swatch.materials = np.where(share > 0.5, materials, swatch.materials)
            swatch.trust = np.maximum(swatch.trust, trust)


def _armature(view: _View, core: Array, has_feet: bool) -> Armature:
    fitted, figure = view.mannequin.fit, view.mannequin.figure
    markers = markers_on(figure.keypoints, fitted.markers, fitted.joints, fitted.posture)
    zoom = figure.box.size[1] / figure.size[1]
    posture = Posture(fitted.posture.rotations, figure.in_source(fitted.posture.joints), zoom * fitted.posture.strains)
    return Armature(fitted.joints, markers, girths_of(core), posture, view.subject.pose, has_feet)


def _photo(subject: Subject, figure: Figure, torso: float) -> Texture:
    return Texture.of(cv2.cvtColor(cropped(subject.colours, figure.box), cv2.COLOR_RGB2RGBA), torso < _ENLARGED_BELOW)


def _tucked(body: Mannequin) -> Array:
    """[V]: 1 for the hips and legs within a skirt, as far as its hem."""
    figure, skirt = body.figure, body.garments.skirt
    if not skirt.any():
        return np.zeros(len(body.vertices))
    below = at(figure.below_hips, body.vertices)
    hem = np.quantile(figure.below_hips[skirt], 0.97)
    return np.asarray(
        body.template.within(Part.TRUNK, *LEGS, *FEET) * ramp(below, -0.1, 0.1) * ramp(below, hem + 0.05, hem - 0.1)
    )
