"""A tattoo on a wrist, whose skin is otherwise made up."""

import numpy as np

from ..common.arrays import Array, lerp, ramp
from ..common.imaging import grow, wrapped_blur
from .swatch import SKIN, Swatch
from .tones import BLACK

_GREYER = (0.05, 0.18)  # in log colour: how much more red than blue ink takes off skin; shade takes more blue
_DEEPER = 1.3  # since made-up skin is paler than the lit skin round it
_NEUTRAL = 0.3  # of its hue, which that skin would turn blue
_FACING, _SQUARELY = (0.15, 0.4), 0.65
# In torso lengths.
_STROKE, _EDGE = 0.008, 0.012
_SHORTEST = 0.07  # along the arm; a watch or a bracelet is shorter


def tattoo(arm: Swatch, torso: float) -> Array | None:
    """[h, w, 3] to add to the log colour of its skin. `torso` is in texels."""
    is_skin, log = arm.materials == SKIN, np.log(arm.colours.clip(0) + BLACK)
    seen = is_skin & (arm.facing > _FACING[0]) & (is_skin * arm.owned > 0.3).any(1, keepdims=True)
    if not seen.any():
        return None
    redness = log[..., 0] - log[..., 2]
    lit = seen & (redness >= np.quantile(redness[seen], 0.5))
    lit &= log[..., 0] >= np.median(log[lit, 0])
    steps = np.minimum(log - np.median(log[lit], 0), 0)
    steps = lerp(steps, steps.mean(2, keepdims=True), _NEUTRAL)
    shown = ramp(wrapped_blur(seen, *[_EDGE * torso] * 2), 0.5, 0.9) * ramp(arm.facing, *_FACING)
    greyer = wrapped_blur(np.median(redness[lit]) - redness, *[_STROKE * torso] * 2)
    ink = shown * ramp(greyer, *_GREYER)
    is_sure = (arm.owned > 0.3) & (arm.facing > _SQUARELY)  # at an arm's edge, it is what lies beside it
    inked_rows = grow(is_sure & (ink > 0.5) & (steps[..., 0] < -_GREYER[1]), -1).any(1)
    return np.asarray(_DEEPER * ink[..., None] * steps, np.float32) if inked_rows.sum() > _SHORTEST * torso else None
