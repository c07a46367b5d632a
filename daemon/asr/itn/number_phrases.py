"""A number phrase: a run of number words, or a range of them, and its unit."""

from dataclasses import dataclass

from daemon.asr.itn.measures import unit_at, with_unit
from daemon.asr.itn.rule_context import Speech, Written
from daemon.asr.itn.runs import run_end
from daemon.text.numbers import Run
from daemon.text.units import COUNTED, DOSE_FORMS

LINKS = ("to", "or", "through")
ADJECTIVE_UNITS = ("milligram", "microgram", "gram", "unit", "milliliter", "millilitre")


@dataclass(frozen=True)
class NumberPhrase:
    speech: Speech
    runs: list[Run]
    links: list[str]  # the word between each run and the next
    unit: str  # empty if there is none
    length: int

    @property
    def following(self) -> str:
        """The word after the phrase. Reading it delays a phrase that has a unit by one word."""
        word = self.speech.word(self.length)
        return "" if self.speech.break_before(self.length).is_stop and word not in COUNTED else word

    @property
    def measure(self) -> str:
        """Its unit, or else what it may count."""
        return self.unit or self.following

    @property
    def is_strength(self) -> bool:
        """Whether it describes a tablet or the like, as in "five milligram tablets"."""
        return bool(self.unit) and (self.unit in ADJECTIVE_UNITS or self.following in DOSE_FORMS)

    def in_figures(self, numerals: list[str]) -> Written:
        return Written(with_unit(self._linked(numerals), self.unit), self.length)

    def in_words(self) -> Written:
        words = self._linked([" ".join(run) for run in self.runs])
        return Written(f"{words} {self.unit}".rstrip(), self.length)

    def _linked(self, parts: list[str]) -> str:
        return parts[0] + "".join(f" {link} {part}" for link, part in zip(self.links, parts[1:], strict=True))


def read_phrase(speech: Speech) -> NumberPhrase | None:
    end = run_end(speech, 0)
    if not end:
        return None
    runs, links = [speech.span(0, end)], []
    while _is_link(speech, end) and (next_end := run_end(speech, end + 1)) > end + 1:
        links.append(speech.word(end))
        runs.append(speech.span(end + 1, next_end))
        end = next_end
    unit = unit_at(speech, end)
    if unit is None:
        return NumberPhrase(speech, runs, links, "", end)
    return NumberPhrase(speech, runs, links, unit.text, end + unit.length)


def _is_link(speech: Speech, at: int) -> bool:
    is_link = speech.word(at) in LINKS or (speech.word(at) == "and" and speech.previous == "between")
    return is_link and not speech.break_before(at).is_stop
