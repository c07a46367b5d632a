"""Learns the LDA topics behind the semantic score."""

from collections import Counter
from dataclasses import replace
from itertools import combinations
from pathlib import Path

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS, CountVectorizer

from daemon.text.numbers import NUMBERS
from models.language.classes import WordClass, shipped_terms
from models.language.documents import text_files
from tools.cli.analysis.normalising import plain_words
from tools.cli.analysis.reading import read_transcript
from tools.cli.analysis.topics import SHIPPED_TOPICS, Topics

TOPICS = 100
PASSAGE = 250  # words
HABIT = 0.25  # of one source's visits. A word in more tells of the source, not of the visit


def words_in(path: Path) -> list[str]:
    return [word for _, text in read_transcript(path).turns for word in plain_words(text)]


def train_topics(corpus: Path) -> None:
    terms = shipped_terms()
    names = {word for word, term in terms.items() if term.word_class is WordClass.NAME}
    idle = names | NUMBERS | ENGLISH_STOP_WORDS
    sources = [
        [words_in(path) for path in text_files(folder)] for folder in sorted((corpus / "text").iterdir())
    ]
    for files in sources:
        if len(files) >= 50:  # so a file is a visit
            seen = Counter(word for words in files for word in set(words))
            idle |= {word for word, times in seen.items() if times > HABIT * len(files) and word not in terms}
    passages = [
        [word for word in words[at : at + PASSAGE] if word not in idle and word.isalpha()]
        for files in sources
        for words in files
        for at in range(0, len(words), PASSAGE)
    ]
    counter = CountVectorizer(analyzer=list, min_df=4, max_df=0.1)
    counts = counter.fit_transform(passages)
    lda = LatentDirichletAllocation(TOPICS, topic_word_prior=0.05, max_iter=10, random_state=0).fit(counts)
    topics = Topics(
        {word: row for row, word in enumerate(counter.get_feature_names_out())},
        (lda.components_ / lda.components_.sum(axis=1, keepdims=True)).T,
        np.log(len(passages) / counts.getnnz(axis=0)),
    )
    unrelated = np.median(likeness_of_visits(topics, corpus / "train", same_complaint=False))
    replace(topics, unrelated=float(unrelated)).save(SHIPPED_TOPICS)


def likeness_of_visits(topics: Topics, folder: Path, same_complaint: bool) -> list[float]:
    """The similarity of each pair of visits. A file's name starts with its complaint, such as RES."""
    visits = [(path.name[:3], Counter(words_in(path))) for path in sorted(folder.glob("*.tsv"))]
    return [
        topics.similarity(ours, theirs) or 0.0
        for (one, ours), (other, theirs) in combinations(visits, 2)
        if (one == other) == same_complaint
    ]
