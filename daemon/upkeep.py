"""Recognition's duties as a service: reloads, the watchdog and the counters."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

from daemon.assembly import Models, WordModels, proven
from daemon.capture.settings import Capture
from daemon.counters import Counters
from daemon.errors import REFUSALS
from daemon.link import Link, Orders, Pulse
from daemon.listener import Listener
from daemon.memory import return_free_memory
from daemon.pipeline import Pipeline
from daemon.separation.rules import ChangeableRule
from daemon.supervision import Priority, Watchdog, log
from daemon.transcript.scribe import Scribe
from models.clinic.folder import ClinicFolder
from models.clinic.knowledge import Knowledge

LISTED_FOR_S = 2.0


class Upkeep:
    """Stands in the link to the room, so it runs whenever recognition has made progress, and only then."""

    def __init__(
        self,
        room: Link,
        models: Models,
        read_capture: Callable[[], Capture],
        wants_reload: threading.Event,
        clinic: ClinicFolder,
        profile: str | None,
        lm: Path | None,
    ) -> None:
        self._room, self._network, self._read_capture = room, models.network, read_capture
        self._clinic, self._lm, self._words = clinic, lm, models.words
        self._capture = read_capture()
        self._rule = ChangeableRule(self._capture.separation)
        self.pipeline = Pipeline(Listener(self._rule, models.network), models.words.transcriber)
        self._wants_reload = wants_reload
        self._usual_profile = self._profile = self._tried_profile = (profile or "").strip().casefold()
        self._problem = ""
        self._words_changed: float | None = None
        self._loader = ThreadPoolExecutor(1, "reload")
        self._loading: Future[Models] | None = None
        self._profiles: tuple[str, ...] = ()
        self._listed_at = float("-inf")
        self._watchdog, self._counters = Watchdog(), Counters()

    def wanted_capture(self) -> Capture | None:
        return None if self.orders().lends_card else self._capture

    def new_scribe(self) -> Scribe:
        return Scribe(self._network, self._words)

    def orders(self) -> Orders:
        return self._room.orders()

    def send(self, pulse: Pulse) -> None:
        self._reload_as_asked()
        if pulse.sent - self._listed_at > LISTED_FOR_S:
            self._profiles, self._listed_at = tuple(self._clinic.profile_names()), pulse.sent
        health = replace(pulse.health, profile=self._profile, profiles=self._profiles, problem=self._problem)
        self._room.send(replace(pulse, health=health))
        self._counters.add(pulse)
        self._watchdog.feed(pulse.fault or health.warning or health.problem or "Listening")

    def _reload_as_asked(self) -> None:
        if self._loading:
            if self._loading.done():
                self._take_up(self._loading)
            return
        orders = self.orders()
        profile = self._usual_profile if orders.profile is None else orders.profile
        if self._wants_reload.is_set():
            self._wants_reload.clear()
            self._reload_config()
        elif profile == self._tried_profile and orders.words_changed in (None, self._words_changed):
            return
        self._words_changed = orders.words_changed
        self._tried_profile, self._loading = profile, self._loader.submit(self._load, profile)

    def _reload_config(self) -> None:
        try:
            self._capture = self._read_capture()
        except REFUSALS as error:
            log(f"Recognition keeps its old config: {error}", Priority.ERROR)
        self._rule.change_to(self._capture.separation)

    def _load(self, profile: str) -> Models:
        words = WordModels.of(Knowledge.of(self._clinic, profile or None, self._lm), self._network.pieces)
        return proven(self._network, words)

    def _take_up(self, loaded: Future[Models]) -> None:
        self._loading = None
        try:
            self._words = loaded.result().words
            self.pipeline.renew(self._words.transcriber)
        except REFUSALS as error:
            self._problem = "Cannot load the word list or profile"
            log(f"Recognition keeps its old words: {error}", Priority.ERROR)
        else:
            self._profile, self._problem = self._tried_profile, ""
            return_free_memory()
            log("Recognition has reloaded its words", profile=self._profile)
