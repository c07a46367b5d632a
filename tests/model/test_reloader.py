import os
import threading
from dataclasses import replace

from daemon.protocol.recogniser import RecogniserControl, RecogniserUpdate
from daemon.recogniser.reloader import ModelReloader, RecogniserOptions
from daemon.settings import CaptureSettings


class Room:
    given = RecogniserControl(stream=0.0, live_since=None)

    def recogniser_control(self):
        return self.given

    def send(self, update):
        pass


def test_words_are_loaded_again_once_for_each_change_even_during_a_load(models, clinic, monkeypatch):
    room, loads = Room(), []
    monkeypatch.setattr(ModelReloader, "_load", lambda *_: loads.append(1) or models)
    reloader = ModelReloader(room, models, RecogniserOptions(CaptureSettings, clinic), threading.Event())

    def loads_after(*changes):
        for changed in (*changes, *changes[-1:] * 4):
            room.given = replace(room.given, word_list=changed)
            reloader.send(RecogniserUpdate(stream=0.0, sent=0.0))
            reloader._loader.submit(int).result()
        return len(loads)

    assert loads_after(None) == 0
    assert loads_after(5.0) == 1
    assert loads_after(6.0, 7.0) == 3
    assert loads_after(None) == 3  # the room has restarted


def test_a_profile_that_is_learned_again_is_loaded_again(models, clinic, monkeypatch):
    clinic.path.mkdir()
    (path := clinic.profile("lee")).touch()
    loads = []
    monkeypatch.setattr(ModelReloader, "_load", lambda _, profile: loads.append(profile) or models)
    options = RecogniserOptions(CaptureSettings, clinic, "Lee")
    reloader = ModelReloader(Room(), models, options, threading.Event())
    for lap in range(6):
        if lap == 2:
            os.utime(path, (1, 1))
        reloader.send(RecogniserUpdate(stream=0.0, sent=0.0))
        reloader._loader.submit(int).result()
        assert loads == ["lee"] * (lap >= 2)
