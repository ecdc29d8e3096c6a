"""Taking a coloured background's light off the person's edge, as a green screen leaves it."""

import numpy as np

from ..common.arrays import Array, length, ramp, to_bytes, unit
from ..common.imaging import Box, blur, distance_to, grow, resize, scaled, size_of, spread
from ..subject import Subject

_STRONG = (20, 40)  # levels of 255 by which a background is off grey, between which it comes to spill
_REACH, _WORKING_TORSO = 0.05, 150  # torso lengths inside the outline; and pixels


def without_spill(subject: Subject) -> Array:
    """The subject's colours, whose edge is no more of the background's hue than what lies further in."""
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
    excess = (_hues(colours[box.slices]) @ unit(screen) - resize(blur(inner, 1), box.size)).clip(0)
    colours[box.slices] = to_bytes(colours[box.slices] - (resize(share, box.size) * excess)[..., None] * unit(screen))
    return colours


def _hues(colours: Array) -> Array:
    return np.asarray(colours - colours.mean(-1, np.float32, keepdims=True))
