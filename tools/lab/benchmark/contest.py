"""Runs every contender on every recording, and scores them."""

from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from importlib.metadata import PackageNotFoundError, version
from itertools import product
from pathlib import Path

from tools.lab.benchmark.contenders import Contender, ContenderRole
from tools.lab.benchmark.trial import Cost, NoResultError, in_new_process, run_trial
from tools.lab.measure import yardstick


@dataclass(frozen=True)
class Result:
    wer: float
    term_miss: float | None  # None if no term was said
    delay_p50: float | None  # None if no word was right
    delay_p95: float | None
    processor_s: float
    peak_gb: float


@dataclass(frozen=True)
class Standings:
    entered: Mapping[ContenderRole, Contender]
    results: Mapping[ContenderRole, Result]
    failures: Mapping[ContenderRole, str]  # why each of the others has no result


def compete(
    entered: Mapping[ContenderRole, Contender], wavs: list[Path], jobs: int, say: Callable[[str], None]
) -> Standings:
    costs: dict[ContenderRole, list[Cost]] = {part: [] for part in entered}
    failures: dict[ContenderRole, str] = {}

    def record_failure(part: ContenderRole, error: NoResultError) -> None:
        failures[part] = str(error)
        say(f"{entered[part].name} has no result: {error}")

    def attempt(wav: Path, part: ContenderRole) -> None:
        if part in failures:
            return
        try:
            cost = run_trial(entered[part].caption, wav, wav.with_suffix(f".{part}"))
        except NoResultError as error:
            record_failure(part, error)
        else:
            costs[part].append(cost)
            say(f"{wav.stem}, {entered[part].name}: {cost.processor_s:.1f} s, {cost.peak_gb:.2f} GB")

    for part, contender in entered.items():
        say(f"Preparing {contender.name}")
        try:
            _prepare(contender)
        except NoResultError as error:
            record_failure(part, error)
    with ThreadPoolExecutor(jobs) as pool:
        # The contenders alternate, so that a slow spell of the machine affects them all alike.
        list(pool.map(lambda pair: attempt(*pair), product(wavs, entered)))
    results = {part: _result(wavs, part, costs[part]) for part in entered if part not in failures}
    return Standings(entered, results, failures)


def search_alone(wavs: list[Path], folder: Path, say: Callable[[str], None]) -> str:
    """The page's section on search. Its failure must not lose the hour that the rest took."""
    say("Measuring search alone")
    folder.mkdir(exist_ok=True)
    try:
        return in_new_process(partial(_search_section, wavs, folder))
    except NoResultError as error:
        say(f"Search alone has no result: {error}")
        return f"## Search alone\n\nNo result: {error}"


def _search_section(wavs: list[Path], folder: Path) -> str:
    from tools.lab.benchmark.search import search_section

    return search_section(wavs, folder)


def _prepare(contender: Contender) -> None:
    for package in contender.packages:
        try:
            version(package)
        except PackageNotFoundError:
            raise NoResultError(f"{package} is not installed") from None
    if contender.prepare:
        in_new_process(contender.prepare)


def _result(wavs: list[Path], part: ContenderRole, costs: list[Cost]) -> Result:
    figures = yardstick.score(wavs, f".{part}")
    return Result(
        figures["wer"],
        figures["term_miss"],
        figures.get("delay_p50"),
        figures.get("delay_p95"),
        sum(cost.processor_s for cost in costs),
        max(cost.peak_gb for cost in costs),
    )
