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
