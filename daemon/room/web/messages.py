"""What the page and the box say to each other."""

import unicodedata
from typing import Annotated, Any, Literal, TypeVar

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from daemon.room.web.refusal import RefusedError
from hw.desk import LONGEST_LINE, LONGEST_WORD, Hold
from hw.views import View
from models.language.classes import WordClass

LONGEST_NAME = 40
LARGEST_BYTES = 16_384  # leaves room to explain that a pasted text is too long
STATUS_FIELDS = ("mode", "message", "speaker", "words_a_minute", "reader_behind_s", "saving")
MALFORMED = "The box did not understand that. Reload the page."

Parsed = TypeVar("Parsed")


def _typed(longest: int, *, may_be_empty: bool = False) -> AfterValidator:
    def checked(text: str) -> str:
        text = " ".join(text.split())
        if len(text) > longest:
            raise RefusedError(f"That is too long. Use at most {longest} characters.")
        if not text and not may_be_empty:
            raise RefusedError("Type something first.")
        if any(unicodedata.category(each) == "Cc" for each in text):
            raise RefusedError("That has a control character in it. Type it again.")
        return text

    return AfterValidator(checked)


Id = Annotated[int, Field(ge=0, lt=2**63)]


class Message(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", frozen=True)


class PairMessage(Message):
    code: str
    name: Annotated[str, _typed(LONGEST_NAME, may_be_empty=True)] = ""


class ReplaceMessage(Message):
    type: Literal["replace"]
    word: Id
    text: Annotated[str, _typed(LONGEST_WORD, may_be_empty=True)]


class SayMessage(Message):
    type: Literal["say"]
    visit: int
    text: Annotated[str, _typed(LONGEST_LINE)]


class SendMessage(Message):
    type: Literal["send"]
    through_word: Id


class WithdrawMessage(Message):
    type: Literal["withdraw"]
    block: Id


class HoldMessage(Message):
    type: Literal["hold"]
    hold: Hold


class TranscriptMessage(Message):
    type: Literal["transcript"]
    visit: int
    on: bool


class LearnMessage(Message):
    type: Literal["learn"]
    text: Annotated[str, _typed(LONGEST_WORD)]
    word_class: WordClass = Field(alias="class")


LiveMessage = (
    ReplaceMessage
    | SayMessage
    | SendMessage
    | WithdrawMessage
    | HoldMessage
    | TranscriptMessage
    | LearnMessage
)
LIVE: TypeAdapter[LiveMessage] = TypeAdapter(Annotated[LiveMessage, Field(discriminator="type")])
PAIR = TypeAdapter(PairMessage)


def parsed(kind: TypeAdapter[Parsed], data: str | bytes) -> Parsed:
    try:
        return kind.validate_json(data)
    except ValidationError:
        raise RefusedError(MALFORMED) from None


def view_message(view: View) -> dict[str, Any]:
    """Fields are named one by one, so that nothing meant only for the room's display can slip in."""
    rows = [{"text": row.text, "is_notice": row.is_notice} for row in view.patients_frame.rows]
    return {
        "type": "view",
        "desk": view.desk,
        "status": {name: getattr(view.status, name) for name in STATUS_FIELDS},
        "signal": view.signal.name,
        "patient": {"rows": rows, "pinned": view.patients_frame.pinned},
    }
