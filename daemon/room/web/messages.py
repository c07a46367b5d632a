"""The JSON that the page and the box exchange."""

import unicodedata
from http import HTTPStatus
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from daemon.protocol.commands import Edit, Seen, SetTranscript
from daemon.protocol.events import MARKS, Word
from daemon.room.visit.utterance import LogWord
from daemon.room.visit.view import LogView, RoomView
from daemon.text.doses import unit_of
from models.language.classes import WordClass

LONGEST_NAME = 40
LARGEST_BYTES = 16_384  # leaves room to explain that a pasted text is too long
STATUS_FIELDS = ("mode", "message", "speaker", "words_a_minute", "reader_behind_s", "saving")
MALFORMED = "The box did not understand that. Reload the page."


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
    seen: Seen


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
    rows = [{"text": row.text, "is_notice": row.is_notice} for row in view.patients_frame.rows]
    return {
        "type": "view",
        "status": {name: getattr(view.status, name) for name in STATUS_FIELDS},
        "signal": view.signal.name,
        "patient": {"rows": rows, "pinned": view.patients_frame.pinned},
    }


def log_fields(log: LogView) -> dict[str, Any]:
    blocks = [
        {
            "id": f"{utterance.id}-{n}",
            "utterance": utterance.id,
            "state": block.state,
            "is_typed": utterance.is_typed,
            "words": [_word_fields(word, is_typed=utterance.is_typed) for word in block.words],
        }
        for utterance in log.utterances
        for n, block in enumerate(utterance.blocks)
    ]
    return {name: getattr(log, name) for name in ("seen", "hold", "is_overdue", "has_left_over")} | {
        "blocks": blocks
    }


def _word_fields(word: LogWord, *, is_typed: bool) -> dict[str, Any]:
    spoken = word.current if isinstance(word.current, Word) and word.text not in MARKS else None
    return {
        "id": word.id,
        "text": word.text,
        "unit": unit_of(word.text),
        "confidence": spoken and spoken.confidence,
        "rivals": spoken.rivals if spoken else (),
        "is_vital": bool(word.stake),
        "is_doubtful": word.is_doubtful,
        "is_corrected": bool(word.edits) and not is_typed,
        "is_replacement": word.is_correction,
    }
