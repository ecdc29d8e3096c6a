"""Which pixels belong to things that stand off the body, and so become shells."""

from dataclasses import dataclass

import numpy as np

from ..common.arrays import Array, ramp, unit
from ..common.imaging import at, between_ends, blur, grow, hull_of, touching
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose import skeleton as sk
from ..pose.estimators import face
from .checks import Check
from .cords import cordedness
from .dots import Dots
from .figure import TORSO, Figure, area_of
from .ornaments import fascinator, is_perched, ornaments_in
from .relabelling import coloured_like, plausible, thin_locks, without_specks
from .strays import strays
from .stripes import LevelStripes
from .swatch import CLOTH
from .tones import BLACK
from .tresses import curliness, waviness

type Repeat = Check | Dots | LevelStripes

_FLARE = (1.03, 1.3)  # a skirt's width near the hem over that at the hips
_WIDEST_HEAD = 0.7  # torso lengths
_TURNED = 0.33  # the sine of a head's turn
_EAR, _GLIMPSE_OF_EAR = 0.065, 0.0003  # its radius, and square torso lengths of it
_ABOVE_EARS = 0.1  # torso lengths
_COAT_TAILS = 0.02  # square torso lengths of an open coat, beside the thighs
_SKIRT_LENGTH, _COAT_LENGTH = 0.14, 0.27  # torso lengths below the hips, from which each hangs free of the legs


@dataclass(frozen=True)
class Garments:
    """Masks are [H, W]."""

    labels: Array  # the figure's, less those that contradict its pose
    skirt: Array  # or the lower part of a dress or coat
    fullness: float  # of the skirt: 0 for a pencil, and 1 for one that hangs in folds
    is_coat: bool  # the skirt may stand open, over other clothes
    is_gown: bool  # it hides the ankles
    long_hair: Array
    waves: float  # in it, from 0 to 1
    curls: float  # likewise, in any hair
    thin_locks: Array  # the clothes show through them
    corded: float  # from 0 to 1, for braids
    covered_ears: list[bool]  # the left and the right, by hair or a hat
    hat: Array
    ornaments: Array  # horns, buns and flowers, which the parser takes for hair
    bag: Array
    creature_head: Array  # a head that is too large to be human
    repeats: dict[Label, Repeat]  # by garment

    @classmethod
    def of(cls, figure: Figure) -> Garments:
        creature_head = _creature_head(figure)
        labels = plausible(figure, creature_head)

        def showing(*wanted: Label) -> Array:
            return without_specks(lb.select(labels, wanted) & figure.person)

        skirt, is_coat = _skirt(figure, showing(Label.SKIRT, Label.DRESS), showing(Label.UPPER_CLOTHES))
        if not skirt.any():  # too little of it shows to hang free, so it goes on down the legs
            labels[labels == Label.SKIRT] = Label.TROUSERS
        head = figure.around([sk.L_EAR, sk.NOSE, sk.R_EAR], 0.4)
        hair = touching(showing(Label.HAIR), head)
        ear_level = at(figure.below_hips, figure.keypoints[[sk.L_EAR, sk.R_EAR]]).mean()
        is_long = area_of(hair & (figure.below_hips > ear_level + (0.25 if figure.faces_away else 0.08))) > 0.006
        hat, ornaments = touching(showing(Label.HAT), head), ornaments_in(figure, hair, ear_level)
        # The tip of a horn is too thin to be found as one.
        tips = hair & ~touching(hair & ~ornaments, figure.below_hips > ear_level - _ABOVE_EARS)
        ornaments |= touching(tips, ornaments)
        if is_perched(figure, hat):
            ornaments, hat = ornaments | fascinator(figure, hat, hair), np.zeros_like(hat)
            labels[ornaments] = Label.HAT
        is_long &= not creature_head.any()
        long_hair = hair & ~ornaments & is_long
        thin = thin_locks(figure) & is_long
        return cls(
            labels,
            skirt,
            _fullness(figure, skirt),
            is_coat,
            bool(at(skirt, figure.keypoints[[sk.L_ANKLE, sk.R_ANKLE]]).all() and not figure.is_cut_off),
            long_hair,
            waviness(figure, long_hair),
            curliness(figure, hair & ~ornaments, bool(is_long)),
            thin,
            cordedness(thin) * (not figure.ink),
            _covered_ears(figure),
            hat,
            ornaments,
            showing(Label.BAG),
            creature_head,
            _repeats(figure, labels),
        )


