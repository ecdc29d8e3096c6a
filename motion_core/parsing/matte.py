"""From a coarse silhouette to a soft matte and colours that are free of the old background."""

import cv2
import numpy as np

from ..common.arrays import Array, greatest, lerp, ramp, to_bytes
from ..common.imaging import Box, blur, grow, resize, shrink, size_of, spread, touching

_LONGEST_TIP = 6  # bands
_CLUTTER = 0.1  # the share of a plain background that is further than the first of these
_PLAIN, _TIP_CONTRAST = 12, (25, 70)  # levels of 255 from the background's local colour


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


def with_tips(picture: Array, matte: Array, band: float) -> Array:
    """Follow a feather, a horn or a tuft to its end against a plain background. The network's outline cuts them off."""
    inside = matte > 0.5
    far = ~grow(inside, _LONGEST_TIP * band)
    if not inside.any() or not far.any():
        return matte
    colours = picture.astype(np.float32)
    background = blur(_local_colour(colours, far), 2 * band)
    contrast, clear = greatest(abs(colours - background)), ~grow(inside, band)
    is_plain = blur(clear & (contrast > _PLAIN), 4 * band) < _CLUTTER * blur(clear, 4 * band)
    odd = ~inside & (contrast > _TIP_CONTRAST[0])
    # What goes on, or is broad, belongs to the scene. So does what lies beside the feet.
    top, bottom = Box.of_mask(inside)[1::2]
    is_low = np.arange(len(matte))[:, None] > top + (bottom - top) / 4
    scenery = touching(odd, far | is_low | grow(odd, -band)) | ~is_plain
    tips = touching(odd & ~scenery, grow(inside, 1.5)) & grow(odd & ~grow(inside, 1.5 * band), 2 * band)
    return np.asarray(np.maximum(matte, grow(tips, 1) * ramp(contrast, *_TIP_CONTRAST)), np.float32)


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
