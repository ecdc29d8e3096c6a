"""A transformers segmentation model in the parser's place."""

import json
import re
from pathlib import Path

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..errors import MotionError, blame
from ..weights.store import hub_file, is_repository
from .dino import normalised
from .labels import Label

_OTHER_NAMES = {"PANTS": "TROUSERS", "GLASSES": "SUNGLASSES"}
_MOST_PARAMETERS = 1_000_000_000


def is_transformers_model(name: str) -> bool:
    if not is_repository(name) or Path(name).exists():
        return Path(name, "config.json").is_file()
    return "model_type" in json.loads(hub_file(name, "config.json").read_bytes())


class HubParser(nn.Module):
    """Reads safetensors only and runs no remote code. Classes are matched to ATR's by name."""

    def __init__(self, name: str) -> None:
        super().__init__()
        try:
            from transformers import AutoConfig, AutoModelForSemanticSegmentation
        except ImportError as error:
            raise MotionError(f"{name}: this parser needs the transformers package") from error

        def fetch(filename: str) -> Path:
            return Path(name, filename) if Path(name).is_dir() else hub_file(name, filename)

        with blame(name, ValueError, RuntimeError):
            stated = json.loads(fetch("config.json").read_bytes())
            depths = [value for key, value in stated.items() if re.search("depths|layers|blocks", key)]
            if any(
                isinstance(count, int) and count > 200
                for depth in depths
                for count in (depth if isinstance(depth, list) else [depth])
            ):
                raise MotionError("its config asks for an absurd number of layers")
            config = AutoConfig.from_pretrained(fetch("config.json"), trust_remote_code=False)
            with torch.device("meta"):
                outline = AutoModelForSemanticSegmentation.from_config(config, trust_remote_code=False)
            if outline.num_parameters() > _MOST_PARAMETERS:
                raise MotionError("its config asks for more than a billion parameters")
            names = {int(index): re.sub(r"\W+", "_", text.upper()) for index, text in config.id2label.items()}
            found = {_OTHER_NAMES.get(text, text): index for index, text in names.items()}
            if missing := [label.name.lower() for label in Label if label.name not in found]:
                raise MotionError(f"it is not an ATR parser: it has no class for {', '.join(missing)}")
            self.order = [found[label.name] for label in Label]
            self.model, report = AutoModelForSemanticSegmentation.from_pretrained(
                fetch("model.safetensors").parent,
                config=config,
                use_safetensors=True,
                trust_remote_code=False,
                output_loading_info=True,
            )
            if report["missing_keys"]:
                raise MotionError("its weights are incomplete")
        self.eval()

    def forward(self, pictures: Tensor) -> Tensor:
        """RGB in 0–1 [B, 3, H, W] -> logits [B, 18, h, w]. These models are trained on 512² squares."""
        logits: Tensor = self.model(normalised(F.interpolate(pictures, (512, 512), mode="bilinear"))).logits
        return F.interpolate(logits[:, self.order], [side // 2 for side in pictures.shape[2:]], mode="bilinear")
