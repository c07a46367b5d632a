"""The sections of the config file for all but the devices of `hw`. A key's docstring is its manual entry."""

from collections.abc import Iterable
from enum import StrEnum
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from daemon.protocol.commands import Hold
from hw.device import Control, DeviceSettings, Settings, Several
from models.files import state_home

USUAL_PORT, LOWEST_PORT, HIGHEST_PORT = 8443, 1024, 65535
LONGEST_LABEL = 63


class Separation(StrEnum):
    ECHO = "echo"
    ENERGY = "energy"


class CaptureSettings(Settings):
    """The sound card. An option of `run` overrides the key of the same name."""

    device: str = "default"
    """An ALSA capture device, such as `hw:CARD=USB,DEV=0`."""
    line_device: str | None = None
    """A second card, for the line. `device` is then the lapel's, and both channels may be 0."""
    lapel_channel: int = Field(0, ge=0, le=63)
    """The doctor's microphone: 0 is left, 1 right."""
    line_channel: int = Field(1, ge=0, le=63)
    """The call's line-out."""
    separation: Separation = Separation.ECHO
    """`energy` is only for a doctor who wears a headset."""

    @property
    def has_two_cards(self) -> bool:
        return self.line_device not in (None, "", self.device)

    @model_validator(mode="after")
    def _each_its_own_channel(self) -> Self:
        if clash := self.clash():
            raise ValueError(clash)
        return self

    def clash(self) -> str:
        """What is wrong with the channels, if anything. Options are not validated as the file is."""
        if self.has_two_cards or self.lapel_channel != self.line_channel:
            return ""
        return (
            f"the lapel's channel and the line's are both {self.line_channel}; "
            "give each its own, or name a second card as line_device"
        )

    def overridden(self, **options: object) -> Self:
        return self.model_copy(update={key: value for key, value in options.items() if value is not None})


class ReadingSettings(Settings):
    """How long the patient has to read."""

    hold_seconds: float = Field(2.0, ge=0.5, le=5)
    """A row stays at least this long after its last word, unless new words have waited over 2 s."""
    clear_seconds: float = Field(10.0, ge=5, le=120)
    """The rows clear after this long with no new word."""
    pin_seconds: float = Field(20.0, ge=0, le=120)
    """A picture keeps the latest instruction with a dose for this long. 0 turns that off."""


class PaceSettings(Settings):
    """The speech-rate light, in words a minute."""

    amber_above: int = Field(150, ge=60, le=400)
    """Green up to this."""
    red_above: int = Field(190, ge=60, le=400)
    """Amber up to this."""

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.red_above <= self.amber_above:
            raise ValueError(
                f"red_above ({self.red_above}) must be more than amber_above ({self.amber_above})"
            )
        return self


class ReviewSettings(Settings):
    """Whether the doctor checks captions before the patient sees them."""

    hold: Hold = Hold.OFF
    """Which sentences wait: "all", or those with a "doubtful" dose or drug. Each visit starts so."""

    def require_sender(self, devices: Iterable[DeviceSettings]) -> None:
        if self.hold is not Hold.OFF and not any(Control.HOLD in each.controls for each in devices):
            raise ValueError(
                f'[review] hold is "{self.hold}", and nothing could send held text; '
                'enable the doctor\'s page, give a [[board]] or [[keypad]] a hold button, or use "off"'
            )


class VisitSettings(Settings):
    """When the box listens."""

    start_paused: bool = True
    """Wait for the pause button after boot and after a new visit, or the corridor is captioned."""
    end_after_seconds: float = Field(300, ge=60, le=7200)
    """This much silence on both channels ends the visit. The last 30 s are a warning."""
    dead_lapel_seconds: float = Field(3, ge=1, le=3600)
    """A lapel with not even hiss for this long is a fault. Raise it for a microphone with a noise gate."""


class TranscriptSettings(Settings):
    """Whether a visit's words may be stored."""

    allowed: bool = False
    """Let the doctor turn on a transcript of both speakers, for one visit at a time."""
    keep_days: int = Field(7, ge=1, le=365)
    """A transcript is deleted this long after it began. Raising it does not lengthen an older one's life."""


def own_address(text: str) -> str:
    """Checks that the text is one IP address, and returns it as a browser writes it."""
    try:
        address = ip_address(text)
    except ValueError:
        raise ValueError(f"{text!r} is not an IP address, such as 192.168.1.20") from None
    is_link_local_v6 = address.version == 6 and address.is_link_local  # a browser cannot name its link
    is_mapped = getattr(address, "ipv4_mapped", None) is not None
    if address.is_unspecified or address.is_multicast or is_link_local_v6 or is_mapped or "%" in text:
        raise ValueError(f"the page cannot be at {text}; name one address of this box")
    return str(address)


def host_name(text: str) -> str:
    labels = (name := text.lower()).split(".")
    are_plain = all(each.replace("-", "").isalnum() and len(each) <= LONGEST_LABEL for each in labels)
    if not (name.isascii() and are_plain) or labels[-1].isdigit():
        raise ValueError(f"{text!r} is not a host name, such as room3.clinic.example")
    return name


class PageSettings(DeviceSettings):
    """The doctor's page. `telecaption page enable` writes this one section, and opens the network."""

    address: Annotated[str, AfterValidator(own_address)] = "127.0.0.1"
    """The one address of this box to listen at."""
    port: int = Field(USUAL_PORT, ge=LOWEST_PORT, le=HIGHEST_PORT)
    """Its TCP port."""
    host_names: Several[Annotated[str, AfterValidator(host_name)]] = ()
    """Any names that browsers use for that address. A request by another name is refused."""
    certificate: Path | None = None
    """A PEM file, required unless the address is loopback."""
    key: Path | None = None
    """The certificate's private key, as a PEM file with no passphrase."""
    state_dir: Path | None = None
    """Where pairings are kept, instead of the service's state folder."""
    clinic_dir: Path | None = None
    """Where a taught word is added. Set it only if recognition is run with --clinic-dir."""

    @model_validator(mode="after")
    def _require_tls(self) -> Self:
        if (self.certificate is None) != (self.key is None):
            raise ValueError("give both certificate and key")
        if not self.certificate and not self.is_loopback:
            raise ValueError(f"{self.address} needs a certificate and a key; run `telecaption page enable`")
        return self

    @property
    def is_loopback(self) -> bool:
        return ip_address(self.address).is_loopback

    @property
    def origins(self) -> tuple[str, ...]:
        """Every way that a browser may name the page."""
        literal = f"[{self.address}]" if ":" in self.address else self.address
        hosts = (literal, *self.host_names, *(["localhost"] if self.is_loopback else []))
        return tuple(f"{'https' if self.certificate else 'http'}://{host}:{self.port}" for host in hosts)

    @property
    def state(self) -> Path:
        return self.state_dir or state_home()

    @property
    def path(self) -> str:
        return self.origins[0]

    @property
    def controls(self) -> set[Control]:
        return {Control.HOLD}
