"""The commands that learn a doctor's voice: `adapt` and `enroll`."""

import os
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from rich.markup import escape

from daemon.asr.loader import load_models
from daemon.asr.offline.crosstalk import Crosstalk
from daemon.asr.offline.setups import Setup, SetupKind, setup_of
from daemon.config import INSTALLED, load_config
from daemon.protocol.control import USUAL_PATH
from hw.audio.recording import Recording
from hw.text.folding import harmless
from models.acoustic.store import ModelStore
from models.clinic.folder import ClinicFolder
from models.clinic.knowledge import Knowledge
from models.clinic.profile import Profile
from models.clinic.word_list import all_terms
from models.files import ModelError
from tools.cli import options
from tools.cli.adaptation.reading_aloud import read_aloud
from tools.cli.adaptation.recordings import TranscribedRecording, turns_beside
from tools.cli.adaptation.resources import training_threads, yield_to_captions
from tools.cli.adaptation.script import enrolment_script
from tools.cli.analysis.reading import Who
from tools.cli.commands.box import ControlSocket
from tools.cli.commands.technician import RoomConfig
from tools.cli.commands.transcribe import Wiring
from tools.cli.common import ClinicDir, clinic_folder, no_better, say
from tools.cli.technician.running_box import box_in_test_mode

LONGEST_S = 2 * 3600  # of all the recordings, whose speech is held in memory

Name = Annotated[
    str, typer.Argument(help="The doctor's name, for use with --profile or `telecaption doctor`.")
]
DoctorChannel = Annotated[
    int, typer.Option(min=0, max=1, help="The doctor's channel, if a recording has two.")
]
Recordings = dict[str, TranscribedRecording]  # by what to call each


def adapt(
    name: Name,
    recordings: Annotated[
        list[Path],
        typer.Argument(help="Each has its corrected transcript beside it, such as visit.txt for visit.wav."),
    ],
    doctor_channel: DoctorChannel = 0,
    wiring: Wiring = None,
    clinic_dir: ClinicDir = None,
    model_dir: options.ModelDir = None,
) -> None:
    """Learn one doctor's voice from recordings with corrected transcripts.

    No sound is kept. The old profile stays unless the new one makes fewer errors.
    """

    def read() -> Recordings:
        found, seconds = {}, 0.0
        for path in {each.resolve(): each for each in recordings}.values():
            recording = Recording(path, say)
            if (seconds := seconds + recording.seconds) > LONGEST_S:
                raise ModelError(f"these recordings last over {LONGEST_S // 3600} hours; choose fewer")
            turns = turns_beside(path)
            setup = setup_of(recording, wiring, doctor_channel, 1 - doctor_channel)
            found[str(path)] = TranscribedRecording(setup, turns)
        return found

    _learn(name, read, clinic_folder(clinic_dir), options.model_store(model_dir))


def enroll(
    name: Name,
    recording: Annotated[
        Path | None,
        typer.Option("--from", metavar="FILE", help="A recording of the script, instead of the lapel."),
    ] = None,
    only_script: Annotated[
        bool, typer.Option("--script", help="Print the sentences to read, and do no more.")
    ] = False,
    doctor_channel: DoctorChannel = 0,
    wiring: Wiring = None,
    config: RoomConfig = INSTALLED,
    control: ControlSocket = USUAL_PATH,
    clinic_dir: ClinicDir = None,
    model_dir: options.ModelDir = None,
) -> None:
    """Learn one doctor's voice from five minutes of reading aloud.

    No sound is kept. The old profile stays unless the new one makes fewer errors.
    """
    clinic = clinic_folder(clinic_dir)
    script = enrolment_script(all_terms(clinic))
    if only_script:
        typer.echo("\n".join(script))
        return

    def read() -> Recordings:
        if recording:
            if (reading := Recording(recording, say)).seconds > LONGEST_S:
                raise ModelError(
                    f"{recording} lasts over {LONGEST_S // 3600} hours; the script takes five minutes"
                )
            setup = setup_of(reading, wiring, doctor_channel, 1 - doctor_channel)
        elif not sys.stdin.isatty():
            raise ModelError(
                "reading at the lapel needs a terminal; or record `--script`, and give `--from FILE`"
            )
        else:
            capture = load_config(config).capture
            with box_in_test_mode(control):
                setup = Setup(read_aloud(script, capture), SetupKind.MONO, Crosstalk())
        return {"the reading": TranscribedRecording(setup, [(Who.DOCTOR, line) for line in script])}

    _learn(name, read, clinic, options.model_store(model_dir))


def _learn(name: str, read: Callable[[], Recordings], clinic: ClinicFolder, store: ModelStore) -> None:
    path, threads = clinic.profile(name), training_threads()
    with clinic.locked():  # all that can be refused is refused before the doctor's time is spent
        if not os.access(clinic.path, os.W_OK):
            raise ModelError(f"cannot write to {clinic.path}; on a box, use sudo")
        old = Profile.load_or_empty(path)
    models = load_models(store, Knowledge.of(clinic).with_profile(old), threads=1)
    recordings, utterances = read(), []
    yield_to_captions()
    from tools.cli.adaptation.learning import learn_voice  # it loads PyTorch

    # Without the old adapter, so that a recording is cut into the same phrases each time.
    network, is_drug = models.network.with_adapter({}), models.decoding.matcher.is_medicine
    for called, recording in recordings.items():
        found = recording.doctors_utterances(network, is_drug, escape(harmless(called[-40:])))
        utterances += found
        usable = sum(len(each.words) for each in found)
        say(f"{called}: {usable:,} of the doctor's {recording.words:,} words can be used.")
    learned = learn_voice(utterances, models, old.adapter, threads)
    typer.echo(
        f"Held-out WER on {learned.words:,} of the doctor's words, in quiet and in noise: "
        f"{learned.before:.1f}% before, {learned.after:.1f}% after."
    )
    if learned.after >= learned.before:
        say(no_better(path))
        return
    with clinic.locked():
        replace(Profile.load_or_empty(path), adapter=learned.adapter).save(path)
    say(f"Wrote {path}. Use it with --profile {name!r}, or on a box with `telecaption doctor`.")
