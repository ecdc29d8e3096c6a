"""Training an actor's four stages on short sequences."""

import sys
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
import torch.nn.functional as F
import tyro
from torch import Tensor, nn
from tqdm import tqdm

from motion_core.common.arrays import Array
from motion_core.common.devices import autocast, default_device
from motion_core.common.files import refuse_overwrite
from motion_core.errors import MotionError
from motion_core.parsing.parser import load_parser
from motion_core.reenactment.actor import Actor, load_actor
from motion_core.reenactment.conditioning import pose_planes
from motion_core.reenactment.config import PRESETS
from motion_core.reenactment.networks import STAGES, ActorNetworks, Cue, State, one_hot
from motion_core.rendering.correction import applied_within
from motion_core.weights.checkpoint import Checkpoint

from ..alignment import as_bytes
from ..cache import load_record
from ..loop import Batch, LoopConfig, Recipe, Trainer, Validation
from ..motionformer.losses import cosine_loss, smoothness_loss, squares_loss
from ..options import Output
from ..perceptual import DINO, Features
from ..sheets import contact_sheet
from ..windows import random_window
from .exposure import evenly_exposed
from .footage import SEQUENCE, prepare_footage

_GUIDED_SHARE = 0.2
Stage = Literal["shape", "structure", "appearance", "refinement"]


@dataclass(frozen=True)
class TrainActor:
    """Make an actor from one or more videos of one performer, filmed with a fixed camera."""

    videos: tyro.conf.Positional[tuple[Path, ...]]
    output: Output
    preset: Literal["fast", "paper"] = "fast"
    stages: tuple[Stage, ...] = ("shape", "structure", "appearance", "refinement")
    """The stages to train. The others keep the weights of --start-from."""
    start_from: str | None = None
    ablate: tuple[Literal["recurrence", "dynamics", "structure"], ...] = ()
    share: float = 1.0
    """Use only this first share of each video."""
    keyframes: int = 128
    sequences: int = 160
    """How many sequences of four frames to take from the footage."""
    cache: Path | None = None
    """Where prepared footage is kept. By default in the run folder."""
    parser: str = "parser"
    loop: LoopConfig = field(default_factory=LoopConfig)

    def run(self) -> dict[str, float]:
        if not self.videos:
            raise MotionError("name at least one video of the actor")
        refuse_overwrite(self.output, [*self.videos, self.start_from])
        return Trainer(lambda: ActorRecipe(self), self.loop, self.output).run().scores


class _Unrolled(nn.Module):
    """The stages over a sequence. Each sees its own last output or, with `teacher`, the true one."""

    def __init__(self, networks: ActorNetworks, stages: tuple[str, ...]) -> None:
        super().__init__()
        self.networks, self.stages = networks, stages
        for stage in STAGES:
            getattr(networks, f"{stage}_net").requires_grad_(stage in stages)

    def forward(self, batch: Batch, teacher: bool) -> list[dict[str, Tensor]]:
        networks, steps = self.networks, []
        state = State.blank(batch["pose"][:, 0])
        # True labels show where the body really is; a stage that always had them would trust its predecessor too far.
        guided = teacher or not networks.config.on_rig or bool(torch.rand(()) < _GUIDED_SHARE)
        for time in range(SEQUENCE):
            rig = (batch["rig"][:, time] / 255, batch["rig_labels"][:, time]) if networks.config.on_rig else ()
            cue = Cue(batch["pose"][:, time], *rig)
            truth = State(
                one_hot(batch["labels"][:, time]), batch["structure"][:, time] / 255, batch["truth"][:, time, :3] / 255
            )
            out, own = {}, truth
            if "shape" in self.stages:
                out["shape"] = networks.shape(cue, state)
                own = own._replace(labels=one_hot(out["shape"].detach().max(1).indices))
            if "structure" in self.stages:
                out["structure"] = networks.structure(cue, (truth if guided else own).labels, state)
                own = own._replace(structure=out["structure"].detach())
            if {"appearance", "refinement"} & set(self.stages):
                given = truth if guided else own
                out["rgba"], correction = networks.appearance(cue, given.labels, given.structure, state)
                if correction:
                    fine = applied_within(
                        correction.fields(), batch["fine_rig"][:, time] / 255, batch["places"][:, time]
                    )
                    out["fine"] = fine[:, :3] + (1 - fine[:, 3:]) * batch["fine_plate"][:, time] / 255
                    out["flow"] = correction.flow
                own = own._replace(foreground=out["rgba"][:, :3].detach())
                composite = own.foreground + (1 - out["rgba"][:, 3:].detach()) * batch["plate"][:, time] / 255
                # Refinement has no state, so on the rig one frame of a sequence teaches it as much as all.
                if "refinement" in self.stages and (time == SEQUENCE - 1 or not networks.config.on_rig):
                    refined = networks.refinement(composite, given.labels)
                    out["frame"] = composite * refined if networks.config.on_rig else refined
            steps.append(out)
            state = truth if teacher else own
        return steps


