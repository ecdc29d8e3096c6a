"""The shell of long hair."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.ndimage import binary_fill_holes, gaussian_filter1d, grey_closing, grey_opening, maximum_filter1d

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import at, between, between_ends, blur, grow, noise, wrapped_blur
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose.estimators import face
from ..rendering.raster import FAR
from . import bones
from .bare_ears import behind_bare_ears, round_bare_ears
from .bones import ARMS, Part
from .brims import Brimmed
from .cords import cord_alpha
from .figure import TORSO, area_of
from .headwear import ON_HEAD, domed_levels, domed_spans
from .lofting import (
    ANGLES,
    FINE,
    Upright,
    clear_of,
    ellipses,
    finely,
    lofted,
    mesh_spans,
    ring_angles,
    soft,
    symmetric_radii,
)
from .mannequin import Mannequin
from .relabelling import colour_step
from .surface import Hanging, Shell
from .swatch import TOPS
from .tresses import WAVELENGTH, wave_phases

_RINGS = 48
_BODY_TUCK, _NAPE_TUCK, _FACE_TUCK = -0.28, -0.2, -0.07  # as `Shell.tucked`: how far hair wins against those
_BEHIND_TUCK = 0.15  # and how far it loses against a collar that it falls behind
_PARTED_AT = 0.15  # how far behind the middle of a ring hair parts over a shoulder, as a cosine
_NARROWING = 0.35  # the slope at which hair narrows down the back
_WIDEST = 1.4  # of the head's width, to which it goes on there
_EVENING = 0.8  # the share of the way to symmetry
_BLUNT = 0.5  # the share of its narrowing that a bob does without
_THINNEST_LOCK = 5 * FINE + 1  # texels of alpha
_TIPS_THIN = 1.5  # as `cord_alpha` takes it
_UPPER_EDGE = 0.012  # alpha that is gained a texel further down
_FRAYING = (3.0, 5.0)  # texels of alpha, across and along
# In torso lengths.
_WIDEST_RING = 0.024
_THICKNESS = (0.012, 0.13)  # of hair behind the skull
_SHOULDER_LOCKS = 0.004  # the area of hair at the shoulders, from which it lies on the back
_GAP = 0.001  # squared
_NAPE = 0.08  # above the chin
_LOCK = 0.07  # the thickness of one that lies on the chest
_ON_BACK = 0.085  # and that of all the hair on the back
_TIPS, _FLICK = 0.09, 0.045  # their length, and how far they turn out
_WAVE, _LUMPS = 0.012, 0.009  # half the height of one, and of curls
_BEHIND_EYE = 0.06  # from its outer corner, where hair may begin
_FRINGE = 16  # the curvature of that edge over the brow
_ON_SHOULDER, _SAME_TONE = 0.13, 30  # for which hair goes on over cloth that is within these levels of 255 of it
_JAW, _BY_JAW = 0.16, (0.2, 0.12)  # the longest curl under it; and distances from the chin within which that lies
_RAGGED = (0.012, 0.032)  # the ends of straight hair, and of a wavy bob
_UNEVEN = 0.13  # by which one long lock may end above another
_TAPER = 0.15  # by which it ends sooner at its side
_RESTS = 0.25  # below the chin, where hair lies still on the body
_DOWN_THE_BACK = 0.45  # below the chin, for hair whose end the shoulders hide
_LONGEST = 1.2  # and for hair that flies in the wind


@dataclass(frozen=True)
class _Head:
    """In the plane in which the hair falls straight down."""

    upright: Upright
    points: Array  # [N, 3], without the ears
    crown: float
    brow: float
    chin: float
    middle: float
    centre: float  # in depth
    half_width: float

    @classmethod
    def of(cls, body: Mannequin) -> _Head:
        upright = Upright(unit(body.head_down + 2 * body.figure.down))
        points = upright.local(body.vertices[body.template.within(Part.HEAD) & (body.template.ears < 0.1)])
        (left, crown, near), (right, chin, far) = points.min(0), points.max(0)
        brow = crown + 0.4 * (chin - crown)
        return cls(upright, points, crown, brow, chin, (left + right) / 2, (near + far) / 2, (right - left) / 2)

    def dome(self, levels: Array, fullness: float) -> Array:
        """[R]: a width that grows from 0 at the first level to 1 at the brow. A circle has a `fullness` of 2."""
        return np.asarray(np.sqrt(1 - ((self.brow - levels).clip(0) / (self.brow - levels[0])) ** fullness))


def hair(body: Mannequin, flying: Array | None = None) -> Shell:
    """Over the skull, down the back, and over the chest where the photo shows it there.

    `flying` [H, W] is more of it, which the wind spreads behind the body.
    """
    garments, head = body.garments, _Head.of(body)
    shown = garments.long_hair | garments.thin_locks
    mass = _mass(body, shown)
    on_shoulders = mass & grow(np.isin(body.view[1], (Part.TRUNK, *ARMS)), 0.03 * TORSO)
    is_on_back = flying is not None or bool(on_shoulders.sum() > _SHOULDER_LOCKS * TORSO**2)
    locks = head.upright.pixels(shown)
    end = max(locks[:, 1].max(), head.chin + _DOWN_THE_BACK * TORSO if is_on_back else head.crown + 1)
    if flying is not None:
        end = max(end, min(np.median(head.upright.pixels(flying)[:, 1]), head.chin + _LONGEST * TORSO))
    back_end = end if is_on_back else max(head.upright.pixels(mass)[:, 1].max(initial=0), head.chin - _NAPE * TORSO)
    count = max(_RINGS, round((end - head.crown) / (_WIDEST_RING * TORSO)))
    levels = domed_levels(min(locks[:, 1].min(), head.crown) - 0.5, end + 2, head.half_width, count)

    rings = head.upright.in_figure(_rings(body, head, levels, *_outline(head, locks, levels, is_on_back)))
    over_body = between(blur(grow(grow(shown & (body.view[1] >= 0), -3), 8), 2), rings)
    rings = clear_of(rings, *body.depths(Part.TRUNK, Part.NECK, Part.HEAD, *ARMS), over_body)
    on_chest = between(blur(grow(shown & (body.view[1] == Part.TRUNK), -0.03 * TORSO), 0.04 * TORSO), rings)
    rings[..., 2] -= _LOCK * TORSO * on_chest * ramp(np.cos(ANGLES), 0, 0.3)
    rings[..., 2] = _on_the_back(body, head, rings, levels, end)
    lasting = _with_waves(head, _with_round_crown(head, head.upright.local(rings), levels), garments.waves)
    lasting = head.upright.in_figure(_with_curls(head, lasting, garments.curls))
    if not is_on_back:
        lasting = _flicked(_evened(body, head, lasting, levels), levels, back_end, garments.waves)
    lasting, at_ears = behind_bare_ears(body, lasting)

    at_nape = np.outer(ramp(levels, head.brow, head.chin - 0.1 * TORSO), ramp(np.cos(ANGLES), -0.1, -0.5))
    weights, tucked, hanging = ON_HEAD, _FACE_TUCK * ramp(np.cos(ANGLES), 0.2, 0.6) + _NAPE_TUCK * at_nape, None
    alpha = round_bare_ears(body, finely(lasting)[0], _alpha(body, head, rings, back_end, is_on_back))
    lasting = lasting.reshape(-1, 3)
    if hat := Brimmed.of(body):
        alpha = alpha * ramp(hat.below(finely(rings)[0]), -0.05 * TORSO, -0.03 * TORSO)
        rings, lasting = hat.pressed(rings), hat.pressed(lasting)
    if is_on_back:
        weights, hanging = _hanging(body, head, rings, levels)
        on_body = np.outer(ramp(levels, head.brow + 0.1 * TORSO, head.chin), ramp(abs(np.cos(ANGLES)), 0.2, 0.6))
        swept = _swept_back(body, ANGLES) * (np.cos(ANGLES) > 0) * ramp(on_chest.max(0), 0.3, 0.1)
        on_body *= 1 - swept
        behind_neck = np.outer(ramp(levels, head.chin - 0.1 * TORSO, head.chin), swept)
        tucked = lerp(np.minimum(tucked, _BODY_TUCK * on_body), _BEHIND_TUCK, behind_neck)
    if hat:
        tucked = tucked * ramp(hat.below(rings), 0, 0.1 * TORSO)
    shell = lofted("hair", Label.HAIR, rings, weights, alpha, garments.long_hair, tucked * (1 - at_ears))
    return replace(shell, lasting=lasting, hanging=hanging)


def _on_the_back(body: Mannequin, head: _Head, rings: Array, levels: Array, end: float) -> Array:
    """Depths [R, C]. Hair is thick down its middle and touches the back at its edges, or it would be a blade."""
    behind, back = -np.cos(ANGLES), at(body.depths(Part.TRUNK)[1], rings)
    edge = (_parting(head, levels) + _PARTED_AT)[:, None]
    fullness = np.sqrt(((behind - edge) / (1 - edge)).clip(0))
    lying = ramp(levels, head.chin, head.chin + _RESTS * TORSO)[:, None]
    thickness = _ON_BACK * TORSO * ramp(levels, end + _RESTS * TORSO / 2, end - 2 * _RESTS * TORSO)[:, None]
    gap = np.where(back > -FAR, rings[..., 2] - back - 0.01 * TORSO, 0).clip(0, 2 * _ON_BACK * TORSO)
    moves = lying * (thickness * fullness - gap * (1 - fullness) * ramp(behind, 0, 0.3))
    return np.asarray(rings[..., 2] + soft(moves, 1.5))


def _parting(head: _Head, heights: Array) -> Array:
    """Half the width of the gap over a shoulder, as a cosine round the rings."""
    return 0.62 * ramp(heights, head.chin + 0.2 * TORSO, head.chin + 0.5 * TORSO)


def _mass(body: Mannequin, shown: Array) -> Array:
    """[H, W]: without locks that hang beside the face, if the background shows between them and the neck."""
    figure = body.figure
    is_gap = between_ends(shown) & (figure.backdrop | ~figure.person) & grow(body.view[1] == Part.NECK, _LOCK * TORSO)
    if area_of(is_gap) < _GAP:
        return shown
    return np.asarray(shown & grow(grow(shown, -_LOCK * TORSO), 1.3 * _LOCK * TORSO))


def _outline(head: _Head, locks: Array, levels: Array, is_on_back: bool) -> list[Array]:
    """The left and the right edge [R]. It passes over the ears, and on the back it is as wide as the head."""
    curtain = head.half_width * is_on_back * ramp(levels, head.chin - 0.25 * TORSO, head.chin - 0.05 * TORSO)
    falling, edges = ramp(levels, head.chin - 0.2 * TORSO, head.chin), []
    for sign, edge in zip((-1, 1), domed_spans(np.vstack([locks, head.points]), levels), strict=True):
        reach = grey_closing(sign * (edge - head.middle), 11, mode="nearest")
        if is_on_back:  # it goes on behind a shoulder that hides it
            narrowing = _NARROWING * (levels - head.chin)
            hidden = np.maximum.accumulate(np.where(levels > head.chin - 0.1 * TORSO, reach + narrowing, 0)) - narrowing
            reach = np.where(levels > head.chin, np.maximum(reach, hidden.clip(None, _WIDEST * head.half_width)), reach)
        edges.append(head.middle + sign * lerp(reach, soft(np.maximum(reach, curtain)), falling))
    return edges


def _rings(body: Mannequin, head: _Head, levels: Array, left: Array, right: Array) -> Array:
    """[R, C, 3]: as thick behind the skull as the outline has it at the sides."""
    thickness = np.minimum(head.middle - left, right - head.middle) - head.half_width
    thickness = thickness.clip(*np.multiply(_THICKNESS, TORSO))
    thickness = np.minimum(thickness, np.interp(head.brow, levels, thickness))
    near, far = mesh_spans(head.points, np.maximum(levels, lerp(head.crown, head.brow, 0.8)), 2)
    beside_face = ramp(levels, head.brow - 0.04 * TORSO, head.brow + 0.1 * TORSO)
    near = lerp(near - 0.2 * thickness, head.centre - 0.3 * head.half_width, beside_face)
    far = np.maximum.accumulate(far + 0.8 * thickness) - 0.04 * TORSO * ramp(levels, head.brow, head.chin)
    near, far = (lerp(head.centre, soft(each, 1.5), head.dome(levels, 2.5)) for each in (near, far))
    # Below the shoulders it comes to lie on the back, which is what holds it off from there on.
    far = lerp(far, head.centre + 0.5 * head.half_width, ramp(levels, head.chin, head.chin + 2 * _RESTS * TORSO))
    rings = ellipses(levels, left, right, near, far)

    behind_neck = lerp(head.centre + 0.25 * head.half_width, far[:, None], ramp(np.cos(ANGLES), 1, -1))
    swept = _swept_back(body, ANGLES) * ramp(levels, head.brow, head.chin - 0.15 * TORSO)[:, None]
    rings[..., 2] = lerp(rings[..., 2], np.maximum(rings[..., 2], behind_neck), swept)
    # The outline's kinks belong to the sides. Behind, hair falls straight.
    straight = lerp(rings[..., 0], soft(rings[..., 0], 6), ramp(levels, head.crown, head.brow)[:, None])
    rings[..., 0] = lerp(rings[..., 0], straight, ramp(-np.cos(ANGLES), 0.1, 0.7))
    return rings


def _swept_back(body: Mannequin, angles: Array) -> Array:
    """For each angle: 1 behind a bare ear, where hair falls behind the neck."""
    left, right = body.garments.covered_ears
    return lerp(1 - right, 1 - left, ramp(np.sin(angles), -0.3, 0.3))


def _with_round_crown(head: _Head, rings: Array, levels: Array) -> Array:
    """From other sides, a parting's peak looks like a fault of the skull."""
    x = rings[..., 0]
    left, right = x.min(1), x.max(1)
    edges = []
    for reach in (left - head.middle, right - head.middle):
        domed = head.dome(levels, 2.3) * np.interp(head.brow, levels, reach)
        edges.append(head.middle + soft(lerp(reach, domed, 0.75 * (levels < head.brow)))[:, None])
    across = (x - left[:, None]) / (right - left + 1e-6)[:, None]
    return np.dstack([lerp(edges[0], edges[1], across), rings[..., 1:]])


