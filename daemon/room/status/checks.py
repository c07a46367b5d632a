"""Gives every number and drug its turn on the doctor's display, the doubtful ones first."""

from collections.abc import Iterator
from dataclasses import dataclass

from daemon.protocol.events import MARKS
from daemon.text.negations import is_negation
from daemon.text.phrases import belong_together
from hw.desk import Block, BlockState, DeskWord
from hw.panel.status_picture import CHECK_ROWS, COLUMNS, check_rows
from hw.views import Check

DOUBTFUL_S, CERTAIN_S = 6.0, 4.0
HURRIED_S = 2.5  # while others wait


@dataclass
class _Turn:
    check: Check
    shown_s: float = 0.0


class CheckQueue:
    def __init__(self) -> None:
        self._blocks: tuple[Block, ...] = ()
        self._found: dict[int, tuple[Block, dict[int, Check]]] = {}  # by block, and then by first word
        self._turns: dict[int, _Turn] = {}

    def follow(self, blocks: tuple[Block, ...]) -> None:
        """Held text is left out, since the display shows that whole."""
        if blocks is self._blocks:
            return
        before, self._blocks, self._found = self._found, blocks, {}
        known = {word: check for _, checks in before.values() for word, check in checks.items()}
        for block in blocks:
            is_same = block.id in before and before[block.id][0] is block
            self._found[block.id] = before[block.id] if is_same else (block, dict(_checks_in(block)))
        shown = (checks for block, checks in self._found.values() if block.state is BlockState.SHOWN)
        self._turns = {
            word: self._turns[word] if known.get(word) == check else _Turn(check)
            for checks in shown
            for word, check in checks.items()
            if known.get(word) != check or word in self._turns
        }

    @property
    def due(self) -> tuple[Check, ...]:
        return tuple(turn.check for turn in self._due().values())

    def count_shown(self, seconds: float) -> None:
        """Those that are due have been on the display this much longer."""
        due = self._due()
        is_hurried = len(due) < len(self._turns)
        for word, turn in due.items():
            turn.shown_s += seconds
            certain_s = HURRIED_S if is_hurried else CERTAIN_S
            if turn.shown_s >= (DOUBTFUL_S if turn.check.is_doubtful else certain_s):
                del self._turns[word]

    def _due(self) -> dict[int, _Turn]:
        due, rows = {}, 0
        for word, turn in sorted(self._turns.items(), key=lambda item: not item[1].check.is_doubtful):
            if (rows := rows + len(check_rows(turn.check, COLUMNS))) > CHECK_ROWS:
                break
            due[word] = turn
        return due


def _checks_in(block: Block) -> Iterator[tuple[int, Check]]:
    phrases: list[list[DeskWord]] = []
    for word in block.words:
        if phrases and belong_together(" ".join(each.text for each in phrases[-1]), word.text):
            phrases[-1].append(word)
        else:
            phrases.append([word])
    before = ""
    for phrase in phrases:
        text, is_doubtful = " ".join(each.text for each in phrase), any(each.is_doubtful for each in phrase)
        if is_negation(text.lower()):
            if is_doubtful:
                yield phrase[0].id, Check(f"{before} {text}".strip(), is_doubtful)  # "not" alone says little
        elif is_doubtful or any(each.is_vital and not each.is_corrected for each in phrase):
            yield phrase[0].id, Check(text, is_doubtful)
        before = "" if text in MARKS else text
