import random
from itertools import groupby

import pytest

from daemon.config import Config
from daemon.protocol.events import Rate, Speaker
from daemon.protocol.health import Caution, RecogniserHealth
from daemon.protocol.recogniser import RecogniserUpdate
from daemon.room.room import Room
from hw.device import Control
from hw.encoder.caption_encoder import EncoderSettings
from hw.panel.board import BoardSettings
from hw.views import Mode, Signal
from tests.support import said
from tests.support.consulting import PinningEncoder


class Scene:
    """A room with one output for the patient and one for the doctor, and a clock."""

    def __init__(self, *controls, board=None, **sections):
        self.now, self.troubles = 1000.0, ["", ""]
        self.devices = [PinningEncoder(port="a"), BoardSettings(port="b", **board or {})]
        self.room = Room(Config(**sections), self.devices, self.now)
        self.press(*controls)

    def press(self, *controls):
        for control in controls:
            self.now += 0.01
            self.room.press(control, self.devices[1], self.now)
        return self.pass_time(0.1)

    def pass_time(self, seconds, events=(), **update):
        for _ in range(round(seconds * 10)):
            self.now += 0.1
            usual = {
                "stream": self.room.recogniser_control.stream,
                "sent": self.now,
                "lapel_db": -40,
                "events": tuple(events),
            }
            self.room.on_update(RecogniserUpdate(**usual | update), self.now)
            events = ()
            self.look()
        return self

    def look(self):
        view = self.room.views(dict(zip(self.devices, self.troubles, strict=True)), self.now)[self.devices[0]]
        self.rows, self.pinned = [row.text for row in view.frame.rows], view.frame.pinned
        self.status, self.signal = view.status, view.signal
        return self

    @property
    def is_live(self):
        return self.room.recogniser_control.live_since is not None


@pytest.fixture
def live():
    return Scene(Control.PAUSE)


def test_the_box_is_paused_until_one_press():
    scene = Scene()
    assert (scene.is_live, scene.rows, scene.signal) == (False, ["Captions paused"], Signal.PAUSED)
    scene.press(Control.PAUSE)
    assert (scene.is_live, scene.rows, scene.signal) == (True, [], Signal.QUIET)


def test_a_new_visit_clears_every_screen_and_drops_words_on_their_way(live):
    live.pass_time(0.1, [*said("Take 5 mg ."), Rate(200, 0)])
    assert (live.rows, live.status.caption.split(), live.pinned) == (
        ["Take 5 mg."],
        ["Take", "5", "mg."],
        ("Take 5 mg.",),
    )
    last_visit = live.room.recogniser_control.stream
    live.press(Control.NEW_VISIT).pass_time(0.1, said("late"), stream=last_visit)
    assert live.room.recogniser_control.stream != last_visit
    assert (live.is_live, live.rows, live.pinned, live.status) == (
        False,
        ["Captions paused"],
        (),
        Scene().status,
    )


@pytest.mark.parametrize(
    ("controls", "is_live"),
    [
        ("PAUSE MUTED", False),
        ("PAUSE MUTED UNMUTED", True),
        ("MUTED UNMUTED", False),
        ("MUTED PAUSE", False),
        ("PAUSE MUTED PAUSE UNMUTED", False),
        ("PAUSE MUTED NEW_VISIT PAUSE", False),
        ("PAUSE MUTE_KEY", False),
        ("PAUSE MUTE_KEY MUTE_KEY", False),
        ("PAUSE MUTE_KEY PAUSE", True),
    ],
)
def test_muting_pauses_and_never_starts_captions(controls, is_live):
    assert Scene(*(Control[name] for name in controls.split())).is_live == is_live


def test_a_mute_contact_that_is_unplugged_holds_until_a_pedal_overrules_it(live):
    live.press(Control.MUTED).troubles = ["", "Unplugged"]
    assert not live.pass_time(9).is_live
    assert live.press(Control.PAUSE).is_live


def test_a_box_that_starts_live_still_keeps_a_pause_and_waits_for_its_mute_contact():
    scene = Scene(board={"mute_pin": 8}, visit={"start_paused": False})
    assert not scene.is_live
    assert scene.press(Control.UNMUTED).is_live
    assert not scene.press(Control.MUTE_KEY, Control.NEW_VISIT).pass_time(400).is_live


def test_the_light_flashes_only_if_the_doctor_talks_to_a_far_end_while_paused():
    scene = Scene().pass_time(3, speaker=Speaker.DOCTOR)
    assert scene.signal is Signal.PAUSED
    assert scene.pass_time(3, speaker=Speaker.PATIENT).signal is Signal.PAUSED
    assert scene.pass_time(1, speaker=Speaker.DOCTOR).signal is Signal.UNHEARD
    assert scene.pass_time(3).signal is Signal.PAUSED


def test_five_silent_minutes_end_the_visit_after_a_warning(live):
    assert live.pass_time(280).signal is Signal.ENDING
    assert "Visit ends in 20 s" in live.status.message
    assert live.pass_time(1, speaker=Speaker.PATIENT).signal is Signal.QUIET
    visit = live.room.recogniser_control.stream
    live.pass_time(200).pass_time(0.1, speaker=Speaker.DOCTOR)  # a knock
    assert live.pass_time(99).is_live
    assert not live.pass_time(2).is_live
    assert live.room.recogniser_control.stream != visit
    assert live.pass_time(301).status.is_idle


