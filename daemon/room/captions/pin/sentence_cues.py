"""What the words of one sentence say of its part in an instruction. The lists are model-labelled."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from daemon.text.doses import NUMBER_END, has_dose
from daemon.text.negations import is_negation
from daemon.text.units import DOSE_UNITS, DURATIONS
from daemon.text.word_lists import any_of

A_NUMBER = re.compile(rf"\d|(?:{NUMBER_END})\b")
NOT_A_DURATION = re.compile(rf"(?:{NUMBER_END})(?:[.,?]?$|,? (?!{'|'.join(DURATIONS)}))")
FILLER = any_of("okay ok alright all_right right well oh so now also please yes yeah good and just")
FILLERS = re.compile(rf"(?:{FILLER}[.,?]? ?)*")
DOSING = any_of("take use give inject start do apply")
OTHER_VERB = any_of(
    "add increase decrease reduce lower raise cut double go stay keep continue switch change try put chew "
    "swallow inhale drink mix dissolve restart resume begin repeat stop skip hold call come tell let"
)
IMPERATIVE = re.compile(
    rf"(?:^|[,.] |\b(?:and|then|but|so|now|please|just) )(?!do (?:you|they))(?:{DOSING}|{OTHER_VERB})"
)
PLAN = re.compile(any_of(r"(?:want|like|need)_you_to let's will \w+'ll going_to should must need_to"))
REPORT = re.compile(
    any_of(
        "was were had takes took taken gave given got used been did started stopped tried received "
        "prescribed said told ago previously currently you(?:'re|_are)_(?:still_)?(?:on|taking|using) "
        "comes?_in contains? per_(?:deci)?liter"
    )
)
QUESTION = re.compile(
    r"(?:do|have) (?:you|they|we|i)\b|(?:what|which|who|where|when)(?:'s| (?:do|does|did|is|are|was|were))\b|"
    + any_of("does did are is was were has can could would will how why")
)
CONDITION = any_of(
    "if unless when whenever only until till except provided as_long_as in_case as_needed "
    "should_your? suppose assuming depending any_?time"
)
NEW_CONDITION = re.compile(rf"(?:,|\band|\bbut|\bor) {CONDITION}[^,]*$")  # an order may follow it
THRESHOLD = re.compile(rf"{any_of('over under above below')} (?:{NUMBER_END})")
SEQUEL = any_of("then but or otherwise plus followed_by after_that")
PHRASE_START = re.compile(
    rf"{CONDITION}|{SEQUEL}|\S+ times\b|"
    rf"(?:an?|the|this|that|next|\S*(?:{NUMBER_END})) (?:{'|'.join(DURATIONS)}|morning|evening)\b|"
    r"(?:mon|tues|wednes|thurs|fri|satur|sun)day|"
    + any_of(
        "for with without at in on by of to from per every each once twice daily nightly weekly monthly "
        "before after during while between within over under above below up_to more_than less_than "
        "no_more no_sooner not never starting as because max maximum today tonight tomorrow morning "
        "mornings evenings first_thing half preferably ideally less more extra"
    )
)
REFERENCE = re.compile(
    rf"(?:{DOSING}|\brepeat) {any_of('it them this that these those')}|\bexceed\b|\bmore than\b"
)
LIMIT = re.compile(rf"(?:but )?{any_of('only unless except not never')}")
COUNTERMAND = re.compile(any_of("stop skip hold cancel discontinue instead"))
SLIP = re.compile(
    any_of(
        "sorry i_meant? actually rather(?!_than) scratch mistake wrong forget ignore correction oops pardon "
        "excuse_me make_(?:that|it) misspoke hang_on"
    )
    + rf"|\bwait\b(?! (?:for|until|at least|\S+ (?:{'|'.join(DURATIONS)})))"
    + rf"|^no\b(?! more| sooner)|\bno(?:pe)?(?:[,.]| (?:{NUMBER_END}|{DOSING}))|\bnot (?:\d+\b(?! times))"
)
UNFINISHED = re.compile(
    rf"(?:,|{DOSING}|{any_of('of a an the and or but for with at to every per should must avoid')})\.?$"
)
CUT_SHORT = re.compile(  # no order ends with these words, even before a full stop
    rf"(?:(?<!vitamin )\ba|{any_of('an the of and or but every per never')}|\bdo not|\bdon't)[.,?]*$"
)
ENDS_IN_COUNT = re.compile(rf"{DOSING} \S*(?:{NUMBER_END})\.$")
OPEN_QUESTION = re.compile(any_of("what which who where when how why"))
POINTS_BACK = re.compile(any_of("that this it these those they which"))
SCHEDULE = re.compile(
    rf"\b(?:every|each|per|times an?|once an?) (?:\S+ )?(?:{'|'.join(DURATIONS)}|morning|evening)\b|"
    + any_of(
        r"hourly daily nightly weekly monthly twice bedtime empty_stomach just_for meant_for "
        r"(?:mon|tues|wednes|thurs|fri|satur|sun)days"
    )
)
OCCASION = re.compile(
    any_of(r"for with without at on before after during \w*days? weeks? dose maximum limit total too_much")
)


@dataclass(frozen=True)
class SentenceCues:
    text: str  # in lower case, with its marks

    @cached_property
    def gist(self) -> str:
        """The text without any opening fillers, such as "okay, so"."""
        return FILLERS.sub("", self.text, count=1)

    @cached_property
    def has_dose(self) -> bool:
        return has_dose(self.text)

    @cached_property
    def has_number(self) -> bool:
        return A_NUMBER.search(self.text) is not None

    @cached_property
    def has_condition(self) -> bool:
        return re.search(CONDITION, self.text) is not None

    @cached_property
    def has_slip(self) -> bool:
        """Whether the sentence has a cue of second thoughts, such as "sorry"."""
        return SLIP.search(self.gist) is not None

    @cached_property
    def is_order(self) -> bool:
        return bool(IMPERATIVE.search(self.gist) or PLAN.search(self.text))

    @cached_property
    def is_report(self) -> bool:
        return REPORT.search(self.text) is not None and not self.is_order

    @cached_property
    def is_question(self) -> bool:
        """An order may end in "okay?", and a condition may get a question mark by mistake."""
        is_marked = self.text.endswith("?") and self.has_dose and not IMPERATIVE.search(self.gist)
        return is_marked or QUESTION.match(self.gist) is not None

    @cached_property
    def is_bare_amount(self) -> bool:
        """Whether the sentence is like "15 mg.", which does not say what to do."""
        is_amount = A_NUMBER.match(self.gist.removeprefix("a ")) is not None
        return is_amount and not self.is_order and not self.starts_as_phrase

    @cached_property
    def starts_as_phrase(self) -> bool:
        """Whether the sentence starts as a fragment would, like "Twice a day." or "If it hurts"."""
        is_added_amount = self.text.startswith("and ") and A_NUMBER.match(self.gist)
        return bool(is_added_amount or PHRASE_START.match(self.gist)) and not self.is_question

    @cached_property
    def needs_sentence_before(self) -> bool:
        """True of a sentence like "Then take 20 mg." or "More than 3,000 mg."."""
        is_phrase = self.starts_as_phrase and not (self.is_order or self.has_condition)
        is_fragment = self.is_bare_amount or is_phrase or self.gist.startswith(("taking ", "using "))
        return self.has_dose and bool(is_fragment or re.match(SEQUEL, self.gist) or self._points_back)

    @cached_property
    def may_ask_condition(self) -> bool:
        """Whether the sentence is like "Is it over 300?" or "Still sore?", which may stand for an "if"."""
        is_asked = self.is_question or (self.text.endswith("?") and not self.is_order)
        return is_asked and not OPEN_QUESTION.match(self.gist)

    @cached_property
    def describes_use(self) -> bool:
        """Whether the sentence is like "It's a weekly dose.", which may be about a dose on either side."""
        has_occasion = SCHEDULE.search(self.text) or (self._points_back and OCCASION.search(self.text))
        return bool(has_occasion) and not (self.has_dose or self.is_question)

    @cached_property
    def may_qualify_last(self) -> bool:
        """Whether the sentence may say when or how to take the dose of the sentence before."""
        if self.starts_as_phrase or self.has_dose:
            return self.starts_as_phrase
        refers_back = self.has_condition or self.describes_use or REFERENCE.search(self.text) is not None
        return refers_back and not self.is_question and not self._countermands

    @cached_property
    def ends_in_condition(self) -> bool:
        """Whether the sentence has a condition with no order or dose after it."""
        rest = re.split(CONDITION, self.text)[-1]
        return self.has_condition and not (self.is_question or has_dose(rest) or IMPERATIVE.search(rest))

    @cached_property
    def is_only_condition(self) -> bool:
        """True of a sentence like "If you take 6 tablets."."""
        return bool(re.match(CONDITION, self.gist)) and "," not in self.gist and not self.is_order

    @cached_property
    def needs_sentence_after(self) -> bool:
        """True of a sentence like "If you gain weight." or "I don't want you to."."""
        if self.is_question:
            return False
        if self.has_dose:
            return self.is_only_condition or (
                self.ends_in_condition and bool(NEW_CONDITION.search(self.text))
            )
        return self.ends_in_condition or UNFINISHED.search(self.text) is not None

    @cached_property
    def may_qualify_next(self) -> bool:
        """Whether the sentence may say when or how to take the dose of the sentence after."""
        is_phrase = self.starts_as_phrase or self.describes_use or THRESHOLD.search(self.text) is not None
        return (
            self.ends_in_condition
            or self.may_ask_condition
            or (is_phrase and not (self.has_dose or self.is_order or self.is_question))
        )

    @cached_property
    def may_overrule(self) -> bool:
        """Whether an earlier dose may no longer stand as it was said."""
        is_limit = LIMIT.match(self.gist) is not None or self.describes_use
        has_amount = NOT_A_DURATION.search(self.text) is not None or not DOSE_UNITS.isdisjoint(
            self._words[:1]
        )
        return self.has_slip or self._countermands or is_limit or has_amount

    @property
    def _points_back(self) -> bool:
        return POINTS_BACK.match(self.gist) is not None and not self.is_order

    @property
    def _countermands(self) -> bool:
        forbids = any(is_negation(a) and re.fullmatch(DOSING, b) for a, b in pairwise(self._words))
        return forbids or COUNTERMAND.search(self.text) is not None

    @cached_property
    def _words(self) -> list[str]:
        return re.findall(r"[\w']+", self.text)
