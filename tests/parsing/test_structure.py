import math

import pytest
import torch
import torch.nn.functional as F

from motion_core.parsing.structure import GaborConfig, _kernels, _strongest, structure_map, structure_preview

Y, X = torch.meshgrid(torch.arange(64.0), torch.arange(64.0), indexing="ij")


def grey(plane):
    return plane.expand(1, 3, -1, -1)


@pytest.mark.parametrize("degrees", [0, 22.5, 45, 90, 112.5, 157.5])
def test_gratings_give_their_angle(degrees):
    angle = math.radians(degrees)
    orientation, confidence = structure_map(
        grey(0.5 + 0.3 * torch.sin((X * math.cos(angle) + Y * math.sin(angle)) * 0.7))
    )[0, :, 16:48, 16:48]
    error = ((orientation * 180 - degrees + 90) % 180 - 90)[confidence >= confidence.median()]
    assert error.abs().max() < 6 and confidence.max() > 0.5


def test_the_factored_filters_answer_as_the_full_ones():
    picture = 255 * torch.rand(1, 1, 64, 64, generator=torch.Generator().manual_seed(0))
    full = F.conv2d(F.pad(picture, [12] * 4, "reflect"), _kernels(GaborConfig())).abs()
    response, best = _strongest(picture, GaborConfig())
    for found in (response, full.gather(1, best.long())):
        assert (found - full.amax(1, True)).abs().mean() < 0.01 * response.mean()


def test_both_edge_polarities_count_alike():
    rising = 0.4 + 0.05 * (X > 31.5)
    up, down = structure_map(grey(rising))[0, 1], structure_map(grey(rising.flip(1)))[0, 1]
    assert up[32, 31] > 0.1 and up[32, 5] < 1e-3 and torch.allclose(up[:, 31:33], down[:, 31:33], atol=0.03)


def test_a_batch_is_its_pictures_and_black_is_white_in_the_preview():
    pictures = torch.rand(3, 3, 500, 70, generator=torch.Generator().manual_seed(0))
    pictures[2] = 0
    together = structure_map(pictures)
    assert torch.allclose(together[1, 1], structure_map(pictures[1:2])[0, 1], atol=1e-3)
    assert (structure_preview(together[2].numpy()) == 255).all()
