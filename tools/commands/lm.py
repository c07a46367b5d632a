from pathlib import Path
from typing import Annotated

import typer

from models.files import ModelError
from models.language.kneser_ney import estimate
from tools.commands.options import say

app = typer.Typer(help="The language model.", no_args_is_help=True)


@app.command()
def build(
    folder: Annotated[Path, typer.Argument(help="Holds .txt files, at any depth, with one turn a line.")],
    output: Annotated[Path, typer.Option(metavar="FILE", help="The model to write, for --lm.")],
) -> None:
    """Estimate a Kneser-Ney word trigram from text."""
    try:  # a box that only captions does not have these modules' libraries
        from models.language.text import read_sentences
        from models.language.vocabulary import choose_vocabulary
    except ModuleNotFoundError as error:
        raise ModelError(f"lm build needs {error.name}; install the project with its [train] extra") from None

    if not output.parent.is_dir() or output.is_dir():
        raise ModelError(f"--output {output} must name a file in a folder that exists")
    sentences = list(read_sentences(folder))
    if not sentences:
        raise ModelError(f"found no words in any .txt file under {folder}")
    model = estimate(sentences, choose_vocabulary(sentences))
    model.save(output)
    _, bigrams, trigrams = (len(order.grams) for order in model.orders)
    say(f"Read {sum(map(len, sentences)):,} words in {len(sentences):,} lines.")
    say(f"Wrote {output}: {len(model.words):,} words, {bigrams:,} bigrams, {trigrams:,} trigrams.")
