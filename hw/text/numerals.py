"""Keeps two numerals that have a comma between them from reading as one."""

import re
from collections.abc import Sequence

SEPARATOR = ";"  # unlike a comma, a semicolon is never part of a number
_MISLEADING_COMMA = re.compile(r"(?<=\d),(?=\s\d{3}(?!\d)|\n\d)")


def kept_apart(text: str) -> str:
    """A comma becomes a semicolon if it looks like that of "2,500", or if a row ends between the two."""
    return _MISLEADING_COMMA.sub(SEPARATOR, text)


def rows_kept_apart(rows: Sequence[str]) -> list[str]:
    """Applies `kept_apart` across consecutive rows. Each row keeps its length."""
    whole, start, kept = kept_apart("\n".join(rows)), 0, []
    for row in rows:
        kept.append(whole[start : start + len(row)])
        start += len(row) + 1
    return kept
