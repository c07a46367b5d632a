from daemon.text.word_kinds import is_hesitation


def test_hesitations_are_told_from_short_words():
    assert all(map(is_hesitation, "um uh uhm ah mm hmm mhmm mmhm huh".split()))
    assert not any(map(is_hesitation, "a am oh no m h hum mum ham".split()))
    assert not is_hesitation("mm", after="five")
