"""Each part made whole: what another part covered is filled in, and what is missing is rebuilt."""

from dataclasses import dataclass, replace

import numpy as np

from ...common.arrays import Array, ramp, to_complex
from ...common.imaging import blur, grow, large_patches
from ...parsing.labels import ARMS, LEGS, SKIN, Label, select
from ...pose import skeleton as sk
from ...pose.proportions import head_centre
from .figure import Figure, sample
from .filling import continued, drawn_hand, typical_colour
from .parts import ARM_PARTS, LEG_PARTS, Cut, Limb, Part

ARM_BONES, LEG_BONES = ("upper_arm", "forearm", "hand"), ("thigh", "shin", "foot")
_HIDDEN = 0.3  # the share shown below which a segment is replaced
_COVERS = (*ARM_PARTS, Part.BAG, Part.HEAD, Part.HAT)


@dataclass(frozen=True)
class Piece:
    """What becomes one layer, on the figure's canvas. Its alpha is window × max(matte × extent, invented)."""

    colours: Array  # [H, W, 3]
    labels: Array  # [H, W]
    shown: Array  # [H, W] bool: where the picture's own pixels are used
    extent: Array  # [H, W] bool
    invented: Array | float = 0.0
    window: Array | float = 1.0

    def alpha(self, matte: Array) -> Array:
        return np.asarray(self.window * np.maximum(matte * self.extent, self.invented), np.float32)


def pieces_of(figure: Figure, cut: Cut) -> dict[str, Piece]:
    """By the name of the bone that moves them."""
    pieces = {"torso": _torso(figure, cut), "skirt": _skirt(figure, cut), **_head(figure, cut)}
    cape, bag = cut.owner == Part.CAPE, cut.owner == Part.BAG
    pieces["cape"] = _whole(figure, cape, _closed(figure, cape | cut.trunk, 0.6))
    pieces["lining"] = _lining(figure, cut)
    pieces["pelvis"] = None if pieces["skirt"] else _pelvis(figure, cut)
    pieces["bag"] = _whole(figure, bag, _closed(figure, bag, 0.1) & select(cut.owner, ARM_PARTS))
    pieces |= _arms(figure, cut) | _legs(figure, cut)
    return {
        name: _without_crumbs(figure, piece)
        for name, piece in pieces.items()
        if piece and figure.area(piece.alpha(figure.matte) > 0.5) > 0.003
    }


def _arms(figure: Figure, cut: Cut) -> dict[str, Piece | None]:
    limbs = [cut.limbs[part] for part in ARM_PARTS]
    segments = [_segments(figure, _arm(figure, cut, part), cut.limbs[part]) for part in ARM_PARTS]
    pieces: dict[str, Piece | None] = {}
    for index, side in enumerate(sk.SIDES):
        upper, forearm, hand = (_own_or_twin(figure, segments, limbs, index, bone) for bone in range(3))
        if forearm and hand is segments[index][2] and _share_shown(figure, hand, limbs[index], 2) < _HIDDEN:
            hand = _rebuilt_hand(figure, limbs[index], ARMS[index], forearm)
        pieces |= {f"{side.name}_{name}": piece for name, piece in zip(ARM_BONES, (upper, forearm, hand), strict=True)}
    return pieces


def _legs(figure: Figure, cut: Cut) -> dict[str, Piece | None]:
    limbs = [cut.limbs[part] for part in LEG_PARTS]
    segments = [_segments(figure, _leg(figure, cut, part), cut.limbs[part]) for part in LEG_PARTS]
    for index, side in enumerate(sk.SIDES):
        if not figure.scores[side.knee] and (thigh := segments[index][0]):
            segments[index] = [replace(thigh, window=1.0), None, None]  # the picture ends above the knee
    return {
        f"{side.name}_{name}": _own_or_twin(figure, segments, limbs, index, bone)
        if figure.scores[side.leg[bone]]
        else segments[index][bone]
        for index, side in enumerate(sk.SIDES)
        for bone, name in enumerate(LEG_BONES)
    }


