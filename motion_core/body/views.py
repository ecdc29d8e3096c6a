"""A picture with the body laid on it and dressed in its shells."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.spatial import KDTree

from ..common.arrays import Array, Size
from ..common.imaging import resize, size_of
from ..common.meshes import edges_of, smoothed
from ..parsing.labels import MIRRORED, Label
from ..pose import skeleton as sk
from ..pose.facing import torso_yaw
from ..pose.proportions import completed
from ..subject import Subject
from .bones import ARMS, LEGS, SIDES, TWINS, Part
from .brims import Brimmed
from .coats import slim_under_coat, slim_under_skirt, without_waist
from .collars import collar, slim_in_collar
from .cuffs import cuffs
from .earrings import earrings
from .easing import eased_weights
from .fading import fade, without_fade
from .figure import TORSO, Figure, misfit
from .fitting import fit, stubby_legs
from .footwear import keep_off_leg, keep_straps_apart
from .garments import Garments
from .glasses import lenses, paint_arms
from .hair import hair
from .headwear import hat
from .hoods import hood
from .leg_rows import keep_to_hem
from .levelling import with_level_hem
from .mannequin import Mannequin
from .outline import Outline
from .projection import Projector
from .props import props
from .retouching import without_spill, without_wisps
from .rims import level_rim
from .rolled_sleeves import rolled_sleeves
from .shoes import standing
from .skinning import Skin
from .skirts import skirt
from .sleeves import bare_if_end_on, keep_to_sleeve_and_skin
from .surface import Chart, Seam, Shell
from .swatch import Swatch
from .swelling import swell
from .template import load_template
from .trouser_hems import off_the_shins, unfolded, with_hems
from .trousers import trouser_hem
from .unwrapping import seams_of, unwrap
from .wristbands import with_wristbands

_LEAST_OVERLAP = 0.5  # the share of the fitted body that must lie on the matte
_TRIM = 0.08  # torso lengths by which a shell is drawn in to the outline, in the photo's pose
_WAISTLINE = 0.022  # of the way down a skirt's chart, where it comes out of the body
_UNDER_SHELL = 12  # vertices of the body that bear each of a collar or a hood
_SMALLEST_CHART = 16  # texels a side


@dataclass(frozen=True)
class View:
    """Arrays over vertices hold the body's first, and then each shell's."""

    subject: Subject
    mannequin: Mannequin
    shells: list[Shell]
    skin: Skin
    vertices: Array  # [V, 3] in the bind pose
    correctives: Array  # [V, 3]: added to them, they meet the whole outline
    charts: list[Chart]  # by `Part`, and then the shells'
    fade: Array  # [H]: what was taken out of each row of the subject's colours

    @classmethod
    def of(cls, subject: Subject) -> View:
        faded = fade(subject)
        subject = replace(subject, colours=without_fade(without_spill(subject), faded))
        template, figure = load_template(), Figure.of(subject)
        garments = Garments.of(figure)
        subject = replace(subject, colours=without_wisps(subject, figure, garments.long_hair))
        outline = Outline.of(figure, garments)
        fitted = standing(template, fit(template, figure, garments, outline), garments)
        is_stubby = stubby_legs(template, fitted.joints).max() > 0.5
        hem = None if is_stubby else trouser_hem(figure, garments.labels, fitted, template)
        lasting, exact = swell(template, fitted, figure, garments, outline, hem)
        mannequin = Mannequin(template, figure, garments, fitted, exact, lasting, hem)
        if brimmed := Brimmed.of(mannequin):
            is_head = template.within(Part.HEAD)[:, None]
            lasting, exact = (np.where(is_head, brimmed.pressed(each), each) for each in (lasting, exact))
        covered = (mannequin.view[1] >= 0) & figure.in_picture
        if (covered & figure.person).sum() <= _LEAST_OVERLAP * covered.sum():
            raise misfit(subject)

        shells = _shells(mannequin)
        if any(shell.name == "collar" for shell in shells):
            mannequin = slim_in_collar(mannequin)
        mannequin = with_level_hem(mannequin)
        weights = np.vstack([eased_weights(template, fitted, mannequin.hem), *(shell.weights for shell in shells)])
        shapes = [shell.vertices if shell.lasting is None else shell.lasting for shell in shells]
        vertices = Skin.of(weights, fitted.joints).unpose(np.vstack([mannequin.lasting, *shapes]), fitted.posture)
        if garments.is_coat and shells and shells[0].name == "skirt":
            vertices = without_waist(slim_under_coat(vertices, template, fitted.vertices), template, len(shapes[0]))
        if shells and shells[0].name == "skirt" and not garments.is_coat:
            vertices = slim_under_skirt(vertices, template, fitted.vertices, len(shapes[0]))
        vertices, weights = with_wristbands(template, fitted, with_hems(template, fitted, vertices, hem), weights)
        skin = Skin.of(off_the_shins(template, weights, hem), fitted.joints)
        trimmed = [
            each.vertices if each.is_flat else outline.pushed_in(each.vertices, _TRIM * TORSO) for each in shells
        ]
        correctives = skin.unpose(np.vstack([mannequin.vertices, *trimmed]), fitted.posture) - vertices
        charts = unwrap(template, unfolded(template, vertices, hem), fitted.joints, fitted.posture.scale)
        charts += [shell.chart for shell in shells]
        return cls(subject, mannequin, shells, skin, vertices, correctives, charts, faded)

    @cached_property
    def pieces(self) -> Array:
        """[V]: 0 on the body, or a shell's number from 1."""
        counts = [len(self.mannequin.vertices), *(len(shell.vertices) for shell in self.shells)]
        return np.repeat(np.arange(len(counts)), counts)

    @cached_property
    def faces(self) -> Array:
        """int32 [F, 3], chart after chart."""
        own = [self.mannequin.faces_of(part) for part in Part]
        starts = np.searchsorted(self.pieces, 1 + np.arange(len(self.shells)))
        shells = [shell.faces + start for shell, start in zip(self.shells, starts, strict=True)]
        return np.vstack(own + shells).astype(np.int32)

    @cached_property
    def posed(self) -> Array:
        """[V, 3] in the figure's pixels."""
        return self.skin.pose(self.vertices + self.correctives, self.mannequin.fit.posture)

    @cached_property
    def bearing(self) -> sparse.csr_array:
        """[V, N]: takes moves of the body to all vertices. A collar or a hood goes with what it lies on."""
        lying, count = self.of_shell("collar") | self.of_shell("hood"), len(self.mannequin.vertices)
        bearing = sparse.eye_array(len(lying), count, format="csr")
        if not lying.any():
            return bearing
        under = KDTree(self.vertices[:count]).query(self.vertices[lying], _UNDER_SHELL)[1]
        bearers, columns = np.unique(under, return_inverse=True)
        shares = np.zeros((len(under), len(bearers)))
        np.put_along_axis(shares, columns, 1 / _UNDER_SHELL, 1)
        edges = edges_of(np.searchsorted(np.flatnonzero(lying), self.faces[lying[self.faces[:, 0]]]))
        shares = sparse.csr_array(smoothed(edges, shares, np.full(len(under), 0.7), 8))
        return bearing + sparse.eye_array(len(lying), format="csc")[:, lying] @ shares @ bearing[bearers]

    @property
    def skirt(self) -> Shell | None:
        """It is always the first shell."""
        return next((shell for shell in self.shells if shell.name == "skirt"), None)

    def within(self, *parts: Part) -> Array:
        """[V] bool"""
        own = self.mannequin.template.within(*parts)
        return np.pad(own, (0, len(self.vertices) - len(own)))

    def of_shell(self, name: str) -> Array:
        """[V] bool"""
        return np.array([False, *(shell.name == name for shell in self.shells)])[self.pieces]

    def swatches(self, density: float) -> list[Swatch]:
        """By chart. `density` is in texels to one of the figure's pixels."""
        projector, sizes = Projector(self.subject, self.mannequin, self.shells, density), self._sizes(density)
        parts = [projector.part(part, self.charts[part], sizes[part]) for part in Part]
        keep_to_sleeve_and_skin([parts[arm] for arm in ARMS], density * TORSO)
        for side in SIDES:
            bare_if_end_on(parts[side.arm_part], self.mannequin, side)
            keep_off_leg(parts[side.leg_part], parts[side.foot_part])
            keep_straps_apart(parts[side.foot_part])
            keep_to_hem(parts[side.leg_part], self.mannequin.trouser_hem)
        paint_arms(parts[Part.HEAD], self.mannequin)
        swatches = parts + [projector.shell(*each) for each in zip(self.shells, sizes[len(Part) :], strict=True)]
        for swatch in swatches:
            if swatch.name in (Part.TRUNK, *ARMS, *LEGS, "skirt") and not self.mannequin.figure.ink:
                level_rim(swatch, density * TORSO)
        return swatches

    @property
    def seams(self) -> list[Seam]:
        seams = seams_of(self.mannequin.template, self.charts)
        if self.skirt:
            corners = self.mannequin.faces_of(Part.TRUNK).ravel()
            on_skirt = self.skirt.chart.uv.reshape(-1, 2)
            is_waist = abs(on_skirt[:, 1] - _WAISTLINE) < 0.012
            waist = self.skirt.vertices[self.skirt.faces.ravel()[is_waist]][::6]
            nearest = KDTree(self.mannequin.vertices[corners]).query(waist)[1]
            uv = self.charts[Part.TRUNK].uv.reshape(-1, 2)[nearest], on_skirt[is_waist][::6]
            seams.append(Seam((Part.TRUNK, len(Part)), np.stack(uv)))
        return seams

    def _sizes(self, density: float) -> list[Size]:
        """Twins have one size, so that their rows correspond."""
        extents = np.array([chart.extent for chart in self.charts])
        extents[list(TWINS)] = (extents[list(TWINS)] + extents[list(TWINS.values())]) / 2
        sizes = np.maximum(density * extents, _SMALLEST_CHART).astype(int)
        return [(width, height) for width, height in sizes.tolist()]


