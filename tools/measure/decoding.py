"""Captions a staged recording twice, from one set of acoustic passes."""

from pathlib import Path

from daemon.assembly import Separation
from daemon.events import json_line
from daemon.listener import Listener
from daemon.transcriber import Transcriber
from daemon.units import RATE, WINDOW
from tools.commands.options import ready_models
from tools.measure.greedy import GreedyDecoder
from tools.measure.yardstick import Staged


def decode_both_ways(wav: Path, separation: Separation) -> None:
    """Write the events of search, and those of greedy decoding of the very same passes."""
    models = ready_models(None, threads=1)
    listener = Listener(separation.separator(), models.network)
    sound = Staged.read(wav).sound.astype("float32")
    windows = sound[: len(sound) - len(sound) % WINDOW].reshape(-1, WINDOW, 2)
    heard = [
        listener.hear(each[:, 0], each[:, 1], cut=n == len(windows)) for n, each in enumerate(windows, 1)
    ]
    for suffix, decoder in ((".jsonl", models.decoder()), (".greedy", GreedyDecoder(models.network.pieces))):
        transcribe = Transcriber(decoder).transcribe
        events = [event for n, each in enumerate(heard, 1) for event in transcribe(each, n * WINDOW / RATE)]
        wav.with_suffix(suffix).write_text("".join(map(json_line, events)))
