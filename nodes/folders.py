"""The files that nodes may read and write: only those inside ComfyUI's own folders."""

import uuid
from collections import deque
from pathlib import Path

import folder_paths

from .core import core

MODEL_FOLDER = "motionformer"
_KEPT_PREVIEWS = 24
_previews: deque[Path] = deque()


def register_model_folder() -> None:
    folder_paths.add_model_folder_path(MODEL_FOLDER, str(Path(folder_paths.models_dir, MODEL_FOLDER)))
    core.host_folders[:] = map(Path, folder_paths.get_folder_paths(MODEL_FOLDER))


def inside(folder: str | Path, name: str) -> Path:
    """Workflows are shared, so a name from a widget is not trusted."""
    parts = name.replace("\\", "/").split("/")
    if not name or parts[0] == "" or ".." in parts or ":" in name:
        raise core.MotionError(f"{name}: only files inside ComfyUI's folders can be used")
    return Path(folder, *parts)


def model_names(kind: str | None, suffixes: tuple[str, ...] = (".safetensors",)) -> list[str]:
    """The files in the model folders that are our checkpoints of `kind`, or with None, that are not ours."""
    return sorted(
        {
            path.relative_to(folder).as_posix()
            for folder in core.user_folders()
            for path in folder.rglob("[!.]*")
            if path.suffix in suffixes and core.kind_of(path) == kind
        }
    )


def model_file(name: str) -> Path:
    for folder in core.user_folders():
        if inside(folder, name).is_file():
            return inside(folder, name)
    raise core.MotionError(f"{name}: there is no such file in models/{MODEL_FOLDER}")


def pose_file_names() -> list[str]:
    folder = Path(folder_paths.get_input_directory())
    found = [path for path in folder.rglob("[!.]*") if path.suffix.lower() in (".json", ".bvh")]
    # OpenPose writes a file a frame; their folder stands for them.
    paths = {path.parent if path.name.endswith("_keypoints.json") and path.parent != folder else path for path in found}
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def input_file(name: str) -> Path:
    return inside(folder_paths.get_input_directory(), name)


def output_file(prefix: str, suffix: str) -> Path:
    """A new numbered name in the output folder."""
    output = folder_paths.get_output_directory()
    inside(output, prefix)
    folder, name, number, _, _ = folder_paths.get_save_image_path(prefix, output)
    return Path(folder, f"{name}_{number:05}_{suffix}")


def temporary_file(suffix: str) -> Path:
    return Path(folder_paths.get_temp_directory(), f"motionformer_{uuid.uuid4().hex}{suffix}")


def preview_file() -> Path:
    """A temporary name for a picture; the oldest are removed, so that a long session leaves no pile."""
    _previews.append(temporary_file(".png"))
    while len(_previews) > _KEPT_PREVIEWS:
        _previews.popleft().unlink(missing_ok=True)
    return _previews[-1]
