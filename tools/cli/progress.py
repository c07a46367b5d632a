"""Progress of a long job, on standard error."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.progress import Progress


@contextmanager
def steps(description: str, total: int) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each step."""
    progress = Progress(console=Console(stderr=True))
    task = progress.add_task(description, total=total)
    with progress:
        yield lambda: progress.advance(task)
