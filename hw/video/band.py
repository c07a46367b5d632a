"""The patient's captions as pixels: a band of rows on one side of the doctor's face, a dose on the other.

Lengths are shares of the height of the frame, the central part of the picture that a call does not crop.
So a row holds the same words on every screen.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Annotated, Literal, NamedTuple, Self

from PIL import Image, ImageColor, ImageDraw
from pydantic import AfterValidator, Field, model_validator

from hw.device import Settings
from hw.text.changes import changed_spans
from hw.text.shading import Shade, shade_of
from hw.video import typeface
from hw.views import BEING_SAVED, CaptionFrame, Layout, Row

Size = tuple[int, int]


class Preset(NamedTuple):
    aspect: float  # the frame's width over its height
    pitch: float  # the distance from one row to the next


PRESETS = {"standard": Preset(4 / 3, 0.08), "phone": Preset(9 / 16, 0.052)}
MOUTH_BOTTOM = 0.62
CONTROLS = {"top": 0.08, "bottom": 0.12}  # what a call's own buttons cover at each edge
BOX_WIDTH = 0.97  # a share of the frame's width
PADDING = 0.0125  # above and below a box's rows
ROWS_HEIGHT = 1 - CONTROLS["bottom"] - MOUTH_BOTTOM - 2 * PADDING
EM = 0.88  # the font size, as a share of the pitch
INDENT = 0.8  # ems on the left of a row; a poor call smears the video over the edge of a box
OVERHANG = 0.55  # ems that a row may run over, so that a late question mark squeezes nothing
SIDES = INDENT + OVERHANG + 0.15
WIDEST = 1.4
HIGHLIGHT_PADDING = 0.25  # ems on each side of changed words, which is about half a space
BADGE_PITCH = 0.048  # small enough to end short of a centred face, or on a phone to fit under the mouth
LEAST_CONTRAST = 4.5  # WCAG's minimum for text
FAINTEST_CONTRAST = 7  # WCAG's minimum for low vision
CONTRAST_TO_SHADE = 12  # with less, the shades could not be told apart


def rgb(colour: str) -> tuple[int, ...]:
    try:
        red, green, blue = ImageColor.getrgb(colour)  # type: ignore[misc]
    except ValueError:
        raise ValueError('use the name of a colour, such as "yellow", or "#rrggbb"') from None
    return red, green, blue


def checked_colour(colour: str) -> str:
    return "#{:02x}{:02x}{:02x}".format(*rgb(colour))


Colour = Annotated[str, AfterValidator(checked_colour)]


def contrast(*colours: str) -> float:
    def luminance(colour: str) -> float:
        shares = [each / 255 for each in rgb(colour)]
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in shares)
        return 0.2126 * red + 0.7152 * green + 0.0722 * blue

    dark, light = sorted(map(luminance, colours))
    return (light + 0.05) / (dark + 0.05)


@cache
def inks(text_colour: str, band_colour: str) -> dict[Shade, str]:
    """A colour for each shade, in even steps from the text's colour towards the band's."""

    def faded(share: float) -> str:
        pairs = zip(rgb(text_colour), rgb(band_colour), strict=True)
        return "#" + bytes(round(text + share * (band - text)) for text, band in pairs).hex()

    most = next(n for n in range(100) if contrast(faded((n + 1) / 100), band_colour) < FAINTEST_CONTRAST)
    return {shade: faded(most / 100 * shade / max(Shade)) for shade in Shade}


class Look(Settings):
    preset: Literal["standard", "phone"] = "standard"
    """Captions stay in the central 4:3, or for a "phone" held upright, in the central 9:16."""
    rows: int = Field(3, ge=2, le=4)
    """Rows of captions. Four are set smaller, to stay clear of the doctor's mouth."""
    size: int = Field(100, ge=60, le=150)
    """The size of the text in percent. Above 100, use 2 rows to keep the mouth in view."""
    position: Literal["bottom", "top"] = "bottom"
    """The side of the doctor's face that the captions are on. A pinned dose takes the other."""
    margin: int | None = Field(None, ge=0, le=30)
    """The gap from captions to edge, in percent of the height. Unset, 12 at the bottom or 8 at the top."""
    text_colour: Colour = "white"
    """A name or "#rrggbb". Its contrast with band_colour must be at least 4.5 to 1."""
    band_colour: Colour = "black"
    """The colour behind the text."""
    font: Path = typeface.TIRESIAS
    """A TrueType or OpenType file. The default, made for low vision, is in the package fonts-tiresias."""
    shade: bool = False
    """Show a word fainter the less sure it is, down to a contrast of 7 to 1. The colours need 12 to 1."""

    @model_validator(mode="after")
    def _is_readable(self) -> Self:
        least = CONTRAST_TO_SHADE if self.shade else LEAST_CONTRAST
        if (ratio := contrast(self.text_colour, self.band_colour)) < least:
            raise ValueError(
                f"text_colour on band_colour has a contrast of {ratio:.1f} to 1; "
                f"make one lighter or the other darker, to reach {least}{' for shading' * self.shade}"
            )
        return self

    @property
    def pitch(self) -> float:
        return min(PRESETS[self.preset].pitch, ROWS_HEIGHT / self.rows) * self.size / 100

    @property
    def pinned_rows(self) -> int:
        """The most rows of a pinned dose. A taller box would cover the doctor's eyes."""
        return int(round(ROWS_HEIGHT / self.pitch, 6))

    def row_ems(self) -> float:
        return PRESETS[self.preset].aspect * BOX_WIDTH / (self.pitch * EM) - SIDES

    def layout(self) -> Layout:
        """Raises a DeviceError if the font is missing."""
        typeface.load(self.font, typeface.MEASURED_AT)
        room = self.row_ems()
        return Layout(
            self.rows,
            lambda text: typeface.ems(self.font, text) / room,
            WIDEST,
            has_badge=True,
            pinned_rows=self.pinned_rows,
            fold=partial(typeface.fold, self.font),
        )


