"""Ids, each kind a type of its own. They rise for as long as the machine is up."""

import time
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
# Ids come far slower than one a microsecond, so those after a restart are higher than any before it.
_numbers = count(time.monotonic_ns() // 1000)


def new_id(kind: Callable[[int], Id]) -> Id:
    return kind(next(_numbers))
