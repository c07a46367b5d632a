"""Training data for the text network: the corpus, augmented, and with errors like the recogniser's.

The corpus is mostly interviews. Trained on it as it stands, a model takes "do not" for the start of a
question, and seldom sees one order follow another.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.punctuation.network import ENDINGS, WordTable
from tools.lab.train.punctuation_patterns import generated_sentences
from tools.lab.train.sentences import Sentence, bare

# The verb that follows one of these is one that orders are given with.
ADVICE = re.compile(
    r"\b(?:(?:want|like|need|encourage|advise) (?:you|him|her) to|(?:advised|instructed|encouraged) to"
    r"|(?:you|he|she|patient) (?:should|can|must|may)|please) (\w+)"
)
BEFORE_A_VERB = frozenset("to should can could must may will i'll we'll you'll please".split())
SUBJECTS = frozenset("i you he she it we they that this there".split())
AUXILIARIES = frozenset("is are was were do does did has will would should can could may might".split())
NOT_AN_ORDER = frozenset(
    "a actually also and as at be cause definitely do down either feel get go have hear hopefully however i "
    "if in it just kind know like may maybe need not okay once potentially probably require see so sometimes "
    "still that the then think towards up usually want we well with without you".split()
)
# "Do" and "have" begin questions, except before these: "do the exercises".
DETERMINERS = frozenset("a an the some these your".split())
ORDER_OPENINGS = (*[""] * 9, "do not", "do not", "do not", "don't", "never", "please", "please do not")
LONGEST_ORDER, LONGEST_INVERTED = 18, 12  # words
IN_FULL = {
    "aren't": "are not",
    "can't": "cannot",
    "didn't": "did not",
    "doesn't": "does not",
    "don't": "do not",
    "gonna": "going to",
    "i'll": "i will",
    "i'm": "i am",
    "isn't": "is not",
    "it's": "it is",
    "shouldn't": "should not",
    "that's": "that is",
    "we'll": "we will",
    "won't": "will not",
    "you're": "you are",
}
LEAD_INS = frozenset("okay so and alright all right yeah well now great".split())

PATIENT_SHARE = 0.25  # the share of patients' passages in an epoch; they have few questions

INSTRUCTION_READINGS = 4  # repeats in each epoch, since instructions are few

MISHEARD, LOST = 0.03, 0.01  # shares of words
MISSED_MARKS = 0.12  # a share of sentences
MISSED_COMMAS, FALSE_ENDS = 0.3, 0.06  # shares of commas
FALSE_MARKS = 0.012  # a share of words


@dataclass(frozen=True)
class Texts:
    """The corpus as passages. A passage is all that one speaker says in one visit, or one note."""

    doctors: list[list[Sentence]]
    patients: list[list[Sentence]]
    notes: list[list[Sentence]]
    instructions: list[list[Sentence]]  # each passage is one turn


class Epoch(NamedTuple):
    """One epoch's text. Each array has an entry for each word."""

    rows: np.ndarray
    marks: np.ndarray  # whether a sentence's end, and a comma, was shown before it, rightly or not
    ends: np.ndarray  # whether its sentence ends with it
    asks: np.ndarray  # whether its sentence is a question
    commas: np.ndarray  # whether one follows it
    is_marked: np.ndarray  # false in a sentence that breaks off, whose end and mark are unknown


def orders_in(sentences: list[Sentence]) -> Iterator[list[str]]:
    """The orders inside statements: "i want you to rest it" gives "rest it"."""
    statements = [words for words, mark in sentences if mark == "."]
    verbs = {verb for words in statements for verb in ADVICE.findall(" ".join(words))} - NOT_AN_ORDER
    for words in statements:
        for n in range(max(1, len(words) - LONGEST_ORDER), len(words) - 1):
            is_verb = words[n] in verbs or (words[n] in ("do", "have") and words[n + 1] in DETERMINERS)
            if is_verb and words[n - 1] in BEFORE_A_VERB:
                yield words[n:]


def invertible(sentences: list[Sentence]) -> list[list[str]]:
    """The statements that begin with a subject and an auxiliary, like "it will help"."""
    return [
        words
        for words, mark in sentences
        if mark == "." and len(words) > 2 and words[0] in SUBJECTS and words[1] in AUXILIARIES
    ]