def _own_or_twin(
    figure: Figure, segments: list[list[Piece | None]], limbs: list[Limb], index: int, bone: int
) -> Piece | None:
    """A segment that is hidden borrows from the other side, if that is well seen."""
    own, twin, limb, other = segments[index][bone], segments[1 - index][bone], limbs[index], limbs[1 - index]
    if twin and _share_shown(figure, own, limb, bone) < _HIDDEN and _share_shown(figure, twin, other, bone) > 0.55:
        return _mirrored(figure, twin, other.chain[bone:], limb.chain[bone:])
    return own


def _without_crumbs(figure: Figure, piece: Piece) -> Piece:
    """Small patches apart from the rest would float beside the body."""
    kept = large_patches(piece.alpha(figure.matte) > 0.4, 0.2)
    return replace(piece, window=piece.window * grow(kept, 0.025 * figure.torso))


def _whole(figure: Figure, own: Array, hidden: Array, window: Array | float = 1.0) -> Piece | None:
    """`own` reaches into the background, so that the matte alone draws the outline."""
    known = own & figure.person
    if figure.area(known) < 0.003:
        return None
    hidden = hidden & ~own
    # Next to a cut, pixels mix both parts' colours.
    shown = own & (figure.matte > 0.02) & ~grow(~own & figure.person, 1.5)
    shown = shown if (shown & known).any() else known
    colours, labels = continued(figure.colours, figure.labels, shown & figure.person, hidden & figure.person)
    return Piece(colours, labels, shown, own | hidden, window=window)


def _closed(figure: Figure, mask: Array, radius: float) -> Array:
    return grow(grow(mask & figure.person, radius * figure.torso), -radius * figure.torso)


def _torso(figure: Figure, cut: Cut) -> Piece | None:
    below_hips = figure.below_hips
    legs = select(cut.owner, LEG_PARTS)
    lower = legs | (cut.owner == Part.SKIRT)
    own = (cut.owner == Part.TORSO) | (lower & (below_hips < 0.14) & (abs(figure.trunk.imag) < 0.5))
    # The neck goes on under the head, and the shoulders under the sleeves.
    nape = figure.joints[sk.NECK] + 0.3 * (to_complex(head_centre(figure.body)) - figure.joints[sk.NECK])
    neck = figure.reach([figure.joints[sk.NECK], nape], [0.13, 0.07]) < 1
    shoulders = figure.reach(figure.joints[[sk.L_SHOULDER, sk.NECK, sk.R_SHOULDER]], [0.115, 0.13, 0.115]) < 1
    own |= (cut.owner == Part.HEAD) & (figure.labels == Label.FACE) & neck
    own |= select(cut.owner, ARM_PARTS) & shoulders & (figure.trunk.real < 0.03)
    body = _closed(figure, (own & (figure.trunk.real > 0)) | cut.trunk | shoulders, 0.35) | cut.trunk | neck | shoulders
    hidden = (blur(body, 0.04 * figure.torso) > 0.5) | grow(own & figure.person, 2)
    hidden &= select(cut.owner, _COVERS) & (below_hips < 0.35)
    return _whole(figure, own, hidden, np.where(lower | hidden, ramp(below_hips, 0.14, 0.02), 1))


def _pelvis(figure: Figure, cut: Cut) -> Piece | None:
    """What joins the thighs, from behind them, when they part."""
    inside = abs((figure.below_hips) / 0.24 + 1j * figure.trunk.imag / 0.25)
    own = select(cut.owner, LEG_PARTS) & (inside < 1.5)
    return _whole(figure, own, inside < 1, ramp(inside, 1, 0.93))


