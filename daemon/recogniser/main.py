"""The recogniser's process: it loads the models, and then captions the sound card until it is stopped."""

import threading
import time
from collections.abc import Generator
from itertools import chain

from daemon.asr.loader import load_models
from daemon.common.errors import REFUSALS
from daemon.common.process import reload_on_signal, stop_on_signal
from daemon.common.systemd import announce_ready, start_logging
from daemon.protocol.events import Event
from daemon.protocol.health import Fault
from daemon.protocol.ids import NO_STREAM
from daemon.protocol.recogniser import Link, RecogniserUpdate
from daemon.recogniser.capture.reconnect import NoSound, reconnecting_blocks
from daemon.recogniser.live import caption_live
from daemon.recogniser.reloader import ModelReloader, RecogniserOptions
from models.acoustic.store import ModelStore
from models.clinic.knowledge import Knowledge


def main(
    room: Link, store: ModelStore, options: RecogniserOptions, threads: int | None, *, is_service: bool
) -> Generator[Event, None, None]:
    """Yields each event once the room has it. A service reloads on SIGHUP."""
    start_logging()
    wants_reload = reload_on_signal() if is_service else threading.Event()
    options.read_capture()  # fails before the long load
    try:
        models = load_models(store, _knowledge(options, wants_reload, is_service=is_service), threads)
        reloader = ModelReloader(room, models, options, wants_reload)
    except REFUSALS:
        room.send(RecogniserUpdate(NO_STREAM, time.monotonic(), fault=Fault.CANNOT_START))
        raise
    # A service may have restarted while the doctor was in mid-sentence, so it begins with a gap.
    blocks = chain([NoSound("")] if is_service else [], reconnecting_blocks(reloader.wanted_capture))
    stop = stop_on_signal()
    announce_ready("the known clip was recognised")
    yield from caption_live(reloader.pipeline, blocks, stop, reloader, reloader.new_recogniser)


def _knowledge(options: RecogniserOptions, wants_reload: threading.Event, *, is_service: bool) -> Knowledge:
    try:
        return Knowledge.of(options.clinic, options.profile, options.lm)
    except REFUSALS:
        if options.profile or options.lm or not is_service:
            raise
    wants_reload.set()  # the reload fails too, and so reports it
    return Knowledge.shipped()  # on a box, captions without the clinic's words beat none