def _evened(body: Mannequin, head: _Head, rings: Array, levels: Array) -> Array:
    """A bob is alike on both sides. On a turned head, one side's outline is that of its front or its back."""
    rotation = body.fit.posture.rotations[bones.HEAD]
    axis = head.upright.in_figure(np.column_stack(np.broadcast_arrays(head.middle, levels, head.centre)))[:, None]
    offsets = (rings - axis) @ rotation
    radii = symmetric_radii(offsets)
    radii = lerp(radii, np.maximum.accumulate(radii), _BLUNT)  # its outline narrows towards its tips, but it does not
    growth = gaussian_filter1d(radii / (length(offsets[..., ::2]) + 1e-6) - 1, 2, 1, mode="wrap")
    below_crown = ramp(levels, head.crown, head.brow)[:, None]
    return np.asarray(rings + ((_EVENING * below_crown * growth)[..., None] * offsets * (1, 0, 1)) @ rotation.T)


def _flicked(rings: Array, levels: Array, end: float, waves: float) -> Array:
    """The tips of a wavy bob turn out, each lock by its own amount."""
    locks = 1 + 0.5 * np.sin(wave_phases(ANGLES) + 9 * ANGLES)
    flicks = np.outer(
        ramp(levels, end - 2 * _TIPS * TORSO, end + _TIPS * TORSO / 2), locks * ramp(np.cos(ANGLES), 0.7, 0.3)
    )
    return np.asarray(rings + (_FLICK * TORSO * waves * flicks)[..., None] * unit(rings - rings.mean(1, keepdims=True)))


