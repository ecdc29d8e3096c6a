"""Finding the people in one frame."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Array, Size, length
from ..imaging import size_of
from . import skeleton as sk
from .blazepose import BlazePose, Sighting
from .lite import Region

PRESENT = 0.5
_CORE = [sk.NOSE, sk.L_SHOULDER, sk.R_SHOULDER, sk.L_HIP, sk.R_HIP]


def views(size: Size) -> list[Region]:
    """The whole frame, then overlapping squares in which the detector can see smaller people."""
    longest = max(size)
    found = [Region(complex(*size) / 2, -1j * longest)]
    for side in (longest / 1.7, longest / 3):
        counts = [max(1, int(np.ceil((extent - side) / (0.7 * side))) + 1) for extent in size]
        xs, ys = (
            np.linspace(side / 2, extent - side / 2, count) if count > 1 else [extent / 2]
            for extent, count in zip(size, counts, strict=True)
        )
        found += [Region(complex(x, y), -1j * side) for y in ys for x in xs]
    return found


def stature(sighting: Sighting) -> float:
    """About the person's height in pixels."""
    return abs(sighting.next_region.up) / 1.35


def separation(first: Sighting, second: Sighting) -> float:
    """How far apart two heads and torsos are, in heights."""
    distance = length(first.points[_CORE, :2] - second.points[_CORE, :2])
    return float(np.median(distance)) / max(stature(first), stature(second))


def _is_among(region: Region, people: Sequence[Sighting]) -> bool:
    return any(abs(region.centre - person.next_region.centre) < 0.12 * stature(person) for person in people)


def find_people(
    model: BlazePose, frame: Array, within: Sequence[Region] | None = None, known: Sequence[Sighting] = ()
) -> list[Sighting]:
    """Everyone in the views `within` (by default all) who is not `known` already."""
    people = list(known)
    for view in views(size_of(frame)) if within is None else within:
        for region in model.detect(frame, view):
            if _is_among(region, people):
                continue
            person = model.settle(frame, region)
            whole = person.presence > 0.8 and person.scores[sk.NECK] > 0.5
            if whole and not any(_same_body(person, other) for other in people):
                people.append(person)
    return people[len(known) :]


def _same_body(new: Sighting, other: Sighting) -> bool:
    """Also true of a small figure that the detector imagines in a person's clothes."""
    if separation(new, other) < 0.1:
        return True
    if stature(new) > 0.6 * stature(other):
        return False
    cells = 256 * ((new.next_region.centre - other.region.centre) / (other.region.up * 1j) + 0.5 + 0.5j)
    return 0 <= cells.real < 256 and 0 <= cells.imag < 256 and other.mask_logits[int(cells.imag), int(cells.real)] > 0


def prominence(sighting: Sighting, size: Size) -> float:
    """Large, well seen and near the middle."""
    off_centre = abs(sighting.points[sk.NECK, 0] / size[0] - 0.5)
    return stature(sighting) * float(sighting.scores.mean()) * float(1 - 0.5 * min(off_centre, 1))
