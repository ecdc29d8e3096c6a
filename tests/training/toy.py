"""A recipe with everything that resuming must restore: dropout, batch norm, Adam, a schedule and an adversary."""

import os
import signal
import sys
from pathlib import Path

import numpy as np
import torch
from torch import nn

from motion_core.weights.checkpoint import Checkpoint
from train.loop import LoopConfig, Recipe, Trainer, Validation


class Toy(Recipe):
    default_steps, identity = 40, "toy"

    def __init__(self, die_at=None):
        torch.manual_seed(0)
        self.model = nn.Sequential(nn.Linear(4, 16), nn.BatchNorm1d(16), nn.Dropout(0.2), nn.Linear(16, 1))
        self.adversary, self.die_at = nn.Linear(1, 1), die_at

    def batch(self, random):
        return {"x": random.normal(size=(16, 4)).astype(np.float32)}

    def optimizers(self):
        return [torch.optim.Adam(module.parameters(), 0.03) for module in (self.model, self.adversary)]

    def losses(self, model, batch):
        if self.step == self.die_at:
            os.kill(os.getpid(), signal.SIGKILL)
        batch["y"] = model(batch["x"]).float()
        return {"error": (batch["y"][:, 0] - batch["x"].sum(1)).square().mean()}

    def adversary_losses(self, adversary, batch):
        return {"critic": adversary(batch["y"].detach()).square().mean()}

    def validate(self, model):
        return Validation({"error": (model(torch.eye(4)) - 1).abs().mean().item()})

    def checkpoint(self, model):
        return Checkpoint("toy", {}, model.state_dict())


if __name__ == "__main__":
    output, recipe = Path(sys.argv[1]), Toy(int(sys.argv[2]))
    trainer = Trainer(lambda: recipe, LoopConfig(save_every=10, workers=0), output)
    trainer.run()
    torch.save(
        [trainer.accelerator.num_processes, recipe.model[0].weight],
        output.with_suffix(f".rank{os.environ.get('RANK', 0)}"),
    )
