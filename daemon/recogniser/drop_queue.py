"""A bounded queue between two threads, whose writer never waits."""

import threading
from collections import deque
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")


class DropQueue(Generic[Item]):
    """When full, it drops all that is waiting: the newest matters most, and one gap beats many."""

    def __init__(self, capacity: float) -> None:
        self.waiting = 0.0  # the total size of the items
        self._capacity = capacity
        self._items: deque[tuple[Item | None, float]] = deque()
        self._changed = threading.Condition()
        self._is_open = True
        self._failure: Exception | None = None

    def fill_in_background(self, sized_items: Iterable[tuple[Item | None, float]], name: str) -> None:
        threading.Thread(target=self._fill, args=[sized_items], name=name, daemon=True).start()

    def wait_for_writer(self) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._is_open)

    def __iter__(self) -> Iterator[Item | None]:
        """Yields each item, or None where some were dropped. Raises the writer's exception, if any."""
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._items or not self._is_open)
                if not self._items:
                    break
                item, size = self._items.popleft()
                self.waiting -= size
            yield item
        if self._failure:
            raise self._failure

    def _fill(self, sized_items: Iterable[tuple[Item | None, float]]) -> None:
        try:
            for item, size in sized_items:
                with self._changed:
                    if self.waiting + size > self._capacity:
                        self._items, self.waiting = deque([(None, 0)]), 0
                    self._items.append((item, size))
                    self.waiting += size
                    self._changed.notify()
        except Exception as error:  # noqa: BLE001 - raised again in the reader's thread
            self._failure = error
        finally:
            with self._changed:
                self._is_open = False
                self._changed.notify()
