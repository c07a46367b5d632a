"""Turns the page on and off on an installed box, or in an image of one."""

import os
import subprocess
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from ipaddress import ip_address, ip_network
from pathlib import Path

from daemon.common.errors import REFUSALS, ConfigError
from daemon.config import INSTALLED, Config, load_config
from daemon.room.web.pairings import PairingsFile
from daemon.settings import PageSettings
from tools.cli.page_setup import certificates, network
from tools.cli.page_setup.certificates import Identity
from tools.cli.page_setup.changes import all_or_nothing
from tools.cli.technician.config_draft import ConfigDraft

USER, ROOM = "telecaption", "telecaption-room.service"
UNIT = Path("/etc/systemd/system") / ROOM
DROP_IN = Path(f"{UNIT}.d/page.conf")
FOLDER = INSTALLED.with_name("page")
CERTIFICATE, KEY, AUTHORITY = (FOLDER / name for name in ("certificate.pem", "key.pem", "authority.crt"))
CLINIC, STATE = Path("/opt/telecaption/clinic"), Path("/var/lib/telecaption")
NO_DISPLAY = (
    "the config has no display for the doctor, and a browser is paired by a code on it; "
    "add an [[oled]], or a [[board]] with a display"
)


@dataclass(frozen=True)
class InstalledBox:
    root: Path

    def at(self, path: Path) -> Path:
        return self.root / path.relative_to(path.anchor)

    @property
    def is_this_machine(self) -> bool:
        return self.root.resolve() == Path("/")

    def enable(self, page: PageSettings, clients: Sequence[network.Network], identity: Identity) -> None:
        draft, group = ConfigDraft(self.at(INSTALLED)), self._group()
        in_use = list(zip(draft.values("page", "address"), draft.values("page", "port"), strict=True))
        if self.is_this_machine and (page.address, str(page.port)) not in in_use:
            network.require_free(page.address, page.port)
        keys = page.model_dump(mode="json", include={"address", "port", "certificate", "key"})
        draft.set("page", keys | {"host_names": list(page.host_names) or None}, is_device=True)
        if not has_display(draft.validated()):
            raise ConfigError(NO_DISPLAY)
        with all_or_nothing(self.restart_room) as changes:
            changes.write(self.at(KEY), identity.key_pem, 0o640, group)
            changes.write(self.at(CERTIFICATE), identity.chain_pem)
            if identity.authority:
                changes.write(self.at(AUTHORITY), identity.authority.public_bytes(certificates.PEM))
            else:
                changes.remove(self.at(AUTHORITY))
            changes.write(
                self.at(DROP_IN), network.drop_in(page.address, page.port, clients, CLINIC).encode()
            )
            changes.let_group_write(self.at(CLINIC), may=True)
            changes.remember(self.at(INSTALLED).resolve())
            draft.save()  # the config goes last, so that a power cut leaves the page off or complete

    def disable(self) -> None:
        draft, pairings = ConfigDraft(self.at(INSTALLED)), self.pairings()
        draft.remove("page")
        with all_or_nothing(self.restart_room) as changes:
            changes.remember(self.at(INSTALLED).resolve())
            draft.save()
            for path in (DROP_IN, KEY, CERTIFICATE, AUTHORITY):
                changes.remove(self.at(path))
            changes.let_group_write(self.at(CLINIC), may=False)
        pairings.remove()
        for folder in (FOLDER, DROP_IN.parent):
            with suppress(OSError):  # the folder stays if the clinic has other files in it
                self.at(folder).rmdir()

    def require_installed(self) -> None:
        if not (self.at(UNIT).exists() and self.at(INSTALLED).exists()):
            raise ConfigError(f"no box is installed under {self.root}; run tools/install first")

    def usual_clients(self, address: str) -> network.Network:
        if ip_address(address).is_loopback:
            return ip_network("::1" if ":" in address else "127.0.0.0/8")
        if not self.is_this_machine:
            raise ConfigError("an image is on no network; name the tablets or their subnet with --client")
        return network.subnet_of(address)

    def identity_for(self, page: PageSettings) -> Identity:
        """The certificate in use if it is still valid, so that tablets need not trust a new one."""
        is_ours = self.at(AUTHORITY).exists()
        if self.at(CERTIFICATE).exists() and not is_ours:
            kept = Identity.read(self.at(CERTIFICATE), self.at(KEY))
            if fault := certificates.fault_of(kept.chain[0], page.address, page.host_names):
                raise ConfigError(
                    f"the clinic's certificate {fault}. Give another, or run `telecaption page disable` first"
                )
            return kept
        with suppress(*REFUSALS):
            kept = Identity.read(self.at(CERTIFICATE), self.at(KEY))
            own = kept.chain[0]
            if (
                certificates.time_left(own) > certificates.RENEW_WITHIN
                and certificates.covers(own, page.address)
                and not certificates.fault_of(own, page.address, page.host_names)
            ):
                return replace(kept, authority=certificates.read_chain(self.at(AUTHORITY))[0])
        return Identity.made(page.address, page.host_names)

    def pairings(self) -> PairingsFile:
        pages: Sequence[PageSettings] = ()
        with suppress(*REFUSALS):  # a broken config must not prevent revoking
            pages = load_config(self.at(INSTALLED)).page
        return PairingsFile(self.at(next((each.state_dir for each in pages if each.state_dir), STATE)))

    def restart_room(self) -> None:
        if not (self.is_this_machine and Path("/run/systemd/system").is_dir()):
            return
        for command in (["daemon-reload"], ["restart", ROOM]):
            if subprocess.run(["systemctl", *command], check=False).returncode:
                raise ConfigError(
                    f"the room did not restart, so nothing is changed; see journalctl -u {ROOM}"
                )

    def _group(self) -> int:
        rows = (line.split(":") for line in self.at(Path("/etc/group")).read_text().splitlines())
        if not (found := [int(row[2]) for row in rows if row[0] == USER]):
            raise ConfigError(f"there is no group {USER}; run tools/install again")
        return found[0] if os.geteuid() == 0 else -1


def has_display(config: Config) -> bool:
    return any(settings.display_height for _, settings in config.devices())


@contextmanager
def as_owner_of(folder: Path) -> Iterator[None]:
    """Act as the folder's owner, so that the service can read the files and its links cannot mislead root."""
    if os.geteuid() != 0:
        yield
        return
    owner, group = folder.stat(), os.getegid()
    os.setegid(owner.st_gid)
    os.seteuid(owner.st_uid)
    try:
        yield
    finally:
        os.seteuid(0)
        os.setegid(group)
