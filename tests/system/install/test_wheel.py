import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile

import pytest

from tests.support import GREETING_WORDS, PROJECT, words_of

OFFLINE = ["--quiet", "--no-index", "--no-deps", "--no-build-isolation"]
SHIPPED_FOLDERS = ("daemon", "hw", "models", "tools/cli")
NOT_SHIPPED = {"tools/cli/demo/script.txt"}  # only the lab and the tests read it


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    ignored = shutil.ignore_patterns(".*", "__pycache__", "staged", "build", "*.egg-info")
    source = shutil.copytree(PROJECT, folder / "source", ignore=ignored)
    subprocess.run(
        [sys.executable, "-m", "pip", "wheel", *OFFLINE, "--wheel-dir", folder, source], check=True
    )
    shutil.rmtree(source)
    return next(folder.glob("*.whl"))


def test_the_wheel_has_all_of_the_product_and_none_of_the_lab(wheel):
    product = {
        str(path.relative_to(PROJECT))
        for folder in SHIPPED_FOLDERS
        for path in (PROJECT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    with zipfile.ZipFile(wheel) as archive:
        names = {name for name in archive.namelist() if ".dist-info/" not in name}
        source = b"".join(archive.read(name) for name in names if name.endswith(".py"))
    assert names == product - NOT_SHIPPED | {"tools/__init__.py"}
    assert "tools/cli/demo/consultation.flac" in names
    assert not re.findall(rb"(?:from|import) tools\.lab.*", source)


def test_the_wheel_runs_outside_the_checkout(wheel, greeting, tmp_path):
    installed = tmp_path / "installed"
    subprocess.run(
        [sys.executable, "-m", "pip", "install", *OFFLINE, "--target", installed, wheel], check=True
    )
    # -S skips the hook that would find the checkout.
    environment = os.environ | {"PYTHONPATH": f"{installed}:{sysconfig.get_path('purelib')}"}
    command = [sys.executable, "-S", installed / "bin/telecaption", "replay", greeting]
    assert (
        words_of(subprocess.check_output(command, env=environment, cwd=tmp_path, text=True)) == GREETING_WORDS
    )
