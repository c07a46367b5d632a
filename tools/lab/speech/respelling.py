"""Turns respellings of drug names, such as oh-MEP-ru-zohl, into the phonemes that the voices read."""

# ruff: noqa: RUF001 - phonetic letters

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

DRUG_NAMES = Path(__file__).parent / "data/drug_names.txt"
STRESS, LESSER_STRESS = "\N{MODIFIER LETTER VERTICAL LINE}", "\N{MODIFIER LETTER LOW VERTICAL LINE}"
# As in cat, spa, fair, car, law, day, bed, see, near, her, sit, pie, hot, go, too, for, cow, boy, cup.
VOWELS = dict(
    zip(
        "a ah air ar aw ay e ee eer er i ie o oh oo or ow oy u".split(),
        "æ ɑː ɛɹ ɑːɹ ɔː eɪ ɛ iː ɪɹ ɜː ɪ aɪ ɑː oʊ uː ɔːɹ aʊ ɔɪ ʌ".split(),
        strict=True,
    )
)
UNSTRESSED = {"u": "ə", "er": "ɚ", "ee": "i"}
CONSONANTS = dict(zip("ch g j ng r sh th y".split(), "tʃ ɡ dʒ ŋ ɹ ʃ θ j".split(), strict=True))
SOUND = re.compile("|".join([*sorted([*VOWELS, *CONSONANTS], key=len, reverse=True), "[a-z]"]))


@cache
def respellings() -> Mapping[str, list[str]]:
    rows = (line.split() for line in DRUG_NAMES.read_text().splitlines() if not line.startswith("#"))
    return {name: ways for name, *ways in rows}


def phonemes_of(respelling: str) -> str:
    syllables = respelling.split("-")
    stressed = next(n for n, syllable in enumerate(syllables) if syllable.isupper())
    phonemes = []
    for n, syllable in enumerate(syllables):
        for sound in SOUND.findall(syllable.lower()):
            if sound not in VOWELS:
                phonemes.append(CONSONANTS.get(sound, sound))
            elif n == stressed:
                phonemes.append(STRESS + VOWELS[sound])
            elif sound in ("u", "i", "er") or (n - stressed) % 2:  # English stresses every other syllable
                phonemes.append(UNSTRESSED.get(sound, VOWELS[sound]))
            else:
                phonemes.append(LESSER_STRESS + VOWELS[sound])
    return "".join(phonemes)


def with_drugs_respelt(text: str, rng: np.random.Generator) -> str:
    """Puts each known drug's phonemes in its place, in Piper's notation."""

    def respelt(word: re.Match[str]) -> str:
        ways = respellings().get(word[1].lower())
        return f"[[{phonemes_of(rng.choice(ways))}{word[2]}]]" if ways else word[0]

    return re.sub(r"([A-Za-z']+)([,.?]?)", respelt, text)  # Piper loses a mark that follows the brackets


def with_letter_a_respelt(text: str) -> str:
    """Among other spelt letters, eSpeak would read it as the article."""
    return re.sub(r"(?<=\b[A-Z] )A\b([,.?]?)|\bA(?= [A-Z]\b| one\b)()", rf"[[{phonemes_of('AY')}\1\2]]", text)
