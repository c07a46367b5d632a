import select
import time
from contextlib import ExitStack

import pytest
from pydantic import ValidationError

from hw.encoder import caption_encoder
from hw.encoder.caption_encoder import EncoderSettings
from hw.errors import DeviceError
from hw.views import CaptionFrame, Rating, Row, View
from tests.support.emulated_encoder import EmulatedEncoder, page_of

BARE = {"pass_through_command": "", "double_codes": True, "parity_bit": True}
EVERY_PROTOCOL = pytest.mark.parametrize(
    ("maker", "keys"),
    [("eeg", {"protocol": "eeg"}), ("evertz", {"protocol": "evertz"}), ("evertz", {}), ("bare", BARE)],
    ids=["eeg", "evertz", "pass-through", "bare"],
)
FULL_ROWS = [f"Row {number} is as long as it can be" for number in "one two six".split()]


class Rig:
    def __init__(self, encoder, keys):
        self.encoder, self.device, self.updates = encoder, None, 0
        self.settings = EncoderSettings(port=encoder.port, framing="8N1", **keys)

    def open(self):
        self.device = self.settings.open(print)

    def close(self):
        if self.device:
            self.device.close()
        self.device = None

    def run(self, page, until=lambda: False):
        deadline = time.monotonic() + 20
        while not until():
            assert time.monotonic() < deadline, self.encoder.rows
            wait = self.device.update(View(page))
            self.updates += 1
            select.select(wait.readable, [], [], wait.seconds)

    def show(self, page, rows=None):
        rows = rows or [row.text for row in page.rows]
        self.run(page, until=lambda: self.encoder.rows == rows)


@pytest.fixture
def connect(tmp_path, monkeypatch):
    monkeypatch.setattr(caption_encoder, "IDLE_S", 0.05)
    monkeypatch.setattr(caption_encoder, "QUIET_S", 0.02)

    def connect(maker="evertz", baud=9600, **keys):
        encoder = stack.enter_context(EmulatedEncoder(tmp_path / "encoder", maker, baud))
        rig = Rig(encoder, keys | {"baud": baud})
        stack.callback(rig.close)
        rig.open()
        return rig

    with ExitStack() as stack:
        yield connect


@EVERY_PROTOCOL
def test_text_rolls_up_and_is_erased_with_the_page_and_on_close(connect, maker, keys):
    rig = connect(maker, baud=1200, rows=2, base_row=13, **keys)
    rig.show(page_of("Take"))
    rig.show(page_of("Take 1½", "a\x03\x01\\5 µg"), ["Take 1 1/2", "a  /5 mcg"])
    rig.show(page_of("a\x03\x01\\5 µg", "Yes", first=1), ["a  /5 mcg", "Yes"])
    rig.show(
        page_of("a\x03\x01\\5 µg", "Yes?", first=1), ["a  /5 mcg", "Yes ?" if maker == "eeg" else "Yes?"]
    )
    assert (len(rig.encoder.screen.history), rig.encoder.screen.base_row) == (3, 13)
    rig.show(CaptionFrame())
    rig.show(page_of("Bye", first=3))
    rig.close()
    rig.encoder.wait_for([])


@EVERY_PROTOCOL
def test_a_correction_erases_the_wrong_line_ahead_of_a_backlog(connect, maker, keys):
    rig, wrong = connect(maker, baud=1200, rows=4, **keys), "Take 14 mg [?] daily."
    rig.run(page_of(wrong, *FULL_ROWS), until=lambda: wrong in rig.encoder.rows)
    rig.show(page_of("[Correction] Take 40 mg daily.", first=4))
    assert not set(FULL_ROWS[1:]) & set(rig.encoder.screen.history)


def test_shades_reach_the_screen_and_are_paced(connect):
    rig, text = connect(shade=True, xon_xoff=False), "one two six ten one two six ten"
    ratings = tuple(Rating(at, at + 3, 0.1) for at in range(0, len(text), 8))
    rig.show(CaptionFrame(tuple(Row(number, text, ratings=ratings) for number in range(3))))
    assert rig.encoder.screen.styles[::4] == [("yellow", True), ("white", False)] * 4
    assert rig.encoder.xoffs == 0


@pytest.mark.parametrize(("maker", "keys", "letter"), [("evertz", {}, "a"), ("bare", BARE, "Ü")])
def test_a_row_that_is_mostly_codes_does_not_flood_a_fast_line(connect, maker, keys, letter):
    rig, text = connect(maker, shade=True, xon_xoff=False, **keys), " ".join(letter * 16)
    rig.show(
        CaptionFrame((Row(0, text, ratings=tuple(Rating(at, at + 1, 0.1) for at in range(0, len(text), 4))),))
    )
    assert rig.encoder.screen.styles[::2] == [("yellow", True), ("white", False)] * 8
    assert rig.encoder.xoffs == 0


