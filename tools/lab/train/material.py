"""The recordings that the models learn from, each with its encoder passes stored beside it.

A synthetic voice never says a thing the same way twice, so a recording that is there is kept.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import cycle, islice, product
from pathlib import Path
from typing import TypeVar

import numpy as np
import soundfile
import wordfreq

from daemon.asr.timing import RATE
from models.language.classes import WordClass, read_list
from models.language.text import spoken_words
from tools.lab.measure.yardstick import ReferenceWord, Staged, stage
from tools.lab.speech import debian_sounds
from tools.lab.speech.clips import Clip, at_speech_level, clips_of, in_turn, on_lapel, rub, trimmed
from tools.lab.speech.dictation import dictated, staged_visit
from tools.lab.speech.voices import Voice
from tools.lab.train.replays import STORED, store_passes

TEXTS = Path(__file__).parent / "data"
FOREIGN, NOISE = "foreign", "noise"  # in place of a speaker
SCENES = ("office", "office", "hard")  # the recordings take them in turn
VOICES = ("ljspeech", "john", "cori", "john", "ljspeech")  # cori takes six times as long to speak
TURNS_A_DICTATION = 24
HELD_OUT_EVERY = 4
ANSWERS = (
    "no yes never stop okay none once twice zero one two three four five six seven eight nine ten".split()
)
# Debian's Spanish is kept for reporting.
PROMPTED, NAMED = ("fr", "it", "ru"), ("be", "bg", "ca", "da", "el", "fr", "lt", "nl", "ro")
IMITATED = ("ar", "de", "es", "fa", "hi", "id", "pl", "pt", "tr", "vi")

Item = TypeVar("Item")
Maker = Callable[[np.random.Generator], Staged]


def turns_in(name: str) -> list[str]:
    return [line for line in (TEXTS / name).read_text().splitlines() if not line.startswith("#")]


def split(folder: Path) -> tuple[list[Path], list[Path]]:
    """The recordings that the adapter learns from, and the rest.

    It makes few errors on the first, so only the rest can teach what its errors look like.
    """
    recordings = sorted(folder.glob("*.mp3"))
    held_out = recordings[1::HELD_OUT_EVERY]
    return [each for each in recordings if each not in held_out], held_out


def interviews(corpus: Path) -> list[Path]:
    recordings = zip(sorted((corpus / "train").glob("*.mp3")), cycle(SCENES))
    return store_passes([stage(scene, recording, STORED / scene) for recording, scene in recordings])


def unlearned_speech(corpus: Path) -> list[Path]:
    """The real speech that the adapter has not learned from. Each patient takes a turn at the lapel too."""
    (_, visits), (_, accents) = split(corpus / "train"), split(corpus / "accents/train")
    both_ways = [*visits, *map(_with_roles_swapped, visits)]
    wavs = [stage(scene, each, STORED / scene) for each in both_ways for scene in ("office", "hard")]
    for recording, snr_db in product(accents, (25, 15)):
        wavs.append(STORED / f"office/accent-{recording.stem}-{snr_db}.wav")
        on_lapel(Staged.read(recording), snr_db).write(wavs[-1])
    return store_passes(wavs)


def dictations() -> list[Path]:
    turns = turns_in("spoken.txt")
    parts = [turns[n : n + TURNS_A_DICTATION] for n in range(0, len(turns), TURNS_A_DICTATION)]
    with ProcessPoolExecutor() as pool:
        return store_passes(list(pool.map(_dictation, range(len(parts)), parts)))


def lapel_sounds(corpus: Path) -> list[Path]:
    """English that is hard to know as such, other languages, and noises."""
    accents = sorted((corpus / "accents/train").glob("*.mp3"))
    makers: dict[str, Maker] = {
        **{f"accents-{n}": partial(_accents, accents[n::5]) for n in range(5)},
        "readers": partial(_readers, sorted((corpus / "readers").glob("*.mp3"))),
        "prompts-en": _english_prompts,
        **{f"alone-{n}": partial(_words_alone, corpus, voice) for n, voice in enumerate(VOICES)},
        **{f"lists-{n}": partial(_lists, voice) for n, voice in enumerate(VOICES)},
        "letters-en": _letters,
        **{f"prompts-{each}": partial(_foreign_prompts, each) for each in PROMPTED},
        **{f"names-{each}": partial(_foreign_names, each) for each in NAMED},
        **{
            f"imitated-{each}": partial(_imitated, each, voice)
            for each, voice in zip(IMITATED, cycle(VOICES[:2]))
        },
        **{f"noises-{n}": partial(_noises, n) for n in range(4)},
        **{f"rubs-{n}": partial(_rubbed, voice) for n, voice in enumerate(VOICES)},
    }
    with ProcessPoolExecutor() as pool:
        return store_passes(list(pool.map(_made, makers, makers.values())))


def words_alone(corpus: Path) -> list[Path]:
    return [wav for wav in lapel_sounds(corpus) if wav.stem.startswith("alone")]


def _with_roles_swapped(recording: Path) -> Path:
    visit, other = Staged.read(recording), {"doctor": "patient", "patient": "doctor"}
    STORED.mkdir(parents=True, exist_ok=True)
    wav = STORED / f"{recording.stem}-swapped.wav"
    Staged(visit.sound, [row._replace(speaker=other[row.speaker]) for row in visit.words]).write(wav)
    return wav


def _dictation(number: int, texts: Sequence[str]) -> Path:
    wav, scene = STORED / f"dictation/{number}.wav", SCENES[number % len(SCENES)]
    if (staged := wav.parent / scene / wav.name).exists():
        return staged
    voice = Voice(VOICES[number % len(VOICES)])
    return staged_visit(dictated(texts, voice, np.random.default_rng(number)), wav, scene)


def _made(name: str, make: Maker) -> Path:
    if not (wav := STORED / f"lapel/{name}.wav").exists():
        rng = np.random.default_rng(list(name.encode()))
        wav.parent.mkdir(parents=True, exist_ok=True)
        on_lapel(make(rng), snr_db=rng.uniform(20, 32)).write(wav)
    return wav


def _some(items: Sequence[Item], count: int, rng: np.random.Generator) -> list[Item]:
    return [items[n] for n in rng.permutation(len(items))[:count]]


def _levelled(clips: Iterable[Clip]) -> Staged:
    return in_turn((each._replace(sound=at_speech_level(trimmed(each.sound))) for each in clips), pause_s=1.3)


def _accents(recordings: Sequence[Path], rng: np.random.Generator) -> Staged:
    return _levelled(clip for each in recordings for clip in _some(list(clips_of(each)), 5, rng))


def _readers(recordings: Sequence[Path], rng: np.random.Generator) -> Staged:
    return _levelled(
        Clip("", soundfile.read(each, frames=4 * RATE)[0]) for each in _some(recordings, 40, rng)
    )


def _english_prompts(rng: np.random.Generator) -> Staged:
    prompts = _some(list(debian_sounds.english_prompts(longest_s=4).items()), 120, rng)
    return _levelled(Clip(text, debian_sounds.read(path)) for path, text in prompts)


def _words_alone(corpus: Path, name: str, rng: np.random.Generator) -> Staged:
    """The drugs that are measured are left out."""
    tables = (*corpus.glob("instructions/*.tsv"), *corpus.glob("traps/*.tsv"))
    measured = {word for table in tables for word in spoken_words(table.read_text())}
    drugs = [each for each in read_list(WordClass.MEDICINE) if each.lower() not in measured]
    words = _some([*_some(drugs, 30, rng), *_some(ANSWERS, 12, rng)], 42, rng)
    return _levelled(dictated((f"{each.capitalize()}." for each in words), Voice(name), rng))


def _lists(name: str, rng: np.random.Generator) -> Staged:
    """Spelt words, and drugs or names one after another: English that sounds like none."""
    drugs, names = (_some(read_list(each), 40, rng) for each in (WordClass.MEDICINE, WordClass.NAME))
    spelt = [rng.choice([", ", " "]).join(each.upper()[:8]) for each in names[:14]]
    listed = [
        ", ".join(each[n : n + 3]) for each in (drugs[:24], names[14:26]) for n in range(0, len(each), 3)
    ]
    return _levelled(dictated((f"{each}." for each in _some(spelt + listed, 26, rng)), Voice(name), rng))


def _letters(rng: np.random.Generator) -> Staged:
    paths = [
        each for each in debian_sounds.prompts("en") if each.parent.name == "letters" and len(each.stem) == 1
    ]
    letters = [np.pad(trimmed(debian_sounds.read(each)), (0, RATE // 10)) for each in paths]
    return _levelled(Clip("", np.concatenate(_some(letters, 6, rng))) for _ in range(15))


def _foreign_prompts(language: str, rng: np.random.Generator) -> Staged:
    paths = _some(debian_sounds.prompts(language, 1.0, 6.0), 60, rng)
    return _levelled(Clip("", debian_sounds.read(each), FOREIGN) for each in paths)


def _foreign_names(language: str, rng: np.random.Generator) -> Staged:
    """Three names make a turn."""
    names = [
        trimmed(debian_sounds.read(each)) for each in _some(debian_sounds.picture_names(language), 54, rng)
    ]
    return _levelled(Clip("", np.concatenate(names[n : n + 3]), FOREIGN) for n in range(0, len(names), 3))


def _imitated(language: str, name: str, rng: np.random.Generator) -> Staged:
    """The English voices say another language's words, so that no voice stands for a language."""
    words, voice = [each for each in wordfreq.top_n_list(language, 3000) if each.isalpha()], Voice(name)
    shares = np.array([wordfreq.word_frequency(each, language) for each in words])
    texts = (" ".join(rng.choice(words, rng.integers(4, 12), p=shares / shares.sum())) for _ in range(14))
    return _levelled(Clip("", voice.say(f"{text}.", language=language), FOREIGN) for text in texts)


