"""From a studied picture to a body that can be posed and drawn."""

from dataclasses import dataclass, replace

import numpy as np
from threadpoolctl import threadpool_limits

from ..common.arrays import Array, lerp, ramp, runs
from ..common.imaging import at, distance_to, shelved, size_of
from ..common.meshes import edges_of, smoothed
from ..parsing.labels import SKIN, select
from ..subject import Subject
from .armature import Armature
from .atlas import GUTTER, Atlas, assemble, atlas_uv, share_within
from .bare_feet import slimming
from .bends import Bend
from .bones import ARMS, FEET, HANDS, HEAD, LEGS, SIDES, Part
from .brims import Brimmed
from .creases import Crease
from .draping import Drape
from .eyelids import Eyelids
from .fabric import Fabric
from .features import Features
from .figure import TORSO
from .fronts import Fronts
from .heads import behind_ears
from .inseams import Inseams
from .lips import INSIDE_SIZE, Lips, mouth_inside
from .locks import Locks
from .materials import Worn
from .measuring import armature_of
from .overhangs import Overhangs, outer_cloth
from .photo import Photo
from .seat import Seat
from .shoes import on_shoe
from .shorts import Shorts
from .shoulders import Shoulder
from .skinning import Skin
from .slack import Slack
from .symmetry import lend_to_twins
from .texturing import complete
from .trouser_hems import below_hem, rings_at_hem
from .views import View, from_behind, paint_from_behind

BODY_VERSION = 2
"""Raise it when the body's pictures change enough to matter to a network that learnt to correct them."""

_TEXELS_PER_TORSO = (200, 380)  # of made-up surface; what the photo shows is drawn at its own resolution
_CONTINUED = 0.7  # torso lengths for which a half body goes on below the picture, so that it can rise
_IN_CUFF, _UNDER_HAIR, _UNDER_SKIRT, _UNDER_HEM = 0.6, 0.18, 0.4, 0.3  # factors on colour
_OVER_SHOE = (0.14, 0.17)  # heights over the floor
_CROTCH = (0, 0.12, 0.25, 0.6)  # heights: where that shade begins, is whole, begins to fade and ends
_FACE_SHADE = (1.1, 0.75)  # of the template's, beside short hair and beside long, which shades a jaw itself
_FLUSH = 0.4  # of the red that the template keeps in that shade; with all of it a profile is orange
_THIN_SHADE = 0.65  # more would make a pale ear orange and a throat dirty
_CLEAR, _OPAQUE = 24, 232  # alpha that covers none of a pixel's samples, and all of them


@dataclass(frozen=True)
class Body:
    """One connected mesh and its shells, whose vertices and faces come last."""

    vertices: Array  # float32 [V, 3] in the bind pose
    correctives: Array  # float32 [V, 3]: added to them as far as their bones are in the photo's pose
    kinks: Array  # float32 [V, 3]: the rest of the outline, which is added only in that very pose
    by_arms: Array  # float32 [V]: how far they also need the arms, which lie beside it in the photo
    tone: Array  # float32 [V, 2]: factors on made-up red, and on green and blue
    is_skin: Array  # bool [V]
    colours: Array  # float32 [V, 3]: made-up surface, without its detail
    tucked: Array  # float32 [V]: how far a shell covers it, or if negative how far it covers the body
    faces: Array  # int32 [F, 3]
    uv: Array  # float32 [F, 3, 2] in the atlas
    charts: Array  # uint8 [F]: a `Part`, or a shell's number after those
    is_solid: Array  # bool [F]: the stencil cuts no hole in it
    is_shown: Array  # bool [F]: the photo shows all of it
    hair: range  # the faces of long hair
    hair_softness: float  # of its edges: 1 for loose strands, and 0 for braids
    skin: Skin
    overhangs: Overhangs
    bends: list[Bend]
    seat: Seat
    inseams: Inseams
    shorts: Shorts | None
    throat: Crease
    shoulders: list[Shoulder]  # the left and the right
    slack: list[Slack | None]  # likewise
    fabric: Fabric | None
    fronts: Fronts | None
    drape: Drape | None
    locks: Locks | None
    eyelids: Eyelids | None
    features: Features | None
    armature: Armature
    atlas: Atlas
    photo: Photo


