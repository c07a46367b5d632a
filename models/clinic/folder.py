"""Where a clinic's words and profiles are kept."""

import os
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from models.files import ModelError, data_home, folder_locked

PROFILE_NAME = re.compile(r"\w[\w .'-]{0,59}")


@dataclass(frozen=True)
class ClinicFolder:
    path: Path

    @classmethod
    def default(cls) -> "ClinicFolder":
        return cls(Path(os.environ.get("TELECAPTION_CLINIC_DIR") or data_home() / "clinic"))

    @property
    def words(self) -> Path:
        return self.path / "words.json"

    def profile(self, name: str) -> Path:
        if not PROFILE_NAME.fullmatch(name):
            raise ModelError(
                f"{name!r} cannot name a profile; use up to 60 letters, digits, spaces or hyphens"
            )
        return self.path / f"{name.strip().casefold()}.profile"

    def version_of(self, name: str) -> int | None:
        """It changes when the profile is learned again, or copied in. None if there is no such profile."""
        try:
            return self.profile(name).stat().st_mtime_ns
        except (ModelError, OSError):
            return None

    def profile_names(self) -> list[str]:
        return sorted(path.stem for path in self.path.glob("*.profile"))

    def locked(self) -> AbstractContextManager[None]:
        """Hold this lock from reading to writing, so that two commands do not lose each other's change."""
        self.path.mkdir(parents=True, exist_ok=True)
        return folder_locked(self.path)
