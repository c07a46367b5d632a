import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from daemon.asr.loader import Models
from daemon.common.process import keep_speech_out_of_tracebacks, stop_on_signal
from daemon.protocol.recogniser import RoomLink
from daemon.recogniser.capture.inputs import open_inputs
from daemon.recogniser.live import caption_live
from daemon.recogniser.main import main
from daemon.recogniser.reloader import RecogniserOptions
from daemon.room.main import room_in_this_process
from daemon.settings import CaptureSettings
from hw.text.terminal import Terminal
from tools.cli import options
from tools.cli.common import ClinicDir, say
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

    keep_speech_out_of_tracebacks()
    terminal = Terminal(sys.stdout, shade)
    if not (socket or config_file):
        ready_models = partial(options.ready_models, model_dir, lm, threads, clinic_dir, profile)
        _run_alone(read_capture(), ready_models, events, terminal)
        return
    with _room(config_file, socket) as room:
        wanted = RecogniserOptions(read_capture, options.existing_clinic(clinic_dir), profile, lm)
        captions = main(room, options.model_store(model_dir), wanted, threads, is_service=bool(socket))
        with closing(captions):
            show(logged(captions, events), terminal)


def _room(config_file: Path | None, socket: Path | None) -> AbstractContextManager[RoomLink]:
    if socket is None:
        return room_in_this_process(options.config_from(config_file))
    if not socket.is_socket():
        say(f"No room is at {socket} yet. Captions are paused until one is.")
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
        say(f"Ready: listening to {inputs.description}. Ctrl-C stops.")
        show(shown, terminal)
