import pytest

from daemon.common.errors import ConfigError
from daemon.config import load_config
from tests.support import PROJECT
from tools.cli.technician.config_draft import ConfigDraft

SAMPLE = (PROJECT / "systemd/config.toml").read_text()


@pytest.fixture
def path(tmp_path):
    (tmp_path / "room.toml").write_text(SAMPLE)
    return tmp_path / "room.toml"


def test_comments_other_sections_the_mode_and_a_link_are_kept(path):
    path.write_text(f"{SAMPLE}\n[pace]\nred_above = 200  # she talks fast\n")
    path.chmod(0o640)
    (link := path.with_name("link.toml")).symlink_to(path)
    draft = ConfigDraft(link)
    draft.set("capture", {"device": "hw:CARD=A,DEV=0", "lapel_channel": 1, "line_channel": 0})
    draft.remove("board")
    draft.set("keypad", {"port": "/dev/pedal"}, is_device=True)
    draft.save()
    config, text = load_config(path), path.read_text()
    assert (config.capture.lapel_channel, config.pace.red_above, config.board) == (1, 200, ())
    assert config.keypad[0].port == "/dev/pedal"
    assert [line for line in SAMPLE.splitlines() if "#" in line and line[line.index("#") :] not in text] == []
    assert text.index("line_channel") < text.index("# The camera's picture")
    assert link.is_symlink()
    assert path.stat().st_mode & 0o777 == 0o640


def test_keys_in_another_case_and_inline_sections_are_edited_in_place(path):
    path.write_text('Board = {Port = "/dev/a"}\nkeypad = {port = "/dev/k"}\n[Capture]\nLine-Device = "b"')
    draft = ConfigDraft(path)
    draft.set("capture", {"line_device": None})
    draft.set("board", {"port": "/dev/b"}, is_device=True)
    draft.remove("keypad")
    config = draft.validated()
    assert (config.capture.line_device, config.board[0].port, config.keypad) == (None, "/dev/b", ())


def test_an_invalid_draft_replaces_nothing(path):
    draft = ConfigDraft(path)
    draft.set("encoder", {"port": draft.values("board", "port")[0]}, is_device=True)
    with pytest.raises(ConfigError, match=f"{path} is unchanged: two devices"):
        draft.save()
    assert path.read_text() == SAMPLE
    assert list(path.parent.iterdir()) == [path]
