import re
from importlib.metadata import version

import pytest
from typer.testing import CliRunner

from tests.support import telecaption
from tools.cli.main import COMMANDS, app, load_command

HEAVY = {"aiohttp", "matplotlib", "numba", "numpy", "PIL", "pydantic", "rich", "scipy", "sklearn"}
FOR_THE_CONFIG = {"numpy", "PIL", "pydantic"}


@pytest.mark.parametrize("name", COMMANDS)
def test_a_command_has_the_summary_that_the_table_gives(name):
    summary = COMMANDS[name][1]
    assert load_command(name).help.splitlines()[0] == summary
    for arguments in (["-h"], [name, "-h"]):
        assert summary in " ".join(CliRunner().invoke(app, arguments).stdout.split())


def test_short_help_reaches_a_nested_command():
    assert "--sounds-like" in CliRunner().invoke(app, ["words", "add", "-h"]).stdout


def test_version():
    assert telecaption("--version").stdout == f"telecaption {version('telecaption')}\n"


def test_a_misspelt_command_gets_a_suggestion():
    result = telecaption("stauts")
    assert result.returncode == 2
    assert "Did you mean 'status'" in result.stderr


@pytest.mark.parametrize(
    ("command", "allowed"),
    [
        ("--help", set()),
        ("--version", set()),
        ("status", {"pydantic"}),
        *((f"{name} -h", {"pydantic"}) for name in ("monitor", "pause", "resume", "new-visit", "doctor")),
        *((f"{name} -h", FOR_THE_CONFIG) for name in ("room", "config", "support")),
        *((f"{name} -h", FOR_THE_CONFIG | {"rich"}) for name in ("page", "transcripts", "words")),
    ],
)
def test_a_quick_command_imports_only_what_it_needs(command, allowed, tmp_path):
    """numba also fails on import if it has nowhere to write, and these must work on a read-only disk."""
    result = telecaption(
        *command.split(), PYTHONPROFILEIMPORTTIME="1", TELECAPTION_CONTROL=str(tmp_path / "control")
    )
    imported = set(re.findall(r"^import time:.*\| +(\w+)", result.stderr, re.MULTILINE))
    assert result.stdout
    assert "typer" in imported
    assert imported & HEAVY <= allowed
