"""Finding input files in order, and writing output that is whole or absent."""

import re
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from ..errors import MotionError, blame


def files_in(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """The folder's files of those kinds in natural order (2 before 10), without hidden ones."""
    with blame(folder):
        found = [path for path in folder.iterdir() if path.suffix.lower() in suffixes and path.is_file()]
    return sorted(
        (path for path in found if not path.name.startswith(".")),
        key=lambda path: [int(part) if part.isdecimal() else part for part in re.split(r"(\d+)", path.name.lower())],
    )


def refuse_overwrite(output: Path, inputs: Iterable[Path | str | None]) -> None:
    if output.exists() and any(path and Path(path).exists() and output.samefile(path) for path in inputs):
        raise MotionError(f"{output}: the output would overwrite an input; choose another name")


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """A scratch path for a file or folder, which takes the place of `path` only if the block succeeds."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".partial-") as scratch:
            draft = Path(scratch, "draft" + path.suffix)
            yield draft
            if draft.is_dir() and path.is_dir():
                path.rename(Path(scratch, "earlier"))
            draft.replace(path)
    except OSError as error:
        raise MotionError(f"{path}: cannot be written: {error.strerror or error}") from error


@contextmanager
def staged_folder(path: Path, own_names: str, signature: bytes) -> Iterator[Path]:
    """`staged` for a folder of numbered files. It replaces only files that match `own_names` and hold `signature`."""

    def is_ours(file: Path) -> bool:
        return bool(re.fullmatch(own_names, file.name)) and signature in file.read_bytes()

    with blame(path):
        if path.exists() and not all(map(is_ours, path.iterdir())):
            raise MotionError("it holds other files than an earlier result; choose a new or empty folder")
    with staged(path.resolve()) as draft:
        draft.mkdir()
        yield draft
