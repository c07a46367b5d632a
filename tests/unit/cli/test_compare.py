import json

import numpy as np
import pytest
from scipy import stats
from typer.testing import CliRunner

from models.files import ModelError
from tools.cli.analysis.comparison import Comparison, Side
from tools.cli.analysis.error_counts import ErrorCounts
from tools.cli.analysis.statistics import bootstrap_interval, paired_test, welch_test
from tools.cli.main import app


def side(errors):
    return Side("", {str(n): ErrorCounts(100 - wrong, wrong) for n, wrong in enumerate(errors)})


def test_paired_test_on_students_sleep_data():
    a = np.array([0.7, -1.6, -0.2, -1.2, -0.1, 3.4, 3.7, 0.8, 0.0, 2.0])
    b = np.array([1.9, 0.8, 1.1, 0.1, -0.1, 4.4, 5.5, 1.6, 4.6, 3.4])
    test = paired_test(a, b)
    assert (test.t, test.df, test.p, *test.interval) == pytest.approx(
        (4.0621, 9, 0.002833, 0.7001, 2.4599), 1e-3
    )


def test_welch_equals_scipy():
    rng = np.random.default_rng(0)
    a, b = rng.normal(5, 1, 7), rng.normal(6, 3, 12)
    ours, theirs = welch_test(a, b), stats.ttest_ind(b, a, equal_var=False)
    expected = theirs.statistic, theirs.df, theirs.pvalue, *theirs.confidence_interval()
    assert (ours.t, ours.df, ours.p, *ours.interval) == pytest.approx(expected)


@pytest.mark.parametrize("is_paired", [True, False])
def test_bootstrap_is_near_scipys(is_paired):
    rng = np.random.default_rng(1)
    a = rng.integers(2, 20, 30)
    b = a + rng.integers(-1, 4, 30)
    ours = bootstrap_interval(*(list(side(each).files.values()) for each in (a, b)), is_paired)
    theirs = stats.bootstrap(
        (a, b), lambda a, b, axis: b.mean(axis) - a.mean(axis), paired=is_paired, method="percentile"
    )
    assert ours == pytest.approx(tuple(theirs.confidence_interval), abs=0.25)


@pytest.mark.parametrize(
    ("a", "b", "is_paired", "better", "words"),
    [
        ([9], [2], True, None, "one file cannot"),
        ([50, 51], [2, 2], True, None, "two files cannot"),
        ([9], [2, 3, 4], False, None, "one file cannot"),
        ([3, 5, 7], [3, 5, 7], True, None, "No difference"),
        ([3, 5, 7], [2, 4, 6], True, None, "no spread"),
        ([3, 3, 3], [2, 2, 2], False, None, "no spread"),
        ([3, 5, 7, 4], [4, 3, 7, 4], True, None, "does not prove them equal"),
        ([13, 25, 7, 40], [10, 21, 4, 37], True, "B", "B is better"),
        ([13, 25, 7, 40], [10, 21, 4, 37], False, None, "No clear difference"),
        ([2, 2, 2], [8, 9, 11], False, "A", "A is better"),
    ],
)
def test_verdicts(a, b, is_paired, better, words):
    comparison = Comparison.of(side(a), side(b), is_paired)
    assert comparison.better == better
    assert words in comparison.verdict
    json.dumps(comparison.record(), allow_nan=False)


def run(*arguments):
    return CliRunner().invoke(app, [*arguments, "--json"], catch_exceptions=False).stdout


def test_the_command_takes_folders_groups_or_saved_scores(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for folder, errors in {"ref": [0] * 5, "old": [6, 7, 9, 8, 5], "new": [1, 3, 2, 2]}.items():
        (tmp_path / folder).mkdir()
        for n, wrong in enumerate(errors):
            (tmp_path / folder / f"{n}.txt").write_text(
                f"D: {'wrong ' * wrong}{'right ' * (20 - wrong)}\nP: Yes."
            )
        (tmp_path / f"{folder}.json").write_text(run("score", "ref", folder))
    paired = json.loads(run("compare", "ref", "old", "new", "--report", "paired.html"))
    assert (paired["test"], paired["df"], paired["better"]) == ("paired", 3, "B")
    assert "Not compared: 4 (only one system has it)." in paired["notes"]
    assert json.loads(run("compare", "old.json", "new.json"))["p"] == paired["p"]
    groups = json.loads(run("compare", "ref", "old", "ref", "new", "--report", "groups.html"))
    assert (groups["test"], len(groups["a"]["files"])) == ("welch", 5)
    assert json.loads(run("compare", "old.json", "new.json", "--unpaired"))["p"] == groups["p"]
    assert all("B is better" in (tmp_path / name).read_text() for name in ("paired.html", "groups.html"))

    (tmp_path / "new" / "0.txt").write_text("right " * 20)
    with pytest.raises(ModelError, match="--speaker doctor"):
        run("compare", "ref", "old", "new")
    with pytest.raises(ModelError, match="score --json"):
        run("compare", "ref", "old")
