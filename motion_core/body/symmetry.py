"""Lending what the photo shows of one side to the other: a far cheek, or the inside of a shoe."""

import numpy as np

from ..common.arrays import lerp, ramp
from .bones import FEET, Part
from .projection import Swatch


def lend_to_twins(swatches: list[Swatch]) -> None:
    """The charts of the head and the feet are symmetric, and a shoe's two sides are nearly alike."""
    head, (left, right) = swatches[Part.HEAD], (swatches[foot] for foot in FEET)
    for borrower, lender in ((left, right), (right, left), (left, left), (right, right), (head, head)):
        _lend(borrower, lender)


def _lend(borrower: Swatch, lender: Swatch) -> None:
    colours, materials, trust = (each[:, ::-1] for each in (lender.colours, lender.materials, lender.trust))
    # Not where its own view is about as good, or a feature would show twice.
    added = trust * (1 - borrower.trust) * ramp(trust - borrower.trust, 0.2, 0.6)
    share = added / np.maximum(borrower.trust + added, 1e-6)
    borrower.colours = lerp(borrower.colours, colours, share[..., None]).astype(np.float32)
    borrower.materials = np.where(share > 0.5, materials, borrower.materials)
    borrower.trust = borrower.trust + added
