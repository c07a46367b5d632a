"""The file of paired browsers. It holds no token, only each one's hash."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from hw.errors import DeviceError
from models.files import PRIVATE, flush_to_disk, folder_locked, written_whole


class Pairings(BaseModel):
    format: Literal[1] = 1
    names: dict[str, str] = {}  # each browser's name, by the hash of its token
    unused_codes: int = 0  # counted since the last pairing, and stored so that a restart does not reset it


def hash_of(token: str) -> str:
    """A token is 256 random bits, so it needs no salt or stretching."""
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


class PairingsFile:
    def __init__(self, state: Path) -> None:
        self.path = state / "pairings.json"

    def read(self) -> Pairings:
        try:
            return Pairings.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return Pairings()
        except ValidationError:
            raise DeviceError(
                f"{self.path} is not a format 1 list of pairings; run `telecaption page revoke --all`"
            ) from None

    def admits(self, token: str) -> bool:
        """Whether the token is paired. The file is read each time, since another process may revoke it."""
        return hash_of(token) in self.read().names

    @contextmanager
    def changing(self) -> Iterator[Pairings]:
        """Yields the pairings, and saves them if the `with` block finishes."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        with self._locked():
            yield (pairings := self.read())
            with written_whole(self.path, PRIVATE) as draft:
                draft.write_text(pairings.model_dump_json(indent=1), encoding="utf-8")

    def remove(self) -> None:
        """Ends every pairing, even if the file is damaged."""
        with suppress(FileNotFoundError), self._locked():
            self.path.unlink()

    @contextmanager
    def _locked(self) -> Iterator[None]:
        """Locks and then flushes the folder, so that no other process or power cut can undo a revocation."""
        with folder_locked(self.path.parent):
            yield
            flush_to_disk(self.path.parent)
