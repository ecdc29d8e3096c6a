"""MotionFormer's losses, and the discriminator that two of them need."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor, nn
from torch.nn.utils.parametrizations import spectral_norm

from motion_core.rendering.correction import identity_grid

_TEMPERATURE = 0.01
_MUTUAL_SAMPLES = 128


def mutual_loss(warped: Tensor, generated: Tensor) -> Tensor:
    """How far from its own place each warped feature [B, h, w, C] finds its best match among the generated ones.

    A random sample of the places estimates the mean, at a fraction of the full comparison's cost.
    """
    places = identity_grid(warped[..., 0]).flatten(1).T
    chosen = torch.randperm(len(places), device=places.device)[:_MUTUAL_SAMPLES]
    with torch.autocast(warped.device.type, enabled=False):
        queries, keys = (F.normalize(each.flatten(1, 2).float(), dim=-1) for each in (warped, generated))
        matches = torch.softmax(queries[:, chosen] @ keys.mT / _TEMPERATURE, -1) @ places
    return (matches - places[chosen]).abs().sum(-1).mean()


def feature_loss(outputs: Sequence[Tensor], truths: Sequence[Tensor]) -> Tensor:
    return torch.stack(
        [F.l1_loss(output.float(), truth.float()) for output, truth in zip(outputs, truths, strict=True)]
    ).sum()


def cosine_loss(outputs: Sequence[Tensor], truths: Sequence[Tensor]) -> Tensor:
    """For transformer tokens, whose direction carries the meaning."""
    return torch.stack(
        [
            1 - F.cosine_similarity(output.float(), truth.float()).mean()
            for output, truth in zip(outputs, truths, strict=True)
        ]
    ).sum()


def style_loss(outputs: Sequence[Tensor], truths: Sequence[Tensor]) -> Tensor:
    def grams(maps: Sequence[Tensor]) -> list[Tensor]:
        scaled = [each.flatten(2) / each[0, 0].numel() ** 0.5 for each in maps]
        return [each @ each.mT for each in scaled]

    return feature_loss(grams(outputs), grams(truths))


def squares_loss(output: Tensor, truth: Tensor) -> Tensor:
    """The root of each sample's mean square: it heeds a picture's largest errors, but not a batch's worst picture."""
    return ((output - truth).square().flatten(1).mean(1) + 1e-8).sqrt().mean()


def smoothness_loss(flow: Tensor) -> Tensor:
    return flow.diff(dim=2).abs().mean() + flow.diff(dim=3).abs().mean()


def shrinking_loss(flow: Tensor, alpha: Tensor) -> Tensor:
    """How much more than a tenth a backward flow [B, 2, H, W] shrinks what `alpha` [B, H, W] covers."""
    height, width = alpha.shape[1:]
    divergence = (flow[:, 0, 1:].diff(dim=2) * width + flow[:, 1, :, 1:].diff(dim=1) * height) / 2
    return (F.relu(divergence - 0.1) * alpha[:, 1:, 1:]).mean()


def hinge_loss(real: Tensor, fake: Tensor) -> Tensor:
    return F.relu(1 - real).mean() + F.relu(1 + fake).mean()


class Discriminator(nn.Module):
    """A spectrally normalised PatchGAN that sees only the picture."""

    def __init__(self, width: int) -> None:
        super().__init__()
        widths = [3, width, 2 * width, 4 * width, 8 * width]
        self.stages = nn.ModuleList(
            nn.Sequential(
                spectral_norm(nn.Conv2d(widths[stage], widths[stage + 1], 4, 2 if stage < 3 else 1, 1)),
                nn.LeakyReLU(0.2),
            )
            for stage in range(4)
        )
        self.stages.append(spectral_norm(nn.Conv2d(widths[-1], 1, 4, 1, 1)))

    def forward(self, pictures: Tensor) -> list[Tensor]:
        """Every stage's activations; the last is the score of each patch."""
        maps = [(2 * pictures - 1).contiguous(memory_format=torch.channels_last)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[1:]
