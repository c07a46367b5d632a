"""CEA-608 roll-up captions on channel CC1, as byte pairs. Each video frame carries one pair."""

from dataclasses import dataclass
from itertools import groupby

from hw.encoder.roll_up_steps import Emphasis, Move, RollUpStep, RollUpSteps, Style
from hw.text import folding
from hw.text.shading import Shade
from hw.views import Layout

FRAME_S = 1001 / 30_000
BOTTOM_ROW = 15

PADDING = b"\0"
ROLL_UP = {2: b"\x14\x25", 3: b"\x14\x26", 4: b"\x14\x27"}
ERASE_SHOWN, CARRIAGE_RETURN, ERASE_HIDDEN = b"\x14\x2c", b"\x14\x2d", b"\x14\x2e"
ROW_ADDRESSES = "1150 1170 1250 1270 1550 1570 1650 1670 1750 1770 1050 1350 1370 1450 1470".split()
ROW_START = {row: bytes.fromhex(code) for row, code in enumerate(ROW_ADDRESSES, 1)}  # white text, column 1
# CEA-608 has no grey, so a word is white, yellow, or yellow and underlined.
# A changed word is cyan, and italic too. Inverse video is optional in a decoder, so it could hide a dose.
STYLES: dict[Style, int] = {Shade.PLAIN: 0x0, Shade.UNSURE: 0xA, Shade.GUESS: 0xB, Emphasis.CHANGED: 0x6}
MID_ROW = {style: bytes([0x11, 0x20 + code]) for style, code in STYLES.items()}
ITALICS = b"\x11\x2e"  # keeps the colour, and ends at the next colour


def _character_set(first_code: int, characters: str) -> dict[str, bytes]:
    return {each: code.to_bytes(2) for code, each in enumerate(characters, first_code) if each != " "}


BASIC = {each: ord(each) for each in folding.PLAIN} | dict(zip("áéíóúç÷Ññ", b"*\\^_`{|}~", strict=True))
# A space is a code that is left unused: ½ is too small to read, and decoders disagree on extended signs.
SPECIAL = _character_set(0x1130, "®° ¿™¢£♪à èâêîôû")
EXTENDED = (
    _character_set(0x1220, "ÁÉÓÚÜü")
    | _character_set(0x1230, "ÀÂÇÈÊËëÎÏïÔÙùÛ")
    | _character_set(0x1320, "ÃãÍÌìÒòÕõ")
    | _character_set(0x1330, "ÄäÖöß   ÅåØø")
)
SHOWABLE = frozenset([*BASIC, *SPECIAL, *EXTENDED])


def fold(text: str) -> str:
    return folding.fold(text, SHOWABLE)


def layout(rows: int) -> Layout:
    return RollUpSteps(fold).layout(rows)


def with_parity(data: bytes) -> bytes:
    return bytes(byte if byte.bit_count() % 2 else byte | 0x80 for byte in data)


def doubled(pairs: list[bytes]) -> list[bytes]:
    """Every code is sent twice, in case one is damaged, and a decoder skips the repeat."""
    return [pair for pair in pairs for _ in range(2 if pair[0] < 0x20 else 1)]


@dataclass(frozen=True)
class RollUpWindow:
    rows: int
    base_row: int = BOTTOM_ROW

    def pairs(self, step: RollUpStep) -> list[bytes]:
        """The step's byte pairs, without parity or doubled codes. Its text must be folded."""
        if step.move is Move.ERASE:
            return [ERASE_SHOWN]
        pairs, sent = [], 0
        if step.move is not Move.SAME_ROW:
            pairs = [
                ROLL_UP[self.rows],
                CARRIAGE_RETURN,
                self._row_start(dict(step.styles).get(0, Shade.PLAIN)),
            ]
        for at, style in step.styles:  # a mid-row code shows as a space, so it takes the place of one
            if at:
                pairs += [*_text_pairs(step.text[sent : at - 1]), MID_ROW[style]]
            sent = at
            if style is Emphasis.CHANGED and step.text[at] == " ":
                pairs.append(ITALICS)
                sent += 1
        return pairs + _text_pairs(step.text[sent:])

    def _row_start(self, style: Style) -> bytes:
        """The codes that start a row in a style lie just below those that indent it."""
        first, second = ROW_START[self.base_row]
        return bytes([first, second - 0x10 + STYLES[style] if STYLES[style] else second])


def _text_pairs(text: str) -> list[bytes]:
    pairs = []
    for is_basic, characters in groupby(text, BASIC.__contains__):
        if is_basic:
            run = bytes(BASIC[each] for each in characters) + PADDING
            pairs += [run[start : start + 2] for start in range(0, len(run) - 1, 2)]
        else:
            pairs += [pair for each in characters for pair in _two_byte_character(each)]
    return pairs


def _two_byte_character(character: str) -> list[bytes]:
    if character in SPECIAL:
        return [SPECIAL[character], ERASE_HIDDEN]  # an idle code, or a second ♪ would pass for a repeat
    stand_in = folding.fold(character)[0]  # a decoder that has the character writes over this one
    return [stand_in.encode() + PADDING, EXTENDED[character]]
