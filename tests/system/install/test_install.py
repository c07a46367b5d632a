"""tools/install, from bundles made here. All but the last test install a tiny program in place of ours."""

import os
import re
import shutil
import signal
import subprocess
import sysconfig
import tempfile
import zipfile
from pathlib import Path

import pytest

from tests.support import GREETING_WORDS, PROJECT, words_of
from tools.lab.emulators.running_box import TELECAPTION

UNIT = "etc/systemd/system/telecaption.service"
CONFIG = "etc/telecaption/config.toml"
PROFILE = "opt/telecaption/clinic/lee.profile"
TINY_STORE = """
class ModelStore:
    def __init__(self, home):
        self.folder = home / "tiny"
    def is_intact(self):
        return any(path.read_text() == "whole" for path in self.folder.glob("weights"))
"""


def make_bundle(folder, files):
    (folder / "wheels").mkdir(parents=True)
    (folder / "tools").mkdir()
    shutil.copy(PROJECT / "tools/install", folder / "tools")
    shutil.copytree(PROJECT / "systemd", folder / "systemd")
    metadata = {
        "METADATA": "Metadata-Version: 2.1\nName: telecaption\nVersion: 1\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n",
        "entry_points.txt": "[console_scripts]\ntelecaption = tools.cli.main:main\n",
        "RECORD": "",
    }
    files = files | {f"telecaption-1.dist-info/{name}": text for name, text in metadata.items()}
    with zipfile.ZipFile(folder / "wheels/telecaption-1-py3-none-any.whl", "w") as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
    seal = '. /etc/os-release; echo "$VERSION_CODENAME $(dpkg --print-architecture)" >platform'
    subprocess.run(["sh", "-ec", f"{seal}; sha256sum wheels/* >SHA256SUMS"], cwd=folder, check=True)
    return folder


def tiny_bundle(folder, says, on_fetch="pass"):
    program = f"import os, sys\ndef main():\n    print({says!r})\n    if 'fetch' in sys.argv: {on_fetch}\n"
    make_bundle(folder, {"tools/cli/main.py": program, "models/acoustic/store.py": TINY_STORE})
    write(folder / "model/tiny/weights", "whole")
    return folder


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)


def install(bundle, root, *options, succeeds=True):
    command = [bundle / "tools/install", "--root", root, *options]
    result = subprocess.run(command, capture_output=True, text=True, check=False, start_new_session=True)
    assert (result.returncode == 0) == succeeds, result.stderr
    return result.stderr


def run_installed(root, *arguments, environment=(), **how):
    environment = {"PATH": os.defpath, "TELECAPTION_ROOT": str(root), **dict(environment)}
    command = [root / "usr/local/bin/telecaption", *arguments]
    result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False, **how)
    assert result.returncode == 0, result.stderr
    return result.stdout.strip()


def contents(root):
    paths = (path for path in root.rglob("*") if path.is_symlink() or path.is_file())
    return {
        str(path.relative_to(root)): bytes(path.readlink()) if path.is_symlink() else path.read_bytes()
        for path in paths
    }


def account(root):
    [line] = [line for line in (root / "etc/passwd").read_text().splitlines() if "telecaption:" in line]
    return tuple(map(int, line.split(":")[2:4]))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    folder = tmp_path_factory.mktemp("first")
    install(tiny_bundle(folder / "bundle", "first"), folder / "root")
    return folder


@pytest.fixture
def box(first, tmp_path):
    """An installed box that a clinic has used. Being a copy, it also shows that an image can be moved."""
    root = tmp_path / "a box"
    shutil.copytree(first / "root", root, symlinks=True)
    write(root / CONFIG, "the clinic's")
    write(root / PROFILE, "the doctor's")
    return root


def assert_clinic_kept(root):
    assert (root / CONFIG).read_text() == "the clinic's"
    assert (root / PROFILE).read_text() == "the doctor's"


def test_a_fresh_install_is_enabled_and_right_for_when_its_folder_is_the_root(first):
    root = first / "root"
    files = contents(root)
    assert run_installed(root) == "first"
    assert files[CONFIG] == (PROJECT / "systemd/config.toml").read_bytes()
    assert files["etc/systemd/system/multi-user.target.wants/telecaption.service"] == f"/{UNIT}".encode()
    assert files["etc/systemd/system/getty@tty1.service"] == b"/dev/null"
    assert all(account(root))
    assert (root / "opt/telecaption/bin").samefile(root / "opt/telecaption/current/bin")
    assert re.search("^audio:.*telecaption", files["etc/group"].decode(), re.MULTILINE)
    # Python corrects the paths in its compiled files as it loads them, and nothing reads pip's notes.
    named = [name for name, content in files.items() if bytes(root) in content]
    assert [name for name in named if not name.endswith((".pyc", "direct_url.json"))] == []


def test_a_repeat_mends_the_model_and_leaves_one_release_and_one_model(first, box):
    write(box / "opt/telecaption/model/tiny-format0/weights", "an older release's")
    write(box / "opt/telecaption/model/tiny/weights", "damaged")
    install(first / "bundle", box)
    assert (box / "opt/telecaption/model/tiny/weights").read_text() == "whole"
    assert len(list((box / "opt/telecaption/releases").iterdir())) == 1
    assert len(list((box / "opt/telecaption/model").iterdir())) == 1


def test_a_killed_upgrade_leaves_the_old_release_and_the_next_keeps_config_and_profiles(box, tmp_path):
    killer = tiny_bundle(tmp_path / "killer", "killer", f"os.killpg(0, {signal.SIGKILL:d})")
    install(killer, box, succeeds=False)
    assert run_installed(box) == "first"
    install(tiny_bundle(tmp_path / "second", "second"), box)
    assert run_installed(box) == "second"
    assert_clinic_kept(box)


