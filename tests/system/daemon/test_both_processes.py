"""The running daemon: real processes and real ALSA, with an emulated encoder and board."""

import json
import os
import re
import signal
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
import pytest
import soundfile

from daemon.asr.timing import RATE
from daemon.protocol.control import ControlClient, ControlRequest
from hw.errors import DeviceError
from hw.panel.light import DIM_GREEN, GREEN, MAGENTA, RED, duty_cycles
from hw.views import Signal
from tests.support import DEMO, GREETING, GREETING_WORDS, assert_refused, telecaption, words_of
from tests.support.emulated_encoder import EmulatedEncoder
from tools.cli.commands.support import is_safe
from tools.lab.emulators.board import EmulatedBoard
from tools.lab.emulators.running_box import TELECAPTION, RunningBox, seconds_until
from tools.lab.emulators.virtual_card import VirtualCard

CONFIG = """
[capture]
device = "room"
[visit]
dead_lapel_seconds = 999  # a null sink has no hiss
[[board]]
port = "{folder}/board"
[[encoder]]
port = "{folder}/encoder"
framing = "8N1"
baud = 9600
"""
UNAVAILABLE = ["Captions unavailable"]


class Clinic(RunningBox):
    def __init__(self, folder, store, card, board, encoder):
        self.card, self.board, self.encoder = card, board, encoder
        folders = {"TELECAPTION_MODEL_DIR": str(store.home), "TELECAPTION_CLINIC_DIR": str(folder / "clinic")}
        self.environment = card.environment | folders | {"TELECAPTION_CONTROL": str(folder / "control")}
        super().__init__(folder, CONFIG.format(folder=folder), self.environment)

    def command(self, *arguments):
        return telecaption(*arguments, **self.environment)

    def play(self, *sounds):
        soundfile.write(self.folder / "played.wav", np.concatenate(sounds), RATE)
        self.card.play(self.folder / "played.wav")

    def begin_visit(self):
        seconds_until(lambda: not self.ask().fault)
        self.ask("new-visit")
        self.ask("resume")
        self.encoder.wait_for([])

    def captions_up_to(self, word):
        seconds_until(lambda: word in self.ask("words").caption)
        return self.ask("words").caption.replace("\xa0", " ")

    def hears_the_greeting(self, after=GREETING[:0]):
        self.play(after, GREETING)
        self.encoder.wait_until(lambda: "today" in " ".join(self.encoder.rows))
        return words_of(self.captions_up_to("today").replace("[words missing]", "")) == GREETING_WORDS


@contextmanager
def new_clinic(tmp_path_factory, store):
    folder = tmp_path_factory.mktemp("box")
    card = VirtualCard(folder)
    with (
        EmulatedBoard(folder / "board") as board,
        EmulatedEncoder(folder / "encoder", baud=9600) as encoder,
        closing(Clinic(folder, store, card, board, encoder)) as clinic,
    ):
        try:
            yield clinic
        finally:
            card.unplug()


@pytest.fixture
def unstarted(tmp_path_factory, store):
    with new_clinic(tmp_path_factory, store) as clinic:
        yield clinic


@pytest.fixture(scope="module")
def started(tmp_path_factory, store):
    with new_clinic(tmp_path_factory, store) as clinic:
        clinic.start()
        yield clinic


@pytest.fixture
def box(started):
    started.begin_visit()
    return started


def is_fed(unit):
    unit.notices.clear()
    time.sleep(2.5)
    return "WATCHDOG=1" in unit.notices


@pytest.mark.parametrize(("fault", "remedy"), [("unplug", "plug_in"), ("hang", "recover")])
def test_a_lost_card_is_shown_and_captions_return_with_it(box, fault, remedy):
    getattr(box.card, fault)()
    seconds_until(lambda: box.ask().fault == "No sound from the sound card")
    box.encoder.wait_until(lambda: box.encoder.rows[-1:] == UNAVAILABLE)
    seconds_until(lambda: box.board.colour == duty_cycles(MAGENTA))
    assert is_fed(box.recognition)
    getattr(box.card, remedy)()
    seconds_until(lambda: not box.ask().fault)
    assert box.hears_the_greeting()


def test_a_mute_and_a_flat_battery_give_no_words_and_spare_the_next_sentence(box):
    static = np.random.default_rng(0).normal(0, 0.15, (5 * RATE, 2)) * [1, 0]
    assert box.hears_the_greeting(after=np.concatenate([static, 0 * static[: 2 * RATE]]))
    assert any("static" in notice for notice in box.recognition.notices)