def build_body(subject: Subject, back: Subject | None = None) -> Body:
    """`back` is the same person from behind; without it the far side is made up."""
    # The matrices are small, and idle BLAS threads would spin on the core that follows the driver.
    with threadpool_limits(1, "blas"):
        view = View.of(subject)
        atlas, uv = _textured(view, View.of(from_behind(back)) if back else None)
    charts = np.repeat(np.arange(len(view.charts), dtype=np.uint8), [len(chart.uv) for chart in view.charts])
    kept = (charts < len(Part)) | (share_within(atlas.stencil > _CLEAR, uv) > 0)
    kept &= ~_below_the_picture(view)[view.faces].any(1)
    labels = np.zeros(len(view.vertices), np.uint8)
    labels[view.faces] = at(atlas.labels, uv)
    colours = np.ones((len(view.vertices), 3), np.float32)
    colours[view.faces] = atlas.broad_colours(uv)
    template, correctives = view.mannequin.template, _broad_correctives(view)
    overhangs = Overhangs.of(view, view.faces[kept], labels)
    vertices, photo, lips = view.vertices, Photo.of(view), Lips.of(view)
    eyelids, tucked = Eyelids.of(view), _tucked(view)
    if lips:
        vertices, uv = lips.sliding @ vertices, lips.slid_uv(view.faces, uv)
        photo = replace(photo, places=lips.sliding @ photo.places)
    slimmer = slimming(view, labels)
    return Body(
        vertices=vertices + slimmer,
        correctives=correctives,
        kinks=view.correctives - correctives - slimmer,
        by_arms=_by_arms(view),
        tone=_tone(view, labels, tucked),
        is_skin=select(labels, SKIN),
        colours=colours,
        tucked=tucked,
        faces=view.faces[kept],
        uv=uv[kept],
        charts=charts[kept],
        is_solid=share_within(atlas.stencil > _OPAQUE, uv[kept]) == 1,
        is_shown=share_within(atlas.owned, uv[kept]) == 1,
        hair=range(*next(iter(runs(view.of_shell("hair")[view.faces[kept, 0]])), (0, 0))),
        hair_softness=1 - view.mannequin.garments.corded,
        skin=view.skin,
        overhangs=overhangs,
        bends=Bend.all_of(template),
        seat=Seat.of(template, bool(view.skirt)),
        inseams=Inseams.of(template, labels),
        shorts=Shorts.of(view),
        throat=Crease.at_throat(template),
        shoulders=[Shoulder.of(view, side, overhangs.top_hem) for side in SIDES],
        slack=[Slack.of(view, labels, side) for side in SIDES],
        fabric=Fabric.of(view, labels, overhangs.top_hem),
        fronts=Fronts.of(template, colours, overhangs.top_hem),
        drape=Drape.of(view) if view.skirt else None,
        locks=Locks.of(view),
        eyelids=eyelids,
        features=Features.of(view.mannequin, lips, has_glasses=eyelids is None) if lips else None,
        armature=armature_of(view),
        atlas=atlas,
        photo=photo,
    )


def _textured(view: View, behind: View | None) -> tuple[Atlas, Array]:
    """The atlas, and the faces' places [F, 3, 2] in it."""
    torso = float(np.clip(1.15 * view.subject.pose.body_sizes()[0], *_TEXELS_PER_TORSO))
    swatches = view.swatches(torso / TORSO)
    if behind:
        paint_from_behind(swatches, behind.swatches(torso / TORSO))
    lend_to_twins(swatches, torso)
    worn = Worn.of(swatches, torso, view.mannequin, view.shells)
    completed = complete(swatches, view.seams, torso, worn, view.mannequin.light.strength)
    boxes = shelved([size_of(each.trust) for each in swatches] + [INSIDE_SIZE], GUTTER)
    alphas = [outer_cloth(completed[part][1], torso) for part in Part]
    atlas = assemble(swatches, completed, alphas + [shell.alpha for shell in view.shells], mouth_inside(view), boxes)
    return atlas, np.vstack([atlas_uv(chart, box) for chart, box in zip(view.charts, boxes[:-1], strict=True)])


def _below_the_picture(view: View) -> Array:
    """[V] bool: legs that a half body does not get."""
    figure = view.mannequin.figure
    bottom = np.flatnonzero(figure.in_picture.any(1))[-1] + _CONTINUED * TORSO
    return np.asarray(figure.is_cut_off & view.within(*LEGS, *FEET) & (view.posed[:, 1] > bottom))


def _broad_correctives(view: View) -> Array:
    """Without the outline's kinks, or the flat top that a matte gives to hair."""
    heights = view.vertices[:, 1] - view.vertices[view.within(Part.HEAD), 1].min()
    on_crown = view.of_shell("hair") * ramp(heights, 0.12, 0.04)
    broad = smoothed(edges_of(view.faces), view.correctives, np.full(len(view.vertices), 0.7), 6)
    is_fleeting = np.array([False, *(shell.is_fleeting for shell in view.shells)])[view.pieces]
    return np.asarray(broad * ((1 - on_crown) * ~is_fleeting)[:, None], np.float32)


