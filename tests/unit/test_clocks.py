import re

from tests.support import PROJECT


def test_only_the_archive_reads_the_clock_that_can_jump():
    """A transcript must be deleted on time even if the box was off, so it alone needs the date."""
    sources = {
        path: path.read_text() for folder in ("daemon", "hw") for path in (PROJECT / folder).rglob("*.py")
    }
    del sources[PROJECT / "daemon/common/clock.py"]
    assert {
        path.parent.name for path, text in sources.items() if re.search(r"\bMoment\b|date_text", text)
    } == {"archive"}
    assert "time.monotonic()" in (source := "".join(sources.values()))
    assert not re.findall(r"time\.time|datetime|st_[acm]time|CLOCK_REALTIME|localtime", source)
