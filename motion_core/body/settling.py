"""Letting a tube of cloth fall onto capsules, by position-based dynamics without inertia.

The cloth is a grid [R, C, 3] whose rows are rings. It resists stretching but not gathering, so it never buckles, and
a small change of pose changes it little. Lengths are in the template's units.
"""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array
from ..common.kernels import inlined, kernel, pixel_kernel

_STEPS, _FALL = 26, 0.035  # a step falls less far than a limb is thick
_CONTACT = 0.03  # from a capsule, within which cloth begins to rest on it
_GRIP = (0.25, 0.7)  # how far a surface faces up where cloth begins to stay on it, and where it no longer slides
_STIFFNESS = 0.12  # the share of a kink that a step takes out


class Sheet(NamedTuple):
    drops: Array  # [R, C, 3]: the step from the vertex above, when it hangs free
    widths: Array  # [R, C]: the longest step to the next vertex round the ring
    looseness: Array  # [R]: 0 for a ring that stays in place
    leeway: Array  # [R, C, K]: how far it may enter each capsule


class Backstops(NamedTuple):
    """For each vertex [R, C], a plane that it stays in front of."""

    normals: Array
    levels: Array
    firmness: Array  # how far the vertex rests on it


@kernel
def spread_evenly(points: Array, widths: Array, give: Array) -> Array:
    """Slide `points` round their rings until the stretch is shared as `give` [R, C] says. Returns the new widths."""
    rows, columns = widths.shape
    result, ring = np.empty_like(widths), np.empty((columns, 3), np.float32)
    reached, wanted = np.zeros(columns + 1), np.zeros(columns + 1)
    for row in range(rows):
        for column in range(columns):
            beside, square = (column + 1) % columns, 1e-12
            for axis in range(3):
                ring[column, axis] = points[row, column, axis]
                square += (points[row, beside, axis] - points[row, column, axis]) ** 2
            reached[column + 1] = reached[column] + np.sqrt(square)
        girth, own_girth, total_give = reached[columns], 0.0, 0.0
        for column in range(columns):
            own_girth += widths[row, column]
            total_give += widths[row, column] * give[row, column]
        stretch, turn = max(float(girth) - own_girth, 0.0) / total_give, 0.0
        for column in range(columns):
            result[row, column] = widths[row, column] * (1 + stretch * give[row, column])
            wanted[column + 1] = wanted[column] + result[row, column] * min(girth / own_girth, 1.0)
            turn += (reached[column] - wanted[column]) / columns  # the ring as a whole does not turn
        for column in range(columns):
            place, before = (wanted[column] + turn) % girth, 0
            while before < columns - 1 and reached[before + 1] < place:
                before += 1
            share = (place - reached[before]) / (reached[before + 1] - reached[before])
            for axis in range(3):
                start, end = ring[before, axis], ring[(before + 1) % columns, axis]
                points[row, column, axis] = start + share * (end - start)
    return result


@kernel
def settle(points: Array, sheet: Sheet, capsules: Array, stops: Backstops, floor_slope: float, floor: float) -> None:
    """Move `points` in place. `capsules` [K, 2, 4] hold two ends with their radii, and `floor` is y at depth 0."""
    _settle(points, sheet, capsules, stops, floor_slope, floor, np.zeros(sheet.widths.shape, np.float32))


@pixel_kernel
def _settle(
    points: Array, sheet: Sheet, capsules: Array, stops: Backstops, floor_slope: float, floor: float, resting: Array
) -> None:
    rows, columns = resting.shape
    for _ in range(_STEPS):
        for row in range(1, rows):
            for column in range(columns):
                _fall(points, sheet, resting[row, column], row, column)
            for first in range(2):  # every other pair, so that neither way round is favoured
                for column in range(first, columns, 2):
                    _tighten(points, sheet, row, column, (column + 1) % columns)
            for column in range(columns):
                on_stop = _stop(points, sheet, stops, row, column)
                resting[row, column] = max(on_stop, _push_out(points, sheet, capsules, row, column))
                points[row, column, 1] = min(points[row, column, 1], floor - floor_slope * points[row, column, 2])


