"""The labelled speech that the shipped adapter learns from. Each part is made once, and kept."""

import pickle
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import numpy as np

from daemon.asr.frontend.separation import EchoSeparator
from daemon.asr.offline.conversation import segments_of
from daemon.asr.offline.crosstalk_gate import CrosstalkGate
from daemon.asr.offline.setups import setup_of
from daemon.asr.timing import RATE
from daemon.protocol.events import Speaker
from hw.audio.recording import Recording
from models.acoustic.network import AcousticModel
from models.acoustic.store import ModelStore
from models.files import written_whole
from models.language.text import spoken_words
from models.medicines import medicines
from tools.cli.adaptation.labelling import (
    LONGEST_SEGMENT_S,
    LONGEST_UTTERANCE_S,
    Utterance,
    guessed,
    labelled,
)
from tools.cli.common import say
from tools.lab.measure.yardstick import Staged, stage
from tools.lab.speech import debian_sounds
from tools.lab.speech.clips import at_speech_level, clips_of, rub, trimmed
from tools.lab.speech.dictation import Synthesiser, dictated
from tools.lab.speech.kokoro import BlendedVoice, Kokoro
from tools.lab.speech.respelling import with_drugs_respelt, with_letter_a_respelt
from tools.lab.speech.voices import Voice
from tools.lab.train.instructions import InstructionWriter
from tools.lab.train.material import VOICES, split, turns_in

FOLDER = Path("staged/adapter")
UNADAPTED = ModelStore(FOLDER, adapter=None)
KOKORO_PARTS, PIPER_PARTS = 16, 10
SPEAKERS_A_PART, TURNS_A_SPEAKER = 12, 8
RESPELT = 0.85  # the share of turns. The rest mispronounce their drugs, as patients do

Speech = list[list[Utterance]]  # by speaker


def unadapted_store() -> ModelStore:
    if not UNADAPTED.is_intact():
        UNADAPTED.install(None, say)
    return UNADAPTED


def adapter_speech(corpus: Path) -> dict[str, Speech]:
    """By source."""
    interviews, _ = split(corpus / "train")
    accents, _ = split(corpus / "accents/train")
    readers = sorted((corpus / "readers").glob("*.mp3"))
    sources: dict[str, list[Callable[[np.random.Generator], Speech]]] = {
        "accents": [partial(_accents, accents)],
        "doctors": [
            partial(_interview, each, scene, Speaker.DOCTOR)
            for each in interviews
            for scene in ("office", "hard")
        ],
        "patients": [partial(_interview, each, "office", Speaker.PATIENT) for each in interviews],
        "readers": [partial(_readers, readers[n::4]) for n in range(4)],
        "prompts": [_prompts],
        "piper": [partial(_piper, corpus, VOICES[n % len(VOICES)]) for n in range(PIPER_PARTS)],
        "kokoro": [partial(_kokoro, corpus)] * KOKORO_PARTS,
    }
    with ProcessPoolExecutor() as pool:
        made = {
            source: pool.map(_made, [FOLDER / f"{source}-{n}.speech" for n in range(len(parts))], parts)
            for source, parts in sources.items()
        }
        return {
            source: [speaker for path in paths for speaker in pickle.loads(path.read_bytes())]
            for source, paths in made.items()
        }


def _made(path: Path, make: Callable[[np.random.Generator], Speech]) -> Path:
    if not path.exists():
        speech = [
            [
                Utterance(each.sound.astype(np.float16), each.words)
                for each in speaker
                if each.seconds <= LONGEST_UTTERANCE_S
            ]
            for speaker in make(np.random.default_rng(list(path.stem.encode())))
        ]
        with written_whole(path) as draft:
            draft.write_bytes(pickle.dumps(speech))
    return path


@cache
def _network() -> AcousticModel:
    return AcousticModel(UNADAPTED, threads=1)


