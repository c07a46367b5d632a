import re

import pytest
from rapidfuzz.distance import Levenshtein

from tests.support import DOCTOR_SAYS, GREETING_WORDS, assert_refused, telecaption, words_of
from tools.cli.bench.room import rate_to_light
from tools.cli.commands.bench import STAGES


def test_the_demo_plays_and_captions_the_doctor(virtual_card):
    result = telecaption("demo", **virtual_card.environment)
    assert result.stdout.count("[the patient speaks]") >= 3
    # A busy machine takes longer hops, which can move a word. test_pipeline.py pins them all.
    assert Levenshtein.distance(words_of(result.stdout.replace("[the patient speaks]", "")), DOCTOR_SAYS) <= 2
    assert "silently" not in result.stderr


def test_bench_accounts_for_every_stage(greeting):
    rows = re.findall(
        r"^ *(\S.*?) +(\d\.\d{4}) +\d+\.\d{4} *$", telecaption("bench", greeting).stdout, re.MULTILINE
    )
    costs = {stage: float(cost) for stage, cost in rows}
    assert list(costs) == [*STAGES, "total"]
    assert costs.pop("total") == pytest.approx(sum(costs.values()), abs=0.001)


def test_bench_sees_the_light_follow_the_rate():
    assert rate_to_light(changes=2)["median_ms"] > 0


def test_a_model_from_lm_build_captions(greeting, tmp_path):
    (tmp_path / "visit.txt").write_text("D: Good morning.\nP: Hello.\n")
    report = telecaption("lm", "build", tmp_path, "--output", tmp_path / "own").stdout
    assert len(re.findall(r"(word|class|ICOW) +(EM|forward selection) +\d+\.\d\d", report)) == 6
    assert words_of(telecaption("replay", greeting, "--lm", tmp_path / "own").stdout) == GREETING_WORDS
    assert_refused(telecaption("lm", "build", tmp_path / "absent", "--output", tmp_path / "own"), "no words")


def test_fetch_says_what_is_missing(tmp_path):
    offline = telecaption("models", "fetch", "--model-dir", tmp_path, HF_HUB_OFFLINE="1")
    no_files = telecaption("models", "fetch", "--model-dir", tmp_path, "--from", tmp_path)
    assert offline.returncode == no_files.returncode == 1
    assert offline.stderr.splitlines()[-1].endswith("use --from DIR")
    assert "tokenizer.json is missing" in no_files.stderr.splitlines()[-1]
    assert not list(tmp_path.iterdir())