def test_lost_recognition_is_shown_within_two_seconds_and_the_gap_marked(live):
    live.pass_time(0.1, said("Take"))
    live.now += 1.9
    assert (live.look().rows, live.signal) == (["Take", "Captions unavailable"], Signal.FAULT)
    live.room.hang_up()
    assert live.pass_time(0.1, said("daily")).rows == ["Take [words missing] daily"]


def test_words_heard_while_the_buttons_went_unread_are_not_shown(live):
    before = live.pass_time(0.1, said("Hello")).room.recogniser_control.stream
    live.room.recover(live.now)
    assert live.pass_time(0.1, said("private"), stream=before).pass_time(0.1).rows == [
        "Hello [words missing]"
    ]


def test_a_dead_lapel_is_a_fault_only_while_live(live):
    live.pass_time(3.2, lapel_db=-180)
    assert (live.status.mode, live.status.message) == (Mode.FAULT, "No sound from lapel mic")
    assert live.rows == ["Captions unavailable"]
    assert live.pass_time(0.1).status.mode is Mode.LIVE
    assert Scene().pass_time(9, lapel_db=-180).signal is Signal.PAUSED


@pytest.mark.parametrize(("troubles", "signal"), [(["Down", ""], Signal.FAULT), (["", "Down"], Signal.QUIET)])
def test_a_broken_device_is_named_and_the_others_carry_on(live, troubles, signal):
    live.troubles = troubles
    live.pass_time(0.1, said("Hello"))
    assert (live.rows, live.status.message, live.signal) == (["Hello"], "Down", signal)


@pytest.mark.parametrize(
    ("rate", "signal"), [(150, Signal.EASY), (151, Signal.BRISK), (190, Signal.BRISK), (191, Signal.TOO_FAST)]
)
def test_the_light_follows_the_rate_at_once_and_then_dims(live, rate, signal):
    assert live.pass_time(0.1, [Rate(rate, 0)]).signal is signal
    assert live.status.words_a_minute == rate
    assert live.pass_time(2).signal is Signal.QUIET


def test_a_rate_that_hovers_at_a_limit_does_not_flicker(live):
    rng = random.Random(0)
    signals = [live.pass_time(0.4, [Rate(rng.randint(143, 157), 0)]).signal for _ in range(100)]
    assert len(list(groupby(signals))) <= 2
    wild = [live.pass_time(0.1, [Rate(rng.choice([100, 250]), 0)]).signal for _ in range(300)]
    assert (
        min(
            len(list(run))
            for signal, run in groupby(wild[:-10] + [Signal.TOO_FAST] * 10)
            if signal is Signal.TOO_FAST
        )
        >= 10
    )


def test_a_slow_reader_falls_behind_and_catches_up(live):
    assert live.pass_time(1, said("word " * 21)).status.reader_behind_s == 7
    assert live.pass_time(8).status.reader_behind_s == 0


def test_a_long_press_goes_round_the_profiles_and_names_each():
    scene, health = Scene(), RecogniserHealth(profiles=("dr lee", "okafor"))
    messages = []
    for _ in range(3):
        scene.pass_time(0.1, health=health).press(Control.NEXT_PROFILE)
        messages.append((scene.room.recogniser_control.profile, scene.status.message))
    assert messages == [("dr lee", "Profile: Dr Lee"), ("okafor", "Profile: Okafor"), ("", "Profile: none")]


def test_a_new_config_keeps_the_visit_and_gives_a_new_output_the_current_text(live):
    recogniser_control = (
        live.pass_time(0.1, said("Old ."))
        .pass_time(15)
        .pass_time(1, said("Take 5 mg ."))
        .room.recogniser_control
    )
    live.devices[0] = PinningEncoder(port="a", rows=2)
    live.room.arrange(Config(), live.devices, live.now)
    assert (live.pass_time(0.1).rows, live.pinned, live.room.recogniser_control) == (
        ["Take 5 mg."],
        ("Take 5 mg.",),
        recogniser_control,
    )


def test_a_warning_reaches_the_doctor_and_captions_go_on(live):
    live.pass_time(0.1, said("Hello"), health=RecogniserHealth(caution=Caution.NO_LINE))
    assert (live.rows, live.status.message, live.signal) == (["Hello"], Caution.NO_LINE, Signal.FAULT)


def test_a_new_config_brings_back_no_text_that_has_cleared(live):
    live.pass_time(120, said("word " * 60))
    live.devices[0] = EncoderSettings(port="a", rows=2)
    live.room.arrange(Config(), live.devices, live.now)
    assert live.pass_time(0.1).rows == []


def test_a_box_that_loses_its_pause_button_is_not_left_paused_unawares():
    scene = Scene()
    scene.devices[1] = BoardSettings(port="b", pause_pin="none")
    scene.room.arrange(Config().starting_live(), scene.devices, scene.now)
    assert scene.is_live
    assert "run telecaption resume" in scene.press(Control.PAUSE).room.alerts(scene.now).warning


def test_a_long_press_before_recognition_has_started_keeps_the_profile():
    room = Room(Config(), [], 0)
    room.profile = "dr lee"
    room.press(Control.NEXT_PROFILE, None, 1)
    assert room.recogniser_control.profile == "dr lee"
