"""The sides of a face, which a picture from the front shows only at a slant."""

import cv2
import numpy as np
from scipy.spatial import KDTree

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import noise, wrapped_blur
from ..pose.estimators import face
from .bones import Part
from .swatch import SKIN, Swatch
from .template import load_template

_BLACK = 12  # added before the logarithm
_BEARDED = (0.38, 0.48)  # in log colour: how much darker than the cheeks a shaded jaw is, and a bearded one
_WARMER = (0.12, 0.06)  # log red over blue, against the cheeks: shaded skin gains that, and a beard does not
_DEPTH, _STUBBLE = 0.45, 0.12  # its share of that darkness, and its contrast against that
_LIT_CHEEK = 0.3  # of the step between them, by which both are lighter: a face is known by its lit side
_BY_EYES = (0.008, 0.02)  # on the template
_RIDGE = (0.022, 0.012)  # and distances from the middle of its nose
_NOSE_LINE = 0.03  # the widest, in torso lengths
_TONE_REACH, _ASYMMETRY, _JOIN = (0.025, 0.04), 0.012, 0.014  # in torso lengths


def even_out(head: Swatch, torso: float) -> None:
    """Make both cheeks alike. What differs between them is the photo's light."""
    is_skin, log = head.materials == SKIN, np.log(head.colours.clip(0) + _BLACK)
    weight = (head.trust * is_skin)[..., None]
    sums = wrapped_blur(np.dstack([log * weight, weight]), *np.multiply(_TONE_REACH, torso))
    tone, seen = sums[..., :3] / (sums[..., 3:] + 1e-6), sums[..., 3]
    on_both = is_skin * ramp(np.minimum(seen, seen[:, ::-1]), 0, 0.1)
    steps = tone[:, ::-1] - tone
    steps = steps / 2 + _LIT_CHEEK * abs(steps.mean(2, keepdims=True))
    evened = (on_both * ramp(abs(head.surface[..., 0]), 0, 0.08))[..., None] * steps

    # A highlight or a shadow is on one side only. A beard is on both.
    own = abs(log - tone).mean(2)
    other = cv2.dilate(own[:, ::-1], np.ones((round(_ASYMMETRY * torso),) * 2))
    one_sided = (1 - (other + 0.02) / (own + 0.02)).clip(0) * ramp(head.owned[:, ::-1], 0.2, 0.8)
    calmed = (on_both * one_sided * _featureless(head.surface))[..., None] * (log - tone)
    head.colours = (np.exp(log + evened - calmed) - _BLACK).astype(np.float32)


def smooth_over(head: Swatch, own_trust: Array, torso: float) -> None:
    """Blur a cheek where its own pixels give out, since they are stretched there and meet borrowed ones."""
    weight, reach = (head.trust * (head.materials == SKIN))[..., None], _JOIN * torso
    sums = wrapped_blur(np.dstack([head.colours * weight, weight]), reach, reach)
    is_doubtful = ramp(wrapped_blur(own_trust, reach, reach), 0.97, 0.75) * ramp(sums[..., 3], 0, 0.1)
    share = is_doubtful * _featureless(head.surface) * (head.materials == SKIN)
    head.colours = lerp(head.colours, sums[..., :3] / (sums[..., 3:] + 1e-6), share[..., None]).astype(np.float32)


def clear_the_nose(head: Swatch, torso: float) -> None:
    """On a turned face, the far side's shade lies along the ridge of the nose. From elsewhere it is a scar."""
    landmarks, (x, y, _) = load_template().landmarks[0], np.moveaxis(head.surface, -1, 0)
    eyes, tip = landmarks[[face.LEFT_EYE[0], face.NOSE_TIP], 1]
    on_ridge = ramp(abs(x), *_RIDGE) * ramp(y, eyes - 0.03, eyes - 0.01) * ramp(y, tip + 0.005, tip - 0.005)
    closed = cv2.morphologyEx(head.colours, cv2.MORPH_CLOSE, np.ones((1, round(_NOSE_LINE * torso) | 1)))
    head.colours = lerp(head.colours, closed, (on_ridge * (head.materials == SKIN))[..., None]).astype(np.float32)


def _featureless(surface: Array) -> Array:
    """[h, w]: beside the nose and the mouth, and clear of the eyes and the brows."""
    (eye_x, eye_y, _), x, y = load_template().landmarks[0, face.LEFT_EYE[0]], abs(surface[..., 0]), surface[..., 1]
    clear_of_eyes = np.maximum(ramp(abs(y - eye_y + 0.015), 0.035, 0.05), ramp(x - eye_x, 0.02, 0.035))
    beside_mouth = ramp(abs(y - load_template().landmarks[0, face.LIPS, 1]), 0.045, 0.025)
    return np.asarray(ramp(x - 0.025 * beside_mouth, 0.05, 0.07) * clear_of_eyes)


def clear_of_eyes(surface: Array) -> Array:
    """[h, w] in 0–1, for places [h, w, 3] on the template: beside and below the eyes and the brows."""
    x, y, _ = load_template().landmarks[0, face.LEFT_EYE].max(0)
    return ramp(np.maximum(abs(surface[..., 0]) - x, surface[..., 1] - y), *_BY_EYES)


def beard(head: Swatch, torso: float) -> Array:
    """[h, w] of detail: as dark as the photo has both sides of the jaw against the cheeks, back to the ears."""
    landmarks = load_template().landmarks[0]
    (_, nose, _), (_, chin, _), (_, ear_height, ear) = landmarks[[face.NOSE_TIP, face.CHIN, face.LEFT_EAR]]
    x, y, z = np.moveaxis(head.surface, -1, 0)
    # Its upper edge runs from beside the mouth to the ear.
    edge = np.interp(z, [ear - 0.14, ear - 0.07, ear - 0.025], [nose + 0.07, nose + 0.04, ear_height - 0.03])
    region = ramp(y - edge, -0.03, 0.04) * ramp(z - 0.25 * (y - ear_height).clip(0, 0.1), ear + 0.01, ear - 0.04)

    log, skin = np.log(head.colours[..., 1].clip(0) + _BLACK), (head.materials == SKIN) & (head.owned > 0.5)
    cheeks = skin & (head.facing > 0.5) & (abs(y - nose) < 0.03) & (abs(x) > 0.05)
    jaw = skin & (head.facing > 0.3) & (y > chin - 0.06) & (region > 0.5)

    def darkening(side: Array) -> float:
        is_seen = (cheeks & side).any() and (jaw & side).any()
        return float(np.median(log[cheeks & side]) - np.quantile(log[jaw & side], 0.25)) if is_seen else 0

    depth = min(darkening(x > 0), darkening(x < 0))
    if depth > 0:
        warmth = np.log((head.colours[..., 0].clip(0) + _BLACK) / (head.colours[..., 2].clip(0) + _BLACK))
        depth *= float(ramp(np.median(warmth[jaw]) - np.median(warmth[cheeks]), *_WARMER))
    # It thins out before the neck's chart begins.
    template, inside = load_template(), region * ramp(depth, *_BEARDED) > 0
    to_neck = KDTree(template.vertices[0, template.within(Part.NECK)]).query(head.surface[inside])[0]
    region[inside] *= ramp(to_neck, 0.015, 0.06)
    stubble = noise(log.shape, 0.0015 * torso, 0.003 * torso)
    return np.asarray(-_DEPTH * depth * ramp(depth, *_BEARDED) * region * (1 + _STUBBLE * stubble), np.float32)
