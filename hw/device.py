"""The one interface to every device in the room, and to its section of the config file."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, EnumType, auto
from typing import Annotated, Any, Literal, Protocol, TypeVar, Union, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, ConfigDict, ValidationInfo, field_validator

from hw.views import Layout, View


class Control(Enum):
    """Something that the doctor did."""

    PAUSE = auto()  # or resume
    LONG_PAUSE = auto()  # pause, held down; twice over, it turns a transcript on or off
    NEW_VISIT = auto()
    NEXT_PROFILE = auto()  # new visit, held down
    HOLD = auto()  # or send; reported on release, since the same button held down is the next
    IGNORE_LINE = auto()
    MUTE_KEY = auto()  # pressed; a key does not say whether the call is now muted
    MUTED = auto()  # a contact's state, reported when it is first known and whenever it changes
    UNMUTED = auto()


LONG_PRESS_S, LONG_PAUSE_S = 1.5, 3.0
Report = Callable[[Control], None]

Item = TypeVar("Item")
Several = Annotated[  # in the config, one needs no brackets
    tuple[Item, ...], BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])
]


@dataclass(frozen=True)
class Wait:
    """When a device wants its next update, if the view has not changed by then."""

    seconds: float = 1.0
    readable: tuple[int, ...] = ()  # or as soon as one of these descriptors has input
    trouble: str = ""  # a fault that it works on through, in words for the doctor's display


class Device(Protocol):
    """It has a thread to itself. After a DeviceError or an OSError it is closed, and opened anew."""

    def update(self, view: View) -> Wait:
        """Move towards `view`, and return at once. Views in between may have been skipped."""

    def close(self) -> None:
        """Let go, within a second and without raising. If it still works, leave it blank and dark."""


class Settings(BaseModel):
    """A section of the config file. A key's docstring is its entry in the manual."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False)

    @field_validator("*", mode="before")
    @classmethod
    def _choice_in_any_case(cls, value: object, info: ValidationInfo) -> object:
        choices = choices_of(cls.model_fields[str(info.field_name)].annotation)
        typed = "none" if value is False else str(value).lower()
        return next((each for each in choices if str(each).lower() == typed), value)


def choices_of(kind: Any) -> tuple[object, ...]:
    """The values that a key may have, if they are few."""
    if get_origin(kind) is Literal:
        return get_args(kind)
    if get_origin(kind) is Union:
        return tuple(choice for each in get_args(kind) for choice in choices_of(each))
    return tuple(kind) if isinstance(kind, EnumType) else ()


class DeviceSettings(Settings, ABC):
    @property
    @abstractmethod
    def path(self) -> str:
        """Where it is plugged in."""

    def open(self, report: Report) -> Device:
        """Raises a DeviceError or an OSError if it is absent. The room opens its own page."""
        raise NotImplementedError

    def layout(self) -> Layout | None:
        """Only the patient's outputs have one."""
        return None

    @property
    def display_height(self) -> int:
        """Of the doctor's display in pixels, or 0 if it has none."""
        return 0

    @property
    def controls(self) -> set[Control]:
        """Those that it can report."""
        return set()
