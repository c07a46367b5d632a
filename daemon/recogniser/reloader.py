"""Reloads the recogniser's config, word list and profile while it runs, and reports its progress."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

from daemon.asr.frontend.frontend import AcousticFrontend
from daemon.asr.frontend.separation import SwitchableSeparator
from daemon.asr.loader import DecoderModels, Models, verified
from daemon.asr.offline.recogniser import OfflineRecogniser
from daemon.asr.pipeline import Pipeline
from daemon.common.errors import REFUSALS
from daemon.common.process import return_free_memory
from daemon.common.systemd import Watchdog, fields, log
from daemon.protocol.ids import WordListVersion
from daemon.protocol.recogniser import Link, RecogniserControl, RecogniserUpdate
from daemon.recogniser.counters import Counters
from daemon.settings import CaptureSettings
from models.clinic.folder import ClinicFolder
from models.clinic.knowledge import Knowledge

LISTED_FOR_S = 2.0


@dataclass(frozen=True)
class RecogniserOptions:
    read_capture: Callable[[], CaptureSettings]  # called again at each reload
    clinic: ClinicFolder
    profile: str | None = None  # used unless the room chooses another
    lm: Path | None = None


class ModelReloader:
    """Wraps the link to the room, so that reloads and the watchdog run only when an update is sent."""

    def __init__(
        self,
        room: Link,
        models: Models,
        options: RecogniserOptions,
        wants_reload: threading.Event,
    ) -> None:
        self._room, self._options = room, options
        self._models = models
        self._capture = options.read_capture()
        self._separator = SwitchableSeparator(self._capture.separation)
        self.pipeline = Pipeline(
            AcousticFrontend(self._separator, models.network), models.decoding.streaming_decoder
        )
        self._wants_reload = wants_reload
        self._usual_profile = self._profile = self._tried_profile = (options.profile or "").strip().casefold()
        self._tried_version = self._options.clinic.version_of(self._profile)
        self._has_failed = False
        self._word_list: WordListVersion | None = None
        self._loader = ThreadPoolExecutor(1, "reload")
        self._loading: Future[Models] | None = None
        self._profiles: tuple[str, ...] = ()
        self._listed_at = float("-inf")
        self._watchdog, self._counters = Watchdog(), Counters()

    def wanted_capture(self) -> CaptureSettings | None:
        return None if self.recogniser_control().lends_card else self._capture

    def new_recogniser(self) -> OfflineRecogniser:
        return OfflineRecogniser(self._models.for_patient())

    def recogniser_control(self) -> RecogniserControl:
        return self._room.recogniser_control()

    def send(self, update: RecogniserUpdate) -> None:
        self._reload_as_asked()
        if update.sent - self._listed_at > LISTED_FOR_S:
            self._profiles, self._listed_at = tuple(self._options.clinic.profile_names()), update.sent
        health = replace(
            update.health, profile=self._profile, profiles=self._profiles, reload_failed=self._has_failed
        )
        self._room.send(replace(update, health=health))
        self._counters.add(update)
        self._watchdog.feed(update.fault or health.warning or health.problem or "Listening")

    def _reload_as_asked(self) -> None:
        if self._loading:
            if self._loading.done():
                self._install(self._loading)
            return
        control = self.recogniser_control()
        profile = self._usual_profile if control.profile is None else control.profile
        version = self._options.clinic.version_of(profile)
        is_same_profile = (profile, version) == (self._tried_profile, self._tried_version)
        if self._wants_reload.is_set():
            self._wants_reload.clear()
            self._reload_config()
        elif is_same_profile and control.word_list in (None, self._word_list):
            return
        self._word_list, self._tried_version = control.word_list, version
        self._tried_profile, self._loading = profile, self._loader.submit(self._load, profile)

    def _reload_config(self) -> None:
        try:
            self._capture = self._options.read_capture()
        except REFUSALS as error:
            log.error(f"Recognition keeps its old config: {error}")
        self._separator.change_to(self._capture.separation)

    def _load(self, profile: str) -> Models:
        knowledge = Knowledge.of(self._options.clinic, profile or None, self._options.lm)
        network = self._models.network.with_adapter(knowledge.adapter)
        return verified(network, DecoderModels.of(knowledge, network.pieces))

    def _install(self, loaded: Future[Models]) -> None:
        self._loading = None
        try:
            self._models = loaded.result()
            self.pipeline.renew(self._models.network, self._models.decoding.streaming_decoder)
        except REFUSALS as error:
            self._has_failed = True
            log.error(f"Recognition keeps its old words: {error}")
        else:
            self._profile, self._has_failed = self._tried_profile, False
            return_free_memory()
            log.info("Recognition has reloaded its words", extra=fields(profile=self._profile))
