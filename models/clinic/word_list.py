"""The file of a clinic's own terms."""

import json
import stat
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from models.clinic.entries import Entry
from models.clinic.folder import ClinicFolder
from models.files import ModelError, written_whole
from models.language.classes import Term, Terms, WordClass
from models.language.text import WORD

FORMAT = 1
MOST_TERMS = 20_000


def load_words(path: Path) -> dict[str, Term]:
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise ModelError(f"{path} is a format {stored['format']} word list; this release reads {FORMAT}")
        terms = [
            Term(each["word"], WordClass(each["class"]), tuple(each["sounds_like"]), is_local=True)
            for each in stored["terms"]
        ]
        if not all(WORD.fullmatch(word) for term in terms for word in " ".join(term.spellings).split(" ")):
            raise ValueError("not a word")
    except FileNotFoundError:
        return {}
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise ModelError(
            f"{path} is not a whole word list; restore it, or remove it to start again"
        ) from error
    return {term.written.lower(): term for term in terms}


def save_words(path: Path, terms: Terms) -> None:
    if len(terms) > MOST_TERMS:
        raise ModelError(f"that would make {len(terms):,} words, and a clinic can have {MOST_TERMS:,}")
    rows = [
        {"word": term.written, "class": term.word_class, "sounds_like": term.sounds_like}
        for _, term in sorted(terms.items())
    ]
    with written_whole(path) as draft:
        draft.write_text(json.dumps({"format": FORMAT, "terms": rows}, indent=1) + "\n")
        draft.chmod(draft.stat().st_mode | stat.S_IRGRP)  # the service writes it too, with a strict umask


def add_words(clinic: ClinicFolder, taught: Iterable[tuple[Entry, list[Term]]]) -> tuple[list[Term], int]:
    """Returns the terms that are new, and how many there are in all."""
    with clinic.locked():
        words = load_words(clinic.words)
        known = set(words)
        for entry, terms in taught:
            for term in terms:
                old = words.get(term.written.lower(), term)
                sounds = tuple(dict.fromkeys(old.sounds_like + term.sounds_like))
                kept_class = entry.word_class or old.word_class
                words[term.written.lower()] = replace(term, word_class=kept_class, sounds_like=sounds)
        save_words(clinic.words, words)
    return [term for word, term in words.items() if word not in known], len(words)
