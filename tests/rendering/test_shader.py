import numpy as np
import pytest

from motion_core.rendering import shader
from motion_core.rendering.raster import ROTATED_GRID, rasterise
from motion_core.rendering.textures import Texture

SIDE, TEXELS = 16, 64
QUAD = np.array([[0, 2, 1], [1, 2, 3]], np.int32)


def shaded(atlas, photo, span):
    """The pixels and the photo's share on an evenly lit square that spans `span` texels of two plain RGBA colours."""
    corners = np.float32([(0, 0), (1, 0), (0, 1), (1, 1)])
    points, places = np.pad(corners * (SIDE + 2) - 1, ((0, 0), (0, 1))), 2.3 + span * corners
    values = np.ones((4, shader.VALUES), np.float32)
    values[:, [shader.PHOTO_X, shader.PHOTO_Y]] = places
    keys = rasterise(points, QUAD, (SIDE, SIDE), ROTATED_GRID).keys
    ramps = shader.ramps_of(points, QUAD, places[QUAD], values, np.zeros(2, bool), np.zeros(2, np.uint8), keys, 1.0)
    textures = [Texture.of(np.full((TEXELS, TEXELS, 4), colour, np.uint8)) for colour in (atlas, photo)]
    pixels, planes = np.zeros((SIDE, SIDE, 4), np.uint8), np.zeros((shader.PLANES, SIDE, SIDE), np.float32)
    shader.shade(ramps, keys, *textures, np.zeros((TEXELS, TEXELS), np.uint8), 0.0, 2, pixels, planes)
    return pixels, planes[shader.VISIBILITY]


@pytest.mark.parametrize("span", [7, 55], ids=["magnified", "between mip levels"])
@pytest.mark.parametrize("alpha", [0, 127, 128, 200, 255])
def test_the_photos_share_is_the_atlass_alpha(alpha, span):
    """From 128 up, a weighted alpha reaches the top bit of the word in which four channels are filtered at once."""
    atlas, photo = np.random.default_rng(alpha).integers(0, 256, (2, 3))
    pixels, share = shaded((*atlas, alpha), (*photo, 255), span)
    assert abs(share - alpha / 255).max() < 1e-3
    assert abs(pixels[..., :3] - (atlas + (photo - atlas) * alpha / 255)).max() <= 1
