"""What the mark of doubt means, which each output tells the patient once in a visit."""

from hw.views import Layout

WORDINGS = ("[?] = may be wrong: please ask", "[?] = may be wrong", "[?] = unsure")


class Legend:
    def __init__(self, layout: Layout) -> None:
        self.text = next((each for each in WORDINGS if layout.width(each) <= 1), WORDINGS[-1])
        self.is_read = False
        self.marked_blocks: set[int] = set()  # that have shown the mark, and have not been erased

    @property
    def is_due(self) -> bool:
        return bool(self.marked_blocks) and not self.is_read
