from daemon.asr.timing import RATE
from daemon.settings import Separation
from tests.support import GREETING
from tools.lab.measure.decoding import decode_each_way
from tools.lab.measure.yardstick import Staged
from tools.lab.train.replays import PASSES, has_passes


def test_stored_passes_serve_only_when_asked_for_and_only_their_own_sound(tmp_path):
    wav = tmp_path / "greeting.wav"
    passes, events = wav.with_suffix(PASSES), wav.with_suffix(".jsonl")
    Staged(GREETING, []).write(wav)
    decode_each_way(wav)
    made, captions = passes.stat().st_mtime_ns, events.read_text()
    assert '"word"' in captions

    decode_each_way(wav, stored_passes=True)
    assert (passes.stat().st_mtime_ns, events.read_text()) == (made, captions)
    decode_each_way(wav)
    assert passes.stat().st_mtime_ns > made

    assert not has_passes(wav, Separation.ENERGY)
    Staged(GREETING[:RATE], []).write(wav)
    assert not has_passes(wav, Separation.ECHO)
