import pytest

from hw.device import Control
from hw.panel.button import Switch


@pytest.mark.parametrize(
    ("button", "held_s", "more"),
    [
        ("NEW_VISIT", 2, [Control.NEXT_PROFILE]),
        ("NEW_VISIT", 1, []),
        ("PAUSE", 2, []),
        ("PAUSE", 9, [Control.LONG_PAUSE]),
    ],
)
def test_only_new_visit_held_down_goes_to_the_next_profile(button, held_s, more):
    reported = []
    switch = Switch(reported.append, Control[button])
    for tick in range(100):
        switch.on_level(0 if 1 <= tick <= 10 * held_s else 1, tick / 10)
        switch.settle(tick / 10)
    assert reported == [Control[button], *more]


@pytest.mark.parametrize(
    ("down", "heard"),
    [
        (range(1, 11), [(12, Control.HOLD)]),
        (range(1, 60), [(16, Control.IGNORE_LINE)]),
        (range(10), []),  # found down
        (range(60), []),
    ],
)
def test_hold_is_a_tap_or_a_long_press_and_never_both(down, heard):
    reported = []
    switch = Switch(lambda control: reported.append((tick, control)), Control.HOLD)
    for tick in range(100):
        switch.on_level(0 if tick in down else 1, tick / 10)
        switch.settle(tick / 10)
    assert reported == heard
