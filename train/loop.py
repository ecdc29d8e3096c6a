"""The one training loop. A model joins it by being a `Recipe`."""

import copy
import itertools
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from datetime import timedelta
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
from accelerate import Accelerator
from accelerate.utils import InitProcessGroupKwargs, broadcast, send_to_device
from torch import Tensor, nn
from torch.utils.data import DataLoader, Dataset
from torch.utils.tensorboard import SummaryWriter
from tqdm import tqdm

from motion_core.common.arrays import Array
from motion_core.common.devices import default_device, fast_dtype
from motion_core.common.files import staged
from motion_core.errors import MotionError, blame
from motion_core.weights.checkpoint import Checkpoint, save_checkpoint

Batch = dict[str, Tensor]


@dataclass(frozen=True)
class LoopConfig:
    steps: int | None = None
    """Train for this many steps."""
    minutes: float | None = None
    """Train for this long, over all resumptions. With --steps too, whichever ends first."""
    seed: int = 0
    precision: Literal["auto", "no", "bf16", "fp16"] = "auto"
    """Mixed precision; auto uses it where the hardware is faster with it."""
    ema_decay: float = 0.995
    """Decay of the weight average, which is what gets validated and saved."""
    workers: int = 1
    """Processes that make batches."""
    save_every: int = 100
    validate_every: int = 500
    run_folder: Path | None = None
    """Holds the resume state and TensorBoard logs. By default the output's name ending in .run."""

    def folder(self, output: Path) -> Path:
        return self.run_folder or output.with_suffix(".run")

    def progress(self, step: int, seconds: float) -> float:
        return max(step / self.steps if self.steps else 0, seconds / 60 / self.minutes if self.minutes else 0)


@dataclass(frozen=True)
class Validation:
    scores: dict[str, float] = field(default_factory=dict)
    picture: Array | None = None


class Recipe[Model: nn.Module](ABC):
    model: Model
    adversary: nn.Module | None = None
    default_steps: int
    step = 0
    """Steps taken so far; the trainer keeps it current."""
    identity: str
    """What must be the same for a run to be resumed."""

    @abstractmethod
    def batch(self, random: np.random.Generator) -> dict[str, Array]:
        """A batch that depends on `random` alone, which is what makes resuming exact."""

    @abstractmethod
    def optimizers(self) -> list[torch.optim.Optimizer]:
        """The model's, then the adversary's if there is one."""

    @abstractmethod
    def losses(self, model: nn.Module, batch: Batch) -> dict[str, Tensor]:
        """Weighted terms, whose sum is minimised. It may leave results in `batch` for the adversary."""

    def adversary_losses(self, adversary: nn.Module, batch: Batch) -> dict[str, Tensor]:
        raise NotImplementedError

    def rate_factor(self, progress: float) -> float:
        """A short warm-up, a plateau and, over the second half, a linear fall to zero."""
        return min(0.1 + progress / 0.03, 1, 2 * (1 - progress))

    @abstractmethod
    def validate(self, model: Model) -> Validation: ...

    @abstractmethod
    def checkpoint(self, model: Model) -> Checkpoint: ...


class _Batches(Dataset[dict[str, Array]]):
    def __init__(self, recipe: Recipe[Any], seed: int, rank: int) -> None:
        self.recipe, self.seed, self.rank = recipe, seed, rank

    def __getitem__(self, step: int) -> dict[str, Array]:
        return self.recipe.batch(np.random.default_rng([self.seed, self.rank, step]))


def _accelerator(config: LoopConfig) -> Accelerator:
    device = default_device()
    automatic = {torch.float16: "fp16", torch.bfloat16: "bf16"}.get(fast_dtype(device), "no")
    precision = automatic if config.precision == "auto" else config.precision
    return Accelerator(
        mixed_precision=precision,
        cpu=device.type == "cpu",
        kwargs_handlers=[InitProcessGroupKwargs(timeout=timedelta(hours=6))],
    )


