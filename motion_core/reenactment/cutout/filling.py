"""Colours for what the picture does not show of a part."""

import cv2
import numpy as np

from ...common.arrays import Array, lerp, ramp
from ...common.imaging import Box, blur, grow, size_of, spread
from .figure import Figure, nearest

_SKIN_TONE = np.array([205.0, 160, 135])


def continued(colours: Array, labels: Array, known: Array, wanted: Array) -> tuple[Array, Array]:
    """Colours and labels with each garment in `known` carried on over `wanted` and a little beyond.

    Shade is spread smoothly and the weave is mirrored across the edge, so a print does not turn into a smear.
    """
    colours, labels = colours.copy(), labels.copy()
    box = Box.of_mask(known | wanted).grown(16).inside(size_of(known))
    patch, kinds, known = colours[box.slices], labels[box.slices], known[box.slices]
    # The last pixels before an edge hold its shadow, or the colour of what lay over it.
    clean = grow(known, -2.5)
    clean = clean if clean.sum() > 0.25 * known.sum() else known
    counts = np.bincount(kinds[clean], minlength=256)
    clean = clean & (counts >= min(0.04 * counts.sum(), counts.max()))[kinds]
    edge_rows, edge_columns = nearest(clean)
    kinds[~known] = kinds[edge_rows, edge_columns][~known]
    rows, columns = np.indices(known.shape)
    mirror = (2 * edge_rows - rows).clip(0, len(known) - 1), (2 * edge_columns - columns).clip(0, known.shape[1] - 1)
    original = patch.copy()
    for kind in np.unique(kinds[~known]):
        source, target = clean & (kinds == kind), ~known & (kinds == kind)
        shade = blur(spread(original, source), 4.0)
        weave = (original - shade) * source[..., None]
        usual = 3 * float(np.median(abs(weave[source]))) + 2  # stronger marks are a seam or a button, not weave
        weave = weave.clip(-usual, usual)
        patch[target] = shade[target] + 0.8 * weave[mirror[0][target], mirror[1][target]]
    return colours, labels


def typical_colour(figure: Figure, *choices: Array) -> Array:
    """The median colour of the first mask that has enough pixels."""
    for mask in choices:
        if figure.area(mask & figure.person) > 0.01:
            return np.asarray(np.median(figure.colours[mask & figure.person], 0))
    return _SKIN_TONE


def drawn_hand(figure: Figure, wrist: complex, tip: complex, tone: Array) -> tuple[Array, Array]:
    """Colours and alpha of a relaxed hand, with its thumb towards the body."""
    inward = np.sign(((figure.joints[1] - wrist) / (tip - wrist)).imag) or 1

    def stroke(points: list[complex], radii: list[float]) -> Array:
        return figure.reach([wrist + (tip - wrist) * complex(p.real, inward * p.imag) for p in points], radii)

    digits = [
        stroke([-0.2, 0.05, 0.4], [0.046, 0.046, 0.064]),
        stroke([0.15 + 0.08j, 0.38 + 0.23j, 0.6 + 0.27j], [0.028, 0.021, 0.016]),
        *(
            stroke(
                [0.42 + 1j * across, 0.7 * reach + 1.15j * across, reach + 1j * (across + 0.03)], [0.021, 0.018, 0.014]
            )
            for across, reach in ((0.135, 0.88), (0.045, 0.94), (-0.045, 0.9), (-0.13, 0.78))
        ),
    ]
    reach = np.minimum.reduce(digits)
    alpha = cv2.GaussianBlur((reach < 1).astype(np.float32), (0, 0), 0.6)
    roundness = lerp(1.03, 0.72, blur(ramp(reach, 0.3, 1.15), 0.7))
    return (tone * roundness[..., None]).astype(np.float32), alpha
