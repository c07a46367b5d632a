"""A caption encoder and a decoder's screen, on a pty. ttconv, not hw/, says what each code means."""

import os
import re
import threading
import time
import tty
from collections import deque
from contextlib import suppress

from ttconv.scc.codes.control_codes import SccControlCode as Code
from ttconv.scc.codes.extended_characters import SccExtendedCharacter
from ttconv.scc.codes.mid_row_codes import SccMidRowCode
from ttconv.scc.codes.preambles_address_codes import SccPreambleAddressCode
from ttconv.scc.codes.special_characters import SccSpecialCharacter
from ttconv.scc.word import SccWord
from ttconv.style_properties import NamedColors

from hw.views import CaptionFrame, Row

FRAMES_A_SECOND = 30_000 / 1001
BUFFER, NEARLY_FULL, NEARLY_EMPTY = 160, 64, 8
DEPTHS = {Code.RU2: 2, Code.RU3: 3, Code.RU4: 4}
REALTIME = {"eeg": r"2 cc1 ([234]) b(\d+) word", "evertz": r"2 C1 ([234]) B(\d+)"}
WHITE = "white", False


def style_of(code):
    """Its colour, and whether it is underlined."""
    return NamedColors(code.get_color() or NamedColors.white.value).name, bool(code.get_text_decoration())


def page_of(*texts, first=0):
    return CaptionFrame(tuple(Row(number, text) for number, text in enumerate(texts, first)))


class Screen:
    """A roll-up decoder. `history` is every row that it ever showed, as it last stood."""

    def __init__(self):
        self.depth = self.base_row = self._last_code = None
        self.history, self.window = [], [""]
        self.styles, self._style = [], WHITE  # of each cell in the lowest row

    @property
    def rows(self):
        rows = [row.rstrip() for row in self.window]
        return rows[next((n for n, row in enumerate(rows) if row), len(rows)) :]

    def take(self, first, second):
        word = SccWord.from_bytes(first, second)
        if word.value == 0:  # padding
            return
        code = word.get_code() if word.byte_1 < 0x20 else None
        if code is not None and word.value == self._last_code:  # like ffmpeg, it skips any number of repeats
            return
        if code is None:
            self.write(word.to_text())
        elif isinstance(code, SccPreambleAddressCode):
            self.base_row, self._style = code.get_row(), style_of(code)
        elif isinstance(code, SccMidRowCode):
            self._style = (self._style[0], "italic") if code.get_font_style() else style_of(code)
            self.write(" ")
        elif isinstance(code, SccSpecialCharacter):
            self.write(code.get_unicode_value())
        elif isinstance(code, SccExtendedCharacter):
            self.window[-1] = self.window[-1][:-1]
            self.write(code.get_unicode_value())
        elif code in DEPTHS:
            self.depth = DEPTHS[code]
        elif code is Code.CR:
            self.roll()
        elif code is Code.EDM:
            self.window = [""]
        self._last_code = word.value

    def write(self, text):
        if self.depth:
            self._last_code = None
            if not self.window[-1] and text:
                self.history.append("")
            for character in text:
                self.window[-1] = self.window[-1][:31] + character
                self.styles[len(self.window[-1]) - 1 :] = [self._style]
                self.history[-1] = self.window[-1].rstrip()

    def roll(self):
        if self.depth:
            self.window = [*self.window[1 - self.depth :], ""]
            self._style = WHITE


