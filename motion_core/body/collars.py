"""The shell of a collar, which stands round the neck."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import at, between, blur, distance_to, from_nearest, grow, wrapped_blur
from ..common.meshes import smoothed
from ..common.rotations import dot
from ..parsing import labels as lb
from ..parsing.labels import Label
from . import bones
from .bones import Part
from .figure import TORSO
from .lofting import ANGLES, FINE, finely, lofted
from .mannequin import Mannequin
from .neckline import on_body, round_the_neck
from .surface import Shell
from .swatch import TOPS, Swatch
from .tones import BLACK
from .typicality import keeps_hue

_RINGS = 10
_GLARE, _SIDES = (0.08, 0.2), (0.92, 0.78)  # log colour over its usual one; and how squarely it faces the camera
_MOST_STEP, _TONE_REACH = 0.4, 0.06  # in log colour, and in torso lengths
_IN_STAND = 1.35  # makes up for some of the shade on it, which would look like a hole
_CLOSED = 0.35  # of the throat, that a roll-neck is seen to cover
_EDGING = [0, 0.06, 0.5, 0.74, 0.78, 0.82, 0.87, 0.92, 1], [-0.1, 0.05, 0.02, 0.01, -0.07, 0.02, 0, -0.28, -0.14]
_ROLLED_OVER = (0.8, 0.95)  # and that a roll-neck covers of the neck up to its top
_TURNED_AWAY = 0.5  # by which one side faces the camera less than the other
_AT_NAPE = -0.75  # a cosine from the throat
_UNSEEN = (0.12, 0.2)  # turns from the throat
# Cosines from the throat, and the share of its width that a stand gains at its foot there.
_FLARE = (-0.95, -0.6, 0.4, 0.8), (-0.1, 0.1, 0.1, -0.35)
# In the template's units.
_HEIGHTS = (0.012, 0.13)  # above the neckline: the least and the most
_NAPE = 0.058  # the most behind, where a jacket's collar does not rise as a cravat in it does
_ROLLED = 0.1  # and that of a roll-neck
_UNDER_HAIR = -0.03  # and that of an open one, which long hair presses flat
_RIB = 0.042  # a lower one lies flat, and is part of the top
_STAND = 0.15  # the height of a stand
_FALL, _POINTS = 0.05, 0.05  # below the neckline, and further in front
_GAP, _THICKNESS = 0.017, 0.016  # from the neck at its top, and from the back at its lower edge
_MOST_SLIMMING, _INSIDE_SKIN = 0.04, 0.012 * TORSO
_TUCK = -0.11  # as `Shell.tucked`
_V_DEPTHS, _V_WIDTHS = (-0.12, -0.2), (0.42, 0.2)  # heights, and the most of the front that is bare there
_V_TIP = 0.4  # radians from the throat, within which most is bare at the first
# Angles from the throat, and the heights of its top and its bottom there.
_OPEN_COLLAR = (0.85, 1.25, 1.7, np.pi), (-0.13, -0.06, -0.005, 0.04), (-0.2, -0.19, -0.17, -0.1)
_BEHIND = ramp(np.cos(ANGLES), 0.6, -0.3)


class _Band(NamedTuple):
    top: Array  # [C] above the neckline
    bottom: Array  # [C]
    front_end: float  # radians from the throat, before which the collar is the trunk's paint


def collar(body: Mannequin) -> list[Shell]:
    """Its fall, which ends in front where the photo's does, and the stand inside that."""
    figure, garments = body.figure, body.garments
    pixels = lb.select(garments.labels, TOPS) & figure.person & (body.view[1] != Part.HEAD)
    known = figure.person & ~lb.select(garments.labels, (Label.HAIR, Label.HAT)) & (body.view[1] != Part.HEAD)
    is_cloth = from_nearest(pixels, known)
    if garments.creature_head.any() or not pixels.any():
        return []
    if not (band := _standing(body, is_cloth) or _lying_open(body)):
        return []
    top, bottom, front_end = band
    shares = np.linspace(0, 1, _RINGS)[:, None]
    surface, normals, weights = on_body(body, lerp(top, bottom, shares))
    thickness = _THICKNESS * lerp(0.5, 1, ramp(top, 0.03, 0.07))
    # It runs straight from the neck to the shoulder, across the hollow between them.
    hollow = dot(lerp(surface[0], surface[-1], shares[..., None]) - surface, normals).clip(0)
    lift = hollow * lerp(0.4, 1, _BEHIND) + TORSO * lerp(_GAP, lerp(0.003, thickness, _BEHIND), shares)
    if front_end:  # it sinks into the collar that is painted there
        lift = np.maximum(lift, _THICKNESS * TORSO) * ramp(abs(ANGLES), front_end, 1.5 * front_end)
    rings = gaussian_filter1d(surface + lift[..., None] * normals, 0.8, axis=1, mode="wrap")
    # It slopes back to the body, since a sliver of underside would show as a dotted line.
    below = on_body(body, (bottom - _THICKNESS)[None])
    rings, weights = np.concatenate([rings, below[0] - below[1]]), np.concatenate([weights, weights[-1:]])

    label = lb.commonest(garments.labels[pixels & (figure.below_hips < -0.5)])
    tucked = _TUCK * (1 - 0.6 * np.append(shares, 1)[:, None])
    tucked = tucked * (1 - garments.long_hair.any() * ramp(np.cos(ANGLES), 0.4, 0))  # or it would come through that
    alpha = _alpha(body, rings, is_cloth) * (abs(finely(rings)[1]) >= front_end)
    fall = lofted("collar", label, rings, weights, alpha, pixels, tucked)
    return [fall, _stand(body, fall, top)]