def _with_waves(head: _Head, rings: Array, waves: float) -> Array:
    """Beside and behind the head, where the photo has no outline of them."""
    heights = rings[..., 1]
    swell = np.cos(2 * np.pi * (heights - head.crown) / (WAVELENGTH * TORSO) + wave_phases(ANGLES + np.pi)) + 0.6
    swell *= ramp(heights, head.brow - 0.05 * TORSO, head.brow + 0.15 * TORSO) * ramp(np.cos(ANGLES), 0.5, 0)
    return np.asarray(rings + (_WAVE * TORSO * waves * swell)[..., None] * unit(rings - rings.mean(1, keepdims=True)))


def _with_curls(head: _Head, rings: Array, curls: float) -> Array:
    """Curly hair has a lumpy outline from every side."""
    swell = (noise(rings.shape[:2], 0.6, 0.6) + 1) * ramp(np.arange(len(rings)), 0, 4)[:, None]
    outward = unit(rings - (head.middle, head.brow, head.centre))
    return np.asarray(rings + (_LUMPS * TORSO * curls * swell)[..., None] * outward)


def _hanging(body: Mannequin, head: _Head, rings: Array, levels: Array) -> tuple[Array, Hanging]:
    """Skin weights [R, C, B]. Hair leaves the head at the cheeks in front, and at the skull's widest behind."""
    leaves_at = lerp(head.chin - 0.13 * TORSO, head.brow + 0.04 * TORSO, ramp(np.cos(ANGLES), 0.4, -0.7))
    root_rows = np.searchsorted(levels, leaves_at).clip(0, len(levels) - 1)
    hangs, roots = np.arange(len(levels))[:, None] > root_rows, rings[root_rows, np.arange(len(ANGLES))]
    fallen = (levels[:, None] - levels[root_rows]) / (head.chin + _RESTS * TORSO - levels[root_rows])
    shares = hangs * (1 - fallen).clip(0)
    chest = np.eye(bones.COUNT)[bones.CHEST]
    on_trunk = lerp(
        chest, body.weights_near(rings, Part.TRUNK), np.maximum(0.5 * (1 - shares), ramp(fallen, 1, 2))[..., None]
    )
    hanging = Hanging(hangs.ravel(), np.tile(roots, (len(levels), 1)), shares.ravel())
    return np.where(hangs[..., None], on_trunk, ON_HEAD), hanging