def _interview(recording: Path, scene: str, speaker: Speaker, _: np.random.Generator) -> Speech:
    """What reaches the model in a staged room: the lapel less the echo, or else the line."""
    staged = Staged.read(stage(scene, recording, FOLDER / f"{scene}-{speaker}"))
    is_doctor = speaker is Speaker.DOCTOR
    sound = staged.sound[:, :: 1 if is_doctor else -1].astype(np.float32)
    segments = segments_of(
        [sound], {speaker: EchoSeparator() if is_doctor else CrosstalkGate(None)}, LONGEST_SEGMENT_S
    )
    said = [word for row in staged.words if row.speaker == speaker for word in spoken_words(row.text)]
    guesses = list(guessed((each for _, each in segments), _network()))
    return [labelled(guesses, said, lambda word: word in medicines())]


def _readers(recordings: Sequence[Path], _: np.random.Generator) -> Speech:
    """They have no text, so they hold the model to what it heard offline."""

    def heard(recording: Path) -> list[Utterance]:
        blocks = setup_of(Recording(recording)).source.blocks()
        segments = segments_of(blocks, {Speaker.DOCTOR: CrosstalkGate(None)}, LONGEST_SEGMENT_S)
        return list(guessed((each for _, each in segments), _network()))

    return list(map(heard, recordings))


def _accents(recordings: Sequence[Path], rng: np.random.Generator) -> Speech:
    return [[_padded(clip.sound, clip.text, rng) for clip in clips_of(each)] for each in recordings]


def _prompts(rng: np.random.Generator) -> Speech:
    """A real voice's numbers and letters, among noises that have no words."""
    texts = debian_sounds.english_prompts(longest_s=8)
    plain = {path: text for path, text in texts.items() if all(c.isalpha() or c in " ,.?'" for c in text)}
    noises = [trimmed(debian_sounds.read(each))[: 2 * RATE] for each in debian_sounds.picture_noises()]
    utterances = [
        *(_padded(trimmed(debian_sounds.read(path)), text, rng) for path, text in plain.items()),
        *(_padded(noise, "", rng) for noise in (*noises, *(rub(rng) for _ in range(40)))),
    ]
    return [[utterances[n] for n in rng.permutation(len(utterances))]]


def _piper(corpus: Path, name: str, rng: np.random.Generator) -> Speech:
    writer, voice, written = InstructionWriter(corpus, rng), Voice(name), turns_in("written.txt")

    def turn() -> str:
        kind = rng.random()
        return (
            writer.instruction()
            if kind < 0.65
            else writer.answer()
            if kind < 0.8
            else str(rng.choice(written))
        )

    speakers = SPEAKERS_A_PART // (3 if name == "cori" else 1)  # which is slow
    return [_said([turn() for _ in range(2 * TURNS_A_SPEAKER)], voice, rng) for _ in range(speakers)]


def _kokoro(corpus: Path, rng: np.random.Generator) -> Speech:
    """It is slow, so most of its turns have a drug."""
    writer, kokoro = InstructionWriter(corpus, rng), Kokoro()

    def turn() -> str:
        return writer.answer() if rng.random() < 0.08 else writer.instruction(needs_drug=rng.random() < 0.6)

    return [
        _said([turn() for _ in range(TURNS_A_SPEAKER)], BlendedVoice(kokoro, rng), rng)
        for _ in range(SPEAKERS_A_PART)
    ]


class _Respelling:
    """A voice that is told how drugs are said."""

    def __init__(self, voice: Synthesiser, rng: np.random.Generator) -> None:
        self._voice, self._rng = voice, rng

    def say(self, text: str, slowness: float) -> np.ndarray:
        text = with_letter_a_respelt(text)
        return self._voice.say(
            with_drugs_respelt(text, self._rng) if self._rng.random() < RESPELT else text, slowness * 0.92
        )


def _said(texts: Iterable[str], voice: Synthesiser, rng: np.random.Generator) -> list[Utterance]:
    return [_padded(clip.sound, clip.text, rng) for clip in dictated(texts, _Respelling(voice, rng), rng)]


def _padded(sound: np.ndarray, text: str, rng: np.random.Generator) -> Utterance:
    silences = (rng.uniform([0, 0.05], [0.3, 0.7]) * RATE).astype(int)
    return Utterance(np.pad(at_speech_level(sound), silences), spoken_words(text))
