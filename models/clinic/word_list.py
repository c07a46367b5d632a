"""The file of a clinic's own terms."""

import json
import stat
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from models.clinic.entries import TermEntry
from models.clinic.folder import ClinicFolder
from models.clinic.terms import ClinicTerm, by_spoken_form
from models.files import ModelError, written_whole
from models.language.classes import Terms, WordClass, shipped_terms

FORMAT = 2
MOST_TERMS = 20_000


def load_words(path: Path) -> dict[str, ClinicTerm]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] not in (1, FORMAT):
            raise ModelError(
                f"{path} is a format {stored['format']} word list; this release reads 1 and {FORMAT}"
            )
        rows = map(_from_format_1, stored["terms"]) if stored["format"] == 1 else stored["terms"]
        terms = [_term_in(row) for row in rows]
        if not all(term.is_well_formed() for term in terms):
            raise ValueError("not a term")
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{path} is not a whole word list; restore it, or remove it to start again"
        ) from error
    return {term.key: term for term in terms}


def all_terms(clinic: ClinicFolder) -> Terms:
    """The shipped terms, and over them the clinic's."""
    return {**shipped_terms(), **by_spoken_form(load_words(clinic.words).values())}


def save_words(path: Path, terms: Mapping[str, ClinicTerm]) -> None:
    if len(terms) > MOST_TERMS:
        raise ModelError(f"that would make {len(terms):,} words, and a clinic can have {MOST_TERMS:,}")
    rows = [
        {
            "word": term.written,
            "class": term.word_class,
            "sounds_like": term.sounds_like,
            "spoken": term.spoken,
            "rare_words": term.rare_words,
        }
        for _, term in sorted(terms.items())
    ]
    with written_whole(path) as draft:
        draft.write_text(json.dumps({"format": FORMAT, "terms": rows}, indent=1) + "\n")
        draft.chmod(draft.stat().st_mode | stat.S_IRGRP)  # the service writes it too, with a strict umask


def add_words(
    clinic: ClinicFolder, taught: Iterable[tuple[TermEntry, list[ClinicTerm]]]
) -> tuple[list[ClinicTerm], int]:
    """Returns the terms that are new, and how many there are in all."""
    with clinic.locked():
        words = load_words(clinic.words)
        known = set(words)
        for entry, terms in taught:
            for term in terms:
                words[term.key] = _merged(words.get(term.key, term), term, entry)
        save_words(clinic.words, words)
    return [term for key, term in words.items() if key not in known], len(words)


def _merged(old: ClinicTerm, new: ClinicTerm, entry: TermEntry) -> ClinicTerm:
    """A formulary does not respell a term that is there already, which someone may have typed with care."""
    kept = new if entry.is_typed else old
    was_a_guess = old.word_class is WordClass.MEDICINE and kept.written != old.written  # cgm, retyped as CGM
    return replace(
        kept,
        word_class=entry.word_class or (new if was_a_guess else old).word_class,
        sounds_like=tuple(dict.fromkeys(old.sounds_like + new.sounds_like)),
    )


def _term_in(row: Mapping[str, Any]) -> ClinicTerm:
    spoken, rare_words, sounds_like = (tuple(row[key]) for key in ("spoken", "rare_words", "sounds_like"))
    return ClinicTerm(row["word"], WordClass(row["class"]), spoken, rare_words, sounds_like)


def _from_format_1(row: Mapping[str, Any]) -> Mapping[str, Any]:
    """Release 0.5.1 wrote format 1, in which each term is one rare word, in plain letters."""
    return {**row, "spoken": [row["word"].lower()], "rare_words": [row["word"]]}
