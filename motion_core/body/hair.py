"""The shell of long hair."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import gaussian_filter1d, grey_closing

from ..common.arrays import Array, length, lerp, ramp, unit
from ..common.imaging import at, between, between_ends, blur, grow, noise
from ..parsing.labels import Label
from ..rendering.raster import FAR
from . import bones
from .bare_ears import behind_bare_ears, round_bare_ears
from .bones import ARMS, Part
from .brims import Brimmed
from .figure import TORSO, area_of
from .hair_edges import hair_alpha
from .hair_fall import LOCK, PARTED_AT, RESTS, Head, parting, swept_back
from .headwear import ON_HEAD, domed_levels, domed_spans
from .lofting import (
    ANGLES,
    clear_of,
    ellipses,
    finely,
    lofted,
    mesh_spans,
    soft,
    symmetric_radii,
)
from .mannequin import Mannequin
from .surface import Hanging, Shell
from .tresses import WAVELENGTH, wave_phases

_RINGS = 48
_BODY_TUCK, _NAPE_TUCK, _FACE_TUCK = -0.28, -0.2, -0.07  # as `Shell.tucked`: how far hair wins against those
_BEHIND_TUCK = 0.15  # and how far it loses against a collar that it falls behind
_NARROWING = 0.35  # the slope at which hair narrows down the back
_WIDEST = 1.4  # of the head's width, to which it goes on there
_EVENING = 0.8  # the share of the way to symmetry
_BLUNT = 0.5  # the share of its narrowing that a bob does without
# In torso lengths.
_WIDEST_RING = 0.024
_THICKNESS = (0.012, 0.13)  # of hair behind the skull
_SHOULDER_LOCKS = 0.004  # the area of hair at the shoulders, from which it lies on the back
_GAP = 0.001  # squared
_NAPE = 0.08  # above the chin
_ON_BACK = 0.085  # the thickness of all the hair there
_TIPS, _FLICK = 0.09, 0.045  # their length, and how far they turn out
_WAVE, _LUMPS = 0.012, 0.009  # half the height of a wave, and of curls
_DOWN_THE_BACK = 0.45  # below the chin, for hair whose end the shoulders hide
_LONGEST = 1.2  # and for hair that flies in the wind


def hair(body: Mannequin, flying: Array | None = None) -> Shell:
    """Over the skull, down the back, and over the chest where the photo shows it there.

    `flying` [H, W] is more of it, which the wind spreads behind the body.
    """
    garments, head = body.garments, Head.of(body)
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
    rings[..., 2] -= LOCK * TORSO * on_chest * ramp(np.cos(ANGLES), 0, 0.3)
    rings[..., 2] = _on_the_back(body, head, rings, levels, end)
    lasting = _with_waves(head, _with_round_crown(head, head.upright.local(rings), levels), garments.waves)
    lasting = head.upright.in_figure(_with_curls(head, lasting, garments.curls))
    if not is_on_back:
        lasting = _flicked(_evened(body, head, lasting, levels), levels, back_end, garments.waves)
    lasting, at_ears = behind_bare_ears(body, lasting)

    at_nape = np.outer(ramp(levels, head.brow, head.chin - 0.1 * TORSO), ramp(np.cos(ANGLES), -0.1, -0.5))
    weights, tucked, hanging = ON_HEAD, _FACE_TUCK * ramp(np.cos(ANGLES), 0.2, 0.6) + _NAPE_TUCK * at_nape, None
    alpha = round_bare_ears(body, finely(lasting)[0], hair_alpha(body, head, rings, back_end, is_on_back))
    lasting = lasting.reshape(-1, 3)
    if hat := Brimmed.of(body):
        alpha = alpha * ramp(hat.below(finely(rings)[0]), -0.05 * TORSO, -0.03 * TORSO)
        rings, lasting = hat.pressed(rings), hat.pressed(lasting)
    if is_on_back:
        weights, hanging = _hanging(body, head, rings, levels)
        on_body = np.outer(ramp(levels, head.brow + 0.1 * TORSO, head.chin), ramp(abs(np.cos(ANGLES)), 0.2, 0.6))
        swept = swept_back(body, ANGLES) * (np.cos(ANGLES) > 0) * ramp(on_chest.max(0), 0.3, 0.1)
        on_body *= 1 - swept
        behind_neck = np.outer(ramp(levels, head.chin - 0.1 * TORSO, head.chin), swept)
        tucked = lerp(np.minimum(tucked, _BODY_TUCK * on_body), _BEHIND_TUCK, behind_neck)
    if hat:
        tucked = tucked * ramp(hat.below(rings), 0, 0.1 * TORSO)
    shell = lofted("hair", Label.HAIR, rings, weights, alpha, garments.long_hair, tucked * (1 - at_ears))
    return replace(shell, lasting=lasting, hanging=hanging)


def _on_the_back(body: Mannequin, head: Head, rings: Array, levels: Array, end: float) -> Array:
    """Depths [R, C]. Hair is thick down its middle and touches the back at its edges, or it would be a blade."""
    behind, back = -np.cos(ANGLES), at(body.depths(Part.TRUNK)[1], rings)
    edge = (parting(head, levels) + PARTED_AT)[:, None]
    fullness = np.sqrt(((behind - edge) / (1 - edge)).clip(0))
    lying = ramp(levels, head.chin, head.chin + RESTS * TORSO)[:, None]
    thickness = _ON_BACK * TORSO * ramp(levels, end + RESTS * TORSO / 2, end - 2 * RESTS * TORSO)[:, None]
    gap = np.where(back > -FAR, rings[..., 2] - back - 0.01 * TORSO, 0).clip(0, 2 * _ON_BACK * TORSO)
    moves = lying * (thickness * fullness - gap * (1 - fullness) * ramp(behind, 0, 0.3))
    return np.asarray(rings[..., 2] + soft(moves, 1.5))


def _mass(body: Mannequin, shown: Array) -> Array:
    """[H, W]: without locks that hang beside the face, if the background shows between them and the neck."""
    figure = body.figure
    is_gap = between_ends(shown) & (figure.backdrop | ~figure.person) & grow(body.view[1] == Part.NECK, LOCK * TORSO)
    if area_of(is_gap) < _GAP:
        return shown
    return np.asarray(shown & grow(grow(shown, -LOCK * TORSO), 1.3 * LOCK * TORSO))


def _outline(head: Head, locks: Array, levels: Array, is_on_back: bool) -> list[Array]:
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


def _rings(body: Mannequin, head: Head, levels: Array, left: Array, right: Array) -> Array:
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
    far = lerp(far, head.centre + 0.5 * head.half_width, ramp(levels, head.chin, head.chin + 2 * RESTS * TORSO))
    rings = ellipses(levels, left, right, near, far)

    behind_neck = lerp(head.centre + 0.25 * head.half_width, far[:, None], ramp(np.cos(ANGLES), 1, -1))
    swept = swept_back(body, ANGLES) * ramp(levels, head.brow, head.chin - 0.15 * TORSO)[:, None]
    rings[..., 2] = lerp(rings[..., 2], np.maximum(rings[..., 2], behind_neck), swept)
    # The outline's kinks belong to the sides. Behind, hair falls straight.
    straight = lerp(rings[..., 0], soft(rings[..., 0], 6), ramp(levels, head.crown, head.brow)[:, None])
    rings[..., 0] = lerp(rings[..., 0], straight, ramp(-np.cos(ANGLES), 0.1, 0.7))
    return rings


def _with_round_crown(head: Head, rings: Array, levels: Array) -> Array:
    """From other sides, a parting's peak looks like a fault of the skull."""
    x = rings[..., 0]
    left, right = x.min(1), x.max(1)
    edges = []
    for reach in (left - head.middle, right - head.middle):
        domed = head.dome(levels, 2.3) * np.interp(head.brow, levels, reach)
        edges.append(head.middle + soft(lerp(reach, domed, 0.75 * (levels < head.brow)))[:, None])
    across = (x - left[:, None]) / (right - left + 1e-6)[:, None]
    return np.dstack([lerp(edges[0], edges[1], across), rings[..., 1:]])


