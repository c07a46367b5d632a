from pathlib import Path
from typing import Annotated

import typer

from models.files import ModelError
from models.language.classes import shipped_terms
from models.language.sources import read_sources
from tools.cli.options import say
from tools.cli.progress import steps

app = typer.Typer(help="The language model.", no_args_is_help=True)


@app.command()
def build(
    folder: Annotated[
        Path, typer.Argument(help="Holds .txt files, with one turn a line. A subfolder is a source.")
    ],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The model to write, for --lm.")],
    without: Annotated[
        list[str] | None, typer.Option(metavar="SUBFOLDER", help="Leave this source out.")
    ] = None,
) -> None:
    """Compare word, class and ICOW mixtures of trigrams on some text, and write the best."""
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
        kind, words = (
            "class" if best.kind.has_classes_for(source) else "word",
            sum(map(len, source.sentences)),
        )
        typer.echo(f"  {weight:.3f}  {source.name}: {kind} trigram of {words:,} words")
    typer.echo(f"  {best.weights[-1]:.3f}  general English: word trigram")
    builder.mixture(best).save(output)
    say(f"Wrote {output}.")