def _front_alpha(body: Mannequin, places: Array, taper: Array) -> Array:
    """[h, w]: where the photo has hair. Locks end sooner by `taper` [h, w], or they would be blunt from the side."""
    garments, down = body.garments, np.append(body.figure.down, 0)
    is_hair = lb.select(garments.labels, (Label.HAIR, Label.HAT)) & grow(garments.long_hair, 0.04 * TORSO)
    # Locks through which the clothes show fall unbroken.
    fallen = grey_closing(is_hair | garments.thin_locks, (round(0.4 * TORSO), 5), mode="constant")
    is_hair |= (
        (blur(fallen, 0.02 * TORSO) > 0.55) & grow(garments.thin_locks, 0.1 * TORSO) & ~body.figure.showing(*lb.SKIN)
    )
    is_hair |= _lost_on_cloth(body)
    hair = ramp(blur(is_hair & grow(body.figure.person, 4) & ~body.face_below_brows, 1.5), 0.45, 0.9)
    return np.minimum(between(hair, places), between(hair, places + taper[..., None] * down))


def _past_the_jaw(head: _Head, alpha: Array, heights: Array, forward: Array) -> Array:
    """Hair falls straight. Where the photo's follows the jaw, it would bite into a cheek that has moved."""
    rows = _JAW * TORSO / np.median(np.diff(heights[len(heights) // 2 :, 0]))
    straight = wrapped_blur(grey_opening(alpha, (round(rows), 1), mode="nearest"), 0.7, rows / 6)
    return lerp(
        alpha, ramp(straight, 0.2, 0.8), ramp(abs(heights - head.chin) / TORSO, *_BY_JAW) * ramp(forward, 0.45, 0.65)
    )


def _lost_on_cloth(body: Mannequin) -> Array:
    """[H, W] bool: under hair that ends on cloth of its own colour, where no parser can follow it."""
    figure, hair, reach = body.figure, body.garments.long_hair, round(_ON_SHOULDER * TORSO)
    under = maximum_filter1d(hair, reach, 0, origin=(reach - 1) // 2) & figure.showing(*TOPS)
    return np.asarray(under & (under.any() and colour_step(figure, hair, under) < _SAME_TONE))


def _alpha(body: Mannequin, head: _Head, rings: Array, end: float, is_on_back: bool) -> Array:
    """In front it is where the photo has hair; behind, it ends in a rounded edge of wisps."""
    (places, angles), person = finely(rings), body.figure.person
    heights, forward = head.upright.local(places)[..., 1], np.cos(angles)
    lengths = np.random.default_rng(0).normal(size=len(angles))
    wisps = 1.5 * gaussian_filter1d(lengths, 1.2, mode="wrap") + 3 * gaussian_filter1d(lengths, 7, mode="wrap")
    taper = (0.025 * abs(wisps) + _TAPER * ramp(forward, 0.8, 0.2)) * ramp(heights, head.chin, head.chin + 0.4 * TORSO)
    front = _past_the_jaw(head, _front_alpha(body, places, taper * TORSO), heights, forward)
    ragged = lerp(*_RAGGED, body.garments.waves * (not is_on_back))
    tips = end - (0.3 * max(end - head.chin, 0) + 0.03 * TORSO) * np.sin(angles) ** 2 + ragged * TORSO * (wisps - 0.5)
    back = ramp(heights, tips, tips - 0.025 * TORSO) * between(blur(binary_fill_holes(grow(person, 5)), 1.5), places)
    back *= ramp(forward, -0.5, -0.3) if body.figure.faces_away else 1  # the face is on that side
    # Before a shoulder, it would be a sheet that is seen edge on, as a scratch.
    back *= 1 - is_on_back * ramp(heights - head.chin, 0.08 * TORSO, 0.16 * TORSO) * (forward > -_PARTED_AT)
    # Hair that is swept back ends as the back's does, unless the photo has it on the chest.
    swept = 0.55 * _swept_back(body, angles) * ramp(heights, head.chin - 0.15 * TORSO, head.chin - 0.05 * TORSO)
    alpha = lerp(np.maximum(back, front * (forward > -0.75)), front, ramp(forward + 0.03 * wisps - swept, 0.02, 0.08))
    # A notch in the outline would be a hole from the side.
    closed = grey_closing(alpha, (3 * FINE + 1, 1), mode="constant")
    alpha = np.maximum(alpha, closed * ramp(forward, 0.55, 0.4))
    crown = lerp(heights.min(), max(heights.min(), head.crown) + 0.04 * TORSO, ramp(forward, 0.9, 0.6))
    alpha = np.maximum(alpha, heights < crown + 0.04 * TORSO)  # the crown has no gap

    # It parts over each shoulder, so that no arm passes through it.
    parted = _parting(head, heights) + 0.012 * wisps
    alpha = alpha * np.where(parted > 0.05, ramp(abs(forward + _PARTED_AT) - parted, -0.04, 0.04), 1)
    if is_on_back:  # its longest locks would all end at the shell's last ring
        last = heights.max() - _UNEVEN * TORSO * ramp(wisps, -0.7, 0.9)
        alpha = alpha * ramp(heights, last, last - 0.04 * TORSO)
    else:  # under a bob, a thinner lock would dangle as a loose piece
        alpha = grey_opening(alpha, (1, _THINNEST_LOCK), mode="wrap")
    if body.garments.corded:
        alpha = alpha * cord_alpha(body.garments.corded * _thinness(body, head, places, heights))
    if body.figure.ink:  # its line would go round every wisp
        alpha = ramp(wrapped_blur(alpha, *_FRAYING), 0.45, 0.55)
    else:  # a hairline has no tips
        alpha = lerp(alpha, _frayed(alpha), ramp(heights, head.brow, head.brow + 0.12 * TORSO))
    return np.asarray(alpha * (1 - _before_the_face(body, places)))


def _thinness(body: Mannequin, head: _Head, places: Array, heights: Array) -> Array:
    """[h, w]: 1 where the photo's hair is seen through, and at the tips all round."""
    seen_through = between(blur(grow(body.garments.thin_locks, _LOCK * TORSO), _LOCK * TORSO), places)
    in_front = ramp(np.cos(ring_angles(heights.shape[1])), -0.4, 0.2)
    at_tips = ramp(heights, head.chin + _RESTS * TORSO, heights.max()) ** 2
    return np.asarray(np.maximum(seen_through * in_front, _TIPS_THIN * at_tips))


def _before_the_face(body: Mannequin, places: Array) -> Array:
    """[h, w] in 0–1. Hair that is just beside a turned face in the photo would hide an eye from elsewhere."""
    fit = body.fit
    offsets = (places - fit.posture.joints[bones.HEAD]) @ fit.posture.rotations[bones.HEAD] / fit.posture.scale
    eye, chin = fit.landmarks[[face.LEFT_EYE[0], face.CHIN]] - fit.joints[bones.HEAD]
    _, y, z = np.moveaxis(offsets - eye, -1, 0)
    edge = _BEHIND_EYE - _FRINGE * np.minimum(y - 0.02, 0) ** 2
    return np.asarray(ramp(z - edge, 0.015, -0.015) * ramp(y, chin[1] - eye[1], 0.04))


def _frayed(alpha: Array) -> Array:
    """Hair thins out into strands at its edges. A clean edge looks like a helmet's."""
    broad = wrapped_blur(alpha.astype(np.float32), *_FRAYING)
    strands = noise(alpha.shape, 0.7, 25, 1) * ramp(np.gradient(broad, axis=0), _UPPER_EDGE, 0)  # no tip points up
    return ramp(broad + 0.8 * broad * (1 - broad) * strands, 0.15, 0.8)
