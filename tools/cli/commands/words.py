"""The `words` commands."""

import re
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from daemon.text.vocabulary import ordinary_words
from models.clinic.entries import TermEntry
from models.clinic.formulary import LIST_HEADINGS, read_formulary
from models.clinic.terms import ClinicTerm, key_of
from models.clinic.word_list import add_words, load_words, save_words
from models.files import ModelError
from models.language.classes import WordClass, shipped_terms
from models.language.spoken_forms import is_initialism, pieces_of
from tools.cli.common import ClinicDir, clinic_folder, say

FILE_NAME = re.compile(r".*\.([ct]sv|txt|xls[xmb]?|ods|docx?|pdf|rtf|json)", re.IGNORECASE)

words_commands = typer.Typer(help="Add, remove or list the clinic's own words.")
TermArguments = Annotated[list[str] | None, typer.Argument(metavar="[TERM]...", show_default=False)]
Formulary = Annotated[
    Path | None, typer.Option("--file", metavar="FILE", help="A formulary: a spreadsheet, CSV or plain list.")
]


@words_commands.command()
def add(
    texts: TermArguments = None,
    file: Formulary = None,
    word_class: Annotated[
        WordClass | None,
        typer.Option(
            "--class", case_sensitive=False, help="The kind of word. An unknown word is taken for a medicine."
        ),
    ] = None,
    sounds_like: Annotated[
        list[str] | None,
        typer.Option(metavar="SPELLING", help='How it sounds, such as "zuh rel toe". May repeat.'),
    ] = None,
    clinic_dir: ClinicDir = None,
) -> None:
    """Add terms, spelt as captions should show them."""
    if sounds_like and (file or len(texts or ()) != 1):
        raise typer.BadParameter("--sounds-like goes with exactly one term")
    if word_class is WordClass.NUMBER:
        raise typer.BadParameter("the number class is closed")
    ordinary, clinic = ordinary_words(), clinic_folder(clinic_dir)
    given, passed_over = _entries(texts, file, ordinary)
    entries = [
        replace(
            each,
            word_class=each.word_class or word_class,
            sounds_like=each.sounds_like or tuple(sounds_like or ()),
        )
        for each in given
    ]
    taught = [(entry, entry.terms(ordinary)) for entry in entries]
    skipped = [entry.text for entry, terms in taught if not terms]
    if len(skipped) == len(taught):
        raise ModelError(f"nothing to add: {_some(skipped)} has only ordinary words, which the box knows")
    new, total = add_words(clinic, taught)
    # Only staff can tell a new drug from a word of a title, so each doubt is put to them.
    unlisted = (term for term in new if any(key_of(word) not in shipped_terms() for word in term.rare_words))
    doubts = {
        "Left out, as only ordinary words": skipped,
        "Left out, as titles or notes; add any that is a term": passed_over,
        "Shown so only when spelt out, being everyday words too": [
            term.written for term in new if _must_be_spelt(term)
        ],
        "Taken for medicines; remove any that is not": [
            term.written for term in unlisted if term.word_class is WordClass.MEDICINE and not word_class
        ],
    }
    for doubt, examples in doubts.items():
        if examples:
            say(f"{doubt}: {_some(examples, 50)}.")
    say(f"Added {len(new):,} new, to make {total:,}. Restart or reload to use them.")


@words_commands.command()
def remove(texts: TermArguments = None, file: Formulary = None, clinic_dir: ClinicDir = None) -> None:
    """Remove terms that were added."""
    clinic, ordinary = clinic_folder(clinic_dir), ordinary_words()
    entries, _ = _entries(texts, file, ordinary)
    with clinic.locked():
        words = load_words(clinic.words)
        named = {each.text: _keys_named(each, words, ordinary) for each in entries}
        missing = [text for text, found in named.items() if not found]
        if len(missing) == len(named) or (missing and not file):
            longer = [term.written for key, term in words.items() if key_of(missing[0]) in key.split()]
            hint = f", but is part of {_some(longer)}" if longer else ""
            raise ModelError(f"{_some(missing)} is not among the clinic's words{hint}; nothing was removed")
        unwanted = set().union(*named.values())
        save_words(clinic.words, {word: term for word, term in words.items() if word not in unwanted})
    say(f"Removed {len(unwanted):,}, to leave {len(words) - len(unwanted):,}.")


@words_commands.command("list")
def list_words(clinic_dir: ClinicDir = None) -> None:
    """Print the clinic's words, as a table that `words add --file` reads."""
    words = load_words(clinic_folder(clinic_dir).words)
    rows = [(term.written, term.word_class, "; ".join(term.sounds_like)) for term in words.values()]
    table = "\n".join(map("\t".join, [LIST_HEADINGS, *rows]))
    typer.echo(table.encode())  # as UTF-8, since the locale may lack a term's letters


def _entries(
    texts: list[str] | None, file: Path | None, ordinary: Collection[str]
) -> tuple[list[TermEntry], list[str]]:
    """The terms given, and the file's lines that were skipped as titles or notes."""
    if not texts and not file:
        raise typer.BadParameter("give a term, or --file")
    for text in texts or ():
        if FILE_NAME.fullmatch(text):
            raise typer.BadParameter(f"{text!r} looks like a file; give it with --file")
    typed = [TermEntry(text, is_typed=True) for text in texts or ()]
    if not file:
        return typed, []
    formulary = read_formulary(file, ordinary)
    if not formulary.entries:
        raise ModelError(f'found no new names in {file}; if it has some, write "name" above their column')
    return formulary.entries + typed, formulary.passed_over


def _must_be_spelt(term: ClinicTerm) -> bool:
    """Whether a term, such as ALL or HER2, is recognised only when its letters are spelt out."""
    first = pieces_of(term.written)[0]
    return is_initialism(first) and all(form.split()[0] != first.lower() for form in term.spoken)


def _keys_named(entry: TermEntry, words: Mapping[str, ClinicTerm], ordinary: Collection[str]) -> set[str]:
    """The entry's own key, or else the keys that adding it from a formulary would have made."""
    if key_of(entry.text) in words:
        return {key_of(entry.text)}
    return set(map(key_of, TermEntry(entry.text).names(ordinary))) & words.keys()


def _some(texts: list[str], most: int = 5) -> str:
    texts = list(dict.fromkeys(text[:60] for text in texts))
    return ", ".join(map(repr, texts[:most])) + (f" and {len(texts) - most:,} more" if texts[most:] else "")
