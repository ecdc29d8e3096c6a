"""Taking off a chart the photo's light and shade along a rim, which from the side would be stains."""

import numpy as np

from ..common.arrays import Array, ramp
from ..common.imaging import wrapped_blur
from .bones import Part
from .swatch import SKIN, Swatch
from .tones import BLACK
from .typicality import keeps_hue

_RIM = (0.9, 0.7)  # how squarely a texel faces the camera, between which it comes to be on the rim
_BESIDE_ARM, _AT_EDGE = 0.1, (0.95, 0.75)  # torso lengths, and the share of that which the photo shows there
_MIDDLE = 0.12
_NEAR, _FAR = (0.02, 0.07), (0.08, 0.09)  # torso lengths across and along: of the rim's tone, and of that beside it
_BRIGHTER = (0.03, 0.12)  # in log colour, between which a difference comes to be taken for light
_PLAIN, _MARK = (0.3, 0.2), (0.9, 0.6)  # in log colour: how far most of plain cloth strays, and where a mark begins
_FOLDS_KEPT = 0.45
_MOST_HUE = 0.03  # in log colour
_MOST, _SHADE = 0.55, 0.65  # in log colour; and the share of a rim's shade that goes too


def level_rim(swatch: Swatch, torso: float) -> None:
    """`torso` is in texels."""
    log, on_rim = np.log(swatch.colours.clip(0) + BLACK), ramp(swatch.facing, *_RIM)
    if swatch.name == Part.TRUNK:  # where arms hide its flanks, the photo's rim lies on its front
        on_rim = np.maximum(
            on_rim,
            ramp(wrapped_blur(swatch.trust, _BESIDE_ARM * torso, 1), *_AT_EDGE)
            * (abs(swatch.surface[..., 0]) > _MIDDLE),
        )
    for material in np.unique(swatch.materials[swatch.trust > 0.5]):
        own = swatch.materials == material
        weighted = np.dstack([log, np.ones_like(on_rim)]) * (own * swatch.trust)[..., None]
        near = wrapped_blur(weighted, *np.multiply(_NEAR, torso))[own]
        # A jumper in an open coat has the same label, and would tint it.
        is_alike = keeps_hue(log - np.median(log[own & (swatch.trust > 0.5)], 0))
        far = wrapped_blur(weighted * (is_alike * (1 - on_rim))[..., None], *np.multiply(_FAR, torso))[own]
        excess = near[:, :3] / (near[:, 3:] + 1e-6) - far[:, :3] / (far[:, 3:] + 1e-6)
        is_light = ramp(excess.mean(1), *_BRIGHTER) + _SHADE * ramp(-excess.mean(1), *_BRIGHTER)
        is_light *= keeps_hue(excess)  # or it is a coat beside the jumper in it
        share = on_rim[own] * is_light * ramp(far[:, 3], 0, 0.03)
        light = excess.mean(1, keepdims=True)
        log[own] -= share[:, None] * (light.clip(-_MOST, _MOST) + (excess - light).clip(-_MOST_HUE, _MOST_HUE))
        if material != SKIN:
            log[own] = _calmed(log[own], swatch.trust[own] > 0.5, far, on_rim[own])
    swatch.colours = np.exp(log) - np.float32(BLACK)


def _calmed(log: Array, seen: Array, beside: Array, on_rim: Array) -> Array:
    """Log colours [N, 3]. On plain cloth, a fold at the rim is stretched to a blotch and has the tint of an arm.

    `beside` [N, 4] are weighted sums of the colours further in, and their weights.
    """
    steps = log - beside[:, :3] / (beside[:, 3:] + 1e-6)
    light = steps.mean(1, keepdims=True)
    is_plain = ramp(np.quantile(abs(steps[seen]).max(1), 0.8), *_PLAIN)
    share = is_plain * on_rim * ramp(beside[:, 3], 0, 0.03) * ramp(abs(steps).max(1), *_MARK)
    tint = (steps - light) * (steps[:, :1] > steps[:, 2:])
    return np.asarray(log - share[:, None] * (tint + (1 - _FOLDS_KEPT) * light))