@pytest.mark.parametrize("protocol", ["evertz", "cea608"])
def test_pacing_alone_keeps_the_buffer_from_filling(connect, protocol):
    rig = connect(protocol=protocol, xon_xoff=False)
    rig.show(page_of(*FULL_ROWS))
    assert rig.encoder.xoffs == 0


def test_a_short_stall_loses_nothing_and_is_waited_out_without_spinning(connect, monkeypatch):
    monkeypatch.setattr(caption_encoder, "PATIENCE_S", 20)
    rig, page = connect(), page_of(*FULL_ROWS)
    rig.encoder.stall()
    rig.run(page, until=lambda: rig.encoder.xoffs)
    rig.updates, end = 0, time.monotonic() + 1
    rig.run(page, until=lambda: time.monotonic() > end)
    assert rig.updates < 100
    assert b"six" not in rig.encoder.received
    rig.encoder.resume()
    rig.show(page)
    assert rig.encoder.screen.history == FULL_ROWS


@pytest.mark.parametrize("repeats_xoff", [True, False])
def test_a_long_stall_is_one_unbroken_fault_and_ends_with_the_current_page(
    connect, monkeypatch, repeats_xoff
):
    rig = connect()
    rig.encoder.repeats_xoff = repeats_xoff
    rig.encoder.stall()
    with monkeypatch.context() as hurry:
        hurry.setattr(caption_encoder, "PATIENCE_S", 0.3)
        with pytest.raises(DeviceError, match="is full"):
            rig.run(page_of(*FULL_ROWS))
        rig.close()
        for _ in range(2):
            with pytest.raises(DeviceError, match=r"is full|does not answer"):
                rig.open()
    rig.encoder.resume()
    rig.encoder.wait_until(lambda: rig.encoder.is_idle and not rig.encoder.rows)
    rig.open()
    rig.show(page_of("Now", first=20))
    assert rig.encoder.lost_bytes == 0
    assert rig.encoder.screen.history == [*FULL_ROWS[:2], "Now"]


def test_a_refusal_is_a_fault_and_opening_fails_while_it_lasts(connect, monkeypatch):
    rig = connect(protocol="evertz")
    rig.encoder.error = "E9"
    with pytest.raises(DeviceError, match="E9; another port"):
        rig.run(page_of("Hello"))
    rig.close()
    monkeypatch.setattr(caption_encoder, "QUIET_S", 0.4)  # time to answer, on a busy machine
    with pytest.raises(DeviceError, match="E9"):
        rig.open()


def test_a_replugged_encoder_loses_its_stale_text(connect):
    rig = connect()
    rig.show(page_of("Before"))
    rig.encoder.unplug()
    with pytest.raises(DeviceError, match="unplugged"):
        rig.run(page_of("Before"))
    rig.close()
    rig.encoder.plug()
    rig.open()
    rig.show(page_of("After", first=1))


def test_still_text_returns_after_a_power_cut(connect):
    rig = connect("eeg", protocol="eeg", refresh_seconds=1)
    rig.show(page_of("Captions paused"))
    rig.encoder.power_off()
    rig.encoder.power_on()
    rig.show(page_of("Captions paused"))


@pytest.mark.parametrize("protocol", ["evertz", "cea608"])
def test_unbroken_speech_returns_after_a_power_cut(connect, protocol):
    rig = connect(protocol=protocol, refresh_seconds=1)
    rig.show(page_of("Row 0"))
    rig.encoder.power_off()
    rig.encoder.power_on()
    for number in range(1, 30):
        page = page_of(f"Row {number - 1}", f"Row {number}", first=number - 1)
        rig.run(page, until=lambda last=page.rows[-1]: last.text.encode() in rig.encoder.received)
        if rig.encoder.rows:
            break
    assert rig.encoder.rows


def test_an_encoder_that_stays_off_is_a_fault(connect, monkeypatch):
    rig = connect(refresh_seconds=1)
    monkeypatch.setattr(caption_encoder, "PATIENCE_S", 0.1)
    rig.encoder.power_off()
    with pytest.raises(DeviceError, match="does not answer"):
        rig.run(CaptionFrame())


@pytest.mark.parametrize(
    "keys",
    [
        {"rows": 5},
        {"rows": 4, "base_row": 3},
        {"baud": 300},
        {"framing": "8X1"},
        {"parity_bit": True},
        {"pass_through_command": "3\r"},
        {"realtime_command": "2"},
        {"protocol": "eeg", "pass_through_command": ""},
    ],
)
def test_a_bad_setting_is_refused_by_name(keys):
    with pytest.raises(ValidationError) as refusal:
        EncoderSettings(port="port", **keys)
    (error,) = refusal.value.errors()
    assert [*keys][-1] in f"{error['loc']} {error['msg']}"
