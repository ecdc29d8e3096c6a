"""Varying a training pair, so that few people stand for many."""

import cv2
import numpy as np

from motion_core.common.arrays import Array
from motion_core.pose import skeleton as sk


def varied(pair: dict[str, Array], random: np.random.Generator) -> dict[str, Array]:
    return _recoloured(_reshaped(pair, random), random)


def _reshaped(pair: dict[str, Array], random: np.random.Generator) -> dict[str, Array]:
    """Mirrored, leaning, broader or slimmer: source and target alike, so that it is another person."""
    size, mirrored, lean = np.array(pair["truth"].shape[:0:-1]), random.random() < 0.5, random.normal(0, 0.05)
    stretch = random.uniform(0.92, 1.15) * np.array([random.uniform(0.85, 1.2) * (-1 if mirrored else 1), 1])
    linear = np.array([[1, -lean], [lean, 1]]) * stretch
    shift = size / 2 - linear @ (size / 2) + random.uniform(-4, 4, 2)

    def moved(key: str) -> Array:
        planes = pair[key] if pair[key].dtype == np.uint8 else pair[key].astype(np.float32)
        own = planes.shape[:0:-1]
        matrix = np.column_stack([linear, shift * own / size + linear.sum(1) / 2 - 0.5])  # from a pixel's centre
        border = cv2.BORDER_REPLICATE if key == "fine_backdrop" else cv2.BORDER_CONSTANT
        flags = cv2.INTER_NEAREST if key == "origin" else cv2.INTER_LINEAR
        return np.stack([cv2.warpAffine(plane, matrix, own, flags=flags, borderMode=border) for plane in planes])

    result = {key: moved(key) for key, value in pair.items() if value.ndim == 3}
    on_grid = (linear * size / size[:, None]).astype(np.float32)
    for key in ("origin", "flow", "return_flow"):
        result[key] = np.tensordot(on_grid, result[key], 1)
    result["origin"] += ((2 * shift + linear @ size) / size - 1).astype(np.float32)[:, None, None]
    order = sk.MIRROR if mirrored else sk.BODY
    return result | {
        "joints": (pair["joints"] @ linear.T + shift)[order].astype(np.float32),
        "seen": pair["seen"][order],
    }


def _recoloured(pair: dict[str, Array], random: np.random.Generator) -> dict[str, Array]:
    order = random.permutation(3) if random.random() < 0.4 else np.arange(3)
    gain = (random.uniform(0.6, 1.2) * random.uniform(0.9, 1.1, (3, 1, 1))).astype(np.float32)
    inverted = random.random() < 0.15  # dark clothes are rare in footage, and common in photos

    def person(planes: Array) -> Array:
        colour, alpha = planes[order].astype(np.float32), planes[3]
        colour = ((alpha - colour if inverted else colour) * gain).clip(0, alpha)
        return np.concatenate([colour.astype(np.uint8), planes[3:]])

    recoloured = {key: person(pair[key]) for key in ("source", "rig", "truth", "fine_rig", "fine_truth")}
    return pair | recoloured | {"fine_backdrop": pair["fine_backdrop"][random.permutation(3)]}
