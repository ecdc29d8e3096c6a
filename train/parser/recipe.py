"""Training the parser."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from motion_core.common.arrays import Array
from motion_core.common.devices import autocast
from motion_core.common.files import files_in
from motion_core.common.imaging import resize, size_of
from motion_core.media.reading import VIDEO_SUFFIXES
from motion_core.parsing.framing import network_size, person_box
from motion_core.parsing.labels import Label, tinted
from motion_core.parsing.network import ParserConfig, ParserNetwork
from motion_core.weights.checkpoint import Checkpoint

from ..loop import Batch, LoopConfig, Recipe, Trainer, Validation
from ..options import Input, Output
from ..sheets import contact_sheet
from .augment import augment
from .data import SOME_PERSON, LabelledFolder, load_example, prepare_footage, prepare_photos
from .scores import parsing_scores

_OUTLINE = 4.0  # the added weight of a pixel at the person's outline


def label_shares(labels: Tensor) -> tuple[Tensor, Tensor]:
    """[B, H, W] -> how much of each of the network's 2×2 cells has each label [B, 18, h, w], and `SOME_PERSON`.

    Taking one pixel of the four would move every border by half a pixel.
    """
    cells = F.pixel_unshuffle(labels[:, None], 2)
    wanted = labels.new_tensor([*Label, SOME_PERSON])[:, None, None, None]
    shares = (cells[:, None] == wanted).sum(2, dtype=torch.float32) / 4
    return shares[:, :-1], shares[:, -1:]


@dataclass(frozen=True)
class TrainParser:
    """Train the 18-label parser."""

    data: Input
    """A folder that holds photos/ and labels/."""
    output: Output = Path("runs/parser.safetensors")
    footage: Path | None = None
    """A folder of unlabelled videos, which teach person against background in real motion."""
    held_out: float = 0.03
    """The share of the photos that is kept from training, for the validation curves."""
    batch_size: int = 8
    learning_rate: float = 2e-3
    """Of the decoder; the tuned backbone blocks learn at a twentieth of it."""
    network: ParserConfig = field(default_factory=ParserConfig)
    loop: LoopConfig = field(default_factory=LoopConfig)

    def run(self) -> dict[str, float]:
        return Trainer(lambda: ParserRecipe(self), self.loop, self.output).run().scores


class ParserRecipe(Recipe[ParserNetwork]):
    default_steps = 2400

    def __init__(self, config: TrainParser) -> None:
        self.config = config
        cache = config.output.parent / "parser-cache"
        photos = prepare_photos(LabelledFolder(config.data), cache)
        kept = len(photos) - int(config.held_out * len(photos))
        self.photos, self.held_out = photos[:kept], photos[kept:]
        self.frames = prepare_footage(files_in(config.footage, VIDEO_SUFFIXES), cache) if config.footage else []
        self.identity = f"{config.network} {config.batch_size} {config.learning_rate} {kept} {len(self.frames)}"
        # Photos with a rare class are drawn more often.
        has = np.stack(
            [np.bincount(load_example(path).labels.ravel(), minlength=256)[: len(Label)] > 0 for path in self.photos]
        )
        rarity = (has / np.sqrt(has.sum(0) + 1)).max(1)
        self.chances = rarity / rarity.sum()
        torch.manual_seed(config.loop.seed)
        self.model = ParserNetwork(config.network)

    def batch(self, random: np.random.Generator) -> dict[str, Array]:
        size = network_size((int(random.choice([45, 50, 55, 65, 90])), 100), int(random.choice([400, 560, 560])))
        samples = []
        for index in range(self.config.batch_size):
            unlabelled = self.frames and index % 8 == 7
            path = (
                self.frames[random.integers(len(self.frames))]
                if unlabelled
                else self.photos[random.choice(len(self.photos), p=self.chances)]
            )
            backdrops = self.frames if self.frames and random.random() < 0.6 else self.photos
            backdrop = load_example(backdrops[random.integers(len(backdrops))])
            samples.append(augment(load_example(path), backdrop, size, random))
        return dict(zip(("pictures", "labels"), map(np.stack, zip(*samples, strict=True)), strict=True))

    def optimizers(self) -> list[torch.optim.Optimizer]:
        learning = {name: parameter for name, parameter in self.model.named_parameters() if parameter.requires_grad}
        groups = [
            {"params": [p for name, p in learning.items() if name.startswith("backbone") == backbone], "lr": rate}
            for backbone, rate in ((False, self.config.learning_rate), (True, self.config.learning_rate / 20))
        ]
        return [torch.optim.AdamW(groups, weight_decay=0.05, fused=True)]

    def losses(self, model: nn.Module, batch: Batch) -> dict[str, Tensor]:
        logs = model(batch["pictures"].permute(0, 3, 1, 2) / 255).float().log_softmax(1)
        chances, (shares, some_person) = logs.exp(), label_shares(batch["labels"])
        known = shares.sum(1, keepdim=True)
        errors = -(shares * logs).sum(1, keepdim=True) - some_person * (1.0001 - chances[:, :1]).log()
        # The outline counts for more, since a body is fitted to it.
        sides = torch.cat([shares[:, :1], known - shares[:, :1] + some_person], 1)
        at_outline = F.max_pool2d(sides, 3, 1, 1).amin(1, keepdim=True)
        # Soft intersection over union makes a belt count as much as a coat.
        overlap, area = (chances * shares).sum((0, 2, 3)), shares.sum((0, 2, 3))
        union = (chances * known).sum((0, 2, 3)) + area - overlap
        return {
            "cross_entropy": (errors * (1 + _OUTLINE * at_outline)).mean(),
            "overlap": ((1 - overlap / (union + 1)) * (area > 0)).sum() / (area > 0).sum().clamp(min=1),
        }

    def validate(self, model: ParserNetwork) -> Validation:
        device = next(model.parameters()).device
        pairs, cells = [], []
        for example in map(load_example, self.held_out):
            box = person_box(example.labels != Label.BACKGROUND)
            crop = resize(example.picture[box.slices], network_size(box.size))
            with autocast(device):
                logits = model(torch.from_numpy(crop).to(device).permute(2, 0, 1)[None] / 255).float()
            labels = F.interpolate(logits, box.size[::-1], mode="bilinear")[0].argmax(0).byte().cpu().numpy()
            pairs.append((labels, example.labels[box.slices]))
            cells.append(tinted(crop, resize(labels, size_of(crop), nearest=True)))
        return Validation(parsing_scores(pairs), contact_sheet([cells[:10]])) if pairs else Validation()

    def checkpoint(self, model: ParserNetwork) -> Checkpoint:
        return model.checkpoint()
