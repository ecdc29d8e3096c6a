"""The shell of a hat, and the dome that it shares with long hair."""

import numpy as np

from ..common.arrays import Array, length, lerp, ramp
from ..common.imaging import between, blur, grow, noise
from ..parsing.labels import Label
from . import bones
from .bones import Part
from .brims import Brimmed
from .figure import TORSO
from .lofting import ANGLES, Upright, clear_of, ellipses, finely, lofted, soft, spans
from .mannequin import Mannequin
from .surface import Shell
from .swatch import Swatch

ON_HEAD = np.eye(bones.COUNT)[bones.HEAD]
_OVER_HAIR = -0.3  # as `Shell.tucked`: behind, a brim must win as far as the hair under it does
_BAND = (0.5, 1.0)  # in log colour, from the hat's own; less is light and shade


def domed_levels(top: float, bottom: float, radius: float, count: int) -> Array:
    """Levels that are evenly spaced over a dome of `radius` and the sides below it."""
    radius = max(min(radius, bottom - top), 1e-3)
    along = np.linspace(0, bottom - top + radius * (np.pi / 2 - 1), count)
    dome = radius * (1 - np.cos(np.minimum(along / radius, np.pi / 2)))
    return np.asarray(top + dome + np.maximum(along - radius * np.pi / 2, 0) + 1e-3 * np.arange(count))


def domed_spans(points: Array, levels: Array) -> tuple[Array, Array]:
    """The outline's left and right, which meet at the top."""
    rows = np.arange(levels[0], levels[-1] + 2)
    left, right = spans(points, rows)
    middles, half_widths = soft((left + right) / 2, 2), np.sqrt(soft(((right - left) / 2 + 0.5) ** 2, 1.5))
    middles, half_widths = (np.interp(levels, rows, each) for each in (middles, half_widths))
    half_widths *= np.sqrt(np.minimum((levels - levels[0]) / 2, 1))
    # A parting or a stray lock would make a peak of the whole crown.
    drop, radius = levels - levels[0], np.interp(levels[0] + 0.12 * TORSO, levels, half_widths)
    dome = np.sqrt(np.maximum(drop * (2 * radius - drop), 0)) * (drop < 0.5 * radius)
    half_widths = np.maximum(half_widths, 0.92 * dome)
    return middles - half_widths, middles + half_widths


def hat(body: Mannequin) -> Shell:
    """One with a brim, or a cap that is as deep as the skull."""
    garments, upright = body.garments, Upright(body.head_down)
    if brimmed := Brimmed.of(body):
        tucked = _OVER_HAIR * garments.long_hair.any() * ramp(np.cos(ANGLES), 0, -0.5)
        return lofted("hat", Label.HAT, brimmed.rings, ON_HEAD, np.ones((2, 2)), garments.hat, tucked)
    head = upright.local(body.vertices[body.template.within(Part.HEAD) & (body.template.scalp > 0)])
    felt, (skull_width, _, skull_depth) = upright.pixels(garments.hat), np.ptp(head, axis=0)
    levels = domed_levels(felt[:, 1].min() - 0.5, felt[:, 1].max() + 1, skull_width / 2, 24)
    (left, right), centre = domed_spans(felt, levels), (head[:, 2].min() + head[:, 2].max()) / 2
    radii = (right - left) / 2 * np.clip(skull_depth / skull_width, 1, 1.25)
    rings = upright.in_figure(ellipses(levels, left, right, centre - radii, centre + radii))
    rings = clear_of(rings, *body.depths(Part.HEAD), between(blur(grow(garments.hat, 2), 1.5), rings))
    (places, angles), person = finely(rings), body.figure.person
    front, back = between(blur(grow(garments.hat, 1) | ~person, 0.8), places), between(blur(grow(person, 3), 1), places)
    return lofted("hat", Label.HAT, rings, ON_HEAD, lerp(back, front, ramp(np.cos(angles), -0.1, 0.2)), garments.hat)


def woven(swatch: Swatch, log: Array, torso: float) -> Array:
    """Log colours [h, w, 3] in which each ring of a hat goes round as it is seen, as a band or a plait does."""
    seen = swatch.trust > 0.3
    usual = np.median(log[seen], 0)
    rings = np.stack(
        [np.median(row[own], 0) if own.sum() > 0.05 * torso else usual for row, own in zip(log, seen, strict=True)]
    )
    is_band = ramp(length(rings - usual), *_BAND) * (np.arange(len(log)) < len(log) / 2)
    rings = lerp(usual, rings, is_band[:, None])
    weave = noise(seen.shape, 0.006 * torso, 0.002 * torso)
    contrast = np.median(abs(log - blur(log, 0.01 * torso))[seen]).clip(0.02)
    return np.asarray(rings[:, None] + (1.5 * contrast * weave)[..., None])
