import errno
import threading
from contextlib import closing
from pathlib import Path

import pytest

from daemon.room.persisted_state import PersistedPause, PersistedProfile


@pytest.mark.parametrize(
    ("was_paused", "later", "is_paused"), [(False, 5, False), (False, 99, True), (True, 999, True)]
)
def test_a_live_box_resumes_only_soon_after(was_paused, later, is_paused, tmp_path):
    PersistedPause(tmp_path / "pause").keep(was_paused, 100)
    assert PersistedPause(tmp_path / "pause").recall(100 + later) is is_paused


@pytest.mark.parametrize("content", ["", "another-boot live 100", "\0\0\0"])
def test_nothing_is_recalled_from_another_boot_or_a_cut_write(content, tmp_path):
    (tmp_path / "pause").write_text(content)
    assert PersistedPause(tmp_path / "pause").recall(101) is None


def test_a_profile_is_kept_and_a_failed_write_leaves_the_last_one_whole(tmp_path, monkeypatch, caplog):
    def fill_the_disk(path, text):
        path.write_bytes(text.encode()[:9])
        raise OSError(errno.ENOSPC, "No space left on device")

    with closing(PersistedProfile(tmp_path / "profile.json")) as profile:
        profile.keep("dr lee")
    monkeypatch.setattr(Path, "write_text", fill_the_disk)
    with closing(PersistedProfile(tmp_path / "profile.json")) as profile:
        profile.keep("okafor")
    assert PersistedProfile(tmp_path / "profile.json").name == "dr lee"
    assert "No space" in caplog.text
    assert [path.name for path in tmp_path.iterdir()] == ["profile.json"]


def test_a_slow_disk_does_not_hold_up_the_choice_of_a_profile(tmp_path, monkeypatch):
    may_finish = threading.Event()
    monkeypatch.setattr("os.fsync", lambda _: may_finish.wait(30))
    with closing(PersistedProfile(tmp_path / "profile.json")) as profile:
        profile.keep("dr lee")
        assert not (tmp_path / "profile.json").exists()
        may_finish.set()
    assert PersistedProfile(tmp_path / "profile.json").name == "dr lee"
