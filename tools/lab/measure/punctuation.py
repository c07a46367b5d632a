"""How the captions' commas, full stops and question marks agree with the reference's."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from daemon.protocol.events import COMMA, SENTENCE_ENDS
from daemon.text.word_kinds import is_hesitation
from models.language.text import spoken_words
from tools.lab.measure.yardstick import read_events, read_reference
from tools.lab.train.sentences import phrases_in


class Marked(NamedTuple):
    word: str
    mark: str  # what follows it, or ""


def punctuation_figures(wavs: list[Path], events_suffix: str) -> dict[str, float | int | None]:
    """Counts, and percentages. A sentence whose end has no mark in the captions is not marked."""
    gaps: list[tuple[str, str]] = []
    for wav in wavs:
        said = marked_words(row.text for row in read_reference(wav) if row.speaker == "doctor")
        shown = marked_words(event["text"] for event in read_events(wav.with_suffix(events_suffix), "word"))
        gaps += paired_marks(said, shown)
    return figures(gaps)


def figures(gaps: list[tuple[str, str]]) -> dict[str, float | int | None]:
    questions = [shown == "?" for said, shown in gaps if said == "?"]
    statements = [shown == "?" for said, shown in gaps if said == "."]
    return {
        "questions": len(questions),
        "questions_marked": _percent(questions),
        "statements": len(statements),
        "statements_marked": _percent(statements),
        **_agreement("end", SENTENCE_ENDS, gaps),
        **_agreement("comma", (COMMA,), gaps),
    }


def _agreement(name: str, marks: tuple[str, ...], gaps: list[tuple[str, str]]) -> dict[str, float | None]:
    right = [said in marks for said, shown in gaps if shown in marks]
    found = [shown in marks for said, shown in gaps if said in marks]
    return {
        f"{name}_precision": _percent(right),
        f"{name}_recall": _percent(found),
        f"{name}_f1": _percent(right + found),
    }


def marked_words(texts: Iterable[str]) -> list[Marked]:
    """Spoken words without hesitations. A mark goes to the word before it, unless that has one as strong."""
    words: list[Marked] = []
    for text in texts:
        for phrase, mark in phrases_in(text):
            for word in spoken_words(phrase):
                if not is_hesitation(word, words[-1].word if words else ""):
                    words.append(Marked(word, ""))
            if words and mark and words[-1].mark not in SENTENCE_ENDS:
                words[-1] = Marked(words[-1].word, mark)
    return words


def paired_marks(said: list[Marked], shown: list[Marked]) -> Iterator[tuple[str, str]]:
    """Every mark, as (said, shown) with "" for none. No shown mark answers for two sentences."""
    reached = _places([word for word, _ in said], [word for word, _ in shown])
    unclaimed = {n: mark for n, (_, mark) in enumerate(shown) if mark}
    for (_, mark), places in zip(said, reached, strict=True):
        if mark:
            yield mark, next((unclaimed.pop(n) for n in places if n in unclaimed), "")
    yield from (("", mark) for mark in unclaimed.values())


def marks_after(said: list[Marked], shown: list[str], silences_s: list[float]) -> list[str]:
    """The mark that belongs after each shown word. Of several places, it takes the longest silence."""
    marks = [""] * len(shown)
    for (_, mark), places in zip(said, _places([word for word, _ in said], shown), strict=True):
        if marks[at := max(0, max(places, key=silences_s.__getitem__))] not in SENTENCE_ENDS:
            marks[at] = mark or marks[at]
    return marks


def _places(said: list[str], shown: list[str]) -> list[range]:
    """For each word said, the shown words that the gap after it may follow.

    That is its own or its substitute, or the one before if it was lost; then any that were put in after it.
    """
    places: list[range] = []
    for edit in Levenshtein.opcodes(said, shown):
        if edit.tag == "delete":
            places += [range(edit.dest_start - 1, edit.dest_start)] * (edit.src_end - edit.src_start)
        elif edit.tag != "insert":
            places += [range(n, n + 1) for n in range(edit.dest_start, edit.dest_end)]
        elif places:
            places[-1] = range(places[-1].start, edit.dest_end)
    return places


def _percent(outcomes: list[bool]) -> float | None:
    return round(100 * sum(outcomes) / len(outcomes), 1) if outcomes else None
