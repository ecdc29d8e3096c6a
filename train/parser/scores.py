"""Intersection over union, in the 13 classes that remain when sides and skin are merged."""

from collections.abc import Iterable

import numpy as np

from motion_core.common.arrays import Array
from motion_core.parsing.labels import SHOES, SKIN, Label

_MERGED = np.arange(len(Label))
_MERGED[list(SHOES)], _MERGED[list(SKIN)] = Label.LEFT_SHOE, Label.FACE
_NAMES = {label: label.name.lower() for label in map(Label, np.unique(_MERGED))}
_NAMES |= {Label.LEFT_SHOE: "shoes", Label.FACE: "skin"}


def parsing_scores(pairs: Iterable[tuple[Array, Array]]) -> dict[str, float]:
    """From (predicted, true) label maps. True pixels outside the 18 labels are ignored."""
    count = len(Label)
    confusion = np.zeros((count, count))
    for predicted, truth in pairs:
        known = truth < count
        cells = _MERGED[truth[known]] * count + _MERGED[predicted[known]]
        confusion += np.bincount(cells, minlength=count**2).reshape(count, count)
    union = confusion.sum(0) + confusion.sum(1) - confusion.diagonal()
    classes = {name: float(confusion[label, label] / union[label]) for label, name in _NAMES.items() if union[label]}
    person = confusion[1:, 1:].sum() / max(confusion.sum() - confusion[0, 0], 1)
    return {"mean_iou": float(np.mean(list(classes.values()))), "person_iou": float(person), **classes}
