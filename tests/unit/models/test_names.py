import pytest

from models.clinic.adapting import COMMONEST
from models.clinic.names import Scrubber
from models.language.classes import casing_of
from models.language.documents import read_lines


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("D: Well, Martha's knee is better.", "well _ knee is better"),
        ("D: Mrs. Baker, sit down.\nD: baker has a cough", "_ sit down|_ has a cough"),
        ("P: My name is Hope Stone.\nD: is the stone family well", "is the _ family well"),
        ("D: hi , rose . how are you ?", "hi _ how are you"),
        ("D: I spoke to Will and he will come on Monday.", "i spoke to _ and he will come on monday"),
        ("Autumn Walker is on Eliquis and Metformin.", "_ _ is on eliquis and metformin"),
        ("D: HELLO MR BROWN", "hello _"),
        ("D: hello\nPebble: hello\nD: is that so pebble", "hello|is that so _"),
        ("CEDAR PEBBLE IS A 45 YEAR OLD", "_ _ is a forty five year old"),
        ("D: I saw Mrs.\npebble today", "i saw|_ today"),
        ("D: Is Mr. Strøm at red.stone@mail.com?", "is _ at _"),
        ("Mr. Brown reports pain, so don't miss doses.", "_ reports pain so don't miss doses"),
    ],
)
def test_names_give_way_to_their_class(knowledge, text, kept, tmp_path):
    (tmp_path / "visit.txt").write_text(text)
    scrubber = Scrubber(knowledge.terms, casing_of(knowledge.terms), knowledge.mixture.words_above(COMMONEST))
    sentences = scrubber.doctors_sentences(list(read_lines(tmp_path / "visit.txt")))
    untitled = "|".join(" ".join(word for word in each if word not in ("mr", "mrs")) for each in sentences)
    assert untitled.replace("{name}", "_") == kept
