"""Whether a word could do harm if it were wrong, and whether it may well be.

The interviews that the forest learns from hold few doses and drugs, so these also have to beat their rivals.
"""

from collections.abc import Sequence
from math import exp, inf

from daemon.confidence.evidence import Case
from daemon.confidence.network import Slot, posterior
from daemon.confidence.verdict import MOST_RIVALS, Verdict
from daemon.events import Stake
from daemon.search.decoder import Guess, Rarity
from daemon.search.ear import Ear
from daemon.word_kinds import DOSE_UNITS, NUMBERS, is_negation, is_offensive
from daemon.writing.cardinals import TEENS, TENS
from models.language.classes import WordClass

SURE_ENOUGH = 0.7  # the forest's confidence, in a word with a stake
WORST_RISK = 0.03  # that its slot holds another number, or the opposite sense
# That an ordinary word's slot holds one. The language model makes a missed "not" look less likely than it is.
WORST_HIDDEN_RISKS = {Stake.NEGATION: 0.03, Stake.NUMBER: 0.15}
# As fits, from synthetic sayings of drugs that were on the list, and of others that were taken off it.
UNLISTED_DRUG_FIT, DRUG_LEAD, DRUG_LIKE_FIT, OFFERED_FIT = 8.5, 5.0, 4.0, -2.0
DRUG_ODDS, DRUG_ODDS_A_MARGIN = 3.5, 0.5  # the log-odds of being right at no margin, and their slope
SHAKY, DRUG_SUITS_BETTER = 0.85, 6.0  # a confidence, and log-odds
SHORTEST_DRUG = 4  # letters

LIKE_TENS = dict(zip(list(TEENS)[3:], list(TENS)[1:], strict=True))  # from thirteen and thirty
LIKE_NUMBERS = LIKE_TENS | {ten: teen for teen, ten in LIKE_TENS.items()}
LIKE_UNITS = {"milligrams": "micrograms", "micrograms": "milligrams"}
TEEN_RISK = 0.1  # the m of "forty milligrams" sounds like the n of "fourteen", and the model has no doubt


def verdict_on(case: Case, confidence: float, ear: Ear) -> Verdict:
    """`confidence` is the forest's."""
    word, slot, following = case.word, case.slot, "".join(case.after[:1])
    rivals = _rivals(word, slot, ear)
    if ear.is_medicine(word.text):
        is_plain = posterior(slot, word.text) > 0.5 and confidence >= SURE_ENOUGH
        margin = _drug_margin(word, ear, is_plain=is_plain)
        chance = 1 / (1 + exp(-DRUG_ODDS - DRUG_ODDS_A_MARGIN * margin))
        # Of a drug that was found by ear, the forest sees only how badly it was spelt.
        return Verdict(min(chance, confidence) if is_plain else chance, Stake.DRUG, margin < 0, rivals)
    risks = {stake: _risk(word.text, slot, stake) for stake in (Stake.NUMBER, Stake.NEGATION)}
    if word.text in LIKE_TENS and following in DOSE_UNITS and following.startswith("m"):
        risks[Stake.NUMBER] = max(risks[Stake.NUMBER], TEEN_RISK)
    for stake, risk in risks.items():
        if _meaning([word.text], stake):
            is_doubtful = risk > WORST_RISK or confidence < SURE_ENOUGH
            return Verdict(min(confidence, 1 - risk), stake, is_doubtful, rivals)
    if _sounds_like_a_drug(word, ear) or (confidence < SHAKY and _stands_where_a_drug_would(case, ear)):
        return Verdict(confidence, Stake.DRUG, True, rivals)
    hidden = next((stake for stake, worst in WORST_HIDDEN_RISKS.items() if risks[stake] > worst), None)
    return Verdict(min(confidence, 1 - risks[hidden]) if hidden else confidence, hidden, bool(hidden), rivals)


def _meaning(words: Sequence[str], stake: Stake) -> list[str]:
    if stake is Stake.NEGATION:
        return ["not"] if any(map(is_negation, words)) else []
    return [word.removesuffix("s") for word in words if word in NUMBERS or word in DOSE_UNITS]


def _risk(word: str, slot: Slot, stake: Stake) -> float:
    meaning = _meaning([word], stake)
    return min(
        1, sum(chance for phrase, chance in slot.items() if _meaning(phrase.split(), stake) != meaning)
    )


def _drug_margin(word: Guess, ear: Ear, *, is_plain: bool) -> float:
    """By how much more than is needed it beats other drugs and, unless it was plain, one that no list has."""
    if (fit := word.fits.get(word.text)) is None:
        return inf if is_plain else -DRUG_LEAD  # too short a name to be matched by ear
    rival = max((each for term, each in word.fits.items() if ear.are_rivals(word.text, term)), default=-inf)
    return min(fit - rival - DRUG_LEAD, inf if is_plain else fit - UNLISTED_DRUG_FIT)


def _stands_where_a_drug_would(case: Case, ear: Ear) -> bool:
    """Like "viking", in "have you tried viking before"."""
    as_drug, as_heard = (
        ear.language.score([text, *case.after[:1]], case.before)
        for text in (WordClass.MEDICINE.token, case.word.text)
    )
    return as_drug - as_heard > DRUG_SUITS_BETTER


def _sounds_like_a_drug(word: Guess, ear: Ear) -> bool:
    if word.is_term:
        return False
    fit = max((fit for term, fit in word.fits.items() if ear.is_medicine(term)), default=-inf)
    if word.rarity is Rarity.UNKNOWN:
        return fit > 0 or len(word.text) >= SHORTEST_DRUG
    return fit > max(DRUG_LIKE_FIT, word.fits.get(word.text, -inf) - DRUG_LEAD)


def _rivals(word: Guess, slot: Slot, ear: Ear) -> tuple[tuple[str, float], ...]:
    """Real words only. The terms that it sounds like share the chance of spellings that are none."""
    chances = {phrase: each for phrase, each in slot.items() if all(map(ear.language.knows, phrase.split()))}
    left = max(WORST_RISK, 1 - sum(chances.values()))
    terms = {term: exp(fit) for term, fit in word.fits.items() if fit > OFFERED_FIT and term != word.text}
    for term, odds in terms.items():
        chances[term] = chances.get(term, 0) + left * odds / (1 + sum(terms.values()))
    if twin := (LIKE_NUMBERS | LIKE_UNITS).get(word.text):
        chances[twin] = chances.get(twin, 0) + WORST_RISK
    chances.pop(word.text, None)
    chances = {phrase: each for phrase, each in chances.items() if not any(map(is_offensive, phrase.split()))}
    return tuple(
        sorted(chances.items(), key=lambda entry: -entry[1])[: MOST_RIVALS + 1]
    )  # one may be no word
