import fcntl
import struct
from pathlib import Path

import pytest

from tools.cli.technician.encryption import FS_ENCRYPT_FL, check_encryption

FOLDER = Path("/var/lib/my box/transcripts")
PLAIN, UNKNOWN = "is not encrypted. Put it on", "cannot tell"
DEVICES = {  # each has its device-mapper UUID, and the devices under it
    "sda": ("", []),
    "zram0": ("", []),
    "loop0": ("", []),
    "luks": ("CRYPT-LUKS2-1-a", ["sda"]),
    "luks2": ("CRYPT-PLAIN-b", ["sda"]),
    "verity": ("CRYPT-VERITY-1-c", ["sda"]),
    "md0": ("", ["luks", "luks2"]),
    "md1": ("", ["luks", "sda"]),
    "lvm0": ("LVM-a", ["md0"]),
    "lvm1": ("LVM-b", ["md1"]),
}


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


def machine(root, kind, device):
    block = root / "sys/devices"
    for name, (uuid, lower) in DEVICES.items():
        (block / name / "dm").mkdir(parents=True)
        (block / name / "dm/uuid").write_text(uuid)
        (block / name / "p1").mkdir()
        (block / name / "p1/partition").touch()
        for each in lower:
            link(block / name / "slaves" / each, block / each)
    for name in device.split():
        link(root / "sys/fs/btrfs/id/devices" / name, block / name)
    link(root / "sys/dev/block/9:1", block / device)
    link(root / "sys/dev/block/8:0", block / "sda")
    (root / "proc/self").mkdir(parents=True)
    (root / "proc/self/mountinfo").write_text(
        f"2 1 9:1 / /var/lib/my\\040box rw shared:1 - {kind} /dev/{device.split()[0]} rw\n"
        "1 0 8:0 / / rw - ext4 /dev/sda rw\n3 1 0:5 / /var/lib/my rw - tmpfs tmpfs rw\n"
    )
    return root


@pytest.mark.parametrize(
    ("kind", "device", "detail"),
    [
        *(("ext4", each, "transcripts is encrypted") for each in ("luks", "lvm0", "md0/p1")),
        *(("ext4", each, PLAIN) for each in ("sda/p1", "verity", "md1", "lvm1")),
        ("btrfs", "luks luks2", "transcripts is encrypted"),
        ("btrfs", "luks sda", PLAIN),
        ("ext4", "zram0", "in memory"),
        ("tmpfs", "none", "in memory"),
        ("ext4", "loop0", UNKNOWN),
        ("nfs4", "none", UNKNOWN),
    ],
)
def test_it_passes_only_if_every_path_to_a_disk_is_encrypted(tmp_path, kind, device, detail):
    finding = check_encryption(machine(tmp_path, kind, device), FOLDER)
    assert detail in finding.detail
    assert finding.has_failed == (detail in (PLAIN, UNKNOWN))


def test_a_link_out_of_an_encrypted_disk_fails(tmp_path):
    link(machine(tmp_path, "ext4", "luks") / FOLDER.relative_to("/"), tmp_path / "srv")
    assert PLAIN in check_encryption(tmp_path, FOLDER).detail


def test_it_cannot_tell_without_a_table_of_mounts(tmp_path):
    finding = check_encryption(tmp_path, FOLDER)
    assert (finding.has_failed, UNKNOWN in finding.detail) == (True, True)


def test_fscrypt_passes_on_a_plain_disk(tmp_path, monkeypatch):
    monkeypatch.setattr(fcntl, "ioctl", lambda *_: struct.pack("ii", FS_ENCRYPT_FL, 0))
    assert not check_encryption(machine(tmp_path, "ext4", "sda"), FOLDER).has_failed
