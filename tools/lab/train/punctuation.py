"""Trains the punctuation model's taggers on streaming replays, with each boundary as it stood when scored."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from daemon.asr.confidence.estimator import ConfidenceEstimator
from daemon.asr.confidence.word_confidence import WordConfidence
from daemon.asr.decoder.boundaries import Boundary
from daemon.asr.decoder.hypothesis import WordHypothesis
from daemon.asr.itn.punctuator import Punctuator
from daemon.asr.itn.writer import LONGEST_WAIT_S
from daemon.asr.loader import DecoderModels
from models.punctuation.context import Context, Cues
from models.punctuation.model import OUTCOMES, SHIPPED_PUNCTUATION, Punctuation, Tagger, features_of
from models.punctuation.network import TextModel
from tools.lab.measure.punctuation import marked_words, marks_after
from tools.lab.measure.yardstick import read_reference
from tools.lab.train.export import save_punctuation
from tools.lab.train.fitting import FOLDS, fit_perceptron, fit_probe, mean_perceptron
from tools.lab.train.material import dictations, interviews, turns_in
from tools.lab.train.punctuation_text import learn_text_model, read_texts
from tools.lab.train.replays import replay, shipped_decoder_models

AS_RECOGNISED = {"alright": "all right", "gonna": "going to", "wanna": "want to", "kinda": "kind of"}
IN_ONE_WORD = re.compile("|".join(AS_RECOGNISED), re.IGNORECASE)
SILENCE_STEP_S = 0.45  # between two samples of one silence
RIDGE = 2000.0
MEMBERS = 6  # perceptrons, since one alone turns much on its first weights
STATELESS_SHARE = 0.3  # the share of boundaries that are also learned without their encoder states


class Question(NamedTuple):
    """What the writer asked of a boundary. `coming` is empty in a silence."""

    coming: tuple[str, ...]
    boundary: Boundary
    is_answered: bool = False


@dataclass
class ShownWord:
    word: str
    mark: str = ""  # that follows it in the reference
    questions: list[Question] = field(default_factory=list)


class BoundaryExample(NamedTuple):
    cues: Cues
    states: np.ndarray
    outcome: int
    fold: int


class QuestionLog(Punctuator):
    """Notes what it is asked, and places no mark."""

    def __init__(self) -> None:
        self.words = [ShownWord("")]

    def add(self, word: str) -> None:
        self.words.append(ShownWord(word))

    def correct(self, word: str) -> None:
        self.words[-1] = ShownWord(word)

    def overrule(self, mark: str | None) -> None:
        pass

    def mark_before(self, coming: Sequence[str], boundary: Boundary) -> None:
        self.words[-1].questions.append(Question(tuple(coming), boundary))

    def mark_in_silence(self, boundary: Boundary, *, is_answered: bool) -> None:
        last = next(reversed(self.words[-1].questions), None)
        if last is None or (
            not last.is_answered
            and last.boundary.silence_s < LONGEST_WAIT_S
            and (is_answered or boundary.silence_s >= last.boundary.silence_s + SILENCE_STEP_S)
        ):
            self.words[-1].questions.append(Question((), boundary, is_answered))

    def close(self, boundary: Boundary) -> None:
        pass


class NoConfidence(ConfidenceEstimator):
    """Confidence has no say in punctuation, and takes most of a replay's time."""

    def confidences(self, words: Sequence[WordHypothesis], *_: object, **__: object) -> list[WordConfidence]:
        return [WordConfidence()] * len(words)


def train_punctuation(corpus: Path) -> None:
    """The text network has read neither the interviews nor the dictations, so it is no surer than live."""
    text_model = learn_text_model(read_texts(corpus / "text", turns_in("written.txt")))
    decoding = shipped_decoder_models()
    save_punctuation(
        learn(text_model, [visit_in(wav, decoding) for wav in (*interviews(corpus), *dictations())]),
        SHIPPED_PUNCTUATION,
    )


def visit_in(wav: Path, decoding: DecoderModels) -> list[ShownWord]:
    log = QuestionLog()
    list(
        replay(
            wav,
            decoding.streaming_decoder(
                estimator=NoConfidence(decoding.matcher, decoding.confidence), punctuator=log
            ),
        )
    )
    return labelled(log.words[1:], [row.text for row in read_reference(wav) if row.speaker == "doctor"])


def labelled(shown: list[ShownWord], reference: list[str]) -> list[ShownWord]:
    said = marked_words(
        IN_ONE_WORD.sub(lambda found: AS_RECOGNISED[found[0].lower()], text) for text in reference
    )
    silences_s = [max((each.boundary.silence_s for each in word.questions), default=0) for word in shown]
    marks = marks_after(said, [each.word for each in shown], silences_s)
    return [replace(each, mark=mark) for each, mark in zip(shown, marks, strict=True)]


def learn(text_model: TextModel, visits: Sequence[list[ShownWord]]) -> Punctuation:
    examples = [each for n, visit in enumerate(visits) for each in examples_in(visit, text_model, n % FOLDS)]
    before_word = fit_tagger([each for each in examples if each.cues.words_ahead])
    return Punctuation(
        text_model, before_word, fit_tagger([each for each in examples if not each.cues.words_ahead])
    )


def examples_in(visit: list[ShownWord], text_model: TextModel, fold: int) -> Iterator[BoundaryExample]:
    context, mark = Context.start(text_model), "."
    for shown in visit:
        context, mark = context.then(mark, shown.word), shown.mark
        for coming, boundary, is_answered in shown.questions:
            cues = context.cues(coming, boundary.silence_s, is_answered=is_answered)
            context = context.paused(cues) if coming else context
            assert boundary.states is not None
            yield BoundaryExample(cues, boundary.states.ravel(), OUTCOMES.index(mark), fold)


def fit_tagger(examples: Sequence[BoundaryExample]) -> Tagger:
    """Trains a linear probe of the states, then a perceptron on its cross-validated scores."""
    cues, states, outcomes, folds = zip(*examples, strict=True)
    targets = np.eye(len(OUTCOMES), dtype=np.float32)[list(outcomes)]
    matrix, scores = fit_probe(np.array(states, np.float32), targets, folds, RIDGE)
    stateless = np.flatnonzero(np.random.default_rng(0).random(len(cues)) < STATELESS_SHARE)
    features = [*map(features_of, cues, scores), *(features_of(cues[n], None) for n in stateless)]
    labels = [*outcomes, *(outcomes[n] for n in stateless)]
    fit = partial(fit_perceptron, np.array(features), np.array(labels), units=32, decay=0.02, epochs=40)
    return Tagger(matrix, mean_perceptron([fit(seed=seed) for seed in range(MEMBERS)]))
