"""Cross-shaped window attention (Dong et al., CSWin Transformer). Features are [B, H, W, C] throughout."""

import math
from collections import OrderedDict

import torch
import torch.nn.functional as F
from einops import rearrange
from torch import Tensor, nn


class Conv(nn.Conv2d):
    """A convolution on [B, H, W, C]."""

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


def _attend(query: Tensor, key: Tensor, value: Tensor) -> Tensor:
    if query.device.type != "cpu":
        return F.scaled_dot_product_attention(query, key, value)
    with torch.autocast("cpu", enabled=False):  # for short stripes the half-precision kernel is many times slower
        return F.scaled_dot_product_attention(query.float(), key.float(), value.float()).to(value.dtype)


class StripeAttention(nn.Module):
    """Half the heads attend within horizontal stripes and half within vertical ones; with no `stripe`, everywhere."""

    def __init__(self, width: int, heads: int, stripe: int | None) -> None:
        super().__init__()
        self.heads, self.stripe = heads // 2, stripe
        self.query, self.key_value, self.out = (
            nn.Linear(width, width),
            nn.Linear(width, 2 * width),
            nn.Linear(width, width),
        )
        self.positions = nn.ModuleList(Conv(width // 2, width // 2, 3, padding=1, groups=width // 2) for _ in range(2))

    def windows(self, height: int, width: int) -> list[tuple[int, int]]:
        if self.stripe is None:
            return [(height, width)] * 2
        return [(math.gcd(self.stripe, height), width), (height, math.gcd(self.stripe, width))]

    def forward(self, features: Tensor, context: Tensor) -> Tensor:
        _, height, width, _ = features.shape
        queries, keys_values = self.query(features).chunk(2, -1), self.key_value(context).chunk(4, -1)
        halves = []
        for half, (rows, columns) in enumerate(self.windows(height, width)):
            query, key, value = (
                rearrange(each, "b (y h) (x w) c -> (b y x) h w c", h=rows, w=columns)
                for each in (queries[half], keys_values[half], keys_values[2 + half])
            )
            attended = _attend(
                *(
                    rearrange(each, "n h w (heads d) -> n heads (h w) d", heads=self.heads)
                    for each in (query, key, value)
                )
            )
            mixed = rearrange(attended, "n heads (h w) d -> n h w (heads d)", h=rows) + self.positions[half](value)
            halves.append(rearrange(mixed, "(b y x) h w c -> b (y h) (x w) c", y=height // rows, x=width // columns))
        output: Tensor = self.out(torch.cat(halves, -1))
        return output


class SelfAttention(nn.Module):
    def __init__(self, width: int, heads: int, stripe: int) -> None:
        super().__init__()
        self.norm, self.attention = nn.LayerNorm(width), StripeAttention(width, heads, stripe)

    def forward(self, features: Tensor) -> Tensor:
        normed = self.norm(features)
        output: Tensor = features + self.attention(normed, normed)
        return output


class FeedForward(nn.Module):
    def __init__(self, width: int, ratio: int) -> None:
        super().__init__()
        wide = ratio * width
        self.norm = nn.LayerNorm(width)
        self.mlp = nn.Sequential(OrderedDict(fc1=nn.Linear(width, wide), act=nn.GELU(), fc2=nn.Linear(wide, width)))

    def forward(self, features: Tensor) -> Tensor:
        output: Tensor = features + self.mlp(self.norm(features))
        return output
