"""A consultation whose transcript goes to a real file."""

from dataclasses import replace

from daemon.common.clock import Moment
from daemon.protocol.commands import SetTranscript
from daemon.protocol.events import Gap
from daemon.protocol.recogniser import PatientWords, RecogniserUpdate
from daemon.room.archive.file_format import Heading, line_of, read_transcript
from daemon.settings import TranscriptSettings
from tests.support.consulting import Consultation, heard
from tools.cli.visit_export.plain import plain_text


class Saved(Consultation):
    trouble = ""  # of the patient's output

    def __init__(self, folder, **options):
        self.folder, self.paths = folder, {}
        super().__init__(**options)
        self.allow(True)

    def allow(self, allowed):
        self.config = self.config.model_copy(update={"transcripts": TranscriptSettings(allowed=allowed)})
        self.room.arrange(self.config, self.devices, self.now)
        return self.tick()

    def tick(self, events=(), seconds=0.1, patient=()):
        self.now += seconds
        update = RecogniserUpdate(
            self.room.recogniser_control.stream, self.now, events=tuple(events), patient=patient
        )
        self.room.on_update(update, self.now)
        encoder, board = self.devices
        view = self.room.views({encoder: self.trouble, board: ""}, self.now)[encoder]
        self.page, self.log, self.status = view.frame, view.log, view.status
        self.rows = [row.text for row in self.page.rows]
        for transcript, record in self.room.transcript.entries():
            if transcript not in self.paths:
                self.paths[transcript] = self.folder / f"{len(self.paths)}.jsonl"
                self.paths[transcript].write_bytes(line_of(Heading(Moment.now(), 7)))
            with self.paths[transcript].open("ab") as file:
                file.write(line_of(record))
        return self

    def turn(self, is_on):
        return self.ask(SetTranscript(is_on), self.log.seen)

    def spoken(self, text, ago=0.0):
        return [replace(word, start=self.now + 0.05 - ago) for word in heard(text)]

    def say(self, text, ago=0.0):
        return self.tick(self.spoken(text, ago))

    def lose_sound(self):
        return self.tick([Gap(0.0)])

    def patient_says(self, text):
        """Returns what recognition will send once it has had time."""
        return (PatientWords(self.room.recogniser_control.transcript.transcript, tuple(self.spoken(text))),)

    def transcript(self, nth=0):
        return read_transcript(list(self.paths.values())[nth])

    def lines(self, nth=0):
        """Without their times."""
        return [line[11:] for line in plain_text(replace(self.transcript(nth), is_whole=True)).splitlines()]
