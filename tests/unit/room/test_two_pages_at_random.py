"""Speech, revisions, edits from two pages, stalls, reconnections, restarts and new visits, in any order.

Every word and every dose has a serial number of its own, so that it can be traced to the patient's rows.
"""

import random
import re
from collections import Counter
from dataclasses import replace
from itertools import count

import pytest

from daemon.protocol.answers import LIFE_S
from daemon.protocol.commands import Hold, Replace, Restore, Say, Send, SetDose, SetHold, Withdraw
from daemon.room.visit.utterance import BlockState
from daemon.text.doses import Dose
from hw.device import Control
from tests.support.consulting import heard
from tests.support.restarting import Restartable

DOSES, WORDS = range(100, 1000), range(1000, 10_000)  # a word is written as w1234


def serials(text):
    return [int(each) for each in re.findall(r"\d{3,}", text)]


def serials_in(words):
    return set(serials(" ".join(word.text for word in words)))


def texts_around(word, utterances):
    standing = (each for each in utterances if not each.is_joined)
    return next(
        [one.text for one in each.words] for each in standing if word in (one.id for one in each.words)
    )


class Page:
    """A browser's side of the protocol, behind a network that can stall."""

    def __init__(self, view):
        self.view, self.is_stalled = view, False
        self.on_their_way, self.pending, self.outcomes = [], {}, {}

    def see(self, view):
        self.view = view
        for name, request in list(self.pending.items()):
            if answer := view.answers.to(name):
                self.outcomes[name] = "failed" if answer.refusal else "done"
            elif view.at > request.at + LIFE_S + 1:
                self.outcomes[name] = "failed" if view.answers.since <= request.at else "unknown"
            if name in self.outcomes:
                del self.pending[name]


