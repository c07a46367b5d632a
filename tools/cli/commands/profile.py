from pathlib import Path
from typing import Annotated

import typer

from models.clinic.adapting import adapt
from models.clinic.knowledge import Knowledge
from models.clinic.profile import Profile
from models.files import ModelError
from models.language.documents import chosen_files, read_lines
from models.language.sources import FOLDS
from tools.cli import options
from tools.cli.options import say
from tools.cli.progress import steps

LARGEST = 10_000_000  # bytes of text in all
WORTHWHILE = 0.995  # of the old perplexity


def profile(
    name: Annotated[str, typer.Argument(help="The doctor's, as --profile will give it.")],
    texts: Annotated[
        list[Path], typer.Argument(help="Transcripts or notes: text files, or folders of .txt.")
    ],
    lm: options.LanguageModel = None,
    clinic_dir: options.ClinicDir = None,
) -> None:
    """Learn how one doctor speaks. No patient's name is kept."""
    clinic = options.clinic_folder(clinic_dir)
    path = clinic.profile(name)
    files = [file for each in texts for file in chosen_files(each)]
    if sum(file.stat().st_size for file in files) > LARGEST:
        raise ModelError(f"these files hold over {LARGEST // 1_000_000} MB; choose the latest of them")
    base = Knowledge.of(clinic, model=lm)
    documents = dict.fromkeys(tuple(read_lines(file)) for file in files)  # a copy would be tested on itself
    lines = [line for document in documents for line in document]
    with clinic.locked(), steps("Learning", FOLDS) as step:
        old = Profile.load(path) if path.exists() else None
        adapted = adapt(lines, base.mixture, base.terms, old, step)
        is_better = adapted.after < WORTHWHILE * adapted.before
        if is_better:
            adapted.profile.save(path)
    typer.echo(
        f"Held-out perplexity on {adapted.words:,} of the doctor's words: "
        f"{adapted.before:.1f} before, {adapted.after:.1f} after."
    )
    if is_better:
        say(f"Wrote {path}. Use it with --profile {name!r}.")
    else:
        say(f"That is no better, so {'the old profile' if old else 'the general model'} stays in use.")
