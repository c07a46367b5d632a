"""Deletes each transcript when its days are up, by the calendar or by the time that the box has since run."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from daemon.common.clock import Moment
from daemon.common.systemd import log
from daemon.room.archive.file_format import SUFFIX, Heading, read_heading
from daemon.settings import TranscriptSettings
from models.files import ModelError, written_whole

DAY_S = 86_400
LEDGER = "ages.json"


@dataclass(frozen=True)
class Age:
    began: float  # by the wall clock, as it last stood in the boot that made the transcript
    ran_s: float  # how long the box is known to have run since
    counted: Moment


@dataclass(frozen=True)
class Ledger:
    ages: dict[str, Age]
    version: Literal[1] = 1


STORED = TypeAdapter(Ledger)


class Retention:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._ages: dict[str, Age] = {}
        with suppress(OSError, ValueError):  # with no ledger, ages come from the headings alone
            self._ages = STORED.validate_json((folder / LEDGER).read_bytes()).ages

    def sweep(self, rules: TranscriptSettings, now: Moment) -> None:
        has_limit = rules.allowed or "keep_days" in rules.model_fields_set  # no section means no limit
        ages = {}
        for path in self._folder.glob(f"*{SUFFIX}"):
            try:
                heading = read_heading(path)
            except (ModelError, OSError):  # a damaged file may still hold speech, so it expires too
                heading = Heading(replace(now, boot=""), rules.keep_days)
            first = Age(heading.began.wall, 0.0, heading.began if heading.began.boot else now)
            age = _older(self._ages.get(path.name, first), heading, now)
            days = min(heading.keep_days, rules.keep_days) if has_limit else heading.keep_days
            if max(age.ran_s, now.wall - age.began) < days * DAY_S or not _delete(path):
                ages[path.name] = age
        if ages or self._ages:
            self._ages = ages
            with suppress(OSError), written_whole(self._folder / LEDGER) as draft:
                draft.write_bytes(STORED.dump_json(Ledger(ages)))


def _older(age: Age, heading: Heading, now: Moment) -> Age:
    """A clock that is put right after a visit must not make its transcript years old."""
    ran_s = age.ran_s + now.uptime - (age.counted.uptime if age.counted.boot == now.boot else 0)
    return Age(now.wall - ran_s if heading.began.boot == now.boot else age.began, ran_s, now)


def _delete(path: Path) -> bool:
    try:
        path.unlink(missing_ok=True)
    except OSError as error:
        log.error(f"A transcript whose time is up cannot be deleted: {error.strerror}")
        return False
    return True
