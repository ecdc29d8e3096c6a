"""Training MotionFormer, from nothing or from a checkpoint."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor, nn

from motion_core.common.arrays import Array
from motion_core.common.devices import autocast
from motion_core.errors import MotionError
from motion_core.motionformer.config import PRESETS
from motion_core.motionformer.network import MotionFormer, Prediction, Target, load_motionformer
from motion_core.pose.drawing import draw_sticks
from motion_core.rendering.correction import NO_CHANGE, applied_within
from motion_core.weights.checkpoint import Checkpoint

from ..alignment import as_bytes
from ..cache import load_record
from ..loop import Batch, LoopConfig, Recipe, Trainer, Validation
from ..options import Input, Output
from ..perceptual import DINO, Features
from ..sheets import contact_sheet
from ..windows import random_window
from .augmentation import varied
from .losses import (
    Discriminator,
    cosine_loss,
    feature_loss,
    hinge_loss,
    mutual_loss,
    shrinking_loss,
    smoothness_loss,
    squares_loss,
    style_loss,
)
from .objectives import OBJECTIVES

Ablation = Literal["cross-attention", "warping", "generation", "mutual", "half-decoder"]


@dataclass(frozen=True)
class TrainMotionFormer:
    """Train MotionFormer on a data set that `prepare` made."""

    data: Input
    output: Output = Path("runs/motionformer.safetensors")
    preset: Literal["small", "paper"] = "small"
    start_from: str | None = None
    """A checkpoint to fine-tune, such as small. It then learns the people in the data, not people in general."""
    ablate: tuple[Ablation, ...] = ()
    features: str | None = None
    """Another perceptual network: any timm model, or dinov2."""
    weights: dict[str, float] = field(default_factory=dict)
    """Other loss weights, as in: --weights style 0 mask 2"""
    loop: LoopConfig = field(default_factory=LoopConfig)

    def run(self) -> dict[str, float]:
        return Trainer(lambda: MotionFormerRecipe(self), self.loop, self.output).run().scores


class MotionFormerRecipe(Recipe[MotionFormer]):
    default_steps = 3000

    def __init__(self, config: TrainMotionFormer) -> None:
        torch.manual_seed(config.loop.seed)
        switches: dict[str, Any] = {
            name.replace("-", "_"): name == "half-decoder" for name in config.ablate if name != "mutual"
        }
        self.model = (
            load_motionformer(config.start_from)
            if config.start_from
            else MotionFormer(replace(PRESETS[config.preset], **switches))
        )
        objective = OBJECTIVES[("tune" if config.start_from else "small") if self.model.config.on_rig else "paper"]
        if unknown := config.weights.keys() - vars(objective).keys():
            raise MotionError(f"there is no loss named {', '.join(unknown)}")
        weights: dict[str, Any] = config.weights | ({"mutual": 0} if "mutual" in config.ablate else {})
        self.objective = replace(objective, features=config.features or objective.features, **weights)
        # Files are drawn evenly, so that a long video does not drown the others.
        self.files = [pairs for entry in sorted(config.data.glob("[!.]*")) if (pairs := sorted(entry.glob("*.npz")))]
        if not self.files:
            raise MotionError(f"{config.data}: it holds no pairs; make them with the prepare command")
        self.chances = np.sqrt([len(pairs) for pairs in self.files])
        if any(load_record(pairs[0])["truth"].shape[:0:-1] != self.model.config.size for pairs in self.files):
            raise MotionError(f"{config.data}: it was prepared for another preset than this network's")
        self.features = Features(self.objective.features)
        if self.objective.adversarial or self.objective.feature_matching:
            self.adversary = Discriminator(self.objective.discriminator_width)
        self.identity = f"{self.model.config} {self.objective} {config.start_from} {sum(map(len, self.files))}"

    def batch(self, random: np.random.Generator) -> dict[str, Array]:
        samples = []
        for _ in range(self.objective.batch_size):
            pair = self._pair(random)
            if self.objective.vary:
                pair = varied(pair, random)
            sticks = draw_sticks(pair["joints"], pair["seen"], self.model.config.size)
            samples.append(pair | {"sticks": sticks, "places": random_window(pair["fine_truth"][3], random)[1]})
        return {key: np.stack([sample[key] for sample in samples]) for key in samples[0]}

    def _pair(self, random: np.random.Generator) -> dict[str, Array]:
        for _ in range(8):
            pairs = self.files[random.choice(len(self.files), p=self.chances / self.chances.sum())]
            pair = load_record(pairs[random.integers(len(pairs))])
            alphas = pair["rig"][3], pair["truth"][3]
            if np.minimum(*alphas).sum() >= self.objective.least_overlap * np.maximum(*alphas).sum():
                break
        return pair

    def optimizers(self) -> list[torch.optim.Optimizer]:
        """Two time scales: the discriminator learns at 4·10⁻⁴ whatever the network's rate."""
        rate, betas, decay = self.objective.learning_rate, self.objective.betas, self.objective.weight_decay
        own = torch.optim.AdamW(self.model.parameters(), rate, betas, weight_decay=decay, fused=True)
        return [own, *([torch.optim.Adam(self.adversary.parameters(), 4e-4, (0.0, 0.99))] if self.adversary else [])]

    def _predict(self, model: nn.Module, batch: Batch) -> Prediction:
        rig = (batch["rig"] / 255, batch["origin"].float()) if self.model.config.on_rig else ()
        prediction: Prediction = model(batch["source"] / 255, Target(batch["sticks"] / 255, *rig))
        return prediction

    def _compared(self, prediction: Prediction, batch: Batch) -> tuple[Tensor, Tensor]:
        """The output and the truth: on black as in the paper, or on the rig finer and over the scene."""
        if not self.model.config.on_rig:
            return prediction.rgba[:, :3], batch["truth"][:, :3] / 255
        flow, paint = prediction.correction.fields().split([2, 6], 1)
        fields = torch.cat([flow, paint.detach().lerp(paint, self.objective.hedging)], 1)
        return _in_scene(batch, "fine_rig", fields), _in_scene(batch, "fine_truth")

    def _maps(self, *pictures: Tensor) -> list[list[Tensor]]:
        return [self.features.to(each.device)(each[: self.objective.feature_samples]) for each in pictures]

    def losses(self, model: nn.Module, batch: Batch) -> dict[str, Tensor]:
        weights, alpha = vars(self.objective), batch["truth"][:, 3:] / 255
        likeness = cosine_loss if self.features.name == DINO else feature_loss
        rgba, correction, branches = prediction = self._predict(model, batch)
        output, wanted = self._compared(prediction, batch)
        batch["fake"], batch["real"] = output.detach(), wanted
        terms = {
            "mask": F.l1_loss(rgba[:, 3:], alpha),
            "smoothness": smoothness_loss(correction.flow),
            "pixels": F.l1_loss(output, wanted),
            "squares": squares_loss(output, wanted),
        }
        if branches and weights["mutual"]:
            terms["mutual"] = torch.stack([mutual_loss(*pair) for pair in branches]).sum()
        if weights["perceptual"] or weights["style"]:
            maps = self._maps(output, wanted)
            terms["perceptual"], terms["style"] = likeness(*maps), style_loss(*maps)
        if self.adversary:
            self.adversary.requires_grad_(False)
            (*fake, score), (*real, _) = self.adversary(output), self.adversary(wanted)
            terms["adversarial"], terms["feature_matching"] = -score.mean(), feature_loss(fake, real)
            self.adversary.requires_grad_(True)
        if self.model.config.on_rig:
            near = F.max_pool2d(alpha, 5, 1, 2)
            terms["flow"] = ((correction.flow - batch["flow"]).abs() * near).mean()
            terms["area"] = shrinking_loss(correction.flow, batch["rig"][:, 3] / 255)
            fields = correction.fields()
            painted = _in_scene(batch, "fine_rig", F.pad(fields[:, 2:], (0, 0, 0, 0, 2, 0)))
            unpainted = fields.new_tensor(NO_CHANGE[2:])[:, None, None].expand_as(fields[:, 2:])
            aligned = _in_scene(batch, "fine_truth", torch.cat([batch["return_flow"].float(), unpainted], 1))
            terms["aligned_pixels"] = F.l1_loss(painted, aligned)
            if weights["aligned_perceptual"]:
                terms["aligned_perceptual"] = likeness(*self._maps(painted.flip(0), aligned.flip(0)))
        return {name: weights[name] * term for name, term in terms.items() if weights[name]}

    def adversary_losses(self, adversary: nn.Module, batch: Batch) -> dict[str, Tensor]:
        return {"discriminator": hinge_loss(*adversary(torch.cat([batch["real"], batch["fake"]]))[-1].chunk(2))}

    def validate(self, model: MotionFormer) -> Validation:
        """On fixed training pairs, to watch the run; `evaluate` scores unseen people."""
        device = next(model.parameters()).device
        errors, rows = [], []
        for seed in range(4):
            batch = {
                key: torch.from_numpy(value).to(device)
                for key, value in self.batch(np.random.default_rng(seed)).items()
            }
            with autocast(device):
                rig = _in_scene(batch, "fine_rig") if self.model.config.on_rig else batch["rig"][:, :3] / 255
                shown = [rig, *self._compared(self._predict(model, batch), batch)]
            errors.append([(each - shown[2]).square().mean().item() for each in shown[:2]])
            rows.append(
                [as_bytes(each[index]).transpose(1, 2, 0) for index in range(min(3, len(shown[0]))) for each in shown]
            )
        rig, own = (-10 * np.log10(errors)).mean(0)
        return Validation({"psnr": float(own), "gain_over_rig": float(own - rig)}, contact_sheet(rows))

    def checkpoint(self, model: MotionFormer) -> Checkpoint:
        return model.checkpoint()


def _in_scene(batch: Batch, name: str, fields: Tensor | None = None) -> Tensor:
    """The window of a fine picture, corrected by `fields`, over the scene, where a see-through limb costs."""
    rgba, backdrop = batch[name] / 255, batch["fine_backdrop"] / 255

    def window(planes: Tensor) -> Tensor:
        return F.grid_sample(planes, batch["places"], "nearest", align_corners=False)

    rgba = window(rgba) if fields is None else applied_within(fields, rgba, batch["places"])
    return rgba[:, :3] + (1 - rgba[:, 3:]) * window(backdrop)
