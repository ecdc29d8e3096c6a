"""ComfyUI's services as the core wants them: progress, previews, devices and model memory."""

import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import comfy.model_management as memory
import comfy.model_patcher
import comfy.utils
import folder_paths
import torch
from comfy_api.latest import io, ui
from numpy.typing import NDArray

from .core import core
from .folders import model_file, preview_file


def device() -> torch.device:
    chosen: torch.device = memory.get_torch_device()
    return chosen


def progress() -> core.Progress:
    bar = comfy.utils.ProgressBar(1)

    def report(stage: str, done: int, total: int) -> None:
        memory.throw_exception_if_processing_interrupted()
        if done == total or done % max(1, total // 100) == 0:
            bar.update_absolute(done, total)

    return report


def report_notes(driver: core.Driver) -> None:
    for note in driver.notes():
        logging.info("MotionFormer: %s", note)


def preview(picture: NDArray[Any]) -> Any:
    path = preview_file()
    core.write_picture(core.shrink(picture, 1024), path)
    return ui.SavedImages([ui.SavedResult(path.name, "", io.FolderType.temp)])


def saved(path: Path) -> Any:
    """Shows a file of the output folder on its node."""
    subfolder = path.parent.relative_to(folder_paths.get_output_directory()).as_posix().removeprefix(".")
    return ui.SavedImages(
        [ui.SavedResult(path.name, subfolder, io.FolderType.output)], is_animated=path.suffix != ".png"
    )


@dataclass(frozen=True)
class Managed[Model]:
    """A model whose weights ComfyUI moves between devices."""

    model: Model
    patcher: Any

    @classmethod
    def of(cls, model: Model, weights: torch.nn.Module) -> Managed[Model]:
        holder = torch.nn.ModuleList([weights])  # the patcher sets attributes on what it wraps
        return cls(model, comfy.model_patcher.ModelPatcher(holder, device(), memory.unet_offload_device()))

    def loaded(self) -> Model:
        memory.load_models_gpu([self.patcher], memory_required=2**30, force_full_load=True)
        return self.model

    def backing(self, stream: core.FrameStream) -> core.FrameStream:
        """A stream renders in a later node, by when the model may have been moved off the device."""

        def render() -> Iterator[core.Frame]:
            self.loaded()
            return stream.render()

        return replace(stream, render=render)


def checkpoint_name(name: str, repository: str) -> str:
    """What a loader's two widgets name: a hub repository, a file in the model folders or a shipped model."""
    if repository := repository.strip():
        if not core.is_repository(repository) or Path(repository).exists():
            raise core.MotionError(f"{repository}: a repository is written as owner/name")
        return repository
    return str(model_file(name)) if Path(name).suffix or "/" in name.replace("\\", "/") else name


@lru_cache(maxsize=4)
def _managed(load: Callable[[str], torch.nn.Module], name: str, modified: int) -> Managed[Any]:
    module = load(name)
    return Managed.of(module, module)


def modified(name: str | Path) -> int:
    return Path(name).stat().st_mtime_ns if Path(name).exists() else 0


def managed(load: Callable[[str], torch.nn.Module], name: str) -> Managed[Any]:
    """Loaded once, and again when its file changes."""
    return _managed(load, name, modified(name))


def parser(wired: Managed[torch.nn.Module] | None) -> torch.nn.Module:
    return (wired or managed(core.load_parser, core.DEFAULT_PARSER)).loaded()
