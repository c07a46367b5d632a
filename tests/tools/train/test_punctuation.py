import pytest

from models.files import ModelError
from models.punctuation.model import Punctuation
from tools.train import punctuation
from tools.train.punctuation import read_texts, read_visit, train_punctuation

SPOKEN = "doctor Any|doctor um,|doctor pain?|patient No.|doctor Take|doctor 25,|doctor uh.|doctor Bye."


@pytest.fixture
def corpus(tmp_path):
    for folder in "text", "train":
        (tmp_path / folder).mkdir()
    (tmp_path / "text/marked.txt").write_text("D: Um, any pain? You should rest it.\nP: No.\n" * 200)
    (tmp_path / "text/unmarked.txt").write_text("D: any fever\nD: any cough\nD: bye .\n")
    (tmp_path / "text/note.txt").write_text("PLAN FOR THE WEEK\n\n- Treatment: Ice it daily.\n")
    rows = ["\t".join([str(n), f"{n}.5", *row.split()]) for n, row in enumerate(SPOKEN.split("|"))]
    (tmp_path / "train/visit.tsv").write_text("\n".join(["start\tend\tspeaker\ttext", *rows]))
    return tmp_path


def test_headings_hesitations_and_unmarked_transcripts_are_left_out(corpus):
    texts = read_texts(corpus / "text")
    [doctor] = texts.doctors
    assert doctor[0] == (["any", "pain"], "?")
    assert texts.notes == [[(["ice", "it", "daily"], ".")]]


def test_a_hesitation_leaves_its_mark_to_the_word_before(corpus):
    visit = read_visit(corpus / "train/visit.tsv")
    assert " ".join(timed.word + timed.mark for timed in visit) == "any pain? take twenty five. bye."
    assert visit[1].start - visit[0].end == 1.5


def test_training_twice_gives_the_same_model(corpus, monkeypatch):
    monkeypatch.setattr(punctuation, "PASSES", 2)
    for name in "first.npz", "second.npz":
        monkeypatch.setattr(punctuation, "SHIPPED_PUNCTUATION", corpus / name)
        train_punctuation(corpus)
    assert (corpus / "first.npz").read_bytes() == (corpus / "second.npz").read_bytes()
    assert "pain" in Punctuation.load(corpus / "first.npz").wording.lexicon.words


def test_a_folder_that_is_no_corpus_is_refused(tmp_path):
    with pytest.raises(ModelError, match="needs dialogues"):
        train_punctuation(tmp_path)
