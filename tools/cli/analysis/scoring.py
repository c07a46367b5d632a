"""A transcript's errors against its reference."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import count
from pathlib import Path
from statistics import fmean

import numpy as np
from rich.console import Console
from rich.progress import track

from models.files import ModelError
from tools.cli.analysis.alignment import CORRECT, DELETED, INSERTED, align
from tools.cli.analysis.error_counts import ErrorCounts
from tools.cli.analysis.kinds import Confusions
from tools.cli.analysis.normalising import plain_words
from tools.cli.analysis.pairing import Pair
from tools.cli.analysis.reading import Who, read_transcript
from tools.cli.analysis.topics import shipped_topics

SPEAKERS = list(Who)
DOCTOR, PATIENT, UNKNOWN = range(3)
ABSENT = (
    1 / 4
)  # a file lacks the patient if it finds under this share of their words, relative to the doctor's

TITLE_NOTE = "lines above the first speaker's label were taken as a title, and not scored"
DOCTOR_NOTE = "only the doctor is scored, as the transcript holds no patient; --speaker all scores both"
LABELS_NOTE = "the transcript gives everything to one speaker, so its labels were ignored"
EXTRA_NOTE = "the reference has one speaker, so the other's words count as inserted; see --speaker"
NO_ROLES_NOTE = "a file has no doctor's or patient's labels, so all its words were taken as that speaker's"
PIECES_NOTE = "too long to align whole, so it was aligned in pieces; errors may be slightly overcounted"


class Scope(StrEnum):
    DOCTOR = "doctor"
    PATIENT = "patient"
    ALL = "all"  # as one stream, whoever the transcript says spoke


@dataclass(frozen=True)
class Words:
    """Parallel arrays of each word's id, speaker and turn."""

    numbers: np.ndarray
    speakers: np.ndarray
    turns: np.ndarray

    def of(self, speaker: int) -> "Words":
        chosen = self.speakers == speaker
        return Words(self.numbers[chosen], self.speakers[chosen], self.turns[chosen])

    @property
    def voices(self) -> set[int]:
        return set(np.unique(self.speakers).tolist())


@dataclass(frozen=True)
class Steps:
    """An alignment as parallel arrays: edit, word ids (0 for none), and the reference's speaker and turn."""

    kinds: np.ndarray
    said: np.ndarray
    heard: np.ndarray
    speakers: np.ndarray
    turns: np.ndarray
    is_exact: bool

    @classmethod
    def between(cls, reference: Words, hypothesis: Words, speaker: int = UNKNOWN) -> "Steps":
        """An inserted word goes with the word before it, or with `speaker` if nothing was said."""
        alignment = align(reference.numbers, hypothesis.numbers)
        kinds = alignment.steps
        said, heard = np.zeros((2, len(kinds)), np.int32)
        said[kinds != INSERTED], heard[kinds != DELETED] = reference.numbers, hypothesis.numbers
        if not len(reference.numbers):
            return cls(kinds, said, heard, np.full(len(kinds), speaker), hypothesis.turns, alignment.is_exact)
        at = np.maximum(np.cumsum(kinds != INSERTED, dtype=np.int32) - 1, 0)
        return cls(kinds, said, heard, reference.speakers[at], reference.turns[at], alignment.is_exact)

    def tally(self, speaker: int) -> ErrorCounts:
        return ErrorCounts.of(self.kinds[self.speakers == speaker])


@dataclass(frozen=True)
class AlignedTurn:
    who: Who
    words: list[tuple[str, str]]  # (said, written), with "" for no word


@dataclass(frozen=True)
class FileScore:
    name: str
    speakers: dict[Who, ErrorCounts]
    similarity: float | None
    notes: list[str]
    aligned: list[AlignedTurn]
    is_view_whole: bool

    @property
    def tally(self) -> ErrorCounts:
        return sum(self.speakers.values(), ErrorCounts())


