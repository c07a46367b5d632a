"""The file of paired browsers. It holds no token, only each one's hash."""

import fcntl
import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from hw.errors import DeviceError
from models.files import flush_to_disk, written_whole


class Pairings(BaseModel):
    format: Literal[1] = 1
    names: dict[str, str] = {}  # by the hash of the token
    unused_codes: int = 0  # since a browser was last paired; kept here so that a restart forgives nothing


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
        """Read anew each time, since the technician revokes from another process."""
        return hash_of(token) in self.read().names

    @contextmanager
    def changing(self) -> Iterator[Pairings]:
        """Saved if the block finishes."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            yield (pairings := self.read())
            with written_whole(self.path) as draft:
                draft.touch(0o600)
                draft.write_text(pairings.model_dump_json(indent=1), encoding="utf-8")
            flush_to_disk(self.path.parent)
        finally:
            os.close(folder)
