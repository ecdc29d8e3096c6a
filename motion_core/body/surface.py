"""A piece of the dressed figure's surface, with its own chart of texture. All in the figure's pixels."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..common.arrays import Array
from ..parsing.labels import Label


@dataclass(frozen=True)
class Chart:
    """A rectangle of texture. Its columns go once round the piece, with the front in the middle."""

    uv: Array  # [F, 3, 2] in 0–1; a face that crosses the back's seam goes a little beyond
    extent: tuple[float, float]  # its width and height on the figure

    @classmethod
    def around(cls, angles: Array, heights: Array, faces: Array, girth: float) -> Chart:
        """From each vertex's angle [V] from the front and its distance [V] down the piece."""
        u = angles[faces] / (2 * np.pi) + 0.5
        u += np.round(u[:, :1] - u)
        u -= np.floor(u.mean(1, keepdims=True))
        v = heights[faces] - heights[faces].min()
        return cls(np.stack([u, v / v.max()], -1), (girth, float(v.max())))


class Hanging(NamedTuple):
    """The part of long hair that hangs free of the head."""

    hangs: Array  # bool [V]
    roots: Array  # [V, 3]: where a vertex's lock leaves the head
    shares: Array  # [V]: 1 there, and 0 from the shoulders down


@dataclass(frozen=True)
class Shell:
    """Something that stands off the body: a skirt, hair, a hat or a prop."""

    name: str
    label: Label  # of what the photo does not show of it
    vertices: Array  # [V, 3] in the photo's pose
    faces: Array  # [F, 3]
    weights: Array  # [V, B]
    chart: Chart
    alpha: Array  # float32 [h, w], stretched over the chart
    pixels: Array  # bool [H, W]: where the figure shows it
    tucked: Array | float = 0  # [V]: negative where it must win against the body beneath
    is_flat: bool = False  # it is two sheets, and the front one's chart is the photo itself
    lasting: Array | None = None  # [V, 3]: its shape away from the photo's pose, if that is another
    is_fleeting: bool = False  # it has the photo's shape in that very pose only, and not near it
    hanging: Hanging | None = None
    colour: Array | None = None  # [3], if it is too thin to take any from the photo
    lining: Array | None = None  # [3]: the colour of a hood's inside
    shades: tuple[float, ...] = ()  # in log colour, evenly down its chart


@dataclass(frozen=True)
class Seam:
    """Where two charts meet on the body."""

    charts: tuple[int, int]
    uv: Array  # [2, N, 2]: the same points in each
