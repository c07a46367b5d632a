"""Edits the config file, and keeps all that it does not change."""

import os
import re
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from daemon.common.errors import ConfigError
from daemon.config import LARGEST_BYTES, Config, load_config
from models.files import flush_to_disk, written_whole
from models.language.documents import read_text

NEW_FILE = "# One exam room. docs/config.md lists every key.\nversion = 1\n"
HEADER = re.compile(r"\s*\[\[?\s*[\"']?([\w-]+)")


class ConfigDraft:
    def __init__(self, path: Path) -> None:
        self._path = path.resolve()  # saving then replaces a link's target, not the link
        if path.exists() and (not path.is_file() or path.stat().st_size > LARGEST_BYTES):
            raise ConfigError(f"{path} is not a config file of at most {LARGEST_BYTES:,} bytes")
        if not os.access(self._path.parent, os.W_OK):
            raise ConfigError(f"cannot write in {self._path.parent}; check that it exists, and use sudo")
        try:
            self._document = tomlkit.parse(read_text(path) if path.exists() else NEW_FILE)
        except TOMLKitError as error:
            raise ConfigError(f"{path}: {error}; mend that line, or move the file away") from None

    def values(self, section: str, key: str) -> list[str]:
        """The key's value in each section of that name."""
        return [str(table.get(_as_typed(table, key), "its default")) for table in self._tables(section)]

    def set(self, section: str, values: Mapping[str, object], *, is_device: bool = False) -> None:
        """Set keys in the first section of that name, adding it if need be. None removes a key."""
        if not self._tables(section):
            header = f"[[{section}]]" if is_device else f"[{section}]"
            self._reparse(f"{self._document.as_string().rstrip()}\n\n{header}\n")
        for key, value in values.items():
            table = self._tables(section)[0]
            typed, (lines, own) = _as_typed(table, key), self._lines_of(section)
            if value is None:
                table.pop(typed, None)
            elif typed in table or not own:
                table[typed] = value
            else:
                end = next((n for n in own[1:] if HEADER.match(lines[n])), len(lines))
                lines.insert(max(n for n in own if n < end) + 1, tomlkit.dumps({key: value}))
                self._reparse("".join(lines))

    def remove(self, section: str) -> None:
        """Comment out every section of that name."""
        lines, own = self._lines_of(section)
        self._reparse("".join(f"# {line}" if n in own else line for n, line in enumerate(lines)))
        self._document.pop(_as_typed(self._document, section), None)  # removes a section written inline

    def validated(self) -> Config:
        with tempfile.TemporaryDirectory() as folder:
            return self._written(Path(folder) / "config.toml")

    def save(self) -> None:
        with written_whole(self._path) as draft:
            self._written(draft)
            draft.chmod(0o644)  # the service's user must read it, whatever the umask
            if self._path.exists():
                old = self._path.stat()
                os.chown(draft, old.st_uid, old.st_gid)
                shutil.copymode(self._path, draft)
        flush_to_disk(self._path.parent)

    def _written(self, draft: Path) -> Config:
        draft.write_text(self._document.as_string(), encoding="utf-8")
        try:
            return load_config(draft)
        except ConfigError as error:
            raise ConfigError(str(error).replace(str(draft), f"{self._path} is unchanged")) from None

    def _lines_of(self, section: str) -> tuple[list[str], list[int]]:
        """The file's lines, and the indices of the headers and keys of the sections of that name.

        To tomlkit, the comments above a section belong to the one before, so it would drop or split them.
        """
        lines = [f"{line}\n" for line in self._document.as_string().removesuffix("\n").split("\n")]
        own, is_inside = [], False
        for n, line in enumerate(lines):
            if header := HEADER.match(line):
                is_inside = _plain(header[1]) == section
            if is_inside and line.strip()[:1] not in ("", "#"):
                own.append(n)
        return lines, own

    def _reparse(self, text: str) -> None:
        try:
            self._document = tomlkit.parse(text)
        except TOMLKitError as error:
            raise ConfigError(f"{self._path}: {error}; mend that line, or move the file away") from None

    def _tables(self, section: str) -> list[Any]:
        found = self._document.get(_as_typed(self._document, section))
        return [each for each in (found if isinstance(found, list) else [found]) if isinstance(each, dict)]


def _as_typed(table: Mapping[str, Any], key: str) -> str:
    return next((each for each in table if _plain(each) == key), key)


def _plain(key: str) -> str:
    return key.lower().replace("-", "_")
