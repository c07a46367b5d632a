"""python -m tools.lab.measure.corpus_scale    Times `corpus` at the shared text's size, and ten times it."""

import os
import subprocess
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from string import ascii_lowercase

import numpy as np

from tools.cli.analysis.corpus.ngrams import trigram_of
from tools.cli.analysis.corpus.sampling import Sampler
from tools.cli.analysis.corpus.texts import Body, files_of, in_one_vocabulary, read_sentences
from tools.lab.emulators.running_box import TELECAPTION
from tools.lab.measure.yardstick import SHARED

KINDS = ("notes", "dialogues")


def write_texts(folder: Path, times: int) -> str:
    """Drawn from the shared text's trigrams, with a new word for each unknown one, so the tables grow."""
    files = files_of(SHARED / "corpus/text")
    words, bodies = in_one_vocabulary(
        (kind, read_sentences(each for each in files if ("notes" in each.parent.name) == (kind == "notes")))
        for kind in KINDS
    )
    rng, total, trigrams = np.random.default_rng(0), 0, 0
    for kind, body in zip(KINDS, bodies, strict=True):
        vocabulary = dict.fromkeys(words, 1.0)
        sampler = Sampler(trigram_of(body.tokens, vocabulary))
        drawn = Body(kind, sampler.text(times * body.sentences, rng))
        total += drawn.words
        trigrams += len(trigram_of(drawn.tokens, vocabulary).orders[2].grams)
        spelt = np.array([*words, "", ".\n", ""], object)[drawn.tokens]
        for unknown in np.flatnonzero(drawn.tokens == len(words)):
            spelt[unknown] = "".join(rng.choice(list(ascii_lowercase), 8))
        (folder / kind).mkdir()
        for n, part in enumerate(np.split(spelt, drawn.starts[200::200])):
            (folder / kind / f"{n}.txt").write_text(" ".join(part))
    return f"{total:,} words, {trigrams:,} listed trigrams"


def measure(times: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts from its parent's
            size = pool.submit(write_texts, Path(folder), times).result()
        command = subprocess.Popen([TELECAPTION, "corpus", *KINDS], cwd=folder, stdout=subprocess.DEVNULL)
        _, status, used = os.wait4(command.pid, 0)
    if status:
        raise SystemExit("telecaption corpus failed")
    print(f"{size}: {used.ru_utime + used.ru_stime:.1f} processor seconds, {used.ru_maxrss // 1024:,} MiB")


if __name__ == "__main__":
    measure(1)
    measure(10)
