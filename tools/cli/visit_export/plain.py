"""A visit as plain text, one line for each turn. Notes are in square brackets, which `score` skips."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from daemon.asr.offline.turns import NEW_TURN_S, Turn, clock
from daemon.protocol.events import COMMA, MARKS
from daemon.room.archive.file_format import (
    Fate,
    Record,
    SavedEvent,
    SavedUtterance,
    SavedVisit,
    SavedWord,
    SaveState,
)
from daemon.text.phrases import DOUBT
from hw.text.numerals import rows_kept_apart

NOT_WHOLE = (
    "This transcript is still open or was cut short. Words, and corrections to those here, may be missing."
)
CORRECTED, DELETED, TYPED = " [corrected]", "[a word was deleted]", "[typed]"
REST_UNSENT = "[the rest was not sent to the patient]"
UNSAVED = "[the patient was shown a sentence that was spoken while the transcript was off]"
UNTOLD = {
    Fate.HELD: "[a sentence was held, and not sent to the patient]",
    Fate.DROPPED: "[a sentence was dropped before the patient saw it]",
    Fate.WITHDRAWN: "[a sentence was withdrawn, and the patient was told to ignore it]",
}
NOTES = {
    SaveState.PAUSED: "captions were paused",
    SaveState.TURNED_OFF: "the transcript was turned off",
    SaveState.NO_PICTURE: "speech was left out, since the patient's picture could not say that it was saved",
    SaveState.RESUMED: "the transcript went on",
    SaveState.FAULT: "the box had a fault, so words may be missing",
    SaveState.ENDED: "the visit ended",
}


def plain_text(transcript: SavedVisit) -> str:
    lines = [] if transcript.is_whole else [f"[{NOT_WHOLE}]"]
    for passage in passages(transcript.records):
        if isinstance(passage, SavedEvent):
            lines.append(f"[{clock(passage.start)}] [{NOTES[passage.what]}]")
        else:
            text = " ".join(map(_sentence, passage))
            lines.append(Turn(passage[0].speaker, passage[0].start, passage[-1].end, text).line)
    return "".join(f"{line}\n" for line in lines)


def passages(records: Sequence[Record]) -> list[SavedEvent | list[SavedUtterance]]:
    """Turns, and the notes between them. The notes that only begin the transcript are left out."""
    found: list[SavedEvent | list[SavedUtterance]] = []
    for opening in (SaveState.PAUSED, SaveState.RESUMED):
        if records and isinstance(records[0], SavedEvent) and records[0].what is opening:
            records = records[1:]
    for record in records:
        if isinstance(record, SavedEvent):
            follows_fault = (
                found and isinstance(last := found[-1], SavedEvent) and last.what is SaveState.FAULT
            )
            if not (follows_fault and record.what is SaveState.RESUMED):  # the fault's note covers this
                found.append(record)
        elif found and isinstance(turn := found[-1], list) and _goes_on(turn[-1], record):
            turn.append(record)
        else:
            found.append([record])
    return found


def spaced(parts: Sequence[SavedWord]) -> Iterator[tuple[str, SavedWord]]:
    """Each word with the space that goes before it. A printed line may break at any of those spaces."""
    for n, part in enumerate(parts):
        if part.text == COMMA and n:
            following = "".join(each.text for each in parts[n + 1 : n + 2])
            part = replace(part, text=rows_kept_apart([parts[n - 1].text + COMMA, following])[0][-1])
        yield " " * bool(n and parts[n].text not in MARKS), part


def _goes_on(last: SavedUtterance, said: SavedUtterance) -> bool:
    is_same_voice = said.speaker is last.speaker and not (said.is_typed or last.is_typed)
    return is_same_voice and said.start - last.end < NEW_TURN_S


def _sentence(said: SavedUtterance) -> str:
    if not said.parts or said.fate in (Fate.DROPPED, Fate.WITHDRAWN):
        return UNTOLD[said.fate]
    if said.is_unsaved:
        return UNSAVED
    words = "".join(space + _part(part) for space, part in spaced(said.parts))
    return " ".join([*[TYPED] * said.is_typed, words, *[REST_UNSENT] * (said.fate is Fate.HELD)])


def _part(part: SavedWord) -> str:
    return part.text + DOUBT * part.is_doubtful + CORRECTED * part.is_corrected if part.text else DELETED
