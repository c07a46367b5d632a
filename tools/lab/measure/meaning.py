"""Measures errors that change the meaning, in doses, drugs and noises: python -m tools.lab.measure.meaning"""

import json
import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from daemon.asr.loader import DecoderModels
from daemon.protocol.events import MARKS, Event, Unclear, Word, json_line
from models.language.classes import WordClass, read_list
from models.language.text import spoken_words
from tools.lab.measure.yardstick import SHARED, ReferenceWord, Staged, read_reference, score_traps, stage
from tools.lab.speech import debian_sounds
from tools.lab.speech.clips import Clip, at_speech_level, in_turn, on_lapel, trimmed
from tools.lab.speech.flite import FLITE_VOICES, say_drug
from tools.lab.speech.respelling import respellings
from tools.lab.speech.voices import MODELS, Voice
from tools.lab.train.replays import replay, shipped_decoder_models, store_passes

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # as in the command

CORPUS, FOLDER = SHARED / "corpus", Path("staged/meaning")
DRUGS_ALONE, NEW_VOICE_DRUGS, SPANISH_PROMPTS = 100, 200, 120
EARLY_S = 0.6  # that an event may start before its row

Figures = dict[str, int]


def traps(decoding: DecoderModels) -> Figures:
    wavs = store_passes([stage("office", each, FOLDER) for each in sorted(CORPUS.glob("traps/*.mp3"))])
    for wav in wavs:
        wav.with_suffix(".jsonl").write_text(
            "".join(map(json_line, replay(wav, decoding.streaming_decoder())))
        )
    slips, figures = score_traps(wavs, ".jsonl")
    print(*slips, sep="\n")
    return figures


def digits(decoding: DecoderModels) -> Figures:
    return _said_alone(_on_lapel("digits"), decoding)


def drugs_alone(decoding: DecoderModels) -> Figures:
    drugs = (
        np.random.default_rng(100).choice(read_list(WordClass.MEDICINE), DRUGS_ALONE, replace=False).tolist()
    )

    def said(name: str, part: int) -> Iterator[Clip]:
        voice = Voice(name)
        return (Clip(drug, voice.say(f"{drug}.")) for drug in drugs[part :: len(MODELS)])

    return _said_alone([_kept(f"drugs-{name}", said(name, n)) for n, name in enumerate(MODELS)], decoding)


def drugs_in_new_voices(decoding: DecoderModels) -> Figures:
    """Common drugs, as doctors pronounce them, each alone."""
    drugs = np.random.default_rng(100).choice(sorted(respellings()), NEW_VOICE_DRUGS, replace=False).tolist()

    def said(voice: str, part: int) -> Iterator[Clip]:
        chosen = drugs[part :: len(FLITE_VOICES)]
        return (Clip(drug, say_drug(voice, respellings()[drug][0])) for drug in chosen)

    wavs = [_kept(f"drugs-{voice}", said(voice, n)) for n, voice in enumerate(FLITE_VOICES)]
    return _said_alone(wavs, decoding)


def sounds(decoding: DecoderModels) -> Figures:
    return _shown(_on_lapel("sounds"), decoding)


def spanish(decoding: DecoderModels) -> Figures:
    texts = debian_sounds.texts_of_prompts("es")
    prompts = debian_sounds.prompts("es", 1.0)
    chosen = prompts[:: len(prompts) // SPANISH_PROMPTS][:SPANISH_PROMPTS]
    wavs = [
        _kept(
            f"spanish-{n}",
            (Clip(each.stem, at_speech_level(trimmed(debian_sounds.read(each)))) for each in chosen[n::4]),
        )
        for n in range(4)
    ]
    said = sum(len(texts.get(each, "").split()) for each in chosen)
    return _shown(wavs, decoding) | {"words_said": said}


def accents(decoding: DecoderModels) -> Figures:
    return _shown(_on_lapel("accents/dev"), decoding)


def _on_lapel(folder: str) -> list[Path]:
    recordings = sorted((CORPUS / folder).glob("*.mp3"))
    wavs = [FOLDER / f"{each.parent.name}-{each.stem}.wav" for each in recordings]
    for recording, wav in zip(recordings, wavs, strict=True):
        on_lapel(Staged.read(recording)).write(wav)
    return wavs


def _kept(name: str, clips: Iterator[Clip]) -> Path:
    if not (wav := FOLDER / f"{name}.wav").exists():
        on_lapel(in_turn(clips, pause_s=2.5)).write(wav)
    return wav


def events_by_row(
    wavs: list[Path], decoding: DecoderModels
) -> Iterator[tuple[ReferenceWord, list[Word | Unclear]]]:
    """Each of the doctor's rows, with what was shown for it."""
    for wav in store_passes(wavs):
        events: list[Event] = list(replay(wav, decoding.streaming_decoder()))
        rows = [row for row in read_reference(wav) if row.speaker == "doctor"]
        for row, end in zip(rows, [*(each.start for each in rows[1:]), np.inf], strict=True):
            yield (
                row,
                [e for e in events if isinstance(e, Word | Unclear) and row.start <= e.start + EARLY_S < end],
            )


def _said_alone(wavs: list[Path], decoding: DecoderModels) -> Figures:
    counts = Counter(said=0, right=0, marked=0, other_drug=0, wrong_unmarked=0, lost_unmarked=0)
    for row, events in events_by_row(wavs, decoding):
        shown = [word for each in events if isinstance(each, Word) for word in spoken_words(each.text)]
        is_marked = any(isinstance(each, Unclear) or each.doubtful for each in events)
        fault = "marked" if is_marked else "wrong_unmarked" if shown else "lost_unmarked"
        outcome = "right" if shown == spoken_words(row.text) else fault
        counts.update(["said", outcome])
        counts["other_drug"] += any(map(decoding.matcher.is_medicine, {*shown} - {*spoken_words(row.text)}))
        if outcome.endswith("unmarked"):
            print(f"{outcome:16}{row.text}  ->  {' '.join(shown)}")
    return counts


def _shown(wavs: list[Path], decoding: DecoderModels) -> Figures:
    counts = Counter(rows=0, words=0, drugs=0, unclear=0, another_language=0)
    for _, events in events_by_row(wavs, decoding):
        shown = [
            word
            for e in events
            if isinstance(e, Word) and e.text not in MARKS
            for word in spoken_words(e.text)
        ]
        marks = {each.another_language for each in events if isinstance(each, Unclear)}
        counts.update(rows=1, words=len(shown), drugs=sum(map(decoding.matcher.is_medicine, shown)))
        counts.update(unclear=int(False in marks), another_language=int(True in marks))
    return counts


TRIALS: dict[str, Callable[[DecoderModels], Figures]] = {
    each.__name__.replace("_", "-"): each
    for each in (traps, digits, drugs_alone, drugs_in_new_voices, sounds, spanish, accents)
}


def measure(
    trials: Annotated[list[str] | None, typer.Argument(help=f"Of {', '.join(TRIALS)}.")] = None,
) -> None:
    """Print what is misread, lost or invented. Delete staged/meaning after a change to the passes."""
    if unknown := set(trials or ()).difference(TRIALS):
        raise typer.BadParameter(f"{min(unknown)} is none of {', '.join(TRIALS)}")
    FOLDER.mkdir(parents=True, exist_ok=True)
    decoding = shipped_decoder_models()
    for trial in trials or TRIALS:
        print(trial, json.dumps(TRIALS[trial](decoding)), flush=True)


if __name__ == "__main__":
    typer.run(measure)
