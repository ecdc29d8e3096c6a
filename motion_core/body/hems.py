"""Where a top that is the body's own surface ends, on the side that the photo does not show."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ..common.arrays import Array, ramp
from ..common.imaging import distance_to
from ..parsing.labels import Label
from .bones import Part
from .swatch import Swatch
from .template import Template

# On the template.
_USUAL = 0.11  # its height
_LOWEST = (-0.22, -0.05, 0.1), (0.3, 0.14, 0.09)  # depths from front to back, and its heights there
# In torso lengths.
_EVEN, _MEETING = 0.2, 0.22  # along which it is smoothed, and over which it leaves the photo's
_BELOW = 0.3  # above the hem, from which the rows move with it


def top_hem(template: Template, labels: Array) -> float:
    """The height at which a top ends on the trunk, by the photo's `labels` [V]; −1 if there is none."""
    heights = template.vertices[0, (labels == Label.UPPER_CLOTHES) & template.within(Part.TRUNK), 1]
    return float(np.quantile(heights, 0.97)) if len(heights) else -1


def above_the_seat(materials: Array, swatch: Swatch) -> None:
    """Behind, a top must end before the body turns under, or it is a leotard."""
    _, y, z = np.moveaxis(swatch.surface, -1, 0)
    is_cut_off = not (swatch.trust[y > _USUAL] > 0.3).any() and (y < 0).any()
    if is_cut_off or (materials == Label.TROUSERS).any():
        hem = _USUAL if is_cut_off else np.interp(z, *_LOWEST)
        materials[(y > hem) & (materials == Label.UPPER_CLOTHES)] = Label.TROUSERS


def with_even_hem(materials: Array, known: Array, torso: float) -> Array:
    """The trunk's `materials` [h, w], whose hem and belt run smoothly where they are not `known` [h, w]."""
    rows, columns = np.arange(len(materials))[:, None], np.arange(materials.shape[1])
    hem = ((materials == Label.UPPER_CLOTHES) * rows).max(0)
    if hem.min() == 0 or not known.any():
        return materials
    unknown = ramp(distance_to(known)[hem, columns], 0, _MEETING * torso)
    rise = unknown * (hem - gaussian_filter1d(hem.astype(float), _EVEN * torso, mode="wrap"))
    moved = rows + rise * ramp(rows, hem - _BELOW * torso, hem - _BELOW * torso / 2)
    return np.asarray(materials[moved.round().astype(int).clip(0, len(materials) - 1), columns])
