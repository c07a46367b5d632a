from tests.support import PROJECT
from tools.lab.reference import reference


def test_the_manual_lists_every_key_as_the_code_has_it():
    assert (PROJECT / "docs/config.md").read_text() == reference()
    assert "None" not in reference()
