"""The commands that download or train a model: `models fetch`, `lm build` and `profile`."""

import signal
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from daemon.asr.loader import load_models
from models.clinic.adapting import adapt
from models.clinic.knowledge import Knowledge
from models.clinic.profile import Profile
from models.files import ModelError
from models.language.classes import shipped_terms
from models.language.documents import chosen_files, read_lines
from models.language.sources import FOLDS, read_sources
from tools.cli import options
from tools.cli.common import ClinicDir, clinic_folder, no_better, say, steps

models_commands = typer.Typer(help="Download the acoustic model.")

lm_commands = typer.Typer(help="Build a language model.")

LARGEST = 10_000_000  # bytes of text in all
WORTHWHILE = 0.995  # a profile is kept if it lowers perplexity below this share of the old


@models_commands.command()
def fetch(
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Take model.safetensors and tokenizer.json from here."),
    ] = None,
    model_dir: options.ModelDir = None,
) -> None:
    """Download, verify and convert the acoustic model, unless it is already there."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # SIGTERM then removes drafts, as Ctrl-C does
    store = options.model_store(model_dir)
    if not store.is_intact():
        store.install(source, report=say)
    say("Recognising a known clip (the first time, this compiles the recogniser)")
    load_models(store, Knowledge.shipped())
    say(f"The model is ready in {store.folder}")


@lm_commands.command()
def build(
    folder: Annotated[
        Path, typer.Argument(help="A folder of .txt files, with one turn a line. Each subfolder is a source.")
    ],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The model to write, for --lm.")],
    without: Annotated[
        list[str] | None, typer.Option(metavar="SUBFOLDER", help="Leave this source out.")
    ] = None,
) -> None:
    """Build several kinds of language model from some text, and write the best."""
    try:  # a box that only captions does not have this module's libraries
        from models.language.building import STEPS, Builder, compare
    except ModuleNotFoundError as error:
        raise ModelError(f"lm build needs {error.name}; install the project with its [train] extra") from None

    if not output.parent.is_dir() or output.is_dir():
        raise ModelError(f"--output {output} must name a file in a folder that exists")
    sources = read_sources(folder, without or ())
    with steps("Comparing", STEPS) as step:
        builder = Builder(sources, shipped_terms())
        trials = compare(builder, step)
    typer.echo("Held-out perplexity of the doctors' lines, over ten folds")
    for trial in trials:
        typer.echo(f"  {trial.kind:6} {trial.method:18} {trial.perplexity:7.2f}")
    best = min(trials, key=lambda trial: trial.perplexity)
    typer.echo(f"Weights of {best.kind} by {best.method}")
    for source, weight in zip(sources, best.weights, strict=False):
        kind = "class" if best.kind.has_classes_for(source) else "word"
        words = sum(map(len, source.sentences))
        typer.echo(f"  {weight:.3f}  {source.name}: {kind} trigram of {words:,} words")
    typer.echo(f"  {best.weights[-1]:.3f}  general English: word trigram")
    builder.mixture(best).save(output)
    say(f"Wrote {output}.")


def profile(
    name: Annotated[str, typer.Argument(help="The doctor's name, for use with --profile.")],
    texts: Annotated[
        list[Path], typer.Argument(help="Transcripts or notes: text files, or folders of .txt.")
    ],
    lm: options.LanguageModel = None,
    clinic_dir: ClinicDir = None,
) -> None:
    """Learn one doctor's wording from transcripts or notes.

    No patient's name is kept.
    """
    clinic = clinic_folder(clinic_dir)
    path = clinic.profile(name)
    files = [file for each in texts for file in chosen_files(each)]
    if sum(file.stat().st_size for file in files) > LARGEST:
        raise ModelError(f"these files hold over {LARGEST // 1_000_000} MB; choose the latest of them")
    base = Knowledge.of(clinic, model=lm)
    # A second copy of a file would leak into the held-out test.
    documents = dict.fromkeys(tuple(read_lines(file)) for file in files)
    lines = [line for document in documents for line in document]
    with clinic.locked(), steps("Learning", FOLDS) as step:
        old = Profile.load_or_empty(path)
        adapted = adapt(lines, base.mixture, base.terms, old.wording, step)
        is_better = adapted.after < WORTHWHILE * adapted.before
        if is_better:
            replace(old, wording=adapted.wording).save(path)
    typer.echo(
        f"Held-out perplexity on {adapted.words:,} of the doctor's words: "
        f"{adapted.before:.1f} before, {adapted.after:.1f} after."
    )
    if is_better:
        say(f"Wrote {path}. Use it with --profile {name!r}.")
    else:
        say(no_better(path))
