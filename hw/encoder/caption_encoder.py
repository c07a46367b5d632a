"""A broadcast caption encoder on a serial line."""

import re
import select
import time
from contextlib import suppress
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from hw.device import Device, DeviceSettings, Report, Wait
from hw.encoder import cea608
from hw.encoder.control_a import PROBE, Packet, PassThrough, Realtime, command
from hw.encoder.roll_up_steps import BRACKETS, Move, RollUpStep, RollUpSteps
from hw.errors import DeviceError
from hw.serial_line import SerialLine
from hw.text import folding
from hw.views import CaptionFrame, Layout, View

PATIENCE_S = 3.0  # the longest wait for XON, or for the answer to a probe
QUIET_S = 0.2  # this long a silence ends a reply
IDLE_S, CLOSING_S = 0.5, 0.6

XON, XOFF = b"\x11", b"\x13"
ERROR_REPLY = re.compile(rb"[\r\n*](E\d)")
ADVICE = {"E2": "check its command and rows", "E9": "another port holds the captions, or this one may not"}
REALTIME_COMMANDS = {"eeg": "2 cc1 {rows} b{base_row} word", "evertz": "2 C1 {rows} B{base_row}"}

Command = Annotated[str, Field(pattern=r"^[ -~]{0,32}$")]


class EncoderSettings(DeviceSettings):
    """A broadcast caption encoder on a serial line."""

    port: str = Field(min_length=1)
    """The serial port, best by its name under /dev/serial/by-id/."""
    protocol: Literal["cea608", "eeg", "evertz"] = "cea608"
    """With "cea608" the box makes the roll-up, for either maker; the others send realtime text."""
    baud: Literal[1200, 2400, 4800, 9600, 19200, 38400, 57600, 115200] = 1200
    """The speed that the encoder's port is set to."""
    framing: Literal["7O1", "7E1", "7N1", "7N2", "7O2", "7E2", "8N1", "8O1", "8E1", "8N2"] = "7O1"
    """Data bits, parity and stop bits."""
    xon_xoff: bool = True
    """Stop sending while the encoder says that it is full."""
    rows: int = Field(3, ge=2, le=4)
    """Rows of captions."""
    base_row: int = Field(cea608.BOTTOM_ROW, ge=2, le=cea608.BOTTOM_ROW)
    """Where the lowest row is, from `rows` at the top of the picture to 15 at the bottom."""
    shade: bool = False
    """Show an unsure word in yellow, and underline the least sure. Only "cea608" can."""
    pass_through_command: Command = "3 F1"
    """What follows Control-A to make the encoder take CEA-608; "" for a device that has no commands."""
    realtime_command: Command = ""
    """What follows Control-A to start realtime text, if not the maker's usual command."""
    double_codes: bool = False
    """Send each CEA-608 control code twice, for an encoder that does not double them itself."""
    parity_bit: bool = False
    """Put CEA-608's parity in the eighth data bit, for an encoder that does not add it itself."""
    probe: bool = True
    """Ask the encoder for its version now and then, and report a fault if it does not answer."""
    refresh_seconds: float = Field(15.0, ge=1)
    """Seconds between setting the mode again, or redrawing still text, in case the encoder lost power."""

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        if self.base_row < self.rows:
            raise ValueError(f"base_row is {self.base_row}; {self.rows} rows need at least {self.rows}")
        if self.parity_bit and not self.framing.startswith("8"):
            raise ValueError(f'parity_bit needs 8 data bits, and framing is "{self.framing}"')
        if self.protocol != "cea608" and not self.pass_through_command:
            raise ValueError(f'pass_through_command is empty, and "{self.protocol}" needs it to erase')
        if self.protocol == "cea608" and self.realtime_command:
            raise ValueError('realtime_command is set, but "cea608" sends no realtime text')
        if self.protocol != "cea608" and self.shade:
            raise ValueError(f'shade needs protocol = "cea608"; "{self.protocol}" sends only plain text')
        return self

    @property
    def path(self) -> str:
        return self.port

    def layout(self) -> Layout:
        return self.roll_up().layout(self.rows)

    def open(self, report: Report) -> Device:
        line = SerialLine(self.port, self.baud, self.framing)
        encoder = CaptionEncoder(line, self)
        try:
            encoder.greet()
        except DeviceError:
            line.close()
            raise
        return encoder

    def roll_up(self) -> RollUpSteps:
        if self.protocol == "cea608":
            return RollUpSteps(cea608.fold, shade=self.shade)
        return RollUpSteps(folding.fold, spaces_words=self.protocol == "eeg", marks=BRACKETS)

    def mode(self) -> PassThrough | Realtime:
        window = cea608.RollUpWindow(self.rows, self.base_row)
        raw = PassThrough(command(self.pass_through_command), window, self.double_codes, self.parity_bit)
        if self.protocol == "cea608":
            return raw
        usual = REALTIME_COMMANDS[self.protocol].format(rows=self.rows, base_row=self.base_row)
        return Realtime(command(self.realtime_command or usual), raw, self.protocol == "eeg")


