"""Ids, each kind a type of its own. They rise within a process, and a restart begins far from the last."""

import secrets
from collections.abc import Callable
from itertools import count
from typing import NewType, TypeVar

VisitId = NewType("VisitId", int)
UtteranceId = NewType("UtteranceId", int)
WordId = NewType("WordId", int)
TranscriptId = NewType("TranscriptId", int)
# The recogniser forgets all that it has heard when this changes: at a new visit, or after the room stalls.
StreamId = NewType("StreamId", int)
WordListVersion = NewType("WordListVersion", int)

NO_STREAM = StreamId(0)

Id = TypeVar("Id")
_numbers = count(1 + secrets.randbelow(1 << 50))  # JavaScript's whole numbers are exact up to 2**53


def new_id(kind: Callable[[int], Id]) -> Id:
    return kind(next(_numbers))
