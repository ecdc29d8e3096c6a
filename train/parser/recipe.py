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
from .data import SOME_PERSON, UNKNOWN, LabelledFolder, load_example, prepare_footage, prepare_photos
from .scores import parsing_scores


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
        size = network_size((int(random.choice([45, 50, 55, 65, 90])), 100), int(random.choice([300, 400, 560])))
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
            picture, labels = augment(load_example(path), backdrop, size, random)
            row, column = random.integers(2, size=2)  # always the same one of four pixels would shift every border
            samples.append((picture, labels[row::2, column::2]))
        return dict(zip(("pictures", "labels"), map(np.stack, zip(*samples, strict=True)), strict=True))

    def optimizers(self) -> list[torch.optim.Optimizer]:
        learning = {name: parameter for name, parameter in self.model.named_parameters() if parameter.requires_grad}
        groups = [
            {"params": [p for name, p in learning.items() if name.startswith("backbone") == backbone], "lr": rate}
            for backbone, rate in ((False, self.config.learning_rate), (True, self.config.learning_rate / 20))
        ]
        return [torch.optim.AdamW(groups, weight_decay=0.05, fused=True)]

    def losses(self, model: nn.Module, batch: Batch) -> dict[str, Tensor]:
        logits = model(batch["pictures"].permute(0, 3, 1, 2) / 255).float().permute(0, 2, 3, 1).flatten(0, 2)
        labels = batch["labels"].flatten().long()
        known = labels < len(Label)
        target = labels * known
        logs = logits.log_softmax(1)
        chances = logs.exp()
        cross_entropy = F.nll_loss(logs, labels.masked_fill(~known, UNKNOWN), ignore_index=UNKNOWN, reduction="sum")
        some_person = -((1.0001 - chances[:, 0]).log() * (labels == SOME_PERSON)).sum()
        # Soft intersection over union makes a belt count as much as a coat.
        zeros = chances.new_zeros(len(Label))
        overlap = zeros.index_add(0, target, chances.gather(1, target[:, None])[:, 0] * known)
        area = zeros.index_add(0, target, known.float())
        union = (chances * known[:, None]).sum(0) + area - overlap
        return {
            "cross_entropy": (cross_entropy + some_person) / len(labels),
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
