"""Text, set one letter at a time: a letter's place depends only on those before it, at every size alike."""

import unicodedata
from functools import lru_cache
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from hw.errors import DeviceError
from hw.text import folding

TIRESIAS = Path("/usr/share/fonts/truetype/tiresias/tiresias_pcfont_bold.ttf")
MEASURED_AT = 1000  # pixels to the em; so large that hinting rounds nothing away
WORD_GAP = 0.16  # ems added to a space, so that blurred words do not run together
BASELINE = 0.3  # ems below the middle of a line
ASCII = frozenset(map(chr, range(0x20, 0x7F)))
IN_NO_FONT = "\uffff"


def load(font: Path, size: float) -> ImageFont.FreeTypeFont:
    """Each call gets a face of its own, because threads cannot share one."""
    try:
        # Not ImageFont.truetype, which looks elsewhere for a file that is missing.
        return ImageFont.FreeTypeFont(font, size, layout_engine=ImageFont.Layout.BASIC)
    except OSError:
        raise DeviceError(
            f"cannot read the font {font}; the default one comes in the package fonts-tiresias"
        ) from None


@lru_cache(maxsize=1024)
def advance(font: Path, letter: str) -> float:
    return load(font, MEASURED_AT).getlength(letter) / MEASURED_AT + WORD_GAP * (letter == " ")


@lru_cache(maxsize=1024)
def glyph(font: Path, letter: str, em: float) -> tuple[Image.Image, int, int]:
    """A letter's mask, and its offset from the pen, which is on the baseline."""
    face = load(font, em)
    left, top, right, bottom = map(round, face.getbbox(letter, anchor="ls"))
    ink = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(ink).text((-left, -top), letter, 255, face, anchor="ls")
    return ink, left, top


@lru_cache(maxsize=1024)
def can_set(font: Path, letter: str) -> bool:
    """Whether to draw a letter: not fractions or raised digits, which blur, nor right-to-left scripts."""
    if unicodedata.category(letter)[0] not in "LPS" or unicodedata.bidirectional(letter) in ("R", "AL", "AN"):
        return False
    return glyph(font, letter, 32) != glyph(font, IN_NO_FONT, 32)


def fold(font: Path, text: str) -> str:
    """Respells what the font lacks. Otherwise "25 µg" could show as 25, a box and a g."""
    rare = set(unicodedata.normalize("NFC", text)) - ASCII
    return folding.fold(text, ASCII.union(letter for letter in rare if can_set(font, letter)))


def ems(font: Path, text: str) -> float:
    return sum(advance(font, letter) for letter in fold(font, text))


def set_line(font: Path, text: str, em: float) -> Image.Image:
    """A mask of the text, as wide as it needs, with room above and below for any accent."""
    height = round(1.6 * em) + 1
    line = Image.new("L", (round(ems(font, text) * em) + 1, height))
    pen, baseline = 0.0, round(height / 2 + BASELINE * em)
    for letter in fold(font, text):
        if not letter.isspace():
            ink, left, top = glyph(font, letter, em)
            line.paste(255, (round(pen) + left, baseline + top), ink)
        pen += advance(font, letter) * em
    return line
