"""Decides which words to mark as doubtful, with stricter rules for numbers, negations and drugs.

A word's `stake` says which of these it is, or may hide. The random forests were trained on few wrong doses
and drugs, so such words must also beat their rivals in the confusion network.
"""

from collections.abc import Sequence
from math import exp, inf

from daemon.asr.confidence.confusion_network import Slot, likeliest_first, posterior
from daemon.asr.confidence.features import WordInContext
from daemon.asr.confidence.word_confidence import WordConfidence
from daemon.asr.decoder.hypothesis import Rarity, WordHypothesis
from daemon.asr.decoder.term_matcher import TermMatcher
from daemon.protocol.events import Stake
from daemon.text.negations import is_negation
from daemon.text.numbers import BELOW_HUNDRED, NUMBERS, TEENS, TENS
from daemon.text.units import DOSE_UNITS
from daemon.text.word_kinds import is_offensive
from models.medicines import medicines

FAINTEST_RIVAL, OFFERED_CHANCE = 0.015, 0.03  # the second is given to a rival that search did not find
SURE_ENOUGH = 0.5  # the least confidence at which a critical word goes unmarked
# The highest posteriors allowed for another number or the opposite sense, and for no number at all.
WORST_RISKS, WORST_RISK_OF_NO_NUMBER = {Stake.NUMBER: 0.03, Stake.NEGATION: 0.05}, 0.1
WORST_HIDDEN_RISKS = {Stake.NEGATION: 0.1, Stake.NUMBER: 0.15}  # the same, in an ordinary word's slot
WORST_HIDDEN_STAKE = 0.12  # the highest probability allowed that a word hides a number or a drug
SHAKY = 0.6  # a confidence. Above it, a word is more often only the neighbour of a misheard drug
# These fits were tuned on synthetic speech of listed drugs, and of drugs taken off the list.
UNLISTED_DRUG_FIT, DRUG_LEAD, OFFERED_FIT = 8.5, 4.5, -2.0
COMMON_DRUG_FIT = 4.5  # far fewer unlisted drugs are said than common ones
DRUG_ODDS, DRUG_ODDS_A_MARGIN = 3.0, 0.5  # the log-odds of being right at no margin, and their slope
SHORTEST_DRUG = 4  # letters

LIKE_TENS = dict(zip(list(TEENS)[3:], list(TENS)[1:], strict=True))  # from thirteen and thirty
LIKE_NUMBERS = LIKE_TENS | {ten: teen for teen, ten in LIKE_TENS.items()}
LIKE_UNITS = {"milligrams": "micrograms", "micrograms": "milligrams"}
TWIN_RISK = 0.1
CLEARLY_SAID = 0.93  # the certainty above which a teen is trusted
DRUG_BEFORE, DRUG_AFTER = 5, 2  # words from a number to its drug

MOST_RIVALS = 5


def word_confidence(
    context: WordInContext, confidence: float, hides_stake: float, matcher: TermMatcher
) -> WordConfidence:
    """Combines the two forests' probabilities with the rules for critical words."""
    word, slot = context.word, context.slot
    rivals = _rivals(word, slot, matcher)
    if matcher.is_medicine(word.text):
        is_plain = posterior(slot, word.text) > 0.5 and confidence >= SURE_ENOUGH
        margin = _drug_margin(word, matcher, is_plain=is_plain)
        chance = 1 / (1 + exp(-DRUG_ODDS - DRUG_ODDS_A_MARGIN * margin))
        # For a drug from the term rescorer, the forest sees only how badly it was spelt.
        return WordConfidence(min(chance, confidence) if is_plain else chance, Stake.DRUG, margin < 0, rivals)
    if word.no_word and word.no_word > WORST_RISKS[Stake.NUMBER]:
        return WordConfidence(min(confidence, 1 - word.no_word), Stake.NUMBER, True, rivals)
    risks = {stake: _risk(word.text, slot, stake) for stake in WORST_RISKS}
    if _meaning([word.text], Stake.NUMBER):
        no_number = sum(
            chance for phrase, chance in slot.items() if not _meaning(phrase.split(), Stake.NUMBER)
        )
        other_number = max(risks[Stake.NUMBER] - no_number, TWIN_RISK * _may_be_its_twin(context))
        is_risky = other_number > WORST_RISKS[Stake.NUMBER] or no_number > WORST_RISK_OF_NO_NUMBER
        chance = min(confidence, max(0.0, 1 - other_number - no_number))
        return WordConfidence(chance, Stake.NUMBER, is_risky or confidence < SURE_ENOUGH, rivals)
    if is_negation(word.text):
        is_doubtful = risks[Stake.NEGATION] > WORST_RISKS[Stake.NEGATION] or confidence < SURE_ENOUGH
        return WordConfidence(min(confidence, 1 - risks[Stake.NEGATION]), Stake.NEGATION, is_doubtful, rivals)
    for stake, worst in WORST_HIDDEN_RISKS.items():
        if risks[stake] > worst:
            return WordConfidence(min(confidence, 1 - risks[stake]), stake, True, rivals)
    is_gibberish = word.rarity is Rarity.UNKNOWN and len(word.text) >= SHORTEST_DRUG
    if is_gibberish or (hides_stake > WORST_HIDDEN_STAKE and confidence < SHAKY):
        return WordConfidence(confidence, Stake.DRUG, True, rivals)
    return WordConfidence(confidence, rivals=rivals)


