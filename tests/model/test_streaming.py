import numpy as np
import pytest

from daemon.asr.frontend.frontend import FrontendOutput
from daemon.protocol.events import Speaker
from tests.support import caption_of, frames_of, pass_of, scripted
from tools.lab.measure.decoding import GreedyDecoder

PIECES = ["▁no", "▁oh", "▁um", "▁one", "▁five", "▁take"]


@pytest.mark.parametrize(
    ("heard", "shown"),
    [
        ({"no": 0.9}, "No"),
        ({"no": 0.2}, ""),
        ({"oh": 0.9, "um": 0.9}, ""),
        ({"um": 0.9, "one": 0.9, "oh": 0.9, "five": 0.25}, "One oh five"),
    ],
)
def test_a_record_needs_one_credible_word(models, heard, shown):
    probabilities = np.full((len(heard), len(PIECES) + 1), 0.01)
    for frame, (word, certainty) in zip(probabilities, heard.items(), strict=True):
        frame[:] = (1 - certainty) / len(PIECES)
        frame[PIECES.index(f"▁{word}")] = certainty
    record = FrontendOutput(Speaker.PAUSE, pass_of(np.log(probabilities)), ends_segment=True)
    streaming_decoder = scripted(models.decoding).streaming_decoder(GreedyDecoder(PIECES))
    events = streaming_decoder.decode_step(record, now=1) + streaming_decoder.finish(now=1)
    assert caption_of(events).rstrip(".?") == shown


def test_a_record_ends_only_once_its_number_and_its_mark_are_out(models):
    streaming_decoder = scripted(models.decoding).streaming_decoder(GreedyDecoder(PIECES))
    record = FrontendOutput(Speaker.PAUSE, pass_of(frames_of(PIECES, "▁take", "▁five")), ends_segment=True)
    events = streaming_decoder.decode_step(record, now=0.8)
    assert caption_of(events).split() == ["Take"]
    events += [
        event
        for n in range(9, 60)
        for event in streaming_decoder.decode_step(FrontendOutput(Speaker.PAUSE), n / 10)
    ]
    assert caption_of(events).split() == ["Take", "5."]
    assert [event.type for event in events] == ["word", "word", "word", "record_end"]