def _skirt(figure: Figure, cut: Cut) -> Piece | None:
    sheet = cut.owner == Part.SKIRT
    if figure.area(sheet & figure.person) < 0.02:
        return None
    below_hips = figure.below_hips
    waist = (cut.owner == Part.TORSO) & (below_hips > -0.3) & (abs(figure.trunk.imag) < 0.55)
    own = sheet | (waist & (below_hips < -0.08))
    hidden = (_closed(figure, own, 0.5) & select(cut.owner, _COVERS)) | (waist & grow(sheet, 0.25 * figure.torso))
    return _whole(figure, own, hidden, ramp(below_hips, -0.3, -0.2))


def _lining(figure: Figure, cut: Cut) -> Piece | None:
    """The back of an open coat, which its front leaves out."""
    sheet = cut.owner == Part.SKIRT
    gap = _closed(figure, sheet, 0.5) & select(cut.owner, LEG_PARTS) & figure.person
    is_coat = figure.area(sheet & figure.person & (figure.labels == Label.UPPER_CLOTHES)) > 0.5 * figure.area(
        sheet & figure.person
    )
    return _whole(figure, sheet, gap, ramp(figure.below_hips, -0.1, 0)) if is_coat and figure.area(gap) > 0.04 else None


def _head(figure: Figure, cut: Cut) -> dict[str, Piece | None]:
    head, hat = cut.owner == Part.HEAD, cut.owner == Part.HAT
    hidden = (_closed(figure, head, 0.15) & select(cut.owner, ARM_PARTS)) | (
        hat & grow(head & figure.person, 0.06 * figure.torso)
    )
    # The neck fades into the torso's, where a hard edge would show.
    neck = (cut.owner == Part.TORSO) & (figure.labels == Label.FACE)
    window = np.where(neck, ramp(blur(head & figure.person, 0.03 * figure.torso), 0.05, 0.45), 1)
    pieces = {
        "head": _whole(figure, head | neck, hidden | grow(head & figure.person, 1), window),
        "hat": _whole(figure, hat, hat),
    }
    hair = head & (figure.labels == Label.HAIR) & figure.person & (abs(figure.trunk.imag) < 0.5)
    if figure.area(hair & (figure.trunk.real > -0.12)) > 0.015:  # long hair also hangs behind the neck
        mane = (
            blur(figure.polygon(figure.grid[grow(hair, -2) | (hair & (figure.trunk.real < -0.3))]), 0.05 * figure.torso)
            > 0.6
        )
        pieces["mane"] = _whole(figure, hair & mane, mane)
    return pieces


def _arm(figure: Figure, cut: Cut, part: Part) -> Piece | None:
    limb, own = cut.limbs[part], cut.owner == part
    thin = limb.radii * [0.7, 0.7, 0.65]
    bare = figure.area(own & figure.person & select(figure.labels, SKIN)) > 0.6 * figure.area(own & figure.person)
    hidden = (figure.reach(limb.chain[:3], np.minimum(thin, 0.06) if bare else thin) < 1) | _closed(figure, own, 0.08)
    return _whole(figure, own, hidden)


def _leg(figure: Figure, cut: Cut, part: Part) -> Piece | None:
    limb, own = cut.limbs[part], cut.owner == part
    reach = figure.reach(limb.chain[:3], limb.radii)
    below_hips = figure.below_hips
    pelvis = (cut.owner == Part.TORSO) & select(figure.labels, (Label.TROUSERS, *LEGS)) & (reach < 1.2)
    skirted = cut.owner == Part.SKIRT
    hidden = ((reach < np.where(skirted, 0.7, 0.85 + 0.2 * ramp(below_hips, 0.4, 0.2))) & (below_hips > -0.15)) | (
        _closed(figure, own | (reach < 0.8), 0.3) & select(cut.owner, _COVERS)
    )
    hidden &= (below_hips > 0.05) | cut.trunk | ~select(cut.owner, ARM_PARTS)  # a wrist beside the hip hides no thigh
    # Under a skirt a leg goes on only a little way, so that it cannot kick through the cloth.
    hidden &= ~skirted | grow(own & figure.person, 0.3 * figure.torso)
    return _whole(figure, own | pelvis, hidden | (grow(own & figure.person, 1.5) & ~skirted))