def _may_be_its_twin(context: WordInContext) -> bool:
    """The m of "forty milligrams" sounds like the n of "fourteen".

    The model can be sure of the wrong one, so only the strengths of the drug that is named can settle it.
    """
    word, following = context.word.text, "".join(context.after[:1])
    if word not in LIKE_NUMBERS or following not in DOSE_UNITS or not following.startswith("m"):
        return False
    after = context.after[2 : 2 + DRUG_AFTER] if "of" in context.after[1:2] else ()
    near = (*after, *reversed(context.before[-DRUG_BEFORE:]))
    medicine = next(filter(None, map(medicines().get, near)), None)
    strengths = {each[0] for each in medicine.strengths} if medicine else set()
    is_listed, is_twin_listed = (BELOW_HUNDRED[each] in strengths for each in (word, LIKE_NUMBERS[word]))
    if word in LIKE_TENS:
        return is_twin_listed or not is_listed or context.word.certainty < CLEARLY_SAID
    return is_twin_listed and not is_listed


def _meaning(words: Sequence[str], stake: Stake) -> list[str]:
    if stake is Stake.NEGATION:
        return ["not"] if any(map(is_negation, words)) else []
    return [word.removesuffix("s") for word in words if word in NUMBERS or word in DOSE_UNITS]


def _risk(word: str, slot: Slot, stake: Stake) -> float:
    meaning = _meaning([word], stake)
    return min(
        1, sum(chance for phrase, chance in slot.items() if _meaning(phrase.split(), stake) != meaning)
    )


def _drug_margin(word: WordHypothesis, matcher: TermMatcher, *, is_plain: bool) -> float:
    """The drug's spare log-odds over other drugs and, unless plainly decoded, over an unlisted one."""
    if (fit := word.fits.get(word.text)) is None:
        return inf if is_plain else -DRUG_LEAD  # the name is too short for the term matcher
    least_fit = COMMON_DRUG_FIT if word.text in medicines() and not word.was_words else UNLISTED_DRUG_FIT
    return min(matcher.lead(word.text, word.fits) - DRUG_LEAD, inf if is_plain else fit - least_fit)


def _rivals(word: WordHypothesis, slot: Slot, matcher: TermMatcher) -> tuple[tuple[str, float], ...]:
    """The alternatives to offer. Similar terms share the posterior of spellings that are not words."""
    chances = {
        phrase: each for phrase, each in slot.items() if all(map(matcher.language.knows, phrase.split()))
    }
    left = max(OFFERED_CHANCE, 1 - sum(chances.values()))
    terms = {term: exp(fit) for term, fit in word.fits.items() if fit > OFFERED_FIT and term != word.text}
    for term, odds in terms.items():
        chances[term] = chances.get(term, 0) + left * odds / (1 + sum(terms.values()))
    if twin := (LIKE_NUMBERS | LIKE_UNITS).get(word.text):
        chances[twin] = chances.get(twin, 0) + OFFERED_CHANCE
    chances.pop(word.text, None)
    chances = {
        phrase: each
        for phrase, each in chances.items()
        if each >= FAINTEST_RIVAL and not any(map(is_offensive, phrase.split()))
    }
    return tuple(likeliest_first(chances).items())[: MOST_RIVALS + 1]  # one of them may be NO_WORD
