"""The page's section of the config file."""

from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Self

from pydantic import AfterValidator, Field, model_validator

from hw.device import Control, Device, DeviceSettings, Report, Several
from models.files import state_home

USUAL_PORT, LOWEST_PORT, HIGHEST_PORT = 8443, 1024, 65535
LONGEST_LABEL = 63


def own_address(text: str) -> str:
    """As a browser writes it."""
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

    def open(self, report: Report) -> Device:
        from daemon.page.server import PageServer  # a room with no page does without aiohttp

        return PageServer(self, report)