@dataclass
class Scores:
    """The scores of many files. It keeps their counts, and at most `room` aligned words."""

    scope: Scope | None = None
    room: int = 0
    files: list[FileScore] = field(default_factory=list)
    said: Counter[str] = field(default_factory=Counter)
    confusions: Confusions = field(default_factory=Counter)

    def add(self, pair: Pair) -> None:
        numbers: dict[str, int] = defaultdict(count(1).__next__, {"": 0})
        notes: list[str] = []
        reference, _ = _read(pair.reference, numbers, notes)
        hypothesis, is_captions = _read(pair.hypothesis, numbers, notes)
        streams = _aligned(reference, hypothesis, is_captions, self.scope, notes)
        if not all(steps.is_exact for steps in streams):
            notes.append(PIECES_NOTE)
        words = list(numbers)
        said, heard = _counts((s.said for s in streams), words), _counts((s.heard for s in streams), words)
        self.said.update(said)
        for steps in streams:
            wrong = steps.kinds != CORRECT
            self.confusions.update(
                (words[a], words[b]) for a, b in zip(steps.said[wrong], steps.heard[wrong], strict=True)
            )
        tallies = {
            who: sum((steps.tally(n) for steps in streams), ErrorCounts()) for n, who in enumerate(SPEAKERS)
        }
        length = sum(len(steps.kinds) for steps in streams)
        self.files.append(
            FileScore(
                pair.name,
                {who: tally for who, tally in tallies.items() if tally != ErrorCounts()},
                shipped_topics().similarity(said, heard),
                list(dict.fromkeys(notes)),
                list(_view(streams, words, self.room)) if self.room > 0 else [],
                length <= self.room,
            )
        )
        self.room -= length

    @property
    def tally(self) -> ErrorCounts:
        return sum((file.tally for file in self.files), ErrorCounts())

    @property
    def speakers(self) -> dict[Who, ErrorCounts]:
        tallies = {
            who: sum((file.speakers.get(who, ErrorCounts()) for file in self.files), ErrorCounts())
            for who in Who
        }
        return {who: tally for who, tally in tallies.items() if tally != ErrorCounts()}

    @property
    def similarity(self) -> float | None:
        """The files' mean topic similarity, weighted by their words."""
        known = [(file.similarity, file.tally.words) for file in self.files if file.similarity is not None]
        return fmean([value for value, _ in known], [words for _, words in known]) if known else None

    @property
    def notes(self) -> list[str]:
        names: dict[str, list[str]] = defaultdict(list)
        for file in self.files:
            for note in file.notes:
                names[note].append(file.name)
        return [f"{_some_of(each)}: {note}." for note, each in names.items()]


def score_pairs(pairs: Sequence[Pair], scope: Scope | None = None, room: int = 0) -> Scores:
    scores = Scores(scope, room)
    console = Console(stderr=True)
    for pair in track(pairs, "Scoring", console=console, transient=True, disable=not console.is_terminal):
        scores.add(pair)
    if not scores.tally.words:
        whose = f" of the {scope}'s" if scope in (Scope.DOCTOR, Scope.PATIENT) else ""
        raise ModelError(f"the reference has no words{whose} to score against")
    return scores


def _some_of(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")


def _read(path: Path, numbers: dict[str, int], notes: list[str]) -> tuple[Words, bool]:
    reading = read_transcript(path)
    if reading.title_lines:
        notes.append(TITLE_NOTE)
    lengths: list[int] = []

    def numbered() -> Iterator[int]:
        for _, text in reading.turns:
            words = plain_words(text)
            lengths.append(len(words))
            yield from map(numbers.__getitem__, words)

    said = np.fromiter(numbered(), np.int32)
    speakers = np.array([SPEAKERS.index(who) for who, _ in reading.turns], np.uint8)
    turns = np.arange(len(lengths), dtype=np.int32)
    return Words(said, speakers.repeat(lengths), turns.repeat(lengths)), reading.is_captions


def _aligned(
    reference: Words, hypothesis: Words, is_captions: bool, scope: Scope | None, notes: list[str]
) -> list[Steps]:
    """Align each speaker alone if both files label them, so that overlapping turns may come in any order."""
    ours, theirs = reference.voices, hypothesis.voices
    if scope in (Scope.DOCTOR, Scope.PATIENT):
        speaker = SPEAKERS.index(Who(scope))
        if UNKNOWN in ours | theirs:
            notes.append(NO_ROLES_NOTE)
        said, heard = (
            each if UNKNOWN in each.voices else each.of(speaker) for each in (reference, hypothesis)
        )
        return [Steps.between(said, heard, speaker)]
    if scope is Scope.ALL or UNKNOWN in ours:
        return [Steps.between(reference, hypothesis)]
    if len(theirs) == 2:
        if len(ours) == 1:
            notes.append(EXTRA_NOTE)
        return [Steps.between(reference.of(each), hypothesis.of(each), each) for each in (DOCTOR, PATIENT)]
    if len(ours) < 2:
        return [Steps.between(reference, hypothesis)]
    if not is_captions:
        together = Steps.between(reference, hypothesis)
        if PATIENT in theirs or not _lacks_patient(together):
            if theirs - {UNKNOWN}:
                notes.append(LABELS_NOTE)
            return [together]
    notes.append(DOCTOR_NOTE)
    return [Steps.between(reference.of(DOCTOR), hypothesis)]


def _lacks_patient(steps: Steps) -> bool:
    doctor, patient = steps.tally(DOCTOR), steps.tally(PATIENT)
    return patient.correct / patient.words < ABSENT * doctor.correct / doctor.words


def _counts(rows: Iterable[np.ndarray], words: list[str]) -> dict[str, int]:
    counts = np.sum([np.bincount(row, minlength=len(words)) for row in rows], axis=0).tolist()
    return {word: times for word, times in zip(words, counts, strict=True) if word and times}


def _view(streams: list[Steps], words: list[str], room: int) -> Iterator[AlignedTurn]:
    turns: dict[tuple[int, int], list[tuple[str, str]]] = defaultdict(list)
    for steps in streams:
        columns = (each[:room].tolist() for each in (steps.turns, steps.speakers, steps.said, steps.heard))
        for turn, speaker, said, heard in zip(*columns, strict=True):
            turns[turn, speaker].append((words[said], words[heard]))
    for (_, speaker), pairs in sorted(turns.items()):
        if room > 0:
            yield AlignedTurn(SPEAKERS[speaker], pairs[:room])
        room -= len(pairs)