class ActorRecipe(Recipe[_Unrolled]):
    default_steps = 2000

    def __init__(self, config: TrainActor) -> None:
        torch.manual_seed(config.loop.seed)
        switches: dict[str, Any] = dict.fromkeys(config.ablate, False)
        networks = (
            load_actor(config.start_from).networks
            if config.start_from
            else ActorNetworks(replace(PRESETS[config.preset], **switches))
        )
        cache = config.cache or config.loop.folder(config.output) / "footage"
        parser = load_parser(config.parser).to(default_device())
        self.footage = prepare_footage(
            config.videos, cache, networks.config, parser, config.share, config.keyframes, config.sequences
        )
        for note in self.footage.notes:
            tqdm.write(f"note: {note}", sys.stderr)
        self.model, self.on_rig = _Unrolled(networks, config.stages), networks.config.on_rig
        self.batch_size = 2 if self.on_rig else 1
        self.features = Features(DINO) if self.on_rig else Features("vgg19.tv_in1k", 2)
        entries = sorted({path.parent.name for path in self.footage.sequences})
        self.identity = f"{networks.config} {config.stages} {config.start_from} {entries}"

    def batch(self, random: np.random.Generator) -> dict[str, Array]:
        records = [
            load_record(self.footage.sequences[index])
            for index in random.integers(len(self.footage.sequences), size=self.batch_size)
        ]
        typical, size = np.repeat(self.footage.typical, 2), self.model.networks.config.size
        for record in records:
            frames = zip(record.pop("points"), record.pop("seen"), record.pop("motion") / typical, strict=True)
            record["pose"] = np.stack([pose_planes(*frame, size) for frame in frames])
            record |= evenly_exposed(record)
            if self.on_rig:
                box, places = random_window(record["fine_rig"][0, 3], random)
                record |= {key: record[key][(..., *box.slices)] for key in ("fine_scene", "fine_plate")}
                record["places"] = np.stack([places] * SEQUENCE)
        return {key: np.stack([record[key] for record in records]) for key in records[0]}

    def optimizers(self) -> list[torch.optim.Optimizer]:
        learning = [parameter for parameter in self.model.parameters() if parameter.requires_grad]
        return [torch.optim.Adam(learning, *((1e-3, (0.9, 0.99)) if self.on_rig else (2e-4, (0.5, 0.999))), fused=True)]

    def rate_factor(self, progress: float) -> float:
        return super().rate_factor(progress) if self.on_rig else 0.5 ** (self.step // 300_000)

    def losses(self, model: nn.Module, batch: Batch) -> dict[str, Tensor]:
        first_epoch = self.step * self.batch_size < len(self.footage.sequences)
        terms: dict[str, list[Tensor]] = {}
        steps = model(batch, first_epoch)
        for time, out in enumerate(steps):
            for name, loss in self._frame_losses(out, {key: value[:, time] for key, value in batch.items()}).items():
                terms.setdefault(name, []).append(loss)
        if self.on_rig and "appearance" in self.model.stages:
            outputs, truths = torch.stack([out["fine"] for out in steps], 1), batch["fine_scene"] / 255
            terms["steadiness"] = [10 * (outputs - truths).diff(dim=1).abs().mean()]  # change only as the truth does
            # Pixel losses alone pay for blur. One frame a step, since this network costs as much as all of ours.
            maps = map(self.features.to(truths.device), (outputs[:1, -1], truths[:1, -1]))
            terms["perceptual"] = [cosine_loss(*maps)]
        return {name: torch.stack(values).mean() for name, values in terms.items()}

    def _frame_losses(self, out: dict[str, Tensor], frame: Batch) -> dict[str, Tensor]:
        losses, truth = {}, frame["truth"] / 255
        if "shape" in out:
            losses["shape"] = F.cross_entropy(
                out["shape"].permute(0, 2, 3, 1).flatten(0, 2), frame["labels"].flatten().long()
            )
        if "structure" in out:
            orientation, confidence = (out["structure"] - frame["structure"] / 255).unbind(1)
            around = torch.minimum(orientation.abs(), 1 - orientation.abs())  # 0 and 1 are the same direction
            losses["structure"] = 0.5 * (around + confidence.abs()).mean() / 2
        if "flow" in out and "appearance" in self.model.stages:
            scene = frame["fine_scene"] / 255
            losses["appearance"] = 10 * squares_loss(out["fine"], scene)
            losses["matte"] = 0.5 * F.l1_loss(out["rgba"][:, 3], truth[:, 3])
            losses["smoothness"] = 2 * smoothness_loss(out["flow"])
        elif "appearance" in self.model.stages:
            losses["appearance"] = self._likeness(out["rgba"][:, :3], truth[:, :3], 0.1, 0.9)
        if "frame" in out:
            losses["refinement"] = self._likeness(
                out["frame"], frame["scene"] / 255, *((2, 0) if self.on_rig else (0.5, 0.5))
            )
        return losses

    def _likeness(self, output: Tensor, truth: Tensor, pixels: float, features: float) -> Tensor:
        loss = pixels * F.l1_loss(output, truth)
        if features:
            pairs = list(zip(*map(self.features.to(truth.device), (output, truth)), strict=True))
            total = torch.stack([F.l1_loss(own, true, reduction="sum") for own, true in pairs]).sum()
            loss = loss + features * total / sum(own.numel() for own, _ in pairs)
        return loss

    def validate(self, model: _Unrolled) -> Validation:
        """On fixed training sequences, to watch the run; evaluate-actor scores unseen frames."""
        device = next(model.parameters()).device
        batch = {key: torch.from_numpy(value).to(device) for key, value in self.batch(np.random.default_rng(0)).items()}
        with autocast(device):
            last = model(batch, False)[-1]
            losses = self._frame_losses(last, {key: value[:, -1] for key, value in batch.items()})
        shown = [batch["scene"][:, -1] / 255, *(last[key][:, :3] for key in ("rgba", "frame") if key in last)]
        sheet = contact_sheet(
            [[as_bytes(each[index]).transpose(1, 2, 0) for each in shown] for index in range(self.batch_size)]
        )
        return Validation({name: loss.item() for name, loss in losses.items()}, sheet)

    def checkpoint(self, model: _Unrolled) -> Checkpoint:
        footage = self.footage
        return Actor(model.networks, footage.plate, footage.footing, footage.typical, footage.keyframes).checkpoint()