def test_a_release_that_cannot_recognise_changes_nothing(box, tmp_path):
    before = contents(box)
    install(tiny_bundle(tmp_path / "deaf", "deaf", "sys.exit(1)"), box, succeeds=False)
    assert contents(box) == before


def test_a_failure_in_mid_switch_puts_everything_back(box, tmp_path):
    before = contents(box)
    bundle = tiny_bundle(tmp_path / "second", "second")
    write(bundle / "systemd/telecaption.service", "changed")
    (bundle / "systemd/70-telecaption.rules").unlink()
    assert "Putting back" in install(bundle, box, succeeds=False)
    assert contents(box) == before


def test_a_bundle_without_pytorch_cannot_add_it(first, box):
    before = contents(box)
    assert "has no PyTorch" in install(first / "bundle", box, "--with-adapt", succeeds=False)
    assert contents(box) == before


def test_a_damaged_bundle_is_refused(tmp_path):
    bundle = tiny_bundle(tmp_path / "bundle", "first")
    next(bundle.glob("wheels/*")).write_text("cut short")
    assert "the bundle is damaged" in install(bundle, tmp_path / "root", succeeds=False)
    assert not (tmp_path / "root").exists()


@pytest.mark.parametrize(
    ("typed", "offered"),
    [
        ("tra", ["transcripts", "transcribe"]),
        ("status --j", ["--json"]),
        ("page re", ["revoke"]),
        ("replay --separation ec", ["echo"]),
        ("replay vis", []),  # so bash offers files
    ],
)
def test_bash_completes_through_the_installed_command(box, typed, offered):
    python = box / "opt/telecaption/current/bin/python"
    python.unlink()
    python.write_text(f'#!/bin/sh\nshift 2\nexec {TELECAPTION} "$@"\n')  # our command, not the tiny one
    python.chmod(0o755)
    script = f"""source "$TELECAPTION_ROOT/usr/local/share/bash-completion/completions/telecaption.bash"
        COMP_WORDS=(telecaption {typed}) COMP_CWORD={len(typed.split())}
        _telecaption "$TELECAPTION_ROOT/usr/local/bin/telecaption"
        for word in "${{COMPREPLY[@]}}"; do echo "$word"; done"""
    environment = os.environ | {"TELECAPTION_ROOT": str(box)}
    assert subprocess.check_output(["bash", "-c", script], env=environment, text=True).splitlines() == offered


def test_uninstall_keeps_the_clinic_unless_told_to_purge(first, box):
    def left():
        return {name for name in contents(box) if Path(name).parent != Path("etc")}  # the accounts stay

    install(first / "bundle", box, "--uninstall")
    assert left() == {CONFIG, PROFILE}
    assert_clinic_kept(box)
    install(first / "bundle", box, "--uninstall", "--purge")
    assert left() == set()


def test_the_page_lasts_as_long_as_the_config_that_names_it(first, box):
    drop_in = "etc/systemd/system/telecaption-room.service.d/page.conf"
    files = {drop_in, "etc/telecaption/page/key.pem", "var/lib/telecaption/pairings.json"}
    for name in files:
        write(box / name, "the page's")
    (clinic := (box / PROFILE).parent).chmod(0o2770)
    install(first / "bundle", box)
    assert "the page's key" in install(first / "bundle", box, "--uninstall")
    assert {contents(box)[name] for name in files} == {b"the page's"}
    assert clinic.stat().st_mode & 0o7777 == 0o2770
    install(first / "bundle", box, "--uninstall", "--purge")
    assert files.isdisjoint(contents(box))


@pytest.fixture
def public_folder():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own are closed to other users
        Path(folder).chmod(0o755)
        yield Path(folder)


def link_or_copy(source, destination):
    try:
        os.link(source, destination)
    except OSError:
        shutil.copy(source, destination)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can become the service's user")
def test_the_service_user_captions_from_a_read_only_install(public_folder, store, greeting):
    root, libraries, scratch = (public_folder / name for name in ("root", "libraries", "run"))
    shutil.copytree(sysconfig.get_path("platlib"), libraries, copy_function=link_or_copy)
    paths = (
        path for package in ("daemon", "hw", "models", "tools") for path in (PROJECT / package).rglob("*")
    )
    files = {
        str(path.relative_to(PROJECT)): path.read_bytes()
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts
    }
    bundle = make_bundle(public_folder / "bundle", files | {"libraries.pth": str(libraries)})
    (bundle / "model").symlink_to(store.home)
    install(bundle, root)
    user, group = account(root)

    run_installed(root, "words", "add", "Rezurock", umask=0o077)
    assert (root / "opt/telecaption/clinic/words.json").stat().st_gid == group

    # As the unit does.
    subprocess.run(["cp", "-r", root / "opt/telecaption/current/kernels", scratch], check=True)
    subprocess.run(["chown", "-R", str(user), scratch], check=True)
    as_service = {"user": user, "group": group, "extra_groups": [], "cwd": "/"}
    compiled = contents(scratch)
    clip = shutil.copy(greeting, public_folder)
    captions = run_installed(
        root, "replay", clip, environment={"NUMBA_CACHE_DIR": str(scratch)}, **as_service
    )
    assert words_of(captions) == GREETING_WORDS
    assert contents(scratch) == compiled, "the installer left kernels for the service to compile"
    writable = subprocess.check_output(["find", root, "!", "-type", "l", "-writable"], **as_service)
    assert writable == b""
