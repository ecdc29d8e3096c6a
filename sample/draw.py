"""Draws the sample character and scene that the demo, templates and tests use. Run it to remake them."""

from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFilter
from scipy.interpolate import PchipInterpolator

WIDTH, HEIGHT, SUPERSAMPLING = 720, 960, 3
SKIN, HAIR, INK = (232, 180, 146), (70, 42, 32), (44, 36, 44)
JACKET, SHIRT, JEANS, SHOES = (226, 96, 52), (248, 242, 228), (52, 84, 138), (245, 245, 245)
Colour = tuple[int, int, int]
Point = tuple[float, float]


class Sketch:
    """Shapes in picture pixels with x measured from the middle, each lit from the upper left."""

    def __init__(self) -> None:
        self.image = Image.new("RGBA", (WIDTH * SUPERSAMPLING, HEIGHT * SUPERSAMPLING))

    def _places(self, points: list[Point] | np.ndarray) -> list[Point]:
        return [((x + WIDTH / 2) * SUPERSAMPLING, y * SUPERSAMPLING) for x, y in points]

    def shape(self, outline: list[Point], colour: Colour, shaded: bool = True) -> None:
        """A smooth closed curve through `outline`."""
        count = len(outline)
        curve = PchipInterpolator(np.arange(3 * count), outline * 3)(np.linspace(count, 2 * count, 30 * count))
        mask = Image.new("L", self.image.size)
        ImageDraw.Draw(mask).polygon(self._places(curve), 255)
        self.image.paste(colour, mask=mask)
        if shaded:
            lit = mask.transform(mask.size, Image.Transform.AFFINE, (1, 0, 26, 0, 1, 8)).filter(
                ImageFilter.GaussianBlur(18)
            )
            shadow = np.asarray(mask) * (1 - np.asarray(lit) / 255) * 0.55
            self.image.paste(
                tuple(int(0.55 * channel) for channel in colour), mask=Image.fromarray(shadow.astype(np.uint8))
            )
            self.line(list(curve), tuple(int(0.45 * channel) for channel in colour), 1.2)

    def line(self, points: list[Point], colour: tuple[int, ...], width: float) -> None:
        ImageDraw.Draw(self.image).line(self._places(points), colour, round(width * SUPERSAMPLING), "curve")

    def dot(self, x: float, y: float, across: float, down: float, colour: Colour) -> None:
        ImageDraw.Draw(self.image).ellipse(self._places([(x - across, y - down), (x + across, y + down)]), colour)


def _mirrored(half: list[Point]) -> list[Point]:
    return half + [(-x, y) for x, y in reversed(half) if x]


def character() -> Image.Image:
    sketch = Sketch()
    for side in (1, -1):

        def on_side(*points: Point, side: int = side) -> list[Point]:
            return [(side * x, y) for x, y in points]

        sketch.shape(on_side((38, 842), (66, 842), (72, 868), (88, 890), (80, 900), (40, 898), (34, 880)), SHOES)
        sketch.line(on_side((37, 892), (60, 895), (86, 893)), JACKET, 3)
        sketch.shape(
            on_side(
                (-4, 500),
                (62, 500),
                (72, 560),
                (72, 690),
                (74, 760),
                (70, 852),
                (34, 852),
                (26, 760),
                (22, 690),
                (2, 580),
            ),
            JEANS,
        )
        sketch.line(on_side((30, 536), (46, 552), (68, 554)), (36, 58, 100), 1.5)
        sketch.line(on_side((34, 700), (48, 706), (64, 700)), (36, 58, 100), 1.5)
    sketch.shape(_mirrored([(0, 270), (17, 272), (18, 305), (36, 322), (0, 350)]), SKIN)
    sketch.shape(_mirrored([(0, 338), (20, 316), (50, 326), (56, 420), (58, 526), (0, 532)]), SHIRT)
    for y in range(362, 520, 22):
        sketch.line([(-40, y), (0, y + 3), (40, y)], (60, 130, 140), 7)
    for side in (1, -1):

        def on_side(*points: Point, side: int = side) -> list[Point]:
            return [(side * x, y) for x, y in points]

        sketch.shape(
            on_side((21, 308), (48, 319), (74, 332), (68, 400), (61, 460), (68, 534), (30, 538), (25, 440), (26, 360)),
            JACKET,
        )
        sketch.line(on_side((36, 478), (56, 494)), (130, 50, 28), 2)
        sketch.shape(
            on_side(
                (124, 528),
                (143, 521),
                (156, 552),
                (162, 584),
                (152, 596),
                (140, 584),
                (134, 562),
                (127, 572),
                (122, 562),
            ),
            SKIN,
        )
        for x in (146, 152):
            sketch.line(on_side((x - 3, 570), (x + 2, 590)), (170, 118, 92), 1)
        sketch.shape(
            on_side((58, 326), (82, 334), (99, 370), (123, 432), (149, 522), (120, 533), (88, 448), (62, 386)), JACKET
        )
        sketch.line(on_side((118, 522), (146, 512)), SHIRT, 5)
        sketch.dot(side * 36, 250, 6, 10, (214, 160, 128))
    sketch.shape(_mirrored([(0, 198), (26, 206), (35, 232), (33, 264), (20, 287), (0, 295)]), SKIN)
    sketch.shape(
        [
            (-37, 246),
            (-43, 214),
            (-28, 188),
            (4, 179),
            (34, 190),
            (43, 216),
            (36, 246),
            (30, 222),
            (10, 213),
            (-14, 221),
            (-30, 222),
        ],
        HAIR,
    )
    for side in (1, -1):
        sketch.dot(side * 14, 245, 7, 4.5, (255, 255, 255))
        sketch.dot(side * 14, 245, 3.8, 4.2, INK)
        sketch.line([(side * 7, 242), (side * 14, 240), (side * 22, 243)], INK, 1.4)
        sketch.line([(side * 7, 234), (side * 15, 232), (side * 23, 235)], HAIR, 2.6)
    sketch.line([(1, 249), (4, 262), (-3, 264)], (180, 124, 98), 1.5)
    sketch.shape([(-12, 272), (0, 274), (12, 272), (6, 280), (-6, 280)], (170, 70, 66), shaded=False)
    sketch.line([(-9, 274), (0, 275.5), (9, 274)], (255, 255, 255), 2)
    return sketch.image.resize((WIDTH, HEIGHT), Image.Resampling.LANCZOS)


def scene() -> Image.Image:
    """A brick wall over floorboards."""
    random = np.random.default_rng(1)
    image = Image.new("RGB", (WIDTH, HEIGHT), (214, 222, 218))
    draw = ImageDraw.Draw(image)
    for row, y in enumerate(range(0, 780, 30)):
        for x in range(-36 * (row % 2), WIDTH, 72):
            draw.rectangle(
                (x + 1, y + 1, x + 69, y + 27), tuple((np.array([184, 204, 200]) + random.integers(-5, 6)).tolist())
            )
    for y in range(780, HEIGHT, 20):
        draw.rectangle(
            (0, y, WIDTH, y + 20), tuple((np.array([190, 156, 118]) + random.integers(-8, 9)).tolist()), (150, 118, 86)
        )
    draw.rectangle((0, 764, WIDTH, 782), (238, 238, 232))
    return image.filter(ImageFilter.GaussianBlur(1))


if __name__ == "__main__":
    picture = scene()
    picture.save(Path(__file__).with_name("scene.png"), optimize=True)
    figure = character()
    picture.paste(figure, mask=figure)
    picture.save(Path(__file__).with_name("sample.png"), optimize=True)
