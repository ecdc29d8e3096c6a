"""The shells of long hair and of hats."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_closing

from ..common.arrays import Array, lerp, ramp, unit
from ..common.imaging import at, between, blur, grow
from ..parsing import labels as lb
from ..parsing.labels import Label
from . import bones
from .bones import ARMS, Part
from .figure import TORSO
from .lofting import ANGLES, Upright, clear_of, ellipses, finely, lofted, mesh_spans, soft, spans
from .mannequin import Mannequin
from .surface import Shell

_ON_HEAD = np.eye(bones.COUNT)[bones.HEAD]
_HAIR_TUCK, _CROWN_TUCK = -0.28, -0.18  # as `Shell.tucked`: hair wins against the back, and a hat against hair
_FRINGE_TUCK = -0.07  # and against the face
_BRIMMED = 1.3  # a hat's width over the skull's, from which it has a brim
# In torso lengths.
_THICKNESS = (0.012, 0.13)  # of hair behind the skull
_SHOULDER_LOCKS = 0.004  # the area of hair at the shoulders, from which it lies on the back
_RESTS = 0.25  # below the chin, where hair lies still on the body
_DOWN_THE_BACK = 0.3  # below the chin, for hair whose end the shoulders hide


def _head_down(body: Mannequin) -> Array:
    return unit(body.fit.posture.rotations[bones.HEAD][:2, 1])


def _domed_levels(top: float, bottom: float, radius: float, count: int) -> Array:
    """Levels that are evenly spaced over a dome of `radius` and the sides below it."""
    radius = max(min(radius, bottom - top), 1e-3)
    along = np.linspace(0, bottom - top + radius * (np.pi / 2 - 1), count)
    dome = radius * (1 - np.cos(np.minimum(along / radius, np.pi / 2)))
    return np.asarray(top + dome + np.maximum(along - radius * np.pi / 2, 0) + 1e-3 * np.arange(count))


def _domed_spans(points: Array, levels: Array) -> tuple[Array, Array]:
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


def hair(body: Mannequin) -> Shell:
    """Over the skull, down the back, and over the chest where the photo shows it there."""
    garments, upright = body.garments, Upright(unit(_head_down(body) + 2 * body.figure.down))
    head = upright.local(body.vertices[body.template.within(Part.HEAD) & (body.template.ears < 0.1)])
    locks = upright.pixels(garments.long_hair)
    (_, crown, _), (_, chin, _) = head.min(0), head.max(0)
    half_width, (middle, _, centre) = np.ptp(head[:, 0]) / 2, (head.min(0) + head.max(0)) / 2
    on_shoulders = garments.long_hair & grow(np.isin(body.view[1], (Part.TRUNK, *ARMS)), 0.03 * TORSO)
    is_on_back = bool(on_shoulders.sum() > _SHOULDER_LOCKS * TORSO**2)
    end = max(
        upright.pixels(garments.long_hair | garments.thin_locks)[:, 1].max(),
        chin + _DOWN_THE_BACK * TORSO if is_on_back else crown + 1,
    )
    levels = _domed_levels(min(locks[:, 1].min(), crown) - 0.5, end + 2, half_width, 48)
    left, right = _domed_spans(np.vstack([locks, head]), levels)
    left, right = (
        sign * grey_closing(sign * edge, 11, mode="nearest") for sign, edge in ((-1, left), (1, right))
    )  # over the ears
    curtain = half_width * is_on_back * ramp(levels, chin - 0.25 * TORSO, chin - 0.05 * TORSO)
    falling = ramp(levels, chin - 0.2 * TORSO, chin)
    left = lerp(left, soft(np.minimum(left, middle - curtain)), falling)
    right = lerp(right, soft(np.maximum(right, middle + curtain)), falling)

    brow = crown + 0.4 * (chin - crown)
    near, far = mesh_spans(head, np.maximum(levels, lerp(crown, brow, 0.8)), 2)
    thickness = np.clip(np.minimum(middle - left, right - middle) - half_width, *np.multiply(_THICKNESS, TORSO))
    thickness = np.minimum(thickness, np.interp(brow, levels, thickness))
    near = lerp(
        near - 0.2 * thickness, centre - 0.3 * half_width, ramp(levels, brow - 0.04 * TORSO, brow + 0.1 * TORSO)
    )
    far = np.maximum.accumulate(far + 0.8 * thickness) - 0.04 * TORSO * ramp(levels, brow, chin)
    dome = (1 - ((brow - levels).clip(0) / (brow - levels[0])) ** 2.5) ** 0.5
    near, far = (centre + dome * (soft(each, 1.5) - centre) for each in (near, far))
    rings = ellipses(levels, left, right, near, far)
    # Behind a bare ear, hair falls behind the neck.
    for sign in (-1, 1):
        ear = body.vertices[(body.template.ears > 0.5) & (sign * body.template.vertices[0, :, 0] > 0)]
        is_bare = ramp((at(garments.labels, ear) == Label.FACE).mean(), 0.4, 0.7)
        beside = np.outer(ramp(levels, brow, chin - 0.15 * TORSO), ramp(sign * np.sin(ANGLES), -0.3, 0.3))
        behind_neck = lerp(centre + 0.25 * half_width, far[:, None], ramp(np.cos(ANGLES), 1, -1))
        rings[..., 2] = lerp(rings[..., 2], np.maximum(rings[..., 2], behind_neck), is_bare * beside)
    # The outline's kinks belong to the sides. Behind, hair falls straight.
    falling_straight = lerp(rings[..., 0], soft(rings[..., 0], 6), ramp(levels, crown, brow)[:, None])
    rings[..., 0] = lerp(rings[..., 0], falling_straight, ramp(-np.cos(ANGLES), 0.1, 0.7))
    rings = upright.in_figure(rings)
    shown = between(blur(grow(grow(garments.long_hair & (body.view[1] >= 0), -3), 8), 2), rings)
    rings = clear_of(rings, *body.depths(Part.TRUNK, Part.NECK, Part.HEAD, *ARMS), shown)

    alpha = _hair_alpha(body, rings, upright, end, chin)
    over_face = _FRINGE_TUCK * ramp(np.cos(ANGLES), 0.2, 0.6)
    lasting = upright.in_figure(_with_round_crown(upright.local(rings), levels, middle, brow)).reshape(-1, 3)
    if not is_on_back:
        return replace(
            lofted("hair", Label.HAIR, rings, _ON_HEAD, alpha, garments.long_hair, over_face), lasting=lasting
        )
    # It leaves the head at the cheeks in front, and at the skull's widest behind.
    parting = np.searchsorted(levels, lerp(chin - 0.13 * TORSO, brow + 0.04 * TORSO, ramp(np.cos(ANGLES), 0.4, -0.7)))
    parting = parting.clip(0, len(levels) - 1)
    hangs, roots = np.arange(len(levels))[:, None] > parting, rings[parting, np.arange(len(ANGLES))]
    shares = hangs * (1 - (levels[:, None] - levels[parting]) / (chin + _RESTS * TORSO - levels[parting])).clip(0)
    on_trunk = lerp(
        np.eye(bones.COUNT)[bones.CHEST], body.weights_near(rings, Part.TRUNK), 0.5 * (1 - shares[..., None])
    )
    # It lies on the chest and on the back, and goes through the shoulders between them.
    tucked = _HAIR_TUCK * np.outer(ramp(levels, brow + 0.1 * TORSO, chin), ramp(abs(np.cos(ANGLES)), 0.2, 0.6))
    weights = np.where(hangs[..., None], on_trunk, _ON_HEAD)
    shell = lofted("hair", Label.HAIR, rings, weights, alpha, garments.long_hair, np.minimum(tucked, over_face))
    return replace(shell, lasting=lasting, hanging=(hangs.ravel(), np.tile(roots, (len(levels), 1)), shares.ravel()))


def _with_round_crown(rings: Array, levels: Array, middle: float, brow: float) -> Array:
    """From other sides, a parting's peak looks like a fault of the skull."""
    x = rings[..., 0]
    left, right = x.min(1), x.max(1)
    dome = (1 - ((brow - levels).clip(0) / (brow - levels[0])) ** 2.3) ** 0.5
    edges = []
    for sign, edge in ((-1, left), (1, right)):
        reach = sign * (edge - middle)
        reach = lerp(reach, dome * np.interp(brow, levels, reach), 0.75 * (levels < brow))
        edges.append(middle + sign * soft(reach))
    across = (x - left[:, None]) / (right - left + 1e-6)[:, None]
    return np.dstack([lerp(edges[0][:, None], edges[1][:, None], across), rings[..., 1:]])