class CaptionEncoder:
    """One step is under way at a time, so no queue builds up, here or in the encoder."""

    def __init__(self, line: SerialLine, settings: EncoderSettings) -> None:
        self._line, self._settings = line, settings
        self._roll_up, self._mode = settings.roll_up(), settings.mode()
        self._probe = PROBE if settings.probe and settings.pass_through_command else b""
        self._ready_at = self._renewed_at = time.monotonic()
        self._unsent: list[Packet] = []  # the rest of the current step
        self._held_since: float | None = None
        self._probed_at: float | None = None  # None once the encoder has answered
        self._reply_tail = b"\n"

    def greet(self) -> None:
        """Fail now, with as few bytes as can be, if the encoder is still full, silent or refusing.

        An XON may have been missed while the port was closed, but a full encoder meets any byte with XOFF.
        """
        for greeting in filter(None, (self._mode.leave, self._probe, self._mode.start)):
            self._send(Packet(greeting))
            deadline = time.monotonic() + PATIENCE_S
            while self._has_input(self._line.busy_s + QUIET_S) or self._probed_at is not None:
                self._listen()
                if self._held_since is not None:
                    raise self._full()
                if self._probed_at is None and time.monotonic() > deadline:
                    break  # an encoder may send without end

    def update(self, view: View) -> Wait:
        self._listen()
        now = time.monotonic()
        if self._held_since is None and now >= self._ready_at:
            self._unsent = self._unsent or self._next_step(view.frame, now)
            if self._unsent:
                self._send(self._unsent.pop(0))
        return Wait(self._ready_at - now if self._ready_at > now else IDLE_S, (self._line.fileno(),))

    def close(self) -> None:
        """Erases the screen even under XOFF: the command is short, and no words may stay on show."""
        with suppress(DeviceError):
            self._send(*self._mode.packets(RollUpStep(Move.ERASE)))
            time.sleep(min(CLOSING_S, max(0.0, self._ready_at - time.monotonic())))
            self._line.write(self._mode.leave)
        self._line.close()

    def _next_step(self, page: CaptionFrame, now: float) -> list[Packet]:
        """An encoder that lost power has lost its mode and its text, and does not say so."""
        refresh_seconds = self._settings.refresh_seconds
        step = self._roll_up.next_step(page)
        if step is None and now > self._ready_at + refresh_seconds:
            self._roll_up.forget()
            step = self._roll_up.next_step(page)
        if step is None:
            return []
        renewal = b""
        if step.move is not Move.SAME_ROW and now > self._renewed_at + refresh_seconds:
            renewal, self._renewed_at = self._mode.leave + self._probe, now
        return self._mode.packets(step, renewal)

    def _send(self, packet: Packet) -> None:
        self._line.write(packet.data)
        now = time.monotonic()
        on_air_at = max(now, self._ready_at) + packet.frames * cea608.FRAME_S
        self._ready_at = max(now + self._line.busy_s, on_air_at)
        if PROBE in packet.data and self._probed_at is None:
            self._probed_at = now

    def _has_input(self, within_s: float) -> bool:
        return bool(select.select([self._line], [], [], within_s)[0])

    def _listen(self) -> None:
        heard, now = bytes(byte & 0x7F for byte in self._line.read()), time.monotonic()
        if XON in heard:
            self._held_since = None
        if self._settings.xon_xoff and XOFF in heard.rpartition(XON)[2] and self._held_since is None:
            self._held_since = now
        if reply := heard.translate(None, XON + XOFF):
            self._probed_at = None
            self._check(reply)
        if self._held_since is not None:
            if now > self._held_since + PATIENCE_S:
                raise self._full()
        elif self._probed_at is not None and now > self._probed_at + PATIENCE_S:
            raise self._fault("does not answer; check its power, cable, baud and framing")

    def _check(self, reply: bytes) -> None:
        reply = self._reply_tail + reply.translate(None, b":> ")  # without the encoder's prompts
        self._reply_tail = reply[-2:]  # a code can arrive in halves
        if error := ERROR_REPLY.search(reply):
            code = error[1].decode()
            raise self._fault(f"answered with error {code}; {ADVICE.get(code, 'see its manual')}")

    def _full(self) -> DeviceError:
        return self._fault("is full and takes no captions; check its video input")

    def _fault(self, what: str) -> DeviceError:
        return DeviceError(f"the caption encoder on {self._settings.port} {what}")
