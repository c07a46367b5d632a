import random
from contextlib import suppress

import pytest

from daemon.room.web.codes import LIFE_S, PairingCodes
from daemon.room.web.messages import RefusedError
from daemon.room.web.pairings import PairingsFile


@pytest.fixture
def file(tmp_path):
    return PairingsFile(tmp_path)


def test_a_code_works_once_and_only_while_it_is_fresh(file):
    shown = []
    codes = PairingCodes(file, shown.append)
    codes.show(0)
    codes.show(LIFE_S - 1)
    [late] = shown
    with pytest.raises(RefusedError, match="No code"):
        codes.redeem(late.code, "Tablet", LIFE_S)
    for now in (100, 101):
        codes.show(now)
        code = shown[-1].code
        assert file.admits(codes.redeem(f"{code[:3]} {code[3:]}", "Tablet", now))
        with pytest.raises(RefusedError, match="No code"):
            codes.redeem(code, "Tablet", now)
    assert list(file.read().names.values()) == ["Tablet", "Tablet 2"]


@pytest.mark.parametrize("seed", range(5))
def test_no_patience_or_restart_gives_more_than_30_guesses_or_10_codes(file, seed):
    rng, shown, now, guesses = random.Random(seed), [], 0.0, 0
    codes = PairingCodes(file, shown.append)
    for _ in range(2000):
        now += rng.choice([0.1] * 20 + [30, 400, 86_400])
        if rng.random() < 0.02:
            codes = PairingCodes(file, shown.append)
        with suppress(RefusedError):
            codes.show(now)
        with pytest.raises(RefusedError) as refusal:
            codes.redeem("wrong", "x", now)
        guesses += "No code" not in str(refusal.value)
    assert 10 <= guesses <= 30
    assert sum(bool(each.code) for each in shown) == 10


def test_the_display_rests_after_three_unused_codes(file):
    codes = PairingCodes(file, lambda _: None)
    for minute in range(3):
        codes.show(60 * minute)
    with pytest.raises(RefusedError, match="in 4 min"):
        codes.show(180)
    codes.show(420)
