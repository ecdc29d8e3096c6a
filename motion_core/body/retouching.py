"""Taking off the photo what would be debris in another pose: a screen's light, and wisps of hair on skin."""

import cv2
import numpy as np

from ..common.arrays import Array, length, lerp, ramp, to_bytes, unit
from ..common.imaging import Box, at, blur, disc_kernel, distance_to, grow, hull_of, resize, scaled, size_of, spread
from ..parsing.labels import CLOTHING, SKIN
from ..subject import Subject
from .figure import TORSO, Figure, cropped

_STRONG = (20, 40)  # levels of 255 by which a background is off grey, between which it comes to spill
_ALL_ROUND = (0.8, 0.95)  # shares of the background with that hue, between which its light comes to fill the folds
_DYED, _LEAST_TINTED = (30, 15), 0.3  # levels of tint between which it comes to be spill; and a quantile
_REACH, _WORKING_TORSO = 0.05, 150  # torso lengths inside the outline; and pixels
_WISP, _ASTRAY = 0.035, (0.07, 0.11)  # torso lengths: the widest one, and how far from the hair it may lie


def without_spill(subject: Subject) -> Array:
    """The subject's colours, whose edge and folds are no more of the background's hue than the rest."""
    torso = float(subject.pose.body_sizes()[0])
    box = Box.of_mask(subject.matte > 0.5).grown(round(0.1 * torso)).inside(size_of(subject.matte))
    size = scaled(box.size, min(1, _WORKING_TORSO / torso))
    reach, person = _REACH * min(torso, _WORKING_TORSO), resize(subject.matte[box.slices], size) > 0.5
    background, core = _hues(resize(subject.picture[box.slices], size)), grow(person, -reach)
    outside = ~grow(person, 2)
    if not core.any() or not outside.any():
        return subject.colours
    screen = np.median(background[outside], 0)
    strength = ramp(length(screen), *_STRONG)
    if not strength:
        return subject.colours
    inner = spread((_hues(resize(subject.colours[box.slices], size)) @ unit(screen))[..., None], core)[..., 0]
    share = strength * ramp(distance_to(~person), 1.5 * reach, 0.7 * reach)
    colours = subject.colours.copy()
    tint = _hues(colours[box.slices]) @ unit(screen)
    excess = resize(share, box.size) * (tint - resize(blur(inner, 1), box.size)).clip(0)
    is_surrounded = strength * ramp(np.mean(background[outside] @ unit(screen) > length(screen) / 2), *_ALL_ROUND)
    if is_surrounded:
        excess = excess + is_surrounded * _in_folds(tint - excess, colours[box.slices], subject.labels[box.slices])
    colours[box.slices] = to_bytes(colours[box.slices] - excess[..., None] * unit(screen))
    return colours


def _in_folds(tint: Array, colours: Array, labels: Array) -> Array:
    """[H, W]: what a plain garment has of a screen's `tint` [H, W] beyond its usual share. Much more is its own dye."""
    brightness, (usual, is_plain) = colours.mean(2, np.float32) + 1, np.zeros((2, 256), np.float32)
    for label in set(np.unique(labels)) & set(CLOTHING):
        own = labels == label
        usual[label] = np.quantile(tint[own] / brightness[own], _LEAST_TINTED)
        is_plain[label] = ramp(np.ptp(np.quantile(tint[own], [0.1, 0.9])), *_DYED)
    excess = (tint - usual[labels].clip(0) * brightness).clip(0)
    return np.asarray(excess * ramp(excess, *_DYED) * is_plain[labels])


def without_wisps(subject: Subject, figure: Figure, long_hair: Array) -> Array:
    """The subject's colours, less thin dark lines on the neck and shoulders near `long_hair` [H, W] of the figure."""
    if not long_hair.any() or figure.face is None or figure.ink:
        return subject.colours
    skin = figure.showing(*SKIN) & (figure.below_hips > np.median(at(figure.below_hips, figure.face)))
    skin &= ~grow(hull_of(figure.face, figure.size), 0.02 * TORSO)
    share = blur(grow(skin, 1), 1) * ramp(distance_to(long_hair), *np.multiply(_ASTRAY[::-1], TORSO))
    width = _WISP * subject.pose.body_sizes()[0]
    own = cropped(subject.colours, figure.box)
    closed = cv2.morphologyEx(own, cv2.MORPH_CLOSE, disc_kernel(width))
    mended = to_bytes(lerp(own.astype(np.float32), closed, resize(share, figure.box.size)[..., None]))
    colours, inside = subject.colours.copy(), figure.box.inside(size_of(subject.colours))
    colours[inside.slices] = mended[inside.shifted(-figure.box.left, -figure.box.top).slices]
    return colours


def _hues(colours: Array) -> Array:
    return np.asarray(colours - colours.mean(-1, np.float32, keepdims=True))
