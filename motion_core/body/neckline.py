"""Places on the body by their angle round the neck and their height over its base, for collars and hoods."""

import numpy as np
from scipy.interpolate import LinearNDInterpolator

from ..common.arrays import Array, unit
from . import bones
from .bones import Part
from .lofting import ANGLES
from .mannequin import Mannequin
from .template import load_template

# In the template's units.
_SLOPE, _RADIUS = 0.35, 0.14


def round_the_neck(points: Array) -> tuple[Array, Array]:
    """For the template's points [..., 3]: the angle from the throat towards +x, and the height above the neckline."""
    x, y, z = np.moveaxis(points - load_template().joints[0, bones.NECK] + (0, -0.01, 0.035), -1, 0)
    return np.arctan2(x, -z), _RADIUS - np.hypot(x, 1.1 * z) - y - _SLOPE * z


def on_body(body: Mannequin, rows: Array) -> tuple[Array, Array, Array]:
    """Places, normals and skin weights [R, C, ...] at `ANGLES` and the heights `rows` [R, C]."""
    template = body.template
    angles, heights = round_the_neck(template.vertices[0])
    near = template.within(Part.NECK, Part.TRUNK) & (heights > rows.min() - 0.1)
    near |= template.within(Part.HEAD) & (abs(angles) > 1.4) & (heights < rows.max() + 0.05) & (template.ears == 0)
    keys = np.vstack(
        [np.column_stack([_RADIUS * (angles + turn), heights])[near] for turn in (-2 * np.pi, 0, 2 * np.pi)]
    )
    values = np.tile(np.hstack([body.vertices, body.normals, template.weights])[near], (3, 1))
    found = LinearNDInterpolator(keys, values)(_RADIUS * ANGLES, np.minimum(rows, heights[near].max() - 0.01))
    return found[..., :3], unit(found[..., 3:6]), found[..., 6:]
