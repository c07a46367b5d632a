import random
import re
import shutil
import subprocess

import numpy as np
import pytest

from tools.cli.analysis import alignment
from tools.cli.analysis.alignment import DELETED, INSERTED, align, in_pieces
from tools.cli.analysis.error_counts import ErrorCounts
from tools.cli.analysis.normalising import plain_words
from tools.cli.analysis.pairing import Pair
from tools.cli.analysis.reading import read_transcript
from tools.cli.analysis.scoring import Scope, score_pairs
from tools.lab.measure.scoring import corrupted
from tools.lab.measure.yardstick import SHARED

DEV = sorted((SHARED / "corpus" / "dev").glob("*.tsv"))
needs_sclite = pytest.mark.skipif(not shutil.which("sctk"), reason="needs Debian's sctk")
needs_corpus = pytest.mark.skipif(not DEV, reason="needs the shared corpus")


def sclite(folder, pairs):
    for name, rows in zip(("ref", "hyp"), zip(*pairs, strict=True), strict=True):
        (folder / name).write_text("".join(f"{' '.join(row)} (s_{n:05})\n" for n, row in enumerate(rows)))
    command = "sctk sclite -r ref trn -h hyp trn -i rm -o pra stdout".split()
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stdout
    return [
        ErrorCounts(*map(int, row.split())) for row in re.findall(r"Scores: \(#C #S #D #I\) (.*)", printed)
    ]


def numbered(*rows):
    numbers = {}
    return [np.array([numbers.setdefault(word, len(numbers)) for word in row], np.int32) for row in rows]


def words_in(path):
    return [word for _, text in read_transcript(path).turns for word in plain_words(text)]


@needs_sclite
def test_counts_equal_sclites_even_where_ties_abound(tmp_path):
    rng = random.Random(1)
    pairs = [[rng.choices("abcde", k=rng.randrange(25)) for _ in "rh"] for _ in range(3000)]
    assert [ErrorCounts.of(align(*numbered(*pair)).steps) for pair in pairs] == sclite(tmp_path, pairs)


@needs_sclite
@needs_corpus
@pytest.mark.parametrize("rate", [0.05, 0.6])
def test_counts_equal_sclites_on_dev(tmp_path, rate):
    rng, pairs = random.Random(2), []
    for path in DEV:
        (tmp_path / path.name).write_text(" ".join(corrupted(words_in(path), rng, rate)))
        pairs.append(Pair(path.stem, path, tmp_path / path.name))
    theirs = sclite(tmp_path, [(words_in(pair.reference), words_in(pair.hypothesis)) for pair in pairs])
    assert [file.tally for file in score_pairs(pairs, Scope.ALL).files] == theirs


def speech(rng, length):
    return [str(word) for word in np.random.default_rng(rng.randrange(99)).zipf(1.3, length) % 3000]


@pytest.mark.parametrize("rate", [0.0, 0.08, 0.3])
def test_pieces_give_the_counts_of_the_whole(rate):
    rng = random.Random(3)
    said = speech(rng, 12_000)
    rows = numbered(said, corrupted(said, rng, rate))
    whole = align(*rows)
    assert whole.is_exact
    assert ErrorCounts.of(in_pieces(*rows)) == ErrorCounts.of(whole.steps)


def test_a_long_omission_in_text_that_repeats_does_not_throw_the_rest():
    said = speech(random.Random(4), 50_000) * 3
    found = align(*numbered(said, said[:20_000] + said[35_000:]))
    assert not found.is_exact
    assert ErrorCounts.of(found.steps) == ErrorCounts(135_000, 0, 15_000, 0)


@pytest.mark.parametrize("lengths", [(9000, 7000), (9000, 0), (0, 9000), (9000, 3)])
def test_unrelated_text_past_the_limit_accounts_for_every_word(monkeypatch, lengths):
    monkeypatch.setattr(alignment, "LONGEST_WHOLE", 2000)
    rng = random.Random(5)
    steps = align(*numbered(*(speech(rng, length) for length in lengths))).steps
    assert ((steps != INSERTED).sum(), (steps != DELETED).sum()) == lengths
