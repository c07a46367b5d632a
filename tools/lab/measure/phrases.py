"""How the writer shows a table of phrases: `python -m tools.lab.measure.phrases [TABLE.tsv]`.

The table's columns are `spoken`, with pauses such as "(0.4 s)", `expected`, and a `verdict` on an older
caption, `got`. Rows that differ from what is expected are printed, to be read as a patient would read them.
"""

import csv
import re
import sys
from collections import Counter, defaultdict
from pathlib import Path

from daemon.asr.itn.punctuator import Punctuator
from daemon.asr.itn.writer import Writer
from models.language.classes import casing_of, shipped_terms
from models.punctuation.model import Punctuation
from tools.lab.measure.typed_speech import as_read, dictate
from tools.lab.measure.yardstick import SHARED

TABLE = SHARED / "reported/phrases.tsv"
OUTCOMES = ("as expected", "but for punctuation", "marked", "as before", "other")


def outcome_of(shown: str, row: dict[str, str]) -> str:
    if shown == row["expected"]:
        return "as expected"
    if "[?]" in shown:
        return "marked"
    if _unpunctuated(shown) == _unpunctuated(row["expected"]):
        return "but for punctuation"
    return "as before" if shown == row["got"] else "other"


def _unpunctuated(text: str) -> str:
    return re.sub(r"[,.?:]+(?= |$)", "", text).lower()


def main(table: Path) -> None:
    punctuation, casing = Punctuation.shipped(), casing_of(shipped_terms())
    counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
    with table.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            shown = as_read(dictate(Writer(Punctuator(punctuation), casing), row["spoken"]))
            outcome = outcome_of(shown, row)
            counts[row["verdict"].partition(":")[0]][outcome] += 1
            if outcome != "as expected":
                print(f"{row['verdict']} -> {outcome}\n  said      {row['spoken']}")
                print(f"  shown     {shown}\n  expected  {row['expected']}")
    print("\nverdict   ", *OUTCOMES, sep="  ")
    for verdict, count in sorted(counts.items()):
        print(f"{verdict:10}", *(f"{count[each]:{len(each)}}" for each in OUTCOMES), sep="  ")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if sys.argv[1:] else TABLE)
