"""Turns what the doctor typed over some words into changes to single words, and keeps each dose whole."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from difflib import SequenceMatcher
from itertools import pairwise, zip_longest
from typing import NamedTuple

from daemon.asr.itn.drugs import is_drug
from daemon.asr.itn.typed import COUNT_WORDS, AmbiguousNumberError, implausible_places, safe_form
from daemon.protocol.commands import LONGEST_WORD, Refusal, RefusedEditError
from daemon.protocol.events import MARKS, Stake, Word
from daemon.protocol.ids import WordId, new_id
from daemon.room.visit.utterance import LogWord, phrase_spans, plain, text_of
from daemon.text.doses import BARE_NUMBER, DOSE, FIGURE, FOLLOW_NUMBERS, HAS_NUMBER, Dose, with_unit_of
from daemon.text.negations import is_negation
from daemon.text.units import COUNTED, DOSE_FORMS, DOSE_UNITS

# A mark at a word's end is a token of its own. Parts of a number ("1 1/2", "5 to 10", "two 200") are not.
_MARK_AT_END = re.compile(r"(?<=[\w)%\"'])([.,?])(?= |$)")
_NUMBER_GOES_ON = re.compile(
    rf"\d\S*(?: \d\S*)*(?<=\d)(?: to| or)?|{'|'.join(COUNT_WORDS.values())}", re.IGNORECASE
)
_IN_FIGURES = re.compile(rf"(?=\d){FIGURE}")


class Placed(NamedTuple):
    word: LogWord
    source: int  # the place of the old word that it is, replaces or was put before


def rewritten(
    words: Sequence[LogWord], span: range, typed: str, *, is_whole_dose: bool = False
) -> list[Placed]:
    """All of `words`, with `typed` in the place of `span`. Words that were typed unchanged stay as they are.

    `is_whole_dose` says that the doctor gave each part of a dose, so that none is missing by mistake.
    """
    span = _with_stray_unit(words, span, typed)
    phrases = [each for each in phrase_spans(words) if each.start < span.stop and span.start < each.stop]
    if phrases:
        whole = range(min(span.start, phrases[0].start), max(span.stop, phrases[-1].stop))
        typed, span = _completed(words, span, whole, typed), whole
    is_one_phrase = sum(text_of(words, each) not in MARKS for each in phrases) == 1
    placed, done = [], 0
    for old, text in _differences(words, span, phrases, typed):
        placed += [Placed(words[n], n) for n in range(done, old.start)]
        if not is_whole_dose:
            # A number alone keeps its unit. In a passage, "Take one daily" does not mean 1 mg.
            text = _with_unit_kept(words, old, text) if is_one_phrase else text
            _check_doses_whole(words, old, text)
        placed += _replaced(words, old, typed_words(text))
        done = old.stop
    placed += [Placed(words[n], n) for n in range(done, len(words))]
    if _touching_numerals([each.word for each in placed]) - _touching_numerals(words):
        raise RefusedEditError(Refusal.TWO_NUMBERS)
    return placed


def typed_words(typed: str) -> list[str]:
    """Typed text in its safe written form, split as speech is: a dose is one word, and so is a mark."""
    try:
        tokens = _tokens(safe_form(typed))
    except AmbiguousNumberError:
        raise RefusedEditError(Refusal.AMBIGUOUS_NUMBER) from None
    texts: list[str] = []
    for token in tokens:
        texts.append(token)
        for length in (3, 2):  # "5 to 10" and "5 international units" need three
            if len(texts) >= length and _is_one_word(" ".join(texts[-length:-1]), token):
                texts[-length:] = [" ".join(texts[-length:])]
                break
    return texts


def typed_word(text: str, at: float, original: str = "") -> LogWord:
    stakes = {
        Stake.NUMBER: HAS_NUMBER.search(text),
        Stake.DRUG: is_drug(text.lower()),
        Stake.NEGATION: is_negation(text.lower()),
    }
    stake = next((stake for stake, is_so in stakes.items() if is_so), None)
    return LogWord(new_id(WordId), Word(original, at, at, at, stake=stake), (text,))


def dose_text(dose: Dose) -> str:
    """The text of a dose whose parts were typed one by one."""
    count, amount, unit = (plain(part).rstrip(".,") for part in astuple(dose))
    if len(count + amount + unit) > LONGEST_WORD:
        raise RefusedEditError(Refusal.LONG_WORD)
    count = COUNT_WORDS.get(count.removesuffix(".0"), count.lower())
    if count not in ("", *COUNT_WORDS.values()):
        raise RefusedEditError(Refusal.BAD_COUNT)
    texts = typed_words(f"{amount} {unit}".replace(" %", "%")) if BARE_NUMBER.match(amount) else []
    if not ((whole := Dose.of(" ".join(texts))) and whole.has_known_unit and not whole.count):
        raise RefusedEditError(Refusal.HALF_A_DOSE)
    return " ".join(filter(None, [count, *texts]))


def check_plausible(old: Sequence[LogWord], new: Sequence[LogWord]) -> None:
    """Refuses an edit that leaves a medicine with a dose that it never has, unless that was there before."""
    if _implausible(new) - _implausible(old):
        raise RefusedEditError(Refusal.IMPLAUSIBLE)


def choices(words: Sequence[LogWord], span: range) -> list[str]:
    """The rivals of a phrase that are fit to offer. Those of a dose are whole, plausible doses."""
    old, offered = Dose.of(text_of(words, span)), []
    for at in span:
        for rival in word.rivals if isinstance(word := words[at].current, Word) else ():
            try:
                placed = rewritten(words, range(at, at + 1), rival)
                check_plausible(words, [each.word for each in placed])
            except RefusedEditError:
                continue
            text = " ".join(each.word.text for each in placed if each.source in span and each.word.text)
            new = Dose.of(text)
            is_like = new and old and (new.unit == old.unit or {new.unit, old.unit} <= DOSE_UNITS | {"mL"})
            if _IN_FIGURES.fullmatch(text_of(words, span)) and not new and HAS_NUMBER.search(text):
                is_fit = _IN_FIGURES.fullmatch(text) is not None  # "70/30" is not offered "seventy third"
            else:
                is_fit = not old or bool(new and is_like and new.is_sensible)
            if is_fit:
                offered.append(text)
    return [each for each in dict.fromkeys(offered) if each not in ("", text_of(words, span))]


def _implausible(words: Sequence[LogWord]) -> set[tuple[str, ...]]:
    """Each with the doses and drugs before it, since to change either makes another pairing."""
    texts = [text_of(words, span) for span in phrase_spans(words)]
    return {
        tuple(text for text in texts[: n + 1] if Dose.of(text) or is_drug(text.lower()) or text == texts[n])
        for n in implausible_places(texts)
    }


def _touching_numerals(words: Sequence[LogWord]) -> set[tuple[WordId, WordId]]:
    return {
        (left.id, right.id)
        for left, right in pairwise(each for each in words if each.text)
        if right.text[0].isdigit() and _IN_FIGURES.fullmatch(left.text)
    }


def _with_stray_unit(words: Sequence[LogWord], span: range, typed: str) -> range:
    """Takes in the "mg" of "for mg" when "4 mg" is typed over "for", so that the unit is not doubled."""
    following = next((each for each in phrase_spans(words) if each.start >= span.stop), None)
    if following and text_of(words, following).lower() in DOSE_UNITS and _last_dose(typed):
        return range(span.start, following.stop)
    return span


def _last_dose(typed: str) -> Dose | None:
    return Dose.of("".join(typed_words(typed)[-1:]))


def _is_one_word(start: str, token: str) -> bool:
    if token[0].isdigit():
        return _NUMBER_GOES_ON.fullmatch(start) is not None
    number = start.removesuffix(" international")
    is_number = HAS_NUMBER.match(number) and BARE_NUMBER.match(number) and number[-1] not in MARKS
    return bool(is_number) and Dose("", number, token).has_known_unit


def _tokens(text: str) -> list[str]:
    return _MARK_AT_END.sub(r" \1", text).split()


def _completed(words: Sequence[LogWord], span: range, whole: range, typed: str) -> str:
    """Adds the rest of a dose that `span` only partly covers, unless `typed` has that part too."""
    before, after = (
        text_of(words, range(whole.start, span.start)),
        text_of(words, range(span.stop, whole.stop)),
    )
    tokens = _tokens(typed)
    if before and not tokens:
        raise RefusedEditError(Refusal.HALF_A_DOSE)
    is_strength = tokens and tokens[-1] in DOSE_FORMS and _last_dose(" ".join(tokens[:-1]))
    has_number = tokens and HAS_NUMBER.match(tokens[0]) and not (is_strength and not is_strength.count)
    if after and tokens[1:] and tokens[-1] in MARKS:  # handwriting may add a stop
        typed = " ".join(tokens[:-1])
    dose = _last_dose(typed)
    has_unit = dose and not (dose.count and after in DOSE_FORMS)  # "two 500 mg" still needs its "tablets"
    return " ".join(
        filter(None, ["" if has_number else before, typed, "" if has_unit or not tokens else after])
    )


def _differences(
    words: Sequence[LogWord], span: range, phrases: Sequence[range], typed: str
) -> Iterator[tuple[range, str]]:
    """Each run of old words that is not typed again as it was, with the text in its place."""
    old_tokens = [_tokens(plain(text_of(words, each))) for each in phrases]
    new = _tokens(plain(typed))
    matcher = SequenceMatcher(None, [token for each in old_tokens for token in each], new, autojunk=False)
    places = {a + n: b + n for a, b, size in matcher.get_matching_blocks() for n in range(size)}
    kept, at = [], 0  # each unchanged phrase, with the range of its tokens in `new`
    for phrase, own in zip(phrases, old_tokens, strict=True):
        found = [places.get(n) for n in range(at, at + len(own))]
        if found and found[0] is not None and found == list(range(found[0], found[0] + len(found))):
            kept.append((phrase, range(found[0], found[0] + len(found))))
        at += len(own)
    untouched = {n for _, tokens in kept for n in tokens}
    # A number that is typed beside another, or a unit beside a number, may change how that one reads.
    numeric = {
        n for n, token in enumerate(new) if HAS_NUMBER.search(token) or token.lower() in FOLLOW_NUMBERS
    }
    kept = [
        (phrase, tokens)
        for phrase, tokens in kept
        if not (tokens.start in numeric and {tokens.start - 1, tokens.stop} & (numeric - untouched))
    ]
    word_at, token_at = span.start, 0
    for phrase, tokens in [*kept, (range(span.stop, span.stop), range(len(new), len(new)))]:
        old = range(word_at, phrase.start)
        if token_at < tokens.start or text_of(words, old):
            yield old, " ".join(new[token_at : tokens.start])
        word_at, token_at = phrase.stop, tokens.stop


def _phrase_texts(words: Sequence[LogWord], span: range) -> list[str]:
    return [text_of(words, each) for each in phrase_spans(words) if each.start in span]


def _with_unit_kept(words: Sequence[LogWord], old: range, typed: str) -> str:
    """Gives a bare number the unit of the dose that it is typed over."""
    texts, tokens = _phrase_texts(words, old), _tokens(typed)
    dose = next(filter(Dose.of, texts), None)
    mark = tokens.pop() if tokens and tokens[-1] in MARKS else ""  # handwriting may add one
    if not (dose and BARE_NUMBER.match(number := " ".join(tokens))):
        return typed
    if tokens[0] in MARKS:  # ". 5" may be 0.5
        raise RefusedEditError(Refusal.AMBIGUOUS_NUMBER)
    if with_unit_of(dose, number) == dose:  # the unit was taken away, and to put it back would change nothing
        raise RefusedEditError(Refusal.HALF_A_DOSE)
    return f"{with_unit_of(dose, number)} {mark if texts[-1] in MARKS else ''}"


def _check_doses_whole(words: Sequence[LogWord], old: range, typed: str) -> None:
    """Refuses text that would leave out a dose's count, number or unit."""
    texts, new = _phrase_texts(words, old), typed_words(typed)
    doses, new_doses = ([dose for text in each if (dose := Dose.of(text))] for each in (texts, new))
    if any(dose.count for dose in doses) and new_doses and not any(dose.count for dose in new_doses):
        raise RefusedEditError(Refusal.WHICH_PART)
    if max(len(new_doses), len(DOSE.findall(" ".join(new)))) >= len(doses):  # DOSE finds "5 mg/kg" too
        return
    loose = [text for text in new if text not in texts and not Dose.of(text)]
    if all(dose.unit in COUNTED for dose in doses):  # any noun can be counted: "2 gummies"
        has_number = len(new) == 1 and any(map(HAS_NUMBER.search, loose))
    else:
        has_number = any(HAS_NUMBER.match(text.lstrip("(<>~")) for text in loose)
    if has_number or any(text.lower() in DOSE_UNITS for text in loose):
        raise RefusedEditError(Refusal.HALF_A_DOSE)


def _replaced(words: Sequence[LogWord], old: range, texts: Sequence[str]) -> list[Placed]:
    """Old words take the new texts in order. A deleted one stays, with no text, so that it can return."""
    places = [n for n in old if words[n].text not in MARKS and (words[n].text or len(old) == 1)]
    spoken = [text for text in texts if text not in MARKS]
    takers = [words[n] for n in places]
    if 0 < len(spoken) < len(takers):  # the last new word stands for all the rest
        last, *rest = takers[len(spoken) - 1 :]
        if isinstance(last.original, Word) and not last.edits:
            heard = " ".join(each.text for each in (last, *rest))
            last = replace(last, original=replace(last.original, text=heard, rivals=()))
        takers[len(spoken) - 1 :] = [last]
    source = min(old.start, len(words) - 1)
    pairs = iter(zip_longest(takers, spoken, fillvalue=None))
    new = []
    for text in texts:
        taker = None if text in MARKS else next(pairs)[0]
        new.append(
            taker.edited(text) if isinstance(taker, LogWord) else typed_word(text, words[source].start)
        )
    deleted = [] if spoken else [each.edited("") for each in takers if each.text]
    return [Placed(word, source) for word in (*deleted, *new)]
