"""Punctuates the doctor's words as they come. Shown text never changes, so every mark is final."""

import re
from collections.abc import Mapping, Sequence

from daemon.asr.decoder.boundaries import Boundary
from daemon.asr.itn.drugs import is_brand, is_drug
from daemon.asr.itn.rule_context import MARKED_PAUSE_S
from daemon.protocol.events import COMMA, SENTENCE_ENDS
from daemon.text.doses import FORM, UNIT
from daemon.text.negations import PROHIBITION, THING_DENIED
from daemon.text.numbers import COUNTING
from daemon.text.units import DURATIONS
from daemon.text.word_kinds import ATTACHING, is_critical
from models.punctuation.context import PAUSE_S, Context
from models.punctuation.model import Punctuation

# The probability of an end at which a mark is placed. A question without its mark costs the reader most.
LIKELY = {".": 0.33, "?": 0.3}
LIKELY_IN_DOSE = 0.7  # with no pause, beside a number, a unit or a negation
# The probability of any mark at which a comma is placed. A pause after a whole word is shown unless it is
# plainly a hesitation. A number is seldom parted from the word before it without a pause.
COMMA_AT_PAUSE, COMMA_AT_HESITATION, COMMA_UNPAUSED, COMMA_BEFORE_NUMBER = 0.18, 0.38, 0.52, 0.75
COMMA_AFTER_NO = 0.93  # with no pause, "no surgery is needed" is far likelier than "no, surgery is needed"
# In silence an end needs a higher probability, since waiting may bring words that tell more.
SURE = {".": 0.9, "?": 0.7}
LONG_SILENCE_S = 2.5
# A time or a condition belongs with the order that the shorter pause joins it to, if that is under this.
LEADING_ON_S = 0.7
CONCEIVABLE = -2.5  # the words' log-odds of an end below which a sentence is plainly unfinished
QUESTION_SHARE = 0.55  # of the probability of an end, above which a sentence asks
# Model-labelled: after these words, "no" goes with the coming noun, as in "we found no cancer".
NO_OF_NOUN = re.compile(
    r"(?<!answer )\b(?:take|use|give|get|eat|drink|have|has|had|needs?|shows?|showed|found|find|see|saw"
    r"|is|are|was|were|there's|be|been|with|means|causes?) no$"
)
# After any other "not", a stop could reverse the meaning too, so it needs a plain new start.
NEW_START = re.compile(r"(?:i|you|we|he|she|they|it|there|but|and|okay|let's|please)(?:'\w+)?")
# Nor does a comma follow, unless the "not" closes a condition or an answer.
CLOSED_DENIAL = re.compile(
    r"\b(?:if|unless)(?: \S+){1,3}$|\b(?:or|absolutely|probably|maybe|course|hope|afraid) not$"
)
# Without a pause, no mark parts one of these from its "not".
BEFORE_NOT = frozenset("do does did is are was were have has can could should would will must may".split())
COMPARING = frozenset("more less fewer longer sooner later higher lower".split())  # "than" may follow
# A thing takes no tablets, so after a breath "it should not | take two" is an answer and then an order.
ENDS_IN_ANSWER = re.compile(rf"{THING_DENIED}$")
DOSE_ORDERED = re.compile(  # unlike "take two or three weeks"
    rf"(?:take|use|inject|apply) (?:{'|'.join(COUNTING)}|half|point)\b"
    rf"(?!(?: (?!(?:{UNIT}|{FORM}))\S+){{0,4}} (?:{'|'.join(DURATIONS)})\b)"
)
# Nor may a mark leave "Five milligrams." of "take point five milligrams".
OPEN_DECIMAL = re.compile(rf"\b(?:{'|'.join(COUNTING)}|oh|take|give|use|inject) point$")
# After any other word a long silence ends the sentence, or two orders could read as one.
DANGLING = re.compile(
    r"an?|the|any|some|no|your|my|his|their|and|or|but|if|so|because|than|like|of|to|for|with|at|in|on|from"
    r"|i|you|we|is|are|was|were|have|has|had|been|do|does|did|will|would|can|should|take|not|never|\w+'\w+"
)


