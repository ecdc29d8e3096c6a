import numpy as np
import pytest
from scipy.ndimage import map_coordinates

from motion_core.rendering import ramps, shader
from motion_core.rendering.raster import ROTATED_GRID, rasterise
from motion_core.rendering.textures import Lookup, Texture, look_up

SIDE, TEXELS = 16, 64
QUAD = np.array([[0, 2, 1], [1, 2, 3]], np.int32)


def shaded(atlas, photo, span):
    """The pixels and the photo's share on an evenly lit square that spans `span` texels of two plain RGBA colours."""
    corners = np.float32([(0, 0), (1, 0), (0, 1), (1, 1)])
    points, places = np.pad(corners * (SIDE + 2) - 1, ((0, 0), (0, 1))), 2.3 + span * corners
    values = np.ones((4, ramps.VALUES), np.float32)
    values[:, [ramps.PHOTO_X, ramps.PHOTO_Y]] = places
    keys = rasterise(points, QUAD, (SIDE, SIDE), ROTATED_GRID).keys
    table = ramps.ramps_of(points, QUAD, places[QUAD], values, np.zeros(2, bool), np.zeros(2, np.uint8), 2, 1.0)
    textures = [Texture.of(np.full((TEXELS, TEXELS, 4), colour, np.uint8)) for colour in (atlas, photo)]
    pixels, planes = np.zeros((SIDE, SIDE, 4), np.uint8), np.zeros((shader.PLANES, SIDE, SIDE), np.float32)
    shader.shade(table, keys, *textures, np.zeros((TEXELS, TEXELS), np.uint8), 2, pixels, planes)
    return pixels, planes[shader.VISIBILITY]


@pytest.mark.parametrize("span", [7, 55], ids=["magnified", "between mip levels"])
@pytest.mark.parametrize("alpha", [0, 127, 128, 200, 255])
def test_the_photos_share_is_the_atlass_alpha(alpha, span):
    atlas, photo = np.random.default_rng(alpha).integers(0, 256, (2, 3))
    pixels, share = shaded((*atlas, alpha), (*photo, 255), span)
    assert abs(share - alpha / 255).max() < 1e-3
    assert abs(pixels[..., :3] - (atlas + (photo - atlas) * alpha / 255)).max() <= 1


@pytest.mark.parametrize("seed", range(4))
def test_a_lookup_is_bilinear_within_each_level_and_linear_between_two(seed):
    random = np.random.default_rng(seed)
    texture = Texture.of(random.integers(0, 256, (*random.integers(90, 200, 2), 4), np.uint8), enlarge=seed % 2 == 1)
    places = np.float32([*random.uniform(-3, 60, (2, 100)), random.uniform(-2, 3, 100).clip(0)])
    lookup = Lookup.of(100)
    look_up(texture, places, lookup)
    expected = np.zeros((4, 100))
    for level in range(4):
        at = places[1::-1].clip(0) * texture.zoom / 2**level
        found = [map_coordinates(plane, at, float, order=1) for plane in np.moveaxis(texture.level(level), 2, 0)]
        expected += (1 - abs(places[2] - level)).clip(0) * found
    assert abs(lookup.colours - expected).max() < 0.1
