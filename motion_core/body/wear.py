"""Made-up cloth is as unevenly faded and lit as the photo's. In one tone it looks airbrushed."""

import numpy as np

from ..common.arrays import Array, ramp
from ..common.imaging import noise, wrapped_blur
from .swatch import CLOTH
from .tones import Layout

_CLOUDS = ((0.06, 0.13, 0.55), (0.012, 0.035, 0.22))  # torso lengths across and along, and their shares
_MOST = 0.1  # deviation in log colour; more is two garments
_BESIDE_PHOTO = 0.06  # torso lengths


def wear(layouts: dict[int, Layout], bases: list[Array], torso: float) -> dict[int, Array]:
    """Detail [h, w, 3] by chart, from how their smooth log colours `bases` vary. `torso` is in texels."""
    deviations = np.zeros((256, 3), np.float32)
    for material in CLOTH:
        chosen = {index: (each.materials == material) & (each.typical > 0.5) for index, each in layouts.items()}
        seen = np.vstack([bases[index][each][::7] for index, each in chosen.items()])
        if len(seen) > 1:
            variances, axes = np.linalg.eigh(np.cov(seen.T))
            deviations[material] = min(np.sqrt(abs(variances[-1])), _MOST) * axes[:, -1]
    results = {}
    for index, layout in layouts.items():
        unseen = ramp(wrapped_blur(layout.swatch.trust, *[_BESIDE_PHOTO * torso] * 2), 0.5, 0)
        clouds = unseen * sum(
            share * noise(unseen.shape, across * torso, along * torso, index) for across, along, share in _CLOUDS
        )
        results[index] = clouds[..., None] * deviations[layout.materials]
    return results