def _noises(part: int, rng: np.random.Generator) -> Staged:
    """Each is also played at another pitch. Speech comes between, since the model remembers it."""
    speech = cycle(_some(list(debian_sounds.english_prompts(longest_s=2).items()), 20, rng))

    def clips() -> Iterator[Clip]:
        for n, path in enumerate(debian_sounds.picture_noises()[part::4]):
            sound = trimmed(debian_sounds.read(path))[: 3 * RATE]
            yield Clip("", sound, NOISE)
            yield Clip(
                "",
                np.interp(np.arange(0, len(sound), rng.uniform(0.6, 1.5)), np.arange(len(sound)), sound),
                NOISE,
            )
            yield from (Clip(text, debian_sounds.read(each)) for each, text in islice(speech, n % 3 == 2))
            yield from [Clip("", rub(rng), NOISE)] * (n % 4 == 0)

    return _levelled(clips())


def _rubbed(name: str, rng: np.random.Generator) -> Staged:
    """A rub or a knock covers some part of each turn."""
    texts = _some([each for each in turns_in("spoken.txt") if len(each) < 90], 30, rng)
    staged = _levelled(dictated(texts, Voice(name), rng))
    for turn in list(staged.words):
        noise, start = (
            rub(rng),
            rng.choice([turn.start - 0.05, rng.uniform(turn.start, turn.end)], p=[0.3, 0.7]),
        )
        staged.sound[int(start * RATE) :][: len(noise)] += noise
        staged.words.append(ReferenceWord(round(start, 2), round(start + len(noise) / RATE, 2), NOISE, ""))
    return staged
