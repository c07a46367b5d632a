"""The tests of the operating system: who may open what, and whether speech can reach the disk."""

import os
import pwd
from collections.abc import Iterator
from pathlib import Path

from daemon.config import Config
from models.acoustic.store import ModelStore
from models.clinic.folder import ClinicFolder
from tools.cli.technician.discovery import Machine
from tools.cli.technician.encryption import is_in_memory
from tools.cli.technician.findings import Finding, failed, passed

PERMISSIONS, SWAP = "permissions", "swap"
READ, READ_WRITE, ENTER = os.R_OK, os.R_OK | os.W_OK, os.X_OK
UNITS = ("telecaption.service", "telecaption-room.service")


def needs(config: Config, machine: Machine, store: ModelStore, clinic: ClinicFolder) -> dict[Path, int]:
    """Each path that the service must open, and the access that it needs."""
    wanted: dict[Path, int] = {}
    for folder in (store.folder, clinic.path):
        wanted |= {folder: READ | ENTER} | dict.fromkeys(folder.glob("[!.]*"), READ)
    for name, node in machine.sound_cards().items():
        if name.split(",")[0] in f"{config.capture.device} {config.capture.line_device}":
            wanted[node] = READ_WRITE
    wanted |= {file: READ for page in config.page for file in (page.certificate, page.key) if file}
    paths = [settings.path for _, settings in config.devices()]
    paths += [each.output for each in config.burn_in]
    paths += [each.gpio_chip for each in config.oled if each.is_on_spi]
    if any(each.output.lower() == "hdmi" for each in config.burn_in):
        paths += map(str, machine.graphics_cards())
    return wanted | {Path(each): READ_WRITE for each in map(str, paths) if each.startswith("/")}


def check_permissions(user: str, wanted: dict[Path, int]) -> tuple[Finding, list[Path]]:
    """The finding, and the denied paths. It reads only owners and modes, so it does not need root."""
    try:
        account = pwd.getpwnam(user)
    except KeyError:
        return failed(PERMISSIONS, f"there is no user {user}. Run the installer again"), []
    groups = os.getgrouplist(user, account.pw_gid)

    def obstacles(path: Path, access: int) -> Iterator[Path]:
        real = Path(os.path.realpath(path))
        for each, bits in [*((folder, ENTER) for folder in reversed(real.parents)), (real, access)]:
            if not os.path.exists(each):  # noqa: PTH110 - another test reports a missing path
                return
            found = each.stat()
            shift = 6 if found.st_uid == account.pw_uid else 3 if found.st_gid in groups else 0
            if account.pw_uid and (found.st_mode >> shift) & bits != bits:
                yield each

    denied = {path: first for path, bits in wanted.items() if (first := next(obstacles(path, bits), None))}
    if not denied:
        return passed(PERMISSIONS, f"{user} can open the config, the devices, the model and the clinic"), []
    remedies = dict.fromkeys(_remedy(user, each) for each in denied.values())
    return failed(PERMISSIONS, f"{user} cannot open {'; nor '.join(remedies)}"), list(denied)


def _remedy(user: str, path: Path) -> str:
    if not path.is_char_device():
        return f"{path}: run chgrp {user} and chmod g+rX on it"
    if path.stat().st_gid and (path.stat().st_mode >> 3) & READ_WRITE == READ_WRITE:
        return f"{path}: add {user} to its group, and restart both services"
    return f"{path}: give it to the group {user} in a udev rule"


def check_swap(root: Path) -> Finding:
    """Test that speech cannot be swapped to disk. Core dumps need no test: each process forbids its own."""
    swaps = root / "proc/swaps"
    areas = [line.split()[0] for line in swaps.read_text().splitlines()[1:]] if swaps.exists() else []
    if not (on_disk := [each for each in areas if not is_in_memory(each)]):
        return passed(SWAP, "none is on a disk")
    # The units forbid swap, but a kernel with no memory controller ignores them.
    services = root / "sys/fs/cgroup/system.slice"
    limits = [services / unit / "memory.swap.max" for unit in UNITS if (services / unit).exists()]
    can_limit = (services / "memory.swap.max").exists()
    if can_limit and all(each.exists() and each.read_text().strip() == "0" for each in limits):
        return passed(SWAP, "the services are kept out of it")
    return failed(SWAP, f"speech could be written to {on_disk[0]}. Run swapoff -a, and remove it for good")
