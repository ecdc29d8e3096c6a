"""The parser: DINOv2-small (Oquab et al., 2023) with its last blocks tuned, under a small convolutional decoder."""

import re
from dataclasses import asdict, dataclass
from typing import Any

import torch
import torch.nn.functional as F
from einops import rearrange
from safetensors.torch import load_file
from timm.data.constants import IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD
from timm.layers.conv_bn_act import ConvNormAct
from timm.models.vision_transformer import VisionTransformer
from torch import Tensor, nn

from ..errors import MotionError
from ..weights.checkpoint import Checkpoint, halved
from ..weights.store import hub_file
from .labels import Label

KIND = "parser"
PATCH = 14
DINO_REPOSITORY, DINO_REVISION = "facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056"
_TAPS = (2, 5, 8, 11)
_TIMM_NAMES = {
    r"embeddings\.position_embeddings": "pos_embed",
    r"embeddings\.patch_embeddings\.projection": "patch_embed.proj",
    r"embeddings\.": "",
    r"encoder\.layer": "blocks",
    r"attention\.output\.dense": "attn.proj",
    r"attention\.attention\.query": "attn.qkv",
    r"layer_scale(\d)\.lambda1": r"ls\1.gamma",
    r"^layernorm": "norm",
}


def normalised(pictures: Tensor) -> Tensor:
    """RGB in 0–1 [B, 3, H, W] as ImageNet backbones expect it."""
    mean, deviation = (pictures.new_tensor(v)[:, None, None] for v in (IMAGENET_DEFAULT_MEAN, IMAGENET_DEFAULT_STD))
    return (pictures - mean) / deviation


def pretrained_dino() -> VisionTransformer:
    """Meta's weights in timm's model, which imports seconds faster than transformers' own."""
    stored = load_file(hub_file(DINO_REPOSITORY, "model.safetensors", DINO_REVISION))
    weights = {}
    for name, tensor in stored.items():
        if re.search(r"\.key\.|\.value\.|mask_token", name):
            continue
        if ".query." in name:
            tensor = torch.cat([stored[name.replace("query", part)] for part in ("query", "key", "value")])
        for pattern, replacement in _TIMM_NAMES.items():
            name = re.sub(pattern, replacement, name)
        weights[name] = tensor
    with torch.device("meta"):
        model = VisionTransformer(
            518,
            PATCH,
            num_classes=0,
            embed_dim=384,
            num_heads=6,
            init_values=1,
            dynamic_img_size=True,
            weight_init="skip",
        )
    model.load_state_dict(weights, assign=True)
    return model.requires_grad_(False)


@dataclass(frozen=True)
class ParserConfig:
    tuned_blocks: int = 3
    """How many of the backbone's last blocks learn, and so are stored."""
    width: int = 96
    """Channels of the decoder's coarsest level."""

    def __post_init__(self) -> None:
        if not (0 <= self.tuned_blocks <= 12 and 8 <= self.width <= 512):
            raise MotionError(f"{self} asks for sizes that no parser has")


class ParserNetwork(nn.Module):
    def __init__(self, config: ParserConfig) -> None:
        super().__init__()
        self.config = config
        self.backbone = pretrained_dino()
        self.backbone.blocks[12 - config.tuned_blocks :].requires_grad_(True)
        fine, middle, coarse = config.width // 4, config.width // 2, config.width
        self.detail = nn.ModuleList(
            ConvNormAct(inputs, outputs, 3, stride=2)
            for inputs, outputs in ((3, fine), (fine, middle), (middle, coarse))
        )
        self.context = nn.Sequential(ConvNormAct(384 * len(_TAPS), 2 * coarse, 1), ConvNormAct(2 * coarse, coarse, 3))
        self.merge = nn.ModuleList(
            nn.Sequential(ConvNormAct(2 * inputs, inputs, 3), ConvNormAct(inputs, outputs, 1))
            for inputs, outputs in ((coarse, middle), (middle, fine), (fine, fine))
        )
        self.coarse_head = nn.Conv2d(coarse, len(Label), 1)
        self.fine_head = nn.Conv2d(fine, len(Label), 1)

    def forward(self, pictures: Tensor) -> Tensor:
        """RGB in 0–1 [B, 3, H, W], sides multiples of 14 -> logits [B, 18, H/2, W/2]."""
        pictures = normalised(pictures).contiguous(memory_format=torch.channels_last)
        taps: Any = self.backbone.forward_intermediates(
            pictures, indices=list(_TAPS), norm=True, output_fmt="NLC", intermediates_only=True
        )
        context = self.context(rearrange(taps, "tap b (h w) c -> b (tap c) h w", h=pictures.shape[2] // PATCH))
        details = [pictures]
        for stage in self.detail:
            details.append(stage(details[-1]))
        features = context
        for merge, detail in zip(self.merge, details[:0:-1], strict=True):
            features = merge(torch.cat([F.interpolate(features, detail.shape[2:], mode="bilinear"), detail], 1))
        coarse = F.interpolate(self.coarse_head(context), features.shape[2:], mode="bilinear")
        logits: Tensor = coarse + self.fine_head(features)
        return logits

    def checkpoint(self) -> Checkpoint:
        weights = self.state_dict()
        return Checkpoint(KIND, asdict(self.config), halved({name: weights[name] for name in self._own_names()}))

    @classmethod
    def from_checkpoint(cls, checkpoint: Checkpoint) -> "ParserNetwork":
        network = cls(ParserConfig(**checkpoint.config))
        if set(checkpoint.tensors) != set(network._own_names()):
            raise MotionError("its tensors do not match its config")
        network.load_state_dict(checkpoint.tensors, strict=False)
        return network.eval()

    def _own_names(self) -> list[str]:
        tuned = tuple(f"backbone.blocks.{11 - index}." for index in range(self.config.tuned_blocks))
        return [name for name in self.state_dict() if name.startswith(tuned) or not name.startswith("backbone.")]
