"""A visit's transcript on the real processes, with a kill of each in mid-visit."""

import time

from daemon.asr.timing import RATE
from daemon.room.archive.file_format import read_transcript
from daemon.room.archive.recorder import RESTARTED
from daemon.room.captions.roll_up import SAVING_ROW
from hw.device import LONG_PAUSE_S
from hw.panel.board import BoardSettings
from models.language.documents import read_lines
from tests.support import DEMO, GREETING
from tests.system.daemon.test_both_processes import new_clinic
from tools.lab.emulators.running_box import seconds_until


def hold_pause_down(board):
    for is_down, seconds in ((True, LONG_PAUSE_S + 0.7), (False, 0.3)):
        board.set_contact(BoardSettings(port="any").pause_pin, is_down)
        time.sleep(seconds)


def test_both_speakers_outlast_a_kill_of_either_process(tmp_path_factory, store):
    with new_clinic(tmp_path_factory, store) as box:
        folder = box.folder / "state/transcripts"

        def stored():
            return "".join(path.read_text() for path in folder.glob("*.jsonl"))

        box.config.write_text(f"{box.config.read_text()}[transcripts]\nallowed = true\n")
        box.start()
        box.begin_visit()
        hold_pause_down(box.board)
        assert not folder.exists()
        hold_pause_down(box.board)
        box.encoder.wait_for([SAVING_ROW])
        box.play(DEMO[: int(8.6 * RATE)])
        seconds_until(lambda: "coughing" in stored())
        assert "coughing" not in box.ask("words").caption + " ".join(box.encoder.rows)
        box.recognition.process.kill()
        box.recognition.process.wait()
        box.recognition.start()
        seconds_until(lambda: not box.ask().fault)
        box.play(DEMO[21 * RATE : 30 * RATE])
        seconds_until(lambda: "infection" in stored())
        box.room.process.kill()
        box.room.process.wait()
        [path] = folder.glob("*.jsonl")
        before, size = read_transcript(path), path.stat().st_size
        box.room.start()
        seconds_until(lambda: box.ask().warning == RESTARTED and not box.ask().fault)
        box.play(GREETING)
        box.captions_up_to("today")
        assert read_transcript(path) == before
        assert path.stat().st_size < size  # the restart has removed the earlier forms of each sentence
        assert "Sav" not in " ".join(box.encoder.rows)

        [path] = folder.glob("*.jsonl")
        shown = box.command("transcripts", "show", path.stem, "--folder", folder).stdout
        assert "cut short" in shown
        assert "had a fault" in shown
        (box.folder / "visit.txt").write_text(shown)
        turns = [line for line in read_lines(box.folder / "visit.txt") if line.is_labelled]
        assert ("morning" in turns[0].text, turns[0].is_patients) == (True, False)
        assert ("coughing" in turns[1].text, turns[1].is_patients) == (True, True)
        journals = box.room.journal.read_text() + box.recognition.journal.read_text()
        assert not any(word in journals for word in ("morning", "coughing", "infection"))
