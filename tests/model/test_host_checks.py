import os
import pwd
import tempfile
from pathlib import Path

import pytest

from daemon.config import Config
from models.acoustic.store import MANIFEST, WEIGHTS, ModelStore
from models.clinic.folder import ClinicFolder
from tools.cli.technician.discovery import Machine
from tools.cli.technician.findings import Verdict
from tools.cli.technician.host import READ, check_permissions, check_swap, needs
from tools.cli.technician.recognition import check_recognition, check_speed

SERVICES = "sys/fs/cgroup/system.slice"


def put(root, files):
    """Text makes a file, and a Path makes a link to it."""
    for name, content in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        if isinstance(content, Path):
            (root / name).symlink_to(root / content)
        else:
            (root / name).write_text(content)
    return root


def test_devices_are_found_once_by_their_stable_names(tmp_path):
    nodes = "snd/pcmC1D0c snd/pcmC0D3p ttyACM0 ttyUSB0 video0 video1 fb0 input/event3".split()
    links = {
        "serial/by-id/usb-Uno": "ttyACM0",
        "serial/by-id/usb-Unplugged": "ttyACM9",
        "serial/by-path/usb-0:1": "ttyACM0",
        "serial/by-path/usb-0:2": "ttyUSB0",
        "v4l/by-id/usb-Cam-video-index0": "video0",
        "v4l/by-id/usb-Cam-video-index1": "video1",
        "input/by-id/usb-Pedal-event-kbd": "input/event3",
    }
    put(tmp_path / "dev", dict.fromkeys(nodes, "") | {name: Path(node) for name, node in links.items()})
    machine = Machine(
        put(tmp_path, {"sys/class/sound/card1/id": "USB\n", "sys/class/sound/card0/id": "HDMI"})
    )
    assert list(machine.sound_cards()) == ["hw:CARD=USB,DEV=0"]
    assert machine.serial_ports() == ["/dev/serial/by-id/usb-Uno", "/dev/serial/by-path/usb-0:2"]
    assert machine.cameras() == ["/dev/v4l/by-id/usb-Cam-video-index0"]
    assert machine.screens() == ["/dev/fb0"]
    assert machine.keypads() == ["/dev/input/by-id/usb-Pedal-event-kbd"]


def test_twin_adapters_are_named_by_their_sockets(tmp_path):
    for n in (0, 1):
        usb, node = f"sys/devices/1-{n}", Path(f"dev/ttyUSB{n}")
        put(
            tmp_path,
            {node: "", f"{usb}/idVendor": "1a86", f"{usb}/idProduct": "7523", f"{usb}/port/uevent": ""},
        )
        put(
            tmp_path,
            {f"sys/class/tty/{node.name}/device": Path(usb, "port"), f"dev/serial/by-path/{n}": node},
        )
    put(tmp_path, {"dev/serial/by-id/usb-1a86": Path("dev/ttyUSB1")})
    assert Machine(tmp_path).serial_ports() == ["/dev/serial/by-path/0", "/dev/serial/by-path/1"]


@pytest.mark.skipif(os.getuid() == pwd.getpwnam("nobody").pw_uid, reason="needs another user")
@pytest.mark.parametrize("closed", ["", "clinic", "clinic/words.json", "model", "port", "dev/snd/pcmC1D0c"])
def test_the_one_thing_that_the_service_cannot_open_is_named(closed):
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:  # pytest's own are closed to other users
        root = Path(folder)
        store = ModelStore(root / "model")
        put(
            root, dict.fromkeys(["clinic/words.json", "port", "dev/snd/pcmC1D0c", store.folder / WEIGHTS], "")
        )
        put(root, {"sys/class/sound/card1/id": "USB"})
        for path in (root, *root.rglob("*")):
            path.chmod(0o700 if closed and path == root / closed else 0o777)
        config = Config(capture={"device": "plughw:CARD=USB,DEV=0"}, tower_light={"port": f"{root}/port"})
        finding, _ = check_permissions(
            "nobody", needs(config, Machine(root), store, ClinicFolder(root / "clinic"))
        )
    assert finding.has_failed == bool(closed)
    assert not closed or (
        f"cannot open {root / closed}: " in finding.detail and "nor" not in finding.detail.split()
    )


@pytest.mark.parametrize("output", ["hdmi", "HDMI"])
def test_burn_in_needs_the_screen(output, tmp_path):
    machine, config = Machine(put(tmp_path, {"dev/dri/card0": ""})), Config(burn_in={"output": output})
    assert tmp_path / "dev/dri/card0" in needs(config, machine, ModelStore(tmp_path), ClinicFolder(tmp_path))


def test_a_missing_user_is_a_failure(tmp_path):
    assert "no user no-such-user" in check_permissions("no-such-user", {tmp_path: READ})[0].detail


@pytest.mark.parametrize(
    ("area", "limits", "fails"),
    [
        ("", {}, False),
        ("/dev/zram0 partition", {}, False),
        ("/var/swap file", {}, True),
        ("/var/swap file", {".": "max", "telecaption.service": "0\n"}, False),
        ("/var/swap file", {".": "max", "telecaption.service": "max\n"}, True),
    ],
)
def test_swap_fails_only_if_speech_can_reach_a_disk(tmp_path, area, limits, fails):
    put(tmp_path, {f"{SERVICES}/{unit}/memory.swap.max": limit for unit, limit in limits.items()})
    assert check_swap(put(tmp_path, {"proc/swaps": f"Filename Type\n{area}"})).has_failed == fails


def test_a_model_with_a_wrong_hash_is_damaged_and_the_processor_is_not_blamed(store, tmp_path, clinic):
    damaged = ModelStore(tmp_path)
    put(damaged.folder, {WEIGHTS: "", MANIFEST: (store.folder / MANIFEST).read_text()})
    os.truncate(damaged.folder / WEIGHTS, (store.folder / WEIGHTS).stat().st_size)
    model, processor = check_recognition(damaged, clinic, tmp_path, timed=True)
    assert (model.verdict, processor.verdict) == (Verdict.FAILED, Verdict.SKIPPED)
    assert "damaged" in model.detail


def test_the_model_is_not_loaded_into_memory_that_the_box_needs(store, clinic, tmp_path):
    put(tmp_path, {"proc/meminfo": "MemAvailable:  600000 kB"})
    assert {each.verdict for each in check_recognition(store, clinic, tmp_path, timed=True)} == {
        Verdict.SKIPPED
    }


def test_a_processor_is_slow_only_if_every_try_is():
    assert check_speed([3.0, 1.4, 2.0]).has_failed
    assert not check_speed([3.0, 0.5]).has_failed