class Patch(NamedTuple):
    """An opaque part of the picture. Its edges are on even pixels, where video keeps its colour samples."""

    image: Image.Image
    left: int
    top: int


def even(pixels: float) -> int:
    return 2 * round(pixels / 2)


@dataclass(frozen=True)
class Painter:
    look: Look
    size: Size  # the whole picture's size

    def patches(self, page: CaptionFrame) -> list[Patch]:
        badge = self.badge() if page.says_saving else None
        return [patch for patch in (self.pinned(page.pinned), self.band(page.rows), badge) if patch]

    def paint(self, page: CaptionFrame, picture: Image.Image) -> Image.Image:
        """Returns `picture`, with the page now on it."""
        for image, left, top in self.patches(page):
            picture.paste(image, (left, top))
        return picture

    def band(self, rows: tuple[Row, ...]) -> Patch | None:
        if not rows:
            return None
        look = self.look
        return self._placed(self._box(rows[-look.rows :], look.rows), look.position, self._margin)

    def badge(self) -> Patch:
        """A tab on the band's inner edge, where a call's controls cannot cover it. It takes no row."""
        look, frame = self.look, self._frame_height
        pitch = min(BADGE_PITCH, 0.8 * PRESETS[look.preset].pitch) * frame
        line = typeface.set_line(look.font, BEING_SAVED, pitch * EM * 0.9)
        tab = Image.new("RGB", (even(line.width + pitch), even(pitch)), look.text_colour)
        tab.paste(look.band_colour, (round(pitch / 2), round((pitch - line.height) / 2)), line)
        band = self._placed(self._box((), look.rows), look.position, self._margin)
        top = band.top - tab.height if look.position == "bottom" else band.top + band.image.height
        return Patch(tab, band.left, top)

    def pinned(self, rows: tuple[str, ...]) -> Patch | None:
        """The pinned dose, as large as the captions, in a box that is no taller than its rows need."""
        if not rows:
            return None
        edge = "top" if self.look.position == "bottom" else "bottom"
        box = self._box(tuple(Row(0, text) for text in rows), len(rows))
        outline = max(1, round(self._frame_height * PADDING / 2.5))
        ImageDraw.Draw(box).rectangle(
            (0, 0, box.width - 1, box.height - 1), None, self.look.text_colour, outline
        )
        return self._placed(box, edge, CONTROLS[edge])

    @property
    def _margin(self) -> float:
        return CONTROLS[self.look.position] if self.look.margin is None else self.look.margin / 100

    @property
    def _frame_height(self) -> float:
        return min(self.size[1], self.size[0] / PRESETS[self.look.preset].aspect)

    def _box(self, rows: tuple[Row, ...], room_for: int) -> Image.Image:
        look, frame = self.look, self._frame_height
        size = PRESETS[look.preset].aspect * BOX_WIDTH * frame, (room_for * look.pitch + 2 * PADDING) * frame
        box = Image.new("RGB", (even(size[0]), even(size[1])), look.band_colour)
        pitch = look.pitch * frame
        em = pitch * EM
        widest = round((look.row_ems() + OVERHANG) * em)
        for n, row in enumerate(rows):
            top = PADDING * frame + n * pitch
            line = typeface.set_line(look.font, row.text, em)
            if line.width > widest:
                line = line.resize((widest, line.height), Image.Resampling.LANCZOS)
            if row.is_notice:  # inverse video, which needs no eye for colour
                box.paste(look.text_colour, (0, round(top), box.width, round(top + pitch)))
            ink = look.band_colour if row.is_notice else self._ink(row, line.size)
            left, line_top = round(INDENT * em), round(top + (pitch - line.height) / 2)
            box.paste(ink, (left, line_top), line)
            for start, stop in self._highlights(row, line.width):  # inverse video on those words alone
                area = start, round(top) - line_top, stop, round(top + pitch) - line_top
                letters = line.crop(area)
                highlight = Image.new("RGB", letters.size, look.text_colour)
                highlight.paste(look.band_colour, mask=letters)
                box.paste(highlight, (left + start, round(top)))
        return box

    def _highlights(self, row: Row, width: int) -> Iterator[tuple[int, int]]:
        """The left and right of the box round each run of changed words, in a row `width` pixels wide."""
        font = self.look.font
        text = typeface.fold(font, row.text)
        for span in changed_spans(row, partial(typeface.fold, font)):
            scale = width / typeface.ems(font, text)  # pixels to the em, even in a squeezed row
            start, stop = (typeface.ems(font, text[:at]) for at in span)
            yield round((start - HIGHLIGHT_PADDING) * scale), round((stop + HIGHLIGHT_PADDING) * scale)

    def _ink(self, row: Row, size: Size) -> str | Image.Image:
        """What to paint through the mask of a row's text."""
        look = self.look
        whole = typeface.ems(look.font, row.text)
        if not (look.shade and row.ratings and whole):
            return look.text_colour
        ink, colours = Image.new("RGB", size, look.text_colour), inks(look.text_colour, look.band_colour)
        for rating in row.ratings:
            left, right = (
                round(size[0] * typeface.ems(look.font, row.text[:at]) / whole)
                for at in (rating.start, rating.stop)
            )
            ink.paste(colours[shade_of(rating.confidence)], (left, 0, right, size[1]))
        return ink

    def _placed(self, box: Image.Image, edge: str, margin: float) -> Patch:
        width, height = self.size
        top = height * margin if edge == "top" else height * (1 - margin) - box.height
        return Patch(box, even((width - box.width) / 2), even(top))
