"""The source picture, which a body is drawn from wherever that serves."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, length, lerp, ramp
from ..common.imaging import at, blur, distance_to, grow
from ..pose import skeleton as sk
from ..pose.estimators import face
from ..rendering.ink import Ink
from ..rendering.light import Light
from ..rendering.raster import FAR
from ..rendering.softness import edge_softness
from ..rendering.textures import Texture
from .armpits import in_armpit
from .bones import ARMS, HANDS, HEAD, SIDES, Part
from .face_light import evening_gains
from .figure import TORSO, cropped
from .mannequin import Mannequin
from .projection import ROUND_PARTS, most_facing
from .shoes import SOLE_HEIGHT, on_shoe
from .views import View

_SHADED = (0.25 * TORSO, 0.1 * TORSO)  # beside what lies on the body
_TURNED = (0.25, 0.4)  # sines of a head's turn, between which its far eye comes to be too narrow to use
_BLACK, _THROAT_EDGES = np.float32(12), (0.18, 0.12)  # added before the logarithm; and in log colour
_NOSTRILS, _NOSTRIL_FACING = (0.09, 0.07), 0.45  # on the template, from the tip of the nose; and a cosine
_BOWED = (0.15, 0.25)  # sines, between which a chin comes to lie on the throat
_ENLARGED_BELOW = 400  # pixels of torso, below which it gets an enlarged mip level


@dataclass(frozen=True)
class Photo:
    """The person's box of it."""

    texture: Texture
    corner: tuple[int, int]
    places: Array  # float32 [V, 2]: where each vertex lies in it
    most_facing: Array  # float32 [V]: how squarely it counts as seen, at most
    least_facing: Array  # float32 [V]: and at least; made-up skin beside a nostril would be a pale ring
    veiled: Array  # float32 [V]: hair lies on the skin there, or it is a far cheek, which holds in that view only
    by_jaw: Array  # float32 [V]: the part of that which is on the jaw and the neck, and the throat of a bowed head
    on_hands: Array  # float32 [2, V]: the left and the right
    overlaid: Array  # float32 [3, V]: the head, the left or the right arm lies on it or shades it
    in_armpits: Array  # float32 [2, V]
    under_jaw: Array  # float32 [V]: how far the photo has the jaw's shadow or the beard there
    plain_throat: float  # 1 if that has no sharp edges, which would show where the jaw has left them
    fade: Array  # float32 [V]: a factor that the texture lacks, for the photo's own pose
    softness: float  # of its outline, in pixels
    evening: Array  # float32 [V]: as `evening_gains`
    light: Light
    ink: Ink | None

    @classmethod
    def of(cls, view: View) -> Photo:
        subject, figure = view.subject, view.mannequin.figure
        # Grown, since the mesh's own edge is already smooth.
        within = grow(cropped(subject.matte, figure.box) > 0.4, 1)
        pixels = np.dstack([cropped(subject.colours, figure.box), np.uint8(255) * within])
        is_round = view.within(*ROUND_PARTS) | view.of_shell("hair")
        facing = np.where(is_round, most_facing(at(figure.depth_inside, view.posed)), 1)
        hair, body = view.mannequin.garments.long_hair, view.mannequin
        by_jaw = hair & (figure.below_hips > at(figure.below_hips, figure.keypoints[sk.NOSE]))
        veiled = np.zeros(len(facing), np.float32)
        for part, veil in ((Part.HEAD, by_jaw | hair & body.face_below_brows), (Part.NECK, hair)):
            veiled += at(blur(grow(veil, 4), 2), view.posed) * view.within(part)
        facing[view.pieces == 0] *= (1 - view.mannequin.far_cheek) * (1 - view.mannequin.template.ears)
        if (is_hair := view.of_shell("hair")).any():
            facing[is_hair] *= view.mannequin.hair_lasting(view.posed[is_hair])
        places, shells = body.template.vertices[0], (0, int(np.count_nonzero(view.pieces)))
        armpits = in_armpit(places) * body.template.within(Part.TRUNK, *ARMS)
        under_jaw, forward = np.pad(body.under_jaw, shells), -body.fit.posture.rotations[HEAD, :, 2]
        below_lips = np.pad(ramp(places[:, 1] - body.template.landmarks[0, face.LIPS, 1], -0.02, 0.02), shells)
        to_nose = length(places - body.template.landmarks[0, face.NOSE_TIP])
        return cls(
            texture=Texture.of(pixels, enlarge=subject.pose.body_sizes()[0] < _ENLARGED_BELOW),
            corner=figure.box[:2],
            places=(figure.in_source(view.posed)[:, :2] - figure.box[:2] - 0.5).astype(np.float32),
            most_facing=facing,
            least_facing=np.pad(lerp(-1, _NOSTRIL_FACING, ramp(to_nose, *_NOSTRILS)), shells, constant_values=-1),
            veiled=np.maximum(veiled, np.pad(body.far_cheek, shells) * ramp(abs(forward[0]), *_TURNED)),
            by_jaw=np.maximum(veiled * below_lips, under_jaw * ramp(forward[1], *_BOWED)),
            on_hands=np.array([view.within(hand) for hand in HANDS], np.float32),
            overlaid=_overlaid(view),
            in_armpits=np.array(
                [np.pad(armpits * (side.sign * places[:, 0] > 0), shells) for side in SIDES], np.float32
            ),
            under_jaw=under_jaw,
            plain_throat=_plain_throat(body),
            fade=np.interp(figure.in_source(view.posed)[:, 1], np.arange(len(view.fade)), view.fade).astype(np.float32),
            softness=edge_softness(subject.picture, subject.matte),
            evening=np.pad(evening_gains(body), shells),
            light=view.mannequin.light,
            ink=figure.ink,
        )


def _plain_throat(body: Mannequin) -> float:
    throat = (body.under_jaw > 0.5) & (body.normals[:, 2] < -0.4) & (at(body.view[1], body.vertices) != Part.HEAD)
    log = np.log(body.figure.colours[..., 1] + _BLACK)
    edges = at(abs(blur(log, 1) - blur(log, 4)), body.vertices[throat])
    return float(ramp(np.quantile(edges, 0.9), *_THROAT_EDGES)) if len(edges) else 0


def _overlaid(view: View) -> Array:
    body = view.mannequin
    head = (body.view[1] == Part.HEAD) | body.garments.long_hair | body.garments.hat
    arms = [(body.depths(side.arm_part, side.hand_part)[0] < FAR) | body.garments.bag for side in SIDES]
    overlaid = np.array([ramp(at(distance_to(each), view.posed), *_SHADED) for each in (head, *arms)], np.float32)
    overlaid[:, view.of_shell("hair")] = 1  # the background between its locks belongs to the whole photo alone
    overlaid[:, view.of_shell("hood")] = 1  # which lies over other cloth than the photo's does
    on_sole = ramp(on_shoe(body.template.vertices[0])[1], 2 * SOLE_HEIGHT, SOLE_HEIGHT)
    overlaid[:, view.pieces == 0] = np.maximum(overlaid[:, view.pieces == 0], on_sole)  # it has the floor's shadow
    return overlaid
