import time
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Annotated

import typer

from daemon.link import Pulse, RoomLink
from daemon.live import NO_CARD, Link, NoRoom, caption_live
from daemon.room.service import room_in_this_process
from hw.errors import DeviceError
from hw.sound_card import SoundCard, open_capture
from tools.commands import options
from tools.commands.showing import logged, show, stop_on_signal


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
    lapel_channel: options.LapelChannel = None,
    line_channel: options.LineChannel = None,
    separation: options.SeparationRule = None,
    profile: options.ProfileName = None,
    clinic_dir: options.ClinicDir = None,
    lm: options.LanguageModel = None,
    model_dir: options.ModelDir = None,
    threads: options.Threads = None,
) -> None:
    """Caption a sound card to the terminal and the room's devices, until Ctrl-C."""
    config = options.config_from(config_file)
    capture = config.capture.overridden(
        device=device, lapel_channel=lapel_channel, line_channel=line_channel, separation=separation
    )
    channels = capture.lapel_channel, capture.line_channel

    def open_card() -> SoundCard:
        try:
            return SoundCard(capture.device, open_capture(capture.device, channels=max(*channels, 1) + 1))
        except DeviceError:
            room.send(Pulse(visit=0.0, sent=time.monotonic(), fault=NO_CARD))
            raise

    with ExitStack() as opened:
        room: Link = NoRoom()
        if socket:
            room = opened.enter_context(closing(RoomLink(socket)))
            if not socket.is_socket():
                options.say(f"No room is at {socket} yet. Captions are paused until one is.")
        elif config_file:
            room = opened.enter_context(room_in_this_process(config, options.say))
        # Opened once to fail early, and again afterwards: a card left waiting would overrun.
        wiring = options.wire(open_card(), capture.device, *channels)
        models = options.ready_models(model_dir, lm, threads, clinic_dir, profile)
        pipeline, card, stop = models.pipeline(capture.separation), open_card(), stop_on_signal()
        captions = opened.enter_context(closing(caption_live(pipeline, wiring.blocks(card), stop, room)))
        shown = logged(captions, events)
        options.say(
            f"Ready: listening to {capture.device} ({card.rate} Hz, {card.format_name}). Ctrl-C stops."
        )
        show(shown)
