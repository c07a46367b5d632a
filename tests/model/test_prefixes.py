import pytest


@pytest.mark.parametrize(
    ("said", "may_grow"),
    [
        ("has any", True),
        ("a run", True),
        ("brings you into", True),
        ("dizziness or light", True),
        ("in the", False),
        ("any fever", False),
    ],
)
def test_a_word_may_grow_if_a_longer_one_suits_the_sentence(models, said, may_grow):
    *before, word = said.split()
    assert models.decoding.matcher.prefixes.may_grow(word, before) == may_grow