class Trial:
    def __init__(self, seed, folder):
        self.rng = rng = random.Random(seed)
        self.box = Restartable(folder, hold=rng.choice(list(Hold)), rows=rng.randint(2, 4))
        self.pages = [Page(self.box.view), Page(self.box.view)]
        self.doses, self.words, self.names = iter(DOSES), iter(WORDS), map(str, count())
        self.of_this_visit, self.forbidden, self.ever_shown = set(), {}, set()
        self.carried_out, self.asked, self.last_dose = Counter(), {}, None

    def new(self, kind):
        self.of_this_visit.add(serial := next(kind))
        return f"{serial} mg" if kind is self.doses else f"w{serial}"

    # What can happen

    def speak(self):
        text = self.new(self.rng.choice([self.words, self.words, self.doses]))
        self.last_dose = text if text.endswith("mg") else None
        self.box.say(text + self.rng.choice(["", "", "~", " ."]))

    def revise(self):
        if (
            self.last_dose
            and self.box.log.blocks
            and self.box.log.blocks[-1].words[-1].text == self.last_dose
        ):
            self.box.tick([replace(heard(self.new(self.doses))[0], corrects=self.last_dose)])
        self.last_dose = None

    def edit(self):
        page = self.rng.choice(self.pages)
        known = set(self.of_this_visit)
        request = self.box.request(next(self.names), self.command(page.view.log), page.view)
        self.asked[request.id], self.of_this_visit = (self.of_this_visit - known, page.view.log), known
        page.pending[request.id] = request
        page.on_their_way += [request] * self.rng.choice([1, 1, 1, 2])

    def command(self, log):
        rng = self.rng
        if not log.blocks or rng.random() < 0.15:
            return rng.choice([SetHold(rng.choice(list(Hold))), Say(self.new(self.doses).replace(" ", ""))])
        block = rng.choice(log.blocks[-4:])
        word = rng.choice(block.words)
        passage = [each for one in log.blocks[log.blocks.index(block) :][:2] for each in one.words]
        tokens = " ".join(each.text for each in passage).split()
        tokens.insert(rng.randint(0, len(tokens)), rng.choice([self.new(self.words), ".", ","]))
        del tokens[rng.randrange(len(tokens))]
        amount = self.new(self.doses).removesuffix(" mg")
        return rng.choice(
            [
                *[Send(log.blocks[-1].words[-1].id), Withdraw(block.utterance)] * 2,
                Restore(block.utterance),
                Replace(word.id, rng.choice([word.text, "", self.new(self.words), self.new(self.doses)])),
                Replace(word.id, rng.choice([amount, "mg"]) if Dose.of(word.text) else word.text),
                SetDose(word.id, rng.choice(["", "2"]), amount, rng.choice(["mg", "mg", ""])),
                Replace(passage[0].id, " ".join(tokens), through=passage[-1].id),
            ]
        )

    def stall(self):
        page = self.rng.choice(self.pages)
        page.is_stalled = not page.is_stalled

    def reconnect(self):
        page = self.rng.choice(self.pages)
        page.on_their_way, page.is_stalled = page.on_their_way[: self.rng.randint(0, 1)], False

    def restart(self):
        held, hold, loses_store = self.box.held, self.box.log.hold, self.rng.random() < 0.3
        self.box.restart(loses_store=loses_store)
        assert self.box.log.hold is hold
        assert self.box.held == ([] if loses_store else held)
        assert "[words missing]" in self.box.rows
        assert ("lost" in self.box.status.message) == bool(held and loses_store)

    def new_visit(self):
        self.of_this_visit = set()
        self.box.press(Control.NEW_VISIT).press(Control.PAUSE)

    def wait(self):
        self.box.wait(self.rng.choice([1, 1, 8]))

    # What must hold

    def step(self):
        actions = self.speak, self.revise, self.edit, self.stall, self.reconnect, self.wait
        self.rng.choices([*actions, self.restart, self.new_visit], [30, 4, 30, 5, 4, 8, 1.5, 1])[0]()
        self.exchange()

    def exchange(self):
        self.check()
        for page in (page for page in self.pages if not page.is_stalled):
            while page.on_their_way:
                self.deliver(page.on_their_way.pop(0))
            page.see(self.box.tick().view)

    def deliver(self, request):
        box, (typed, seen) = self.box, self.asked[request.id]
        before, logged, answers = box.log, list(box.room.log.utterances), box.room.answers
        held = serials_in(
            word for block in before.blocks if block.state is BlockState.HELD for word in block.words
        )
        box.deliver(request)
        if box.refusal or answers.to(request.id):
            assert box.log.utterances == before.utterances
            return
        self.carried_out[request.id] += 1
        self.of_this_visit |= typed
        assert request.seen.visit == before.visit
        assert box.now - request.at < LIFE_S + 1
        match request.command:
            case Replace(word) | SetDose(word):  # the doctor saw the words that it changed
                then, now = (texts_around(word, each) for each in (seen.utterances, logged))
                assert then == now[: len(then)]
            case Withdraw(utterance):
                words = next(each.words for each in box.room.log.utterances if each.id == utterance)
                self.forbidden[utterance] = serials_in(words) - self.ever_shown
            case Restore(utterance):
                self.forbidden.pop(utterance, None)
            case Send():
                sent = held & serials_in(
                    word for each in box.log.utterances for word in each.words[: each.shown]
                )
                assert sent <= serials_in(word for block in seen.blocks for word in block.words)
        self.check()

    def check(self):
        box = self.box
        rows = [*box.rows, box.pinned]
        shown = set(serials(" ".join(rows)))
        self.ever_shown |= shown | serials_in(word for each in box.log.utterances for word in each.last_shown)
        assert shown <= self.of_this_visit
        assert not shown & set().union(*self.forbidden.values())
        assert not [row for row in rows if re.search(r"(?<![\w])\d{3}\b(?! mg)|(?<!\d )\bmg\b", row)]
        standing = [each for each in box.log.utterances if each.blocks and not each.is_withdrawn]
        texts = [word.text for each in standing for word in each.words if serials(word.text)]
        assert len(texts) == len(set(texts))


@pytest.mark.parametrize("seed", range(40))
def test_the_patient_gets_nothing_dropped_halved_repeated_or_old_and_every_edit_is_accounted_for(
    seed, tmp_path
):
    trial = Trial(seed, tmp_path)
    for _ in range(200):
        trial.step()
    for page in trial.pages:
        page.is_stalled = False
    trial.exchange()
    trial.box.wait(LIFE_S + 3)
    trial.exchange()
    assert set(trial.carried_out.values()) == {1}
    for page in trial.pages:
        assert not page.pending
        for name, outcome in page.outcomes.items():
            assert outcome in ("unknown", "done" if trial.carried_out[name] else "failed")
