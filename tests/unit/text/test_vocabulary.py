from daemon.text.negations import NEGATIONS
from daemon.text.numbers import NUMBERS
from daemon.text.vocabulary import ORDINARY, known_words, ordinary_words
from models.clinic.entries import is_listed_medicine


def test_the_unigrams_alone_give_what_the_whole_model_does(knowledge):
    common = {word for word in knowledge.mixture.words_above(ORDINARY) if not is_listed_medicine(word)}
    assert ordinary_words() == common | NUMBERS | NEGATIONS
    assert known_words() >= knowledge.mixture.words_above(0)
