"""From a coarse silhouette to a soft matte and colours that are free of the old background."""

import cv2
import numpy as np

from ..common.arrays import Array, lerp, ramp, to_bytes
from ..common.imaging import Box, blur, grow, resize, shrink, size_of, spread


def _local_colour(picture: Array, where: Array) -> Array:
    """The colour of the nearest pixels in `where`. It is smooth, so it is found on a small copy."""
    weight = shrink(where.astype(np.float32), 480)
    colours = shrink(picture * where[..., None], 480) / np.maximum(weight, 1e-6)[..., None]
    return resize(spread(colours, weight > 0.3), size_of(picture))


def refine_matte(picture: Array, chance: Array, band: float) -> Array:
    """Settle the pixels within `band` of the edge of `chance` [H, W] by which side's colour they have.

    Where the two sides look alike, `chance` stands.
    """
    inside = chance > 0.5
    sure_person, sure_background = grow(inside, -0.5 * band), ~grow(inside, band)
    if not sure_person.any() or not sure_background.any():
        return chance
    colours = picture.astype(np.float32)
    person, background = _local_colour(colours, sure_person), _local_colour(colours, sure_background)
    noise = _local_colour(((colours - background) ** 2).sum(2, keepdims=True).repeat(2, 2), sure_background)[..., 0]
    edge = ~grow(inside, -band) & ~sure_background
    colour, axis = (colours - background)[edge], (person - background)[edge]
    contrast = (axis**2).sum(1) + 1
    share = (colour * axis).sum(1) / contrast
    residual = ((colour - share[:, None] * axis) ** 2).sum(1)
    trust = contrast / (contrast + 6 * residual + 8 * noise[edge] + 200)
    prior = chance[edge].clip(0.01, 0.99)
    # The colour moves the decision; it cannot overrule a network that is sure.
    odds = np.log(prior / (1 - prior)) + 14 * trust * (share.clip(0, 1) - 0.45)
    votes = np.where(inside, np.float32(1), np.float32(-1))
    votes[edge] = np.tanh(odds / 3)
    # Neighbours vote together, or grain in the picture would fray the outline; clear colours then soften it.
    matte = ramp(blur(votes, 0.25 * band), -0.45, 0.45)
    unsure = trust * (blur(4 * matte * (1 - matte), 0.15 * band)[edge] * 1.5).clip(0, 1)
    matte[edge] = lerp(matte[edge], ramp(share, 0.05, 0.95), unsure)
    return np.asarray(cv2.GaussianBlur(matte, (0, 0), 0.5))


def foreground(picture: Array, matte: Array) -> Array:
    """uint8 [H, W, 3]: edge pixels with the background's share taken out (after Forte and Pitié, 2021)."""
    box = Box.of_mask(matte > 0).grown(8).inside(size_of(picture))
    colours, alpha = picture[box.slices].astype(np.float32), matte[box.slices][..., None]
    if (alpha < 0.02).any() and (alpha > 0.98).any():
        person = _local_colour(colours, grow(alpha[..., 0] > 0.9, -1.5))
        background = _local_colour(colours, alpha[..., 0] < 0.02)
        near = blur(colours * alpha**4, 1.5) + 0.02 * person
        person = near / (blur(alpha[..., 0] ** 4, 1.5)[..., None] + 0.02)
        estimate = person + alpha * (colours - alpha * person - (1 - alpha) * background)
        colours = np.where(alpha > 0.98, colours, estimate)
    result = picture.copy()
    result[box.slices] = to_bytes(colours)
    return result
