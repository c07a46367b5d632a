"""Gives every number and drug its turn on the doctor's display, the doubtful ones first."""

from collections.abc import Iterator
from dataclasses import dataclass

from daemon.protocol.events import MARKS
from daemon.protocol.ids import UtteranceId, WordId
from daemon.room.visit.utterance import Utterance, phrase_spans
from daemon.room.visit.view import LogView
from daemon.text.negations import is_negation
from hw.panel.status_picture import CHECK_ROWS, COLUMNS, check_rows
from hw.views import Check

DOUBTFUL_S, CERTAIN_S = 6.0, 4.0
HURRIED_S = 2.5  # the turn of a certain word, while other checks wait


@dataclass
class _Turn:
    check: Check
    shown_s: float = 0.0


class CheckQueue:
    def __init__(self) -> None:
        # A check is keyed by the id of its first word.
        self._found: dict[UtteranceId, tuple[Utterance, dict[WordId, Check]]] = {}
        self._turns: dict[WordId, _Turn] = {}
        self._version = -1

    def follow(self, log: LogView) -> None:
        """Queues new and changed checks. Held text gets no turn, since the display shows it whole."""
        if log.version == self._version:
            return
        before, self._found, self._version = self._found, {}, log.version
        known = {word: check for _, checks in before.values() for word, check in checks.items()}
        for each in log.utterances:
            is_same = each.id in before and before[each.id][0] is each
            self._found[each.id] = before[each.id] if is_same else (each, dict(_checks_in(each)))
        self._turns = {
            word: self._turns[word] if known.get(word) == check else _Turn(check)
            for utterance, checks in self._found.values()
            for word, check in checks.items()
            if (known.get(word) != check or word in self._turns)
            and any(each.id == word for each in utterance.words[: utterance.shown])
        }

    @property
    def due(self) -> tuple[Check, ...]:
        return tuple(turn.check for turn in self._due().values())

    def count_shown(self, seconds: float) -> None:
        """Adds to the display time of the due checks, and retires those that have had enough."""
        due = self._due()
        is_hurried = len(due) < len(self._turns)
        for word, turn in due.items():
            turn.shown_s += seconds
            certain_s = HURRIED_S if is_hurried else CERTAIN_S
            if turn.shown_s >= (DOUBTFUL_S if turn.check.is_doubtful else certain_s):
                del self._turns[word]

    def _due(self) -> dict[WordId, _Turn]:
        due, rows = {}, 0
        for word, turn in sorted(self._turns.items(), key=lambda item: not item[1].check.is_doubtful):
            if (rows := rows + len(check_rows(turn.check, COLUMNS))) > CHECK_ROWS:
                break
            due[word] = turn
        return due


def _checks_in(utterance: Utterance) -> Iterator[tuple[WordId, Check]]:
    phrases = [utterance.words[span.start : span.stop] for span in phrase_spans(utterance.words)]
    before = ""
    for phrase in phrases:
        text, is_doubtful = (
            " ".join(filter(None, (each.text for each in phrase))),
            any(each.is_doubtful for each in phrase),
        )
        if is_negation(text.lower()):
            if is_doubtful:
                yield phrase[0].id, Check(f"{before} {text}".strip(), is_doubtful)  # "not" alone says little
        elif is_doubtful or any(each.stake and not each.edits for each in phrase):
            yield phrase[0].id, Check(text, is_doubtful)
        before = "" if text in MARKS else text
