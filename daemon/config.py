"""The config file: one TOML section for each device in the room, and a few for its rules."""

import tomllib
from collections.abc import Iterator
from difflib import SequenceMatcher, get_close_matches
from pathlib import Path
from typing import Any, Literal, Self, get_args

from pydantic import BaseModel, Field, ValidationError, model_validator
from pydantic_core import ErrorDetails

from daemon.common.errors import ConfigError
from daemon.settings import (
    CaptureSettings,
    PaceSettings,
    PageSettings,
    ReadingSettings,
    ReviewSettings,
    TranscriptSettings,
    VisitSettings,
)
from hw.device import DeviceSettings, Settings, Several
from hw.encoder.caption_encoder import EncoderSettings
from hw.panel.board import BoardSettings
from hw.panel.keypad import KeypadSettings
from hw.panel.oled import OledSettings
from hw.panel.tower_light import TowerSettings
from hw.video.burn_in import BurnInSettings
from hw.video.framebuffer import FramebufferSettings
from models.language.documents import read_text

INSTALLED = Path("/etc/telecaption/config.toml")
LARGEST_BYTES = 100_000
UNKNOWN = "extra_forbidden"


class Config(Settings):
    version: Literal[1] = 1
    capture: CaptureSettings = CaptureSettings()
    visit: VisitSettings = VisitSettings()
    reading: ReadingSettings = ReadingSettings()
    pace: PaceSettings = PaceSettings()
    review: ReviewSettings = ReviewSettings()
    transcripts: TranscriptSettings = TranscriptSettings()
    burn_in: Several[BurnInSettings] = Field((), title="video output")
    framebuffer: Several[FramebufferSettings] = Field((), title="HDMI output")
    encoder: Several[EncoderSettings] = Field((), title="caption encoder")
    board: Several[BoardSettings] = Field((), title="button board")
    tower_light: Several[TowerSettings] = Field((), title="tower light")
    oled: Several[OledSettings] = Field((), title="display")
    keypad: Several[KeypadSettings] = Field((), title="pedal or keypad")
    page: Several[PageSettings] = Field((), title="doctor's page")

    def devices(self) -> Iterator[tuple[str, DeviceSettings]]:
        """Yields each device's name in plain words, and its settings."""
        for key, field in type(self).model_fields.items():
            if field.title:
                yield from ((field.title, settings) for settings in getattr(self, key))

    def starting_live(self) -> Self:
        return self.model_copy(update={"visit": self.visit.model_copy(update={"start_paused": False})})

    @model_validator(mode="after")
    def _one_page(self) -> Self:
        if len(self.page) > 1:  # each would pass the other's pairing code on to its browsers
            raise ValueError("there is more than one [[page]]; keep one, which serves several browsers")
        return self

    @model_validator(mode="after")
    def _one_device_a_port(self) -> Self:
        paths = [settings.path for _, settings in self.devices()]
        paths += [each.output.lower() for each in self.burn_in if " " not in each.output]
        paths += ["hdmi" for each in self.framebuffer if each.path == "/dev/fb0"]
        if twice := next((path for path in paths if paths.count(path) > 1), None):
            raise ValueError(f"two devices are at {twice}; give each its own")
        return self

    @model_validator(mode="after")
    def _held_text_can_be_sent(self) -> Self:
        self.review.require_sender(settings for _, settings in self.devices())
        return self


def load_config(path: Path) -> Config:
    if path.stat().st_size > LARGEST_BYTES or not path.is_file():
        raise ConfigError(f"{path} is not a config file of at most {LARGEST_BYTES:,} bytes")
    try:
        return Config.model_validate(_in_lower_case(tomllib.loads(read_text(path))))
    except ValidationError as error:
        # Another version, or a misspelt key, causes other errors.
        cause = max(error.errors(), key=lambda each: (each["loc"] == ("version",), each["type"] == UNKNOWN))
        raise ConfigError(f"{path}: {_explained(cause)}") from None
    except ValueError as error:
        raise ConfigError(
            f'{path}: {error}; each line is a [section], or key = "text", a number or true'
        ) from None


def section_of(key: str) -> type[BaseModel]:
    kind: Any = Config.model_fields[key].annotation
    return next(iter(get_args(kind)), kind)


def _in_lower_case(value: Any) -> Any:
    if not isinstance(value, dict):
        return list(map(_in_lower_case, value)) if isinstance(value, list) else value
    lowered: dict[str, Any] = {}
    for key, inner in value.items():
        if (plain := key.lower().replace("-", "_")) in lowered:
            raise ValueError(f"{plain} is given twice")
        lowered[plain] = _in_lower_case(inner)
    return lowered


def _explained(error: ErrorDetails) -> str:
    names = [part for part in error["loc"] if isinstance(part, str)][:2]
    place = f"[{names[0]}] {names[1]}" if len(names) == 2 else "".join(names)
    if len(error["loc"]) > 1 and isinstance(nth := error["loc"][1], int) and nth:
        place += f" in section {nth + 1} of its kind"
    if error["type"] == UNKNOWN:
        known = list((section_of(names[0]) if len(names) == 2 else Config).model_fields)
        close = " or ".join(_closest(names[-1], known))
        return f"{place} is unknown; " + (f"did you mean {close}?" if close else f"use {', '.join(known)}")
    if error["type"] == "missing":
        return f"{place} {'has too few values' if isinstance(error['loc'][-1], int) else 'is missing'}"
    if error["type"] == "value_error":
        return f"{place}{': ' if place else ''}{error['ctx']['error']}"
    if names == ["version"]:
        return f"it is a version {error['input']} config, and this release reads version 1"
    if len(names) == 1:
        return f"{place} must be a section: write [{place}], with its keys below"
    return f"{place} is {error['input']!r}; {error['msg'].replace('Input should', 'it must')}"


def _closest(name: str, known: list[str]) -> list[str]:
    """Returns the closest known names. Several may tie, as "pace" and "page" do for "pase"."""
    likeness = {each: SequenceMatcher(None, each, name).ratio() for each in get_close_matches(name, known)}
    return sorted(each for each in likeness if likeness[each] == max(likeness.values()))
