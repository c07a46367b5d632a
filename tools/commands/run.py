from contextlib import closing
from typing import Annotated

import typer

from daemon.assembly import Separation
from daemon.live import caption_live
from hw.sound_card import SoundCard, open_capture
from tools.commands import options
from tools.commands.showing import logged, show, stop_on_signal


def run(
    device: Annotated[
        str, typer.Option(help="An ALSA capture device, such as hw:CARD=USB,DEV=0.")
    ] = "default",
    events: options.EventsFile = None,
    lapel_channel: options.LapelChannel = 0,
    line_channel: options.LineChannel = 1,
    separation: options.SeparationRule = Separation.ECHO,
    profile: options.ProfileName = None,
    clinic_dir: options.ClinicDir = None,
    lm: options.LanguageModel = None,
    model_dir: options.ModelDir = None,
    threads: options.Threads = None,
) -> None:
    """Caption a sound card to the terminal, until Ctrl-C."""

    def open_card() -> SoundCard:
        return SoundCard(device, open_capture(device, channels=max(lapel_channel, line_channel, 1) + 1))

    # Opened once to fail early, and again afterwards: a card left waiting would overrun.
    wiring = options.wire(open_card(), device, lapel_channel, line_channel)
    pipeline = options.ready_models(model_dir, lm, threads, clinic_dir, profile).pipeline(separation)
    card, stop = open_card(), stop_on_signal()
    with closing(caption_live(pipeline, wiring.blocks(card), stop)) as captions:
        shown = logged(captions, events)
        options.say(f"Ready: listening to {device} ({card.rate} Hz, {card.format_name}). Ctrl-C stops.")
        show(shown)
