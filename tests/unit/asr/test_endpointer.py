import numpy as np

from daemon.asr.frontend.endpointer import ENDING_PAUSES, LEAD_IN, Endpointer
from daemon.asr.timing import WINDOW
from daemon.protocol.events import Speaker

SPEAKERS = {".": Speaker.PAUSE, "D": Speaker.DOCTOR, "P": Speaker.PATIENT, "B": Speaker.BOTH}


def records(labels):
    """Each record as the numbers of its windows."""
    endpointer, found = Endpointer(lag=0), []
    for number, label in enumerate(labels):
        if part := endpointer.accept_audio(
            np.full(WINDOW, number), is_speech=SPEAKERS[label].includes_doctor
        ):
            assert part.start == part.sound[0] * WINDOW
            found += [[]] if part.is_first else []
            found[-1] += part.sound[::WINDOW].tolist() + (["end"] if part.is_last else [])
    return found


def test_a_record_keeps_the_sound_before_and_after_the_doctor():
    assert records("." * 10 + "DD" + "." * 20) == [[*range(10 - LEAD_IN, 12 + ENDING_PAUSES), "end"]]


def test_only_a_full_run_without_the_doctor_ends_a_record():
    assert len(records("D" + "." * (ENDING_PAUSES - 1) + "B")) == 1
    assert len(records("D" + "P" * ENDING_PAUSES + "B")) == 2


def test_the_patient_opens_no_record():
    assert records("..PPPP..") == []
