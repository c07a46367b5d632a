"""A consultation whose room can be killed, and started again from what it had kept."""

import os

from daemon.protocol.commands import Request
from daemon.room.persisted_state import PersistedHold, PersistedVisit
from daemon.room.room import Room
from tests.support.consulting import Consultation


class Restartable(Consultation):
    def __init__(self, folder, **options):
        self.descriptor, self._path = os.memfd_create("test"), folder / "hold"
        self._visit, self._hold = PersistedVisit(self.descriptor), PersistedHold(self._path)
        super().__init__(**options)

    def __del__(self):
        os.close(self.descriptor)

    def tick(self, events=(), seconds=0.1):
        super().tick(events, seconds)
        self._visit.keep(self.room.snapshot(self.now))
        self._hold.keep(self.room.log.chosen_hold, has_held=bool(self.room.sentences_held))
        return self

    def request(self, name, command, view=None):
        view = view or self.view
        return Request(name, command, view.log.seen, view.at)

    def deliver(self, request):
        self.refusal = self.room.answer(request, self.now)
        return self.tick()

    def restart(self, *, loses_store=False, seconds=2):
        if loses_store:
            os.ftruncate(self.descriptor, 0)
        self.now += seconds
        was_live, self.history = self.room.visit.is_live and seconds < 60, {}
        self._visit, self._hold = PersistedVisit(self.descriptor), PersistedHold(self._path)
        self.room = Room(self.config, self.devices, self.now)
        self.room.visit.switch(self.now, is_paused=not was_live, is_muted=False)
        snapshot, kept = self._visit.recall(), self._hold
        self.room.resume(snapshot, kept.hold, self.now, had_held=kept.has_held, was_live=was_live)
        return self.tick()
