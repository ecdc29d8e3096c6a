"""Covering a chart with overlapping patches of a garment's own detail, after Efros and Freeman (2001)."""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array
from ..common.imaging import Box, distance_to
from ..common.kernels import inlined, kernel

_SAMPLES = 12  # across a patch, at which two are compared
_RANDOM_TRIES = 160
# Costs, as squared differences of log colour.
_MISSING = 0.05  # of a texel for which the source has nothing
_OTHER_ROW = 0.004  # of a patch from another height, which would break a hem or a stripe
_COHERENCE = 0.6  # the share of its cost that a patch pays if it continues its neighbour's source


class Cloth(NamedTuple):
    """The whole atlas, each [H, W, ...]."""

    detail: Array  # float32 × 3: log colour less its local mean
    materials: Array  # uint8
    usable: Array  # bool: seen, and typical of its garment


def quilt(cloth: Cloth, chart: Box, twin: Box, trust: Array, patch: tuple[int, int], contrast: Array) -> Array:
    """[h, w, 3]: detail for all of `chart`. It agrees with the photo's where `trust` [h, w] is high.

    `contrast` [256] is each material's usual squared detail.
    """
    (width, height), (patch_width, patch_height) = chart.size, patch
    columns = np.linspace(0, width, -(-3 * width // (2 * patch_width)), endpoint=False).astype(np.int64)
    patch_height = min(patch_height, height)
    count = 1 + -(-3 * (height - patch_height) // (2 * patch_height))
    rows = np.linspace(0, height - patch_height, count).astype(np.int64)
    # Working outward from what is known lets a pattern continue in step.
    distance = np.pad(distance_to(trust > 0.9), ((0, 0), (0, patch_width)), "wrap")
    cells = [(row, column) for row in range(len(rows)) for column in range(len(columns))]
    windows = [distance[rows[row] :, columns[column] :][:patch_height, :patch_width] for row, column in cells]
    order = np.array([cells[index] for index in np.argsort([each.mean() for each in windows]) if windows[index].any()])
    result, filled = cloth.detail[chart.slices].copy(), trust.astype(np.float32)
    pool = np.argwhere(cloth.usable[::4, ::4]) * 4
    pool = pool[np.argsort(cloth.materials[tuple(pool.T)], kind="stable")]
    starts = np.searchsorted(cloth.materials[tuple(pool.T)], np.arange(257))
    corners = np.array([(chart.top, chart.left), (twin.top, twin.left)])
    if len(order):
        size = patch_height, patch_width
        _lay(*cloth, contrast, result, filled, corners, order, rows, columns, size, pool, starts)
    return result


@kernel
def _lay(
    detail: Array,
    materials: Array,
    usable: Array,
    contrast: Array,
    result: Array,
    filled: Array,
    corners: Array,
    order: Array,
    rows: Array,
    columns: Array,
    size: tuple[int, int],
    pool: Array,
    starts: Array,
) -> None:
    np.random.seed(0)
    height, width = size
    period = result.shape[1]
    own = materials[corners[0, 0] : corners[0, 0] + len(result), corners[0, 1] : corners[0, 1] + period]
    sources = np.full((len(rows), len(columns), 2), -1, np.int64)
    tries = np.empty((_RANDOM_TRIES + period + 32, 3), np.int64)  # y, x, and whether it continues a neighbour
    for row, column in order:
        top, left = rows[row], columns[column]
        material, count = own[top + height // 2, (left + width // 2) % period], 0
        for other_row in range(max(row - 1, 0), min(row + 2, len(rows))):
            for step in range(-1, 2):
                other = (column + step) % len(columns)
                if sources[other_row, other, 0] >= 0:
                    shift = (left - columns[other] + period // 2) % period - period // 2
                    tries[count] = (
                        sources[other_row, other, 0] + top - rows[other_row],
                        sources[other_row, other, 1] + shift,
                        1,
                    )
                    count += 1
        for chart in range(2):
            for x in range(chart, period - width, 2):
                tries[count] = corners[chart, 0] + top, corners[chart, 1] + x, 0
                count += 1
        if starts[material + 1] > starts[material]:
            for _ in range(_RANDOM_TRIES):
                pick = np.random.randint(starts[material], starts[material + 1])
                tries[count] = pool[pick, 0] - height // 2, pool[pick, 1] - width // 2, 0
                count += 1

        best, best_y, best_x = np.inf, 0, 0
        for attempt in range(count + 24):
            if attempt < count:
                y, x, continues = tries[attempt]
            else:  # settle the best one to the texel
                y, x, continues = best_y + np.random.randint(-2, 3), best_x + np.random.randint(-2, 3), 0
            if y < 0 or x < 0 or y + height > len(detail) or x + width > detail.shape[1]:
                continue
            same_row = False
            for chart in range(2):
                same_row |= y == corners[chart, 0] + top and 0 <= x - corners[chart, 1] < period
            cost = _cost(detail, materials, usable, contrast, result, filled, own, top, left, y, x, size)
            cost += 0.0 if same_row else _OTHER_ROW + 0.15 * contrast[material]
            cost *= _COHERENCE if continues else 1.0
            if cost < best:
                best, best_y, best_x = cost, y, x
        sources[row, column] = best_y, best_x

        for dy in range(height):
            for dx in range(width):
                y, x = top + dy, (left + dx) % period
                edge = min(min(dx + 1, width - dx) / width, min(dy + 1, height - dy) / height)
                share = max(min(max(5 * edge - 0.3, 0.0), 1.0), 1 - filled[y, x])
                fits = usable[best_y + dy, best_x + dx] and materials[best_y + dy, best_x + dx] == own[y, x]
                if not fits:
                    share = 1 - filled[y, x]
                for channel in range(3):
                    wanted = detail[best_y + dy, best_x + dx, channel] if fits else 0.0
                    result[y, x, channel] += share * (wanted - result[y, x, channel])
                if fits:
                    filled[y, x] = 1


@inlined
def _cost(
    detail: Array,
    materials: Array,
    usable: Array,
    contrast: Array,
    result: Array,
    filled: Array,
    own: Array,
    top: int,
    left: int,
    source_y: int,
    source_x: int,
    size: tuple[int, int],
) -> float:
    """The mean mismatch in the overlap, and how far the patch is from complete and from the usual contrast."""
    height, width = size
    mismatch = overlap = missing = energy = usual = 0.0
    for row in range(_SAMPLES):
        dy = (2 * row + 1) * height // (2 * _SAMPLES)
        for column in range(_SAMPLES):
            dx = (2 * column + row % 2) * width // (2 * _SAMPLES)
            y, x = top + dy, left + dx
            x -= result.shape[1] if x >= result.shape[1] else 0
            if not usable[source_y + dy, source_x + dx] or materials[source_y + dy, source_x + dx] != own[y, x]:
                missing += _MISSING + 4 * contrast[own[y, x]]
                continue
            overlap += filled[y, x]
            usual += contrast[own[y, x]]
            for channel in range(3):
                value = detail[source_y + dy, source_x + dx, channel]
                energy += value * value / 3
                mismatch += filled[y, x] * (value - result[y, x, channel]) ** 2 / 3
    # Without the last term the flattest patch would always win.
    return mismatch / (overlap + 1) + (missing + 2 * (np.sqrt(energy) - np.sqrt(usual)) ** 2) / _SAMPLES**2  # type: ignore[no-any-return]
