"""Made-up cloth, backdrops and shadows."""

import cv2
import numpy as np
from numpy.random import Generator

from motion_core.common.arrays import Array, Size, to_bytes
from motion_core.common.imaging import Box, blur, cover, resize, scaled, size_of
from motion_core.parsing.labels import Label

from .data import Example

_SCREENS = np.array([(20, 190, 60), (5, 245, 10), (70, 160, 80), (20, 70, 210)])


def dye(random: Generator) -> Array:
    """RGB, as often near white or black as clothes are."""
    kind = random.random()
    if kind < 0.35:
        return np.asarray(
            (random.uniform(200, 245) if kind < 0.22 else random.uniform(15, 60)) + random.normal(0, 4, 3)
        )
    return random.uniform(15, 240, 3)


def pattern(size: Size, random: Generator) -> Array:
    """Stripes, checks or blotches in a few dyes."""
    dyes, period = to_bytes(np.stack([dye(random) for _ in range(3)])), max(size) * random.uniform(0.012, 0.09)
    cells = (int(size[0] / period) + 2, int(size[1] / period) + 2)
    if random.random() < 0.5:
        noise = cv2.resize(random.standard_normal(cells[::-1], np.float32), size, interpolation=cv2.INTER_CUBIC)
        shown = (noise > random.uniform(0, 1)).view(np.uint8) + (noise > 1.2)
    else:
        across, down = (np.arange(count) / period % 1 < random.uniform(0.15, 0.6) for count in size)
        kind = random.integers(3)
        shown = (across & (kind != 0)).view(np.uint8) + (down & (kind != 1))[:, None]
    return np.asarray(cv2.GaussianBlur(dyes.take(shown, 0), (3, 3), 0))


def place(backdrop: Example, size: Size, random: Generator) -> Array:
    """The widest strip beside the backdrop's person, or else a patterned wall."""
    person = Box.of_mask(backdrop.labels != Label.BACKGROUND)
    strip = max(backdrop.picture[:, : person.left], backdrop.picture[:, person.right :], key=lambda part: part.size)
    if strip.shape[1] > 60 and random.random() < 0.93:
        return cover(np.hstack([strip, strip[:, ::-1]]), size)
    return resize(pattern(scaled(size, 0.5), random), size)


def studio_colour(worn: Array, random: Generator) -> Array:
    """White, a green or blue screen, any colour, or one close to the colour that is `worn`."""
    choices = (
        np.full(3, random.uniform(225, 265)),
        _SCREENS[random.integers(len(_SCREENS))] + random.normal(0, 12, 3),
        random.uniform(0, 255, 3),
        worn + random.choice([-1, 1]) * random.uniform(15, 40),
    )
    return np.asarray(choices[random.choice(4, p=(0.35, 0.25, 0.25, 0.15))])


def studio(colour: Array, size: Size, random: Generator) -> Array:
    """An unevenly lit wall, at times above a floor of another shade."""
    wall = cv2.resize(to_bytes(colour + random.normal(0, random.uniform(0, 12), (3, 2, 1))), size)
    if random.random() < 0.3:
        floor = wall[int(size[1] * random.uniform(0.6, 0.95)) :]
        floor[:] = cv2.convertScaleAbs(floor, alpha=random.uniform(0.6, 1.2))
    return wall


def shadowed(scenery: Array, person: Array, random: Generator) -> Array:
    """With the shadow of `person` [H, W] on the wall behind them, or on the floor from their feet."""
    size = size_of(person)
    small = resize(person.view(np.uint8), scaled(size, 0.25), nearest=True).astype(np.float32)
    height, feet = len(small), Box.of_mask(small).bottom - 0.02 * len(small)
    if random.random() < 0.4:
        matrix = np.array([[1, 0, random.normal(0, 0.04) * height], [0, 1, random.uniform(-0.02, 0.02) * height]])
    else:
        lean, depth = random.normal(0, 0.5), random.uniform(0.05, 0.4) * random.choice([1, 1, -1])
        matrix = np.array([[1, lean, -lean * feet], [0, depth, (1 - depth) * feet]])
    shadow = blur(cv2.warpAffine(small, matrix, size_of(small)), random.uniform(0.003, 0.02) * height)
    light = resize(to_bytes(255 * (1 - random.uniform(0.15, 0.7) * shadow)), size)
    return cv2.multiply(scenery, cv2.cvtColor(light, cv2.COLOR_GRAY2RGB), scale=1 / 255)
