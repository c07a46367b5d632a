"""The JSON that the page and the box exchange."""

import unicodedata
from http import HTTPStatus
from itertools import pairwise
from typing import Annotated, Any, Literal, TypeVar
from weakref import WeakKeyDictionary

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from daemon.protocol.answers import LIFE_S
from daemon.protocol.commands import Edit, Refusal, RequestId, Seen, SetTranscript
from daemon.protocol.events import MARKS, Word
from daemon.protocol.ids import WordId
from daemon.room.visit.rewriting import choices
from daemon.room.visit.utterance import NO_BREAK, Utterance, caption_of, phrase_spans, text_of
from daemon.room.visit.view import LogView, PatientOutput, RoomView
from daemon.text.doses import Dose
from hw.views import Row
from models.language.classes import WordClass

LONGEST_NAME = 40
LARGEST_BYTES = 16_384  # leaves room to explain that a pasted text is too long
STATUS_FIELDS = ("mode", "message", "speaker", "words_a_minute", "reader_behind_s", "saving")
MALFORMED = "The box did not understand that. Reload the page."

_BLOCKS: WeakKeyDictionary[Utterance, list[dict[str, Any]]] = WeakKeyDictionary()


class RefusedError(Exception):
    """The message is a sentence for the doctor. It never quotes what was sent."""

    def __init__(self, message: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(message)
        self.status = status


class Message(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class PairMessage(Message):
    code: str
    name: str = ""


class Learn(Message):
    type: Literal["learn"]
    text: str
    word_class: WordClass = Field(alias="class")


class CommandMessage(Message):
    command: Annotated[Edit | SetTranscript | Learn, Field(discriminator="type")]
    id: Annotated[RequestId, Field(min_length=1, max_length=40)]
    seen: Seen
    at: float


Parsed = TypeVar("Parsed", bound=Message)


def parsed(kind: type[Parsed], data: str | bytes) -> Parsed:
    try:
        return kind.model_validate_json(data)
    except ValidationError:
        raise RefusedError(MALFORMED) from None


def one_line(typed: str, longest: int = LARGEST_BYTES) -> str:
    text = " ".join(typed.split())
    if len(text) > longest:
        raise RefusedError(f"That is too long. Use at most {longest} characters.")
    if any(unicodedata.category(each) == "Cc" for each in text):
        raise RefusedError("That has a control character in it. Type it again.")
    return text


def view_message(view: RoomView) -> dict[str, Any]:
    """Fields are named one by one, so that nothing meant only for the room's display can slip in."""
    return {
        "type": "view",
        "at": view.at,
        "status": {name: getattr(view.status, name) for name in STATUS_FIELDS},
        "signal": view.signal.name,
        "outputs": list(map(_output_fields, view.outputs)),
        "answers": {
            "since": view.answers.since,
            "life_s": LIFE_S,
            "to": {
                each.request: {"refusal": each.refusal, "may_insist": each.refusal is Refusal.IMPLAUSIBLE}
                for each in view.answers.latest
            },
        },
    }


def _output_fields(output: PatientOutput) -> dict[str, Any]:
    frame, fold = output.frame, output.fold
    rows = [
        {"parts": [(fold(text), is_changed) for text, is_changed in _runs(row)], "is_notice": row.is_notice}
        for row in frame.rows
    ]
    return {"name": output.name, "works": output.works, "rows": rows, "pinned": list(map(fold, frame.pinned))}


def _runs(row: Row) -> list[tuple[str, bool]]:
    """The row's text in runs, each with whether the doctor has changed it."""
    edges = [
        0,
        *(at for each in row.ratings if each.is_changed for at in (each.start, each.stop)),
        len(row.text),
    ]
    return [(row.text[a:b], bool(n % 2)) for n, (a, b) in enumerate(pairwise(edges)) if a < b]


def log_fields(log: LogView) -> dict[str, Any]:
    fields = {name: getattr(log, name) for name in ("seen", "hold", "is_overdue", "has_left_over")}
    return fields | {"blocks": [block for each in log.utterances for block in _blocks_of(each)]}


def _blocks_of(utterance: Utterance) -> list[dict[str, Any]]:
    """Kept for as long as the utterance is, since each of its choices takes a trial edit."""
    if utterance not in _BLOCKS:
        words = _words_of(utterance)
        _BLOCKS[utterance] = [
            {
                "id": f"{utterance.id}-{n}",
                "utterance": utterance.id,
                "state": block.state,
                "is_typed": utterance.is_typed,
                "seen_start": caption_of(utterance.last_shown).replace(NO_BREAK, " "),
                "words": [words[word.id] for word in block.words],
            }
            for n, block in enumerate(utterance.blocks)
        ]
    return _BLOCKS[utterance]


def _words_of(utterance: Utterance) -> dict[WordId, dict[str, Any]]:
    """A number and its unit may be two words. Each then has the dose and the choices of the two together."""
    words, fields = utterance.words, {}
    spans = {at: span for span in phrase_spans(words) for at in span}
    for at, word in enumerate(words):
        span = spans.get(at, range(at, at + 1))
        spoken = word.current if isinstance(word.current, Word) and word.text not in MARKS else None
        fields[word.id] = {
            "id": word.id,
            "text": word.text,
            "phrase": text_of(words, span),
            "phrase_start": words[span.start].id,
            "dose": Dose.of(text_of(words, span)),
            "choices": choices(words, span),
            "confidence": spoken and spoken.confidence,
            "is_vital": bool(word.stake),
            "is_doubtful": word.is_doubtful,
            "is_corrected": bool(word.edits) and not (utterance.is_typed and len(word.edits) == 1),
            "is_replacement": word.is_correction,
        }
    return fields
