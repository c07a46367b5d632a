import threading
from dataclasses import replace

from daemon.capture.settings import Capture
from daemon.link import Orders, Pulse
from daemon.upkeep import Upkeep


class Room:
    given = Orders(visit=0.0, live_since=None)

    def orders(self):
        return self.given

    def send(self, pulse):
        pass


def test_words_are_loaded_again_once_for_each_change_even_during_a_load(models, clinic, monkeypatch):
    room, loads = Room(), []
    monkeypatch.setattr(Upkeep, "_load", lambda *_: loads.append(1) or models)
    upkeep = Upkeep(room, models, Capture, threading.Event(), clinic, None, None)

    def loads_after(*changes):
        for changed in (*changes, *changes[-1:] * 4):
            room.given = replace(room.given, words_changed=changed)
            upkeep.send(Pulse(visit=0.0, sent=0.0))
            upkeep._loader.submit(int).result()
        return len(loads)

    assert loads_after(None) == 0
    assert loads_after(5.0) == 1
    assert loads_after(6.0, 7.0) == 3
    assert loads_after(None) == 3  # the room has restarted
