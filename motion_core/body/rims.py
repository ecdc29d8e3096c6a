"""Taking off a chart the photo's light and shade along a rim, which from the side would be stains."""

import numpy as np

from ..common.arrays import ramp
from ..common.imaging import wrapped_blur
from .swatch import Swatch
from .tones import BLACK
from .typicality import keeps_hue

_RIM = (0.9, 0.7)  # how squarely a texel faces the camera, between which it comes to be on the rim
_NEAR, _FAR = (0.02, 0.07), (0.08, 0.09)  # torso lengths across and along: of the rim's tone, and of that beside it
_BRIGHTER = (0.03, 0.12)  # in log colour, between which a difference comes to be taken for light
_MOST_HUE = 0.03  # in log colour
_MOST, _SHADE = 0.55, 0.65  # in log colour; and the share of a rim's shade that goes too


def level_rim(swatch: Swatch, torso: float) -> None:
    """`torso` is in texels."""
    log, on_rim = np.log(swatch.colours.clip(0) + BLACK), ramp(swatch.facing, *_RIM)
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
    swatch.colours = np.exp(log) - np.float32(BLACK)
