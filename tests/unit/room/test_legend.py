import random
from dataclasses import replace

import pytest

from daemon.protocol.commands import Withdraw
from daemon.protocol.events import Word
from daemon.room.captions.roll_up import WORDINGS, Legend
from daemon.room.captions.screens import timed_frames
from daemon.settings import ReadingSettings
from hw.device import Control
from hw.encoder.caption_encoder import EncoderSettings
from hw.video.band import Look
from tests.support.consulting import Consultation

LEGEND = WORDINGS[0]


def test_it_follows_the_first_marked_sentence_of_each_visit():
    scene = Consultation().say("Take 2~")
    assert scene.say("tablets daily").wait(3).rows == ["Take 2 tablets [?] daily"]
    assert scene.say(".").rows == ["Take 2 tablets [?] daily.", LEGEND]
    assert scene.wait(15).say("Use 9 mg~ .").wait(3).rows == ["Use 9 mg [?]."]
    assert scene.press(Control.NEW_VISIT).press(Control.PAUSE).say("Hello .").rows == ["Hello."]
    assert scene.say("Use 9 mg~ .").rows[-1] == LEGEND


def test_it_waits_for_a_held_sentence_to_be_sent():
    scene = Consultation("doubtful").say("Take 9 mg~ .").wait(30)
    assert LEGEND not in scene.history.values()
    assert scene.send().rows == ["Take 9 mg [?].", LEGEND]


def test_it_leaves_with_a_withdrawn_sentence_and_comes_again_if_it_was_not_read():
    scene = Consultation().say("Hello . Take 9 mg~ .")
    assert LEGEND not in scene.ask(Withdraw(scene.log.blocks[-1].utterance)).rows
    assert scene.wait(20).say("Take 8 mg~ .").rows == ["Take 8 mg [?].", LEGEND]


def test_it_waits_until_full_rows_are_read():
    scene = Consultation(rows=2).say("Do not take more than 9 mg~ of warfarin .")
    sentence = scene.rows
    assert scene.wait(1.5).rows == sentence
    assert scene.wait(1).rows == [sentence[1], LEGEND]


def test_it_is_told_of_a_sentence_that_never_ends():
    assert Consultation().say("Take 9 mg~ and").wait(11).rows == [LEGEND]


def test_it_gives_its_row_to_a_notice():
    scene = Consultation(rows=2).say("Take 9 mg~ .").wait(2.5)
    assert scene.rows[-1] == LEGEND
    assert scene.press(Control.PAUSE).rows == ["Take 9 mg [?].", "Captions paused"]


def speech(seed, dose):
    rng, now, events = random.Random(seed), 0.0, []
    for n in range(60):
        now += rng.uniform(0.3, 0.6)
        events.append(replace(dose, shown=now) if n == 9 else Word(f"w{n}x", now, now, now))
        if rng.random() < 0.15 or n == 59:
            events.append(Word(".", now, now, now))
            now += rng.choice([0, 0.5, 2])
    return events


@pytest.mark.parametrize("output", [Look(), Look(preset="phone", rows=4), EncoderSettings(port="a")])
@pytest.mark.parametrize("seed", range(10))
def test_it_fits_parts_no_sentence_and_delays_no_word(output, seed):
    layout = output.layout()
    legend = Legend(layout).text
    assert layout.width(legend) <= 1

    def pages_and_arrivals(dose):
        pages, arrivals = [], {}
        for time, page in timed_frames(speech(seed, dose), layout, ReadingSettings()):
            pages.append([row.text for row in page.rows])
            for word in " ".join(pages[-1]).split():
                arrivals.setdefault(word.rstrip("."), time)
        return pages, arrivals

    pages, arrivals = pages_and_arrivals(Word("9 mg", 0, 0, 0, doubtful=True))
    _, without = pages_and_arrivals(Word("9 mg [?]", 0, 0, 0))  # as wide, but it calls for no legend
    assert max(arrivals[word] - without[word] for word in without if word[0] == "w") < 0.5
    told = [rows[: rows.index(legend)] for rows in pages if legend in rows]
    assert told
    assert all(above[-1].endswith(".") for above in told if above)
