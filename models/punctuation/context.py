"""Follows one speaker's words, and gives the cues that text and silence hold at each boundary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import log, log1p, tanh
from typing import NamedTuple

import numpy as np

from models.punctuation.network import AHEAD, TextModel, sigmoid

PAUSE_S = 0.2  # silences within fluent speech are shorter than this
LONGEST_PAUSE_S = 3.0
USUAL_HESITANCY, HESITANCY_MEMORY = 0.05, 60  # the starting hesitancy, and the boundaries that it averages
CONDITIONS = frozenset("if when whenever unless once until after before since because although while".split())
LEAD_INS = frozenset("okay so and but or then now also alright".split())
KEPT_WORDS = 8


class Cues(NamedTuple):
    ends: float  # the text network's log-odds
    asks: float
    comma: float
    words_ahead: float
    silence: float
    log_silence: float
    is_pause: float
    is_answered: float
    hesitancy: float
    sentence_length: float
    clause_length: float
    awaits_main_clause: float


@dataclass(frozen=True)
class Context:
    """What is known of a speaker's words, up to the boundary whose mark is undecided."""

    text_model: TextModel
    state: np.ndarray
    last_words: tuple[str, ...] = ()  # the end of the unfinished sentence
    sentence_length: int = 0
    clause_length: int = 0
    awaits_main_clause: bool = False  # as after "if it hurts"
    hesitancy: float = USUAL_HESITANCY  # how often this speaker pauses where the words have no mark

    @classmethod
    def start(cls, text_model: TextModel) -> "Context":
        return cls(text_model, text_model.network.blank_state())

    def then(self, mark: str, word: str) -> "Context":
        """The context after `mark`, which may be "", and then `word`."""
        opens = mark in (".", "?")
        before = () if opens else self.last_words
        is_condition = word in CONDITIONS and LEAD_INS.issuperset(before)
        return replace(
            self,
            state=self.text_model.read(self.state, word, mark),
            last_words=(*before, word)[-KEPT_WORDS:],
            sentence_length=1 + (0 if opens else self.sentence_length),
            clause_length=1 + (0 if mark else self.clause_length),
            awaits_main_clause=is_condition or (self.awaits_main_clause and not mark),
        )

    def paused(self, cues: Cues) -> "Context":
        """Updates the hesitancy: a doctor who thinks aloud pauses anywhere, one who dictates at marks."""
        needs_no_mark = float(sigmoid(np.array([-cues.ends, -cues.comma])).prod())
        step = needs_no_mark * (cues.is_pause - self.hesitancy) / HESITANCY_MEMORY
        return replace(self, hesitancy=self.hesitancy + step)

    def cues(self, coming: Sequence[str], silence_s: float, *, is_answered: bool = False) -> Cues:
        silence_s = min(silence_s, LONGEST_PAUSE_S)
        return Cues(
            *self.text_model.odds(self.state, coming),
            words_ahead=min(len(coming), AHEAD),
            silence=silence_s,
            log_silence=log(silence_s + 0.05),
            is_pause=0.5 + 0.5 * tanh(20 * (silence_s - PAUSE_S)),
            is_answered=is_answered,
            hesitancy=self.hesitancy,
            sentence_length=log1p(min(self.sentence_length, 30)),
            clause_length=log1p(min(self.clause_length, 20)),
            awaits_main_clause=self.awaits_main_clause,
        )
