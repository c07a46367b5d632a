import numpy as np
import pytest
import torch

from models.acoustic.shape import WIDTH
from models.files import ModelError
from models.punctuation.context import Context
from models.punctuation.model import SHIPPED_PUNCTUATION, Punctuation
from models.punctuation.network import AHEAD, MARKS_BEFORE, PADDING, TextModel, WordTable
from tools.lab.train import punctuation_network
from tools.lab.train.export import save_punctuation
from tools.lab.train.punctuation_data import EpochSampler, Texts, formal, orders_in
from tools.lab.train.sentences import sentences_in

MODEL = Punctuation.shipped()


def odds_after(text_model, words):
    state = text_model.network.blank_state()
    for n, word in enumerate(words.split()):
        state = text_model.read(state, word, "" if n else ".")
    return text_model.odds(state)


def test_only_a_sentence_s_own_stop_ends_it():
    found = sentences_in("D: Dr. Lee said 2.5 mg p.o. daily! Is it... sore , red ? Take 1,000, and")
    assert [(" ".join(words), mark) for words, mark in found] == [
        ("doctor lee said two point five milligrams p o daily", "."),
        ("is it sore, red", "?"),
        ("take one thousand, and", ""),
    ]


def test_unlisted_words_share_rows_by_their_endings():
    lexicon = WordTable(["take", "atenolol"])
    rows = {word: lexicon.row(word) for word in ("take", "atenolol", "nadolol", "sotalol", "otitis", "")}
    assert rows.pop("nadolol") == rows["sotalol"]
    assert len({PADDING, *rows.values()}) == 6
    assert max(rows.values()) == len(lexicon) - 1


def test_orders_are_found_inside_statements():
    text = sentences_in("I want you to rest it. We will rest the arm. You should be fine. Can you rest it?")
    assert list(orders_in(text)) == [["rest", "it"], ["rest", "the", "arm"]]


def test_the_formal_reading_keeps_the_negation():
    assert formal(*sentences_in("Okay, so don't drive.")) == (["do", "not", "drive"], ".")


def test_exported_weights_give_the_outputs_that_they_gave_in_training():
    torch.manual_seed(0)
    trained, lexicon = punctuation_network.TrainableNetwork(300).eval(), WordTable(["is", "it", "sore"])
    for weight in trained.parameters():
        torch.nn.init.normal_(weight, std=0.15)
    words, marks = "is it sore or red it is".split(), [".", "", "", ",", "", "?", ""]
    rows = torch.tensor([*map(lexicon.row, words), *[PADDING] * AHEAD]).unfold(0, 1 + AHEAD, 1)
    coded = torch.tensor([MARKS_BEFORE[mark] for mark in marks]).float()
    expected, _ = trained(rows[:, None], coded[:, None], None)

    text_model = TextModel(lexicon, trained.exported())
    state = text_model.network.blank_state()
    for n, (word, mark) in enumerate(zip(words, marks, strict=True)):
        state = text_model.read(state, word, mark)
        assert text_model.odds(state, words[n + 1 :]) == pytest.approx(expected[n, 0].tolist(), abs=1e-5)


def test_a_small_language_is_learnt():
    rng = np.random.default_rng(0)
    sentences = sentences_in("Is it sore? It is sore. Is it red today? It is red today. No, it is.")
    lexicon = WordTable("is it sore red today no".split())
    sampler = EpochSampler(Texts([[sentence] for sentence in sentences] * 1500, [], [], []), lexicon, rng)
    text_model = TextModel(lexicon, punctuation_network.learn(sampler.draw, len(lexicon), 5, rng))
    assert odds_after(text_model, "is it sore").asks > 0 > odds_after(text_model, "it is sore").asks
    assert odds_after(text_model, "is it red today").ends > 0 > odds_after(text_model, "is it red").ends
    assert odds_after(text_model, "no").comma > 0 > odds_after(text_model, "is it").comma


def test_only_pauses_that_the_words_do_not_explain_make_a_speaker_hesitant():
    def hesitancy(words, coming, silence_s):
        context = Context.start(MODEL.text_model)
        for n, word in enumerate(words.split()):
            context = context.then("" if n else ".", word)
        for _ in range(100):
            context = context.paused(context.cues(coming.split(), silence_s))
        return context.hesitancy

    assert hesitancy("take the", "tablets with food", 0.6) > 0.5
    assert hesitancy("does it hurt", "have you had", 0.6) < 0.2
    assert hesitancy("take the", "tablets with food", 0.0) < 0.02


def test_a_saved_model_judges_as_before(tmp_path):
    save_punctuation(MODEL, tmp_path / "model.npz")
    loaded = Punctuation.load(tmp_path / "model.npz")
    odds = odds_after(loaded.text_model, "does it hurt")
    assert odds == odds_after(MODEL.text_model, "does it hurt")
    cues, states = Context.start(MODEL.text_model).cues(["take"], 0.3), np.ones((3, WIDTH), np.float32)
    assert loaded.before_word.chances(cues, states) == MODEL.before_word.chances(cues, states)
    assert MODEL.before_word.chances(cues, states) != MODEL.before_word.chances(cues, -states)
    assert SHIPPED_PUNCTUATION.stat().st_size < 2_500_000


def test_a_damaged_or_newer_file_is_refused(tmp_path):
    path = tmp_path / "model.npz"
    path.write_bytes(SHIPPED_PUNCTUATION.read_bytes()[:9000])
    with pytest.raises(ModelError, match="not a whole"):
        Punctuation.load(path)
    np.savez(path, format=99)
    with pytest.raises(ModelError, match="format 99"):
        Punctuation.load(path)
