"""What several test files share."""

import os
import re
import subprocess
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import soundfile

from daemon.asr.frontend.encoder import EncoderPass
from daemon.asr.frontend.frontend import FrontendOutput
from daemon.asr.timing import RATE
from daemon.protocol.events import Speaker, Unclear, Word
from models.acoustic.shape import MELS_PER_FRAME, PROBED_LAYERS, WIDTH
from models.language.classes import CLASS_TOKENS, Term, WordClass
from models.language.kenlm_model import as_kenlm
from models.language.kneser_ney import estimate
from models.language.mixture import Mixture
from models.sound_kinds import SoundKind
from tools.cli.commands.demo import CONSULTATION
from tools.lab.emulators.running_box import TELECAPTION
from tools.lab.measure.yardstick import SHARED

PROJECT = Path(__file__).parents[2]
needs_shared = pytest.mark.skipif(not SHARED.is_dir(), reason="needs ../shared")

DEMO = soundfile.read(CONSULTATION, dtype="float32")[0]
SCRIPT = [line.split(maxsplit=2) for line in CONSULTATION.with_name("script.txt").read_text().splitlines()]
SPOKEN = " ".join(text for speaker, _, text in SCRIPT if speaker == "doctor")
DEMO_CAPTIONS = SPOKEN.replace("five hundred milligrams", "500 mg").replace("three", "3")


def words_of(text):
    """Without capitals or marks, which a word's timing can move."""
    return re.findall(r"[\w']+", text.lower())


DOCTOR_SAYS = words_of(DEMO_CAPTIONS)
GREETING, GREETING_WORDS = DEMO[: int(3.6 * RATE)], DOCTOR_SAYS[:7]  # the doctor's first turn


def said(text, at=0.0):
    """Events for written words. A dose is one, as the writer makes it."""
    return [Word(each, at, at, at) for each in re.findall(r"\d\S* mg|\S+", text)]


def caption_of(events):
    return re.sub(r" ([.?,])", r"\1", " ".join(event.text for event in events if isinstance(event, Word)))


def texts(events):
    return words_of(caption_of(events))


def telecaption(*arguments, **environment):
    command = [TELECAPTION, *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment, check=False)