def _repeats(figure: Figure, labels: Array) -> dict[Label, Repeat]:
    cloths = {label: figure.person & figure.in_picture & (labels == label) for label in CLOTH}
    log = np.log(figure.colours + np.float32(BLACK))
    found = {
        label: Check.of(log, own) or Dots.of(log, own) or LevelStripes.of(log, own)
        for label, own in cloths.items()
        if own.any()
    }
    return {label: repeat for label, repeat in found.items() if repeat}


def _fullness(figure: Figure, skirt: Array) -> float:
    widths = between_ends(skirt & (figure.below_hips > 0)).sum(1)
    widths = widths[widths > 0]
    return (
        float(ramp(np.quantile(widths, 0.85) / np.median(widths[: 1 + len(widths) // 4]), *_FLARE))
        if len(widths)
        else 0
    )


def _creature_head(figure: Figure) -> Array:
    """Neither the face model nor the parser knows an animal's or a robot's head, so it is found by its colours."""
    below, nose = figure.below_hips, figure.around([sk.NOSE] * 2, 0.05)
    neck, level = at(below, figure.keypoints[[sk.NECK, sk.NOSE]])
    across = figure.person & (abs(below - level) < 0.01) & ~figure.showing(Label.HAIR, Label.HAT, *lb.ARMS)
    if figure.face is not None or area_of(touching(across, nose)) / 0.02 < _WIDEST_HEAD:
        return np.zeros_like(nose)
    above, chest = (figure.person & (below > start) & (below < start + 0.5) for start in (level - 0.4, neck + 0.2))
    is_like = blur(coloured_like(figure, above, chest), 0.02 * TORSO) > 0.5
    head = figure.person & ((below < (neck + level) / 2) | is_like & (below < neck + 0.15))
    return touching(grow(grow(head, -0.08 * TORSO), 0.12 * TORSO) & head, nose)


def _covered_ears(figure: Figure) -> list[bool]:
    """An ear is bare if any of it shows beside the face, or if nothing that could cover it does."""
    cover = figure.showing(Label.HAIR, Label.HAT)
    if figure.face is None:
        return at(cover, figure.keypoints[[sk.L_EAR, sk.R_EAR]]).tolist()  # type: ignore[no-any-return]
    outside, covered = figure.person & ~grow(hull_of(figure.face, figure.size), 1), []
    for x, y, _ in figure.face[[face.LEFT_EAR, face.RIGHT_EAR]]:
        rows, columns = np.ogrid[: figure.size[1], : figure.size[0]]
        beside = outside & (np.hypot(columns - x, rows - y - 0.02 * TORSO) < _EAR * TORSO)
        is_seen = area_of(beside & figure.showing(Label.FACE)) > _GLIMPSE_OF_EAR
        covered.append(not is_seen and area_of(beside & cover) > 4 * _GLIMPSE_OF_EAR)
    # The far ear of a turned head is hidden, and is most likely as the near one is.
    across = unit(figure.face[face.LEFT_EAR] - figure.face[face.RIGHT_EAR])
    return [covered[int(across[2] > 0)]] * 2 if abs(across[2]) > _TURNED else covered


def _skirt(figure: Figure, skirt: Array, top: Array) -> tuple[Array, bool]:
    """Cloth that hangs round both legs, and whether it is a coat."""
    below = figure.below_hips
    arms = np.any([figure.around(side.arm, 0.14) for side in sk.SIDES], 0)
    thighs = [figure.around(side.leg[:2], 0.17) & figure.in_picture for side in sk.SIDES]

    def covers_a_thigh(cloth: Array, level: float) -> bool:
        flanks = [thigh & figure.person & ~arms & (abs(below - level) < 0.04) for thigh in thighs]
        return any(area_of(cloth & flank) > 0.35 * area_of(flank) + 0.001 for flank in flanks)

    is_skirt = covers_a_thigh(skirt, _SKIRT_LENGTH) or area_of(skirt & (below > _SKIRT_LENGTH)) > 0.15
    knees = at(below, figure.keypoints[[sk.L_KNEE, sk.R_KNEE]]).mean()
    has_thighs = figure.is_cut_off or knees > 2 * _COAT_LENGTH  # a stubby character's top has nothing to hang round
    beside_thighs = np.any([figure.around(side.leg[:2], 0.35) for side in sk.SIDES], 0) & figure.in_picture & ~arms
    hangs_open = area_of(top & beside_thighs & (below > _COAT_LENGTH + 0.1)) > _COAT_TAILS
    is_coat = not is_skirt and has_thighs and (covers_a_thigh(top, _COAT_LENGTH) or hangs_open)
    cloth = (top | skirt) & (below > -0.45) & (is_skirt or is_coat)
    cloth = touching(cloth, thighs[0] | thighs[1])
    return cloth & ~strays(figure, cloth, grow(~cloth, 2) & (below > 0)), bool(is_coat)