def _stand(body: Mannequin, fall: Shell, top: Array) -> Shell:
    """From the fold down into the shoulders. Without it, the background would show under the fall."""
    fold, weights = np.s_[: len(ANGLES)], on_body(body, top[None] - _FALL)[2][0]
    foot = lerp(fall.vertices[fold], fall.vertices[fold].mean(0), -np.interp(np.cos(ANGLES), *_FLARE)[:, None])
    foot += _STAND * TORSO * body.fit.posture.rotations[bones.CHEST, :, 1]
    rings = np.stack([foot, fall.vertices[fold]])  # upward, so that it faces in
    alpha = np.tile(fall.alpha[FINE], (2, 1))
    stand = lofted(
        "stand", fall.label, rings, np.stack([weights, fall.weights[fold]]), alpha, np.zeros_like(fall.pixels)
    )
    return replace(stand, colour=np.minimum(_IN_STAND * np.median(body.figure.colours[fall.pixels], 0), 255))


def _standing(body: Mannequin, is_cloth: Array) -> _Band | None:
    """As high as cloth is seen on the neck."""
    template = body.template
    angles, heights = round_the_neck(template.vertices[0])
    clothed = template.within(Part.NECK) & (body.normals[:, 2] < 0.25)
    clothed &= at(is_cloth & body.figure.person, body.vertices)
    if clothed.sum() < 3 or heights[clothed].max() < 0:
        return None
    # A neck that is fitted a little to one side has the cloth too high on that side, and too low on the other.
    sides = [heights[each] for each in (clothed & (angles > 0), clothed & (angles < 0)) if each.any()]
    if np.mean([np.quantile(each, 0.93) for each in sides]) + _HEIGHTS[0] < _RIB:
        return None
    top = np.clip(np.quantile(heights[clothed], 0.93) + _HEIGHTS[0], *_HEIGHTS)
    is_rolled = clothed[template.within(Part.NECK) & (abs(angles) < 0.5) & (heights < top + _HEIGHTS[0])].mean()
    top = lerp(top, min(top, float(lerp(_NAPE, _ROLLED, ramp(is_rolled, *_ROLLED_OVER)))), _BEHIND)
    return _Band(top, -_FALL - (0.25 * top + _POINTS) * (1 - _BEHIND), 0)


def _lying_open(body: Mannequin) -> _Band | None:
    """A top that is open in a narrow V is a shirt, whose collar lies flat."""
    if body.figure.faces_away or body.figure.ink:
        return None
    places = on_body(body, np.outer(_V_DEPTHS, np.ones_like(ANGLES)))[0]
    is_skin = at(lb.select(body.garments.labels, lb.SKIN), places)
    is_open, widths = is_skin[0, abs(ANGLES) < _V_TIP].mean() > 0.5, is_skin[:, np.cos(ANGLES) > 0].mean(1)
    if not is_open or (widths > _V_WIDTHS).any():
        return None
    angles, top, bottom = _OPEN_COLLAR
    tops = np.minimum(top, _UNDER_HAIR if body.garments.long_hair.any() else np.inf)
    return _Band(np.interp(abs(ANGLES), angles, tops), np.interp(abs(ANGLES), angles, bottom), angles[0])