@contextmanager
def started(arguments, stdin=subprocess.PIPE, **environment):
    pipes = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([TELECAPTION, *arguments], env=os.environ | environment, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_for(process, words):
    said = ""
    while not said.endswith(words):
        letter = process.stderr.read(1)
        assert letter, said
        said += letter


def assert_refused(result, reason):
    assert result.returncode == 1
    assert result.stdout == ""
    [line] = result.stderr.splitlines()
    assert reason in line


def visits(path, seed, patient="Mrs. Baker"):
    rng = np.random.default_rng(seed)
    lines = (
        f"D: Right then {patient}, pop your {rng.choice(['knee', 'wrist', 'elbow', 'ankle'])} on the "
        f"{rng.choice(['couch', 'desk', 'chair'])} for {rng.choice(['two', 'ten'])} minutes, "
        f"{' '.join(rng.choice(['lovely', 'super', 'gently', 'slowly', 'please'], 4))}.\n"
        "P: My goldfish died.\n"
        for _ in range(40)
    )
    path.write_text("".join(lines))
    return path


def lapel_only(sound):
    return np.stack([sound, np.zeros_like(sound)], axis=1).astype(np.float32)


def random_trigram(rng, letters="abc", words=12, sentences=40):
    """Words of up to three letters, so that many are prefixes of others. Some never occur."""
    vocabulary = sorted({"".join(rng.choice(list(letters), rng.integers(1, 4))) for _ in range(words)})
    spoken = [*vocabulary[: len(vocabulary) * 3 // 4 + 1], "zzz"]
    text = [rng.choice(spoken, rng.integers(1, 7)).tolist() for _ in range(sentences)]
    return estimate(text, {word: rng.uniform(0.1, 1) for word in vocabulary})


def random_mixture(rng, letters="abc", words=12):
    """Two word trigrams with different vocabularies and a class trigram, with the terms of its classes."""
    plain = [random_trigram(rng, letters, words) for _ in range(2)]
    listed = sorted({*plain[0].words[::2], letters * 2, letters[::-1] * 2})
    terms = {word: Term(word, (WordClass.MEDICINE, WordClass.BODY)[n % 2]) for n, word in enumerate(listed)}
    tokens = [*plain[0].words[1::2], WordClass.MEDICINE.token, WordClass.BODY.token]
    text = [rng.choice(tokens, rng.integers(1, 7)).tolist() for _ in range(40)]
    components = [*plain, estimate(text, dict.fromkeys(tokens, 1))]
    return Mixture(components, rng.dirichlet([3, 3, 3]), {listed[0]: 4}), terms


def kenlm_scorer(mixture, lexicon):
    """The natural log-probability of each word of a sentence, from kenlm's scores of each component."""
    references = [(as_kenlm(each), set(each.words)) for each in mixture.components]
    members = {
        word: (CLASS_TOKENS[each], share)
        for word, each, share in zip(lexicon.words, lexicon.class_of, lexicon.shares, strict=False)
        if share
    }
    known = set(lexicon.words)

    def probability(reference, listed, before, word):
        history = [each if each in listed else members.get(each, ["<unk>"])[0] for each in before]
        ways = [(word, 1), members.get(word, ("", 0))] if word in known else [("<unk>", 1)]
        return sum(
            share * 10 ** list(reference.full_scores(" ".join([*history, token]), eos=False))[-1][0]
            for token, share in ways
            if token in listed or token == "<unk>"
        )

    def scores(sentence):
        return [
            np.log(mixture.weights @ [probability(*each, sentence[:n], word) for each in references])
            for n, word in enumerate(sentence)
        ]

    return scores


def frames_of(pieces, *frames):
    """Log-probabilities. Each frame is a piece, "" for the blank, or pieces with their probabilities."""
    probabilities = np.full((len(frames), len(pieces) + 1), 1e-9, np.float32)
    for row, frame in zip(probabilities, frames, strict=True):
        for piece, probability in (frame if isinstance(frame, dict) else {frame: 1}).items():
            row[pieces.index(piece) if piece else -1] = probability
    return np.log(probabilities)


def spelt(pieces, heard):
    """Frames for `frames_of`. In "a|b", b is a little less likely than a, and either may be empty.

    A word in brackets is faint, and "_" is a frame with no piece.
    """

    def cut(word):
        rest, parts = "▁" + word if word else "", []
        while rest:
            parts.append(max((piece for piece in pieces if rest.startswith(piece)), key=len))
            rest = rest.removeprefix(parts[-1])
        return parts

    frames = []
    for word in heard.split():
        first, *others = (cut(each.strip("[]_")) for each in word.split("|"))
        for n in range(max(map(len, [first, *others]))):
            frame = {first[n] if n < len(first) else "": 0.5 if word.startswith("[") else 1}
            for other in others:
                frame.setdefault(other[n] if n < len(other) else "", 0.4)
            if word.startswith("["):
                frame = dict.fromkeys(pieces[-100:], 0.005) | frame
            total = sum(frame.values())
            frames += [{piece: share / total for piece, share in frame.items()}, ""]
        frames += [""] * word.count("_")
    return frames


KINDS = dict(zip("_efhn", SoundKind, strict=True))
LEVELS_DB = {"_": -60, "n": -10}


def pass_of(log_probs, kinds="", start=0):
    """`kinds` has a letter of KINDS for each frame, and is English where it runs out."""
    kinds = kinds.ljust(len(log_probs), "e")
    states = np.zeros((len(kinds), len(PROBED_LAYERS), WIDTH), np.float32)
    states[range(len(kinds)), 0, [KINDS[each] for each in kinds]] = 1
    levels = np.repeat([[LEVELS_DB.get(each, -20)] for each in kinds], MELS_PER_FRAME, axis=1)
    return EncoderPass(start, log_probs, 0, states, levels)


class ScriptedSounds:
    """Stands in for the sound classifier, with the kinds that `pass_of` was given."""

    def chances(self, states):
        return states[:, 0, : len(SoundKind)]


def scripted(words):
    return replace(words, sounds=ScriptedSounds())


def shown_for(words, heard, kinds=""):
    """The words and unclear marks of one record of made-up frames."""
    pieces, streaming_decoder = words.matcher.pieces, scripted(words).streaming_decoder()
    frames = spelt(pieces, heard) if isinstance(heard, str) else heard
    record = FrontendOutput(Speaker.DOCTOR, pass_of(frames_of(pieces, *frames), kinds), ends_segment=True)
    events = streaming_decoder.decode_step(record, now=9) + streaming_decoder.finish(now=9)
    return [event for event in events if isinstance(event, Word | Unclear)]