def _by_arms(view: View) -> Array:
    below_armpits = ramp(at(view.mannequin.figure.below_hips, view.posed), -0.8, -0.6)
    near = ramp(at(distance_to(view.mannequin.arms_around), view.posed), 0.25 * TORSO, 0.1 * TORSO)
    return np.asarray(
        near * (view.within(Part.TRUNK, *LEGS) | view.of_shell("skirt")) * below_armpits + view.of_shell("cape"),
        np.float32,
    )


def _tone(view: View, labels: Array, tucked: Array) -> Array:
    tone = np.ones((len(view.vertices), 2), np.float32)
    tone[view.pieces == 0] = view.mannequin.template.tone
    on_head = np.flatnonzero(view.within(Part.HEAD, Part.NECK))
    shade = _FACE_SHADE[int(view.mannequin.garments.long_hair.any())]
    template = view.mannequin.template
    is_thin = np.maximum(template.ears, ramp(template.weights[:, HEAD], 0.7, 0.3))
    tone[on_head] **= lerp(shade, _THIN_SHADE, is_thin[on_head, None])
    tone[on_head, 0] = lerp(tone[on_head, 1], tone[on_head, 0], _FLUSH)
    hands = view.within(*HANDS)
    tone[hands, 0] = tone[hands].mean(1)  # or they would be pinker than the arms
    edges, in_sleeve = view.mannequin.template.edges, view.within(*ARMS) & ~select(labels, SKIN)
    for own, other in (edges.T, edges.T[::-1]):  # it is dark inside a cuff, which would otherwise look closed
        tone[own[hands[own] & in_sleeve[other]]] = _IN_CUFF
    hem = view.mannequin.trouser_hem
    tone[np.flatnonzero(rings_at_hem(template, hem)[1])] = _IN_CUFF
    # Between a long hem and its shoe there is only shade.
    if hem and hem.reaches_shoe:
        in_shade = below_hem(template, hem) * ramp(on_shoe(template.vertices[0])[1], *_OVER_SHOE)
        tone[: len(in_shade)] = lerp(tone[: len(in_shade)], _UNDER_HEM, in_shade[:, None])
    if view.skirt and not view.mannequin.garments.is_coat:  # a squat shows what is under it
        heights = view.vertices[:, 1]
        is_under = (view.pieces == 0) * tucked * ramp(heights, *_CROTCH[:2]) * ramp(heights, *_CROTCH[:1:-1])
        tone *= lerp(1, _UNDER_SKIRT, is_under)[:, None]
    if view.mannequin.garments.long_hair.any():
        # The skull behind an ear shares its texels, and would look like a second ear.
        is_bare = select(labels[: len(view.mannequin.vertices)], SKIN)
        tone[view.pieces == 0] *= lerp(1, _UNDER_HAIR, is_bare * behind_ears(view.mannequin.template))[:, None]
        if brimmed := Brimmed.of(view.mannequin):
            tone[view.of_shell("hat")] *= lerp(1, _UNDER_HAIR, brimmed.behind_neck.reshape(-1, 1))
    if view.mannequin.garments.creature_head.any():  # its ears are elsewhere
        tone[view.within(Part.HEAD)] = 1
    return lerp(1, tone, view.mannequin.light.strength).astype(np.float32)


def _tucked(view: View) -> Array:
    """The hips and legs are tucked into a skirt as far as its hem."""
    body, tucked = view.mannequin, np.zeros(len(view.vertices), np.float32)
    if view.skirt:
        below = at(body.figure.below_hips, view.posed)
        hem = np.quantile(body.figure.below_hips[body.garments.skirt], 0.97)
        hem += 0.3 * body.garments.is_coat  # or a shin would cut the corner of its opening
        top = -0.25 if body.garments.is_coat else -0.1  # trousers would show through a coat's waist
        tucked += (
            view.within(Part.TRUNK, *LEGS, *FEET) * ramp(below, top, top + 0.2) * ramp(below, hem + 0.05, hem - 0.1)
        )
        for foot in (view.within(part) for part in FEET):
            hidden = max(at(body.garments.skirt, view.posed[foot]).mean(), body.garments.is_gown)
            tucked[foot] = np.maximum(tucked[foot], ramp(hidden, 0.3, 0.6))
    for number, shell in enumerate(view.shells, 1):
        tucked[view.pieces == number] = shell.tucked
    return tucked
