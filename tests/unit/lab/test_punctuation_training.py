import numpy as np
import pytest

from daemon.asr.decoder.boundaries import Boundary
from models.files import ModelError
from models.punctuation.context import Context
from models.punctuation.model import OUTCOMES, Punctuation
from tools.lab.train.export import text_model_arrays
from tools.lab.train.punctuation import Question, ShownWord, labelled, learn
from tools.lab.train.punctuation_text import learn_text_model, read_texts


@pytest.fixture
def text(tmp_path):
    (tmp_path / "marked.txt").write_text(
        "D: Um, any, uh, pain? Okay, um, you should rest it.\nP: No.\n" * 200
    )
    (tmp_path / "unmarked.txt").write_text("D: any fever\nD: any cough\nD: bye .\n")
    (tmp_path / "note.txt").write_text("PLAN FOR THE WEEK\n\n- Treatment: Ice it daily.\n")
    return tmp_path


def test_headings_hesitations_and_unmarked_transcripts_are_left_out(text):
    texts = read_texts(text, ["No, stop it."])
    [doctor] = texts.doctors
    assert doctor[1] == (["okay,", "you", "should", "rest", "it"], ".")
    assert texts.notes == [[(["ice", "it", "daily"], ".")]]
    assert texts.instructions == [[(["no,", "stop", "it"], ".")]]


def test_training_twice_gives_the_same_network(text):
    first, second = (text_model_arrays(learn_text_model(read_texts(text, []), epochs=2)) for _ in range(2))
    assert all(np.array_equal(first[name], second[name]) for name in first)
    assert b"pain" in first["words"].tobytes().split()


def test_a_folder_that_is_no_corpus_is_refused(tmp_path):
    with pytest.raises(ModelError, match="needs dialogues"):
        read_texts(tmp_path, [])


def test_a_mark_among_words_that_the_reference_lacks_goes_to_the_longest_silence():
    silences_s = {"any": 0, "pain": 1.5, "yeah": 0.1, "all": 0, "right": 0.2, "bye": 2}
    shown = [ShownWord(word, "", [Question((), Boundary(each))]) for word, each in silences_s.items()]
    marked = labelled(shown, ["Any", "pain?", "Alright,", "bye."])
    assert " ".join(each.word + each.mark for each in marked) == "any pain? yeah all right, bye."


def test_a_mark_that_only_the_states_hold_is_learnt():
    rng, text_model = np.random.default_rng(0), Punctuation.shipped().text_model

    def states(outcome):
        return 4 * np.eye(8)[outcome] + rng.normal(0, 0.3, 8)

    def word(outcome):
        questions = [Question(coming, Boundary(0.3, states(outcome))) for coming in ((), ("it",))]
        return ShownWord("it", OUTCOMES[outcome], questions)

    model = learn(text_model, [list(map(word, rng.integers(4, size=400))) for _ in range(5)])
    cues = Context.start(text_model).then(".", "it").cues(["it"], 0.3)
    assert all(model.before_word.chances(cues, states(n))[mark] > 0.6 for n, mark in enumerate(OUTCOMES))
