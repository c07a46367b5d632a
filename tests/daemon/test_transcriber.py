import numpy as np
import pytest

from daemon.acoustics.passes import Pass
from daemon.listener import Heard
from daemon.separation.speakers import Speaker
from daemon.transcriber import Transcriber
from tests.support import texts
from tools.measure.greedy import GreedyDecoder

PIECES = ["▁no", "▁oh", "▁um", "▁one", "▁five"]


@pytest.mark.parametrize(
    ("heard", "shown"),
    [
        ({"no": 0.9}, "no"),
        ({"no": 0.25}, ""),
        ({"oh": 0.9, "um": 0.9}, ""),
        ({"um": 0.9, "one": 0.9, "oh": 0.9, "five": 0.25}, "one oh five"),
    ],
)
def test_a_record_needs_one_credible_word(heard, shown):
    probabilities = np.full((len(heard), len(PIECES) + 1), 0.01)
    for frame, (word, certainty) in zip(probabilities, heard.items(), strict=True):
        frame[PIECES.index(f"▁{word}")] = certainty
    record = Heard(Speaker.PAUSE, Pass(0, np.log(probabilities), settles=0), ends_record=True)
    assert texts(Transcriber(GreedyDecoder(PIECES)).transcribe(record, now=1)) == shown.split()