def _shells(body: Mannequin) -> list[Shell]:
    garments = body.garments
    lofts = [(skirt, garments.skirt), (hair, garments.long_hair), (hat, garments.hat)]
    shells = [loft(body) for loft, pixels in lofts if pixels.any()]
    sleeves = [*cuffs(body)] or [*rolled_sleeves(body)]
    found = [shell for shell in (*shells, *collar(body), hood(body), lenses(body), *sleeves) if shell]
    others = [*props(body, found), *earrings(body)]
    if flying := next((each for each in others if each.name == "cape" and each.label == Label.HAIR), None):
        found = [hair(body, flying.pixels) if shell.name == "hair" else shell for shell in found]
    return found + others


def from_behind(subject: Subject) -> Subject:
    """An estimator often takes a back for a front, and then has left and right the wrong way round."""
    if abs(torso_yaw(completed(subject.pose)[0])) > np.pi / 2:
        return subject
    pose = subject.pose.copy()
    pose.points[:, sk.BODY], pose.scores[:, sk.BODY] = pose.points[:, sk.MIRROR] * (1, 1, -1), pose.scores[:, sk.MIRROR]
    return replace(subject, pose=pose, labels=MIRRORED[subject.labels])


def paint_from_behind(swatches: list[Swatch], behind: list[Swatch]) -> None:
    """Give each texel that the first picture does not show the colour that the one from behind has there."""
    by_name = {each.name: each for each in behind}
    for swatch in swatches:
        if not (other := by_name.get(swatch.name)):
            continue
        size = size_of(swatch.trust)
        planes = [resize(other.trust, size), resize(other.colours, size), resize(other.materials, size, nearest=True)]
        trust, colours, materials = (np.roll(each, size[0] // 2 * (not swatch.faces_front), 1) for each in planes)
        swatch.take(replace(other, trust=trust, colours=colours, materials=materials))
