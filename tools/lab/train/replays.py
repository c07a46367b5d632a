"""Stores a recording's encoder passes once, so that decoding can be replayed without the acoustic model."""

import hashlib
import pickle
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from daemon.asr.frontend.frontend import AcousticFrontend, FrontendOutput
from daemon.asr.frontend.separation import separator_for
from daemon.asr.loader import DecoderModels
from daemon.asr.pipeline import Pipeline
from daemon.asr.streaming import StreamingDecoder
from daemon.asr.timing import RATE, WINDOW
from daemon.protocol.events import Event
from daemon.settings import Separation
from models.acoustic.network import AcousticModel
from models.acoustic.store import ModelStore, default_home
from models.clinic.knowledge import Knowledge
from tools.lab.measure.yardstick import Staged

STORED = Path("staged/passes")
PASSES, SOURCE = ".passes", ".source"


class FrontendRecorder(StreamingDecoder):
    """Stands in for the decoder, and keeps the front end's output."""

    def __init__(self) -> None:
        self.outputs: list[FrontendOutput] = []

    def decode_step(self, output: FrontendOutput, now: float) -> list[Event]:
        self.outputs.append(output)
        return []

    def finish(self, now: float) -> list[Event]:
        return []

    break_off = finish


def shipped_decoder_models() -> DecoderModels:
    return DecoderModels.of(Knowledge.shipped(), ModelStore(default_home()).pieces())


def store_passes(wavs: Sequence[Path]) -> list[Path]:
    """Passes that are already stored are not run again."""
    with ProcessPoolExecutor() as pool:
        list(pool.map(make_passes, [wav for wav in wavs if not has_passes(wav, Separation.ECHO)]))
    return list(wavs)


def stored_windows(wav: Path) -> list[FrontendOutput]:
    return pickle.loads(wav.with_suffix(PASSES).read_bytes())


def replay(wav: Path, streaming_decoder: StreamingDecoder) -> Iterator[Event]:
    windows = stored_windows(wav)
    for taken, output in enumerate(windows, 1):
        yield from streaming_decoder.decode_step(output, taken * WINDOW / RATE)
    yield from streaming_decoder.finish(len(windows) * WINDOW / RATE)


def make_passes(wav: Path, separation: Separation = Separation.ECHO) -> None:
    """Run the model over `wav`, and keep the passes beside it."""
    wav.with_suffix(SOURCE).unlink(missing_ok=True)
    network, recorder = AcousticModel(ModelStore(default_home()), threads=1), FrontendRecorder()
    pipeline = Pipeline(AcousticFrontend(separator_for(separation), network), lambda: recorder)
    list(pipeline.replay([Staged.read(wav).sound]))
    wav.with_suffix(PASSES).write_bytes(pickle.dumps(recorder.outputs))
    wav.with_suffix(SOURCE).write_text(_source(wav, separation))


def has_passes(wav: Path, separation: Separation) -> bool:
    """Whether those beside `wav` are of this very sound and rule. The code may have changed since."""
    passes, source = wav.with_suffix(PASSES), wav.with_suffix(SOURCE)
    return passes.exists() and source.exists() and source.read_text() == _source(wav, separation)


def _source(wav: Path, separation: Separation) -> str:
    return f"{separation} {hashlib.sha256(wav.read_bytes()).hexdigest()}\n"
