import re

import pytest

from tests.support import PROJECT


@pytest.mark.parametrize(
    ("folder", "forbidden"),
    [("hw", "daemon|models|tools"), ("models", "daemon|hw|tools"), ("daemon", "tools")],
)
def test_no_folder_imports_one_above_it(folder, forbidden):
    source = "".join(path.read_text() for path in (PROJECT / folder).rglob("*.py"))
    assert "import" in source
    assert not re.findall(rf"^ *(?:from|import) (?:{forbidden})\b.*", source, re.MULTILINE)


def test_nothing_that_runs_on_a_box_reads_the_clock_that_can_jump():
    paths = {path for folder in ("daemon", "hw") for path in (PROJECT / folder).rglob("*.py")}
    paths.remove(PROJECT / "daemon/common/clock.py")  # a transcript must go on time though the box was off
    source = "".join(path.read_text() for path in paths)
    assert all("minutes" in path.parts for path in paths if "minutes.clocks" in path.read_text())
    assert "time.monotonic()" in source
    assert not re.findall(r"time\.time|datetime|st_[acm]time|CLOCK_REALTIME|localtime", source)