class Trainer[Model: nn.Module]:
    def __init__(self, make_recipe: Callable[[], Recipe[Model]], config: LoopConfig, output: Path) -> None:
        self.accelerator = _accelerator(config)
        with self.accelerator.local_main_process_first():  # a recipe prepares its data; the others find it cached
            recipe = make_recipe()
        self.recipe, self.output, self.folder = recipe, output, config.folder(output)
        self.config = config if config.steps or config.minutes else replace(config, steps=recipe.default_steps)
        recipe.model.to(self.accelerator.device)
        self.average = copy.deepcopy(recipe.model).eval()
        self.modules: list[nn.Module] = [recipe.model, *([recipe.adversary] if recipe.adversary else [])]
        self.wrapped = [self.accelerator.prepare(module.train()) for module in self.modules]
        self.optimizers = [self.accelerator.prepare(optimizer) for optimizer in recipe.optimizers()]

        for group in (group for optimizer in self.optimizers for group in optimizer.param_groups):
            group["full_lr"] = group["lr"]
        self.step, self.seconds = 0, 0.0

    def run(self) -> Validation:
        """Train to the end of the budget, from the saved state if there is one."""
        self._resume()
        main = self.accelerator.is_main_process
        log = SummaryWriter(str(self.folder), purge_step=self.step + 1) if main else None
        batches = self._batches()
        with tqdm(total=100, disable=not main, bar_format="{l_bar}{bar}| {elapsed}<{remaining}{postfix}") as bar:
            while (progress := self.config.progress(self.step, self.seconds)) < 1:
                started = time.monotonic()
                batch = next(batches)
                waited = time.monotonic() - started
                losses = self._train_step(batch, progress)
                elapsed = torch.tensor(time.monotonic() - started, device=self.accelerator.device)
                self.seconds += float(broadcast(elapsed))  # one clock, so that all processes stop together
                self.step += 1
                if log:
                    for name, value in (losses | {"loader_wait": waited / float(elapsed)}).items():
                        log.add_scalar(f"train/{name}", value, self.step)
                    bar.set_postfix(step=self.step, loss=f"{sum(losses.values()):.3f}", refresh=False)
                    bar.update(100 * progress - bar.n)
                    if self.step % self.config.save_every == 0:
                        self._save()
                    if self.step % self.config.validate_every == 0:
                        self._validate(log)
        validation = Validation()
        if log:
            self._save()
            validation = self._validate(log)
            log.close()
        self.accelerator.end_training()
        return validation

    def _batches(self) -> Iterator[Batch]:
        data = _Batches(self.recipe, self.config.seed, self.accelerator.process_index)
        loader = DataLoader(data, batch_size=None, sampler=itertools.count(self.step), num_workers=self.config.workers)
        return (send_to_device(batch, self.accelerator.device) for batch in loader)

    def _train_step(self, batch: Batch, progress: float) -> dict[str, float]:
        torch.manual_seed(hash((self.config.seed, self.accelerator.process_index, self.step)))
        self.recipe.step = self.step
        report: dict[str, float] = {}
        objectives = (self.recipe.losses, self.recipe.adversary_losses)
        for module, optimizer, objective in zip(self.wrapped, self.optimizers, objectives, strict=False):
            for group in optimizer.param_groups:
                group["lr"] = group["full_lr"] * self.recipe.rate_factor(progress)
            optimizer.zero_grad()
            with self.accelerator.autocast():
                losses = objective(module, batch)
            self.accelerator.backward(sum(losses.values()))
            self.accelerator.clip_grad_norm_(module.parameters(), 5.0)
            optimizer.step()
            report |= {name: loss.item() for name, loss in losses.items()}
        if not np.isfinite(sum(report.values())):
            raise MotionError(f"training diverged at step {self.step + 1}; the last saved checkpoint is untouched")
        self._update_average()
        return report

    @torch.no_grad()
    def _update_average(self) -> None:
        decay = min(self.config.ema_decay, self.step / (self.step + 10))
        for average, current in zip(self.average.parameters(), self.recipe.model.parameters(), strict=True):
            if current.requires_grad:
                average.lerp_(current, 1 - decay)
        for mean, latest in zip(self.average.buffers(), self.recipe.model.buffers(), strict=True):
            mean.copy_(mean.lerp(latest, 1 - decay) if mean.is_floating_point() else latest)

    def _validate(self, log: SummaryWriter) -> Validation:
        with torch.no_grad():
            validation = self.recipe.validate(self.average)
        for name, value in validation.scores.items():
            log.add_scalar(f"validation/{name}", value, self.step)
        if validation.picture is not None:
            log.add_image("samples", validation.picture, self.step, dataformats="HWC")
        return validation

    def _stateful(self) -> list[Any]:
        scaler = self.accelerator.scaler
        return [*self.modules, self.average, *self.optimizers, *([scaler] if scaler else [])]

    def _save(self) -> None:
        parts = [part.state_dict() for part in self._stateful()]
        with staged(self.folder / "state.pt") as draft, draft.open("wb") as file:
            torch.save({"identity": self._identity(), "step": self.step, "seconds": self.seconds, "parts": parts}, file)
        save_checkpoint(self.recipe.checkpoint(self.average), self.output)

    def _identity(self) -> str:
        return f"{self.recipe.identity} seed={self.config.seed}"

    def _resume(self) -> None:
        path = self.folder / "state.pt"
        if not path.exists():
            return
        with blame(path, RuntimeError):
            state = torch.load(path, "cpu", weights_only=True)
            if state["identity"] != self._identity():
                raise MotionError("this run had other data or settings; remove its folder or choose another output")
            for part, saved in zip(self._stateful(), state["parts"], strict=True):
                part.load_state_dict(saved)
        self.step, self.seconds = state["step"], state["seconds"]