def _hair_alpha(body: Mannequin, rings: Array, upright: Upright, end: float, chin: float) -> Array:
    """In front it is where the photo has hair; behind, it ends in a rounded edge of wisps."""
    (places, angles), garments, person = finely(rings), body.garments, body.figure.person
    is_hair = lb.select(garments.labels, (Label.HAIR, Label.HAT)) & grow(garments.long_hair, 0.04 * TORSO)
    front = ramp(between(blur(is_hair & grow(person, 4), 1.5), places), 0.45, 0.9)
    noise = np.random.default_rng(0).normal(size=len(angles))
    wisps = 1.5 * gaussian_filter1d(noise, 1.2, mode="wrap") + 3 * gaussian_filter1d(noise, 7, mode="wrap")
    tips = end - (0.3 * max(end - chin, 0) + 0.03 * TORSO) * np.sin(angles) ** 2 + 0.012 * TORSO * (wisps - 0.5)
    back = ramp(upright.local(places)[..., 1], tips, tips - 0.025 * TORSO) * between(blur(grow(person, 5), 1.5), places)
    back *= ramp(np.cos(angles), -0.5, -0.3) if body.figure.faces_away else 1  # the face is on that side
    alpha = lerp(np.maximum(back, front * (np.cos(angles) > -0.75)), front, ramp(np.cos(angles), -0.1, 0.25))
    heights = upright.local(places)[..., 1]
    alpha = np.maximum(alpha, heights < heights.min() + 0.04 * TORSO)  # the crown is closed
    # It parts over each shoulder, so that no arm passes through it.
    parted = 0.6 * ramp(heights, chin + 0.08 * TORSO, chin + 0.4 * TORSO) + 0.012 * wisps
    return np.asarray(alpha * np.where(parted > 0.05, ramp(abs(np.cos(angles) + 0.15) - parted, -0.04, 0.04), 1))


