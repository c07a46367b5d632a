import signal
from pathlib import Path
from typing import Annotated

import typer

from daemon.asr.loader import load_models
from models.clinic.knowledge import Knowledge
from tools.cli import options

app = typer.Typer(help="The acoustic model.", no_args_is_help=True)


@app.command()
def fetch(
    source: Annotated[
        Path | None,
        typer.Option("--from", metavar="DIR", help="Take model.safetensors and tokenizer.json from here."),
    ] = None,
    model_dir: options.ModelDir = None,
) -> None:
    """Download the pinned checkpoint, check its hash and convert it, unless a working model is there."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that it tidies up, as after Ctrl-C
    store = options.model_store(model_dir)
    if not store.is_intact():
        store.install(source, report=options.say)
    options.say("Recognising a known clip (the first time, this compiles the recogniser)")
    load_models(store, Knowledge.shipped())
    options.say(f"The model is ready in {store.folder}")
