"""Writes a transcript as plain text, JSON or WebVTT."""

import io
import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from daemon.asr.offline.turns import Turn
from daemon.text.phrases import Phrase
from hw.text.folding import harmless
from hw.text.numerals import rows_kept_apart
from hw.text.subtitles import Cue, write_vtt

VERSION = 1
CUE_LETTERS, CUE_S = 84, 7.0  # two rows of subtitles, and the longest that they usually stay


@dataclass(frozen=True)
class Transcript:
    turns: Sequence[Turn]
    seconds: float
    wiring: str


class TranscriptFormat(StrEnum):
    TEXT = "text"
    JSON = "json"
    VTT = "vtt"

    @property
    def suffix(self) -> str:
        return ".txt" if self is TranscriptFormat.TEXT else f".{self}"

    def written(self, transcript: Transcript) -> str:
        return {TranscriptFormat.TEXT: _text, TranscriptFormat.JSON: _json, TranscriptFormat.VTT: _vtt}[self](
            transcript
        )


def _text(transcript: Transcript) -> str:
    return "".join(f"{turn.line}\n" for turn in transcript.turns)


def _json(transcript: Transcript) -> str:
    turns = [
        {
            "speaker": turn.label.lower(),
            **_times(turn),
            "text": turn.text,
            "words": list(map(_word, turn.phrases)),
        }
        for turn in transcript.turns
    ]
    whole = {"version": VERSION, "seconds": round(transcript.seconds, 2), "wiring": transcript.wiring}
    return json.dumps(whole | {"turns": turns}) + "\n"


def _word(phrase: Phrase) -> dict[str, object]:
    confidence = round(min((rating.confidence for rating in phrase.ratings), default=0.0), 3)
    text = phrase.text + phrase.closing
    return {"text": text, **_times(phrase), "confidence": confidence, "doubtful": phrase.is_doubtful}


def _times(said: Turn | Phrase) -> dict[str, float]:
    return {"start": round(said.start, 2), "end": round(said.end, 2)}


def _vtt(transcript: Transcript) -> str:
    cues = sorted((cue for turn in transcript.turns for cue in _cues(turn)), key=lambda cue: cue.start)
    file = io.StringIO()
    write_vtt((Cue(cue.start, cue.end, harmless(cue.text), (), cue.label) for cue in cues), file)
    return file.getvalue().removesuffix("\n")


def _cues(turn: Turn) -> list[Turn]:
    parts = list(_parts(turn))
    texts = rows_kept_apart([part.text for part in parts])
    return [replace(part, text=text) for part, text in zip(parts, texts, strict=True)]


def _parts(turn: Turn) -> Iterator[Turn]:
    """Splits a turn into cues of at most a sentence. A dose is one phrase, so it is never split."""
    cue: list[Phrase] = []
    for phrase in turn.phrases:
        longer = Turn.of(turn.speaker, [*cue, phrase])
        if cue and (
            cue[-1].ends_sentence or len(longer.text) > CUE_LETTERS or longer.end - longer.start > CUE_S
        ):
            yield Turn.of(turn.speaker, cue)
            cue = []
        cue.append(phrase)
    yield Turn.of(turn.speaker, cue) if cue else turn