def test_a_starved_process_is_shown_and_marks_the_sound_that_it_lost(box):
    os.killpg(box.recognition.process.pid, signal.SIGSTOP)
    box.encoder.wait_for(UNAVAILABLE)
    assert not is_fed(box.recognition)
    os.killpg(box.recognition.process.pid, signal.SIGCONT)
    box.captions_up_to("missing")
    seconds_until(lambda: not box.ask().fault)
    assert box.hears_the_greeting()


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM])
def test_recognition_that_ends_leaves_no_green_light_and_resumes(box, ending):
    box.recognition.process.send_signal(ending)
    box.encoder.wait_for(UNAVAILABLE)
    seconds_until(lambda: box.board.colour == duty_cycles(MAGENTA))
    assert box.recognition.process.wait(30) == (0 if ending is signal.SIGTERM else -ending)
    box.recognition.start()
    seconds_until(lambda: not box.ask().fault)
    assert box.hears_the_greeting()


@pytest.mark.parametrize(
    ("ending", "state"), [(signal.SIGKILL, "paused"), (signal.SIGKILL, "live"), (signal.SIGTERM, "live")]
)
def test_a_restarted_room_has_no_stale_caption_and_keeps_its_pause(box, ending, state):
    assert box.hears_the_greeting()
    box.ask("pause" if state == "paused" else "resume")
    box.room.process.send_signal(ending)
    box.room.process.wait(30)
    box.room.start()
    box.encoder.wait_for(["Captions paused"] if state == "paused" else [])
    assert box.ask().state == state
    seconds_until(lambda: (box.board.colour in map(duty_cycles, [GREEN, DIM_GREEN])) == (state == "live"))


def test_a_reload_in_mid_sentence_loses_nothing_and_a_bad_one_changes_nothing(box):
    def reloads(unit):
        return unit.journal.read_text().count("has reloaded")

    def reload():
        for unit in (box.room, box.recognition):
            unit.process.send_signal(signal.SIGHUP)

    good, before = box.config.read_text(), reloads(box.recognition)
    assert box.command("words", "add", "Rezurock").returncode == 0
    box.config.write_text(f"{good}rows = 4")
    threading.Timer(1.2, reload).start()
    assert box.hears_the_greeting()
    seconds_until(lambda: reloads(box.recognition) > before)
    box.config.write_text(f"{good}rows = 9")
    (box.folder / "clinic/words.json").write_text("{")
    reload()
    seconds_until(lambda: "keeps its old words" in box.recognition.journal.read_text())
    seconds_until(lambda: box.ask().warning == "Cannot load the word list or profile")
    assert "keeps its old config" in box.room.journal.read_text()
    box.config.write_text(good)
    (box.folder / "clinic/words.json").unlink()
    box.begin_visit()
    assert box.hears_the_greeting()
    assert box.encoder.screen.depth == 4
    reload()
    seconds_until(lambda: not box.ask().warning)


def test_the_commands_tell_and_ask(box):
    assert box.command("pause").stdout == "The box is paused.\n"
    assert box.command("resume").stdout == "The box is live.\n"
    assert box.hears_the_greeting()
    status = box.command("status", "--json")
    assert (status.returncode, json.loads(status.stdout)["state"]) == (0, "live")
    assert "morning" not in status.stdout.lower() + box.command("status").stdout.lower()
    assert f"User {os.getuid()} is reading the captions" in box.room.journal.read_text()
    assert box.command("new-visit").stdout == "The box is paused.\n"
    assert_refused(box.command("doctor", "nobody"), "there is no profile 'nobody'")


def test_the_monitor_shows_words_only_on_request_and_only_on_a_terminal(box):
    def screen_of(*options):
        ours, theirs = os.openpty()
        environment, shown = os.environ | box.environment | {"TERM": "xterm", "COLUMNS": "200"}, b""
        with subprocess.Popen([TELECAPTION, "monitor", *options], stdout=theirs, env=environment) as monitor:
            os.close(theirs)
            while shown.count(b"Speaker") < 3:
                shown += os.read(ours, 4096)
            monitor.kill()
        os.close(ours)
        return shown

    assert box.hears_the_greeting()
    assert b"morning" not in screen_of()
    assert b"morning" in screen_of("--words")
    assert_refused(box.command("monitor", "--words"), "needs a terminal")


def test_a_test_waits_for_a_pause_and_ends_with_its_connection(box):
    with closing(ControlClient(box.control)) as technician:
        with pytest.raises(DeviceError, match="captions are live"):
            technician.ask(ControlRequest("test", "Code 1234"))
        box.ask("pause")
        technician.ask(ControlRequest("test", "Code 1234", Signal.TOO_FAST))
        box.encoder.wait_for(["Code 1234"])
        seconds_until(lambda: box.board.colour == duty_cycles(RED))
    box.encoder.wait_for(["Captions paused"])


