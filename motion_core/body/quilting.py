"""Covering a chart with shifted copies of a garment's own detail, after Kwatra et al. (2003).

Each copy is all that one chart shows of the garment, so folds and patterns stay whole. It is laid where it covers
the most and agrees best with what is there already, and by preference at its own height, which continues hems.
"""

from typing import NamedTuple

import numpy as np

from ..common.arrays import Array, lerp
from ..common.kernels import kernel

_MOST_COPIES = 60
_PROBES = 160  # texels at which a placement's cover is judged, and as many for its agreement
_OTHER_HEIGHTS = 7  # tried for each copy
_OTHER_HEIGHT_WORTH = (0.3, 0.8)  # against a copy at its own height: on plain cloth, and in a bold print
_OVERLAP = 2.5  # texels inside a copy's edge, which another copy should still cover


class Sample(NamedTuple):
    """What one chart shows of a material."""

    detail: Array  # float32 [h, w, 3]: log colour less its local mean
    depth: Array  # float32 [h, w]: the distance inside what may be copied, 0 outside
    is_level: bool  # it is copied at its own height only, and otherwise at any


def quilt(
    own: Sample, wanted: Array, samples: list[Sample], contrast: float, feather: float, boldness: float = 0
) -> Array:
    """[h, w, 3]: `own` detail, continued over `wanted` [h, w]. `contrast` is the material's mean squared detail.

    A print with a `boldness` of 1 comes from wherever most of it shows, since a narrow strip would repeat.
    """
    random = np.random.default_rng(0)
    result, depth = own.detail * (own.depth > 0)[..., None], own.depth.copy()
    # The best copy for the very back is the front, half a turn round.
    _lay(result, depth, wanted, own.detail, own.depth, 0, depth.shape[1] // 2, feather)
    samples = [each for each in samples if each.depth.max() > _OVERLAP]
    cores = [np.argwhere(each.depth[::2, ::2] > _OVERLAP) * 2 for each in samples]
    areas = np.array([len(core) * (not each.is_level) for core, each in zip(cores, samples, strict=True)], float)
    for _ in range(_MOST_COPIES):
        bare, laid = _probes(wanted, depth, int(random.integers(1 << 30)))
        if len(bare) < 4:
            break
        trials = [(index, 0) for index, each in enumerate(samples) if each.is_level]
        for index in random.choice(len(samples), _OTHER_HEIGHTS, p=areas / areas.sum()) if areas.any() else ():
            trials.append((index, int(random.choice(cores[index])[0] - random.choice(bare)[0])))
        best, placement = 0.0, None
        for index, rise in trials:
            sample = samples[index]
            worth, shift = _best_shift(result, bare, laid, sample.detail, sample.depth, rise, contrast)
            worth *= 1 if sample.is_level else float(lerp(*_OTHER_HEIGHT_WORTH, boldness))
            if worth > best:
                best, placement = worth, (sample.detail, sample.depth, rise, shift)
        if placement is None:
            break
        _lay(result, depth, wanted, *placement, feather)
    # What stays bare is plain, with no edge round it.
    return np.asarray(result * np.minimum(depth / _OVERLAP, 1)[..., None])


@kernel
def _probes(wanted: Array, depth: Array, seed: int) -> tuple[Array, Array]:
    """Random texels [N, (y, x)] that are still bare, and ones that are covered but near a copy's edge."""
    np.random.seed(seed)
    found, counts = np.empty((2, _PROBES, 2), np.int64), np.zeros(2, np.int64)
    for _ in range(60 * _PROBES):
        y, x = np.random.randint(depth.shape[0]), np.random.randint(depth.shape[1])
        kind = 0 if depth[y, x] < 0.6 * _OVERLAP else 1
        if wanted[y, x] and depth[y, x] < 5 * _OVERLAP and counts[kind] < _PROBES:
            found[kind, counts[kind], 0], found[kind, counts[kind], 1] = y, x
            counts[kind] += 1
        if counts[0] + counts[1] == 2 * _PROBES:
            break
    return found[0, : counts[0]], found[1, : counts[1]]


@kernel
def _best_shift(
    result: Array, bare: Array, laid: Array, detail: Array, depth: Array, rise: int, contrast: float
) -> tuple[float, int]:
    """The worth of the best placement at that height, and its shift. Texel (y, x) comes from (y + rise, x + shift)."""
    period = result.shape[1]
    covered, overlap, mismatch = np.zeros(period), np.zeros(period), np.zeros(period)
    first = max((depth.shape[1] - period) // 2, 0)
    last = min(first + period, depth.shape[1])
    for probe in range(len(bare) + len(laid)):
        is_bare = probe < len(bare)
        y, x = bare[probe] if is_bare else laid[probe - len(bare)]
        if not 0 <= y + rise < len(depth):
            continue
        for column in range(first, last):
            if depth[y + rise, column] <= (_OVERLAP if is_bare else 0):
                continue
            shift = column - first - x
            shift += period if shift < 0 else 0
            if is_bare:
                covered[shift] += 1
            else:
                overlap[shift] += 1
                mismatch[shift] += (detail[y + rise, column, 1] - result[y, x, 1]) ** 2
    # Unrelated texels differ by twice the contrast; a few of those are assumed, so that luck does not win.
    disagreement = (mismatch / (2 * contrast + 1e-4) + 4) / (overlap + 4)
    worth = covered * np.exp(-2 * disagreement)
    return worth.max(), int(worth.argmax())


@kernel
def _lay(
    result: Array,
    result_depth: Array,
    wanted: Array,
    detail: Array,
    depth: Array,
    rise: int,
    shift: int,
    feather: float,
) -> None:
    """The seam runs where both are equally far from their edges, and what lies further in is kept."""
    period = result.shape[1]
    first = max((depth.shape[1] - period) // 2, 0)
    for y in range(max(-rise, 0), min(len(result), len(depth) - rise)):
        for column in range(first, min(first + period, depth.shape[1])):
            new = min(depth[y + rise, column], _OVERLAP + 1.5 * feather)
            if new <= 0:
                continue
            x = (column - first - shift) % period
            old = result_depth[y, x]
            if wanted[y, x]:
                share = min(max(0.5 + (new - old) / (2 * min(feather, new + old)), 0.0), 1.0)
                for channel in range(3):
                    result[y, x, channel] += share * (detail[y + rise, column, channel] - result[y, x, channel])
                result_depth[y, x] = max(old, depth[y + rise, column] if share > 0.5 else 0)
