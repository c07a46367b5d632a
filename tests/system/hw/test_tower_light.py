import os
import select
from contextlib import closing

import pytest

from hw.errors import DeviceError
from hw.panel.tower_light import TowerSettings
from hw.views import Signal, View
from tests.support.driving import drive
from tools.lab.emulators.running_box import seconds_until

PARTS = {1: "red", 2: "yellow", 4: "green", 8: "buzzer"}


class Tower:
    """Left with everything on by whoever used it last."""

    def __init__(self):
        master, slave = os.openpty()
        self.wire = os.fdopen(master, "rb", buffering=0)
        self.device = TowerSettings(port=os.ttyname(slave)).open(print)
        self.slave, self.on = slave, set(PARTS.values())

    def lit(self):
        while select.select([self.wire], [], [], 0)[0]:
            for byte in self.wire.read(100):
                assert byte not in (0x18, 0x48), "the buzzer sounded"
                {1: self.on.add, 2: self.on.discard}[byte >> 4](PARTS[byte & 15])
        return self.on

    def show(self, signal, *lamps):
        drive(self.device, View(signal=signal), lambda: self.lit() == set(lamps))


@pytest.fixture
def tower():
    tower = Tower()
    with tower.wire, closing(tower.device):
        yield tower
    os.close(tower.slave)


def test_each_signal_lights_only_its_own_lamps_and_closing_puts_them_out(tower):
    tower.show(Signal.DARK)
    tower.show(Signal.EASY, "green")
    tower.show(Signal.FAULT, "red", "yellow")
    tower.show(Signal.TOO_FAST, "red")
    tower.show(Signal.TOO_FAST)
    tower.show(Signal.BRISK, "yellow")
    tower.device.close()
    seconds_until(lambda: not tower.lit())


def test_a_missed_command_is_made_good(tower, monkeypatch):
    monkeypatch.setattr("hw.panel.tower_light.REPEAT_S", 0.1)
    tower.show(Signal.EASY, "green")
    tower.on.clear()
    tower.show(Signal.EASY, "green")


def test_unplugging_is_noticed_at_once_while_the_light_is_steady(tower):
    wait = tower.device.update(View(signal=Signal.EASY))
    assert wait.seconds > 1
    tower.wire.close()
    assert select.select(wait.readable, [], [], 5)[0]
    with pytest.raises(DeviceError, match="unplugged"):
        tower.device.update(View(signal=Signal.EASY))
