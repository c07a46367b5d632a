"""The two real processes, in real time, through ALSA: a lap of speech after each kind of fault."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from difflib import SequenceMatcher
from itertools import cycle
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from daemon.asr.timing import RATE
from daemon.common.process import memory_mb
from daemon.protocol.events import MARKS
from models.acoustic.store import default_home
from tools.lab.emulators.board import EmulatedBoard
from tools.lab.emulators.running_box import RunningBox, seconds_until
from tools.lab.emulators.virtual_card import VirtualCard
from tools.lab.measure.yardstick import Staged

CONFIG = '[capture]\ndevice = "room"\n[[board]]\nport = "{}"\n[visit]\ndead_lapel_seconds = 999'
FAULTS = ("none", "unplugged", "hung", "starved", "reloaded", "stopped")
FAULT_AT_S, STARVED_S, HOGS = 30, 20, 24
IDLE_S = 40

Figures = dict[str, float | str]


def reports(staged: Staged, minutes: float) -> Iterator[Figures]:
    with ExitStack() as running:
        folder = Path(running.enter_context(TemporaryDirectory()))
        card, board = VirtualCard(folder), running.enter_context(EmulatedBoard(folder / "board"))
        running.callback(card.unplug)
        environment = card.environment | {"TELECAPTION_MODEL_DIR": str(default_home())}
        box = running.enter_context(closing(RunningBox(folder, CONFIG.format(board.port), environment)))
        box.recognition.command += ["--events", str(folder / "events")]
        box.start()
        staged.write(folder / "lap.wav")
        yield _idle(box, card)
        end = time.monotonic() + 60 * minutes
        for fault in cycle(FAULTS):
            if time.monotonic() > end:
                return
            figures = _break_card(box, card, fault) if fault in ("unplugged", "hung") else {}
            figures |= _lap(box, card, staged, fault)
            units = {"recognition_mb": box.recognition, "room_mb": box.room}
            yield {
                "fault": fault,
                **figures,
                **{key: round(memory_mb(unit.process.pid)) for key, unit in units.items()},
            }


def _idle(box: RunningBox, card: VirtualCard) -> Figures:
    """Live, with a room's noise on the lapel and a converter's on the line."""

    def busy_s() -> float:
        """The processor seconds of both processes and their children."""
        units, ticks = {str(unit.process.pid) for unit in (box.recognition, box.room)}, 0
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                fields = path.read_text().rpartition(")")[2].split()
                ticks += int(fields[11]) + int(fields[12]) if units & {path.parent.name, fields[1]} else 0
        return ticks / os.sysconf("SC_CLK_TCK")

    Staged(np.random.default_rng(0).normal(0, [2e-3, 1e-4], (IDLE_S * RATE, 2)), []).write(
        box.folder / "idle.wav"
    )
    seconds_until(lambda: not box.ask().fault)
    box.ask("resume")
    card.play(box.folder / "idle.wav")  # once for the start to be over
    before = busy_s()
    card.play(box.folder / "idle.wav")
    return {"idle_cores": round((busy_s() - before) / IDLE_S, 3)}


def _break_card(box: RunningBox, card: VirtualCard, fault: str) -> Figures:
    (card.unplug if fault == "unplugged" else card.hang)()
    shown_s = seconds_until(lambda: box.ask().fault)
    time.sleep(5)
    (card.plug_in if fault == "unplugged" else card.recover)()
    return {"shown_s": round(shown_s, 1), "back_s": round(seconds_until(lambda: not box.ask().fault), 1)}


def _disturb(box: RunningBox, fault: str) -> None:
    if fault == "reloaded":
        for unit in (box.recognition, box.room):
            unit.process.send_signal(signal.SIGHUP)
    elif fault == "stopped":
        os.killpg(box.recognition.process.pid, signal.SIGSTOP)
        time.sleep(STARVED_S)
        os.killpg(box.recognition.process.pid, signal.SIGCONT)
    elif fault == "starved":
        spin = f"import time; end = time.monotonic() + {STARVED_S}\nwhile time.monotonic() < end: pass"
        for hog in [subprocess.Popen([sys.executable, "-S", "-c", spin]) for _ in range(HOGS)]:
            hog.wait()


def _lap(box: RunningBox, card: VirtualCard, staged: Staged, fault: str) -> Figures:
    """Delay runs from a word's true end until it is in the event file, so it counts the player's too."""
    box.ask("new-visit")
    box.ask("resume")
    time.sleep(2)
    shown: list[tuple[str, float]] = []
    gaps = 0
    with (box.folder / "events").open() as events:
        events.seek(0, os.SEEK_END)
        began = time.monotonic()
        threading.Thread(target=card.play, args=[box.folder / "lap.wav"]).start()
        threading.Timer(FAULT_AT_S, _disturb, [box, fault]).start()
        while (now := time.monotonic() - began) < len(staged.sound) / RATE + 3:
            for event in map(json.loads, events.readlines()):
                gaps += event["type"] == "gap"
                if event["type"] == "word" and event["text"] not in MARKS:
                    shown.append((event["text"].lower(), now))
            time.sleep(0.02)
    said = [(word.text.lower().strip(".,?"), word.end) for word in staged.words if word.speaker == "doctor"]
    true_words, shown_words = ([text for text, _ in each] for each in (said, shown))
    runs = SequenceMatcher(None, true_words, shown_words, autojunk=False).get_matching_blocks()
    delays = [shown[run.b + n][1] - said[run.a + n][1] for run in runs for n in range(run.size)]
    spread = np.percentile(delays, [50, 95, 100]).round(2).tolist()
    return {
        "words_right": len(delays),
        "gaps": gaps,
        **dict(zip(("delay_p50", "delay_p95", "delay_worst"), spread, strict=True)),
    }
