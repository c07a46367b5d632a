import sys
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from daemon.asr.loader import Models, load_models
from daemon.common.errors import REFUSALS
from daemon.common.process import keep_speech_out_of_tracebacks, reload_on_signal, stop_on_signal
from daemon.common.systemd import announce_ready, log
from daemon.protocol.recogniser import CANNOT_START, RecogniserUpdate
from daemon.recogniser.capture.inputs import open_inputs
from daemon.recogniser.capture.reconnect import NoSound, reconnecting_blocks
from daemon.recogniser.live import caption_live
from daemon.recogniser.reloader import ModelReloader
from daemon.recogniser.room_link import RoomLink
from daemon.room.main import room_in_this_process
from daemon.settings import CaptureSettings
from hw.text.terminal import Terminal
from models.clinic.folder import ClinicFolder
from models.clinic.knowledge import Knowledge
from tools.cli import options
from tools.cli.common import ClinicDir
from tools.cli.showing import logged, show


def run(
    config_file: options.ConfigFile = None,
    socket: Annotated[
        Path | None, typer.Option(metavar="PATH", help="Leave the devices to the `telecaption room` here.")
    ] = None,
    device: Annotated[
        str | None,
        typer.Option(show_default="default", help="An ALSA capture device, such as hw:CARD=USB,DEV=0."),
    ] = None,
    events: options.EventsFile = None,
    shade: options.Shading = False,
    lapel_channel: options.LapelChannel = None,
    line_channel: options.LineChannel = None,
    separation: options.SeparationRule = None,
    profile: options.ProfileName = None,
    clinic_dir: ClinicDir = None,
    lm: options.LanguageModel = None,
    model_dir: options.ModelDir = None,
    threads: options.Threads = None,
) -> None:
    """Caption a sound card to the terminal and the room's devices, until Ctrl-C."""

    def read_capture() -> CaptureSettings:
        return options.config_from(config_file).capture.overridden(
            device=device, lapel_channel=lapel_channel, line_channel=line_channel, separation=separation
        )

    def knowledge_of(clinic: ClinicFolder) -> Knowledge:
        try:
            return Knowledge.of(clinic, profile, lm)
        except REFUSALS:
            if profile or lm or not socket:
                raise
        wants_reload.set()  # which fails too, and so reports it
        return Knowledge.shipped()  # on a box, captions without the clinic's words beat none

    def models_for(clinic: ClinicFolder) -> Models:
        return load_models(options.model_store(model_dir), knowledge_of(clinic), threads)

    keep_speech_out_of_tracebacks()
    terminal = Terminal(sys.stdout, shade)
    if not (socket or config_file):
        ready_models = partial(options.ready_models, model_dir, lm, threads, clinic_dir, profile)
        _run_alone(read_capture(), ready_models, events, terminal)
        return
    wants_reload = reload_on_signal() if socket else threading.Event()
    with _room(config_file, socket) as room:
        read_capture()  # fails before the long load
        try:
            clinic = options.existing_clinic(clinic_dir)
            reloader = ModelReloader(
                room, models_for(clinic), read_capture, wants_reload, clinic, profile, lm
            )
        except REFUSALS:
            room.send(RecogniserUpdate(visit=0.0, sent=time.monotonic(), fault=CANNOT_START))
            raise
        # The doctor may be in mid-sentence, if this is a restart.
        blocks = chain([NoSound("")] if socket else [], reconnecting_blocks(reloader.wanted_capture))
        captions = caption_live(
            reloader.pipeline, blocks, stop_on_signal(), reloader, reloader.new_recogniser
        )
        with closing(captions):
            shown = logged(captions, events)
            announce_ready("the known clip was recognised")
            show(shown, terminal)


def _room(config_file: Path | None, socket: Path | None) -> AbstractContextManager[RoomLink]:
    if socket is None:
        return room_in_this_process(options.config_from(config_file))
    if not socket.is_socket():
        log(f"No room is at {socket} yet. Captions are paused until one is.")
    return closing(RoomLink(socket))


def _run_alone(
    capture: CaptureSettings, ready_models: Callable[[], Models], events: Path | None, terminal: Terminal
) -> None:
    """Somebody is at the terminal, so a card that fails ends it."""
    open_inputs(capture).close()  # to fail early; a card left open while the models load would overrun
    pipeline = ready_models().pipeline(capture.separation)
    with (
        closing(open_inputs(capture)) as inputs,
        closing(caption_live(pipeline, inputs.blocks(), stop_on_signal())) as captions,
    ):
        shown = logged(captions, events)
        options.say(f"Ready: listening to {inputs.description}. Ctrl-C stops.")
        show(shown, terminal)
