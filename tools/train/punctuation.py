"""Trains the shipped punctuation model: its network on the corpus's text, its pauses on the recordings."""

from collections import Counter
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from daemon.word_kinds import is_hesitation
from models.files import ModelError
from models.punctuation.learning import learn
from models.punctuation.lessons import Lessons, Texts
from models.punctuation.lexicon import Lexicon
from models.punctuation.made_up import made_up_words
from models.punctuation.model import SHIPPED_PUNCTUATION, Punctuation, Wording
from models.punctuation.rhythm import Rhythm, usual_rhythm
from models.punctuation.text import Sentence, sentences_in

WORDS = 4000
PASSES = 10
LONGEST_SENTENCE = 70  # words; a longer one is a turn that was typed without its marks
LEAST_MARKED = 0.6  # of a visit's sentences; some transcripts have hardly any marks
WORDS_AHEAD = 2  # as is usual live


class Timed(NamedTuple):
    """A word of the doctor's in a recording."""

    word: str
    mark: str
    start: float
    end: float


class Gap(NamedTuple):
    log_odds: float  # of an end, from the words alone
    pause_s: float
    is_end: bool


def train_punctuation(corpus: Path) -> None:
    visits = [read_visit(path) for path in sorted((corpus / "train").glob("*.tsv"))]
    texts = read_texts(corpus / "text")
    if not (visits and texts.doctors):
        raise ModelError(f"{corpus} needs dialogues in text/ and timed words in train/")
    with_pauses(learn_wording(texts, PASSES), visits).save(SHIPPED_PUNCTUATION)


def learn_wording(texts: Texts, passes: int) -> Wording:
    rng = np.random.default_rng(0)
    passages = texts.doctors + texts.patients + texts.notes
    words = (word for passage in passages for sentence in passage for word in sentence.words)
    lexicon = Lexicon(
        dict.fromkeys([*(word for word, _ in Counter(words).most_common(WORDS)), *made_up_words()])
    )
    return Wording(lexicon, learn(Lessons(texts, lexicon, rng).draw, len(lexicon), passes, rng))


def with_pauses(wording: Wording, visits: list[list[Timed]]) -> Punctuation:
    """The network has not read these visits, so its verdicts on them are as good as they will be live."""
    gaps = [gap for visit in visits for gap in _gaps(wording, visit)]
    usual = usual_rhythm((gap.pause_s, gap.is_end) for gap in gaps)
    rhythm = Rhythm(usual)
    features = [(1, gap.log_odds, rhythm.evidence_of_pause(gap.pause_s)) for gap in gaps]
    regression = LogisticRegression(fit_intercept=False).fit(features, [gap.is_end for gap in gaps])
    return Punctuation(wording, usual, regression.coef_[0])


def _gaps(wording: Wording, visit: list[Timed]) -> Iterator[Gap]:
    state, opens = wording.network.blank_state(), True
    for n, (last, following) in enumerate(pairwise(visit), 1):
        state, opens = wording.read(state, last.word, opens=opens), bool(last.mark)
        coming = [timed.word for timed in visit[n : n + WORDS_AHEAD]]
        yield Gap(wording.odds(state, coming).ends, following.start - last.end, is_end=opens)


def read_texts(folder: Path) -> Texts:
    texts = Texts([], [], [])
    for path in sorted(folder.rglob("*.txt")):
        for block in path.read_text(encoding="utf-8").split("\n\n"):
            lines = block.splitlines()
            for label, passages in ("D:", texts.doctors), ("P:", texts.patients):
                said = list(_sentences([line for line in lines if line.startswith(label)]))
                if sum(bool(sentence.mark) for sentence in said) > LEAST_MARKED * len(said):
                    passages.append(said)
            # What comes before a colon in a note is a heading, as is a line with no mark.
            prose = [line.rpartition(": ")[2] for line in lines if not line.startswith(("D:", "P:"))]
            if noted := [sentence for sentence in _sentences(prose) if sentence.mark and sentence.words[2:]]:
                texts.notes.append(noted)
    return texts


def _sentences(lines: list[str]) -> Iterator[Sentence]:
    for line in lines:
        for words, mark in sentences_in(line):
            words = [word for before, word in pairwise(["", *words]) if not is_hesitation(word, before)]
            if 0 < len(words) <= LONGEST_SENTENCE:
                yield Sentence(words, mark)


def read_visit(path: Path) -> list[Timed]:
    visit: list[Timed] = []
    for line in path.read_text(encoding="utf-8").splitlines()[1:]:
        start, end, speaker, text = line.split("\t")
        for words, mark in sentences_in(text) if speaker == "doctor" else ():
            visit += [Timed(word, "", float(start), float(end)) for word in words if not is_hesitation(word)]
            if visit and not visit[-1].mark:
                visit[-1] = visit[-1]._replace(mark=mark)
    return visit
