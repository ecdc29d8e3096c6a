from pathlib import Path

import pytest
import torch
from comfyui_server import free_port
from support import python
from toy import Toy

from motion_core.errors import MotionError
from motion_core.weights.checkpoint import load_checkpoint
from train.loop import LoopConfig, Trainer

TOY = Path(__file__).with_name("toy.py")


def test_a_killed_run_resumes_to_the_same_weights(tmp_path):
    whole, broken = tmp_path / "whole.safetensors", tmp_path / "broken.safetensors"
    assert Trainer(Toy, LoopConfig(workers=1), whole).run().scores["error"] < 0.2
    assert python(TOY, broken, 27).returncode == -9
    resumed = Trainer(lambda: Toy(die_at=5), LoopConfig(workers=0), broken)  # a run from the start would die
    resumed.run()
    first, second = (load_checkpoint(path).tensors for path in (whole, broken))
    assert all(torch.equal(first[name], second[name]) for name in first)


def test_two_processes_share_one_model(tmp_path):
    launch = [
        "-m",
        "torch.distributed.run",
        "--nproc-per-node=2",
        "--master-addr=127.0.0.1",
        f"--master-port={free_port()}",
    ]
    result = python(*launch, TOY, tmp_path / "toy.safetensors", -1)
    assert result.returncode == 0, result.stderr
    (processes, first), (_, second) = (torch.load(tmp_path / f"toy.rank{rank}") for rank in (0, 1))
    assert processes == 2 and torch.equal(first, second) and not torch.equal(first, Toy().model[0].weight)


def test_minutes_end_a_run_and_other_settings_do_not_resume_it(tmp_path):
    trainer = Trainer(Toy, LoopConfig(minutes=0.005, workers=0), tmp_path / "toy.safetensors")
    trainer.run()
    assert trainer.seconds >= 0.3 and list((tmp_path / "toy.run").glob("events.*"))
    with pytest.raises(MotionError, match="other data or settings"):
        Trainer(Toy, LoopConfig(seed=1), tmp_path / "toy.safetensors").run()
