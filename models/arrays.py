"""Stores a model as a file of numpy arrays, with a format number."""

import zipfile
import zlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from models.files import ModelError, written_whole


def save_arrays(path: Path, version: int, arrays: Mapping[str, np.ndarray], mode: int = 0o666) -> None:
    with written_whole(path, mode) as draft, draft.open("wb") as file:
        np.savez_compressed(file, allow_pickle=False, format=np.array(version), **arrays)


@contextmanager
def stored_arrays(path: Path, what: str, versions: Collection[int]) -> Iterator[Mapping[str, np.ndarray]]:
    """Yield a file's arrays. A missing or damaged one, even inside the block, is a ModelError."""
    try:
        with zipfile.ZipFile(path), np.load(path) as stored:
            if (found := int(stored["format"])) not in versions:
                raise ModelError(f"{path} is a format {found} {what}; this release reads {max(versions)}")
            yield stored
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, RuntimeError, ValueError) as error:
        raise ModelError(f"{path} is not a whole {what}") from error
