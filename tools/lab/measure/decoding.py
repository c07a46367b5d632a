"""Captions a staged recording in several ways, from one set of acoustic passes."""

from dataclasses import replace
from pathlib import Path

from daemon.asr.loader import DecoderModels
from daemon.protocol.events import json_line
from daemon.settings import Separation
from models.clinic.knowledge import Knowledge
from models.language.mixture import Mixture
from tools.cli.options import model_store
from tools.lab.measure.greedy import GreedyDecoder
from tools.lab.train.replays import has_passes, make_passes, replay


def decode_each_way(
    wav: Path,
    separation: Separation = Separation.ECHO,
    other_lm: Path | None = None,
    *,
    stored_passes: bool = False,
) -> None:
    """Write the product's events to .jsonl, greedy decoding's to .greedy, and another model's to .other."""
    if not (stored_passes and has_passes(wav, separation)):
        make_passes(wav, separation)
    shipped, pieces = Knowledge.shipped(), model_store(None).pieces()
    words = DecoderModels.of(shipped, pieces)
    transcribers = {
        ".jsonl": words.streaming_decoder(),
        ".greedy": words.streaming_decoder(GreedyDecoder(pieces)),
    }
    if other_lm:
        other = DecoderModels.of(replace(shipped, mixture=Mixture.load(other_lm)), pieces)
        transcribers[".other"] = other.streaming_decoder()
    for suffix, streaming_decoder in transcribers.items():
        wav.with_suffix(suffix).write_text("".join(map(json_line, replay(wav, streaming_decoder))))
