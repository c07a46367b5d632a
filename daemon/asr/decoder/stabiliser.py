"""Decides when a word of a partial result is stable enough to show, and when one needs correcting."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from daemon.asr.decoder.hypothesis import Rarity, WordHypothesis
from daemon.asr.decoder.zeros import is_zero
from daemon.text.negations import are_opposites, is_negation
from daemon.text.numbers import NUMBERS
from daemon.text.word_kinds import ATTACHING, NEARLY_CRITICAL, is_critical
from models.punctuation.network import AHEAD

DRIFT = 5  # frames that the model may move a word from one pass to the next
CAREFUL_WAIT, UNKNOWN_WAIT, OFFLINE_WAIT = 9, 13, 24  # frames
PAUSE = 7  # frames from one word's last piece to the next one's first
LANDMARKS = 4  # how many shown words are used to find the last one again on a new path


class StabilityRule(NamedTuple):
    """A word is shown once it meets any one rule."""

    certainty: float
    age: int  # frames of sound after it
    needs_next: bool = False  # whether another word must have begun


NEAR_UNKNOWN = (StabilityRule(certainty=0, age=UNKNOWN_WAIT),)
CAREFUL = (StabilityRule(certainty=0, age=CAREFUL_WAIT),)
WARY = (*CAREFUL, StabilityRule(certainty=0.7, age=6), StabilityRule(certainty=0.9, age=4))
PLAIN = (
    *WARY,
    StabilityRule(certainty=0.7, age=0, needs_next=True),
    StabilityRule(certainty=0.9, age=3),
    StabilityRule(certainty=0.97, age=1),
    StabilityRule(certainty=0.995, age=0),
)


class Stabiliser:
    """Tracks which words of one segment have been shown."""

    def __init__(self) -> None:
        self._shown: deque[WordHypothesis] = deque(maxlen=LANDMARKS)

    def commit(
        self,
        hypotheses: list[WordHypothesis],
        frames: int,
        may_show: Callable[[WordHypothesis], bool] = lambda _: True,
    ) -> tuple[list[WordHypothesis], list[WordHypothesis]]:
        """Splits the best path's unshown words into those to show now and those that must wait."""
        ready, waiting = [], self.unshown(hypotheses)
        while (
            waiting
            and may_show(waiting[0])
            and self._is_ready(waiting, age=frames - 1 - waiting[0].last_frame)
        ):
            ready.append(waiting.pop(0))
            if ready[-1].corrects:
                self._shown.pop()
            self._shown.append(ready[-1])
        return ready, waiting

    def unshown(self, hypotheses: list[WordHypothesis]) -> list[WordHypothesis]:
        """What follows the last shown word, which the path may since have moved or changed."""
        if not self._shown:
            return list(hypotheses)
        *earlier, last = self._shown
        if (n := _place_of(hypotheses, [*earlier, last])) is not None:
            return hypotheses[n + 1 :]
        if earlier and (n := _place_of(hypotheses, earlier)) is not None:
            hypotheses = hypotheses[n + 1 :]
            if hypotheses and hypotheses[0].text == last.text:  # it has only moved further than usual
                return hypotheses[1:]
        return _after_replaced(last, hypotheses)

    def _is_ready(self, waiting: list[WordHypothesis], age: int) -> bool:
        if self._may_open_sentence(waiting) and age < CAREFUL_WAIT:
            return False
        certainty, has_next = waiting[0].certainty, len(waiting) > 1
        return any(
            certainty >= rule.certainty and age >= rule.age and (has_next or not rule.needs_next)
            for rule in _rules_for(waiting, after=self._shown[-1].text if self._shown else "")
        )

    def _may_open_sentence(self, waiting: list[WordHypothesis]) -> bool:
        """Only the words after it tell "stop it today. On Friday, start" from "stop it on Friday"."""
        if not self._shown or len(waiting) >= AHEAD:
            return False
        gap = waiting[0].first_frame - self._shown[-1].last_frame
        return gap >= PAUSE and (waiting[0].text in ATTACHING or is_negation(self._shown[-1].text))


