"""Tests that saved transcripts cannot reach a disk unencrypted. System files are read under `root`."""

import fcntl
import os
import re
import struct
from collections.abc import Iterator
from enum import Enum, auto
from pathlib import Path

from tools.cli.technician.findings import Finding, failed, passed

ENCRYPTION = "encryption"
REMEDY = "Put it on a LUKS volume or encrypt it with fscrypt, or set allowed = false under [transcripts]"
MEMORY_FILE_SYSTEMS = ("tmpfs", "ramfs")
CIPHER_UUID = re.compile(r"CRYPT-(LUKS\d|PLAIN|LOOPAES|TCRYPT|BITLK)-")  # VERITY and INTEGRITY do not encrypt
FS_IOC_GETFLAGS, FS_ENCRYPT_FL = 0x80006601 | struct.calcsize("l") << 16, 0x800


class Storage(Enum):
    MEMORY = auto()
    ENCRYPTED = auto()
    PLAIN = auto()
    UNKNOWN = auto()


def is_in_memory(device: str) -> bool:
    return bool(re.fullmatch(r"z?ram\d+", device.removeprefix("/dev/")))


def check_encryption(root: Path, folder: Path) -> Finding:
    try:
        found = _storage_of(root.resolve(), folder)
    except OSError as error:
        return failed(ENCRYPTION, f"cannot tell whether {folder} is encrypted: {error.strerror}. {REMEDY}")
    if Storage.PLAIN in found:
        return failed(ENCRYPTION, f"{folder} is on a disk that is not encrypted. {REMEDY}")
    if Storage.UNKNOWN in found or not found:
        return failed(ENCRYPTION, f"cannot tell whether {folder} is encrypted. {REMEDY}")
    return passed(ENCRYPTION, f"{folder} is {'encrypted' if Storage.ENCRYPTED in found else 'in memory'}")


def _storage_of(root: Path, folder: Path) -> set[Storage]:
    """The kinds of storage that the folder's files reach. The folder need not exist yet."""
    real = Path(os.path.realpath(root / folder.absolute().relative_to("/")))
    if _has_fscrypt(next(each for each in (real, *real.parents) if each.exists())):
        return {Storage.ENCRYPTED}
    mounts = {}
    for line in (root / "proc/self/mountinfo").read_text(errors="surrogateescape").splitlines():
        if fields := re.match(r"\S+ \S+ (\S+) \S+ /(\S*) .*?- (\S+) (\S*)", line):
            number, point, kind, source = (_unescaped(each) for each in fields.groups())
            mounts[root / point] = number, kind, source  # a later mount hides an earlier one
    if not (mount := next((mounts[each] for each in (real, *real.parents) if each in mounts), None)):
        return {Storage.UNKNOWN}
    number, kind, source = mount
    if kind in MEMORY_FILE_SYSTEMS:
        return {Storage.MEMORY}
    devices = [root / "sys/dev/block" / number]
    if kind == "btrfs":  # its mount has no device number, and names only one of its disks
        name = Path(os.path.realpath(root / source.lstrip("/"))).name
        devices = [
            each for one in root.glob(f"sys/fs/btrfs/*/devices/{name}") for each in one.parent.iterdir()
        ]
    return {each for device in devices for each in _storage_under(device)}


def _storage_under(link: Path) -> Iterator[Storage]:
    """Follows a block device in sysfs down every path, through partitions, LVM and RAID."""
    device = Path(os.path.realpath(link))
    uuid = device / "dm/uuid"
    if not device.exists() or device.name.startswith(("loop", "nbd")):
        yield Storage.UNKNOWN
    elif is_in_memory(device.name):
        yield Storage.MEMORY
    elif uuid.exists() and CIPHER_UUID.match(uuid.read_text()):
        yield Storage.ENCRYPTED
    elif lower := [device.parent] if (device / "partition").exists() else list(device.glob("slaves/*")):
        for each in lower:
            yield from _storage_under(each)
    else:
        yield Storage.PLAIN


def _has_fscrypt(folder: Path) -> bool:
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        return bool(
            struct.unpack_from("i", fcntl.ioctl(descriptor, FS_IOC_GETFLAGS, bytes(8)))[0] & FS_ENCRYPT_FL
        )
    except OSError:  # the file system has no such flags
        return False
    finally:
        os.close(descriptor)


def _unescaped(field: str) -> str:
    return re.sub(r"\\([0-7]{3})", lambda octal: chr(int(octal[1], 8)), field)
