"""The strength of a medicine with several ingredients: "janumet fifty five hundred" is 50/500."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from functools import cache

from daemon.asr.itn.ambiguity import TAKING
from daemon.asr.itn.drugs import FORMULATIONS, follows_drug, medicine_before
from daemon.asr.itn.measures import unit_at, with_unit
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.runs import run_end
from daemon.asr.itn.times import THRESHOLDS
from daemon.protocol.events import Stake
from daemon.text.numbers import SCALES, TENS, Run, amount, colloquial, exact, numeral
from daemon.text.units import COUNTED, DURATIONS
from daemon.text.word_lists import word_set
from models.medicines import medicines

BEFORE_STRENGTH = FORMULATIONS | word_set("is was to at from the dose strength up down goes now inhaler")
INSULINS = word_set("insulin mix humulin novolin novomix")
COUNTED_ONLY = DURATIONS | word_set("times puffs")  # never said of a strength
SEPARATORS = ("over", "slash")


def combination(speech: Speech) -> Written | None:
    if not run_end(speech, 0):
        return None
    medicine = medicine_before(speech, BEFORE_STRENGTH)
    if medicine is None:
        return _insulin_mix(speech) or (_unlisted_strength if follows_drug(speech) else _of_misheard_drug)(
            speech
        )
    if not medicine.is_combination:
        return _insulin_mix(speech)
    run = _run(speech)
    fits = [(each, ends) for each in medicine.strengths if len(each) > 1 for ends in _ends(run, each)]
    fits = [(strength, ends) for strength, ends in fits if _is_whole(speech, run, ends[-1])]
    if not fits:
        return None if medicine.unit == "units" else _unlisted_strength(speech, medicine.strengths)
    strength, ends = max(fits, key=lambda fit: fit[1][-1])
    unit = unit_at(speech, ends[-1]) or Written("", 0)
    if unit.text in ("unit", "units"):  # a dose of insulin, not its mix
        return None
    text, length = with_unit(_slashed(strength), unit.text), ends[-1] + unit.length
    single = exact(run[: ends[-1]])
    if single and single < 1000 and not speech.pauses_before(ends[0]):  # "hyzaar one hundred twenty five"
        return Written(text, length, Stake.NUMBER, (with_unit(numeral(single), unit.text),))
    return Written(text, length)


def _unlisted_strength(speech: Speech, listed: Sequence[Sequence[Decimal]] = ()) -> Written | None:
    """Two numbers after a drug that may be a combination, in a strength that is not `listed`."""
    run = speech.span(0, run_end(speech, 0))
    splits = [(amount(run[:n]), amount(run[n:])) for n in range(1, len(run)) if run[n] != "point"]
    pairs = [_slashed((first, second)) for first, second in splits if first and second]
    unit = unit_at(speech, len(run)) or Written("", 0)
    if not pairs or speech.word(len(run)) in COUNTED or with_unit("", unit.text).strip() not in ("", "mg"):
        return None
    single = amount(run)
    if single and run[0] in TENS and "hundred" in run:  # "sixty five hundred"
        texts = [numeral(single), *pairs]
    elif single and colloquial(run) and listed and not any(single in strength for strength in listed):
        texts = [*pairs, numeral(single)]
    elif unit.text and not single:
        texts = pairs
    else:
        return None
    text, *rivals = (with_unit(each, unit.text) for each in texts)
    return Written(text, len(run) + unit.length, Stake.NUMBER, tuple(rivals))


def _of_misheard_drug(speech: Speech) -> Written | None:
    """Some product's strength, ordered by a name that was not made out: "take sign at fifty two hundred"."""
    if TAKING.isdisjoint(speech.sentence[-3:]) or not THRESHOLDS.isdisjoint(speech.sentence[-3:]):
        return None
    run = _run(speech)
    for strength in _uneven_strengths():
        for split, end in _ends(run, strength):
            is_apart = speech.pauses_before(split) or not amount(run)
            if end == len(run) and is_apart and speech.word(end) not in COUNTED:
                if (unit := unit_at(speech, end) or Written("", 0)).text.startswith("unit"):
                    return None
                texts = (with_unit(each.join(map(numeral, strength)), unit.text) for each in ("/", ", "))
                return Written(next(texts), end + unit.length, Stake.NUMBER, tuple(texts))
    return None


@cache
def _uneven_strengths() -> list[tuple[Decimal, ...]]:
    """Listed strengths whose parts differ widely. Closer pairs are more often a range or a correction."""
    listed = {each for medicine in medicines().values() for each in medicine.strengths}
    return sorted(each for each in listed if len(each) == 2 and each[0] >= 5 and each[1] >= 4 * each[0])


def _insulin_mix(speech: Speech) -> Written | None:
    """Doctors name a mix by its numbers alone: "the seventy thirty"."""
    run = speech.span(0, run_end(speech, 0))
    for mix in medicines()["insulin"].strengths:
        for *_, end in _ends(run, mix):
            is_named = speech.word(end) in INSULINS or speech.has_mentioned(INSULINS)
            is_noun = speech.previous in ("the", "your") and mix[0] != mix[1]
            if (is_named or is_noun) and _is_whole(speech, run, end) and not unit_at(speech, end):
                return Written(_slashed(mix), end)
    return None


def _run(speech: Speech) -> Run:
    end = run_end(speech, 0, through_pauses=True)
    if speech.word(end) in SEPARATORS:
        end = run_end(speech, end + 1, through_pauses=True)
    return speech.span(0, end)


def _ends(run: Run, strength: Sequence[Decimal], start: int = 0) -> Iterator[tuple[int, ...]]:
    """Each way to read the strength's numbers from `start`, as the index after each number."""
    if not strength:
        yield ()
        return
    first = start + (start < len(run) and run[start] in SEPARATORS)
    for end in range(first + 1, len(run) + 1):
        part = run[first:end]
        if amount(("a", *part) if part[0] == "hundred" else part) == strength[0]:
            yield from ((end, *rest) for rest in _ends(run, strength[1:], end))


def _is_whole(speech: Speech, run: Run, end: int) -> bool:
    """Whether a strength can stop at `end`: the rest is a number of its own, or it counts nothing."""
    if end < len(run) and run[end] not in SEPARATORS:
        is_apart = speech.pauses_before(end) and run[end] not in SCALES
        return run[end] != "point" and (is_apart or amount(run[end:]) is not None)
    return speech.fluent_word(end) not in COUNTED_ONLY


def _slashed(strength: Sequence[Decimal]) -> str:
    return "/".join(map(numeral, strength))
