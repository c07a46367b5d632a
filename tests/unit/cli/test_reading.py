import io
import json

import pytest

from daemon.asr.offline.formats import Transcript, TranscriptFormat
from daemon.asr.offline.turns import turns_of
from daemon.protocol.events import SegmentEnd, Speaker, Word, json_line
from daemon.text.cues import cues_of, lines_of
from hw.text.subtitles import write_srt, write_vtt
from models.files import ModelError
from tools.cli.analysis.normalising import plain_words
from tools.cli.analysis.reading import read_transcript
from tools.lab.measure.yardstick import SHARED

DOCTOR, PATIENT = "take twenty five milligrams", "i will"
BOTH = [("doctor", DOCTOR), ("patient", PATIENT)]


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8"):
        (tmp_path / "file").write_bytes(text.encode(encoding))
        turns = [(who, " ".join(plain_words(said))) for who, said in read_transcript(tmp_path / "file").turns]
        return [turn for turn in turns if turn[1]]

    return read


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize(
    "text",
    [
        "D: Take 25 mg.\nP: I will.",
        "d; Take 25 mg.\r\n\r\nP:: I will.\r\n",
        "Visit of 3 March\nRoom: 2\n\nDOCTOR: Take\r25\rmg.\rPt - I will.",
        "[00:01:02] Dr. Lee: Take\n[00:01:03] 25 mg.\n[00:01:05] Mrs Núñez: I will.",
        "Take 25 mg.\nP: I will.\nD:",
        "1\r00:00:01,000 --> 00:00:02,000\rD: Take 25 mg.\r\r2\r00:00:03,000 --> 00:00:04,000\rP: I will.",
        "Doctor\nTake 25 mg.\nPatient\nI will.",
        "[doctor] take 25 mg [patient] \n[patient] i will",
        "1\n00:00:01,000 --> 00:00:02,000\nD: Take\n25\nmg.\n\n2\n00:00:03,000 --> 00:00:04,000\nP: I will.",
        "WEBVTT\n\nNOTE by us\n\n00:01.000 --> 00:02.000 align:start\n<v Doctor>Take 25 mg.</v>\n\n"
        "cue-2\n00:03.000 --> 00:04.000\n<v Patient>I will.",
        "start\tend\tspeaker\ttext\n"
        '0\t1\tdoctor\t"Take\n1\t2\tdoctor\t25\n2\t3\tdoctor\tmg\n3\t4\tpatient\tI will',
        'Visit 1\nSpeaker;Text\nDoctor;"Take; 25 mg."\n;\nPatient;I will.',
    ],
)
def test_a_dialogue_however_it_is_saved(read, text, encoding):
    assert read(text, encoding) == BOTH


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Speaker 1: Take 25 mg.\nSpeaker 2: I will.", f"{DOCTOR} {PATIENT}"),
        (
            "The plan is this: rest\nuntil\n2:30 and see the\ndoctor",
            "the plan is this rest until two thirty and see the doctor",
        ),
        ("Take \x1b[33m25\x1b[0m mg", DOCTOR),
        ("0:01\nTake\n25\n0:04\nmg", DOCTOR),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\nTake\n25\n\n00:03.000 --> 00:04.000\nmg", DOCTOR),
        ("WEBVTT\n\n00:01.000 --> 00:02.000\nTake\n\n25 mg", DOCTOR),
        ("[00:01.000 --> 00:02.000] Take 25 mg", DOCTOR),
        ("0:01 --> 0:02\nTake 25 mg", DOCTOR),
    ],
)
def test_text_that_tells_no_roles_keeps_every_word(read, text, words):
    assert read(text) == [("unlabelled", words)]


def spoken(*texts, at=0):
    return [Word(text, at + n, at + n + 1, at + n + 1, 0.4) for n, text in enumerate(texts)]


@pytest.mark.parametrize("kind", TranscriptFormat)
def test_what_transcribe_writes(read, kind):
    words = {Speaker.DOCTOR: spoken("Take", "25", "mg", "."), Speaker.PATIENT: spoken("I", "will", at=5)}
    assert read(kind.written(Transcript(turns_of(words), 8, "appliance"))) == BOTH


def test_what_replay_writes(read):
    corrected = Word("25", 2, 3, 3, 0.3, corrects="29", doubtful=True)
    events = [*spoken("Take", "29"), corrected, *spoken("mg", ".", at=3), SegmentEnd(6)]
    assert read("".join(map(json_line, events))) == [("doctor", DOCTOR)]
    assert read("\n".join(lines_of(events))) == [("unlabelled", DOCTOR)]
    for write in (write_srt, write_vtt):
        write(cues_of(events), file := io.StringIO(), True)
        assert read(file.getvalue()) == [("unlabelled", DOCTOR)]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ('{"type": "word", "text": "a"}\n{"type": "wo', "line 2"),
        ('Exported today\n{"type": "word", "text": "a"}', "above its JSON"),
        ("start,end,speaker\n0,1,doctor", "no column"),
        ('{"wer": 3}', "neither a transcript"),
        (json.dumps({"turns": [{"speaker": "doctor", "text": 3}]}), "neither a transcript"),
        (json.dumps({"version": 2, "turns": []}), "another version"),
        (r"{\rtf1 D: Hello}", "not plain text"),
        ('speaker,text\nD,"Take\nP,I will', "never closed"),
    ],
)
def test_refusals(read, text, reason):
    with pytest.raises(ModelError, match=reason):
        read(text)


@pytest.mark.parametrize(
    "path", sorted((SHARED / "corpus" / "as_typed").glob("*.txt")), ids=lambda path: path.stem
)
def test_no_label_is_left_among_the_words_as_typed(path):
    reading = read_transcript(path)
    assert len(reading.turns) > 70
    assert not reading.title_lines
    assert not {"d", "p"}.intersection(plain_words(text)[0] for _, text in reading.turns if plain_words(text))