def test_a_chosen_profile_is_loaded_and_outlasts_a_restart(box):
    notes = box.folder / "notes.txt"
    notes.write_text("D: Kindly flex the elbow and then wiggle the thumb for me.\n" * 300)
    assert box.command("profile", "Dr Lee", notes).returncode == 0
    seconds_until(lambda: box.ask().recognition.profiles)
    assert box.command("doctor", "DR LEE").returncode == 0
    seconds_until(lambda: box.ask().recognition.profile == "dr lee")
    box.room.process.terminate()
    box.room.process.wait(30)
    box.room.start()
    assert json.loads((box.folder / "state/profile.json").read_text()) == {"version": 1, "profile": "dr lee"}
    seconds_until(lambda: not box.ask().fault)
    assert box.command("doctor").stdout == "dr lee (in use)\n"


def test_no_card_at_start_a_damaged_word_list_and_a_disk_that_takes_nothing_stop_nothing(unstarted):
    box = unstarted
    (box.folder / "pause").mkdir()
    (box.folder / "clinic").mkdir()
    (box.folder / "clinic/words.json").write_text("{")
    box.room.environment["STATE_DIRECTORY"] = "/proc/read-only"
    box.card.unplug()
    box.start()
    seconds_until(lambda: box.ask().fault == "No sound from the sound card")
    assert box.command("status").returncode == 2
    box.card.plug_in()
    box.ask("profile", "")
    box.begin_visit()
    assert box.hears_the_greeting()
    assert box.command("status").returncode == 1
    assert "will not outlast a restart" in box.room.journal.read_text()


@pytest.mark.parametrize("failure", ["raise KeyError('sec' + 'ret')", "time.sleep(999)"])
def test_a_recognition_thread_that_dies_or_hangs_stops_feeding_the_watchdog(unstarted, failure):
    box, program = (
        unstarted,
        f"""
import os, time
from daemon.recogniser.loop import RecognitionLoop
from tools.cli.main import main
accept = RecognitionLoop._accept
def failing(*arguments):
    if os.path.exists("{unstarted.folder}/fail"):
        {failure}
    return accept(*arguments)
RecognitionLoop._accept = failing
main()""",
    )
    box.recognition.command[:1] = [sys.executable, "-c", program]
    box.start()
    assert is_fed(box.recognition)
    (box.folder / "fail").touch()
    seconds_until(lambda: box.ask().fault == "Recognition has stopped")
    assert not is_fed(box.recognition)
    assert is_fed(box.room)
    if "raise" in failure:
        assert box.recognition.process.wait(30) == 1
        assert "KeyError" in box.recognition.journal.read_text()
        assert "secret" not in box.recognition.journal.read_text()


def test_a_visit_leaves_no_word_behind_and_opens_no_network_socket(unstarted):
    box, spoken = unstarted, [b"morning", b"brings", b"amoxicillin", b"antibiotic", b"infection"]
    for name, unit in {"room": box.room, "run": box.recognition}.items():
        unit.environment |= {"TMPDIR": str(box.folder), "XDG_CACHE_HOME": str(box.folder / "cache")}
        unit.command[:0] = (
            f"strace -f --seccomp-bpf -o {box.folder}/{name}.trace -e trace=socket,openat".split()
        )
    box.start()
    box.begin_visit()
    box.play(GREETING, DEMO[21 * RATE : 37 * RATE])
    assert all(word.decode() in box.captions_up_to("food") for word in spoken)
    assert box.command("support", box.folder / "support.zip", "--config", box.config).returncode == 0
    with zipfile.ZipFile(box.folder / "support.zip") as bundle:
        assert {"status.json", "config.json", "journal.txt"} <= set(bundle.namelist())
        bundle.extractall(box.folder / "bundle")
    calls = "".join(path.read_text() for path in box.folder.glob("*.trace"))
    assert set(re.findall(r"socket\((\w+)", calls)) == {"AF_UNIX"}
    written = map(Path, re.findall(r'"(/(?!dev/|proc/)[^"]+)", O_(?:WRONLY|RDWR)', calls))
    kept = b"".join(path.read_bytes() for path in {*box.folder.rglob("*"), *written} if path.is_file())
    assert not [word for word in spoken if word in kept.lower()]


def test_with_no_box_status_says_so_and_config_check_still_works(tmp_path):
    down = telecaption("status", "--json", "--control", tmp_path / "control")
    assert (
        telecaption(
            "status", NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator", NUMBA_CACHE_DIR="/proc/no"
        ).returncode
        == 2
    )
    assert (down.returncode, json.loads(down.stdout)["state"]) == (2, "down")
    (tmp_path / "a.toml").write_text(CONFIG)
    assert telecaption("config", "check", tmp_path / "a.toml").returncode == 0
    (tmp_path / "a.toml").write_text(f"{CONFIG}bauds = 1")
    assert_refused(
        telecaption("config", "check", tmp_path / "a.toml"), "a.toml: [encoder] bauds is unknown; did"
    )


def test_captions_that_another_unit_let_into_the_journal_stay_out_of_the_bundle():
    assert not is_safe({"_TRANSPORT": "stdout", "MESSAGE": "Take 5 mg."})
    assert is_safe({"_TRANSPORT": "stdout", "MESSAGE": "telecaption: the model is damaged"})
