"""The `transcribe` command."""

import math
import os
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Literal

import typer
from rich.markup import escape

from daemon.asr.frontend.activity import Separator
from daemon.asr.loader import Models
from daemon.asr.offline import conversation
from daemon.asr.offline.formats import Transcript, TranscriptFormat
from daemon.asr.offline.setups import Setup, SetupKind, setup_of, setup_of_pair
from daemon.protocol.events import Speaker
from hw.audio.recording import Recording
from hw.errors import DeviceError
from hw.text.folding import harmless
from tools.cli import options
from tools.cli.common import ClinicDir, refuse_to_overwrite, say, steps
from tools.cli.transcript_files import Destination, prepare_folder, recordings_in, write_new

MANY_QUESTIONS, FAR_MORE = 5, 2

Wiring = Annotated[
    SetupKind | None,
    typer.Option(
        show_default="found from the sound",
        case_sensitive=False,
        help="What was recorded: lapel and line, a microphone on each person, or one microphone.",
    ),
]
Channel = Annotated[
    int | None, typer.Option(min=0, max=63, help="That speaker's channel: 0 is left, 1 right.")
]


def transcribe(
    files: Annotated[
        list[Path],
        typer.Argument(help="Recordings, or folders of them. Two mono files of one visit go doctor first."),
    ],
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="PATH",
            help="A folder, or a new .txt, .json or .vtt. Without it, one recording's transcript is printed, "
            "and several go beside their recordings.",
        ),
    ] = None,
    form: Annotated[
        TranscriptFormat | None, typer.Option("--format", show_default="text", case_sensitive=False)
    ] = None,
    wiring: Wiring = None,
    doctor_channel: Channel = None,
    patient_channel: Channel = None,
    speaker: Annotated[
        Literal["doctor", "patient"] | None, typer.Option(help="The only speaker in a mono recording.")
    ] = None,
    gate: Annotated[bool, typer.Option(help="Keep each voice out of the other's channel.")] = True,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", help="Also write a report of who spoke when.")
    ] = None,
    profile: options.ProfileName = None,
    clinic_dir: ClinicDir = None,
    lm: options.LanguageModel = None,
    model_dir: options.ModelDir = None,
    threads: options.Threads = None,
) -> None:
    """Transcribe both speakers of a recorded visit.

    An existing transcript is never overwritten.
    """
    channels = _channels(doctor_channel, patient_channel)
    pair = None if speaker else _pair(files, wiring, channels)
    paths = files[:1] if pair else list(dict.fromkeys(each for file in files for each in recordings_in(file)))
    is_batch = len(paths) > 1 or files[0].is_dir()
    destination = Destination.of(output, form, is_batch=is_batch)
    destination.refuse_clashes(paths)
    if report:
        _check_report(report, [*files, *paths, lm])
    models = cache(lambda: options.ready_models(model_dir, lm, threads, clinic_dir, profile))
    made: dict[str, Transcript] = {}
    failures = 0
    for path in paths:
        target = destination.path_for(path)
        if target and os.path.lexists(target):
            if not is_batch:
                raise DeviceError(
                    f"{target} exists, and may hold corrections; move it, or give another --output"
                )
            say(f"Kept {target}, which may hold corrections. Move it to transcribe {path} again.")
            continue
        try:
            setup = pair or setup_of(Recording(path, say), wiring, *channels)
            if target:
                prepare_folder(target)
            separators = setup.separators(gate=gate, alone=Speaker(speaker or Speaker.BOTH))
            made[str(path)] = transcript = _transcript(path, setup, separators, models)
            _deliver(destination.format.written(transcript), target)
        except (DeviceError, OSError) as error:
            if not is_batch:
                raise
            say(f"telecaption: {f'{path}: {error.strerror}' if isinstance(error, OSError) else error}")
            failures += 1
    if report:
        _write_report(report, made)
    if failures:
        raise DeviceError(f"{failures} of {len(paths)} recordings could not be transcribed")


def _channels(doctor: int | None, patient: int | None) -> tuple[int, int]:
    if doctor is None:
        doctor = int(patient == 0)
    if patient is None:
        patient = int(doctor == 0)
    if doctor == patient:
        raise DeviceError(f"the doctor's channel and the patient's are both {doctor}; give each its own")
    return doctor, patient


def _pair(files: Sequence[Path], wiring: SetupKind | None, channels: tuple[int, int]) -> Setup | None:
    """The setup if the files are two mono sides of one visit, or else None."""
    if len(files) != 2 or wiring is SetupKind.MONO:
        return None
    try:
        first = Recording(files[0], say)
        if not (first.is_mono and (second := Recording(files[1], say)).is_mono):
            return None
    except (DeviceError, OSError):
        return None  # each file is then tried, and its error reported, by itself
    if channels != (0, 1):
        raise DeviceError("mono files have no channels to choose; give the doctor's file first")
    return setup_of_pair(first, second, wiring)


def _transcript(
    path: Path, setup: Setup, separators: dict[Speaker, Separator], models: Callable[[], Models]
) -> Transcript:
    if setup.note:
        say(f"{path}: {setup.note}.")
    if Speaker.BOTH in separators:
        say(
            f'{path} is mono, so every line is labelled "Speaker". If only one person speaks, give --speaker.'
        )
    ready, seconds = models(), setup.source.seconds
    with steps(escape(harmless(path.name)), math.ceil(seconds)) as step:
        turns = conversation.transcribe(setup.by_the_second(step), separators, ready)
    transcript = Transcript(turns, seconds, setup.kind)
    for doubt in _doubts(transcript, list(separators)):
        say(f"{path}: {doubt}.")
    return transcript


def _doubts(transcript: Transcript, speakers: Sequence[Speaker]) -> Iterator[str]:
    """Signs of a wrong wiring that only the words can give."""
    if not transcript.turns:
        yield "no speech was found"
    elif silent := set(speakers) - {turn.speaker for turn in transcript.turns}:
        yield f"the {silent.pop()}'s channel gave no words, so theirs may be missing or mislabelled"
    questions = Counter(
        turn.speaker for turn in transcript.turns for phrase in turn.phrases if "?" in phrase.closing
    )
    if len(speakers) == 2 and questions[Speaker.PATIENT] >= max(
        MANY_QUESTIONS, FAR_MORE * questions[Speaker.DOCTOR]
    ):
        yield "the patient asks most of the questions; check --doctor-channel, or the order of the files"


def _deliver(text: str, target: Path | None) -> None:
    if target:
        say(f"Wrote {write_new(target, text)}.")
    else:
        sys.stdout.write(text)


def _check_report(report: Path, inputs: Sequence[Path | None]) -> None:
    if report.suffix.lower() not in (".html", ".htm") or report.is_dir():
        raise DeviceError(f"--report {report} must be a file that ends in .html")
    refuse_to_overwrite(inputs, [report])
    prepare_folder(report)


def _write_report(report: Path, made: dict[str, Transcript]) -> None:
    from tools.cli.analysis.transcript_report import write_transcript_report  # matplotlib is slow to import

    if made:
        write_transcript_report(report, made)
    say(f"Wrote {report}." if made else f"Nothing new was transcribed, so {report} was not written.")
