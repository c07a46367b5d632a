"""Ends the doctor's sentences as the words come. Shown text never changes, so every mark is final."""

import re
from collections import deque
from collections.abc import Sequence
from math import exp

from daemon.writing.boundary import Boundary
from daemon.writing.runs import COUNTING
from models.punctuation.model import Odds, Punctuation

# The chance of an end at which a mark is placed. A question without its mark costs the reader most.
LIKELY = {".": 0.5, "?": 0.35}
# In silence it must be higher, since waiting may bring the next words, which tell more.
SURE = {".": 0.85, "?": 0.65}
LONG_SILENCE_S = 2.5
CONCEIVABLE = -2.5  # the words' log-odds of an end below which a sentence is plainly unfinished
QUESTION_ODDS = -0.4  # the log-odds above which a sentence asks

# A stop here would leave "Take two tablets." of "do not take two tablets", however long the doctor thinks.
PROHIBITION = re.compile(
    r"(?<!\bi )(?<!\bwe )(?<!\bthey )(?<!\byou )\b(?:do not|don't)$"
    r"|\byou (?:(?:should|must|can|may) (?:not|never)|shouldn't|mustn't|cannot|can't)$"
    r"|^(?:(?:and|but|so|please) )?never$"
)
PROHIBITION_WORDS = 3
# After any other "not", a stop could reverse the meaning too, so it needs a plain new start.
NEW_START = re.compile(r"(?:i|you|we|he|she|they|it|there|but|and|okay|let's|please)(?:'\w+)?")
# A thing takes no tablets, so after a breath "it should not | take two" is an answer and then an order.
THING_DENIED = re.compile(r"\b(?:it|that|this) \w+(?: not|n't)$")
DOSE_ORDERED = re.compile(rf"(?:take|use|inject|apply) (?:{'|'.join(COUNTING)}|half|point)\b")
BREATH_S = 0.2
# Nor may a stop leave "Five milligrams." of "take point five milligrams".
OPEN_DECIMAL = re.compile(rf"\b(?:{'|'.join(COUNTING)}|oh|take|give|use|inject) point$")
# After any other word a long silence ends the sentence, or two orders could read as one.
DANGLING = re.compile(
    r"an?|the|any|some|no|your|my|his|their|and|or|but|if|so|because|than|like|of|to|for|with|at|in|on|from"
    r"|i|you|we|is|are|was|were|have|has|had|been|do|does|did|will|would|can|should|take|not|never|\w+'\w+"
)


class Sentences:
    """Marks are "." or "?". A method that returns one has closed the open sentence."""

    def __init__(self, model: Punctuation) -> None:
        self._model = model
        self._state = self._state_before_last = model.wording.network.blank_state()
        self._rhythm = model.rhythm()
        self._last_words: deque[str] = deque(maxlen=PROHIBITION_WORDS)  # of the open sentence
        self._has_begun = False
        self.confidence = 0.0  # that the latest mark is the right one

    def add(self, word: str) -> None:
        """The word joins the open sentence, or opens one."""
        self._state_before_last = self._state
        self._state = self._model.wording.read(self._state, word, opens=not self._last_words)
        self._last_words.append(word)
        self._has_begun = True

    def overrule(self, mark: str | None) -> None:
        """The writer put `mark`, or none, before the next word, in place of the one proposed."""

    def correct(self, word: str) -> None:
        """The word takes the last one's place. If that sentence has been closed, it opens another."""
        if self._last_words:
            self._last_words.pop()
            self._state = self._state_before_last
        self.add(word)

    def mark_before(self, coming: Sequence[str], boundary: Boundary) -> str | None:
        """`coming[0]` is about to be shown, `pause_s` after the last word. The rest are provisional.

        Call it after a sentence was closed in silence too: the speaker's rhythm is learnt from these pauses.
        """
        if not self._has_begun:
            return None
        pause_s = boundary.silence_s
        odds = self._model.wording.odds(self._state, coming)
        chance = self._model.chance_of_end(odds, self._rhythm.evidence_of_pause(pause_s))
        self._rhythm.hear(pause_s, chance)
        is_dose_next = pause_s >= BREATH_S and DOSE_ORDERED.match(" ".join(coming))
        if is_dose_next and THING_DENIED.search(" ".join(self._last_words)):
            return self._closed(odds, chance)
        comma = "," if pause_s >= 0.25 and self._may_end() else None
        if not self._may_end() or (self._may_be_denying(odds) and not NEW_START.fullmatch(coming[0])):
            return comma
        return self._closed(odds, chance) if chance >= LIKELY[_mark(odds)] else comma

    def mark_in_silence(self, boundary: Boundary, *, is_answered: bool) -> str | None:
        """No word has come for `silence_s`. If `is_answered`, the patient has begun to speak."""
        if not self._may_end():
            return None
        odds, silence_s = self._model.wording.odds(self._state), boundary.silence_s
        chance = self._model.chance_of_end(odds, self._rhythm.evidence_of_silence(silence_s))
        if is_answered or silence_s >= LONG_SILENCE_S:
            is_over = odds.ends >= CONCEIVABLE or not DANGLING.fullmatch(self._last_words[-1])
        else:
            is_over = chance >= SURE[_mark(odds)] and not self._may_be_denying(odds)
        return self._closed(odds, chance) if is_over else None

    def close(self, boundary: Boundary) -> str | None:
        """The sound has ended."""
        return self._closed(self._model.wording.odds(self._state), 1.0) if self._last_words else None

    def _may_end(self) -> bool:
        ending = " ".join(self._last_words)
        return bool(ending) and not (PROHIBITION.search(ending) or OPEN_DECIMAL.search(ending))

    def _may_be_denying(self, odds: Odds) -> bool:
        """Only the next words tell "it should not. take two" and "it should not be taken" apart."""
        return _mark(odds) == "." and self._last_words[-1].endswith(("not", "n't"))

    def _closed(self, odds: Odds, chance_of_end: float) -> str:
        self._last_words.clear()
        of_its_kind = odds.asks if _mark(odds) == "?" else -odds.asks
        self.confidence = chance_of_end / (1 + exp(-of_its_kind))
        return _mark(odds)


def _mark(odds: Odds) -> str:
    return "?" if odds.asks > QUESTION_ODDS else "."