def hat(body: Mannequin) -> Shell:
    """A crown as deep as the skull, and a brim that is a tilted disc."""
    garments, upright = body.garments, Upright(_head_down(body))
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
    levels = _domed_levels(top, bottom, skull_width / 2, 24)
    left, right = _domed_spans(felt, levels)
    if has_brim:
        middle = tips[:, 0].mean()
        left, right = np.maximum(left, middle - 0.62 * skull_width), np.minimum(right, middle + 0.62 * skull_width)
    radii = (right - left) / 2 * np.clip(skull_depth / skull_width, 1, 1.25)
    rings = ellipses(levels, left, right, centre - radii, centre + radii)
    if has_brim:
        rings = _with_brim(rings, felt, tips)
    rings = upright.in_figure(rings)
    if has_brim:
        on_crown = np.arange(len(rings)) < len(levels) + 3
        return lofted("hat", Label.HAT, rings, _ON_HEAD, np.ones((2, 2)), garments.hat, _CROWN_TUCK * on_crown[:, None])
    rings = clear_of(rings, *body.depths(Part.HEAD), between(blur(grow(garments.hat, 2), 1.5), rings))
    (places, angles), person = finely(rings), body.figure.person
    front, back = between(blur(grow(garments.hat, 1) | ~person, 0.8), places), between(blur(grow(person, 3), 1), places)
    return lofted("hat", Label.HAT, rings, _ON_HEAD, lerp(back, front, ramp(np.cos(angles), -0.1, 0.2)), garments.hat)


def _with_brim(crown: Array, felt: Array, tips: Array) -> Array:
    """Rings out to the brim's edge and back under it. The photo sees that edge as an ellipse between its `tips`."""
    (middle, level, _), radius = tips.mean(0), np.ptp(tips[:, 0]) / 2 + 0.5
    centre = crown[-1, :, 2].mean()
    in_middle = felt[abs(felt[:, 0] - middle) < 0.15 * radius, 1]
    # Before the face the brim lies above its tips if the hat is tipped back, and then it shows below them behind.
    front = np.clip(in_middle.max(initial=felt[:, 1].min()) - level, -0.5 * radius, 0.5 * radius)
    back = np.clip(felt[:, 1].max() - level, 0, 0.6 * radius) if front < 0 else -front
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
