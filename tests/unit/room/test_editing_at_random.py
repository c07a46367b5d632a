"""Random speech, edits and presses. Each word is unique, so it can be traced to the patient's rows."""

import random
import re
from dataclasses import replace
from itertools import count

import pytest

from daemon.protocol.commands import Hold, Replace, Say, Send, SetHold, Withdraw
from daemon.protocol.events import Gap, SegmentEnd, Unclear
from daemon.room.visit.utterance import BlockState
from hw.device import Control
from tests.support.consulting import Consultation, heard


def serials(text):
    return [int(each) for each in re.findall(r"\d+", text)]


class Trial:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.scene = Consultation(self.rng.choice(list(Hold)), self.rng.randint(2, 4))
        self.serials, self.first_of_visit = count(100), 0
        self.owed, self.spoken, self.doubtful = set(), [], set()
        self.last, self.old_logs, self.ids = None, [self.scene.log], {}

    def words(self, *states):
        blocks = (block for block in self.scene.log.blocks if block.state in states)
        return {n: word for block in blocks for word in block.words for n in serials(word.text)}

    def speak(self):
        n = next(self.serials)
        text = self.rng.choice(
            [f"w{n}"] * 4 + [f"{n} mg", f"{n} mg~", f"{n}~ tablets", f"w{n} ."] + [f"w{n} ?"]
        )
        self.owed.add(n)
        self.spoken.append(n)
        self.doubtful |= {n} if "~" in text else set()
        must_wait = self.scene.log.hold is Hold.ALL or bool(self.scene.held)
        must_wait |= self.scene.log.hold is Hold.DOUBTFUL and "~" in text
        for word in heard(text):
            self.scene.tick([word])
            self.check()
        assert (n in self.words(BlockState.HELD)) or not must_wait
        self.last = text if text.endswith(" mg") else None

    def think_again(self):
        if self.last and (old := serials(self.last)[0]) in self.words(BlockState.SHOWN, BlockState.HELD):
            n = next(self.serials)
            self.owed ^= {old, n}
            self.scene.tick([replace(heard(f"{n} mg")[0], corrects=self.last)])
        self.last = None

    def lose_sound(self):
        self.scene.tick([self.rng.choice([Gap(0), Unclear(0, 0), SegmentEnd(0), SegmentEnd(0)])])
        self.last = None

    def correct(self):
        if words := self.words(BlockState.SHOWN, BlockState.HELD):
            old, n = self.rng.choice(list(words)), next(self.serials)
            text = self.rng.choice([f"w{n}", f"{n} mg", "", words[old].text])
            self.doubtful.discard(old)
            self.owed = self.owed - {old} | set(serials(text))
            self.scene.ask(Replace(words[old].id, text))
            self.last = None

    def type(self):
        self.owed.add(n := next(self.serials))
        self.scene.ask(Say(f"w{n}"))

    def send(self):
        log = self.rng.choice([self.scene.log, *self.old_logs[-4:]])
        held = set(self.words(BlockState.HELD))
        if log.blocks:
            self.scene.ask(Send(log.blocks[-1].words[-1].id), log.seen)
        seen = {n for block in log.blocks for word in block.words for n in serials(word.text)}
        assert held - set(self.words(BlockState.HELD)) & set(self.spoken) <= seen

    def withdraw(self):
        if self.scene.log.blocks:
            self.scene.ask(Withdraw(self.rng.choice(self.scene.log.blocks).utterance))

    def use_button(self):
        self.scene.press(self.rng.choice([Control.HOLD, Control.HOLD, Control.IGNORE_LINE]))

    def disturb(self):
        scene = self.scene
        self.rng.choice(
            [
                lambda: scene.ask(SetHold(self.rng.choice(list(Hold)))),
                lambda: scene.press(Control.PAUSE),
                lambda: scene.room.arrange(scene.config, scene.devices, scene.now),
                scene.room.hang_up,
                lambda: scene.wait(3),
            ]
        )()
        scene.tick()
        self.last = None

    def new_visit(self):
        stale = self.scene.log
        self.first_of_visit, self.owed, self.last = next(self.serials), set(), None
        self.scene.press(Control.NEW_VISIT).press(Control.PAUSE)
        for block in stale.blocks[-2:]:
            self.scene.ask(Replace(block.words[0].id, "w1")).ask(Withdraw(block.utterance))
        assert self.scene.log.visit != stale.visit
        assert not self.words(*BlockState)

    def step(self):
        asks = [self.send, self.withdraw, self.use_button, self.correct, self.think_again, self.new_visit]
        others = [self.speak, self.lose_sound, self.type, self.disturb]
        (action,) = self.rng.choices([*asks, *others], [6, 2, 6, 6, 3, 0.5, 50, 5, 3, 10])
        held = set(self.words(BlockState.HELD))
        action()
        assert action in asks or held <= set(self.words(BlockState.HELD))
        if action in (self.withdraw, self.use_button, self.correct):
            self.owed -= set(self.words(BlockState.WITHDRAWN))
        self.old_logs.append(self.scene.log)
        self.check()

    def check(self):
        scene = self.scene
        texts = [*scene.rows, scene.pinned]
        assert not set(serials(" ".join(texts))) & set(self.words(BlockState.HELD))
        for text in texts:
            for n, rest in re.findall(r"(\d+)(?: mg| tablets)?( \[\?])?", text):
                assert rest or int(n) not in self.doubtful
        everything = [*texts, scene.status.caption, *(check.text for check in scene.status.checks)]
        assert all(n > self.first_of_visit for n in serials(" ".join(everything)))
        ids = [each.id for utterance in scene.log.utterances for each in (utterance, *utterance.words)]
        assert len(ids) == len(set(ids))
        assert all(self.ids.setdefault(each, scene.log.visit) == scene.log.visit for each in ids)


@pytest.mark.parametrize("seed", range(40))
def test_nothing_is_leaked_lost_or_unmarked(seed):
    trial = Trial(seed)
    for _ in range(150):
        trial.step()
    if trial.scene.log.blocks:
        trial.scene.send()
    assert not trial.scene.wait(200).held
    assert trial.owed <= set(serials(" ".join(trial.scene.history.values())))


@pytest.mark.parametrize("seed", range(20))
def test_speech_reaches_the_patient_in_order_however_it_is_held(seed):
    trial = Trial(seed)
    for _ in range(120):
        trial.rng.choice([*[trial.speak] * 6, trial.send, trial.type, trial.disturb])()
    trial.scene.send().wait(200)
    arrivals = dict.fromkeys(serials(" ".join(trial.scene.history.values())))
    assert [n for n in arrivals if n in trial.spoken] == trial.spoken
