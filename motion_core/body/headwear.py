"""The shell of a hat, and the dome that it shares with long hair."""

import numpy as np

from ..common.arrays import Array, lerp, ramp, unit
from ..common.imaging import between, blur, grow
from ..parsing.labels import Label
from . import bones
from .bones import Part
from .figure import TORSO
from .lofting import ANGLES, Upright, clear_of, ellipses, finely, lofted, soft, spans
from .mannequin import Mannequin
from .surface import Shell

ON_HEAD = np.eye(bones.COUNT)[bones.HEAD]
_CROWN_TUCK = -0.18  # as `Shell.tucked`: how far a hat wins against hair
_BESIDE = 0.75  # of a brim's radius, where neither crown nor head hides its edges
_BRIMMED = 1.3  # a hat's width over the skull's, from which it has a brim


def head_down(body: Mannequin) -> Array:
    return unit(body.fit.posture.rotations[bones.HEAD][:2, 1])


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
    """A crown as deep as the skull, and a brim that is a tilted disc."""
    garments, upright = body.garments, Upright(head_down(body))
    head = upright.local(body.vertices[body.template.within(Part.HEAD) & (body.template.scalp > 0)])
    felt, (skull_width, _, skull_depth) = upright.pixels(garments.hat), np.ptp(head, axis=0)
    top, bottom, centre = felt[:, 1].min() - 0.5, felt[:, 1].max() + 1, (head[:, 2].min() + head[:, 2].max()) / 2
    has_brim = np.ptp(felt[:, 0]) > _BRIMMED * skull_width
    tips = np.stack([felt[sign * felt[:, 0] > (sign * felt[:, 0]).max() - 2].mean(0) for sign in (-1, 1)])
    if has_brim:
        upright = Upright(upright.in_figure(np.cross([0, 0, 1], unit(tips[1] - tips[0])))[:2])
        felt = upright.pixels(garments.hat)
        tips = felt[[felt[:, 0].argmin(), felt[:, 0].argmax()]]
        top, bottom = felt[:, 1].min() - 0.5, max(tips[:, 1].mean(), felt[:, 1].min() + 2)
    levels = domed_levels(top, bottom, skull_width / 2, 24)
    left, right = domed_spans(felt, levels)
    if has_brim:
        middle = tips[:, 0].mean()
        left, right = np.maximum(left, middle - 0.62 * skull_width), np.minimum(right, middle + 0.62 * skull_width)
    radii = (right - left) / 2 * np.clip(skull_depth / skull_width, 1, 1.25)
    rings = ellipses(levels, left, right, centre - radii, centre + radii)
    if has_brim:
        rings = _with_brim(rings, felt, tips)
    rings = upright.in_figure(rings)
    if has_brim:
        on_crown = np.arange(len(rings)) < len(levels) + 5
        return lofted("hat", Label.HAT, rings, ON_HEAD, np.ones((2, 2)), garments.hat, _CROWN_TUCK * on_crown[:, None])
    rings = clear_of(rings, *body.depths(Part.HEAD), between(blur(grow(garments.hat, 2), 1.5), rings))
    (places, angles), person = finely(rings), body.figure.person
    front, back = between(blur(grow(garments.hat, 1) | ~person, 0.8), places), between(blur(grow(person, 3), 1), places)
    return lofted("hat", Label.HAT, rings, ON_HEAD, lerp(back, front, ramp(np.cos(angles), -0.1, 0.2)), garments.hat)


def _with_brim(crown: Array, felt: Array, tips: Array) -> Array:
    """Rings out to the brim's edge and back under it. The photo sees that edge as an ellipse between its `tips`."""
    (middle, level, _), radius = tips.mean(0), np.ptp(tips[:, 0]) / 2 + 0.5
    centre = crown[-1, :, 2].mean()
    in_middle = felt[abs(felt[:, 0] - middle) < 0.15 * radius, 1]
    # Before the face the brim lies above its tips if the hat is tipped back, and then it shows below them behind.
    front = np.clip(in_middle.max(initial=felt[:, 1].min()) - level, -0.5 * radius, 0.5 * radius)
    back = -front
    if front < 0:  # its underside shows, and both edges are the outline beside the head
        beside = felt[abs(abs(felt[:, 0] - middle) - _BESIDE * radius) < 1.5, 1] - level
        front, back = np.clip(
            [beside.min(initial=0), beside.max(initial=0)] / np.sqrt(1 - _BESIDE**2), -0.7 * radius, 0.7 * radius
        )
    edge = np.column_stack(
        [middle + radius * np.sin(ANGLES), np.full(len(ANGLES), level), centre - radius * np.cos(ANGLES)]
    )
    shares = np.linspace(0, 1, 7)[1:, None, None]
    above, thickness = lerp(crown[-1], edge, shares), np.array([0, 0.008 * TORSO, 0])
    rings = np.concatenate([crown, above, lerp(edge, lerp(crown[-1].mean(0), crown[-1], 0.85), shares) + thickness])
    tilt = ramp(np.arange(len(rings)), 0, len(crown))[:, None]
    behind = (rings[..., 2] - centre) / radius
    rings[..., 1] += tilt * np.where(behind > 0, back * behind, -front * behind)
    # Its near half stays off the face that the photo shows under it.
    columns = np.linspace(middle - radius, middle + radius, 24)
    lowest = soft(spans(felt[:, [1, 0, 2]], columns)[1])
    rings[..., 1] = np.where(
        behind < 0, np.minimum(rings[..., 1], np.interp(rings[..., 0], columns, lowest)), rings[..., 1]
    )
    return rings
