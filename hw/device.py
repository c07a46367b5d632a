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

    PAUSE = auto()  # pauses or resumes
    LONG_PAUSE = auto()  # pause, held down; twice over, it turns a transcript on or off
    NEW_VISIT = auto()
    NEXT_PROFILE = auto()  # new visit, held down
    HOLD = auto()  # holds or sends; reported on release, since a long press is IGNORE_LINE
    IGNORE_LINE = auto()
    MUTE_KEY = auto()  # pressed; a key does not say whether the call is now muted
    MUTED = auto()  # a contact's state, reported when it is first known and whenever it changes
    UNMUTED = auto()


LONG_PRESS_S, LONG_PAUSE_S = 1.5, 3.0
Report = Callable[[Control], None]

Item = TypeVar("Item")
Several = Annotated[  # in the config, a single item needs no brackets
    tuple[Item, ...], BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])
]


@dataclass(frozen=True)
class Wait:
    """When a device wants its next update, if the view has not changed by then."""

    seconds: float = 1.0
    readable: tuple[int, ...] = ()  # or as soon as one of these descriptors has input
    trouble: str = ""  # a fault that it works on through, in words for the doctor's display


class Device(Protocol):
    """A device, on a thread of its own. After a DeviceError or an OSError it is closed, and opened anew."""

    def update(self, view: View) -> Wait:
        """Moves towards `view`, and returns at once. Views in between may have been skipped."""

    def close(self) -> None:
        """Releases the device within a second, without raising. If it still works, it is left blank."""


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
        """Where the device is plugged in."""

    def open(self, report: Report) -> Device:
        """Opens the device, or raises a DeviceError or an OSError. The room opens the page itself."""
        raise NotImplementedError

    def layout(self) -> Layout | None:
        """The space for captions, or None if the device is not one of the patient's outputs."""
        return None

    @property
    def display_height(self) -> int:
        """The height of the doctor's display in pixels, or 0 if the device has none."""
        return 0

    @property
    def controls(self) -> set[Control]:
        """The controls that the device can report."""
        return set()