class Punctuator:
    """Chooses each mark from the model's probabilities and safety rules. A returned mark is placed."""

    def __init__(self, model: Punctuation) -> None:
        self._model = model
        self._context = Context.start(model.text_model)
        self._mark = "."  # the mark after the last word
        self._before_last = self._context, self._mark
        self._silence_s = 0.0  # before the newest word
        self._opening_silence_s = 0.0  # before the open clause, if that is a time or a condition
        self.confidence = 0.0  # the probability that the latest mark is right

    def add(self, word: str) -> None:
        self._before_last = self._context, self._mark
        if self._mark:
            self._opening_silence_s = self._silence_s if word in ATTACHING else 0.0
        self._context, self._mark = self._context.then(self._mark, word), ""

    def correct(self, word: str) -> None:
        """The word takes the last one's place. If that sentence has been closed, it opens another."""
        if not self._is_closed:
            self._context, self._mark = self._before_last
        self.add(word)

    def overrule(self, mark: str | None) -> None:
        """Records the mark that was really shown after the last word."""
        self._mark = mark or ""

    def mark_before(self, coming: Sequence[str], boundary: Boundary) -> str | None:
        """`coming[0]` is about to be shown. The rest are provisional."""
        self._silence_s = boundary.silence_s
        if self._is_closed:
            return None
        cues = self._context.cues(coming, boundary.silence_s)
        self._context = self._context.paused(cues)
        chances = self._model.before_word.chances(cues, boundary.states)
        return self._placed(self._choice(chances, coming, boundary.silence_s), chances)

    def mark_in_silence(self, boundary: Boundary, *, is_answered: bool) -> str | None:
        """If `is_answered`, the patient has begun to speak. A comma waits for the word after it."""
        if self._is_closed or not self._may_mark:
            return None
        cues = self._context.cues((), boundary.silence_s, is_answered=is_answered)
        chances = self._model.in_silence.chances(cues, boundary.states)
        end, chance = _end(chances)
        if is_answered or boundary.silence_s >= LONG_SILENCE_S:
            is_over = cues.ends >= CONCEIVABLE or not DANGLING.fullmatch(self._context.last_words[-1])
        else:
            may_compare = end == "." and self._context.last_words[-1] in COMPARING
            is_over = chance >= SURE[end] and not (may_compare or self._may_be_denying(end))
        return self._placed(end, chances) if is_over else None

    def close(self, boundary: Boundary) -> str | None:
        """The mark that closes the sentence when the audio ends."""
        if self._is_closed:
            return None
        cues = self._context.cues((), LONG_SILENCE_S, is_answered=True)
        chances = self._model.in_silence.chances(cues, boundary.states)
        return self._placed(_end(chances)[0], chances)

    def _choice(self, chances: Mapping[str, float], coming: Sequence[str], silence_s: float) -> str | None:
        (end, chance), context = _end(chances), self._context
        is_pause, ending, last = silence_s >= PAUSE_S, " ".join(context.last_words), context.last_words[-1]
        is_break = silence_s >= MARKED_PAUSE_S or chances[""] < 0.5
        if is_break and DOSE_ORDERED.match(" ".join(coming)) and ENDS_IN_ANSWER.search(ending):
            return COMMA if context.awaits_main_clause else end
        if not self._may_mark or _is_bound(last, coming, is_pause=is_pause):
            return None
        may_deny = self._may_be_denying(end) and not NEW_START.fullmatch(coming[0])
        leads_on = end == "." and silence_s < min(self._opening_silence_s, LEADING_ON_S)
        leads_on |= coming[0] in ATTACHING and chances[COMMA] > chance
        is_in_dose = not is_pause and any(map(is_critical, (last, coming[0])))
        if chance >= (LIKELY_IN_DOSE if is_in_dose else LIKELY[end]) and not (may_deny or leads_on):
            return end
        if may_deny and not (context.awaits_main_clause or CLOSED_DENIAL.search(ending)):
            return None
        return COMMA if 1 - chances[""] >= _comma_threshold(last, coming[0], is_pause=is_pause) else None

    @property
    def _is_closed(self) -> bool:
        return self._mark in SENTENCE_ENDS

    @property
    def _may_mark(self) -> bool:
        ending = " ".join(self._context.last_words)
        return not any(each.search(ending) for each in (PROHIBITION, NO_OF_NOUN, OPEN_DECIMAL))

    def _may_be_denying(self, end: str) -> bool:
        """Only the next words tell "it should not. take two" and "it should not be taken" apart."""
        return end == "." and self._context.last_words[-1].endswith(("not", "n't", "never"))

    def _placed(self, mark: str | None, chances: Mapping[str, float]) -> str | None:
        if mark:
            self._mark, self.confidence = mark, chances[mark]
        return mark


def _is_bound(last: str, coming: Sequence[str], *, is_pause: bool) -> bool:
    """As in "no more than" and "does not"."""
    if coming[0] == "than" or (last == "no" and "than" in coming[1:2]):
        return True
    return coming[0] == "not" and last in BEFORE_NOT and not is_pause


def _comma_threshold(last: str, following: str, *, is_pause: bool) -> float:
    if is_drug(last) and is_drug(following) and (is_pause or (is_brand(last) and is_brand(following))):
        return 0.0  # or they could read as one product
    if is_pause:
        return COMMA_AT_HESITATION if DANGLING.fullmatch(last) else COMMA_AT_PAUSE
    if last == "no" and not NEW_START.fullmatch(following):
        return COMMA_AFTER_NO
    return COMMA_BEFORE_NUMBER if following in COUNTING else COMMA_UNPAUSED


def _end(chances: Mapping[str, float]) -> tuple[str, float]:
    """The mark that would end the sentence here, and the probability that it ends."""
    chance = chances["."] + chances["?"]
    return "?" if chances["?"] > QUESTION_SHARE * chance else ".", chance