def _evened(body: Mannequin, head: Head, rings: Array, levels: Array) -> Array:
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


def _with_waves(head: Head, rings: Array, waves: float) -> Array:
    """Beside and behind the head, where the photo has no outline of them."""
    heights = rings[..., 1]
    swell = np.cos(2 * np.pi * (heights - head.crown) / (WAVELENGTH * TORSO) + wave_phases(ANGLES + np.pi)) + 0.6
    swell *= ramp(heights, head.brow - 0.05 * TORSO, head.brow + 0.15 * TORSO) * ramp(np.cos(ANGLES), 0.5, 0)
    return np.asarray(rings + (_WAVE * TORSO * waves * swell)[..., None] * unit(rings - rings.mean(1, keepdims=True)))


def _with_curls(head: Head, rings: Array, curls: float) -> Array:
    """Curly hair has a lumpy outline from every side."""
    swell = (noise(rings.shape[:2], 0.6, 0.6) + 1) * ramp(np.arange(len(rings)), 0, 4)[:, None]
    outward = unit(rings - (head.middle, head.brow, head.centre))
    return np.asarray(rings + (_LUMPS * TORSO * curls * swell)[..., None] * outward)


def _hanging(body: Mannequin, head: Head, rings: Array, levels: Array) -> tuple[Array, Hanging]:
    """Skin weights [R, C, B]. Hair leaves the head at the cheeks in front, and at the skull's widest behind."""
    leaves_at = lerp(head.chin - 0.13 * TORSO, head.brow + 0.04 * TORSO, ramp(np.cos(ANGLES), 0.4, -0.7))
    root_rows = np.searchsorted(levels, leaves_at).clip(0, len(levels) - 1)
    hangs, roots = np.arange(len(levels))[:, None] > root_rows, rings[root_rows, np.arange(len(ANGLES))]
    fallen = (levels[:, None] - levels[root_rows]) / (head.chin + RESTS * TORSO - levels[root_rows])
    shares = hangs * (1 - fallen).clip(0)
    chest = np.eye(bones.COUNT)[bones.CHEST]
    on_trunk = lerp(
        chest, body.weights_near(rings, Part.TRUNK), np.maximum(0.5 * (1 - shares), ramp(fallen, 1, 2))[..., None]
    )
    hanging = Hanging(hangs.ravel(), np.tile(roots, (len(levels), 1)), shares.ravel())
    return np.where(hangs[..., None], on_trunk, ON_HEAD), hanging
