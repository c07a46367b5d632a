"""The room's answers to the pages' requests.

They are part of every view, so a page that loses its connection still learns what became of each request.
"""

from dataclasses import dataclass, replace

from daemon.protocol.commands import Refusal, RequestId

LIFE_S = 5.0  # from the view that a request was made on. Views are stamped each second, so 4 s are certain
MOST_ANSWERS = 40


@dataclass(frozen=True)
class Answer:
    request: RequestId
    refusal: Refusal | None
    at: float


@dataclass(frozen=True)
class Answers:
    since: float  # every answer that was given after this moment is listed
    latest: tuple[Answer, ...] = ()

    def to(self, request: RequestId) -> Answer | None:
        return next((each for each in self.latest if each.request == request), None)

    def adding(self, answer: Answer) -> "Answers":
        """An answer is kept until its request is too old to be taken, so that none is carried out twice."""
        first, *rest = latest = (*self.latest, answer)
        if len(latest) > MOST_ANSWERS and answer.at - first.at > LIFE_S:
            return Answers(first.at, tuple(rest))
        return replace(self, latest=latest)