def slim_in_collar(body: Mannequin) -> Mannequin:
    """A neck that is as wide as its collar has made-up skin beside the photo's."""
    template, skin = body.template, lb.select(body.garments.labels, lb.SKIN) & body.figure.person
    if not skin.any():
        return body
    is_side = template.within(Part.NECK) * ramp(round_the_neck(template.vertices[0])[1], 0, 0.04)
    outside = (
        at(distance_to(grow(skin, -_INSIDE_SKIN)), body.vertices) * is_side * ramp(abs(body.normals[:, 0]), 0.4, 0.8)
    )
    steps = -np.minimum(outside, _MOST_SLIMMING * TORSO) * np.sign(body.normals[:, 0])
    steps = smoothed(template.edges, steps[:, None], 0.5 * template.within(Part.NECK), 2) * (1, 0, 0)
    return replace(body, vertices=body.vertices + steps, lasting=body.lasting + steps)


def _alpha(body: Mannequin, rings: Array, is_cloth: Array) -> Array:
    """Whole behind. In front it is where the figure `is_cloth` [H, W]."""
    places, angles = finely(rings)
    front = ramp(between(blur(is_cloth, 2), places), 0.4, 0.6)
    upper = front[len(front) // 2 :: -1]
    upper[:] = np.minimum.accumulate(upper, 0)  # no scrap floats over an opening
    # A side that is turned away is cut as the other is.
    outward = np.column_stack([np.sin(angles), 0 * angles, -np.cos(angles)])
    facing = -outward @ body.fit.posture.rotations[bones.CHEST, 2]
    front = np.where(facing[::-1] - facing > _TURNED_AWAY, front[:, ::-1], front)
    alpha = np.maximum(front, 1 if body.figure.faces_away else ramp(np.cos(angles), 0.55, 0.4))
    alpha[-FINE // 4 :] *= np.cos(angles) > _AT_NAPE  # or it would meet the back in a dotted line
    return np.asarray(alpha)


def without_glare(swatch: Swatch) -> None:
    """A collar's sides catch the sky. From the side, that would be a pale patch."""
    if (seen := swatch.trust > 0.3).any():
        pallor = np.log(swatch.colours.min(2).clip(0) + BLACK)
        is_glare = wrapped_blur(ramp(pallor - np.median(pallor[seen]), *_GLARE) * swatch.owned, 2, 2)
        swatch.keep(1 - ramp(is_glare, 0.1, 0.5) * ramp(swatch.facing, *_SIDES))


def edging(swatch: Swatch) -> Array:
    """[h, w, 1] in log colour: a collar's fold catches the light, and its stitched edge shades what is under it."""
    down, around = (np.linspace(0, 1, count) for count in swatch.trust.shape)
    unseen = ramp(abs(around - 0.5), *_UNSEEN)  # in front, its points are the photo's
    return np.outer(np.interp(down, *_EDGING), unseen)[..., None].astype(np.float32)


def like_its_points(swatch: Swatch, steps: Array, torso: float) -> Array:
    """[h, w, 3] to add to made-up log colours, from which the photo's differ by `steps`. Each side has its light."""
    weight = (swatch.owned * keeps_hue(steps) * (abs(steps).max(2) < _MOST_STEP))[..., None]
    sums = wrapped_blur(np.dstack([steps * weight, weight]), _TONE_REACH * torso, _TONE_REACH * torso)
    return np.asarray(sums[..., :3] / (sums[..., 3:] + 0.02))


def rolled(swatch: Swatch, made_up: Array) -> Array:
    """Colours [h, w, 3] in which a collar that is closed over the throat goes round in the colour that it has there."""
    (height, width), seen = swatch.trust.shape, swatch.trust > 0.3
    throat = np.s_[: height // 3, round(0.42 * width) : round(0.58 * width)]
    if seen[throat].mean() < _CLOSED:
        return made_up
    share = ramp(np.arange(height) / height, 0.47, 0.43)[:, None, None]
    return lerp(made_up, np.median(swatch.colours[throat][seen[throat]], 0), share)
