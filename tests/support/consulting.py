"""A room with a clock, a patient's output and a hold button, for tests of the doctor's review."""

import re
from dataclasses import replace

from daemon.config import Config
from daemon.protocol.commands import Send
from daemon.protocol.events import Gap, SegmentEnd, Stake, Unclear, Word
from daemon.protocol.recogniser import RecogniserUpdate
from daemon.room.room import Room
from daemon.room.visit.utterance import BlockState
from hw.device import Control
from hw.encoder.caption_encoder import EncoderSettings
from hw.panel.board import BoardSettings

DRUGS = ("warfarin", "aspirin", "metformin", "hydrochlorothiazide")
NOT_WORDS = {
    "|": SegmentEnd(0),
    "GAP": Gap(0),
    "UNCLEAR": Unclear(0, 0),
    "FOREIGN": Unclear(0, 0, another_language=True),
}


def heard(text):
    """A word that ends in ~ is doubtful. In "15<50", 15 replaces 50. An underscore joins two words."""
    words = []
    for found in re.findall(r"\d\S* mg\S*|\S+", text):
        token, _, replaces = found.replace("_", " ").partition("<")
        word = token.rstrip("~")
        stakes = {Stake.NUMBER: word[0].isdigit(), Stake.DRUG: word in DRUGS, Stake.NEGATION: word == "not"}
        stake = next((stake for stake, is_so in stakes.items() if is_so), None)
        words.append(Word(word, 0, 0, 0, 0.9 if word == token else 0.3, stake=stake, doubtful=word != token))
        words[-1] = replace(words[-1], replaces=replaces or None)
    return words


def events_of(text):
    """Its marks need no space before them."""
    return [NOT_WORDS.get(word.text, word) for word in heard(re.sub(r"([,.?])(?= |$)", r" \1", text))]


class PinningEncoder(EncoderSettings):
    """Rows of 32 letters, which are easy to count, and a pin such as only a picture has."""

    def layout(self):
        return replace(super().layout(), pinned_rows=3)


class Consultation:
    def __init__(self, hold="off", rows=4, display="128x64", now=1000.0):
        self.now, self.fault = now, None
        self.config = Config(
            encoder=PinningEncoder(port="a", rows=rows),
            board=BoardSettings(port="b", hold_pin=12, display=display),
            review={"hold": hold},
        )
        self.devices = [settings for _, settings in self.config.devices()]
        self.room = Room(self.config, self.devices, self.now)
        self.history = {}  # every row that the patient has had, by its number
        self.press(Control.PAUSE)

    def tick(self, events=(), seconds=0.1):
        self.now += seconds
        self.room.on_update(
            RecogniserUpdate(
                self.room.recogniser_control.stream, self.now, events=tuple(events), fault=self.fault
            ),
            self.now,
        )
        self.view = self.room.views(dict.fromkeys(self.devices, ""), self.now)[self.devices[-1]]
        self.page, self.log, self.status = self.view.outputs[0].frame, self.view.log, self.view.status
        self.rows, self.pinned = [row.text for row in self.page.rows], " ".join(self.page.pinned)
        for row in self.page.rows:
            assert row.text.startswith(self.history.get(row.number, ""))
            self.history[row.number] = row.text
        return self

    def wait(self, seconds):
        for _ in range(round(seconds * 2)):
            self.tick(seconds=0.5)
        return self

    def say(self, text):
        return self.tick(heard(text))

    def press(self, control):
        self.room.press(control, self.devices[-1], self.now)
        return self.tick()

    def ask(self, command, seen=None):
        self.refusal = self.room.ask(command, self.now, seen)
        return self.tick()

    def send(self):
        return self.ask(Send(self.log.blocks[-1].words[-1].id))

    def id_of(self, text):
        return next(word.id for block in self.log.blocks for word in block.words if word.text == text)

    @property
    def held(self):
        blocks = (block for block in self.log.blocks if block.state is BlockState.HELD)
        return [" ".join(word.text for word in block.words) for block in blocks]
