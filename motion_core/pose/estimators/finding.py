"""Finding the people in one frame."""

from collections.abc import Sequence

import numpy as np

from ...common.arrays import Array, Size, length, to_complex
from ...common.imaging import size_of
from .. import skeleton as sk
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


def _is_among(face: complex, region: Region, people: Sequence[Sighting]) -> bool:
    """By the face too: in a view that cuts a person, the detector may hang a body from it in any direction."""
    return any(
        abs(region.centre - person.next_region.centre) < 0.12 * stature(person)
        or abs(face - to_complex(person.points[sk.NOSE])) < 0.05 * stature(person)
        for person in people
    )


def find_people(
    model: BlazePose, frame: Array, within: Sequence[Region] | None = None, known: Sequence[Sighting] = ()
) -> list[Sighting]:
    """Everyone in the views `within` (by default all) who is not `known` already."""
    people = list(known)
    for view in views(size_of(frame)) if within is None else within:
        for face, region in model.detect(frame, view):
            if _is_among(face, region, people):
                continue
            person = model.settle(frame, region)
            known_already = _is_among(complex(*person.points[sk.NOSE, :2]), person.next_region, people)
            if is_convincing(person) and not known_already and not any(same_body(person, other) for other in people):
                people.append(person)
    return people[len(known) :]


def is_convincing(sighting: Sighting) -> bool:
    """The model also sees people in table legs and folds, but gives those a thin silhouette."""
    substantial = (sighting.mask_logits > 0).mean() > 0.065 or sighting.presence > 0.997
    return bool(sighting.presence > 0.8 and substantial and sighting.scores[sk.NECK] > 0.5)


def same_body(first: Sighting, second: Sighting) -> bool:
    """Also true of a figure that the detector imagines in a person's clothes."""
    return separation(first, second) < 0.06 or max(_share_within(first, second), _share_within(second, first)) > 0.7


def _share_within(inner: Sighting, outer: Sighting) -> float:
    joints = [sk.NOSE, sk.NECK, sk.MID_HIP, *sk.LIMB_JOINTS]
    places = outer.region.relative(to_complex(inner.points[joints][inner.scores[joints] > 0.3]))
    x, y = ((256 * each).clip(0, 255).astype(int) for each in (places.real, places.imag))
    return float((outer.mask_logits[y, x] > -1).mean()) if len(places) else 0.0


def prominence(sighting: Sighting, size: Size) -> float:
    """Large, well seen and near the middle."""
    off_centre = abs(sighting.points[sk.NECK, 0] / size[0] - 0.5)
    return stature(sighting) * float(sighting.scores.mean()) * float(1 - 0.5 * min(off_centre, 1))
