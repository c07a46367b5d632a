"""The converted model on disk, in a folder that is installed atomically."""

import json
import mmap
import os
import shutil
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np

from models.acoustic.adapter import SHIPPED_ADAPTER, Adapter, load_adapter
from models.acoustic.checkpoint import REPOSITORY, REVISION, Checkpoint
from models.files import ModelError, data_home, flush_to_disk, folder_locked, sha256_of

NAME, FORMAT = "parakeet-ctc-0.6b", 2
WEIGHTS, MANIFEST = "weights.bin", "manifest.json"
ALIGNMENT = 64  # a vector that straddles two cache lines takes two loads
FETCH_AGAIN = "run `telecaption models fetch`"


def default_home() -> Path:
    return Path(os.environ.get("TELECAPTION_MODEL_DIR") or data_home())


class ModelStore:
    def __init__(self, home: Path, adapter: Path | None = SHIPPED_ADAPTER) -> None:
        self.home, self._adapter = home, adapter
        # A model with another adapter merged has another folder, so an upgrade leaves the running one alone.
        self.folder = home / f"{NAME}-format{FORMAT}{f'-{sha256_of(adapter)[:8]}' if adapter else ''}"

    def pieces(self) -> list[str]:
        """The model's word pieces. Raises ModelError if its files are absent or cut short."""
        return self._manifest()["pieces"]

    def arrays(self) -> dict[str, np.ndarray]:
        """The weights, read into memory, since Linux may drop a mapped file's pages while a room is idle.

        Only the tables of distances are mapped: captioning uses a sixth of each.
        """
        places, arrays = self._manifest()["arrays"], {}
        with (self.folder / WEIGHTS).open("rb") as file:
            mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
            held = mmap.mmap(-1, len(mapped), flags=mmap.MAP_PRIVATE)
            for name, place in places.items():
                arrays[name] = np.ndarray(**place, buffer=mapped if name.endswith(".distances") else held)
                if arrays[name].flags.writeable:
                    os.preadv(file.fileno(), [arrays[name].data], place["offset"])
        return arrays

    def is_intact(self) -> bool:
        """Whether every byte is as it was written."""
        try:
            return self._manifest()["sha256"] == sha256_of(self.folder / WEIGHTS)
        except ModelError:
            return False

    def install(self, source: Path | None, report: Callable[[str], None]) -> None:
        """Convert the checkpoint in `source`, or a downloaded one, and put the result in place."""
        with self._staging_folder() as staging:
            checkpoint = Checkpoint(source or staging / "checkpoint")
            if source is None:
                report(f"Downloading {REPOSITORY} (2.4 GB)")
                checkpoint.download()
            report("Checking the checkpoint's SHA-256")
            checkpoint.verify()
            report("Converting it to whole numbers")
            draft = staging / "converted"
            _convert(checkpoint, load_adapter(self._adapter) if self._adapter else {}, draft)
            if self.folder.exists():
                self.folder.rename(staging / "replaced")
            draft.rename(self.folder)
            flush_to_disk(self.home)

    def _manifest(self) -> dict[str, Any]:
        if not self.folder.is_dir():
            raise ModelError(f"no acoustic model in {self.home}; {FETCH_AGAIN}")
        try:
            manifest = json.loads((self.folder / MANIFEST).read_bytes())
            is_whole = manifest.pop("seal") == _checksum(manifest)
            if is_whole and manifest["size"] == (self.folder / WEIGHTS).stat().st_size:
                return manifest
        except (FileNotFoundError, ValueError, KeyError):
            pass
        raise ModelError(f"the acoustic model in {self.folder} is damaged; {FETCH_AGAIN}")

    @contextmanager
    def _staging_folder(self) -> Iterator[Path]:
        """An empty folder beside the model, for one fetch at a time."""
        self.home.mkdir(parents=True, exist_ok=True)
        staging = self.home / ".fetching"
        with ExitStack() as held:
            try:
                held.enter_context(folder_locked(self.home, wait=False))
            except BlockingIOError:
                raise ModelError(f"another fetch is writing to {self.home}; wait for it to end") from None
            shutil.rmtree(staging, ignore_errors=True)  # a power cut or SIGKILL may have left one
            held.callback(shutil.rmtree, staging, ignore_errors=True)
            staging.mkdir()
            yield staging


def _checksum(manifest: dict[str, Any]) -> int:
    """The kernels trust the manifest's shapes, so a flipped bit must not pass."""
    return zlib.crc32(json.dumps(manifest).encode())


def _convert(checkpoint: Checkpoint, adapter: Adapter, folder: Path) -> None:
    # Imported here, because it loads numba, which needs somewhere to write.
    from models.acoustic.conversion import Conversion

    folder.mkdir()
    places = {}
    with (folder / WEIGHTS).open("wb") as weights:
        for name, array in Conversion(checkpoint.tensor, adapter).arrays():
            weights.write(bytes(-weights.tell() % ALIGNMENT))
            places[name] = {"shape": array.shape, "dtype": array.dtype.str, "offset": weights.tell()}
            weights.write(array.tobytes())
    manifest = {
        "format": FORMAT,
        "checkpoint": f"{REPOSITORY}@{REVISION}",
        "size": (folder / WEIGHTS).stat().st_size,
        "sha256": sha256_of(folder / WEIGHTS),
        "pieces": checkpoint.pieces(),
        "arrays": places,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest | {"seal": _checksum(manifest)}))
    for path in (*folder.iterdir(), folder):
        flush_to_disk(path)