class OfflineStabiliser(Stabiliser):
    """Offline, no reader is waiting, so a word is held until the search can no longer change it."""

    def unshown(self, hypotheses: list[WordHypothesis]) -> list[WordHypothesis]:
        taken = self._shown[-1].last_frame if self._shown else -1
        # Words are compared by their middles, since later audio may still move an edge by a frame.
        return [each for each in hypotheses if taken < (each.first_frame + each.last_frame) / 2]

    def _is_ready(self, waiting: list[WordHypothesis], age: int) -> bool:
        return age >= OFFLINE_WAIT


def _rules_for(waiting: list[WordHypothesis], after: str) -> tuple[StabilityRule, ...]:
    # "six" may yet become "sixty", "at" the start of "atorvastatin", and "can" "can't".
    hypothesis = waiting[0]
    if any(each.rarity is Rarity.UNKNOWN for each in waiting[:2]):
        return NEAR_UNKNOWN
    is_zero_in_number = is_zero(hypothesis.text) and after in NUMBERS
    if (
        is_critical(hypothesis.text)
        or is_zero_in_number
        or hypothesis.corrects
        or any(each.is_rare for each in waiting[:2])
    ):
        return CAREFUL
    if is_negation(after) and not waiting[1:]:
        return CAREFUL  # only the next word tells "it should not. Take two" from "it should not take long"
    return WARY if hypothesis.may_grow or hypothesis.text in NEARLY_CRITICAL else PLAIN


def _distance(a: WordHypothesis, b: WordHypothesis) -> int:
    return abs(a.first_frame - b.first_frame)


def is_same(a: WordHypothesis, b: WordHypothesis) -> bool:
    return a.text == b.text and _distance(a, b) <= DRIFT


def _place_of(hypotheses: list[WordHypothesis], shown: list[WordHypothesis]) -> int | None:
    """The index of the last shown word. Time alone cannot tell which "one" of "nine one one" it is."""

    def landmarks(n: int) -> int:
        pairs = zip(reversed(hypotheses[: n + 1]), reversed(shown), strict=False)
        return len(list(takewhile(lambda pair: pair[0].text == pair[1].text, pairs)))

    places = (n for n, hypothesis in enumerate(hypotheses) if is_same(hypothesis, shown[-1]))
    return min(places, key=lambda n: (-landmarks(n), _distance(hypotheses[n], shown[-1])), default=None)


def _after_replaced(shown: WordHypothesis, hypotheses: list[WordHypothesis]) -> list[WordHypothesis]:
    """What follows a word that has left the path, with a correction first if one is needed."""
    successor = min(hypotheses, key=lambda hypothesis: _distance(hypothesis, shown), default=None)
    if successor and _distance(successor, shown) <= 1 and _is_worth_correcting(shown, successor):
        return [replace(successor, corrects=shown.text), *hypotheses[hypotheses.index(successor) + 1 :]]
    return [each for each in hypotheses if each.first_frame > shown.last_frame or _has_swallowed(each, shown)]


def _is_worth_correcting(shown: WordHypothesis, now: WordHypothesis) -> bool:
    """Whether the change affects a dose, a negation or a drug, or completes a word such as "hyper"."""
    if is_critical(shown.text) or is_critical(now.text) or now.is_term or are_opposites(shown.text, now.text):
        return True
    was_cut_short = now.text.startswith(shown.text) and len(now.text) > len(shown.text) + 3
    # A later pass often spells a drug in fragments, such as "tile and all", and the first is no correction.
    undoes_term = shown.is_term and not now.is_rare and now.last_frame >= shown.last_frame - 1
    return (undoes_term or was_cut_short) and now.rarity is not Rarity.UNKNOWN


def _has_swallowed(hypothesis: WordHypothesis, shown: WordHypothesis) -> bool:
    """Whether several words, of which only the first were shown, have turned out to be one rare word."""
    is_news = hypothesis.is_term or (hypothesis.rarity is Rarity.UNKNOWN and not shown.is_rare)
    return is_news and hypothesis.last_frame > shown.last_frame + 1
