"""A plausible far side: hair instead of a face, and the garment's cloth without its buttons and print."""

from dataclasses import replace

import numpy as np

from ...common.arrays import Array, lerp, ramp, to_complex
from ...common.imaging import blur, grow, spread
from ...parsing.labels import CLOTHING, SKIN, Label, select
from ...pose import skeleton as sk
from ...pose.facing import torso_yaw
from ...pose.proportions import head_centre
from .figure import Figure, sample
from .filling import continued, typical_colour
from .pieces import Piece
from .profile import Profile

_COLLAR = -0.15  # along the spine from the neck joint: a collar sits higher behind than in front


def far_side(figure: Figure, name: str, piece: Piece, profile: Profile) -> Piece:
    """`piece` itself where the far side looks like the near one, as on a limb or a person seen in profile."""
    frontal = float(ramp(abs(np.cos(torso_yaw(figure.body))), 0.35, 0.7))
    if not name.endswith(("head", "torso", "skirt", "foot")) or not frontal:
        return piece
    solid = piece.alpha(figure.matte) > 0.5
    if name.endswith("foot"):  # a heel has no laces or toes: each row is one colour, shaded round
        along, across = profile.unwrapped(figure.grid)
        rows = np.mean(
            [sample(piece.colours, profile.wrapped(along, np.full_like(across, at))) for at in (-0.7, -0.5, 0.5, 0.7)],
            0,
        )
        back = replace(
            piece, colours=blur(rows, 0.012 * figure.torso) * (1 - 0.25 * np.minimum(across**2, 1))[..., None]
        )
    else:
        back = _hair(figure, piece, solid) if name == "head" else _cloth(figure, piece, solid, profile)
    return replace(back, colours=lerp(piece.colours, back.colours, frontal))


def _cloth(figure: Figure, piece: Piece, solid: Array, profile: Profile) -> Piece:
    """Each row is woven from its own two sides, so hems, belts and stripes run on round the body."""
    neckline = (
        select(piece.labels, (*SKIN, Label.SCARF, Label.BAG, Label.HAIR))
        & (figure.trunk.real > _COLLAR)
        & (figure.trunk.real < 0.5)
    )
    cloth = solid & ~neckline
    if figure.area(cloth) < 0.05:
        return piece
    colours, labels = continued(piece.colours, piece.labels, grow(cloth, -1.5), solid)
    along, across = profile.unwrapped(figure.grid)
    inner, outer = 0.5, 0.85
    folded = inner + abs((abs(across) - inner + (outer - inner)) % (2 * (outer - inner)) - (outer - inner))
    origin = profile.wrapped(along, np.where(abs(across) > outer, across, np.sign(across) * folded))
    flanks = solid & (abs(across) > inner) & (abs(across) < outer + 0.05)
    if not flanks.any():
        return piece
    weave = colours - blur(colours, 0.035 * figure.torso)
    shades = [
        sample(blur(colours, 0.035 * figure.torso), profile.wrapped(along, np.full_like(across, at)))
        for at in (-0.8, -0.62, 0.62, 0.8)
    ]
    shade = lerp((shades[0] + shades[1]) / 2, (shades[2] + shades[3]) / 2, ramp(across, -0.9, 0.9)[..., None])
    woven = (shade + 0.75 * sample(weave, origin)) * _relief(figure.trunk.real / figure.hip_line, across)[..., None]
    # The collar stays as it is; it is narrow and much the same behind.
    replaced = ramp(abs(across), 0.9, 0.65) * ramp(figure.trunk.real, -0.16, -0.08)
    return replace(
        piece, colours=lerp(colours, woven, replaced[..., None]).astype(np.float32), labels=figure.at(labels, origin)
    )


def _bump(values: Array, centre: float, width: float) -> Array:
    return np.asarray(np.exp(-(((values - centre) / width) ** 2)))


def _relief(down: Array, across: Array) -> Array:
    """Light on a back, from the neck (0) to the hips (1): the spine, its hollow, the shoulder blades and the seat."""
    blades = _bump(down, 0.25, 0.15) * _bump(abs(across), 0.45, 0.3)
    spine = _bump(across, 0, 0.12) * ramp(down, 1.4, 1.1)
    return np.asarray(1 - 0.2 * spine - 0.22 * _bump(down, 0.75, 0.14) + 0.12 * blades + 0.15 * _bump(down, 1.02, 0.12))


def _hair(figure: Figure, piece: Piece, solid: Array) -> Piece:
    centre = complex(to_complex(head_centre(figure.body)))
    local = figure.local(centre, figure.joints[sk.NECK])
    hair = solid & (piece.labels == Label.HAIR)
    face = solid & select(piece.labels, (*SKIN, Label.SUNGLASSES))
    # Where there is no face (a helmet), its middle is treated as one.
    face = face if figure.area(face) > 0.1 * figure.area(solid) else grow(solid, -0.2 * np.sqrt(solid.sum()) / 2)
    skin = typical_colour(figure, face)
    around = grow(hair, -2) if figure.area(grow(hair, -2)) > 0.004 else solid & ~grow(face, 2) & (local.real < 0.05)
    hat = grow(figure.person & (figure.labels == Label.HAT), -2)
    around = hat if figure.area(hair) < 0.004 < figure.area(hat) else around  # it hides the hair, or is drawn hair
    has_hair = figure.area(around) > 0.004
    tone = np.median(figure.colours[around], 0) if has_hair else skin
    shade = lerp(tone, blur(spread(figure.colours, around), 0.05 * figure.torso), 0.4) if has_hair else skin
    # Strands fan out from the crown, as strong as the variation in the visible hair.
    contrast = min(float(piece.colours[around].mean(1).std()), 22) if figure.area(hair) > 0.004 and has_hair else 0
    fan = np.angle(local + 0.3) * 130 + 200 + 1j * (abs(local + 0.3) * 14)
    strands = sample(blur(np.random.default_rng(0).normal(size=(32, 400)), 0.7), fan.real % 399 + 1j * fan.imag)
    hairy = (
        shade * (lerp(1.0, 0.8, ramp(local.real, -0.15, 0.2)) + 0.25 * _bump(local.real, -0.08, 0.06))[..., None]
        + 1.1 * contrast * strands[..., None]
    )
    long = figure.area(hair & (local.real > 0.2)) > 0.01
    nape = 0 if long else ramp(local.real + 3 * local.imag**2, 0.12, 0.17)
    behind = lerp(hairy, 0.85 * skin, np.asarray(nape)[..., None])
    shoulders = (abs(figure.trunk.real - 0.05) < 0.15) & (abs(abs(figure.trunk.imag) - 0.25) < 0.1)
    if not long and figure.area(collar := shoulders & select(figure.labels, CLOTHING) & figure.person) > 0.02:
        behind = lerp(
            behind,
            0.92 * typical_colour(figure, collar),
            ramp(figure.trunk.real, _COLLAR - 0.015, _COLLAR + 0.015)[..., None],
        )
    covered = blur(grow(~hair if long else face, 0.035 * figure.torso), 0.012 * figure.torso)
    labels = np.where(face, np.where((np.asarray(nape) > 0.5) | (not has_hair), Label.FACE, Label.HAIR), piece.labels)
    return replace(
        piece,
        colours=lerp(piece.colours, behind, covered[..., None]).astype(np.float32),
        labels=labels.astype(np.uint8),
    )