def _segments(figure: Figure, whole: Piece | None, limb: Limb) -> list[Piece | None]:
    """One piece a bone. They overlap in a disc at each joint, which keeps it round however far it bends."""
    if whole is None:
        return [None] * 3
    chain, feather = limb.chain, 0.025
    distances = [figure.reach(chain[bone : bone + 2], [1, 1]) for bone in range(3)]
    windows = []
    for bone in range(3):
        others = np.minimum.reduce([distances[other] for other in range(3) if other != bone])
        window = ramp(distances[bone] - others, 0.02, 0.006) * (distances[bone] < others + 0.02)
        along, span = figure.local(chain[bone], chain[bone + 1]).real, abs(chain[bone + 1] - chain[bone]) / figure.torso
        if bone > 0:
            window *= ramp(along, -0.09, -0.04)
        if bone < 2:
            window *= ramp(along, span + 0.09, span + 0.04)
        for joint in {bone, bone + 1} & {1, 2}:
            radius = limb.radii[joint]
            window = np.maximum(window, ramp(abs(figure.grid - chain[joint]) / figure.torso, radius + feather, radius))
        windows.append(window)
    # The wedge outside a bent joint is nearest to no bone's length.
    windows[1] = np.maximum(
        windows[1],
        ramp(np.maximum(windows[0], windows[2]), 1, 0.9)
        * (distances[1] < np.minimum(distances[0], distances[2]) + 0.02),
    )
    return [replace(whole, window=window.astype(np.float32)) for window in windows]


def _share_shown(figure: Figure, piece: Piece | None, limb: Limb, bone: int) -> float:
    """How much of the bone's length has the picture's own pixels around it."""
    if piece is None:
        return 0
    start, end = limb.chain[bone : bone + 2]
    if bone == 2 and max(start.imag, end.imag) > figure.cut_off + 0.05 * figure.torso:
        return 0
    if bone == 2:  # a hand's direction is a guess, so go by area; a cuff is not a hand
        beyond = (
            piece.shown & figure.person & (piece.alpha(figure.matte) > 0.5) & (figure.local(start, end).real > 0.03)
        )
        skin = select(figure.labels, SKIN)
        return min(1, figure.area(beyond & skin) / 0.018 + max(0, figure.area(beyond & ~skin) - 0.018) / 0.012)
    shown = grow(piece.shown & figure.person, 0.03 * figure.torso)
    return float(figure.at(shown, start + (end - start) * np.linspace(0.1, 0.9, 16)).mean())


def _mirrored(figure: Figure, twin: Piece, twin_bone: Array, bone: Array) -> Piece:
    """The other side's piece, laid on this bone."""
    local = figure.local(bone[0], bone[1]) * figure.torso
    stretch = np.clip(abs(twin_bone[1] - twin_bone[0]) / max(abs(bone[1] - bone[0]), 1), 0.5, 2)
    origin = twin_bone[0] + (local.real * stretch - 1j * local.imag) * np.exp(
        1j * np.angle(twin_bone[1] - twin_bone[0])
    )
    nothing = np.zeros_like(twin.shown)
    return Piece(
        sample(twin.colours, origin),
        figure.at(twin.labels, origin),
        nothing,
        nothing,
        sample(twin.alpha(figure.matte), origin),
    )


def _rebuilt_hand(figure: Figure, limb: Limb, label: Label, forearm: Piece) -> Piece:
    sleeve = forearm.shown & (forearm.alpha(figure.matte) > 0.5)
    tone = typical_colour(figure, select(figure.labels, ARMS), figure.labels == Label.FACE, sleeve)
    colours, alpha = drawn_hand(figure, limb.chain[2], limb.chain[3], tone)
    nothing = np.zeros_like(figure.person)
    return Piece(colours, np.full_like(figure.labels, label), nothing, nothing, alpha)
