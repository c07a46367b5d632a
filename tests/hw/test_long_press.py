import pytest

from hw.device import Control
from hw.switch import Switch


@pytest.mark.parametrize(
    ("button", "held_s", "more"),
    [("NEW_VISIT", 2, [Control.NEXT_PROFILE]), ("NEW_VISIT", 1, []), ("PAUSE", 9, [])],
)
def test_only_new_visit_held_down_goes_to_the_next_profile(button, held_s, more):
    reported = []
    switch = Switch(reported.append, Control[button])
    for tick in range(100):
        switch.see(0 if 1 <= tick <= 10 * held_s else 1, tick / 10)
        switch.settle(tick / 10)
    assert reported == [Control[button], *more]
