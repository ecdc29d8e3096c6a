"""Where the shell of long hair is cut: its hairline, its locks and its tips."""

import numpy as np
from scipy.ndimage import binary_fill_holes, gaussian_filter1d, grey_closing, grey_opening, maximum_filter1d

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import between, blur, grow, noise, wrapped_blur
from ..parsing import labels as lb
from ..parsing.labels import Label
from ..pose.estimators import face
from . import bones
from .cords import cord_alpha
from .figure import TORSO
from .hair_fall import LOCK, PARTED_AT, RESTS, Head, parting, swept_back
from .lofting import (
    FINE,
    finely,
    ring_angles,
)
from .mannequin import Mannequin
from .relabelling import colour_step
from .swatch import TOPS

_THINNEST_LOCK = 5 * FINE + 1  # texels of alpha
_TIPS_THIN = 1.5  # as `cord_alpha` takes it
_UPPER_EDGE = 0.012  # alpha that is gained a texel further down
_FRAYING = (3.0, 5.0)  # texels of alpha, across and along
# In torso lengths.
_BEHIND_EYE = 0.06  # from its outer corner, where hair may begin
_FRINGE = 16  # the curvature of that edge over the brow
_ON_SHOULDER, _SAME_TONE = 0.13, 30  # for which hair goes on over cloth that is within these levels of 255 of it
_JAW, _BY_JAW = 0.16, (0.2, 0.12)  # the longest curl under it; and distances from the chin within which that lies
_RAGGED = (0.012, 0.032)  # the ends of straight hair, and of a wavy bob
_UNEVEN = 0.13  # by which one long lock may end above another
_TAPER = 0.15  # by which it ends sooner at its side


def hair_alpha(body: Mannequin, head: Head, rings: Array, end: float, is_on_back: bool) -> Array:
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
    back *= 1 - is_on_back * ramp(heights - head.chin, 0.08 * TORSO, 0.16 * TORSO) * (forward > -PARTED_AT)
    # Hair that is swept back ends as the back's does, unless the photo has it on the chest.
    swept = 0.55 * swept_back(body, angles) * ramp(heights, head.chin - 0.15 * TORSO, head.chin - 0.05 * TORSO)
    alpha = lerp(np.maximum(back, front * (forward > -0.75)), front, ramp(forward + 0.03 * wisps - swept, 0.02, 0.08))
    # A notch in the outline would be a hole from the side.
    closed = grey_closing(alpha, (3 * FINE + 1, 1), mode="constant")
    alpha = np.maximum(alpha, closed * ramp(forward, 0.55, 0.4))
    crown = lerp(heights.min(), max(heights.min(), head.crown) + 0.04 * TORSO, ramp(forward, 0.9, 0.6))
    alpha = np.maximum(alpha, heights < crown + 0.04 * TORSO)  # the crown has no gap

    # It parts over each shoulder, so that no arm passes through it.
    parted = parting(head, heights) + 0.012 * wisps
    alpha = alpha * np.where(parted > 0.05, ramp(abs(forward + PARTED_AT) - parted, -0.04, 0.04), 1)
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


def _past_the_jaw(head: Head, alpha: Array, heights: Array, forward: Array) -> Array:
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


def _thinness(body: Mannequin, head: Head, places: Array, heights: Array) -> Array:
    """[h, w]: 1 where the photo's hair is seen through, and at the tips all round."""
    seen_through = between(blur(grow(body.garments.thin_locks, LOCK * TORSO), LOCK * TORSO), places)
    in_front = ramp(np.cos(ring_angles(heights.shape[1])), -0.4, 0.2)
    at_tips = ramp(heights, head.chin + RESTS * TORSO, heights.max()) ** 2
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