class EmulatedEncoder:
    """Use it in a `with`, and open `port` as 8N1: a pty refuses 7O1 the second time.

    `maker` is "eeg" or "evertz", which both have pass-through too, or "bare" for CEA-608 and no commands.
    """

    def __init__(self, link, maker="eeg", baud=1200):
        self.port, self.screen = str(link), Screen()
        self.error = ""  # such as "E9": its answer to every command that starts a mode
        self.repeats_xoff = True  # for each byte, as Evertz does
        self.received = bytearray()
        self.xoffs = self.lost_bytes = 0
        self._link, self._maker, self._bytes_a_frame = link, maker, baud / 10 / FRAMES_A_SECOND
        self._pty, self._is_stalled = (), False
        self._lock, self._ending = threading.Lock(), threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self.power_on()

    def __enter__(self):
        self.plug()
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._ending.set()
        self._thread.join()
        self.unplug()

    @property
    def rows(self):
        return self.screen.rows

    @property
    def is_idle(self):
        return not self._buffer

    def wait_for(self, rows):
        self.wait_until(lambda: self.rows == rows)

    def wait_until(self, condition, timeout_s=20):
        deadline = time.monotonic() + timeout_s
        while not condition():
            assert time.monotonic() < deadline, f"the screen shows {self.rows}"
            time.sleep(0.01)

    def plug(self):
        with self._lock:
            self._pty = ours, theirs = os.openpty()
            tty.setraw(theirs)
            os.set_blocking(ours, False)
            self._link.symlink_to(os.ttyname(theirs))

    def unplug(self):
        """Pull out the USB adapter. The encoder keeps its mode and its text."""
        with self._lock:
            self._link.unlink(missing_ok=True)
            for descriptor in self._pty:
                os.close(descriptor)
            self._pty = ()

    def stall(self):
        """As with no video: the buffer fills, and then it sends XOFF."""
        self._is_stalled = True

    def resume(self):
        self._is_stalled = False

    def power_off(self):
        """The adapter stays, and takes bytes without complaint."""
        with self._lock:
            self._is_on, self.screen = False, Screen()

    def power_on(self):
        with self._lock:
            self._is_on, self._is_holding = True, False
            self._buffer, self._pending, self._busy_frames = deque(), bytearray(), 0.0
            self._mode = self._pass_through if self._maker == "bare" else self._command

    def _run(self):
        frame_at, allowance = time.monotonic(), 0.0
        while not self._ending.wait(max(0, frame_at - time.monotonic())):
            frame_at += 1 / FRAMES_A_SECOND
            count, allowance = divmod(allowance + self._bytes_a_frame, 1)
            with self._lock:
                self._receive(int(count))
                if self._is_on and not self._is_stalled:
                    self._encode_frame()

    def _receive(self, count):
        with suppress(BlockingIOError):
            for byte in os.read(self._pty[0], count) if self._pty else b"":
                self.received.append(byte)
                if self._is_on:
                    self._store(byte)

    def _store(self, byte):
        if len(self._buffer) < BUFFER:
            self._buffer.append(byte)
        else:
            self.lost_bytes += 1
        if len(self._buffer) >= NEARLY_FULL and (self.repeats_xoff or not self._is_holding):
            self._is_holding, self.xoffs = True, self.xoffs + 1
            self._say("\x13")

    def _say(self, text):
        if self._pty:
            with suppress(BlockingIOError):
                os.write(self._pty[0], text.encode())

    def _encode_frame(self):
        self._busy_frames = max(0.0, self._busy_frames - 1)
        while self._buffer and self._busy_frames < 1:
            byte = self._buffer.popleft()
            if byte == 0x03 and self._maker != "bare":
                self._mode, self._pending = self._command, bytearray()
            else:
                self._mode(byte)
        if self._is_holding and len(self._buffer) <= NEARLY_EMPTY:
            self._is_holding = False
            self._say("\x11")

    def _command(self, byte):
        if byte != 0x0D:
            self._pending.append(byte)
            return
        _, is_command, text = self._pending.decode("latin-1").rpartition("\x01")
        self._pending.clear()
        if not is_command:
            return
        realtime = re.fullmatch(REALTIME[self._maker], text)
        if text == "?":
            self._say(f"{self._maker} SE490 V2.1\r\n")
        elif self.error or not (realtime or re.fullmatch("3( 4)? F1", text)):
            self._say(f"{self.error or 'E2'}\r\n")
        else:
            self._say("" if self._maker == "eeg" else ":" if realtime else "*")
            self._mode = self._realtime if realtime else self._pass_through
            if realtime:
                self.screen.depth, self.screen.base_row = map(int, realtime.groups())

    def _pass_through(self, byte):
        if self._maker == "bare" and byte.bit_count() % 2 == 0:
            byte = 0x7F  # a decoder shows bad parity as a solid block
        if 0x10 <= byte & 0x7F < 0x20 and self._pending:  # a code never straddles frames
            self._pass_through(0x80)
        self._pending.append(byte & 0x7F)
        if len(self._pending) == 2:
            is_doubled = self._maker != "bare" and 0x10 <= self._pending[0] < 0x20
            self._busy_frames += 2 if is_doubled else 1
            self.screen.take(*self._pending)
            self._pending.clear()

    def _realtime(self, byte):
        if byte != 0x0D:
            self._pending.append(byte)
        if self._maker == "evertz" or byte in b" \r":  # EEG holds a word until it ends
            text = "".join(SccWord.from_bytes(each, 0).to_text() for each in self._pending)
            self._pending.clear()
            used = len(self.screen.window[-1])
            if self._maker == "eeg" and text.strip() and used + len(text.rstrip()) > 32:
                self._roll()
            elif self._maker == "eeg":
                text = text[: 32 - used]
            self.screen.write(text)
            self._busy_frames += len(text) / 2
        if byte == 0x0D:
            self._roll()

    def _roll(self):
        self.screen.roll()
        self._busy_frames += 6
