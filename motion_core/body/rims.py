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
_MIDDLE = (0.08, 0.16)  # on the template
_WEAVE = (0.007, 0.007)  # torso lengths; finer detail stays
_NEAR, _FAR = (0.02, 0.07), (0.08, 0.09)  # torso lengths across and along: of the rim's tone, and of that beside it
_BRIGHTER = (0.03, 0.12)  # in log colour, between which a difference comes to be taken for light
_PLAIN, _MARK = (0.3, 0.2), (0.9, 0.6)  # in log colour: how far most of plain cloth strays, and where a mark begins
_FOLDS_KEPT = 0.45
_MOST_HUE = 0.03  # in log colour
_MOST, _SHADE = 0.55, 0.65  # in log colour; and the share of a rim's shade that goes too


def level_rim(swatch: Swatch, torso: float) -> None:
    """`torso` is in texels."""
    log, on_rim = np.log(swatch.colours.clip(0) + BLACK), ramp(swatch.facing, *_RIM)
    at_edge = on_rim
    if swatch.name == Part.TRUNK:  # where arms hide its flanks, the photo's rim lies on its front
        beside_arm = ramp(wrapped_blur(swatch.trust, _BESIDE_ARM * torso, 1), *_AT_EDGE)
        at_edge = np.maximum(on_rim, beside_arm * ramp(abs(swatch.surface[..., 0]), *_MIDDLE))
    for material in np.unique(swatch.materials[swatch.trust > 0.5]):
        own = (swatch.materials == material) & (swatch.facing > 0)
        weighted = np.dstack([log, np.ones_like(on_rim)]) * (own * swatch.trust)[..., None]
        # A jumper in an open coat has the same label, and would tint it.
        is_alike = keeps_hue(log - np.median(log[own & (swatch.trust > 0.5)], 0))
        far = wrapped_blur(weighted * (is_alike * (1 - on_rim))[..., None], *np.multiply(_FAR, torso))[own]
        further_in, is_compared = _mean(far), ramp(far[:, 3], 0, 0.03)
        excess = _mean(wrapped_blur(weighted, *np.multiply(_NEAR, torso))[own]) - further_in
        light = (is_compared * on_rim[own])[:, None] * _light(excess)
        log[own] -= light
        if material != SKIN:
            folds = _mean(wrapped_blur(weighted, *np.multiply(_WEAVE, torso))[own]) - further_in
            log[own] -= (is_compared * at_edge[own])[:, None] * _blotches(folds - light, swatch.trust[own] > 0.5)
    swatch.colours = np.exp(log) - np.float32(BLACK)


def _mean(sums: Array) -> Array:
    return np.asarray(sums[:, :3] / (sums[:, 3:] + 1e-6))


def _light(excess: Array) -> Array:
    """[N, 3]: what is light or shade in a rim's `excess` [N, 3] over the log colour further in."""
    light = excess.mean(1, keepdims=True)
    share = ramp(light, *_BRIGHTER) + _SHADE * ramp(-light, *_BRIGHTER)
    share *= keeps_hue(excess)[:, None]  # or it is a coat beside the jumper in it
    return np.asarray(share * (light.clip(-_MOST, _MOST) + (excess - light).clip(-_MOST_HUE, _MOST_HUE)))


def _blotches(steps: Array, seen: Array) -> Array:
    """The same for plain cloth, on which a fold at the rim is stretched to a blotch and has the tint of an arm."""
    light, sizes = steps.mean(1, keepdims=True), abs(steps).max(1)
    share = ramp(float(np.quantile(sizes[seen], 0.8)), *_PLAIN) * ramp(sizes, *_MARK)
    tint = (steps - light) * (steps[:, :1] > steps[:, 2:])
    return np.asarray(share[:, None] * (tint + (1 - _FOLDS_KEPT) * light))
