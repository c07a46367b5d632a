"""Finds devices by names that survive a reboot. It only reads /dev and /sys, and opens no device."""

import re
from pathlib import Path


class Machine:
    def __init__(self, root: Path = Path("/")) -> None:
        self._root = root

    def sound_cards(self) -> dict[str, Path]:
        """Each capture device's ALSA name, and its node."""
        cards = {}
        for node in sorted(self._root.glob("dev/snd/pcmC*D*c")):
            card, device = re.findall(r"\d+", node.name)
            if name := self._attribute(f"sound/card{card}/id"):
                cards[f"hw:CARD={name},DEV={device}"] = node
        return cards

    def serial_ports(self) -> list[str]:
        return self._named("serial/by-id/*", "serial/by-path/*", "ttyACM*", "ttyUSB*")

    def cameras(self) -> list[str]:
        """Each camera's first node. Its other nodes carry only metadata."""
        return self._named("v4l/by-id/*-video-index0", "v4l/by-path/*usb*-video-index0")

    def screens(self) -> list[str]:
        return self._named("fb[0-9]*")

    def graphics_cards(self) -> list[Path]:
        return sorted(self._root.glob("dev/dri/card*"))

    def keypads(self) -> list[str]:
        return self._named("input/by-id/*-event-*")

    def _named(self, *patterns: str) -> list[str]:
        """Each device once, under the first pattern that it matches."""
        names: dict[Path, str] = {}
        for pattern in patterns:
            for link in sorted(filter(Path.exists, self._root.glob(f"dev/{pattern}"))):
                if not self._is_ambiguous(link):
                    names.setdefault(link.resolve(), f"/{link.relative_to(self._root)}")
        return list(names.values())

    def _is_ambiguous(self, link: Path) -> bool:
        """Adapters with no serial number, such as most Arduino clones, share one name in by-id."""
        if link.parent != self._root / "dev/serial/by-id":
            return False
        twins = [self._usb_identity(each.name) for each in self._root.glob("sys/class/tty/tty[AU]*")]
        identity = self._usb_identity(link.resolve().name)
        return bool(identity) and twins.count(identity) > 1

    def _usb_identity(self, port: str) -> tuple[str, ...]:
        interface = (self._root / "sys/class/tty" / port / "device").resolve()
        usb = next((each for each in interface.parents if (each / "idVendor").exists()), None)
        if usb is None or (usb / "serial").exists():
            return ()
        return tuple((usb / name).read_text() for name in ("idVendor", "idProduct"))

    def _attribute(self, name: str) -> str:
        path = self._root / "sys/class" / name
        return path.read_text().strip() if path.exists() else ""
