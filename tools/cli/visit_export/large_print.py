"""What the doctor told the patient, in large print, as one page of HTML that needs no other file."""

import re
from collections.abc import Iterator
from html import escape

from daemon.common.clock import date_text
from daemon.protocol.events import SENTENCE_ENDS, Speaker
from daemon.room.archive.file_format import Fate, SavedEvent, SavedUtterance, SavedVisit, SavedWord, SaveState
from daemon.text.negations import is_negation
from daemon.text.phrases import ANOTHER_LANGUAGE, CORRECTION_START, MISSING, UNCLEAR
from hw.text.folding import harmless
from tools.cli.visit_export.plain import passages, spaced

TITLE, DATE = "What your doctor said", "%-d %B %Y, %H:%M"
SCOPE = "Your own words, and anything said earlier, are left out."
CAUTION = (
    "A computer wrote this from speech. <b>It can be wrong, even where nothing is marked.</b> "
    "Check each medicine and dose with your prescription, your doctor or your pharmacist."
)
NOT_WHOLE = (
    "<b>This copy is not complete.</b> A later correction may be missing. Ask your doctor to check it."
)
LEFT_OUT, TAKEN_BACK = "Part of the visit was not saved here.", "A wrong sentence has been removed here."
UNSENT = "The doctor said more here, which was not sent to you. <b>It may change what came before.</b>"
UNSAVED = "You were shown a sentence here that was not saved. <b>Ask your doctor for it.</b>"
UNFINISHED, DELETED = "[not finished]", "[word removed]"
DOUBT_MARK, CORRECTED_MARK = '<span class="doubt">{} [?]</span>', "{} <i>(corrected)</i>"
KEY = {  # each explanation is printed only if the text contains its key
    'class="doubt"': DOUBT_MARK.format("Boxed") + " words may be wrong. <b>Ask before you act on them.</b>",
    "<i>(corrected)": "<i>(corrected)</i> follows words that the doctor put right.",
    MISSING: f"{MISSING} means that some speech was lost. The rest of that sentence may mislead.",
    UNCLEAR: f"{UNCLEAR} means that the computer could not make out the words.",
    ANOTHER_LANGUAGE: f"{ANOTHER_LANGUAGE} stands for speech that did not seem to be English.",
    CORRECTION_START: f"{CORRECTION_START}...] is the right one. <b>Ignore what it corrects.</b>",
    DELETED: f"{DELETED} marks where the doctor took a word out. <b>Ask if the meaning is not clear.</b>",
    UNFINISHED: f"{UNFINISHED} follows part of a sentence. Do not rely on it.",
}
STYLE = """
@page {
  margin: 18mm;
  @bottom-right { content: "Page " counter(page) " of " counter(pages); font: 18pt sans-serif; }
}
body { font: 20pt/1.5 Verdana, "DejaVu Sans", sans-serif; color: #000; background: #fff; }
@media screen { body { max-width: 36em; margin: 1em auto; padding: 0 1em; } }
h1 { font-size: 30pt; line-height: 1.2; margin: 0; }
p { margin: 0.6em 0; break-inside: avoid; overflow-wrap: anywhere; }
header p, .note { font-size: 18pt; line-height: 1.35; }
header { border-bottom: 2pt solid; margin-bottom: 1em; }
.caution { border: 3pt solid; padding: 0.5em; }
.note { border-left: 4pt solid; padding-left: 0.6em; }
strong { font-size: 22pt; }
.dose { background: #ffe680; print-color-adjust: exact; }
.dose, .doubt { display: inline-block; max-width: 100%; box-sizing: border-box; }
.doubt { border: 2.5pt dashed; padding: 0 0.2em; }
i { font-style: normal; font-size: 18pt; }
"""


def large_print(transcript: SavedVisit) -> str:
    text = "\n".join(_paragraphs(transcript)) or "<p>None of the doctor's words were saved.</p>"
    cautions = [CAUTION] if transcript.is_whole else [NOT_WHOLE, CAUTION]
    head = [
        f"<h1>{TITLE}</h1>",
        f"<p>{date_text(transcript.heading.began.wall, DATE)}. {SCOPE}</p>",
        *(f'<p class="caution">{each}</p>' for each in cautions),
        *(f"<p>{meaning}</p>" for sign, meaning in KEY.items() if sign in text),
    ]
    return (
        '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>{TITLE}</title><style>{STYLE}</style></head>\n"
        f"<body><header>{''.join(head)}</header>\n<main>\n{text}\n</main></body></html>\n"
    )


def _paragraphs(transcript: SavedVisit) -> Iterator[str]:
    """One paragraph for each of the doctor's sentences, and notes of gaps. A final pause is no gap."""
    gaps: list[SaveState] = []  # since the last paragraph
    for passage in passages(transcript.records):
        if isinstance(passage, SavedEvent):
            gaps += [passage.what] * (passage.what is not SaveState.ENDED)
            continue
        for said in passage:
            if said.speaker is Speaker.DOCTOR and (paragraph := _paragraph(said)):
                yield f'<p class="note">{LEFT_OUT}</p>\n{paragraph}' if gaps else paragraph
                gaps = []
    if gaps not in ([], [SaveState.PAUSED]):
        yield f'<p class="note">{LEFT_OUT}</p>'


def _paragraph(said: SavedUtterance) -> str:
    if said.fate is Fate.WITHDRAWN:
        return f'<p class="note">{TAKEN_BACK}</p>'
    if not said.parts and said.fate is Fate.HELD:  # the held text may be a correction
        return f'<p class="note">{UNSENT}</p>'
    if said.fate is Fate.DROPPED:
        return ""
    if said.is_unsaved:
        return f'<p class="note">{UNSAVED}</p>'
    words = "".join(space + _part(part) for space, part in spaced(said.parts))
    return f"<p>{'<i>Typed:</i> ' * said.is_typed}{words}{f' {UNFINISHED}' * _is_unfinished(said)}</p>"


def _is_unfinished(said: SavedUtterance) -> bool:
    """Whether a sentence's end is held or never came, as when the visit ends after "Take 40 mg if"."""
    return said.fate is Fate.HELD or not (
        said.is_typed or said.parts[-1].text.endswith((*SENTENCE_ENDS, MISSING))
    )


def _part(part: SavedWord) -> str:
    """A word as HTML. A "not" is as bold as a dose, or a reader who skims would get the opposite."""
    if not part.text:
        return f"<strong>{DELETED}</strong>"
    text = escape(harmless(part.text))
    if re.search(r"\d", part.text):
        text = f'<strong class="dose">{text}</strong>'
    elif part.is_vital or is_negation(part.text.lower()):
        text = f"<strong>{text}</strong>"
    if part.is_doubtful:
        text = DOUBT_MARK.format(text)
    return CORRECTED_MARK.format(text) if part.is_corrected else text
