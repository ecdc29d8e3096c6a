"""A chart for each part of the body, in which a row is a ring round the part, such as a hem or a cuff."""

from itertools import combinations

import numpy as np

from ..common.arrays import Array
from ..common.rotations import frame
from . import bones
from .bones import Part
from .hands import hand_chart
from .shoes import on_shoe
from .surface import Chart, Seam
from .template import Template, bone_axes

# The share of a part's length at its top and at its bottom that is a dome, where rows fan out from the axis.
_DOMES = {Part.TRUNK: (0.22, 0.0), Part.HEAD: (0.45, 0.4)} | dict.fromkeys(bones.FEET, (0.0, 0.1))
_INSTEP = 0.24, 0.17  # up and forward on a shoe: the point round which its rings fan out
_FAN_RADIUS = 0.24
_FOOT_ZOOM = 1.4  # straps and soles need finer texels than cloth


def unwrap(template: Template, vertices: Array, joints: Array, scale: float) -> list[Chart]:
    """By `Part`, for bind-pose vertices [V, 3]. `scale` takes them to the figure's pixels."""
    down = dict.fromkeys(Part, np.array([0.0, 1, 0]))
    axes = bone_axes(joints)
    for side in bones.SIDES:
        down |= {side.arm_part: axes[side.upper_arm], side.leg_part: axes[side.thigh]}
    charts = []
    for part in Part:
        if part in bones.HANDS:
            charts.append(hand_chart(template, bones.SIDES[bones.HANDS.index(part)], scale))
            continue
        used, corners = np.unique(template.faces[template.face_parts == part], return_inverse=True)
        local = scale * vertices[used] @ frame(np.array([1.0, 0, 0]), down[part])
        if part in (Part.HEAD, *bones.FEET):  # the template's own are symmetric
            own = template.vertices[0, used]
            size = np.linalg.norm(local.std(0)) / np.linalg.norm(own.std(0))
            local = size * (own if part == Part.HEAD else _FOOT_ZOOM * _straightened_foot(own))
        charts.append(_capsule(local, corners.reshape(-1, 3), *_DOMES.get(part, (0, 0))))
    return charts


def seams_of(template: Template, charts: list[Chart]) -> list[Seam]:
    corners = [template.faces[template.face_parts == part].ravel() for part in Part]
    seams = []
    for pair in combinations(Part, 2):
        _, *chosen = np.intersect1d(corners[pair[0]], corners[pair[1]], return_indices=True)
        if len(chosen[0]):
            uv = [charts[part].uv.reshape(-1, 2)[own] for part, own in zip(pair, chosen, strict=True)]
            seams.append(Seam(pair, np.stack(uv)))
    return seams


def _straightened_foot(points: Array) -> Array:
    """The template's foot [N, 3] as a straight tube, with its toes down."""
    _, height, forward = on_shoe(points)
    down, back = _INSTEP[0] - height, _INSTEP[1] - forward
    along = np.minimum(down, 0) + _FAN_RADIUS * np.arctan2(down.clip(0), back.clip(0)) - np.minimum(back, 0)
    return np.column_stack([points[:, 0], along, np.hypot(down.clip(0), back.clip(0))])


def _capsule(points: Array, faces: Array, top_dome: float, bottom_dome: float) -> Chart:
    """Project from the middle of a tube that runs down the y axis."""
    x, y, z = points.T
    levels = np.linspace(y.min(), y.max(), 9)
    slices = [points[abs(y - level) <= max(levels[1] - levels[0], abs(y - level).min())] for level in levels]
    centres = np.array([each.max(0) + each.min(0) for each in slices]) / 2
    half_width, _, half_depth = np.quantile([np.ptp(each, axis=0) for each in slices], 0.6, axis=0) / 2
    start, end = y.min() + top_dome * np.ptp(y), y.max() - bottom_dome * np.ptp(y)
    on_axis = y.clip(start, end)
    x, z = x - np.interp(on_axis, levels, centres[:, 0]), z - np.interp(on_axis, levels, centres[:, 2])
    # Halfway between the true angle and an ellipse's own, columns are nearly equal in arc length.
    squeeze = (half_width / half_depth) ** 0.4
    angles = np.arctan2(x / squeeze, -z * squeeze)
    radius = (half_width + half_depth) / 2
    heights = on_axis + radius * np.arctan2(y - on_axis, np.hypot(x / squeeze, z * squeeze))
    return Chart.around(angles, heights, faces, 2 * np.pi * radius)
