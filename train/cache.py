"""Prepared data on disk: for each input file a folder of records, which is whole or absent."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tqdm import tqdm

from motion_core.common.arrays import Array
from motion_core.common.files import files_in, staged
from motion_core.errors import MotionError, blame


def cache_entry(source: Path, cache: Path, settings: object = "") -> Path:
    """Where the work on `source` is kept. Another place serves once the file or the settings change."""
    with blame(source):
        stamp = f"{source.resolve()} {source.stat().st_size} {source.stat().st_mtime_ns} {settings}".strip()
    return cache / hashlib.sha256(stamp.encode()).hexdigest()[:20]


def cached_records(
    sources: Sequence[Path],
    cache: Path,
    make: Callable[[Path], Iterable[Mapping[str, Any]]],
    settings: object = "",
    skipped: list[str] | None = None,
) -> list[Path]:
    """The records of all sources, made only for those not done before. Given `skipped`, bad files are listed there."""
    records = []
    for source in tqdm(sources, "preparing", leave=False):
        entry = cache_entry(source, cache, settings)
        if not entry.exists():
            with staged(entry) as draft:
                draft.mkdir()
                try:
                    for index, record in enumerate(make(source)):
                        np.savez_compressed(draft / f"{index}.npz", **record)
                except MotionError as error:
                    if skipped is None:
                        raise
                    for partial in files_in(draft, {".npz"}):
                        partial.unlink()
                    skipped.append(str(error))
        records += files_in(entry, {".npz"})
        if skipped is not None and not any(entry.iterdir()):
            entry.rmdir()  # so that it is tried, and listed, again
    return records


def load_record(path: Path) -> dict[str, Array]:
    with blame(path, ValueError), np.load(path) as stored:
        return dict(stored)
