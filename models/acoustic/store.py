"""The converted model on disk: a folder that is either whole or absent."""

import fcntl
import json
import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

from models.acoustic.checkpoint import REPOSITORY, REVISION, Checkpoint
from models.acoustic.shape import LAYERS
from models.files import ModelError, data_home, flush_to_disk, sha256_of

FORMAT = 1
GRAPH, WEIGHTS, MANIFEST = "graph.onnx", "weights.bin", "manifest.json"
FETCH_AGAIN = "run `telecaption models fetch`"


def default_home() -> Path:
    return Path(os.environ.get("TELECAPTION_MODEL_DIR") or data_home())


class ModelStore:
    def __init__(self, home: Path) -> None:
        self.home = home
        self.folder = home / f"parakeet-ctc-0.6b-format{FORMAT}"

    def pieces(self) -> list[str]:
        """The model's word pieces. Raises ModelError if its files are absent or cut short."""
        if not self.folder.is_dir():
            raise ModelError(f"no acoustic model in {self.home}; {FETCH_AGAIN}")
        try:
            manifest = json.loads((self.folder / MANIFEST).read_bytes())
            if manifest["sizes"] == _sizes(self.folder):
                return manifest["pieces"]
        except (FileNotFoundError, ValueError, KeyError):
            pass
        raise ModelError(f"the acoustic model in {self.folder} is damaged; {FETCH_AGAIN}")

    def is_intact(self) -> bool:
        """Whether every byte is as it was written."""
        try:
            self.pieces()
        except ModelError:
            return False
        return json.loads((self.folder / MANIFEST).read_bytes()).get("sha256") == _hashes(self.folder)

    def install(self, source: Path | None, report: Callable[[str], None]) -> None:
        """Convert the checkpoint in `source`, or a downloaded one, and put the result in place."""
        with self._workshop() as workshop:
            checkpoint = Checkpoint(source or workshop / "checkpoint")
            if source is None:
                report(f"Downloading {REPOSITORY} (2.4 GB)")
                checkpoint.download()
            report("Checking the checkpoint's SHA-256")
            checkpoint.verify()
            report("Converting it to int8 ONNX")
            draft = workshop / "converted"
            _convert(checkpoint, draft)
            if self.folder.exists():
                self.folder.rename(workshop / "replaced")
            draft.rename(self.folder)
            flush_to_disk(self.home)

    @contextmanager
    def _workshop(self) -> Iterator[Path]:
        """An empty folder beside the model, for one fetch at a time."""
        self.home.mkdir(parents=True, exist_ok=True)
        workshop = self.home / ".fetching"
        lock = os.open(self.home, os.O_RDONLY)
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            os.close(lock)
            raise ModelError(f"another fetch is writing to {self.home}; wait for it to end") from None
        try:
            shutil.rmtree(workshop, ignore_errors=True)  # left by a power cut or SIGKILL
            workshop.mkdir()
            yield workshop
        finally:
            shutil.rmtree(workshop, ignore_errors=True)
            os.close(lock)


def _sizes(folder: Path) -> dict[str, int]:
    return {name: (folder / name).stat().st_size for name in (GRAPH, WEIGHTS)}


def _hashes(folder: Path) -> dict[str, str]:
    return {name: sha256_of(folder / name) for name in (GRAPH, WEIGHTS)}


def _convert(checkpoint: Checkpoint, folder: Path) -> None:
    # Imported here, because captioning has no use for onnx and starts sooner without it.
    from models.acoustic.conformer import Conformer
    from models.acoustic.onnx_writer import OnnxWriter

    folder.mkdir()
    with (folder / WEIGHTS).open("wb") as weights:
        graph = OnnxWriter(weights)
        conformer = Conformer(graph, checkpoint.tensor)
        x = conformer.subsample()
        for number in range(LAYERS):
            x = conformer.layer(x, number)
        conformer.classify(x)
    graph.save(folder / GRAPH)
    manifest = {
        "format": FORMAT,
        "checkpoint": f"{REPOSITORY}@{REVISION}",
        "sizes": _sizes(folder),
        "sha256": _hashes(folder),
        "pieces": checkpoint.pieces(),
    }
    (folder / MANIFEST).write_text(json.dumps(manifest))
    for path in (*folder.iterdir(), folder):
        flush_to_disk(path)
