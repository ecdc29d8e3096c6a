"""Our checkpoint: one safetensors file whose metadata says what it is and how to build it."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save

from ..common.files import staged
from ..errors import MotionError, blame
from .store import checkpoint_file

FORMAT_VERSION = 1


@dataclass(frozen=True)
class Checkpoint:
    kind: str
    config: Mapping[str, Any]
    tensors: Mapping[str, torch.Tensor]
    rig_version: int | None = None  # of the rig that the model learnt to correct


def halved(weights: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
    """Network weights as they are stored."""
    return {name: tensor.half() if tensor.is_floating_point() else tensor for name, tensor in weights.items()}


def save_checkpoint(checkpoint: Checkpoint, path: Path) -> None:
    tensors = {name: tensor.cpu().contiguous() for name, tensor in checkpoint.tensors.items()}
    metadata = {
        "kind": checkpoint.kind,
        "format_version": str(FORMAT_VERSION),
        "config": json.dumps(checkpoint.config),
        "rig_version": json.dumps(checkpoint.rig_version),
    }
    with staged(path) as draft:
        draft.write_bytes(save(tensors, metadata))


def load_checkpoint(path: Path, kind: str | None = None) -> Checkpoint:
    """Read a checkpoint, refusing one of another kind than `kind` before its tensors are read."""
    with blame(path, SafetensorError, ValueError, KeyError), safe_open(path, "pt") as file:
        metadata = file.metadata() or {}
        if "kind" not in metadata:
            raise MotionError("this is not a checkpoint of this pack")
        if kind not in (None, metadata["kind"]):
            raise MotionError(f"this is the wrong kind of checkpoint: {metadata['kind']}, not {kind}")
        if int(metadata["format_version"]) > FORMAT_VERSION:
            raise MotionError("this checkpoint was made by a newer release; update the pack")
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (not a dict)
        return Checkpoint(
            metadata["kind"], json.loads(metadata["config"]), tensors, json.loads(metadata["rig_version"])
        )


def load_named[Model](name: str | Path, kind: str, build: Callable[[Checkpoint], Model]) -> Model:
    """Find a checkpoint through the store and build its model, blaming the file if the two do not fit."""
    path = checkpoint_file(name, kind)
    with blame(path, TypeError, KeyError, ValueError, RuntimeError):
        return build(load_checkpoint(path, kind))
