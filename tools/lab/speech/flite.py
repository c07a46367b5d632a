"""The voices of Debian's flite. Nothing is trained on them, so they show what a new voice gets."""

import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import soundfile

from tools.lab.speech.clips import at_speech_level, trimmed
from tools.lab.speech.respelling import SOUND, VOWELS

FLITE_VOICES = "slt", "rms", "awb", "kal16"
ARPABET = "ae,aa,eh r,aa r,ao,ey,eh,iy,ih r,er,ih,ay,aa,ow,uw,ao r,aw,oy,ah".split(",")  # of VOWELS
PHONES = dict(zip(VOWELS, ARPABET, strict=True)) | {"h": "hh", "j": "jh"}


def say_drug(voice: str, respelling: str, sentence: str = "{}") -> np.ndarray:
    """Says the sentence, with the drug in place of its braces."""
    with tempfile.TemporaryDirectory() as folder:
        lexicon, wav = Path(folder, "lexicon"), Path(folder, "said.wav")
        lexicon.write_text(f"thedrug : {' '.join(_phones(respelling))}\n")
        text = sentence.format("thedrug")
        subprocess.run(["flite", "-voice", voice, "-add_lex", lexicon, "-t", text, "-o", wav], check=True)
        return at_speech_level(trimmed(soundfile.read(wav)[0]))


def _phones(respelling: str) -> Sequence[str]:
    phones = []
    for syllable in respelling.split("-"):
        for sound in SOUND.findall(syllable.lower()):
            first, *rest = ("ax" if sound == "u" and syllable.islower() else PHONES.get(sound, sound)).split()
            phones += [f"{first}{int(syllable.isupper())}" if sound in VOWELS else first, *rest]
    return phones
