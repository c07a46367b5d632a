import re
from pathlib import Path

import pytest

from daemon.config import Config
from daemon.protocol.events import Word
from tests.support.decoders import by_ttconv
from tools.cli.caption_files import CaptionFiles

SENTENCE = "I would like you to go on taking all of the usual 14 tablets with water ."


@pytest.mark.parametrize("kind", ["srt", "vtt", "scc"])
@pytest.mark.parametrize("shade", [True, False])
def test_a_word_keeps_its_shade_on_the_way_to_a_file(tmp_path, kind, shade):
    words = [
        Word(text, n / 3, n / 3, n / 3, 0.2 if text in ("like", "14") else 0.99, doubtful=text == "14")
        for n, text in enumerate(SENTENCE.split())
    ]
    path = tmp_path / f"visit.{kind}"
    files = CaptionFiles([path], Config(), Path("unused.wav"), None, shade)
    list(files.kept(words))
    files.write()
    text = by_ttconv(path.read_text()) if kind == "scc" else path.read_text()
    assert {each.strip() for each in re.findall("<u>(.*?)</u>", text)} == ({"like", "14"} if shade else set())
    assert "[?]" in text
