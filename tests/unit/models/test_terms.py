import pytest

from daemon.text.vocabulary import ordinary_words
from models.clinic.entries import TermEntry
from models.clinic.terms import by_spoken_form
from models.files import ModelError
from models.language.classes import WordClass, casing_of, shipped_terms
from models.spelling.mishearing import LetterConfusions
from models.spelling.sound_alikes import SoundAlikes
from tests.support.speaking import read


def taught(*texts, word_class=None, sounds_like=()):
    entries = (TermEntry(text, word_class, sounds_like, is_typed=True) for text in texts)
    return by_spoken_form(term for entry in entries for term in entry.terms(ordinary_words()))


@pytest.mark.parametrize(
    ("typed", "heard"),
    [
        ("CGM", ["c g m", "cgm"]),
        ("José", ["jose"]),
        ("Łukasz", ["lukasz"]),
        ("PHQ-9", ["p h q nine", "phq nine"]),
        ("SGLT2", ["s g l t two", "sglt two"]),
        ("HbA1c", ["h b a one c", "hba one c"]),
        ("Dexcom G7", ["dexcom g seven"]),
        ("FreeStyle Libre 3", ["freestyle libre three", "free style libra three"]),
        ("MiniMed 780G", ["minimed seven eighty g", "mini med seven hundred and eighty g"]),
        ("lebrikizumab-lbkz", ["lebrikizumab l b k z", "lebrikizumab lbkz"]),
        ("trastuzumab-anns", ["trastuzumab a n n s"]),
        ("Ménière's disease", ["meniere's disease"]),
        ("St John's wort", ["saint john's wort", "st john's wort", "st john's wart"]),
        ("Solu-Medrol", ["solu medrol", "solumedrol"]),
        ("factor V Leiden", ["factor five leiden"]),
        ("anti-TNF-β", ["anti t n f beta"]),
        ("ALL", ["a l l"]),
        ("DexCom", ["dexcom"]),
    ],
)
def test_a_term_is_shown_as_typed_however_it_is_heard(typed, heard):
    casing = casing_of({**shipped_terms(), **taught(typed)})
    assert [casing.get(each) for each in heard] == [typed] * len(heard)


@pytest.mark.parametrize(
    ("typed", "speech", "caption"),
    [
        ("FreeStyle Libre 3", "wear the freestyle libre three", "Wear the FreeStyle Libre 3"),
        ("zorbimab-lbkz", "try zorbimab l b k z", "Try zorbimab-lbkz"),
        ("zorbimab-lbkz", "try zorbimab today", "Try zorbimab today"),
        ("Tylenol 3", "take tylenol three hundred milligrams", "Take Tylenol 300 mg"),
    ],
)
def test_captions_show_a_term_only_where_all_of_it_was_said(typed, speech, caption):
    assert read(speech, casing_of({**shipped_terms(), **taught(typed)})) == caption


def test_a_possessive_keeps_the_spelling():
    assert casing_of(taught("José"))["jose's"] == "José's"


@pytest.mark.parametrize(
    ("typed", "everyday"),
    [
        ("US", "us"),
        ("IT", "it"),
        ("ALL", "all"),
        ("Boost", "boost"),
        ("MG", "mg"),
        ("ADA", "ada"),
        ("HER2", "her two"),
        ("A1", "a one"),
        ("One A Day", "one a day"),
        ("OneTouch", "one touch"),
        ("IV", "four"),
        ("penicillin V", "penicillin five"),
        ("St John's wort", "john's"),
        ("St John's wort", "wart"),
        ("Zantec extra strength", "zantac extra strength"),
    ],
)
def test_everyday_speech_is_not_taken_for_a_term(typed, everyday):
    assert everyday not in taught(typed)


@pytest.mark.parametrize("typed", ["eliquis", "ELIQUIS", "Metoprolol", "hydrOXYzine", "ELIQUIS 5 mg tab"])
def test_haste_or_habit_does_not_change_a_listed_words_capitals(typed):
    [(word, term)] = taught(typed).items()
    assert term.written == shipped_terms()[word].written


def test_only_a_terms_rare_words_become_medicines():
    terms = taught("zorbimab-lbkz", "CGM", "PHQ-9", "Zorvex QXR pen")
    medicines = {word for word, term in terms.items() if term.word_class is WordClass.MEDICINE}
    assert {word for word in medicines if " " not in word} == {"zorbimab", "zorvex"}
    assert terms["zorbimab"].written == "zorbimab"


def test_a_medicine_stays_one_inside_another_kind_of_term():
    assert taught("warfarin clinic", word_class=WordClass.METHOD)["warfarin"].word_class is WordClass.MEDICINE


def test_search_gets_a_terms_rare_words_and_no_run_of_words(knowledge):
    words = knowledge.mixture.lexicon({**shipped_terms(), **taught("Zorvex G7", "PHQ-9")}).words
    assert {"zorvex", "phq"} <= set(words)
    assert not [word for word in words if " " in word]


def test_a_rare_word_is_found_by_ear():
    terms = taught("Łazowex G7", sounds_like=("wazzo vex",))
    sound_alikes = SoundAlikes(terms, LetterConfusions.shipped())
    assert sound_alikes.fits({"wazzo vex": 1.0})["lazowex"] > 3


@pytest.mark.parametrize(
    "typed",
    ["", "[unclear]", "Zorvex [?]", "=Zorvex", "@Zorvex", "Zor\x1bvex", "Zor\tvex", "Zor\u202evex", "Иван"],
)
def test_what_could_be_more_than_text_is_refused(typed):
    with pytest.raises(ModelError, match="cannot be a term"):
        taught(typed)


def test_sounds_like_needs_one_rare_word():
    with pytest.raises(ModelError, match="has Zorvex and Quillon"):
        taught("Zorvex Quillon", sounds_like=("zor vex",))
