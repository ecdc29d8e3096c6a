"""DINOv2-small (Oquab et al., 2023) on torch's own layers. Importing a model zoo would add a third to a short job."""

import re
from collections.abc import Sequence

import torch
import torch.nn.functional as F
from einops import rearrange
from safetensors.torch import load_file
from torch import Tensor, nn

from ..common.devices import without_weights
from ..weights.store import hub_file

PATCH, WIDTH, DEPTH = 14, 384, 12
TAPS = (2, 5, 8, 11)
DINO_REPOSITORY, DINO_REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_HEADS, _GRID = 6, 37
_OUR_NAMES = {
    r"embeddings\.position_embeddings": "positions",
    r"embeddings\.patch_embeddings\.projection": "patches",
    r"embeddings\.": "",
    r"encoder\.layer": "blocks",
    r"attention\.output\.dense": "attn.proj",
    r"attention\.attention\.query": "attn.qkv",
    r"layer_scale(\d)\.lambda1": r"ls\1.gamma",
    r"^layernorm": "norm",
}


def normalised(pictures: Tensor) -> Tensor:
    """RGB in 0–1 [B, 3, H, W] as ImageNet backbones expect it."""
    mean, deviation = pictures.new_tensor([(0.485, 0.456, 0.406), (0.229, 0.224, 0.225)])[..., None, None].unbind()
    return (pictures - mean) / deviation


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.norm1, self.norm2 = (nn.LayerNorm(WIDTH, 1e-6) for _ in range(2))
        self.attn = nn.ModuleDict({"qkv": nn.Linear(WIDTH, 3 * WIDTH), "proj": nn.Linear(WIDTH, WIDTH)})
        self.mlp = nn.ModuleDict({"fc1": nn.Linear(WIDTH, 4 * WIDTH), "fc2": nn.Linear(4 * WIDTH, WIDTH)})
        self.ls1, self.ls2 = (nn.ParameterDict({"gamma": torch.empty(WIDTH)}) for _ in range(2))

    def forward(self, tokens: Tensor) -> Tensor:
        packed = self.attn["qkv"](self.norm1(tokens))
        query, key, value = rearrange(packed, "b n (part heads d) -> part b heads n d", part=3, heads=_HEADS)
        if query.requires_grad and query.device.type == "cpu":  # there the fused kernel is the slower way back
            attended = (query * query.shape[-1] ** -0.5 @ key.mT).softmax(-1) @ value
        else:
            attended = F.scaled_dot_product_attention(query, key, value)
        tokens = tokens + self.ls1["gamma"] * self.attn["proj"](attended.transpose(1, 2).flatten(2))
        output: Tensor = tokens + self.ls2["gamma"] * self.mlp["fc2"](F.gelu(self.mlp["fc1"](self.norm2(tokens))))
        return output


class Dino(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.patches = nn.Conv2d(3, WIDTH, PATCH, PATCH)
        self.cls_token, self.positions = (nn.Parameter(torch.empty(1, count, WIDTH)) for count in (1, 1 + _GRID**2))
        self.blocks, self.norm = nn.ModuleList(_Block() for _ in range(DEPTH)), nn.LayerNorm(WIDTH, 1e-6)

    def forward(self, pictures: Tensor, taps: Sequence[int] = TAPS) -> list[Tensor]:
        """`normalised` [B, 3, H, W], sides multiples of 14 -> the patch tokens [B, 384, h, w] after those blocks."""
        patches = self.patches(pictures)
        grid = self.positions[:, 1:].mT.unflatten(2, (_GRID, _GRID))
        patches = patches + F.interpolate(grid.float(), patches.shape[2:], mode="bicubic", antialias=True).to(grid)
        first = (self.cls_token + self.positions[:, :1]).expand(len(patches), -1, -1)
        tokens, maps = torch.cat([first, patches.flatten(2).mT], 1), []
        for index in range(max(taps) + 1):
            tokens = self.blocks[index](tokens)
            if index in taps:
                maps.append(self.norm(tokens[:, 1:]).mT.unflatten(2, patches.shape[2:]))
        return maps


def pretrained_dino() -> Dino:
    stored = load_file(hub_file(DINO_REPOSITORY, "model.safetensors", DINO_REVISION))
    weights = {}
    for name, tensor in stored.items():
        if re.search(r"\.key\.|\.value\.|mask_token", name):
            continue
        if ".query." in name:
            tensor = torch.cat([stored[name.replace("query", part)] for part in ("query", "key", "value")])
        for pattern, replacement in _OUR_NAMES.items():
            name = re.sub(pattern, replacement, name)
        weights[name] = tensor
    with without_weights():
        model = Dino()
    model.load_state_dict(weights, assign=True)
    return model.requires_grad_(False)
