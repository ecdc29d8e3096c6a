"""Resolve every model: the user's folders first, then the cache, then a verified download."""

import hashlib
import os
import re
import shutil
import tempfile
from pathlib import Path

from safetensors import SafetensorError, safe_open

from ..common.files import staged
from ..errors import MotionError

SHIPPED_FOLDER = Path(__file__).parent
FOLDERS_VARIABLE = "MOTIONFORMER_MODELS"
REPOSITORY_VARIABLE = "MOTIONFORMER_REPOSITORY"

host_folders: list[Path] = []
"""Model folders of a host application, searched first."""

# Google's last wheel that holds the BlazePose files. It is read as an archive and never installed.
_MEDIAPIPE = "mediapipe==0.10.21"
_MEDIAPIPE_SHA256 = "05dc4a9e593655a79558d05d6227d31018c2537a4bd3362b51e230cf22aecfe3"
_MEDIAPIPE_FILES = {
    "pose_detection.tflite": "9ba9dd3d42efaaba86b4ff0122b06f29c4122e756b329d89dca1e297fd8f866c",
    "pose_landmark_full.tflite": "e9a5c5cb17f736fafd4c2ec1da3b3d331d6edbe8a0d32395855aeb2cdfd64b9f",
    "hand_landmark_full.tflite": "11c272b891e1a99ab034208e23937a8008388cf11ed2a9d776ed3d01d0ba00e3",
    "face_landmark.tflite": "1055cb9d4a9ca8b8c688902a3a5194311138ba256bcc94e336d8373a5f30c814",
}


def user_folders() -> list[Path]:
    return [*host_folders, *(Path(entry) for entry in os.environ.get(FOLDERS_VARIABLE, "").split(os.pathsep) if entry)]


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "motionformer")


def is_repository(name: str) -> bool:
    return re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", name) is not None and not name.endswith(".safetensors")


def kind_of(path: Path) -> str | None:
    """The kind of one of our checkpoints, from its header; None for any other file."""
    try:
        with safe_open(path, "np") as file:
            kind: str | None = (file.metadata() or {}).get("kind")
    except OSError, SafetensorError:
        return None
    return kind


def _find(name: str, *more_folders: Path) -> Path | None:
    return next((folder / name for folder in (*user_folders(), *more_folders) if (folder / name).is_file()), None)


def _unavailable(name: str, origin: str, error: Exception) -> MotionError:
    folder = next(iter(user_folders()), cache_folder())
    cause = (str(error) or type(error).__name__).splitlines()[0]
    return MotionError(f"{name} could not be downloaded ({cause}). Fetch {origin} and save it as {folder / name}")


def unpack_wheel(requirement: str, sha256: str, folder: Path) -> None:
    """Download a wheel from the user's package index, check its hash and unzip it, on any platform."""
    import unearth

    finder = unearth.PackageFinder(
        index_urls=[os.environ.get("PIP_INDEX_URL", "https://pypi.org/simple/")],
        target_python=unearth.TargetPython((3, 11), ["cp311"], "cp", ["manylinux_2_28_x86_64"]),
    )
    match = finder.find_best_match(requirement).best
    if match is None:
        raise MotionError(f"the package index does not offer {requirement}")
    with tempfile.TemporaryDirectory() as downloads:
        wheel = finder.download_and_unpack(match.link, downloads, downloads, {"sha256": [sha256]})
        shutil.unpack_archive(wheel, folder, "zip")


def blazepose_file(name: str) -> Path:
    if found := _find(name, cache_folder()):
        return found
    try:
        with tempfile.TemporaryDirectory() as scratch:
            unpack_wheel(_MEDIAPIPE, _MEDIAPIPE_SHA256, Path(scratch))
            for member, sha256 in _MEDIAPIPE_FILES.items():
                content = next(Path(scratch).rglob(member)).read_bytes()
                if hashlib.sha256(content).hexdigest() != sha256:
                    raise MotionError(f"{member} has the wrong hash")
                with staged(cache_folder() / member) as draft:
                    draft.write_bytes(content)
    except Exception as error:  # the HTTP client's errors share no base with ours
        raise _unavailable(name, f"https://storage.googleapis.com/mediapipe-assets/{name}", error) from error
    return cache_folder() / name


def hub_file(repository: str, filename: str, revision: str | None = None) -> Path:
    """A file of a Hugging Face repository. A cached copy is used without asking the network."""
    local_name = f"{repository}/{filename}"
    if found := _find(local_name, cache_folder()):
        return found
    import huggingface_hub as hub

    cached = hub.try_to_load_from_cache(repository, filename, revision=revision)
    if isinstance(cached, str):
        return Path(cached)
    try:
        return Path(hub.hf_hub_download(repository, filename, revision=revision))
    except Exception as error:  # as above
        raise _unavailable(local_name, hub.hf_hub_url(repository, filename, revision=revision), error) from error


def checkpoint_file(name: str | Path, kind: str) -> Path:
    """Resolve a path, a name in the model folders or an `owner/repository` that holds `<kind>.safetensors`."""
    if Path(name).is_file():
        return Path(name)
    name = str(name)
    filename = name.removesuffix(".safetensors") + ".safetensors"
    if found := _find(filename):
        return found
    if (SHIPPED_FOLDER / filename).is_file():
        repository = os.environ.get(REPOSITORY_VARIABLE)
        return hub_file(repository, f"{kind}.safetensors") if repository else SHIPPED_FOLDER / filename
    if is_repository(name):
        return hub_file(name, f"{kind}.safetensors")
    raise MotionError(f"{name}: there is no such {kind} checkpoint; give a file, a model's name or owner/repository")