def formal(sentence: Sentence) -> Sentence:
    """The sentence as it would be read out, with no lead-in and no contractions."""
    first = next((n for n, word in enumerate(sentence.words) if bare(word) not in LEAD_INS), 0)
    words = " ".join(IN_FULL.get(word, word) for word in sentence.words[first:]).split()
    return Sentence(words, sentence.mark)


class EpochSampler:
    """Draws fresh text for each epoch: visits in their order, mixed with sentences out of any context."""

    def __init__(self, texts: Texts, lexicon: WordTable, rng: np.random.Generator) -> None:
        self._texts, self._lexicon, self._rng = texts, lexicon, rng
        said = [sentence for passage in texts.doctors for sentence in passage]
        noted = [sentence for passage in texts.notes for sentence in passage]
        heard = [formal(sentence) for passage in texts.patients for sentence in passage]
        plain = [formal(sentence) for sentence in said if len(sentence.words) > 2]
        orders = [
            Sentence([*opening.split(), *order], ".")
            for order in orders_in(said + noted)
            for opening in ORDER_OPENINGS
        ]
        statements = invertible(plain + noted + heard)
        inverted = [
            Sentence([auxiliary, subject, *rest], "?")
            for subject, auxiliary, *rest in statements
            if rest[0] != "not" and len(rest) <= LONGEST_INVERTED
        ]
        denied = [
            Sentence([*words[:2], "not", *words[2:]], ".") for words in statements if "not" not in words
        ]
        answers = [
            Sentence([subject, auxiliary, *ending], ".")
            for subject, auxiliary in sorted({(words[0], words[1]) for words in statements})
            for ending in ([], ["not"], ["not"])
        ]
        # Each pool comes with its share of the sentences that have no context.
        self._pools = [
            ([sentence for sentence in plain if sentence.mark == "?"], 0.19),
            ([sentence for sentence in plain if sentence.mark == "."], 0.27),
            (noted, 0.17),
            (orders, 0.18),
            (generated_sentences(len(said) // 3, rng), 0.14),
            (inverted, 0.07),  # "will it help?"
            (denied, 0.05),  # "it will not help."
            (answers, 0.02),  # "it will not."
        ]
        self._loose_sentences = len(said) * 2 // 3

    def draw(self) -> Epoch:
        patients = [passage for passage in self._texts.patients if self._rng.random() < PATIENT_SHARE]
        passages = self._texts.doctors + patients + self._texts.instructions * INSTRUCTION_READINGS
        passages += [
            [pool[n]]
            for pool, share in self._pools
            if pool
            for n in self._rng.integers(len(pool), size=round(share * self._loose_sentences))
        ]
        order = self._rng.permutation(len(passages))
        return self._with_errors([sentence for n in order for sentence in passages[n]])

    def _with_errors(self, sentences: list[Sentence]) -> Epoch:
        written = [word for words, _ in sentences for word in words]
        rows = np.array([self._lexicon.row(bare(word)) for word in written])
        commas = np.array([word.endswith(",") for word in written])
        lengths = [len(words) for words, _ in sentences]
        marks = np.repeat([mark for _, mark in sentences], lengths)
        owner = np.repeat(np.arange(len(sentences)), lengths)

        def chance(share: float) -> np.ndarray:
            return self._rng.random(len(rows)) < share

        rows = np.where(chance(MISHEARD / 2), self._rng.permutation(rows), rows)
        rows = np.where(chance(MISHEARD / 2), self._rng.integers(1, 1 + ENDINGS, len(rows)), rows)
        kept = ~chance(LOST)
        rows, marks, owner, commas = rows[kept], marks[kept], owner[kept], commas[kept]
        ends = np.diff(owner, append=-1) != 0
        shown_ends = np.where(
            ends, ~chance(MISSED_MARKS), chance(FALSE_MARKS) | (commas & chance(FALSE_ENDS))
        )
        shown_commas = ~shown_ends & np.where(commas | ends, ~chance(MISSED_COMMAS), chance(FALSE_MARKS))
        shown = np.roll(np.stack([shown_ends, shown_commas], axis=1), 1, axis=0)
        return Epoch(rows, shown, ends, marks == "?", commas, marks != "")
