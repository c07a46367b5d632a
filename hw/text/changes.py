"""Which words of a row the doctor has corrected, for an output to make them stand out."""

from collections.abc import Callable

from hw.text.shading import WORD
from hw.views import Row

Span = tuple[int, int]


def changed_spans(row: Row, fold: Callable[[str], str]) -> list[Span]:
    """Each run of changed words in the folded text. Words are taken whole, so no edge splits a number."""
    changes = [
        (len(fold(row.text[: each.start])), len(fold(row.text[: each.stop])))
        for each in row.ratings
        if each.is_changed
    ]
    spans: list[Span] = []
    follows_change = False
    for word in WORD.finditer(fold(row.text) if changes else ""):
        is_changed = any(start < word.end() and word.start() < stop for start, stop in changes)
        if is_changed:
            spans.append((spans.pop()[0] if follows_change else word.start(), word.end()))
        follows_change = is_changed
    return spans