@inlined
def _stop(points: Array, sheet: Sheet, stops: Backstops, row: int, column: int) -> float:
    """Returns how far the vertex rests on its backstop."""
    behind = stops.levels[row, column]
    for axis in range(3):
        behind -= stops.normals[row, column, axis] * points[row, column, axis]
    for axis in range(3):
        points[row, column, axis] += sheet.looseness[row] * max(behind, 0.0) * stops.normals[row, column, axis]
    return float(stops.firmness[row, column] * min(max(1 + behind / _CONTACT, 0.0), 1.0))


@inlined
def _fall(points: Array, sheet: Sheet, resting: float, row: int, column: int) -> None:
    """One vertex falls the way that it hangs, as far as the vertex above lets it."""
    drops, looseness, columns = sheet.drops, sheet.looseness[row], points.shape[1]
    drop = np.sqrt(drops[row, column, 0] ** 2 + drops[row, column, 1] ** 2 + drops[row, column, 2] ** 2) + 1e-9
    before, after, square = (column - 1) % columns, (column + 1) % columns, 1e-12
    for axis in range(3):
        own = points[row, column, axis] - points[row - 1, column, axis] - drops[row, column, axis]
        left = points[row, before, axis] - points[row - 1, before, axis] - drops[row, before, axis]
        right = points[row, after, axis] - points[row - 1, after, axis] - drops[row, after, axis]
        fall = (1 - resting) * _FALL * drops[row, column, axis] / drop
        points[row, column, axis] += looseness * (fall + _STIFFNESS * (left + right - 2 * own))
        square += (points[row, column, axis] - points[row - 1, column, axis]) ** 2
    excess = looseness * max(1 - drop / np.sqrt(square), 0.0)
    for axis in range(3):
        points[row, column, axis] -= excess * (points[row, column, axis] - points[row - 1, column, axis])


@inlined
def _tighten(points: Array, sheet: Sheet, row: int, column: int, beside: int) -> None:
    square = 1e-12
    for axis in range(3):
        square += (points[row, beside, axis] - points[row, column, axis]) ** 2
    excess = max(1 - sheet.widths[row, column] / np.sqrt(square), 0.0) / 2
    for axis in range(3):
        step = excess * (points[row, beside, axis] - points[row, column, axis])
        points[row, column, axis] += sheet.looseness[row] * step
        points[row, beside, axis] -= sheet.looseness[row] * step


@inlined
def _push_out(points: Array, sheet: Sheet, capsules: Array, row: int, column: int) -> float:
    """Returns how far the vertex rests on a capsule."""
    x, y, z, resting = points[row, column, 0], points[row, column, 1], points[row, column, 2], 0.0
    for index in range(len(capsules)):
        dx, dy, dz = x - capsules[index, 0, 0], y - capsules[index, 0, 1], z - capsules[index, 0, 2]
        ax, ay = capsules[index, 1, 0] - capsules[index, 0, 0], capsules[index, 1, 1] - capsules[index, 0, 1]
        az = capsules[index, 1, 2] - capsules[index, 0, 2]
        along = min(max((dx * ax + dy * ay + dz * az) / (ax * ax + ay * ay + az * az + 1e-9), 0.0), 1.0)
        dx, dy, dz = dx - along * ax, dy - along * ay, dz - along * az
        radius = capsules[index, 0, 3] + along * (capsules[index, 1, 3] - capsules[index, 0, 3])
        radius, square = radius - sheet.leeway[row, column, index], dx * dx + dy * dy + dz * dz + 1e-12
        if square < (radius + _CONTACT) ** 2:
            distance = np.sqrt(square)
            grip = min(max((-dy / distance - _GRIP[0]) / (_GRIP[1] - _GRIP[0]), 0.0), 1.0)
            resting = max(resting, grip * min(1 + (radius - distance) / _CONTACT, 1.0))
            push = sheet.looseness[row] * max(radius / distance - 1, 0.0)
            x, y, z = x + push * dx, y + push * dy, z + push * dz
    points[row, column, 0], points[row, column, 1], points[row, column, 2] = x, y, z
    return resting
